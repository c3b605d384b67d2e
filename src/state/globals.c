#include "state/globals.h"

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

static void copy_where_unchanged(char *gathered, const char *original, const char *live,
                                 size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (gathered[i] == original[i]) {
            gathered[i] = live[i];
        }
    }
}

void svk_refresh_globals(const svk_globals *globals) {
    for (size_t i = 0; i < globals->table->global_count; i++) {
        const savekit_global *global = &globals->table->globals[i];
        const char *original = globals->original + global->offset;
        if (memcmp(address_of_global(global), original, global->size) != 0) {
            copy_where_unchanged(globals->gathered + global->offset, original,
                                 address_of_global(global), global->size);
        }
    }
}

/* One that has not changed may be a constant. */
void svk_scatter_globals(const svk_globals *globals) {
    for (size_t i = 0; i < globals->table->global_count; i++) {
        const savekit_global *global = &globals->table->globals[i];
        const char *value = globals->gathered + global->offset;
        if (memcmp(address_of_global(global), value, global->size) != 0) {
            memcpy(address_of_global(global), value, global->size);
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
