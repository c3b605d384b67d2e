#include "json/writer.h"

#include "base/utf8.h"
#include "state/area_set.h"
#include "state/extras.h"
#include "state/ids.h"
#include "state/numbers.h"
#include "state/proxies.h"

/* What goes on one line. */
enum {
    SMALL_WEIGHT = 12,   /* Any value of this many scalars. */
    ELEMENT_FIELDS = 16, /* An element of a list with this many fields... */
    ELEMENT_WEIGHT = 64, /* ...and this many scalars. */
    SCALARS_PER_LINE = 32,
    /* Nobody reads a longer list through, and its spaces would be an eighth of the file. */
    SPACIOUS_COUNT = 256
};

enum { FETCH_AHEAD = 8 }; /* Elements of a list. */

static bool write_other(svk_pass *pass, svk_printer *printer, const svk_node *node, const char *at);

SVK_INLINE char *spell_real(char *out, uint64_t bits, size_t size) {
    if (SVK_LIKELY(svk_real_is_finite(bits, size))) {
        return svk_write_real(out, bits, size);
    }
    svk_text name = svk_text_of(svk_nonfinite_name(bits, size));
    out[0] = out[name.length + 1] = '"';
    memmove(out + 1, name.data, name.length);
    return out + name.length + 2;
}

static char *spell_in_quotes(char *out, const svk_node *node, svk_scalar value) {
    *out = '"';
    out = svk_write_integer(out + 1, node, value);
    *out = '"';
    return out + 1;
}

SVK_INLINE char *spell_integer(char *out, const svk_node *node, svk_scalar value) {
    if (node->kind == SVK_UINT) {
        if (SVK_LIKELY(value.u <= SVK_JSON_LARGEST_BARE)) {
            return svk_write_uint(out, value.u);
        }
    } else if (SVK_LIKELY(value.u + SVK_JSON_LARGEST_BARE <= 2 * SVK_JSON_LARGEST_BARE)) {
        return svk_write_int(out, value.i);
    }
    return spell_in_quotes(out, node, value);
}

SVK_INLINE void print_name(svk_printer *printer, const svk_name *name) {
    if (SVK_LIKELY(name->quoted.length)) {
        memcpy(printer->at, name->quoted.data, SVK_QUOTED_MAX);
        printer->at += name->quoted.length;
    } else {
        svk_print_string(printer, name->text);
    }
}

/* Returns the end of the text, or NULL. */
SVK_INLINE char *spell_checked(svk_pass *pass, char *out, const svk_node *node, const char *at) {
    svk_scalar value;
    if (SVK_UNLIKELY(!svk_get_number(pass, node, at, &value))) {
        return NULL;
    }
    return node->kind == SVK_REAL ? spell_real(out, value.u, node->size)
                                  : spell_integer(out, node, value);
}

/* The printer must have room. */
SVK_INLINE bool write_value(svk_pass *pass, svk_printer *printer, const svk_node *node,
                            const char *at) {
    if (svk_is_number(node)) {
        char *end = spell_checked(pass, printer->at, node, at);
        printer->at = end ? end : printer->at;
        return end != NULL;
    }
    if (node->kind == SVK_BOOL) {
        size_t set = *at != 0;
        memcpy(printer->at, &"falsetrue   "[5 * set], 8);
        printer->at += 5 - set;
        return true;
    }
    return write_other(pass, printer, node, at);
}

/* A real name or, past those, one that the pass has made up. */
SVK_INLINE void print_name_at(const svk_pass *pass, svk_printer *printer, const svk_names *names,
                              size_t position) {
    if (SVK_LIKELY(position < names->count)) {
        print_name(printer, &names->rows[position]);
    } else {
        svk_print_string(printer, svk_unnamed_at(pass, names, position));
    }
}

static bool write_flags(svk_pass *pass, svk_printer *printer, const svk_node *node,
                        const char *at) {
    uint64_t positions = 0;
    if (!svk_get_flags(pass, node, at, &positions)) {
        return false;
    }
    svk_print_open(printer, '[', true);
    for (; positions; positions &= positions - 1) {
        svk_print_item(printer);
        print_name_at(pass, printer, node->names, svk_trailing_zeros(positions));
    }
    svk_print_close(printer, ']');
    return true;
}

/* The extras' members go among the struct's own. */
static SVK_NOINLINE bool write_extras(svk_pass *pass, svk_printer *printer, const svk_node *record,
                                      const char *at) {
    svk_text text;
    if (!svk_get_extras(pass, record, at, &text)) {
        return false;
    }
    svk_source source = svk_memory_source(text.data, text.length);
    return !text.data || svk_print_members_of(printer, &source, NULL);
}

