#include "state/shelf.h"

#include <stdio.h>

#define TICKET_PREFIX "<area "

bool svk_shelve(svk_pass *pass, svk_text json, svk_value *ticket) {
    char text[32];
    svk_text copy = pass->mode.summary ? svk_text_of("{}") : json; /* A summary has no areas. */
    size_t length = (size_t)snprintf(text, sizeof text, TICKET_PREFIX "%lu>",
                                     (unsigned long)(pass->shelf.size / sizeof copy));
    copy.data = svk_arena_text(pass->env, &pass->lasting, copy.data, copy.length);
    *ticket =
        svk_text_value((svk_text){svk_arena_text(pass->env, &pass->lasting, text, length), length});
    if (!copy.data || !ticket->data ||
        !svk_buffer_append(pass->env, &pass->shelf, &copy, sizeof copy)) {
        return svk_no_memory(pass->result);
    }
    return true;
}

bool svk_find_shelved(const svk_pass *pass, const svk_value *value, svk_text *json) {
    const size_t prefix = strlen(TICKET_PREFIX);
    size_t count = pass->shelf.size / sizeof *json;
    size_t number = 0;
    if (value->kind != SVK_VALUE_TEXT || value->count < prefix + 2 ||
        memcmp(value->data, TICKET_PREFIX, prefix) != 0 || value->data[value->count - 1] != '>') {
        return false;
    }
    for (size_t i = prefix; i + 1 < value->count; i++) {
        unsigned digit = (unsigned)(value->data[i] - '0');
        number = number * 10 + digit;
        if (digit > 9 || number >= count) {
            return false;
        }
    }
    memcpy(json, pass->shelf.data + number * sizeof *json, sizeof *json);
    return true;
}
