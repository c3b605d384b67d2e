/* Salvage of a JSON save: decides which of its pieces can be kept, prints those, and reports the
 * rest. A `node` is the schema's for a value, or NULL without one.
 *
 * A gap may hide the end of one container and the start of another, so what follows it is kept only
 * with `trust_gaps`: at the root, or where the schema shows that nothing else could have started.
 */
#include "cli/salvage_pieces.h"

#include "base/number.h"
#include "document/document.h"
#include "json/head.h"

#include <limits.h>

/* As the writer has them: the most scalars on a line, and in a value that always takes one line. */
enum { LINE_SCALARS = 32, ONE_LINE_WEIGHT = 12 };

typedef struct json_salvage {
    salvage *job;
    pieces found;
    svk_scanner scanner;
    svk_arena scratch;
} json_salvage;

static const piece *first_child(const piece *container) {
    return container + 1;
}

/* The next sibling, which is also where a container's children end. */
static const piece *after(const piece *item) {
    return item + item->size;
}

static bool is_gap(const piece *item) {
    return item->kind == PIECE_GAP || item->kind == PIECE_SMALL_GAP;
}

/* The token has been read once, so this can fail only for memory, which salvage_json checks at the
 * end. Its text lasts until the next. */
static svk_token token_at(json_salvage *self, size_t offset) {
    svk_token token = {.kind = SVK_TOKEN_NULL, .text = svk_text_of("")};
    self->scanner.at = self->job->file.data + offset;
    self->scanner.depth = 0;
    (void)svk_scan_token(&self->scanner, &token);
    return token;
}

static bool copy_whole(json_salvage *self, const piece *item) {
    svk_text text = {self->job->file.data + item->start, item->end - item->start};
    return salvage_copy(self->job, text, !self->found.laid_out && !self->job->verified);
}

static void report_gap(salvage *job, const path_step *previous, const path_step *container) {
    report_loss(job, previous ? "whatever followed " : "whatever came first in ",
                previous ? previous : container);
    report_end(job, "%s", "");
}

/* For the pieces from `item` on, which may not be this container's. */
static void report_unplaced(const json_salvage *self, const piece *item, const piece *container,
                            const path_step *path) {
    size_t count = 0;
    for (; item < after(container); item = after(item)) {
        count += item->kind == PIECE_WHOLE ? item->count : 0;
    }
    if (count) {
        report_start(self->job, "note: after the gap in ", path);
        report_end(self->job, ", %zu whole %s left out: the gap may hide where %s%s", count,
                   count == 1 ? "value is" : "values are",
                   count == 1 ? "it belongs" : "they belong",
                   self->job->rules ? "" : "; --schema may settle that");
    }
}

/* ---- Arrays ---- */

static bool print_elements(json_salvage *self, const piece *array, bool trust_gaps,
                           const path_step *path) {
    salvage *job = self->job;
    path_step last = {.kind = STEP_INDEX, .outer = path};
    size_t count = 0;
    bool in_gap = false;
    svk_print_open(&job->body, '[', false);
    for (const piece *item = first_child(array); item < after(array); item = after(item)) {
        if (item->kind != PIECE_WHOLE && !in_gap) {
            last.index = count - 1;
            report_gap(job, count ? &last : NULL, path);
        }
        if (item->kind == PIECE_GAP && !trust_gaps) {
            report_unplaced(self, item, array, path);
            break;
        }
        if (item->kind == PIECE_WHOLE && in_gap) {
            last.index = count;
            report_start(job, "moved: ", &last);
            report_end(job, " and what follows it in OUT stood further on, after the gap");
        }
        in_gap = item->kind != PIECE_WHOLE;
        if (!in_gap) {
            svk_print_item(&job->body);
            if (!copy_whole(self, item)) {
                return false;
            }
            count += item->count;
        }
    }
    svk_print_close(&job->body, ']');
    return true;
}

/* Without a schema: whether this is likely a position, a colour or a set of flags, of which a part
 * would be a wrong value. */
static bool is_short_array(const json_salvage *self, const piece *array) {
    const piece *run = first_child(array);
    const char *text = self->job->file.data;
    if (run->kind != PIECE_WHOLE) {
        return false;
    }
    bool has_scalars = text[run->start] != '{' && text[run->start] != '[';
    return run->count < LINE_SCALARS && (self->found.laid_out || has_scalars) &&
           !memchr(text + array->start, '\n', run->end - array->start);
}

