/* Notes: what a pass knows about some memory that has no room for it, such as the number of a
 * struct with no id. They form sparse arrays of cells, in pages, so that notes on neighbours are
 * neighbours too. Each array has an owner, which is any address that stands for its purpose. */
#ifndef SVK_NOTES_H
#define SVK_NOTES_H

#include "state/pass.h"

typedef union svk_note {
    struct {
        uint32_t value;
        uint32_t mark; /* The owner's to define. */
    };
    char *pointer;
} svk_note;

enum { SVK_PAGE_BITS = 5, SVK_RECENT_PAGES = 32 };

typedef struct svk_note_page {
    const void *owner;
    uint64_t number;
    svk_note *cells; /* They never move. */
} svk_note_page;

typedef struct svk_notes {
    svk_note_page recent[SVK_RECENT_PAGES];
    svk_buffer pages; /* svk_note_page */
    svk_index index;
    svk_arena cells;
} svk_notes;

SVK_INLINE svk_note_page *svk_recent_page(svk_notes *notes, const void *owner, uint64_t number) {
    return &notes->recent[((uintptr_t)owner / 16 + number) % SVK_RECENT_PAGES];
}

svk_note *svk_search_notes(svk_pass *pass, const void *owner, uint64_t key, bool make);

/* A cell starts as all zeros. This gives NULL for some that were never made; or with `make`, only
 * without memory or past its limit, which is then the result. */
SVK_INLINE svk_note *svk_note_at(svk_pass *pass, const void *owner, uint64_t key, bool make) {
    const svk_note_page *page =
        pass->notes ? svk_recent_page(pass->notes, owner, key >> SVK_PAGE_BITS) : NULL;
    if (SVK_LIKELY(page && page->number == key >> SVK_PAGE_BITS && page->owner == owner)) {
        return &page->cells[key % (1U << SVK_PAGE_BITS)];
    }
    return svk_search_notes(pass, owner, key, make);
}

void svk_notes_free(svk_pass *pass);

#endif
