/* Cuts damaged JSON text into pieces.
 *
 * Garbage can pass for JSON for a few bytes, so a fault shows a little after the damage starts.
 * Each stretch of good text is therefore read twice: a trial finds the fault, and a second reading
 * records the pieces, stopping short of it. The next stretch starts at a line whose indentation
 * fits a container that is still open. No byte is read more than a few times. */
#include "cli/salvage_pieces.h"

#include "base/utf8.h"
#include "document/document.h"
#include "json/envelope.h"

enum {
    MARGIN = 3,       /* Bytes before a fault that are not trusted, unless it is a cut or zeros. */
    ZERO_RUN = 4,     /* This many zeros are a fill, and no chance garbage. */
    NICK_BYTES = 2,   /* Too few to hide the end of one container and the start of another. */
    DEEPEST_LINE = 64 /* The printer indents no further. */
};

typedef enum expecting { FIRST_ITEM, LATER_ITEM, COLON, VALUE, SEPARATOR, NOTHING } expecting;

/* A place in the text. */
typedef struct place {
    size_t at, depth;
    expecting next;
    size_t area_depth; /* That of the JSON area that it is in, whose layout may be any; or 0. */
    bool key_is_json;
    size_t lines;  /* How many rightly indented lines it has entered. */
    char *closers; /* For each open container, from the root. */
} place;

/* An open container, as its pieces are recorded. */
typedef struct frame {
    size_t piece, last_child;
    size_t key; /* Of the member that is being read. */
    bool broken;
    bool gap_follows; /* A gap in the current child may hide more of this one's items. */
    bool keys_end;    /* After a gap, the keys may be another object's. */
    bool has_type, has_content, has_others; /* Its keys: an area has the first two. */
    size_t base64;                          /* The offset of its "binary", or 0. */
} frame;

typedef struct cutter {
    salvage *job;
    pieces *found;
    const char *text;
    size_t size;
    svk_scanner scanner;
    savekit_result fault; /* The scanner's. */
    bool recording;
    bool failed;   /* For trouble other than damage. */
    bool finished; /* The checksum's key has come, and no data follows that. */
    frame *frames;
    char *trial_closers;
    svk_buffer area;
} cutter;

/* ---- Recording ---- */

static piece *piece_at(const cutter *self, size_t index) {
    return (piece *)(void *)self->found->list.data + index;
}

static size_t piece_count(const cutter *self) {
    return self->found->list.size / sizeof(piece);
}

static void append_piece(cutter *self, piece added) {
    added.size = 1;
    if (!svk_buffer_append(self->job->env, &self->found->list, &added, sizeof added)) {
        self->failed = !svk_no_memory(self->job->result);
    } else if (self->found->list.size > self->job->env->limits.memory) {
        self->failed = !svk_fail(self->job->result, SAVEKIT_TOO_BIG,
                                 "its pieces take more than limits.memory");
    }
}

static void record_whole(cutter *self, const place *here, size_t start, size_t end) {
    frame *parent = &self->frames[here->depth - 1];
    piece *last = parent->last_child ? piece_at(self, parent->last_child) : NULL;
    if (here->closers[here->depth - 1] == ']' && last && last->kind == PIECE_WHOLE) {
        last->end = end;
        last->count++;
        return;
    }
    parent->last_child = piece_count(self);
    append_piece(self, (piece){PIECE_WHOLE, parent->key, start, end, 1, 1});
}

static void record_gap(cutter *self, frame *holder, piece_kind kind) {
    holder->last_child = 0;
    holder->gap_follows = false;
    holder->keys_end |= kind == PIECE_GAP;
    append_piece(self, (piece){.kind = kind});
}

static void record_opening(cutter *self, size_t depth, size_t start) {
    size_t key = depth > 1 ? self->frames[depth - 2].key : 0;
    self->frames[depth - 1] = (frame){.piece = piece_count(self)};
    append_piece(self, (piece){.kind = PIECE_BROKEN, .key = key, .start = start});
}

static bool scan_at(cutter *self, size_t offset, svk_token *token) {
    self->scanner.at = self->text + offset;
    if (svk_scan_token(&self->scanner, token)) {
        return true;
    }
    if (self->fault.status == SAVEKIT_NO_MEMORY) {
        self->failed = !svk_no_memory(self->job->result);
    }
    return false;
}

/* A binary area has checksums of its own, which show damage that leaves its base64 readable. */
static bool area_is_spoiled(cutter *self, size_t base64) {
    svk_token token;
    size_t size = scan_at(self, base64, &token) ? svk_base64_size(token.text) : SVK_NONE;
    if (size == SVK_NONE) {
        return true;
    }
    if (!svk_buffer_reserve(self->job->env, &self->area, size)) {
        self->failed = !svk_no_memory(self->job->result);
        return true;
    }
    savekit_result reason = {0};
    svk_header header;
    svk_source save = svk_memory_source(self->area.data, size);
    if (!svk_base64_decode(self->area.data, token.text)) {
        return true;
    }
    return !svk_document_verify(self->job->env, NULL, &save, &header, &reason) &&
           reason.status == SAVEKIT_DAMAGED;
}

