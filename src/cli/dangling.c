/* Two walks over the text: the first gathers the ids, and the second looks up the references. */
#include "cli/dangling.h"

typedef struct follower {
    const svk_env *env;
    svk_scanner scanner;
    unsigned wanted; /* SVK_HOLDS_IDS in the first walk, and SVK_HOLDS_REFS in the second. */
    svk_words *ids;  /* By a record's identity. */
    svk_arena texts;
    char digits[SVK_NUMBER_ROOM + 1];
    dangling_handler *handler;
    void *context;
} follower;

static bool follow_value(follower *self, const svk_node *node, const svk_token *token,
                         const path_step *path);

/* An id of this record, in the same text for 7, 7.0 and "7", and for a name and its former names.
 */
static svk_text usual_spelling(follower *self, const svk_node *record, const svk_token *token) {
    const svk_names *names = record->fields[record->id].node->names;
    svk_whole whole;
    if (token->kind == SVK_TOKEN_NUMBER && svk_read_whole(token->text.data, &whole)) {
        self->digits[0] = '-';
        char *end =
            svk_write_uint(self->digits + (whole.negative && whole.magnitude), whole.magnitude);
        return (svk_text){self->digits, (size_t)(end - self->digits)};
    }
    size_t row = names ? svk_match_name(self->env, names, token->text) : SVK_NONE;
    return row == SVK_NONE ? token->text : names->rows[names->rows[row].value].text;
}

/* Does nothing unless the field is the id, and this is the first walk. */
static bool gather_id(follower *self, const svk_node *record, size_t field,
                      const svk_token *token) {
    if (self->wanted != SVK_HOLDS_IDS || field != record->id) {
        return true;
    }
    svk_text id = usual_spelling(self, record, token);
    bool added = false;
    id.data = svk_arena_text(self->env, &self->texts, id.data, id.length);
    if (!id.data ||
        svk_words_add(self->env, &self->ids[record->identity], id, &added) == SVK_NONE) {
        return svk_no_memory(self->scanner.result);
    }
    return true;
}

static bool look_up(follower *self, const svk_node *record, const svk_token *token,
                    const path_step *path) {
    svk_text id = usual_spelling(self, record, token);
    if (svk_words_find(self->env, &self->ids[record->identity], id) != SVK_NONE ||
        svk_words_find(self->env, &record->row_ids, id) != SVK_NONE) {
        return true;
    }
    return self->handler(self->context, path, token->offset, svk_scan_offset(&self->scanner));
}

/* A tag's value as the plan's variants have it. */
static uint64_t tag_value(const follower *self, const svk_node *tag, const svk_token *token) {
    if (tag->names) {
        size_t row = svk_match_name(self->env, tag->names, token->text);
        return row == SVK_NONE ? 0 : tag->names->rows[row].value;
    }
    svk_whole whole = {0};
    if (token->kind == SVK_TOKEN_NUMBER || token->kind == SVK_TOKEN_STRING) {
        (void)svk_read_whole(token->text.data, &whole);
    }
    return svk_whole_bits(whole) & svk_width_mask(tag->size);
}

/* Reads on through a struct for its tag, which an editor may have put anywhere, and comes back. */
static bool find_tag_ahead(follower *self, const svk_node *record, uint64_t *tag) {
    svk_scanner *scanner = &self->scanner;
    const svk_node *node = record->fields[record->tag].node;
    uint64_t earlier_hold = svk_scan_hold(scanner);
    uint64_t start = svk_scan_offset(scanner);
    size_t depth = scanner->depth;
    *tag = node->initial.u & svk_width_mask(node->size);
    int more = svk_scan_next(scanner, '}', true);
    for (svk_token token; more > 0; more = svk_scan_next(scanner, '}', false)) {
        if (!svk_scan_key(scanner, &token)) {
            return false;
        }
        bool is_tag = svk_field_with_key(self->env, record, token.text) == record->tag;
        if (is_tag ? !svk_scan_token(scanner, &token) : !svk_scan_skip(scanner)) {
            return false;
        }
        if (is_tag) {
            *tag = tag_value(self, node, &token);
            break;
        }
    }
    scanner->at = svk_scan_held(scanner, start);
    scanner->depth = depth;
    scanner->hold = earlier_hold;
    return more >= 0;
}

