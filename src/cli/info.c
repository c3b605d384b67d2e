/* savekit info FILE */
#include "cli/outline.h"

#include <inttypes.h>
#include <stdlib.h>

/* What takes the space. The sizes are gathered in an outline, even for a binary save. */
typedef struct sizes {
    outline parts;
    savekit_result trouble;
} sizes;

/* The binary format stores a struct's extras as a field with no key. */
static void add_binary_field(void *context, svk_text key, uint64_t size) {
    sizes *self = context;
    extent field = {key.length ? key : svk_text_of("(extras)"), .offset = self->parts.members.size,
                    .size = size};
    (void)outline_add(&self->parts, &self->parts.members, field, &self->trouble);
}

static bool measure_binary(input *in, sizes *found, savekit_result *result) {
    if (input_may_have_areas(in) && !outline_open(&found->parts, in, result)) {
        return false;
    }
    for (size_t i = 0; i < ITEM_COUNT(extent, found->parts.areas); i++) {
        extent *area = &ITEMS(extent, found->parts.areas)[i];
        area->size = area->is_binary_area ? area->decoded_size : area->size;
    }
    found->parts.members.size = 0; /* Those are their sizes as JSON. */
    if (!svk_convert_measure(in->env, &in->bytes, add_binary_field, found, result)) {
        return false;
    }
    if (found->trouble.status != SAVEKIT_OK) {
        return svk_no_memory(result);
    }
    return true;
}

static int largest_first(const void *left, const void *right) {
    const extent *a = left;
    const extent *b = right;
    if (a->size != b->size) {
        return a->size > b->size ? -1 : 1;
    }
    return a->offset < b->offset ? -1 : 1;
}

static void print_sizes(svk_buffer list, const char *heading) {
    extent *parts = ITEMS(extent, list);
    size_t count = ITEM_COUNT(extent, list);
    if (!count) {
        return;
    }
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += parts[i].size;
    }
    qsort(parts, count, sizeof *parts, largest_first);
    printf("\n%12s  %6s  %s\n", "bytes", "share", heading);
    for (size_t i = 0; i < count; i++) {
        double fraction = total ? (double)parts[i].size / (double)total : 0;
        printf("%12" PRIu64 "  %5.1f%%  ", parts[i].size, 100 * fraction);
        put_text(parts[i].name);
        putchar('\n');
    }
}

static void print_label(const char *heading, const char *label) {
    if (*label) {
        printf("%-12s", heading);
        put_text(svk_text_of(label));
        putchar('\n');
    }
}

static void print_stamp(const svk_stamp *stamp) {
    if (stamp->lineage.playthrough) {
        printf("lineage:    save %" PRIu32 " of playthrough %" PRIu64 "\n", stamp->lineage.length,
               stamp->lineage.playthrough);
    }
    print_label("kind:", stamp->kind);
    print_label("refused:", stamp->refusal);
}

static void print_header(const input *in) {
    const svk_header *header = &in->header;
    printf("format:     %s\n", header->format == SAVEKIT_BINARY ? "binary" : "JSON");
    if (header->version) {
        printf("version:    %d\n", header->version);
    } else {
        puts("version:    unknown");
    }
    if (!header->plain) {
        printf("generation: %" PRIu64 "\n", header->stamp.generation);
        printf("saved:      %s\n", spell_time(header->stamp.saved_at).text);
    }
    print_stamp(&header->stamp);
    printf("size:       %" PRIu64 " bytes\n", in->bytes.size);
    printf("checksum:   %s\n", header->intact  ? "holds"
                               : header->plain ? "none (plain JSON)"
                                               : "does not hold (edited)");
}

static bool print_info(input *in, sizes *found, savekit_result *result) {
    if (!svk_document_verify(in->env, NULL, &in->bytes, &in->header, result)) {
        return false;
    }
    bool binary = in->header.format == SAVEKIT_BINARY;
    if (!(binary ? measure_binary(in, found, result) : outline_open(&found->parts, in, result))) {
        return false;
    }
    print_header(in);
    print_sizes(found->parts.members, binary ? "field (before compression)" : "field");
    print_sizes(found->parts.areas, "area");
    return true;
}

outcome run_info(const invocation *call) {
    savekit_result result = {0};
    input in;
    sizes found = {.parts.env = call->env};
    bool done = input_open_save(&in, call->env, call->operands[0], &result) &&
                print_info(&in, &found, &result);
    outline_close(&found.parts);
    input_close(&in);
    return done ? OUTCOME_FINE : complain(&result, in.name);
}
