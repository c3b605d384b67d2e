/* Areas in the blocks that follow the damage in a binary save.
 *
 * The stream has no landmarks, so a reader that has lost its place cannot go on. Areas are the
 * exception. A binary one is a whole save in the raw sections, and the packed sections have a label
 * for each, in the same order: its name, its type and its size. Names are believed only if one
 * unbroken chain of labels accounts for every save in a run of good blocks, size for size. */
#include "cli/area.h"
#include "cli/salvage_blocks.h"
#include "state/area_set.h"

enum { LONGEST_LABEL = 4096 };

/* What is left to read of the two sections of a run of good blocks, each joined into one text. */
typedef struct sections {
    svk_text packed, raw;
    size_t next_save; /* The size of the whole save that `raw` starts with, or 0. */
} sections;

/* Damage is no failure here, but a want of memory is. */
static bool was_damage(salvage *job, const savekit_result *reason) {
    if (reason->status == SAVEKIT_NO_MEMORY) {
        return svk_no_memory(job->result);
    }
    return true;
}

bool salvage_area(salvage *job, const found_area *area, const path_step *set) {
    savekit_result reason = {0};
    svk_pass check = {.env = job->env, .result = &reason};
    svk_area json = {.bytes = svk_unconst(area->save.data), .size = area->save.length};
    if (!area->binary && !svk_check_area_json(&check, &json, false)) {
        report_missing_key(job, area->name, set);
        return was_damage(job, &reason);
    }
    svk_printer *body = &job->body;
    svk_print_key(body, area->name);
    svk_print_open(body, '{', false);
    svk_print_key(body, svk_text_of(AREA_TYPE_KEY));
    svk_print_string(body, area->type);
    svk_print_key(body, svk_text_of(area->binary ? AREA_BINARY_KEY : AREA_JSON_KEY));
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

/* False for one with padding, which the writer never makes. */
static bool take_varint(svk_text *from, uint64_t *value) {
    const char *at = from->data;
    if (!from->length || !svk_read_varint(&at, at + from->length, value)) {
        return false;
    }
    return take_bytes(from, (size_t)(at - from->data)).length == 1 || at[-1] != 0;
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

/* Whether a label agrees with the next save, which the end of the good blocks may have cut. */
typedef enum chain_link { LINK_NONE, LINK_WHOLE, LINK_CUT } chain_link;

/* Moves over a label and its save. Unless the link is whole, only `raw` is left as it was. */
static chain_link read_link(sections *after, found_area *area) {
    if (!take_label(&after->packed, area)) {
        return LINK_NONE;
    }
    svk_text *section = area->binary ? &after->raw : &after->packed;
    size_t size = area->save.length;
    if (size > section->length) {
        bool begun = area->binary
                         ? !after->next_save && svk_is_binary(section->data, section->length)
                         : section->length && section->data[0] == '{';
        return begun ? LINK_CUT : LINK_NONE;
    }
    if (area->binary ? size != after->next_save
                     : section->data[0] != '{' || section->data[size - 1] != '}') {
        return LINK_NONE;
    }
    area->save = take_bytes(section, size);
    return LINK_WHOLE;
}

static chain_link take_area(sections *rest, found_area *area) {
    chain_link link = read_link(rest, area);
    if (link == LINK_WHOLE && area->binary) {
        rest->next_save = save_size(rest->raw);
    }
    return link;
}

/* Moves to the first label that agrees with its save. If a later byte of that label would serve as
 * the length of a shorter name, its name is in doubt, and the area is passed over. */
static bool find_first_label(sections *rest) {
    found_area area;
    sections after = *rest;
    while (read_link(&after, &area) != LINK_WHOLE) {
        if (!rest->packed.length) {
            return false;
        }
        (void)take_bytes(&rest->packed, 1);
        after = *rest;
    }
    size_t names_size = (size_t)(area.type.data + area.type.length - rest->packed.data);
    for (size_t skipped = 1; skipped < names_size; skipped++) {
        sections other = *rest;
        (void)take_bytes(&other.packed, skipped);
        if (read_link(&other, &area) == LINK_WHOLE && other.packed.data == after.packed.data) {
            return take_area(rest, &area) == LINK_WHOLE;
        }
    }
    return true;
}

/* Whether the chain of labels accounts for every save that is left. */
static bool chain_is_complete(sections rest) {
    found_area area;
    chain_link link;
    do {
        link = take_area(&rest, &area);
    } while (link == LINK_WHOLE);
    return link == LINK_CUT ? !rest.next_save : !svk_is_binary(rest.raw.data, rest.raw.length);
}

static bool salvage_sections(salvage *job, sections rest, const path_step *set, uint64_t *named) {
    while (rest.raw.length && !header_size(rest.raw)) {
        (void)take_bytes(&rest.raw, 1);
    }
    rest.next_save = save_size(rest.raw);
    if (!find_first_label(&rest) || !chain_is_complete(rest)) {
        return true;
    }
    found_area area;
    chain_link link;
    while ((link = take_area(&rest, &area)) == LINK_WHOLE) {
        ++*named;
        if (!salvage_area(job, &area, set)) {
            return false;
        }
    }
    if (link == LINK_CUT) {
        ++*named;
        report_missing_key(job, area.name, set);
    }
    return true;
}

/* Joins the sections of the blocks up to the next damage. */
static bool join_blocks(salvage *job, good_blocks *blocks, svk_buffer *packed, svk_buffer *raw,
                        uint64_t *total) {
    savekit_result reason = {0};
    svk_block block;
    packed->size = raw->size = 0;
    while (blocks->source.get(&blocks->source, &block, &reason) > 0) {
        *total += block.packed_size + block.raw_size;
        if (*total > job->env->limits.memory) {
            return svk_fail(job->result, SAVEKIT_TOO_BIG,
                            "its blocks unpack to more than limits.memory");
        }
        if (!svk_buffer_append(job->env, packed, block.packed, block.packed_size) ||
            !svk_buffer_append(job->env, raw, block.raw, block.raw_size)) {
            return svk_no_memory(job->result);
        }
    }
    return was_damage(job, &reason);
}

bool salvage_later_areas(salvage *job, good_blocks *blocks, const path_step *set, uint64_t *named) {
    svk_buffer packed = {0};
    svk_buffer raw = {0};
    uint64_t total = 0;
    bool done = true;
    while (done && good_blocks_resume(blocks)) {
        done = join_blocks(job, blocks, &packed, &raw, &total) &&
               salvage_sections(job, (sections){{packed.data, packed.size}, {raw.data, raw.size}},
                                set, named);
    }
    svk_buffer_free(job->env, &packed);
    svk_buffer_free(job->env, &raw);
    return done;
}
