/* Which values each scalar, text and blob takes. The rules are those of JSON text: a value of a
 * member's own type goes straight in, and any other is first spelled as a JSON save would have it.
 */
#include "state/lists.h"
#include "state/put.h"
#include "state/shelf.h"

void svk_refuse_value(svk_pass *pass, const svk_value *value, const char *expected) {
    svk_number_room room;
    svk_excerpt excerpt;
    svk_value spelled = svk_value_spelled(value, &room);
    const char *quote = spelled.kind == SVK_VALUE_TEXT ? "\"" : "";
    const char *found = "null";
    if (spelled.kind == SVK_VALUE_OBJECT || spelled.kind == SVK_VALUE_LIST) {
        found = spelled.kind == SVK_VALUE_OBJECT ? "an object" : "a list";
    } else if (spelled.kind == SVK_VALUE_BOOL) {
        found = spelled.bits ? "true" : "false";
    } else if (spelled.kind == SVK_VALUE_BYTES) {
        found = "bytes";
    } else if (spelled.kind != SVK_VALUE_NULL) {
        found = svk_quote(&excerpt, spelled.data, spelled.count);
    }
    svk_set_failure(pass->result, SAVEKIT_INVALID, "expected %s, found %s%s%s", expected, quote,
                    found, quote);
}

/* In these, `value` is spelled, and any text of it is padded for the readers of numbers. */
static bool spells_whole(const svk_value *value, svk_whole *whole) {
    return (value->kind == SVK_VALUE_NUMERAL || value->kind == SVK_VALUE_TEXT) &&
           svk_read_whole(value->data, whole) == value->data + value->count;
}

static bool put_spelled_integer(svk_pass *pass, const svk_node *node, char *at,
                                const svk_value *value) {
    svk_whole whole;
    /* A 64-bit member takes any integer in quotes. A narrower one takes those that JSON quotes,
     * since it may have had 64 bits in an older version. */
    if (!spells_whole(value, &whole) || whole.fit == SVK_WHOLE_FRACTION ||
        !(value->kind == SVK_VALUE_NUMERAL || node->size == 8 || svk_json_quotes_whole(whole))) {
        return svk_wrong_value(pass, value, "a whole number");
    }
    return svk_put_whole(pass, node, at, whole);
}

static bool put_spelled_real(svk_pass *pass, const svk_node *node, char *at,
                             const svk_value *value) {
    svk_scalar real = {0};
    svk_whole whole;
    if (value->kind == SVK_VALUE_NUMERAL ||
        (spells_whole(value, &whole) && svk_json_quotes_whole(whole))) {
        (void)svk_read_real(value->data, &real.u, node->size);
        if (!svk_real_is_finite(real.u, node->size) && !node->clamp) {
            return svk_wrong_value(pass, value,
                                   node->size == sizeof(float) ? "a number that a float can hold"
                                                               : "a number that a double can hold");
        }
    } else if (value->kind != SVK_VALUE_TEXT ||
               !svk_nonfinite_value(svk_value_text(value), &real.u, node->size)) {
        return svk_wrong_value(pass, value, "a number");
    }
    svk_store_number(node, at, real);
    return svk_check_number(pass, node, at);
}

/* Spells a number, or bytes, and pads any text if asked. It may take from the pass's scratch. */
static bool spell_leaf(svk_pass *pass, const svk_value *value, bool padded, svk_number_room *room,
                       svk_value *spelled) {
    *spelled = svk_value_spelled(value, room);
    bool is_bytes = spelled->kind == SVK_VALUE_BYTES;
    if (!is_bytes && !(spelled->kind == SVK_VALUE_TEXT && padded && spelled->data != room->text)) {
        return true;
    }
    size_t length = is_bytes ? svk_base64_length(spelled->count) : spelled->count;
    char *text = length <= SVK_NUMBER_ROOM
                     ? memset(room->text, 0, sizeof room->text)
                     : svk_arena_take(pass->env, &pass->scratch, 1, length + SVK_NUMBER_PADDING);
    if (!text) {
        return svk_no_memory(pass->result);
    }
    if (is_bytes) {
        svk_base64_encode(text, spelled->data, spelled->count);
    } else {
        memcpy(text, spelled->data, length);
    }
    *spelled = (svk_value){SVK_VALUE_TEXT, .count = length, .data = text};
    return true;
}

static bool put_name(svk_pass *pass, const svk_node *node, char *at, svk_text name) {
    uint64_t bits = 0;
    if (!svk_value_of_name(pass, node, name, &bits)) {
        return false;
    }
    svk_store_bits(at, node->size,
                   bits | (node->kind == SVK_FLAGS ? svk_load_bits(at, node->size) : 0));
    return true;
}

/* How many bytes a BYTES or a TEXT in base64 stands for, and then those bytes. */
static bool measure_bytes(svk_pass *pass, const svk_value *value, size_t *size) {
    *size = value->kind == SVK_VALUE_BYTES ? value->count : svk_base64_size(svk_value_text(value));
    if (*size == SVK_NONE) {
        return svk_invalid(pass, "expected bytes in base64");
    }
    return true;
}

static bool copy_bytes_out(svk_pass *pass, const svk_value *value, char *bytes) {
    if (value->kind == SVK_VALUE_BYTES) {
        memcpy(bytes, value->data, value->count);
    } else if (!svk_base64_decode(bytes, svk_value_text(value))) {
        return svk_invalid(pass, "expected bytes in base64");
    }
    return true;
}

static bool put_blob(svk_pass *pass, const svk_node *blob, char *at, const svk_value *value) {
    size_t size = 0;
    char *bytes = measure_bytes(pass, value, &size) ? svk_put_blob(pass, blob, at, size) : NULL;
    return bytes && copy_bytes_out(pass, value, bytes);
}

