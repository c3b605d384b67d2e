/* The first half of a load: from a source of any format and version to a staged state. */
#ifndef SVK_DECODE_H
#define SVK_DECODE_H

#include "document/job.h"

/* Each fills `staged`, which is zeroed, and which must be discarded if it fails. */
bool svk_stage_source(svk_job *job, const svk_source *source, char *staged, svk_header *header);
bool svk_stage_import(svk_job *job, const json_t *tree, int version, char *staged);

#endif
