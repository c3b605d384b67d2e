/* Builds the list of pieces as damaged JSON is read. A container starts as a BROKEN piece with its
 * own pieces after it. If it closes with no damage inside, they all give way to one WHOLE piece. */
#include "cli/salvage_finder.h"

#include "json/envelope.h"

bool scan_at(finder *self, size_t offset, svk_token *token) {
    self->scanner.at = self->text + offset;
    if (svk_scan_token(&self->scanner, token)) {
        return true;
    }
    if (self->fault.status == SAVEKIT_NO_MEMORY) {
        (void)svk_no_memory(self->job->result);
    }
    return false;
}

static piece *piece_at(const finder *self, size_t index) {
    return ITEMS(piece, self->found->list) + index;
}

static size_t piece_count(const finder *self) {
    return ITEM_COUNT(piece, self->found->list);
}

static void append_piece(finder *self, piece added) {
    added.size = 1;
    if (!svk_buffer_append(self->job->env, &self->found->list, &added, sizeof added)) {
        (void)svk_no_memory(self->job->result);
    } else if (self->found->list.size > self->job->env->limits.memory) {
        svk_set_failure(self->job->result, SAVEKIT_TOO_BIG,
                        "its pieces take more than limits.memory");
    }
}

static void record_whole(finder *self, const position *here, size_t start, size_t end) {
    open_container *parent = &self->open[here->depth - 1];
    piece *last = parent->last_child ? piece_at(self, parent->last_child) : NULL;
    if (here->closers[here->depth - 1] == ']' && last && last->kind == PIECE_WHOLE) {
        last->end = end;
        last->count++;
        return;
    }
    parent->last_child = piece_count(self);
    append_piece(self, (piece){PIECE_WHOLE, parent->key, start, end, 1, 1});
}

static void record_gap(finder *self, open_container *holder, piece_kind kind) {
    holder->last_child = 0;
    holder->gap_follows = false;
    holder->keys_end |= kind == PIECE_GAP;
    append_piece(self, (piece){.kind = kind});
}

void record_opening(finder *self, size_t depth, size_t start) {
    size_t key = depth > 1 ? self->open[depth - 2].key : 0;
    self->open[depth - 1] = (open_container){.piece = piece_count(self)};
    append_piece(self, (piece){.kind = PIECE_BROKEN, .key = key, .start = start});
}

/* A binary area has checksums of its own, which show damage that leaves its base64 readable. */
static bool area_is_spoiled(finder *self, size_t base64) {
    savekit_result reason = {0};
    svk_token token;
    if (!scan_at(self, base64, &token)) {
        return true;
    }
    if (!area_verify(self->job->env, token.text, &reason) && reason.status == SAVEKIT_NO_MEMORY) {
        (void)svk_no_memory(self->job->result);
    }
    return reason.status == SAVEKIT_DAMAGED;
}

void record_closing(finder *self, const position *here) {
    const open_container *closed = &self->open[here->depth];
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
    open_container *parent = &self->open[here->depth - 1];
    parent->broken = true;
    parent->last_child = 0;
    if (parent->gap_follows) {
        record_gap(self, parent, PIECE_GAP);
    }
}

void record_key(finder *self, const position *here, const svk_token *key) {
    open_container *object = &self->open[here->depth - 1];
    object->key = (size_t)key->offset;
    if (!object->keys_end) {
        bool is_type = svk_text_is(key->text, AREA_TYPE_KEY);
        bool is_content =
            svk_text_is(key->text, AREA_JSON_KEY) || svk_text_is(key->text, AREA_BINARY_KEY);
        object->has_type |= is_type;
        object->has_content |= is_content;
        object->has_others |= !is_type && !is_content;
    }
    /* An editor that sorts keys puts the checksum first, so its place counts too. */
    self->finished = self->found->laid_out && here->depth == 1 &&
                     svk_text_is(key->text, SVK_CHECKSUM_KEY) && piece_count(self) > 1 &&
                     self->size - key->offset <= SVK_JSON_TAIL;
}

void record_damage(finder *self, position *here, size_t depth, piece_kind kind) {
    for (size_t i = 0; i < here->depth; i++) {
        self->open[i].broken = true;
        self->open[i].gap_follows |= kind == PIECE_GAP;
    }
    while (here->depth > depth && !has_failed(self)) {
        open_container *innermost = &self->open[here->depth - 1];
        record_gap(self, innermost, PIECE_GAP);
        if (--here->depth) {
            self->open[here->depth - 1].gap_follows = false;
        }
        record_closing(self, here);
    }
    if (depth && !has_failed(self)) {
        record_gap(self, &self->open[depth - 1], kind);
    }
}

void record_scalar(finder *self, const position *here, size_t start) {
    open_container *holder = &self->open[here->depth - 1];
    if (self->text[start] == '"' && holder->key &&
        memcmp(self->text + holder->key, "\"binary\"", 8) == 0) {
        holder->base64 = start;
    }
    record_whole(self, here, start, here->at);
}
