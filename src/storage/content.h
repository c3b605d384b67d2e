/* What goes into a save: a function that writes it to a sink, under the given stamp. */
#ifndef SVK_CONTENT_H
#define SVK_CONTENT_H

#include "base/stream.h"

typedef struct svk_content {
    bool (*write)(void *context, const svk_stamp *stamp, svk_sink *sink, savekit_result *result);
    void *context;
} svk_content;

#endif