/* ---- Objects ---- */

/* What a struct's pieces have of its fields. */
typedef struct present_fields {
    bool *present; /* By the first field with each key. */
    bool has_gap, lacks_tag, lacks_required;
    bool lacks_multiline; /* An absent field could have had lines of its own. */
} present_fields;

static size_t field_of(json_salvage *self, const svk_node *record, const piece *item) {
    return svk_field_with_key(self->job->env, record, token_at(self, item->key).text);
}

static bool is_absent(const json_salvage *self, const svk_node *record, const present_fields *seen,
                      size_t index) {
    size_t first = svk_field_with_key(self->job->env, record, record->fields[index].key);
    SVK_ASSERT(index == record->extras || first != SVK_NONE);
    return index == record->extras || !seen->present[first];
}

static bool find_present_fields(json_salvage *self, const piece *object, const svk_node *record,
                                bool trust_gaps, present_fields *seen) {
    *seen = (present_fields){
        .present = svk_arena_take(self->job->env, &self->scratch, record->field_count, 1)};
    if (!seen->present) {
        return svk_no_memory(self->job->result);
    }
    for (const piece *item = first_child(object); item < after(object); item = after(item)) {
        seen->has_gap |= is_gap(item);
        if (item->kind == PIECE_GAP && !trust_gaps) {
            break;
        }
        size_t field = is_gap(item) ? SVK_NONE : field_of(self, record, item);
        if (field != SVK_NONE) {
            seen->present[field] = true;
        }
    }
    for (size_t i = 0; seen->has_gap && i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (i != record->extras && is_absent(self, record, seen, i)) {
            seen->lacks_tag |= i == record->tag;
            seen->lacks_required |= field->required && !field->when_count;
            seen->lacks_multiline |= field->node->weight > ONE_LINE_WEIGHT;
        }
    }
    return true;
}

/* Whether the gaps in a member could hide the start of one of the struct's extras. */
static bool may_run_into_extras(json_salvage *self, const piece *object, const svk_node *record,
                                const piece *member) {
    if (record->extras == SVK_NONE || field_of(self, record, member) > record->extras) {
        return false;
    }
    const piece *next = after(member);
    while (next < after(object) && is_gap(next)) {
        next = after(next);
    }
    return next == after(object) || field_of(self, record, next) > record->extras;
}

static bool print_members(json_salvage *self, const piece *object, const svk_node *node,
                          bool trust_gaps, const path_step *path);

/* Whether the game can do anything with a part of this member. */
static bool is_of_use(json_salvage *self, const piece *item, const svk_node *node, bool trust_gaps,
                      bool *useful) {
    bool is_array = self->job->file.data[item->start] == '[';
    if (!node) {
        bool is_empty = first_child(item)->kind == PIECE_GAP;
        *useful =
            item->kind != PIECE_AREA && !is_empty && !(is_array && is_short_array(self, item));
        return true;
    }
    const svk_node *value = node->kind == SVK_OPTIONAL ? node->element : node;
    if (value->kind != SVK_RECORD) {
        bool is_list = value->kind == SVK_SEQUENCE && !value->length;
        *useful = is_list ? is_array != value->is_map : value->kind == SVK_AREAS && !is_array;
        return true;
    }
    *useful = !value->is_tuple && !is_array;
    if (*useful && value != node) {
        /* A load takes the absence of an optional struct, but not that of a key that it needs. */
        present_fields seen;
        if (!find_present_fields(self, item, value, trust_gaps, &seen)) {
            return false;
        }
        *useful = !seen.lacks_required;
    }
    return true;
}

static bool print_broken(json_salvage *self, const piece *item, const svk_node *node,
                         bool trust_gaps, const path_step *path) {
    svk_printer *body = &self->job->body;
    bool useful = false;
    if (!is_of_use(self, item, node, trust_gaps, &useful)) {
        return false;
    }
    if (!useful) {
        report_missing(self->job, path);
        return true;
    }
    svk_print_key(body, token_at(self, item->key).text);
    if (self->job->file.data[item->start] == '[') {
        return print_elements(self, item, trust_gaps, path);
    }
    svk_print_open(body, '{', false);
    if (!print_members(self, item, node && node->kind == SVK_OPTIONAL ? node->element : node,
                       trust_gaps, path)) {
        return false;
    }
    svk_print_close(body, '}');
    return true;
}

