/* The lifetime of C++ objects in a state, and the moving of a state's saved members.
 *
 * A load fills memory that is empty: zeroed, but with every proxied object constructed. They are
 * constructed as soon as their memory exists and destroyed just before it goes, so no walk ever has
 * to ask whether one is there. It happens in one of two ways:
 * - An element on the heap, which the game will get as it stands, is constructed whole if its type
 *   has a constructor. Its saved members are then emptied.
 * - In anything else, such as the staged root, only the proxied objects are constructed. Just the
 *   saved members of such a value are ever moved out. */
#ifndef SVK_OBJECTS_H
#define SVK_OBJECTS_H

#include "state/pass.h"

/* ---- Elements, by way of their holder ---- */

typedef struct svk_element_heap {
    svk_heap heap;
    svk_pass *pass;
    const svk_node *container;
} svk_element_heap;

const svk_heap *svk_make_element_heap(svk_pass *pass, const svk_node *container,
                                      svk_element_heap *room);

/* What to give a container's holder. It lasts as long as `room`. */
SVK_INLINE const svk_heap *svk_heap_for(svk_pass *pass, const svk_node *container,
                                        svk_element_heap *room) {
    return SVK_LIKELY(container->held.plain_elements)
               ? &pass->heap
               : svk_make_element_heap(pass, container, room);
}

/* Zeroes the saved bytes of elements that have a lifetime, so that their destructors free none. */
void svk_disown_elements(const svk_heap *heap, char *first, size_t count);

/* ---- One proxied value, of any type ---- */

/* In zeroed memory. A C type needs nothing more. */
bool svk_construct_proxied(svk_pass *pass, const svk_node *proxy, char *at);

/* Frees what SAVEKIT_OWNING_PROXY says that it owns. */
void svk_release_proxied(const svk_pass *pass, const svk_node *proxy, char *at);

/* Releases one of the game's own objects, and makes it as new. It stays as it is if that throws, or
 * if it is all zeros and may never have been constructed. */
void svk_reset_object(svk_pass *pass, const svk_node *proxy, char *at);

/* ---- The objects that lie inline in one value ---- */

/* In zeroed memory: all of them, or none. */
bool svk_construct_objects(svk_pass *pass, const svk_node *node, char *at);
void svk_destroy_objects(svk_pass *pass, const svk_node *node, char *at);
bool svk_move_objects(svk_pass *pass, const svk_node *node, char *to, char *from);

/* Copies every other saved member, and nothing else. Game-owned tables are left out. */
void svk_copy_saved_bytes(const svk_node *node, char *to, const char *from);

/* Zeroes those same bytes. */
void svk_zero_saved_bytes(const svk_node *node, char *at);

/* ---- Moving staged objects into the game's state. An assignment can throw, so this comes before
 * the rest is applied, and keeps each old value until all have succeeded. ---- */

/* All zeros is empty, apart from `was_live`. */
typedef struct svk_handover {
    bool was_live; /* SAVEKIT_REPLACE: the old values are the game's to release. */
    svk_buffer old_values;
} svk_handover;

bool svk_hand_over_objects(svk_pass *pass, svk_handover *handover, const svk_node *node, char *to,
                           char *from);

/* Destroys the old values. Unless the load `stands`, it first gives them back. */
void svk_end_handover(svk_pass *pass, svk_handover *handover, bool stands);

#endif
