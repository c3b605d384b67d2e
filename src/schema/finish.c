/* What every plan gets, whether from a game or from a file: look-ups, and the rules without which
 * a save would be ambiguous. */
#include "base/result.h"
#include "schema/match.h"

#include <limits.h>

typedef struct finisher {
    svk_plan *plan;
    savekit_status status;
    savekit_result *result;
} finisher;

static bool break_rule(const finisher *f, const char *type, svk_text key, const char *rule) {
    svk_excerpt excerpt;
    return svk_fail(f->result, f->status, "%s, \"%s\": %s", type,
                    svk_quote(&excerpt, key.data, key.length), rule);
}

static bool quote_plainly(const finisher *f, svk_text text, const char *after, svk_text *quoted) {
    size_t length = 1 + text.length + strlen(after);
    *quoted = (svk_text){"", 0};
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < 0x20 || c >= 0x7F || c == '"' || c == '\\') {
            return true;
        }
    }
    if (length > SVK_QUOTED_MAX) {
        return true;
    }
    char *bytes = svk_arena_take(f->plan->env, &f->plan->arena, 1, SVK_QUOTED_MAX);
    if (!bytes) {
        return svk_no_memory(f->result);
    }
    bytes[0] = '"';
    memcpy(bytes + 1, text.data, text.length);
    memmove(bytes + 1 + text.length, after, length - 1 - text.length);
    *quoted = (svk_text){bytes, length};
    return true;
}

static void note_former(svk_plan *plan, const svk_name *former, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!plan->oldest_rename || former[i].until < plan->oldest_rename) {
            plan->oldest_rename = former[i].until;
        }
    }
}

static bool finish_names(const finisher *f, svk_names *names) {
    const svk_env *env = f->plan->env;
    bool counting = true;
    for (size_t i = 0; i < names->count; i++) {
        counting = counting && names->rows[i].value == i;
    }
    names->counting = counting;
    note_former(f->plan, names->rows + names->count, names->total - names->count);
    if (!counting && !svk_index_reserve(env, &names->by_value, names->count)) {
        return svk_no_memory(f->result);
    }
    for (size_t i = 0; i < names->total; i++) {
        svk_name *name = &names->rows[i];
        bool added = false;
        if (svk_words_add(env, &names->by_text, name->text, &added) == SVK_NONE) {
            return svk_no_memory(f->result);
        }
        if (!added) {
            return break_rule(f, names->type_name, name->text, "the name is listed twice");
        }
        bool taken = svk_name_by_value(env, names, name->value) != SVK_NONE;
        if (i >= names->count && !taken) {
            return break_rule(f, names->type_name, name->text, "its value has no current name");
        }
        if (i < names->count && !counting) {
            if (taken) {
                return break_rule(f, names->type_name, name->text,
                                  "its value already has a name; mark a former one with _WAS");
            }
            svk_probe probe =
                svk_index_probe(&names->by_value, svk_hash(env, &name->value, sizeof name->value));
            for (size_t other = 0; svk_index_next(&names->by_value, &probe, &other);) {
            }
            svk_index_add(&names->by_value, &probe, i);
        }
        if (i <= UCHAR_MAX && i < names->count) {
            names->guesses[svk_guess_slot(name->text)] = (unsigned char)i;
        }
        if (!quote_plainly(f, name->text, "\"", &name->quoted)) {
            return false;
        }
    }
    return true;
}

/* Makes `key` lead to `field`. Variants may share a current key; nothing else may be shared. */
static bool add_key(const finisher *f, svk_node *record, svk_text key, size_t field, bool current) {
    bool added = false;
    size_t word = svk_words_add(f->plan->env, &record->keys, key, &added);
    if (word == SVK_NONE) {
        return svk_no_memory(f->result);
    }
    if (added) {
        record->key_fields[word] = field;
        return true;
    }
    size_t other = record->key_fields[word];
    if (!current) {
        bool same_chain = other != SVK_NONE && field != SVK_NONE && other != field &&
                          svk_text_equal(record->fields[other].key, record->fields[field].key);
        if (!same_chain) {
            return break_rule(f, record->type_name, key,
                              "a former or dropped key is in use; give the new field "
                              "another key, or move the old one in a migration");
        }
    }
    return true; /* link_variants judges a current key. */
}