SVK_INLINE bool write_member(svk_pass *pass, svk_printer *printer, const svk_node *record,
                             const svk_field *field, const char *value) {
    if (SVK_UNLIKELY(field->omit_empty) && svk_is_empty(field->node, value)) {
        return true;
    }
    if (SVK_LIKELY(field->quoted.length)) {
        svk_print_item(printer);
        char *out = printer->at;
        size_t length = field->quoted.length;
        size_t space = !printer->tight;
        memcpy(out, field->quoted.data, SVK_QUOTED_MAX);
        out[length] = ' ';
        printer->at = out + length + space;
    } else if (field->node->kind == SVK_EXTRAS) {
        if (!write_extras(pass, printer, record, value)) {
            return svk_in_field(pass, field);
        }
        return true;
    } else {
        svk_print_key(printer, field->key);
    }
    if (SVK_UNLIKELY(!write_value(pass, printer, field->node, value))) {
        return svk_in_field(pass, field);
    }
    return true;
}

bool svk_json_write_member(svk_pass *pass, svk_printer *printer, const svk_node *record,
                           size_t field, const char *at) {
    return write_member(pass, printer, record, &record->fields[field],
                        svk_field_at(record, &record->fields[field], at));
}

static bool write_members_from(svk_pass *pass, svk_printer *printer, const svk_node *record,
                               const char *at, size_t first) {
    uint64_t tag = svk_tag_of(record, at);
    if (!svk_enter(pass)) {
        return false;
    }
    const svk_field *end = record->fields + record->field_count;
    for (const svk_field *field = record->fields + first; field < end; field++) {
        if (record->is_tuple) {
            svk_print_item(printer);
            if (!write_value(pass, printer, field->node, at + field->offset)) {
                return svk_in_field(pass, field);
            }
        } else if (SVK_LIKELY(!field->when_count) || svk_exists_under(field, tag)) {
            if (!write_member(pass, printer, record, field, svk_field_at(record, field, at))) {
                return false;
            }
        }
    }
    svk_leave(pass);
    return true;
}

bool svk_json_write_members(svk_pass *pass, svk_printer *printer, const svk_node *record,
                            const char *at) {
    return write_members_from(pass, printer, record, at, 0);
}

SVK_INLINE bool write_record(svk_pass *pass, svk_printer *printer, const svk_node *record,
                             const char *at, size_t first, bool one_line) {
    svk_print_open(printer, record->is_tuple ? '[' : '{', one_line);
    if (!write_members_from(pass, printer, record, at, first)) {
        return false;
    }
    svk_print_close(printer, record->is_tuple ? ']' : '}');
    return true;
}

/* Whether an element of a list is small as it stands, counting what its own lists hold. */
static bool is_small_element(const svk_node *record, const char *at) {
    if (record->field_count > ELEMENT_FIELDS || record->weight < SVK_HEAVY) {
        return record->field_count <= ELEMENT_FIELDS && record->weight <= ELEMENT_WEIGHT;
    }
    uint64_t tag = svk_tag_of(record, at);
    size_t weight = 0;
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        const svk_node *node = field->node;
        if (node->weight < SVK_HEAVY) {
            weight += node->weight;
        } else if (!svk_exists_under(field, tag)) {
            continue;
        } else if (node->kind == SVK_SEQUENCE && svk_is_array(node)) {
            uint64_t count = svk_array_count(&node->held, svk_field_at(record, field, at));
            weight += count > ELEMENT_WEIGHT ? SVK_HEAVY : (size_t)count * node->element->weight;
        } else if (node->kind != SVK_OPTIONAL ||
                   svk_optional_element(node, svk_field_at(record, field, at))) {
            return false;
        }
    }
    return weight <= ELEMENT_WEIGHT;
}

static bool write_map_key(svk_pass *pass, svk_printer *printer, const svk_node *key,
                          const char *at) {
    svk_scalar value;
    svk_print_item(printer);
    if (key->kind == SVK_INT || key->kind == SVK_UINT) {
        if (!svk_get_number(pass, key, at, &value)) {
            return false;
        }
        printer->at = spell_in_quotes(printer->at, key, value);
    } else if (!write_other(pass, printer, key, at)) {
        return false;
    }
    svk_print_raw(printer, ": ", 2 - printer->tight);
    return true;
}

static bool write_entry(svk_pass *pass, svk_printer *printer, const svk_node *entry,
                        const char *at) {
    const svk_field *key = &entry->fields[0];
    if (!write_map_key(pass, printer, key->node, at + key->offset)) {
        return svk_in_field(pass, key);
    }
    if (!entry->is_tuple) {
        return write_record(pass, printer, entry, at, 1, is_small_element(entry, at));
    }
    const svk_field *value = &entry->fields[1];
    if (!svk_enter(pass) || !svk_json_write(pass, printer, value->node, at + value->offset)) {
        return svk_in_field(pass, value);
    }
    svk_leave(pass);
    return true;
}

