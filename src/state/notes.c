#include "state/notes.h"

/* A file can choose the keys, so the hash has the kit's seed. */
static uint32_t hash_page(const svk_env *env, const svk_note_page *page) {
    uint64_t mixed = ((page->number ^ env->seed) + (uintptr_t)page->owner) * (env->seed | 1);
    return (uint32_t)((mixed ^ mixed >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static bool find_page(const svk_pass *pass, svk_note_page *page, svk_probe *probe) {
    const svk_notes *notes = pass->notes;
    const svk_note_page *pages = (const svk_note_page *)(const void *)notes->pages.data;
    *probe = svk_index_probe(&notes->index, hash_page(pass->env, page));
    for (size_t i = 0; svk_index_next(&notes->index, probe, &i);) {
        if (pages[i].number == page->number && pages[i].owner == page->owner) {
            page->cells = pages[i].cells;
            return true;
        }
    }
    return false;
}

static bool add_page(svk_pass *pass, svk_note_page *page) {
    const svk_env *env = pass->env;
    if (!pass->notes) {
        pass->notes = svk_allocate_zeroed(env, 1, sizeof *pass->notes);
    }
    svk_notes *notes = pass->notes;
    if (!notes || !svk_index_reserve(env, &notes->index, 1)) {
        return false;
    }
    svk_probe probe;
    (void)find_page(pass, page, &probe);
    page->cells = svk_arena_take(env, &notes->cells, 1U << SVK_PAGE_BITS, sizeof *page->cells);
    if (!page->cells || !svk_buffer_append(env, &notes->pages, page, sizeof *page)) {
        return false;
    }
    svk_index_add(&notes->index, &probe, notes->index.count);
    return true;
}

/* A file can spread its ids so that each takes a page. Notes may take as much as the state may. */
static bool is_over_limit(const svk_pass *pass) {
    enum {
        FREE_PAGES = 1024,
        PAGE_COST = 2 * sizeof(svk_note_page) + (sizeof(svk_note) << SVK_PAGE_BITS)
    };
    size_t pages = pass->notes->index.count;
    return pages > FREE_PAGES && pages - FREE_PAGES > pass->env->limits.memory / PAGE_COST;
}

svk_note *svk_search_notes(svk_pass *pass, const void *owner, uint64_t key, bool make) {
    svk_note_page page = {owner, key >> SVK_PAGE_BITS, NULL};
    svk_probe probe;
    if (!pass->notes || !find_page(pass, &page, &probe)) {
        if (!make) {
            return NULL;
        }
        if (pass->notes && is_over_limit(pass)) {
            (void)svk_over_memory(pass->env, pass->result);
            return NULL;
        }
        if (!add_page(pass, &page)) {
            (void)svk_no_memory(pass->result);
            return NULL;
        }
    }
    *svk_recent_page(pass->notes, owner, page.number) = page;
    return &page.cells[key % (1U << SVK_PAGE_BITS)];
}

void svk_notes_free(svk_pass *pass) {
    svk_notes *notes = pass->notes;
    if (notes) {
        svk_buffer_free(pass->env, &notes->pages);
        svk_index_free(pass->env, &notes->index);
        svk_arena_free(pass->env, &notes->cells);
        svk_free(pass->env, notes);
        pass->notes = NULL;
    }
}
