#include "state/kept.h"

#include "base/number.h"

#include <limits.h>

void svk_clear_kept(svk_pass *pass, const svk_node *list, char *at) {
    svk_text text = svk_kept_text(list, at);
    if (text.data) {
        pass->memory -= svk_min(text.length + 1 + SVK_BLOCK_OVERHEAD, (size_t)pass->memory);
        svk_kept_text_holder.clear(&pass->heap, at + list->kept_at);
    }
}

static void print_kept_number(svk_printer *printer, const char *key, uint64_t number) {
    svk_print_key(printer, svk_text_of(key));
    svk_print_room(printer);
    printer->at = svk_write_uint(printer->at, number);
}

bool svk_print_kept(svk_pass *pass, svk_printer **printer, const svk_kept *entry) {
    if (!*printer) {
        *printer = svk_allocate(pass->env, sizeof **printer);
        if (!*printer) {
            return svk_no_memory(pass->result);
        }
        if (!svk_printer_open(*printer, pass->env, NULL, pass->result)) {
            return false;
        }
        (*printer)->tight = 1;
    }
    svk_printer *out = *printer;
    svk_print_open(out, '{', true);
    print_kept_number(out, "version", (uint64_t)entry->version);
    print_kept_number(out, entry->is_fresh ? "index" : "place", entry->place);
    if (entry->key.data) {
        svk_print_key(out, svk_text_of("key"));
        svk_print_string(out, entry->key);
    }
    svk_print_key(out, svk_text_of("value"));
    (void)svk_value_print(&entry->value, out);
    svk_print_close(out, '}');
    svk_print_word(out, "\n");
    if (!out->failed && (uint64_t)(out->at - out->buffer.data) > svk_memory_left(pass)) {
        return svk_over_memory(pass->env, pass->result);
    }
    return !out->failed;
}

void svk_close_kept(const svk_pass *pass, svk_printer *printer) {
    if (printer) {
        svk_printer_close(printer);
        svk_free(pass->env, printer);
    }
}

bool svk_store_kept(svk_pass *pass, const svk_node *list, char *at, svk_printer *printer) {
    svk_text text;
    return !printer ||
           (svk_printer_take(printer, &text) && svk_charge_block(pass, text.length + 1) &&
            svk_kept_text_holder.set(&pass->heap, NULL, at + list->kept_at, text));
}

static bool read_kept_number(const svk_value *value, uint64_t most, uint64_t *number) {
    svk_whole whole;
    if (!value || value->kind != SVK_VALUE_NUMERAL) {
        return false;
    }
    (void)svk_read_whole(value->data, &whole);
    *number = whole.magnitude;
    return whole.fit == SVK_WHOLE_EXACT && !whole.negative && whole.magnitude <= most;
}

static bool read_kept_entry(const svk_value *line, svk_kept *entry) {
    const svk_value *index = svk_member_named(line, svk_text_of("index"));
    const svk_value *key = svk_member_named(line, svk_text_of("key"));
    const svk_value *value = svk_member_named(line, svk_text_of("value"));
    uint64_t version = 0;
    uint64_t place = 0;
    if (!read_kept_number(svk_member_named(line, svk_text_of("version")), INT_MAX, &version) ||
        !read_kept_number(index ? index : svk_member_named(line, svk_text_of("place")), UINT32_MAX,
                          &place) ||
        !value || (key && key->kind != SVK_VALUE_TEXT) || line->count != 3U + (key != NULL)) {
        return false;
    }
    *entry = (svk_kept){(int)version, (size_t)place, index != NULL,
                        key ? svk_value_text(key) : (svk_text){NULL, 0}, *value};
    return true;
}

static bool read_kept_lines(svk_pass *pass, svk_scanner *scanner, svk_arena *arena,
                            svk_buffer *entries) {
    scanner->depth_limit = svk_json_deepest(pass->env) + 1;
    while (svk_scan_peek(scanner) != SVK_SCAN_END) {
        svk_value line;
        svk_kept entry;
        if (!svk_value_read(scanner, arena, &line)) {
            return false;
        }
        if (!read_kept_entry(&line, &entry)) {
            return svk_fail(pass->result, SAVEKIT_DAMAGED, "a line is not as savekit writes it");
        }
        if (!svk_buffer_append(pass->env, entries, &entry, sizeof entry)) {
            return svk_no_memory(pass->result);
        }
    }
    return true;
}

bool svk_parse_kept(svk_pass *pass, const svk_node *list, const char *at, svk_arena *arena,
                    svk_buffer *entries) {
    savekit_result *result = pass->result;
    svk_text text = svk_kept_text(list, at);
    svk_source source = svk_memory_source(text.data, text.length);
    svk_scanner scanner;
    bool parsed = svk_scanner_open(&scanner, pass->env, &source, result) &&
                  read_kept_lines(pass, &scanner, arena, entries);
    svk_scanner_close(&scanner);
    if (!parsed && result->status == SAVEKIT_DAMAGED) {
        return svk_invalid(pass, "what it has kept cannot be read: %s", result->message);
    }
    result->line = result->column = 0; /* They would be taken for the file's. */
    return parsed;
}