static bool put_spelled(svk_pass *pass, const svk_node *node, char *at, const svk_value *value) {
    if (node->kind == SVK_BOOL) {
        if (value->kind != SVK_VALUE_BOOL) {
            return svk_wrong_value(pass, value, "true or false");
        }
        *at = (char)value->bits;
        return true;
    }
    if (svk_is_number(node)) {
        return node->kind == SVK_REAL ? put_spelled_real(pass, node, at, value)
                                      : put_spelled_integer(pass, node, at, value);
    }
    if (value->kind != SVK_VALUE_TEXT) {
        const char *expected = node->kind == SVK_BLOB ? "bytes in base64" : "text";
        return svk_wrong_value(pass, value, node->names ? "a name" : expected);
    }
    if (node->kind == SVK_BLOB) {
        return put_blob(pass, node, at, value);
    }
    return node->names ? put_name(pass, node, at, svk_value_text(value))
                       : svk_put_text(pass, node, at, svk_value_text(value));
}

bool svk_put_leaf(svk_pass *pass, const svk_node *node, char *at, const svk_value *value) {
    if (value->kind == SVK_VALUE_WHOLE && (node->kind == SVK_INT || node->kind == SVK_UINT)) {
        return svk_put_whole(pass, node, at,
                             (svk_whole){value->bits, value->negative, SVK_WHOLE_EXACT});
    }
    if (value->kind == SVK_VALUE_REAL && node->kind == SVK_REAL) {
        uint64_t bits = svk_real_respell(value->bits, value->count, node->size);
        if (svk_real_is_finite(bits, node->size)) {
            svk_store_bits(at, node->size, bits);
            return svk_check_number(pass, node, at);
        }
    }
    if (value->kind == SVK_VALUE_BYTES && node->kind == SVK_BLOB) {
        return put_blob(pass, node, at, value);
    }
    if (value->kind == SVK_VALUE_TEXT && !svk_is_number(node)) {
        return put_spelled(pass, node, at, value);
    }
    svk_arena mark = pass->scratch;
    svk_number_room room;
    svk_value spelled;
    bool put = spell_leaf(pass, value, svk_is_number(node), &room, &spelled) &&
               put_spelled(pass, node, at, &spelled);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    return put;
}

static bool put_integer_key(svk_pass *pass, const svk_node *node, char *at, const svk_value *key) {
    svk_number_room room;
    svk_value padded;
    svk_whole whole;
    if (!spell_leaf(pass, key, true, &room, &padded)) {
        return false;
    }
    if (!spells_whole(&padded, &whole)) {
        return svk_invalid(pass, "expected a key that is a whole number");
    }
    return svk_put_whole(pass, node, at, whole);
}

bool svk_put_map_key(svk_pass *pass, const svk_node *entry, char *at, svk_text key) {
    const svk_field *field = &entry->fields[0];
    svk_value text = svk_text_value(key);
    svk_arena mark = pass->scratch;
    bool put = svk_is_number(field->node)
                   ? put_integer_key(pass, field->node, at + field->offset, &text)
                   : put_spelled(pass, field->node, at + field->offset, &text);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    if (!put) {
        return svk_in_key(pass->result, key.data, key.length);
    }
    return true;
}

/* ---- Areas ---- */

svk_area_part svk_take_area_key(svk_pass *pass, const svk_area *area, svk_text key) {
    if (svk_text_is(key, "type") && !area->type) {
        return SVK_AREA_TYPE;
    }
    if ((svk_text_is(key, "json") || svk_text_is(key, "binary")) && !area->bytes) {
        return svk_text_is(key, "json") ? SVK_AREA_JSON : SVK_AREA_BINARY;
    }
    svk_set_failure(pass->result, SAVEKIT_DAMAGED,
                    "an area has one \"type\", and one \"json\" or \"binary\"");
    pass->unknown_key = true;
    return SVK_AREA_REFUSED;
}

static bool put_json_area(svk_pass *pass, svk_area *area, const svk_value *value) {
    svk_printer printer;
    svk_text text;
    if (svk_find_shelved(pass, value, &text)) {
        return svk_put_area_json(pass, area, text);
    }
    if (value->kind != SVK_VALUE_OBJECT) {
        return svk_wrong_value(pass, value, "an object");
    }
    bool opened = svk_printer_open(&printer, pass->env, NULL, pass->result);
    printer.one_line = 1;
    bool put = opened && svk_value_print(value, &printer) && svk_printer_take(&printer, &text) &&
               svk_put_area_json(pass, area, text);
    svk_printer_close(&printer);
    return put;
}

bool svk_put_area_part(svk_pass *pass, svk_area *area, svk_area_part part, const svk_value *value) {
    size_t size = 0;
    if (part == SVK_AREA_JSON) {
        return put_json_area(pass, area, value);
    }
    if (value->kind != SVK_VALUE_TEXT &&
        (value->kind != SVK_VALUE_BYTES || part == SVK_AREA_TYPE)) {
        return svk_wrong_value(pass, value, "text");
    }
    if (part == SVK_AREA_TYPE) {
        return svk_put_area_type(pass, area, svk_value_text(value));
    }
    return measure_bytes(pass, value, &size) &&
           svk_put_area_bytes(pass, area, SAVEKIT_BINARY, size) &&
           copy_bytes_out(pass, value, area->bytes);
}

bool svk_finish_area(svk_pass *pass, const svk_area *area) {
    if (!area->type || !area->bytes) {
        return svk_invalid(pass, "an area needs \"type\", and \"json\" or \"binary\"");
    }
    return true;
}