/* Fields that share a key must each be a variant, and no value of the tag may choose two of them.
 * A file's schema can list thousands of values, so `seen` is a hash table of them. */
static bool check_variants(const finisher *f, const svk_node *record, size_t first,
                           svk_words *seen) {
    for (size_t at = first; at != SVK_NONE; at = record->fields[at].same_key) {
        const svk_field *field = &record->fields[at];
        size_t of_earlier_fields = seen->index.count;
        bool clashes = field->when_count == 0;
        for (size_t i = 0; i < field->when_count && !clashes; i++) {
            svk_text bytes = {(const char *)&field->when[i], sizeof field->when[i]};
            bool added = false;
            size_t number = svk_words_add(f->plan->env, seen, bytes, &added);
            if (number == SVK_NONE) {
                return svk_no_memory(f->result);
            }
            clashes = number < of_earlier_fields;
        }
        if (clashes) {
            return break_rule(f, record->type_name, field->key, "two rows have this key");
        }
    }
    return true;
}

/* Chains the fields that share a key. Going backwards, each is put just after the first of them,
 * so a chain is in order, and is complete when its first field is reached. */
static bool link_variants(const finisher *f, svk_node *record) {
    for (size_t i = record->field_count; i-- > 0;) {
        svk_field *field = &record->fields[i];
        size_t first =
            i == record->extras ? i : svk_field_with_key(f->plan->env, record, field->key);
        if (first != i) {
            field->same_key = record->fields[first].same_key;
            record->fields[first].same_key = i;
        } else if (field->same_key != SVK_NONE) {
            svk_words seen = {0};
            bool distinct = check_variants(f, record, i, &seen);
            svk_words_free(f->plan->env, &seen);
            if (!distinct) {
                return false;
            }
        }
    }
    return true;
}

static bool is_key_kind(const svk_node *node) {
    return node->kind == SVK_TEXT || node->kind == SVK_INT || node->kind == SVK_UINT ||
           node->kind == SVK_ENUM;
}

static bool can_be_empty(const svk_node *node) {
    return !node->length && !svk_is_games_own(node) && node->kind != SVK_ENUM &&
           node->kind != SVK_RECORD && node->kind != SVK_PROXY && node->kind != SVK_EXTRAS;
}

static const char *field_fault(const svk_node *record, size_t position) {
    const svk_field *field = &record->fields[position];
    const svk_node *node = field->node;
    if (field->when_count && (record->tag == SVK_NONE || record->tag >= position)) {
        return "the tag of SAVEKIT_WHEN must have a row of its own, before this one";
    }
    if (position == record->tag && (!is_key_kind(node) || node->kind == SVK_TEXT || node->clamp ||
                                    field->when_count || field->omit_empty)) {
        return "a tag must be an enum or an integer that is always saved";
    }
    if (position == record->id && !record->numbering && (!is_key_kind(node) || field->when_count)) {
        return "an id must be text, an integer or an enum, outside any variant";
    }
    if (record->is_tuple && (field->when_count || field->omit_empty || node->kind == SVK_EXTRAS)) {
        return "a tuple goes by position, so it cannot have variants, omitted values or extras";
    }
    if (node->kind == SVK_EXTRAS && (position != record->extras || field->when_count)) {
        return "a struct has one SAVEKIT_EXTRAS at most";
    }
    if (field->omit_empty && (!can_be_empty(node) || field->required || node->has_default)) {
        return "SAVEKIT_OMIT_EMPTY is for numbers, text, lists and optionals whose default is "
               "empty";
    }
    return NULL;
}

