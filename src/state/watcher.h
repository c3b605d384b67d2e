/* How the schema check watches, and eases, the loads of the saves that it makes up. No other load
 * has a watcher. A watched load skips the validator, which is not written for made-up values. */
#ifndef SVK_WATCHER_H
#define SVK_WATCHER_H

#include "schema/plan.h"

struct json_t;
struct svk_step;

typedef enum svk_value_use { SVK_VALUE_READ_OR_REMOVED, SVK_VALUE_MOVED } svk_value_use;

typedef struct svk_watcher svk_watcher;
struct svk_watcher {
    bool clamps;          /* Every number is taken as if it had SAVEKIT_CLAMP. */
    int first_version;    /* The steps from earlier versions are left out. */
    bool excuses_proxies; /* A proxy that refuses its stand-in does not end the load. */
    bool proxy_refused;   /* Set when one refuses, whether or not it is excused. */

    /* Each of the hooks may be NULL. A step with code is about to be given this tree, to which
     * the hook may add if it is a tree step. */
    void (*step)(svk_watcher *watcher, const struct svk_step *step, const svk_node *shape,
                 const struct json_t *given);
    /* The step has called savekit_for_each. `found` says that the path led to a list. */
    void (*for_each)(svk_watcher *watcher, const char *path, bool found);
    /* The step has given a value of its tree to a helper. */
    void (*value)(svk_watcher *watcher, const struct json_t *value, svk_value_use use);
};

#endif
