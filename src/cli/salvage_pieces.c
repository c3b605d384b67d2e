/* Finds where the good text in damaged JSON ends and starts again.
 *
 * Garbage can pass for JSON for a few bytes, so a fault shows a little after the damage starts.
 * Each stretch of good text is therefore read twice: a trial finds the fault, and a second reading
 * records the pieces, stopping short of it. The next stretch starts at a line whose indentation
 * fits a container that is still open. No byte is read more than a few times. */
#include "cli/salvage_finder.h"

#include "base/utf8.h"

enum {
    MARGIN = 3,      /* Bytes before a fault that are not trusted, unless it is a cut or zeros. */
    ZERO_RUN = 4,    /* This many zeros are a fill, and no chance garbage. */
    SMALL_DAMAGE = 2 /* Too few to hide the end of one container and the start of another. */
};

/* Whether the token at the fault runs into the file's end or a fill of zeros. Those have an exact
 * edge, where garbage has none. */
static bool has_exact_edge(const finder *self, size_t fault) {
    static const char zeros[ZERO_RUN] = {0};
    size_t at = fault + strspn(self->text + fault, " \r\n");
    while ((unsigned char)self->text[at] >= ' ') {
        at++;
    }
    return memcmp(self->text + at, zeros, sizeof zeros) == 0;
}

/* The limit for reading a stretch that ends in this fault. */
static size_t trusted_limit(const finder *self, size_t fault) {
    if (!has_exact_edge(self, fault)) {
        return fault - svk_min(fault, MARGIN);
    }
    /* A sound byte at the fault shows that the value before it had ended. */
    return self->text[fault] ? fault + 1 : fault;
}

static size_t word_size(const char *text) {
    static const char words[][6] = {"true", "false", "null"};
    for (size_t i = 0; i < SVK_COUNT(words); i++) {
        if (strncmp(text, words[i], strlen(words[i])) == 0) {
            return strlen(words[i]);
        }
    }
    return *text && strchr("0123456789+-.e,: \r", *text);
}

/* Whether the line from `at` to `end` is JSON with balanced brackets, but for a byte or two. */
static bool is_nearly_sound(const finder *self, size_t at, size_t end) {
    size_t bad = 0;
    size_t open = 0;
    bool in_string = false;
    for (size_t size = 0; at < end && bad <= SMALL_DAMAGE; at += size) {
        char byte = self->text[at];
        size = 1;
        if (byte == '"') {
            in_string = !in_string;
        } else if (in_string) {
            size = byte == '\\' ? 2 : svk_utf8_printable(self->text + at, end - at);
        } else if (byte == '[' || byte == '{') {
            open++;
        } else if (is_closer(byte)) {
            if (!open--) {
                return false;
            }
        } else {
            size = word_size(self->text + at);
        }
        bad += !size;
        size += !size;
    }
    return bad <= SMALL_DAMAGE && !open && !in_string;
}

/* Whether all that lies between the fault and the line at `resumed` is the rest of one slightly
 * damaged line of the same container. `floor` is where the fault's stretch started. */
static bool gap_is_small(const finder *self, size_t floor, size_t fault, const position *resumed) {
    size_t start = fault;
    while (start > floor && self->text[start - 1] != '\n') {
        start--;
    }
    return start > floor && count_spaces(self, start) == 2 * resumed->depth &&
           fault >= start + 2 * resumed->depth &&
           !memchr(self->text + fault, '\n', resumed->at - fault) &&
           is_nearly_sound(self, start, resumed->at);
}

/* Finds the next line that can go on a container that is open at `here`, and reads on trial from
 * there. Garbage can fake a line's start, so the line after it must fit too. */
