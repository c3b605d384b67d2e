/* Values as JSON text, spelled as a save spells them. */
#include "value/value.h"

svk_value svk_value_spelled(const svk_value *value, svk_number_room *room) {
    char *end = room->text;
    if (value->kind == SVK_VALUE_WHOLE) {
        *end = '-';
        end = svk_write_uint(end + value->negative, value->bits);
    } else if (value->kind != SVK_VALUE_REAL) {
        return *value;
    } else if (svk_real_is_finite(value->bits, value->count)) {
        end = svk_write_real(end, value->bits, value->count);
    } else {
        return svk_text_value(svk_text_of(svk_nonfinite_name(value->bits, value->count)));
    }
    memset(end, 0, SVK_NUMBER_PADDING);
    svk_value spelled = svk_text_value((svk_text){room->text, (size_t)(end - room->text)});
    spelled.kind = value->quoted ? SVK_VALUE_TEXT : SVK_VALUE_NUMERAL;
    return spelled;
}

static bool is_number_value(const svk_value *value) {
    return value->kind == SVK_VALUE_WHOLE || value->kind == SVK_VALUE_REAL ||
           value->kind == SVK_VALUE_NUMERAL;
}

static void print_items(const svk_value *value, svk_printer *printer) {
    bool is_object = value->kind == SVK_VALUE_OBJECT;
    svk_print_open(printer, is_object ? '{' : '[', value->count && is_number_value(value->items));
    for (size_t i = 0; i < value->count && !printer->failed; i++) {
        if (is_object) {
            svk_print_key(printer, svk_key_at(value, i));
        } else {
            svk_print_item(printer);
        }
        (void)svk_value_print(is_object ? svk_member_at(value, i) : &value->items[i], printer);
    }
    svk_print_close(printer, is_object ? '}' : ']');
}

bool svk_value_print(const svk_value *value, svk_printer *printer) {
    svk_number_room room;
    svk_value spelled = svk_value_spelled(value, &room);
    switch (spelled.kind) {
    case SVK_VALUE_NULL:
        svk_print_word(printer, "null");
        break;
    case SVK_VALUE_BOOL:
        svk_print_word(printer, spelled.bits ? "true" : "false");
        break;
    case SVK_VALUE_WHOLE:
    case SVK_VALUE_REAL:
    case SVK_VALUE_NUMERAL:
        svk_print_raw(printer, spelled.data, spelled.count);
        break;
    case SVK_VALUE_TEXT:
        svk_print_string(printer, svk_value_text(&spelled));
        break;
    case SVK_VALUE_BYTES:
        svk_print_base64(printer, spelled.data, spelled.count);
        break;
    case SVK_VALUE_LIST:
    case SVK_VALUE_OBJECT:
        print_items(value, printer);
        break;
    }
    return !printer->failed;
}
