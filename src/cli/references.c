/* Two walks over the text: the first gathers the ids, and the second looks up the references. It
 * works on text, not on a loaded state, so that salvage can change a reference where it stands. */
#include "cli/references.h"

#include "base/number.h"

/* The ids of one type of record, each spelled in one way. */
typedef struct id_pool {
    svk_words saved;
    svk_words rows; /* Those of the game's tables, which are there whatever the save has. */
} id_pool;

typedef struct follower {
    const svk_rules *rules;
    const svk_env *env;
    savekit_result *result;
    svk_scanner scanner;
    bool gathering;
    id_pool *pools;           /* By the record's node number. */
    const svk_node **targets; /* By node number: for a reference, the record that it leads to. */
    svk_arena texts;
    char digits[SVK_NUMBER_ROOM + 1];
    dangling_handler *handler;
    void *context;
} follower;

bool references_matter(const svk_rules *rules) {
    for (size_t i = 0; i < svk_plan_size(&rules->model.plan); i++) {
        if (svk_plan_node(&rules->model.plan, i)->id != SVK_NONE) {
            return true;
        }
    }
    return false;
}

static bool refuse_id(const follower *self, const path_step *path, const char *words,
                      const svk_node *record, svk_text id) {
    svk_excerpt type;
    svk_excerpt excerpt;
    svk_set_failure(self->result, SAVEKIT_INVALID, "%s %s has the id \"%s\"", words,
                    svk_quote(&type, record->type_name, strlen(record->type_name)),
                    svk_quote(&excerpt, id.data, id.length));
    for (; path; path = path->outer) {
        if (path->kind == STEP_INDEX) {
            svk_prepend_index(self->result, path->index);
        } else {
            svk_prepend_key(self->result, path->key.data, path->key.length);
        }
    }
    return false;
}

/* The same text for 7, 7.0 and "7", and for a name and its former names. */
static svk_text usual_spelling(follower *self, const svk_node *node, const svk_token *token) {
    svk_whole whole;
    if (token->kind == SVK_TOKEN_NUMBER && svk_read_whole(token->text.data, &whole)) {
        self->digits[0] = '-';
        char *end =
            svk_write_uint(self->digits + (whole.negative && whole.magnitude), whole.magnitude);
        return (svk_text){self->digits, (size_t)(end - self->digits)};
    }
    size_t row =
        node->kind == SVK_ENUM ? svk_match_name(self->env, node->names, token->text) : SVK_NONE;
    return row == SVK_NONE ? token->text : node->names->rows[node->names->rows[row].value].text;
}

static bool gather_id(follower *self, const svk_node *record, const svk_token *token, bool in_table,
                      const path_step *path) {
    id_pool *pool = &self->pools[record->number];
    svk_text id = usual_spelling(self, record->fields[record->id].node, token);
    bool added = false;
    id.data = svk_arena_text(self->env, &self->texts, id.data, id.length);
    if (!id.data || svk_words_add(self->env, &pool->saved, id, &added) == SVK_NONE) {
        return svk_no_memory(self->result);
    }
    if (self->handler) {
        return true;
    }
    if (in_table && svk_words_find(self->env, &pool->rows, id) == SVK_NONE) {
        return refuse_id(self, path, "in the game's table no", record, id);
    }
    return added || refuse_id(self, path, "another", record, id);
}

static bool look_up(follower *self, const svk_node *node, const svk_token *token,
                    const path_step *path) {
    const svk_node *record = self->targets[node->number];
    const id_pool *pool = &self->pools[record->number];
    svk_text id = usual_spelling(self, node, token);
    if (svk_words_find(self->env, &pool->saved, id) != SVK_NONE ||
        svk_words_find(self->env, &pool->rows, id) != SVK_NONE) {
        return true;
    }
    if (!self->handler) {
        return refuse_id(self, path, "no", record, id);
    }
    return self->handler(self->context, path, token->offset, svk_scan_offset(&self->scanner));
}

static bool follow_value(follower *self, const svk_node *node, const svk_token *token,
                         bool in_table, const path_step *path);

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
    return (whole.negative ? 0 - whole.magnitude : whole.magnitude) & svk_width_mask(tag->size);
}

