/* Areas in the blocks that follow the damage in a binary save.
 *
 * The stream has no landmarks, so a reader that has lost its place cannot go on. Areas are the
 * exception. A binary one is a whole save in the raw sections, and the packed sections have a label
 * for each, in the same order: its name, its type and its size. Names are believed only if one
 * unbroken chain of labels accounts for every save in a run of good blocks, size for size. */
#include "cli/salvage_blocks.h"

enum { LONGEST_LABEL = 4096 };

/* The sections of a run of good blocks, joined. */
typedef struct block_run {
    svk_buffer packed, raw;
} block_run;

/* A place in each section of a run, as what is left of it. */
typedef struct run_place {
    svk_text packed, raw;
} run_place;

static bool is_one_object(const svk_env *env, svk_text text, savekit_result *reason) {
    svk_source source = svk_memory_source(text.data, text.length);
    svk_scanner scanner;
    bool whole = svk_scanner_open(&scanner, env, &source, reason) && text.data[0] == '{' &&
                 svk_scan_skip(&scanner) && svk_scan_offset(&scanner) == text.length;
    svk_scanner_close(&scanner);
    return whole;
}

bool salvage_area(salvage *job, const found_area *area, const path_step *set) {
    savekit_result reason = {0};
    if (!area->binary && !is_one_object(job->env, area->save, &reason)) {
        path_step step = salvage_step(area->name, set);
        report_missing(job, &step);
        return reason.status != SAVEKIT_NO_MEMORY || svk_no_memory(job->result);
    }
    svk_printer *body = &job->body;
    svk_print_key(body, area->name);
    svk_print_open(body, '{', false);
    svk_print_key(body, svk_text_of("type"));
    svk_print_string(body, area->type);
    svk_print_key(body, svk_text_of(area->binary ? "binary" : "json"));
    if (area->binary) {
        svk_print_base64(body, area->save.data, area->save.length);
    } else if (!salvage_copy(job, area->save, false)) {
        return false;
    }
    svk_print_close(body, '}');
    job->has_values = true;
    return !body->failed;
}

static svk_text take_bytes(svk_text *from, size_t size) {
    svk_text taken = {from->data, size};
    *from = (svk_text){from->data + size, from->length - size};
    return taken;
}

static bool take_varint(svk_text *from, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 64 && from->length; shift += 7) {
        unsigned char byte = (unsigned char)*take_bytes(from, 1).data;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return byte || !shift; /* The writer never pads one. */
        }
    }
    return false;
}

static bool take_text(svk_text *from, svk_text *text) {
    uint64_t size = 0;
    if (!take_varint(from, &size) || size > from->length || size > LONGEST_LABEL) {
        return false;
    }
    *text = take_bytes(from, (size_t)size);
    return true;
}

static bool is_likely_name(svk_text text) {
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ') {
            return false;
        }
    }
    return text.length > 0;
}

/* Reads a label. The area's save has its length, but no data yet. */
static bool take_label(svk_text *packed, found_area *area) {
    uint64_t binary = 0;
    uint64_t size = 0;
    if (!take_text(packed, &area->name) || !take_text(packed, &area->type) ||
        !take_varint(packed, &binary) || binary > 1 || !take_varint(packed, &size) || size < 2 ||
        size > SIZE_MAX / 2) {
        return false;
    }
    area->binary = binary;
    area->save = (svk_text){NULL, (size_t)size};
    return is_likely_name(area->name) && is_likely_name(area->type);
}

static size_t header_size(svk_text raw) {
    savekit_result unused;
    svk_header header;
    uint64_t checksum = 0;
    if (raw.length < SVK_BINARY_HEADER_MIN || !svk_is_binary(raw.data, raw.length)) {
        return 0;
    }
    return svk_binary_header_read(raw.data, raw.length, &header, &checksum, &unused);
}

/* The size of the whole save that `raw` starts with, or 0. */
static size_t save_size(svk_text raw) {
    size_t size = header_size(raw);
    for (size_t extent = size; extent; size += extent) {
        extent = svk_block_extent(raw.data + size, raw.length - size);
    }
    return size && svk_is_end_mark(raw.data + size, raw.length - size) ? size + SVK_END_MARK_SIZE
                                                                       : 0;
}

typedef enum chain_link { LINK_NONE, LINK_WHOLE, LINK_CUT } chain_link;