/* `seen` is the struct's, if the object is known to be one. */
static bool print_member(json_salvage *self, const piece *object, const svk_node *node,
                         const present_fields *seen, bool trust_gaps, const piece *item,
                         const path_step *path) {
    size_t index = seen ? field_of(self, node, item) : SVK_NONE;
    const svk_field *field = index == SVK_NONE ? NULL : &node->fields[index];
    if (field && field->when_count && seen->lacks_tag) {
        report_missing(self->job, path); /* It would be read as another variant's. */
        return true;
    }
    if (item->kind == PIECE_WHOLE) {
        svk_print_key(&self->job->body, token_at(self, item->key).text);
        return copy_whole(self, item);
    }
    if ((node && !seen) || (field && field->same_key != SVK_NONE)) {
        report_missing(self->job, path); /* Half of an area, a map's entry or a variant. */
        return true;
    }
    trust_gaps = trust_gaps && field && !seen->lacks_multiline &&
                 !may_run_into_extras(self, object, node, item);
    return print_broken(self, item, field ? field->node : NULL, trust_gaps, path);
}

static bool print_members(json_salvage *self, const piece *object, const svk_node *node,
                          bool trust_gaps, const path_step *path) {
    salvage *job = self->job;
    bool is_struct = node && node->kind == SVK_RECORD;
    present_fields seen = {0};
    if (is_struct && !find_present_fields(self, object, node, trust_gaps, &seen)) {
        return false;
    }
    char key[PATH_KEY_MAX];
    path_step last = {0};
    bool in_gap = false;
    for (const piece *item = first_child(object); item < after(object); item = after(item)) {
        if (is_gap(item) && !in_gap && !is_struct) {
            report_gap(job, last.key.data ? &last : NULL, path);
        }
        if (item->kind == PIECE_GAP && !trust_gaps) {
            report_unplaced(self, item, object, path);
            break;
        }
        in_gap = is_gap(item);
        if (in_gap) {
            continue;
        }
        svk_text name = token_at(self, item->key).text;
        bool reserved = !path && svk_json_is_reserved(name, job->version_key);
        last = salvage_step(name, path);
        last.key.data = memcpy(key, name.data, last.key.length);
        if (!reserved &&
            !print_member(self, object, node, is_struct ? &seen : NULL, trust_gaps, item, &last)) {
            return false;
        }
    }
    for (size_t i = 0; is_struct && seen.has_gap && i < node->field_count; i++) {
        if (node->fields[i].same_key == SVK_NONE && is_absent(self, node, &seen, i)) {
            report_missing_field(job, &node->fields[i], path);
        }
    }
    return !job->body.failed;
}

/* ---- The header and the version ---- */

static const piece *root_of(const json_salvage *self) {
    return ITEMS(piece, self->found.list);
}

static const piece *find_root_member(json_salvage *self, const char *key) {
    const piece *root = root_of(self);
    for (const piece *item = first_child(root); item < after(root); item = after(item)) {
        if (!is_gap(item) && svk_text_is(token_at(self, item->key).text, key)) {
            return item;
        }
    }
    return NULL;
}

static bool read_header(json_salvage *self, const piece *member) {
    salvage *job = self->job;
    if (!svk_buffer_append(job->env, &job->head, "{", 1) ||
        !svk_buffer_append(job->env, &job->head, job->file.data + member->key,
                           member->end - member->key)) {
        return svk_no_memory(job->result);
    }
    /* This fails for want of a version, but not before it has read a sound header. */
    savekit_result reason = {0};
    svk_source source = svk_memory_source(job->head.data, job->head.size);
    svk_json_head head;
    (void)svk_json_read_head(job->env, &source, NULL, false, &head, &reason);
    if (reason.status == SAVEKIT_TOO_NEW || reason.status == SAVEKIT_NO_MEMORY) {
        *job->result = reason;
        return false;
    }
    if (head.header.plain) {
        job->head.size = 0;
    } else {
        job->header.stamp = head.header.stamp;
        memcpy(job->version_key, head.version_key, sizeof job->version_key);
    }
    return true;
}

