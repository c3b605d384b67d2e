/* Calling a game's proxies, and the library's adapters. A proxied value is saved and loaded as its
 * stand-in, which a codec treats like any other value of the proxy's `element`. */
#ifndef SVK_PROXIES_H
#define SVK_PROXIES_H

#include "state/pass.h"

/* Empty stand-ins, side by side in the pass's scratch. */
typedef struct svk_stand_ins {
    const svk_node *proxy;
    char *first;
    size_t count;
    svk_arena mark;
    const svk_env *heap_env; /* The pass's, as they found it. */
} svk_stand_ins;

/* If this succeeds, they must be ended. Those that a load has filled own what they point to. */
bool svk_begin_stand_ins(svk_pass *pass, const svk_node *proxy, size_t count, svk_stand_ins *made);
void svk_end_stand_ins(svk_pass *pass, const svk_stand_ins *stand_ins, bool loaded);

/* The address of one stand-in's value. */
SVK_INLINE char *svk_stand_in(const svk_stand_ins *stand_ins, size_t index) {
    const svk_holding *held = &stand_ins->proxy->held;
    return stand_ins->first + index * held->stride + held->shift;
}

/* Between one stand-in and the game's value at `at`. */
bool svk_proxy_save(svk_pass *pass, const svk_stand_ins *stand_ins, size_t index, const char *at);
bool svk_proxy_load(svk_pass *pass, const svk_stand_ins *stand_ins, size_t index, char *at);

/* The same for a stand-in that has only its default, since the save lacks the value. */
bool svk_proxy_load_default(svk_pass *pass, const svk_stand_ins *stand_in, char *at);

#endif
