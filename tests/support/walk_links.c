/* What each pointer of a linked list must hold, given its nodes. */
#include "support/allocator.h"
#include "support/walk.h"

#include <stdlib.h>

typedef struct linker {
    const savekit_field *row;
    char *first; /* The member. */
    bool sets;   /* Otherwise it only compares. */
    bool is_right;
} linker;

static void settle(linker *self, char *place, const char *target) {
    if (self->sets) {
        store_pointer(place, target);
    }
    self->is_right = self->is_right && load_pointer(place) == target;
}

static char *link_of(const linker *self, char *node) {
    return node ? node + option_offset(self->row, SAVEKIT_OPTION_EMBEDDED) : NULL;
}

/* The pointer to whatever follows a node, or to the first node if `node` is NULL. */
static char *next_of(const linker *self, char *node) {
    return node ? node + self->row->companion.offset : self->first;
}

/* What a backward link or a tail holds for this node. */
static char *way_back(const linker *self, const savekit_option *option, char *node) {
    return option->kind ? next_of(self, node) : link_of(self, node);
}

static bool settle_list(const savekit_field *row, char *record, char *const *nodes, size_t count,
                        bool sets) {
    linker self = {row, record + row->offset, sets, true};
    const savekit_option *previous = row_option(row, SAVEKIT_OPTION_PREVIOUS);
    const savekit_option *tail = row_option(row, SAVEKIT_OPTION_TAIL);
    char *last = count ? nodes[count - 1] : NULL;
    char *before_first = NULL;
    char *after_last = NULL;
    if (row_option(row, SAVEKIT_OPTION_SENTINEL)) {
        before_first = after_last = self.first - row->companion.offset;
        if (previous) {
            settle(&self, after_last + previous->offset, link_of(&self, last ? last : after_last));
        }
    } else if (count && row_option(row, SAVEKIT_OPTION_CIRCULAR)) {
        before_first = last;
        after_last = nodes[0];
    }
    for (size_t i = 0; i < count; i++) {
        settle(&self, next_of(&self, i ? nodes[i - 1] : NULL), link_of(&self, nodes[i]));
        if (previous) {
            settle(&self, nodes[i] + previous->offset,
                   way_back(&self, previous, i ? nodes[i - 1] : before_first));
        }
    }
    settle(&self, next_of(&self, last), link_of(&self, after_last));
    if (tail) {
        settle(&self, record + tail->offset, way_back(&self, tail, last));
    }
    return self.is_right;
}

void link_nodes(const savekit_field *row, char *record, char *const *nodes, size_t count) {
    settle_list(row, record, nodes, count, true);
}

bool links_are_right(const savekit_field *row, const char *record) {
    size_t count = 0;
    for (row_cursor at = row_begin(row, record); at.element; row_advance(&at)) {
        count++;
    }
    char **nodes = must_allocate(count, sizeof *nodes);
    size_t filled = 0;
    for (row_cursor at = row_begin(row, record); at.element; row_advance(&at)) {
        nodes[filled++] = (char *)at.element;
    }
    bool is_right = settle_list(row, (char *)record, nodes, filled, false);
    free(nodes);
    return is_right;
}