SVK_INLINE size_t open_list(svk_printer *printer, const svk_node *list, size_t count) {
    size_t outer = printer->tight;
    printer->tight = outer | (count > SPACIOUS_COUNT);
    svk_print_open(printer, list->is_map ? '{' : '[',
                   list->weight <= SMALL_WEIGHT || svk_is_scalar(list->element) ||
                       (list->element->kind == SVK_PROXY && svk_is_scalar(list->element->element)));
    return outer;
}

SVK_INLINE void close_list(svk_printer *printer, const svk_node *list, size_t outer) {
    svk_print_close(printer, list->is_map ? '}' : ']');
    printer->tight = outer;
}

size_t svk_json_open_list(svk_printer *printer, const svk_node *list, size_t count) {
    return open_list(printer, list, count);
}

void svk_json_close_list(svk_printer *printer, const svk_node *list, size_t outer) {
    close_list(printer, list, outer);
}

/* Numbers that lie side by side, on the current line. Returns how many it wrote. */
SVK_INLINE size_t write_numbers(svk_pass *pass, svk_printer *printer, const svk_node *list,
                                svk_element_run run) {
    const char *element = svk_in_run(list, run, 0);
    size_t index = run.index;
    const svk_node *node = list->element;
    size_t stride = list->held.stride;
    size_t gap = 2 - printer->tight;
    bool wraps = printer->one_line == 1;
    char *out = printer->at;
    size_t done = 0;
    for (; done < run.count; done++, index++, element += stride) {
        if (SVK_UNLIKELY(out > printer->limit)) {
            printer->at = out;
            svk_print_room(printer);
            if (printer->failed) {
                return done;
            }
            out = printer->at;
        }
        out[0] = ',';
        out[1] = ' ';
        if (SVK_UNLIKELY(index % SCALARS_PER_LINE == 0 && index && wraps)) {
            printer->at = out + 1;
            svk_print_line(printer);
            out = printer->at;
        } else {
            out += index ? gap : 0;
        }
        out = spell_checked(pass, out, node, element);
        if (SVK_UNLIKELY(!out)) {
            return done;
        }
    }
    printer->at = out;
    return done;
}

/* Starts fetching the ids that a record's references will be written as. */
SVK_INLINE void fetch_targets(const svk_node *record, const char *at) {
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_node *node = record->fields[i].node;
        if (svk_is_nullable_pointer(node) && node->element->kind == SVK_REF &&
            !record->fields[i].when_count && !node->element->element->numbering) {
            const svk_node *target = node->element->element;
            SVK_PREFETCH((const void *)((uintptr_t)svk_target_at(node->element,
                                                                 at + record->fields[i].offset) +
                                        target->fields[target->id].offset));
        }
    }
}

/* Returns how many it wrote, which is fewer only after a failure. */
SVK_INLINE size_t write_run(svk_pass *pass, svk_printer *printer, const svk_node *list,
                            svk_element_run run) {
    const svk_node *node = list->element;
    size_t index = run.index;
    if (svk_is_number(node)) {
        return write_numbers(pass, printer, list, run);
    }
    bool wraps = run.count + index > SCALARS_PER_LINE && printer->one_line == 1;
    for (size_t i = 0; i < run.count; i++) {
        const char *at = svk_in_run(list, run, i);
        bool written = false;
        if ((node->holds & SVK_HOLDS_REFS) && run.count - i > FETCH_AHEAD) {
            fetch_targets(node, svk_in_run(list, run, i + FETCH_AHEAD));
        }
        if (SVK_UNLIKELY(list->is_map)) {
            written = write_entry(pass, printer, node, at);
        } else {
            svk_print_item(printer);
            if (SVK_UNLIKELY(wraps && (index + i) % SCALARS_PER_LINE == 0) && index + i) {
                printer->at -= !printer->tight;
                svk_print_line(printer);
            }
            written = node->kind == SVK_RECORD
                          ? write_record(pass, printer, node, at, 0,
                                         printer->one_line || is_small_element(node, at))
                          : write_value(pass, printer, node, at);
        }
        if (SVK_UNLIKELY(!written || printer->failed)) {
            return i;
        }
    }
    return run.count;
}

bool svk_json_write_elements(svk_pass *pass, svk_printer *printer, const svk_node *list,
                             const char *element, size_t index, size_t count) {
    svk_element_run run = {svk_unconst(element), count, index};
    size_t done = count ? write_run(pass, printer, list, run) : 0;
    if (done < count) {
        return svk_in_index(pass->result, index + done);
    }
    return true;
}