/* Reads on through a struct for its tag, and comes back to the member's value that it started at.
 * An absent tag has its default. */
static bool find_tag_ahead(follower *self, const svk_node *record, uint64_t *tag) {
    svk_scanner *scanner = &self->scanner;
    const svk_node *node = record->fields[record->tag].node;
    uint64_t earlier_hold = svk_scan_hold(scanner);
    uint64_t start = svk_scan_offset(scanner);
    size_t depth = scanner->depth;
    size_t field = SVK_NONE;
    svk_token token;
    int more = 1;
    while (more > 0 && field != record->tag) {
        more = svk_scan_skip(scanner) ? svk_scan_next(scanner, '}', false) : -1;
        if (more < 0 || (more > 0 && !svk_scan_key(scanner, &token))) {
            return false;
        }
        if (more > 0) {
            field = svk_field_with_key(self->env, record, token.text);
        }
    }
    if (more > 0 && !svk_scan_token(scanner, &token)) {
        return false;
    }
    *tag = more > 0 ? tag_value(self, node, &token) : node->initial.u & svk_width_mask(node->size);
    scanner->at = svk_scan_held(scanner, start);
    scanner->depth = depth;
    scanner->hold = earlier_hold;
    return true;
}

static bool follow_field(follower *self, const svk_node *record, size_t field,
                         const svk_token *token, bool in_table, const path_step *outer) {
    if (field >= record->field_count) {
        return svk_scan_skip_rest(&self->scanner, token);
    }
    path_step step = {.kind = STEP_KEY, .key = record->fields[field].key, .outer = outer};
    if (record->is_tuple) {
        step = (path_step){.kind = STEP_INDEX, .index = field, .outer = outer};
    }
    if (self->gathering && field == record->id &&
        !gather_id(self, record, token, in_table, &step)) {
        return false;
    }
    return follow_value(self, record->fields[field].node, token, false, &step);
}

static bool follow_record(follower *self, const svk_node *record, bool in_table,
                          const path_step *path) {
    svk_scanner *scanner = &self->scanner;
    char close = record->is_tuple ? ']' : '}';
    bool has_tag = false;
    uint64_t tag = 0;
    int more;
    for (size_t count = 0; (more = svk_scan_next(scanner, close, count == 0)) > 0; count++) {
        svk_token token;
        size_t field = count;
        if (!record->is_tuple) {
            if (!svk_scan_key(scanner, &token)) {
                return false;
            }
            field = svk_field_with_key(self->env, record, token.text);
        }
        if (field < record->field_count && record->fields[field].same_key != SVK_NONE) {
            /* Variants share this key, and an editor may have put it before the tag. */
            if (!has_tag && !find_tag_ahead(self, record, &tag)) {
                return false;
            }
            has_tag = true;
            svk_text key = record->fields[field].key;
            field = svk_match_key(self->env, record, key, &tag, &field) == SVK_KEY_FIELD ? field
                                                                                         : SVK_NONE;
        }
        if (!svk_scan_token(scanner, &token)) {
            return false;
        }
        if (field != SVK_NONE && field == record->tag) {
            tag = tag_value(self, record->fields[field].node, &token);
            has_tag = true;
        }
        if (!follow_field(self, record, field, &token, in_table, path)) {
            return false;
        }
    }
    return more == 0;
}

static bool follow_entry(follower *self, const svk_node *entry, const path_step *outer) {
    svk_token token;
    char key[PATH_KEY_MAX];
    if (!svk_scan_key(&self->scanner, &token)) {
        return false;
    }
    path_step step = {
        .kind = STEP_KEY, .key = {key, svk_min(token.text.length, sizeof key)}, .outer = outer};
    memcpy(key, token.text.data, step.key.length);
    if (self->gathering && entry->id == 0 && !gather_id(self, entry, &token, false, &step)) {
        return false;
    }
    if (!svk_scan_token(&self->scanner, &token)) {
        return false;
    }
    return follow_value(self, entry->is_tuple ? entry->fields[1].node : entry, &token, false,
                        &step);
}

