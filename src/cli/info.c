/* savekit info FILE */
#include "cli/input.h"
#include "cli/survey.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct share {
    svk_text name;
    uint64_t size;
    size_t position;
} share;

/* What takes the space. */
typedef struct tally {
    const svk_env *env;
    svk_buffer shares;
    svk_arena names;
    uint64_t total;
    bool failed;
} tally;

static void add_share(void *context, svk_text name, uint64_t size) {
    tally *self = context;
    share added = {name, size, self->shares.size};
    added.name.data = svk_arena_text(self->env, &self->names, name.data, name.length);
    self->failed |=
        !added.name.data || !svk_buffer_append(self->env, &self->shares, &added, sizeof added);
    self->total += size;
}

/* The binary format stores a struct's extras as a field with no key. */
static void add_binary_share(void *context, svk_text key, uint64_t size) {
    add_share(context, key.length ? key : svk_text_of("(extras)"), size);
}

static int largest_first(const void *left, const void *right) {
    const share *a = left;
    const share *b = right;
    if (a->size != b->size) {
        return a->size > b->size ? -1 : 1;
    }
    return a->position < b->position ? -1 : 1;
}

static void print_tally(tally *self, const char *heading) {
    share *shares = (share *)(void *)self->shares.data;
    size_t count = self->shares.size / sizeof *shares;
    if (!count) {
        return;
    }
    qsort(shares, count, sizeof *shares, largest_first);
    printf("\n%12s  %6s  %s\n", "bytes", "share", heading);
    for (size_t i = 0; i < count; i++) {
        double fraction = self->total ? (double)shares[i].size / (double)self->total : 0;
        printf("%12" PRIu64 "  %5.1f%%  ", shares[i].size, 100 * fraction);
        put_text(shares[i].name);
        putchar('\n');
    }
}

static void tally_free(tally *self) {
    svk_buffer_free(self->env, &self->shares);
    svk_arena_free(self->env, &self->names);
}

static bool measure_fields(const input *in, tally *fields, savekit_result *result) {
    if (in->header.format == SAVEKIT_BINARY) {
        return svk_convert_measure(in->env, &in->bytes, add_binary_share, fields, result);
    }
    cursor at;
    item member;
    int more = cursor_open(&at, in->env, part_of(&in->bytes), result) ? 1 : -1;
    while (more > 0 && (more = cursor_next(&at, &member)) > 0) {
        if (!svk_json_is_reserved(member.key, "version")) {
            add_share(fields, member.key, member.value.size);
        }
    }
    cursor_close(&at);
    return more == 0;
}

static bool measure_areas(input *in, tally *areas, savekit_result *result) {
    survey found = {0};
    bool done =
        !input_may_have_areas(in) ||
        (input_as_json(in, result) && survey_take(&found, in->env, &in->json, &in->header, result));
    for (size_t i = 0; done && i < found.area_count; i++) {
        part content = found.areas[i].content;
        svk_buffer bytes = {0};
        bool decoded = content.kind == SVK_TOKEN_STRING && in->header.format == SAVEKIT_BINARY;
        done = !decoded || part_decode(in->env, content, &bytes, result);
        add_share(areas, found.areas[i].name, decoded ? bytes.size : content.size);
        svk_buffer_free(in->env, &bytes);
    }
    survey_free(&found, in->env);
    return done;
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
    printf("format:     %s\n", format_name(header->format));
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

outcome run_info(const invocation *call) {
    savekit_result result = {0};
    input in;
    tally fields = {.env = call->env};
    tally areas = {.env = call->env};
    bool done = input_open_save(&in, call->env, call->operands[0], &result) &&
                svk_document_verify(call->env, NULL, &in.bytes, &in.header, &result) &&
                measure_areas(&in, &areas, &result) && measure_fields(&in, &fields, &result) &&
                (!(fields.failed || areas.failed) || svk_no_memory(&result));
    if (done) {
        print_header(&in);
        print_tally(&fields,
                    in.header.format == SAVEKIT_BINARY ? "field (before compression)" : "field");
        print_tally(&areas, "area");
    }
    tally_free(&fields);
    tally_free(&areas);
    input_close(&in);
    return done ? OUTCOME_FINE : complain(&result, in.name);
}