/* The next member of a struct, or the value at `position` of a tuple. */
static bool follow_field(follower *self, const svk_node *record, size_t position, uint64_t tag,
                         const path_step *outer) {
    svk_token token;
    path_step step = {.kind = STEP_INDEX, .index = position, .outer = outer};
    if (!record->is_tuple && !svk_scan_key(&self->scanner, &token)) {
        return false;
    }
    if (record->is_tuple
            ? position >= record->field_count
            : svk_match_key(self->env, record, token.text, &tag, &position) != SVK_KEY_FIELD) {
        return svk_scan_skip(&self->scanner);
    }
    if (!record->is_tuple) {
        step = (path_step){.kind = STEP_KEY, .key = record->fields[position].key, .outer = outer};
    }
    return svk_scan_token(&self->scanner, &token) && gather_id(self, record, position, &token) &&
           follow_value(self, record->fields[position].node, &token, &step);
}

/* The next entry of a map, or the element at `index` of another list. */
static bool follow_element(follower *self, const svk_node *list, size_t index,
                           const path_step *outer) {
    svk_token token;
    char key[PATH_KEY_MAX];
    path_step step = {.kind = STEP_INDEX, .index = index, .outer = outer};
    if (list->is_map) {
        if (!svk_scan_key(&self->scanner, &token) || !gather_id(self, list->element, 0, &token)) {
            return false;
        }
        step.kind = STEP_KEY;
        step.key = (svk_text){key, svk_min(token.text.length, sizeof key)};
        memcpy(key, token.text.data, step.key.length);
    }
    return svk_scan_token(&self->scanner, &token) &&
           follow_value(self, svk_item_of(list), &token, &step);
}

/* `token` starts the value. */
static bool follow_value(follower *self, const svk_node *node, const svk_token *token,
                         const path_step *path) {
    node = node->kind == SVK_OPTIONAL ? node->element : node;
    bool is_id = token->kind == SVK_TOKEN_STRING || token->kind == SVK_TOKEN_NUMBER;
    if (node->kind == SVK_REF && is_id && self->wanted == SVK_HOLDS_REFS) {
        return look_up(self, node->element, token, path);
    }
    bool is_object = node->is_map || (node->kind == SVK_RECORD && !node->is_tuple);
    if (!(node->holds & self->wanted) || node->kind == SVK_REF ||
        token->kind != (is_object ? SVK_TOKEN_OBJECT : SVK_TOKEN_ARRAY)) {
        return svk_scan_skip_rest(&self->scanner, token);
    }
    uint64_t tag = 0;
    if (is_object && node->tag != SVK_NONE && !find_tag_ahead(self, node, &tag)) {
        return false;
    }
    int more;
    for (size_t i = 0; (more = svk_scan_next(&self->scanner, is_object ? '}' : ']', !i)) > 0; i++) {
        if (node->kind == SVK_RECORD ? !follow_field(self, node, i, tag, path)
                                     : !follow_element(self, node, i, path)) {
            return false;
        }
    }
    return more == 0;
}

static bool follow_save(follower *self, const svk_plan *plan, const svk_source *json,
                        unsigned wanted, savekit_result *result) {
    svk_token token;
    self->wanted = wanted;
    bool opened = svk_scanner_open(&self->scanner, self->env, json, result);
    self->scanner.depth_limit = svk_json_deepest(self->env);
    bool followed = opened && svk_scan_token(&self->scanner, &token) &&
                    follow_value(self, plan->root, &token, NULL);
    svk_scanner_close(&self->scanner);
    return followed;
}

bool dangling_find(const svk_plan *plan, const svk_source *json, dangling_handler *handler,
                   void *context, savekit_result *result) {
    follower self = {.env = plan->env, .handler = handler, .context = context};
    self.ids = svk_arena_take(self.env, &self.texts, svk_plan_size(plan), sizeof *self.ids);
    if (!self.ids) {
        return svk_no_memory(result);
    }
    bool searched = follow_save(&self, plan, json, SVK_HOLDS_IDS, result) &&
                    follow_save(&self, plan, json, SVK_HOLDS_REFS, result);
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_words_free(self.env, &self.ids[i]);
    }
    svk_arena_free(self.env, &self.texts);
    return searched;
}