static bool find_resumption(finder *self, const position *here, size_t fault, position *resumed,
                            position *end) {
    for (size_t at = fault; self->found->laid_out && at < self->size && !has_failed(self); at++) {
        if (self->text[at] != '\n') {
            continue;
        }
        size_t spaces = count_spaces(self, at + 1);
        bool closes = is_closer(self->text[at + 1 + spaces]);
        size_t depth = spaces / 2 + closes;
        if (!spaces || depth > here->depth || depth >= DEEPEST_LINE || !depth ||
            (here->area_depth && depth >= here->area_depth)) {
            continue;
        }
        *resumed = (position){.at = at,
                              .depth = depth,
                              .next = closes ? SEPARATOR : LATER_ITEM,
                              .closers = here->closers};
        *end = read_on_trial(self, *resumed);
        if (end->lines > 1) {
            return true;
        }
    }
    return false;
}

/* `here` is just inside the root, and `end` is where a trial from there ended. */
static void record_stretches(finder *self, position here, position end) {
    while (!has_failed(self)) {
        size_t floor = here.at;
        size_t limit = end.next == NOTHING ? self->size : trusted_limit(self, end.at);
        self->recording = true;
        read_up_to(self, &here, limit);
        self->recording = false;
        if (here.next == NOTHING || self->finished || has_failed(self)) {
            return;
        }
        size_t fault = end.at;
        position resumed;
        if (!find_resumption(self, &here, fault, &resumed, &end)) {
            record_damage(self, &here, 0, PIECE_GAP);
            return;
        }
        bool is_small = !here.area_depth && gap_is_small(self, floor, fault, &resumed);
        record_damage(self, &here, resumed.depth, is_small ? PIECE_SMALL_GAP : PIECE_GAP);
        here = resumed;
    }
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Reads the file once as any JSON. If that ends in a fault, holds it to savekit's layout, unless it
 * plainly starts in another. */
static void find_in_text(finder *self, char *closers) {
    size_t start = starts_with(self->text, "\xEF\xBB\xBF") ? 3 : 0;
    position here = {.at = start, .depth = 1, .next = FIRST_ITEM, .closers = closers};
    closers[0] = '}';
    size_t brace = pass_space(self, &here);
    bool opens = brace != SVK_NONE && self->text[brace] == '{';
    here.at = opens ? brace + 1 : 0;
    record_opening(self, 1, 0);
    position end = opens ? read_on_trial(self, here) : here;
    bool parses = end.next == NOTHING;
    self->scanner.at = self->text + end.at;
    if (!parses || svk_scan_peek(&self->scanner) != SVK_SCAN_END) {
        const char *first = self->text + here.at;
        bool other_layout = opens && end.at > here.at + ZERO_RUN + MARGIN &&
                            !starts_with(first, "\n  \"") && !starts_with(first, "\r\n  \"");
        self->found->damage_at = end.at;
        self->found->laid_out = !other_layout;
        end = opens ? read_on_trial(self, here) : here;
        self->found->damage_at = end.at;
    }
    record_stretches(self, here, end);
}

bool pieces_find(pieces *found, salvage *job) {
    size_t deepest = svk_json_deepest(job->env);
    *found = (pieces){.damage_at = SVK_NONE};
    finder self = {.job = job, .found = found, .text = job->file.data, .size = job->file.length};
    svk_scanner_over(&self.scanner, job->env, job->file, &self.fault);
    self.open = svk_allocate_zeroed(job->env, deepest, sizeof *self.open);
    self.trial_closers = svk_allocate_zeroed(job->env, 2, deepest);
    if (self.open && self.trial_closers) {
        find_in_text(&self, self.trial_closers + deepest);
    } else {
        (void)svk_no_memory(job->result);
    }
    if (!has_failed(&self)) { /* The root has no closing brace if the checksum's key ended it. */
        ITEMS(piece, found->list)->size = ITEM_COUNT(piece, found->list);
    }
    svk_scanner_close(&self.scanner);
    svk_free(job->env, self.open);
    svk_free(job->env, self.trial_closers);
    return !has_failed(&self);
}