/* `here` has left the container. */
static void record_closing(cutter *self, const place *here) {
    const frame *closed = &self->frames[here->depth];
    piece *container = piece_at(self, closed->piece);
    container->size = piece_count(self) - closed->piece;
    if (!here->depth) {
        return;
    }
    bool is_area = (closed->has_type || closed->has_content) && !closed->has_others;
    bool spoiled = is_area && closed->has_type && closed->base64 && !closed->broken &&
                   !self->job->verified && !memchr(here->closers, ']', here->depth) &&
                   area_is_spoiled(self, closed->base64);
    if (!closed->broken && !spoiled) {
        self->found->list.size = closed->piece * sizeof(piece);
        record_whole(self, here, container->start, here->at);
        return;
    }
    container->kind = is_area ? PIECE_AREA : PIECE_BROKEN;
    frame *parent = &self->frames[here->depth - 1];
    parent->broken = true;
    parent->last_child = 0;
    if (parent->gap_follows) {
        record_gap(self, parent, PIECE_GAP);
    }
}

static void record_key(cutter *self, const place *here, const svk_token *key) {
    frame *object = &self->frames[here->depth - 1];
    object->key = (size_t)key->offset;
    if (!object->keys_end) {
        bool is_type = svk_text_is(key->text, "type");
        bool is_content = svk_text_is(key->text, "json") || svk_text_is(key->text, "binary");
        object->has_type |= is_type;
        object->has_content |= is_content;
        object->has_others |= !is_type && !is_content;
    }
    /* An editor that sorts keys puts the checksum first, so its place counts too. */
    self->finished = self->found->laid_out && here->depth == 1 &&
                     svk_text_is(key->text, SVK_CHECKSUM_KEY) && piece_count(self) > 1 &&
                     self->size - key->offset <= SVK_JSON_TAIL;
}

/* ---- Reading. Each step moves `here` over one token that ends by `limit`, or gives false. ---- */

static size_t count_spaces(const cutter *self, size_t at) {
    size_t count = 0;
    while (self->text[at + count] == ' ') {
        count++;
    }
    return count;
}

static bool is_closer(char byte) {
    return byte == ']' || byte == '}';
}