bool svk_index_keys(svk_plan *plan, svk_node *record, savekit_status status,
                    savekit_result *result) {
    const finisher f = {plan, status, result};
    size_t keys = record->field_count + record->dropped_count + record->barred_count;
    for (size_t i = 0; i < record->field_count; i++) {
        keys += record->fields[i].former_count;
        record->fields[i].same_key = SVK_NONE;
    }
    record->key_fields = svk_arena_take(plan->env, &plan->arena, keys, sizeof(size_t));
    record->dropped_quoted =
        svk_arena_take(plan->env, &plan->arena, record->dropped_count, sizeof(svk_text));
    if (!record->key_fields || !record->dropped_quoted ||
        !svk_index_reserve(plan->env, &record->keys.index, keys)) {
        return svk_no_memory(result);
    }
    for (size_t i = 0; i < record->field_count; i++) {
        svk_field *field = &record->fields[i];
        field->quoted = (svk_text){"", 0};
        if (i != record->extras && !(add_key(&f, record, field->key, i, true) &&
                                     quote_plainly(&f, field->key, "\":", &field->quoted))) {
            return false;
        }
    }
    if (!link_variants(&f, record)) {
        return false;
    }
    for (size_t i = 0; i < record->field_count; i++) {
        for (size_t j = 0; j < record->fields[i].former_count; j++) {
            svk_name *former = &record->fields[i].former[j];
            if (!add_key(&f, record, former->text, i, false) ||
                (!former->quoted.data &&
                 !quote_plainly(&f, former->text, "\":", &former->quoted))) {
                return false;
            }
        }
    }
    for (size_t i = 0; i < record->dropped_count; i++) {
        if (!add_key(&f, record, record->dropped[i], SVK_NONE, false) ||
            !quote_plainly(&f, record->dropped[i], "\":", &record->dropped_quoted[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < record->barred_count; i++) {
        if (!add_key(&f, record, record->barred[i], SVK_BARRED, true)) {
            return false;
        }
    }
    return true;
}

static bool finish_record(const finisher *f, svk_node *record) {
    for (size_t i = 0; i < record->field_count; i++) {
        if (record->fields[i].node->kind == SVK_EXTRAS) {
            record->extras = i;
            f->plan->has_extras = true;
        }
    }
    for (size_t i = 0; i < record->field_count; i++) {
        svk_field *field = &record->fields[i];
        const char *fault = field_fault(record, i);
        if (fault) {
            return break_rule(f, record->type_name, field->key, fault);
        }
        if (svk_plan_owns(f->plan, field->node)) {
            field->node->uses++;
        }
        note_former(f->plan, field->former, field->former_count);
        if (field->former_count && !svk_buffer_append(f->plan->env, &f->plan->renamed,
                                                      (const void *)&field, sizeof(svk_field *))) {
            return svk_no_memory(f->result);
        }
    }
    if (record->tag != SVK_NONE) {
        const svk_field *tag = &record->fields[record->tag];
        record->held.variant = &svk_tagged_union;
        record->held.shortcut = true;
        record->held.count =
            (svk_companion){.at = (ptrdiff_t)tag->offset, .width = tag->node->size};
    }
    return svk_index_keys(f->plan, record, f->status, f->result);
}

static const char *container_fault(const svk_node *node) {
    const svk_node *element = node->element;
    if (node->kind == SVK_REF) {
        return element->kind != SVK_RECORD || element->id == SVK_NONE
                   ? "the target of a reference needs a row with SAVEKIT_ID"
                   : NULL;
    }
    if (element->kind == SVK_EXTRAS) {
        return "extras must be a row of a struct";
    }
    if (node->kind == SVK_PROXY && element->kind == SVK_PROXY) {
        return "the stand-in of a proxy cannot be another proxy";
    }
    const svk_node *saved = element->kind == SVK_PROXY ? element->element : element;
    if (node->kind == SVK_OPTIONAL && saved->kind == SVK_OPTIONAL) {
        return "an optional cannot hold a value that can itself be null";
    }
    if (node->is_map && element->is_tuple && element->numbering) {
        return "references cannot point to a map's entry that is a tuple with no SAVEKIT_ID";
    }
    if (node->is_map &&
        (element->kind != SVK_RECORD || !element->field_count || node->length ||
         !is_key_kind(element->fields[0].node) || element->tag == 0 ||
         element->fields[0].omit_empty || (element->is_tuple && element->field_count != 2))) {
        return "a map's entry must be a struct, or a tuple of two, whose first row is text, an "
               "integer or an enum";
    }
    return NULL;
}

static size_t weigh(const svk_node *node) {
    size_t weight = 0;
    switch (node->kind) {
    case SVK_RECORD:
        for (size_t i = 0; i < node->field_count; i++) {
            weight += node->fields[i].node->weight;
        }
        return svk_min(weight, SVK_HEAVY);
    case SVK_SEQUENCE:
        weight = svk_min(node->length, SVK_HEAVY) * node->element->weight;
        return weight ? svk_min(weight, SVK_HEAVY) : SVK_HEAVY;
    case SVK_OPTIONAL:
    case SVK_PROXY:
    case SVK_UPGRADE:
        return node->element->weight;
    case SVK_AREAS:
    case SVK_BLOB:
        return SVK_HEAVY;
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_FLAGS:
    case SVK_TEXT:
    case SVK_REF:
    case SVK_EXTRAS:
        break;
    }
    return 1;
}

/* A few rounds settle every value that is shallow enough for its weight to matter. */
static void weigh_nodes(const svk_plan *plan) {
    enum { ROUNDS = 8 };
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_plan_node(plan, i)->weight = SVK_HEAVY;
    }
    bool changed = true;
    for (int round = 0; changed && round < ROUNDS; round++) {
        changed = false;
        for (size_t i = svk_plan_size(plan); i-- > 0;) {
            svk_node *node = svk_plan_node(plan, i);
            size_t weight = weigh(node);
            changed = changed || weight != node->weight;
            node->weight = weight;
            node->is_short_array = svk_is_short_array(node);
        }
    }
}

static bool finish_root(const finisher *f) {
    svk_plan *plan = f->plan;
    const svk_node *root = plan->root;
    const char *reserved[] = {plan->version_key, "$savekit", "$checksum"};
    for (size_t i = 0; i < SVK_COUNT(reserved); i++) {
        if (svk_knows_key(plan->env, root, svk_text_of(reserved[i])) ||
            (i && strcmp(reserved[i], plan->version_key) == 0)) {
            return break_rule(f, root->type_name, svk_text_of(reserved[i]),
                              "savekit writes this key itself; drop the row, give it a "
                              "SAVEKIT_KEY, or change the config's version_key");
        }
    }
    while (plan->summary_count < root->field_count && root->fields[plan->summary_count].summary) {
        plan->summary_count++;
    }
    plan->root->uses++;
    return true;
}

bool svk_plan_finish(svk_plan *plan, savekit_status status, savekit_result *result) {
    finisher f = {plan, status, result};
    if (plan->root->kind != SVK_RECORD || (plan->root->is_tuple && !plan->base)) {
        return svk_fail(result, status, "the root type needs a SAVEKIT_STRUCT table");
    }
    for (svk_names *names = plan->names; names; names = names->next) {
        if (!finish_names(&f, names)) {
            return false;
        }
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_node *node = svk_plan_node(plan, i);
        if (node->kind == SVK_RECORD && !finish_record(&f, node)) {
            return false;
        }
        const char *fault = node->element ? container_fault(node) : NULL;
        if (fault) {
            return svk_fail(result, status, "%s: %s", node->type_name, fault);
        }
        if (node->element && node->kind != SVK_REF && svk_plan_owns(plan, node->element)) {
            node->element->is_map_entry |= node->is_map;
            node->element->uses++;
        }
    }
    weigh_nodes(plan);
    return plan->base || finish_root(&f);
}