static bool follow_sequence(follower *self, const svk_node *list, const path_step *path) {
    bool is_table = svk_shape_is(svk_rules_shape(self->rules, list), "table");
    char close = list->is_map ? '}' : ']';
    path_step step = {.kind = STEP_INDEX, .outer = path};
    int more;
    for (; (more = svk_scan_next(&self->scanner, close, step.index == 0)) > 0; step.index++) {
        svk_token token;
        bool done = list->is_map ? follow_entry(self, list->element, path)
                                 : svk_scan_token(&self->scanner, &token) &&
                                       follow_value(self, list->element, &token, is_table, &step);
        if (!done) {
            return false;
        }
    }
    return more == 0;
}

/* `token` starts the value, and `in_table` says that it is a row of a game's table. */
static bool follow_value(follower *self, const svk_node *node, const svk_token *token,
                         bool in_table, const path_step *path) {
    node = node->kind == SVK_OPTIONAL ? node->element : node;
    if (node->kind == SVK_RECORD &&
        token->kind == (node->is_tuple ? SVK_TOKEN_ARRAY : SVK_TOKEN_OBJECT)) {
        return follow_record(self, node, in_table, path);
    }
    if (node->kind == SVK_SEQUENCE &&
        token->kind == (node->is_map ? SVK_TOKEN_OBJECT : SVK_TOKEN_ARRAY)) {
        return follow_sequence(self, node, path);
    }
    bool is_id = token->kind == SVK_TOKEN_STRING || token->kind == SVK_TOKEN_NUMBER;
    if (is_id && !self->gathering && self->targets[node->number]) {
        return look_up(self, node, token, path);
    }
    return svk_scan_skip_rest(&self->scanner, token);
}

static bool follow_save(follower *self, const svk_source *json, bool gathering) {
    svk_token token;
    self->gathering = gathering;
    bool done = svk_scanner_open(&self->scanner, self->env, json, self->result);
    self->scanner.depth_limit = svk_json_deepest(self->env);
    done = done && svk_scan_token(&self->scanner, &token) &&
           follow_value(self, self->rules->model.plan.root, &token, false, NULL);
    svk_scanner_close(&self->scanner);
    return done;
}

static const svk_node *record_named(const svk_plan *plan, const char *name) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        if (node->kind == SVK_RECORD && strcmp(node->type_name, name) == 0) {
            return node;
        }
    }
    return NULL;
}

/* Fills in the targets of references and the rows of tables. */
static bool study_schema(follower *self) {
    const svk_plan *plan = &self->rules->model.plan;
    self->pools = svk_arena_take(self->env, &self->texts, svk_plan_size(plan), sizeof(id_pool));
    self->targets =
        svk_arena_take(self->env, &self->texts, svk_plan_size(plan), sizeof(svk_node *));
    if (!self->pools || !self->targets) {
        return svk_no_memory(self->result);
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        const json_t *shape = svk_rules_shape(self->rules, node);
        const json_t *rows = node->element ? json_object_get(shape, "rows") : NULL;
        if (svk_shape_is(shape, "reference")) {
            self->targets[i] = record_named(plan, svk_json_text(shape, "type"));
        }
        for (size_t j = 0; rows && j < json_array_size(rows); j++) {
            const char *id = json_string_value(json_array_get(rows, j));
            bool added = false;
            if (id && svk_words_add(self->env, &self->pools[node->element->number].rows,
                                    svk_text_of(id), &added) == SVK_NONE) {
                return svk_no_memory(self->result);
            }
        }
    }
    return true;
}

bool references_follow(const svk_rules *rules, const svk_source *json, dangling_handler *handler,
                       void *context, savekit_result *result) {
    follower self = {.rules = rules,
                     .env = rules->model.env,
                     .result = result,
                     .handler = handler,
                     .context = context};
    bool done =
        study_schema(&self) && follow_save(&self, json, true) && follow_save(&self, json, false);
    for (size_t i = 0; self.pools && i < svk_plan_size(&rules->model.plan); i++) {
        svk_words_free(self.env, &self.pools[i].saved);
        svk_words_free(self.env, &self.pools[i].rows);
    }
    svk_arena_free(self.env, &self.texts);
    return done;
}