/* Where the next token starts, or SVK_NONE if the space before it is not as savekit writes it. */
static size_t pass_space(cutter *self, place *here) {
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

static bool step_closer(cutter *self, place *here, size_t at) {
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

static bool step_opener(cutter *self, place *here, size_t at) {
    if (here->depth == svk_json_deepest(self->job->env)) {
        self->failed =
            !svk_fail(self->job->result, SAVEKIT_TOO_BIG, "it is nested too deeply (limits.depth)");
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
static bool step_scalar(cutter *self, place *here, size_t at, size_t limit, bool is_key) {
    svk_token token;
    char first = self->text[at];
    if ((unsigned char)first <= ' ' || strchr("/[{", first) || (is_key && first != '"') ||
        !scan_at(self, at, &token) || svk_scan_offset(&self->scanner) >= limit) {
        return false;
    }
    here->at = (size_t)svk_scan_offset(&self->scanner);
    here->next = is_key ? COLON : SEPARATOR;
    here->key_is_json = is_key && svk_text_is(token.text, "json");
    if (!self->recording) {
        return true;
    }
    frame *holder = &self->frames[here->depth - 1];
    if (is_key) {
        record_key(self, here, &token);
        return true;
    }
    if (first == '"' && holder->key && memcmp(self->text + holder->key, "\"binary\"", 8) == 0) {
        holder->base64 = at;
    }
    record_whole(self, here, at, here->at);
    return true;
}

static bool step(cutter *self, place *here, size_t limit) {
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
        return step_closer(self, here, at);
    }
    here->at = at;
    bool is_key = here->next != VALUE && here->closers[here->depth - 1] == '}';
    if (!is_key && (byte == '{' || byte == '[')) {
        return step_opener(self, here, at);
    }
    return step_scalar(self, here, at, limit, is_key);
}

static void read_up_to(cutter *self, place *here, size_t limit) {
    while (here->next != NOTHING && !self->failed && !self->finished && step(self, here, limit)) {
    }
}

/* Where reading on from `from` ends. */
static place read_on_trial(cutter *self, place from) {
    from.closers = memcpy(self->trial_closers, from.closers, from.depth);
    from.lines = 0;
    read_up_to(self, &from, self->size);
    return from;
}

/* ---- Damage ---- */

/* Whether the token at the fault runs into the file's end or a fill of zeros. Those have an exact
 * edge, where garbage has none. */
static bool has_exact_edge(const cutter *self, size_t fault) {
    static const char zeros[ZERO_RUN] = {0};
    size_t at = fault + strspn(self->text + fault, " \r\n");
    while ((unsigned char)self->text[at] >= ' ') {
        at++;
    }
    return memcmp(self->text + at, zeros, sizeof zeros) == 0;
}

/* The limit for reading a stretch that ends in this fault. */
static size_t trusted_limit(const cutter *self, size_t fault) {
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
static bool is_only_nicked(const cutter *self, size_t at, size_t end) {
    size_t bad = 0;
    size_t open = 0;
    bool in_string = false;
    for (size_t size = 0; at < end && bad <= NICK_BYTES; at += size) {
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
    return bad <= NICK_BYTES && !open && !in_string;
}

/* Whether all that lies between the fault and the line at `resumed` is the rest of one nicked line
 * of the same container. `floor` is where the fault's stretch started. */
static bool gap_is_nick(const cutter *self, size_t floor, size_t fault, const place *resumed) {
    size_t start = fault;
    while (start > floor && self->text[start - 1] != '\n') {
        start--;
    }
    return start > floor && count_spaces(self, start) == 2 * resumed->depth &&
           fault >= start + 2 * resumed->depth &&
           !memchr(self->text + fault, '\n', resumed->at - fault) &&
           is_only_nicked(self, start, resumed->at);
}

/* Finds the next line that can go on a container that is open at `here`, and reads on trial from
 * there. Garbage can fake a line's start, so the line after it must fit too. */
static bool find_resumption(cutter *self, const place *here, size_t fault, place *resumed,
                            place *end) {
    for (size_t at = fault; self->found->laid_out && at < self->size && !self->failed; at++) {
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
        *resumed = (place){.at = at,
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

/* Ends the containers deeper than `depth` with a gap each, and puts one in that at `depth`. */
static void record_damage(cutter *self, place *here, size_t depth, piece_kind kind) {
    for (size_t i = 0; i < here->depth; i++) {
        self->frames[i].broken = true;
        self->frames[i].gap_follows |= kind == PIECE_GAP;
    }
    while (here->depth > depth && !self->failed) {
        frame *innermost = &self->frames[here->depth - 1];
        record_gap(self, innermost, PIECE_GAP);
        if (--here->depth) {
            self->frames[here->depth - 1].gap_follows = false;
        }
        record_closing(self, here);
    }
    if (depth && !self->failed) {
        record_gap(self, &self->frames[depth - 1], kind);
    }
}

/* `here` is just inside the root, and `end` is where a trial from there ended. */
static void cut_stretches(cutter *self, place here, place end) {
    while (!self->failed) {
        size_t floor = here.at;
        size_t limit = end.next == NOTHING ? self->size : trusted_limit(self, end.at);
        self->recording = true;
        read_up_to(self, &here, limit);
        self->recording = false;
        if (here.next == NOTHING || self->failed) {
            return;
        }
        if (self->finished) {
            piece_at(self, 0)->size = piece_count(self);
            return;
        }
        size_t fault = end.at;
        place resumed;
        if (!find_resumption(self, &here, fault, &resumed, &end)) {
            record_damage(self, &here, 0, PIECE_GAP);
            return;
        }
        bool nick = !here.area_depth && gap_is_nick(self, floor, fault, &resumed);
        record_damage(self, &here, resumed.depth, nick ? PIECE_NICK : PIECE_GAP);
        here = resumed;
    }
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Reads the file once as any JSON. If that ends in a fault, holds it to savekit's layout, unless it
 * plainly starts in another. */
static void cut_text(cutter *self, char *closers) {
    size_t start = starts_with(self->text, "\xEF\xBB\xBF") ? 3 : 0;
    place here = {.at = start, .depth = 1, .next = FIRST_ITEM, .closers = closers};
    closers[0] = '}';
    size_t brace = pass_space(self, &here);
    bool opens = brace != SVK_NONE && self->text[brace] == '{';
    here.at = opens ? brace + 1 : 0;
    record_opening(self, 1, 0);
    place end = opens ? read_on_trial(self, here) : here;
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
    cut_stretches(self, here, end);
}

bool pieces_find(pieces *found, salvage *job) {
    size_t deepest = svk_json_deepest(job->env);
    *found = (pieces){.damage_at = SVK_NONE};
    cutter self = {.job = job, .found = found, .text = job->file.data, .size = job->file.length};
    svk_scanner_over(&self.scanner, job->env, job->file, &self.fault);
    self.frames = svk_allocate_zeroed(job->env, deepest, sizeof *self.frames);
    self.trial_closers = svk_allocate_zeroed(job->env, 2, deepest);
    if (self.frames && self.trial_closers) {
        cut_text(&self, self.trial_closers + deepest);
    } else {
        self.failed = !svk_no_memory(job->result);
    }
    svk_scanner_close(&self.scanner);
    svk_buffer_free(job->env, &self.area);
    svk_free(job->env, self.frames);
    svk_free(job->env, self.trial_closers);
    return !self.failed;
}
