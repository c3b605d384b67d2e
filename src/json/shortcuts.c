#include "json/shortcuts.h"

const char *svk_quick_any_integer(const svk_node *node, char *at, const char *text,
                                  const char *end) {
    svk_whole whole = {0};
    uint64_t bits = 0;
    bool quoted = *text == '"' && node->size == 8;
    text = svk_quick_end(svk_read_whole(text + quoted, &whole), end);
    if (!text || (quoted && *text != '"') || !svk_whole_fits(node, whole, &bits)) {
        return NULL;
    }
    svk_store_bits(at, node->size, bits);
    return text + quoted;
}

const char *svk_quick_short_array(const svk_node *array, char *at, const char *text,
                                  const char *end) {
    const svk_node *element = array->element;
    if (*text != '[' || !svk_is_number(element)) {
        return NULL;
    }
    text++;
    at += array->held.shift;
    for (size_t left = array->length; text; at += array->held.stride) {
        text = svk_quick_number(element, at, text, end);
        if (text && !--left) {
            return *text == ']' ? text + 1 : NULL;
        }
        text = text ? svk_quick_comma(text) : NULL;
    }
    return NULL;
}

const char *svk_quick_numbers(const svk_node *list, char *at, size_t room, size_t *count,
                              const char *text, const char *end) {
    const svk_node element = *list->element; /* A copy, which no store can alias. */
    size_t stride = list->held.stride;
    size_t done = 0;
    for (; done < room; done++, at += stride) {
        const char *next = svk_quick_number(&element, at, text, end);
        next = next ? svk_quick_comma(next) : NULL;
        if (!next || ((unsigned)(*next - '-') > '9' - '-' && *next != '"') || *next == '/') {
            break;
        }
        text = next;
    }
    *count += done;
    return text;
}