static bool write_sequence(svk_pass *pass, svk_printer *printer, const svk_node *list,
                           const char *at) {
    size_t count = 0;
    if (!svk_enter(pass) || !svk_get_count(pass, list, at, &count) ||
        (list->is_map && !svk_check_map(pass, list, at, count, SAVEKIT_INVALID))) {
        return false;
    }
    size_t outer = open_list(printer, list, count);
    for (svk_element_run run = {0}; svk_next_run(list, at, count, &run);) {
        size_t done = write_run(pass, printer, list, run);
        if (done < run.count) {
            return svk_in_element(pass, list, at, run.index + done);
        }
    }
    close_list(printer, list, outer);
    svk_leave(pass);
    return true;
}

static SVK_NOINLINE bool write_proxied(svk_pass *pass, svk_printer *printer, const svk_node *proxy,
                                       const char *at) {
    svk_stand_ins stand_in;
    if (!svk_begin_stand_ins(pass, proxy, 1, &stand_in)) {
        return false;
    }
    bool written = svk_proxy_save(pass, &stand_in, 0, at) &&
                   svk_json_write(pass, printer, proxy->element, svk_stand_in(&stand_in, 0));
    svk_end_stand_ins(pass, &stand_in, false);
    return written;
}

/* An area that savekit did not write can have any bytes in its comments and strings. */
static bool write_json_area(svk_printer *printer, svk_text text) {
    if (printer->guarded && !svk_is_safe_to_print(text.data, text.length)) {
        return svk_print_json(printer, text);
    }
    svk_print_raw(printer, text.data, text.length);
    return true;
}

static SVK_NOINLINE bool write_areas(svk_pass *pass, svk_printer *printer,
                                     const svk_area_set *set) {
    svk_print_open(printer, '{', false);
    for (size_t i = 0; i < svk_area_count(set); i++) {
        const svk_area *area = svk_area_at(set, i);
        if (!svk_charge_area(pass, area)) {
            return false;
        }
        svk_print_key(printer, svk_text_of(area->name));
        svk_print_open(printer, '{', false);
        svk_print_key(printer, svk_text_of("type"));
        svk_print_string(printer, svk_text_of(area->type));
        svk_print_key(printer, svk_text_of(svk_area_key(area)));
        if (area->format != SAVEKIT_JSON) {
            svk_print_base64(printer, area->bytes, area->size);
        } else if (!write_json_area(printer, (svk_text){area->bytes, area->size})) {
            return false;
        }
        svk_print_close(printer, '}');
    }
    svk_print_close(printer, '}');
    return true;
}

static bool write_other(svk_pass *pass, svk_printer *printer, const svk_node *node,
                        const char *at) {
    size_t number = 0;
    svk_text text;
    char *element = NULL;
    uint32_t given = 0;
    switch (node->kind) {
    case SVK_ENUM:
        number = svk_get_name(pass, node, at);
        if (SVK_UNLIKELY(number == SVK_NONE)) {
            return false;
        }
        print_name_at(pass, printer, node->names, number);
        return true;
    case SVK_FLAGS:
        return write_flags(pass, printer, node, at);
    case SVK_TEXT:
        if (!svk_get_text(pass, node, at, &text)) {
            return false;
        }
        svk_print_string(printer, text);
        return true;
    case SVK_BLOB:
        if (!svk_get_blob(pass, node, at, &text)) {
            return false;
        }
        svk_print_base64(printer, text.data, text.length);
        return true;
    case SVK_REF:
        return svk_get_reference(pass, node, at, &given, &at) &&
               svk_json_write(pass, printer, svk_saved_as(node), at);
    case SVK_RECORD:
        return write_record(pass, printer, node, at, 0, node->weight <= SMALL_WEIGHT);
    case SVK_SEQUENCE:
        return write_sequence(pass, printer, node, at);
    case SVK_OPTIONAL:
        if (!svk_get_optional(pass, node, at, &element)) {
            return false;
        }
        if (element) {
            return svk_json_write(pass, printer, node->element, element);
        }
        svk_print_raw(printer, "null", 4);
        return true;
    case SVK_PROXY:
        if (svk_is_numbering(node)) {
            given = svk_take_number(pass, node->adapter, at);
            return svk_json_write(pass, printer, node->element, (const char *)&given);
        }
        return write_proxied(pass, printer, node, at);
    case SVK_AREAS:
        return write_areas(pass, printer, svk_areas_at(at));
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_UPGRADE:
    case SVK_EXTRAS:
        break; /* write_value and write_member have seen to these. */
    }
    SVK_UNREACHABLE();
    return false;
}

bool svk_json_write(svk_pass *pass, svk_printer *printer, const svk_node *node, const char *at) {
    svk_print_room(printer);
    return write_value(pass, printer, node, at) && !printer->failed;
}
