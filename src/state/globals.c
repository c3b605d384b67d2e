#include "state/globals.h"

enum { SCATTER_PIECE = 256 };

static char *address_of_global(const savekit_global *global) {
    return (char *)(uintptr_t)global->address;
}

void svk_gather_globals(const svk_globals *globals) {
    for (size_t i = 0; i < globals->table->global_count; i++) {
        const savekit_global *global = &globals->table->globals[i];
        memcpy(globals->gathered + global->offset, address_of_global(global), global->size);
    }
    memcpy(globals->original, globals->gathered, globals->size);
}

static void copy_changes(char *to, const char *now, const char *before, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (now[i] != before[i]) {
            to[i] = now[i];
        }
    }
}

/* Other bytes may be constants, or rows of the game's that a load has filled where they lie. */
void svk_scatter_globals(const svk_globals *globals) {
    for (size_t i = 0; i < globals->table->global_count; i++) {
        const savekit_global *global = &globals->table->globals[i];
        const char *now = globals->gathered + global->offset;
        const char *before = globals->original + global->offset;
        for (size_t at = 0; at < global->size; at += SCATTER_PIECE) {
            size_t size = svk_min(SCATTER_PIECE, global->size - at);
            if (memcmp(now + at, before + at, size) != 0) {
                copy_changes(address_of_global(global) + at, now + at, before + at, size);
            }
        }
    }
}

char *svk_global_at(const svk_globals *globals, size_t offset) {
    const savekit_global *global = globals->table->globals;
    for (size_t count = globals->table->global_count; count > 1; count -= count / 2) {
        global += global[count / 2].offset <= offset ? count / 2 : 0;
    }
    return address_of_global(global) + (offset - global->offset);
}