/* A lost header may have named another key for the version, in which case "version" is the game's
 * own. It did not if its last value was a number or a list, just before this member. */
static bool follows_usual_header(const json_salvage *self, const piece *member) {
    static const char between[] = "},\n  ";
    const char *key = self->job->file.data + member->key;
    size_t size = strlen(between);
    for (const piece *item = first_child(root_of(self)); item < member; item = after(item)) {
        if (item->kind == PIECE_WHOLE) {
            return false;
        }
    }
    if (member->key <= size || memcmp(key - size, between, size) != 0) {
        return false;
    }
    char last = *(key - size - 1);
    return last == ']' || (last >= '0' && last <= '9');
}

static bool read_head(json_salvage *self) {
    salvage *job = self->job;
    const piece *header = find_root_member(self, SVK_HEADER_KEY);
    if (header && header->kind == PIECE_WHOLE && !read_header(self, header)) {
        return false;
    }
    bool starts_whole = first_child(root_of(self))->kind == PIECE_WHOLE;
    bool header_lost = !job->head.size && (header || (self->found.laid_out && !starts_whole));
    const piece *version = find_root_member(self, job->version_key);
    bool key_is_known =
        !header_lost || job->rules || (version && follows_usual_header(self, version));
    if (version && version->kind == PIECE_WHOLE && key_is_known) {
        svk_token token = token_at(self, version->start);
        svk_whole whole;
        if (token.kind == SVK_TOKEN_NUMBER && svk_read_whole(token.text.data, &whole) &&
            whole.fit == SVK_WHOLE_EXACT && !whole.negative && whole.magnitude <= INT_MAX) {
            job->header.version = (int)whole.magnitude;
        }
    } else if (!version && !header && self->found.damage_at == SVK_NONE && job->rules) {
        /* As for any plain file that does not say. Without a schema, it may say under any key. */
        job->header.version = 1;
    }
    if (!salvage_settle_version(job)) {
        return false;
    }
    if (header_lost) {
        report_missing_key(job, svk_text_of(SVK_HEADER_KEY), NULL);
    }
    if (header_lost && !job->rules) {
        report_note(job, "without the header, a migration step sees an integer beyond 2^53 as "
                         "text; --schema mends that");
    }
    bool is_plain = !job->head.size && !header_lost;
    if (!key_is_known || (is_plain && !job->rules)) {
        report_note(job, "OUT has the version under \"version\"; if the game has another "
                         "version_key, give --schema");
    }
    return true;
}

static bool has_whole_value(const json_salvage *self) {
    for (const piece *item = root_of(self); item < after(root_of(self)); item++) {
        if (item->kind == PIECE_WHOLE) {
            return true;
        }
    }
    return false;
}

static bool salvage_pieces(json_salvage *self) {
    salvage *job = self->job;
    if (!has_whole_value(self)) {
        return svk_fail(job->result, SAVEKIT_DAMAGED,
                        "nothing in it is intact, as a binary save or as JSON in UTF-8");
    }
    if (self->found.damage_at != SVK_NONE) {
        report_end(job, "note: the text is first cut short or damaged near byte %zu",
                   self->found.damage_at);
    }
    if (!job->verified) {
        report_note(job, "no checksum vouches for the values in OUT: an edit, or damage that "
                         "left valid JSON, does not show");
    }
    const svk_node *root = job->rules ? job->rules->model.plan.root : NULL;
    return read_head(self) && print_members(self, root_of(self), root, true, NULL);
}

bool salvage_json(salvage *job) {
    savekit_result reason = {0};
    svk_source source = svk_memory_source(job->file.data, job->file.length);
    svk_header header;
    job->verified = svk_document_verify(job->env, NULL, &source, &header, &reason) && header.intact;
    json_salvage self = {.job = job};
    svk_scanner_over(&self.scanner, job->env, job->file, &reason);
    bool done = pieces_find(&self.found, job) && salvage_pieces(&self);
    if (done && reason.status == SAVEKIT_NO_MEMORY) {
        done = svk_no_memory(job->result);
    }
    svk_scanner_close(&self.scanner);
    svk_arena_free(job->env, &self.scratch);
    svk_buffer_free(job->env, &self.found.list);
    return done;
}
