/* Builds the list of pieces as damaged JSON is read. A container starts as a BROKEN piece with its
 * own pieces after it. If it closes with no damage inside, they all give way to one WHOLE piece. */
#include "cli/salvage_cutter.h"

#include "document/document.h"
#include "json/envelope.h"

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

void record_opening(cutter *self, size_t depth, size_t start) {
    size_t key = depth > 1 ? self->frames[depth - 2].key : 0;
    self->frames[depth - 1] = (frame){.piece = piece_count(self)};
    append_piece(self, (piece){.kind = PIECE_BROKEN, .key = key, .start = start});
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

void record_closing(cutter *self, const place *here) {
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

void record_key(cutter *self, const place *here, const svk_token *key) {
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

void record_damage(cutter *self, place *here, size_t depth, piece_kind kind) {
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

void record_scalar(cutter *self, const place *here, size_t start) {
    frame *holder = &self->frames[here->depth - 1];
    if (self->text[start] == '"' && holder->key &&
        memcmp(self->text + holder->key, "\"binary\"", 8) == 0) {
        holder->base64 = start;
    }
    record_whole(self, here, start, here->at);
}

void record_end(cutter *self) {
    piece_at(self, 0)->size = piece_count(self);
}
