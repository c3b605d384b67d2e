/* Reads JSON from any position in it, which the library's scanner cannot, and holds it to savekit's
 * layout if asked. Each read_ function moves `here` over one token that ends by `limit`, or gives
 * false. */
#include "cli/salvage_finder.h"

size_t count_spaces(const finder *self, size_t at) {
    return strspn(self->text + at, " ");
}

bool is_closer(char byte) {
    return byte == ']' || byte == '}';
}

size_t pass_space(finder *self, position *here) {
    size_t at = here->at;
    if (!self->found->laid_out) {
        self->scanner.at = self->text + at;
        return svk_scan_peek(&self->scanner) < 0 ? SVK_NONE
                                                 : (size_t)svk_scan_offset(&self->scanner);
    }
    if (here->area_depth) {
        return at + strspn(self->text + at, " \t\r\n");
    }
    at += self->text[at] == '\r';
    if (self->text[at] != '\n') {
        return here->at + (self->text[here->at] == ' ' && here->next != SEPARATOR);
    }
    size_t spaces = count_spaces(self, ++at);
    bool closes = is_closer(self->text[at + spaces]);
    if (spaces != 2 * svk_min(here->depth - closes, DEEPEST_LINE) ||
        (here->next == SEPARATOR && !closes)) {
        return SVK_NONE;
    }
    here->lines++;
    return at + spaces;
}

static bool read_closer(finder *self, position *here, size_t at) {
    if (self->text[at] != here->closers[here->depth - 1]) {
        return false;
    }
    if (here->depth == 1 && self->found->damage_at != SVK_NONE &&
        at + 1 + strspn(self->text + at + 1, " \t\r\n") < self->size) {
        return false; /* More follows, so the brace may be part of the damage. */
    }
    here->area_depth = here->area_depth == here->depth ? 0 : here->area_depth;
    here->depth--;
    here->at = at + 1;
    here->next = here->depth ? SEPARATOR : NOTHING;
    if (self->recording) {
        record_closing(self, here);
    }
    return true;
}

static bool read_opener(finder *self, position *here, size_t at) {
    if (here->depth == svk_json_deepest(self->job->env)) {
        svk_set_failure(self->job->result, SAVEKIT_TOO_BIG,
                        "it is nested too deeply (limits.depth)");
        return false;
    }
    here->closers[here->depth++] = self->text[at] == '{' ? '}' : ']';
    if (here->key_is_json && !here->area_depth) {
        here->area_depth = here->depth;
    }
    here->key_is_json = false;
    here->at = at + 1;
    here->next = FIRST_ITEM;
    if (self->recording) {
        record_opening(self, here->depth, at);
    }
    return true;
}

/* A key or a value. It must end before the limit, since a number could have gone on. */
static bool read_scalar(finder *self, position *here, size_t at, size_t limit, bool is_key) {
    svk_token token;
    char first = self->text[at];
    if ((unsigned char)first <= ' ' || strchr("/[{", first) || (is_key && first != '"') ||
        !scan_at(self, at, &token) || svk_scan_offset(&self->scanner) >= limit) {
        return false;
    }
    here->at = (size_t)svk_scan_offset(&self->scanner);
    here->next = is_key ? COLON : SEPARATOR;
    here->key_is_json = is_key && svk_text_is(token.text, AREA_JSON_KEY);
    if (self->recording && is_key) {
        record_key(self, here, &token);
    } else if (self->recording) {
        record_scalar(self, here, at);
    }
    return true;
}

static bool read_token(finder *self, position *here, size_t limit) {
    size_t at = pass_space(self, here);
    if (at >= limit) {
        return false;
    }
    char byte = self->text[at];
    if (here->next == COLON || (here->next == SEPARATOR && byte == ',')) {
        if (here->next == COLON && byte != ':') {
            return false;
        }
        here->at = at + 1;
        here->next = byte == ':' ? VALUE : LATER_ITEM;
        return true;
    }
    bool may_close =
        here->next == FIRST_ITEM || (here->next == LATER_ITEM && !self->found->laid_out);
    if (here->next == SEPARATOR || (may_close && is_closer(byte))) {
        return read_closer(self, here, at);
    }
    here->at = at;
    bool is_key = here->next != VALUE && here->closers[here->depth - 1] == '}';
    if (!is_key && (byte == '{' || byte == '[')) {
        return read_opener(self, here, at);
    }
    return read_scalar(self, here, at, limit, is_key);
}

void read_up_to(finder *self, position *here, size_t limit) {
    while (here->next != NOTHING && !has_failed(self) && !self->finished &&
           read_token(self, here, limit)) {
    }
}

position read_on_trial(finder *self, position from) {
    from.closers = memcpy(self->trial_closers, from.closers, from.depth);
    from.lines = 0;
    read_up_to(self, &from, self->size);
    return from;
}
