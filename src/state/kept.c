#include "state/kept.h"

#include "base/number.h"

#include <stdlib.h>

void svk_clear_kept(svk_pass *pass, const svk_node *list, char *at) {
    svk_text text = svk_kept_text(list, at);
    if (text.data) {
        svk_refund(pass, text.length + 1 + SVK_BLOCK_OVERHEAD);
        svk_kept_text_holder.clear(&pass->heap, at + list->kept_at);
    }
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
    svk_print_key(out, svk_text_of(entry->is_fresh ? "index" : "place"));
    svk_print_room(out);
    out->at = svk_write_uint(out->at, entry->place);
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

/* ---- Reading ---- */

static bool read_kept_entry(const svk_value *line, svk_kept *entry) {
    const svk_value *index = svk_member_named(line, svk_text_of("index"));
    const svk_value *place = index ? index : svk_member_named(line, svk_text_of("place"));
    const svk_value *key = svk_member_named(line, svk_text_of("key"));
    const svk_value *value = svk_member_named(line, svk_text_of("value"));
    if (!place || place->kind != SVK_VALUE_NUMERAL || !value ||
        (key && key->kind != SVK_VALUE_TEXT) || line->count != 2U + (key != NULL)) {
        return false;
    }
    svk_whole whole;
    (void)svk_read_whole(place->data, &whole);
    *entry = (svk_kept){.place = (size_t)whole.magnitude,
                        .is_fresh = index != NULL,
                        .key = key ? svk_value_text(key) : (svk_text){NULL, 0},
                        .value = *value};
    return whole.fit == SVK_WHOLE_EXACT && !whole.negative && whole.magnitude <= UINT32_MAX;
}

static bool read_kept_lines(svk_pass *pass, svk_scanner *scanner, svk_arena *arena,
                            svk_buffer *entries) {
    scanner->depth_limit = svk_json_deepest(pass->env) + 1;
    for (size_t line = 0; svk_scan_peek(scanner) != SVK_SCAN_END; line++) {
        svk_value object;
        svk_kept entry;
        if (pass->result->status || !svk_value_read(scanner, arena, &object)) {
            return false;
        }
        if (!read_kept_entry(&object, &entry)) {
            return svk_fail(pass->result, SAVEKIT_DAMAGED, "a line is not as savekit writes it");
        }
        if (line >= pass->env->limits.count) {
            return svk_too_many(pass->env, pass->result);
        }
        entry.line = line;
        if (!svk_buffer_append(pass->env, entries, &entry, sizeof entry)) {
            return svk_no_memory(pass->result);
        }
    }
    return true;
}

/* One that was kept at a place comes before the element that has that index. */
static int compare_kept(const void *a, const void *b) {
    const svk_kept *first = a;
    const svk_kept *second = b;
    if (first->place != second->place) {
        return first->place < second->place ? -1 : 1;
    }
    if (first->is_fresh != second->is_fresh) {
        return first->is_fresh ? 1 : -1;
    }
    return (first->line > second->line) - (first->line < second->line);
}

bool svk_parse_kept(svk_pass *pass, svk_text text, svk_arena *arena, svk_buffer *entries) {
    savekit_result *result = pass->result;
    svk_source source = svk_memory_source(text.data, text.length);
    svk_scanner scanner;
    bool parsed = svk_scanner_open(&scanner, pass->env, &source, result) &&
                  read_kept_lines(pass, &scanner, arena, entries);
    svk_scanner_close(&scanner);
    result->line = result->column = 0; /* They would be taken for the file's. */
    if (!parsed && result->status == SAVEKIT_DAMAGED) {
        return svk_invalid(pass, "what it has kept cannot be read: %s", result->message);
    }
    if (parsed && entries->size) {
        qsort(entries->data, entries->size / sizeof(svk_kept), sizeof(svk_kept), compare_kept);
    }
    return parsed;
}

/* ---- Older saves ---- */

static bool ask_for_splice(svk_pass *pass) {
    pass->missing.needs_splice = true;
    return svk_invalid(pass, "the load must begin again");
}

bool svk_meet_kept(svk_pass *pass) {
    if (!pass->mode.upgrading || pass->missing.splicing || pass->plan->foreign) {
        return true;
    }
    return ask_for_splice(pass);
}

bool svk_meet_kept_within(svk_pass *pass, const svk_value *value) {
    bool is_object = value->kind == SVK_VALUE_OBJECT;
    for (size_t i = 0; (is_object || value->kind == SVK_VALUE_LIST) && i < value->count; i++) {
        if ((is_object && svk_is_kept_key(svk_key_at(value, i)) && !svk_meet_kept(pass)) ||
            !svk_meet_kept_within(pass, is_object ? svk_member_at(value, i) : &value->items[i])) {
            return false;
        }
    }
    return true;
}

bool svk_meet_missed_steps(svk_pass *pass, const svk_value *value) {
    bool is_object = value->kind == SVK_VALUE_OBJECT;
    if (svk_member_named(value, svk_text_of(SVK_MISSED_KEY))) {
        return ask_for_splice(pass);
    }
    for (size_t i = 0; (is_object || value->kind == SVK_VALUE_LIST) && i < value->count; i++) {
        if (!svk_meet_missed_steps(pass, is_object ? svk_member_at(value, i) : &value->items[i])) {
            return false;
        }
    }
    return true;
}

bool svk_refuse_keeping(svk_pass *pass) {
    svk_text word = pass->missing.last_name;
    size_t type = strlen(word.data) + 1;
    svk_excerpt excerpt;
    return svk_invalid(pass,
                       "the game has no %s \"%s\", and a typed step cannot upgrade what it lacks; "
                       "load this save once in a game that has it",
                       word.data, svk_quote(&excerpt, word.data + type, word.length - type));
}