/* Takes a label and its save, if they agree. `next_save` is save_size of the raw section. */
static chain_link take_area(run_place *place, size_t next_save, found_area *area) {
    run_place after = *place;
    if (!take_label(&after.packed, area)) {
        return LINK_NONE;
    }
    svk_text *section = area->binary ? &after.raw : &after.packed;
    size_t size = area->save.length;
    if (size > section->length) {
        bool begun = area->binary ? !next_save && svk_is_binary(section->data, section->length)
                                  : section->length && section->data[0] == '{';
        return begun ? LINK_CUT : LINK_NONE;
    }
    if (area->binary ? size != next_save
                     : section->data[0] != '{' || section->data[size - 1] != '}') {
        return LINK_NONE;
    }
    area->save = take_bytes(section, size);
    *place = after;
    return LINK_WHOLE;
}

/* Moves to the first label that agrees with its save. Its name is in doubt if a later byte would
 * serve as the length of a shorter one. */
static bool find_first_label(run_place *place, bool *in_doubt) {
    size_t next_save = save_size(place->raw);
    found_area area;
    run_place after = *place;
    while (take_area(&after, next_save, &area) != LINK_WHOLE) {
        if (!place->packed.length) {
            return false;
        }
        (void)take_bytes(&place->packed, 1);
        after = *place;
    }
    const char *end = area.type.data + area.type.length;
    for (const char *at = place->packed.data + 1; at < end; at++) {
        run_place other = *place;
        (void)take_bytes(&other.packed, (size_t)(at - place->packed.data));
        if (take_area(&other, next_save, &area) == LINK_WHOLE &&
            other.packed.data == after.packed.data) {
            *in_doubt = true;
        }
    }
    return true;
}

/* Follows the chain of labels from `place`, printing the areas if `job` is given. `*complete` says
 * whether it has accounted for every save. */
static bool follow_chain(salvage *job, run_place *place, const path_step *set, uint64_t *named,
                         bool *complete) {
    size_t next_save = save_size(place->raw);
    found_area area;
    chain_link link;
    while ((link = take_area(place, next_save, &area)) == LINK_WHOLE) {
        if (job && !salvage_area(job, &area, set)) {
            return false;
        }
        ++*named;
        next_save = area.binary ? save_size(place->raw) : next_save;
    }
    if (job && link == LINK_CUT) {
        path_step step = salvage_step(area.name, set);
        report_missing(job, &step);
        ++*named;
    }
    *complete = link == LINK_CUT ? !next_save : !svk_is_binary(place->raw.data, place->raw.length);
    return true;
}

static bool salvage_run_of_blocks(salvage *job, const block_run *run, const path_step *set,
                                  uint64_t *named) {
    run_place place = {{run->packed.data, run->packed.size}, {run->raw.data, run->raw.size}};
    while (place.raw.length && !header_size(place.raw)) {
        (void)take_bytes(&place.raw, 1);
    }
    bool in_doubt = false;
    if (!find_first_label(&place, &in_doubt)) {
        return true;
    }
    found_area unnamed;
    if (in_doubt) {
        (void)take_area(&place, save_size(place.raw), &unnamed);
    }
    run_place trial = place;
    uint64_t unused = 0;
    bool complete = false;
    (void)follow_chain(NULL, &trial, set, &unused, &complete);
    return !complete || follow_chain(job, &place, set, named, &complete);
}

static bool gather_run(salvage *job, good_blocks *blocks, block_run *run, uint64_t *gathered) {
    savekit_result reason = {0};
    svk_block block;
    run->packed.size = run->raw.size = 0;
    while (blocks->source.get(&blocks->source, &block, &reason) > 0) {
        *gathered += block.packed_size + block.raw_size;
        if (*gathered > job->env->limits.memory) {
            return svk_fail(job->result, SAVEKIT_TOO_BIG,
                            "its blocks unpack to more than limits.memory");
        }
        if (!svk_buffer_append(job->env, &run->packed, block.packed, block.packed_size) ||
            !svk_buffer_append(job->env, &run->raw, block.raw, block.raw_size)) {
            return svk_no_memory(job->result);
        }
    }
    return reason.status != SAVEKIT_NO_MEMORY || svk_no_memory(job->result);
}

bool salvage_later_areas(salvage *job, good_blocks *blocks, const path_step *set, uint64_t *named) {
    block_run run = {0};
    uint64_t gathered = 0;
    bool done = true;
    while (done && good_blocks_resume(blocks)) {
        done = gather_run(job, blocks, &run, &gathered) &&
               (!run.packed.size || salvage_run_of_blocks(job, &run, set, named));
    }
    svk_buffer_free(job->env, &run.packed);
    svk_buffer_free(job->env, &run.raw);
    return done;
}
