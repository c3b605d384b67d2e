#include "state/missing.h"

#include "state/access.h"
#include "state/numbers.h"
#include "state/visit.h"

/* ---- Texts in two parts ---- */

static bool join_texts(svk_pass *pass, svk_text first, svk_text second, svk_text *joined) {
    char *bytes = svk_arena_bytes(pass->env, &pass->lasting, first.length + second.length + 1);
    if (!bytes) {
        return svk_no_memory(pass->result);
    }
    memcpy(bytes, first.data, first.length);
    memcpy(bytes + first.length, second.data, second.length);
    *joined = (svk_text){bytes, first.length + second.length};
    return true;
}

/* `mark` is the `lasting` arena before the word was made, since a repeat need not last. */
static bool remember_word(svk_pass *pass, svk_words *words, svk_text word, svk_arena mark) {
    bool added = false;
    if (svk_words_add(pass->env, words, word, &added) == SVK_NONE) {
        return svk_no_memory(pass->result);
    }
    if (!added) {
        svk_arena_rewind(pass->env, &pass->lasting, mark);
    }
    return true;
}

/* ---- Names ---- */

bool svk_note_missing(svk_pass *pass, const char *type, svk_text name) {
    svk_arena mark = pass->lasting;
    svk_text word;
    svk_words *names = &pass->missing.names;
    if (!join_texts(pass, (svk_text){type, strlen(type) + 1}, name, &word)) {
        return false;
    }
    size_t earlier = svk_words_find(pass->env, names, word);
    pass->missing.met++;
    pass->missing.last_name = earlier == SVK_NONE ? word : svk_words_at(names, earlier);
    return remember_word(pass, names, word, mark);
}

bool svk_note_missing_row(svk_pass *pass, const svk_node *record, const char *row) {
    const svk_field *id = &record->fields[record->id];
    svk_excerpt excerpt;
    svk_text name =
        id->node->kind == SVK_TEXT
            ? svk_text_at(id->node, row + id->offset)
            : svk_text_of(svk_spell_key(pass->env, &excerpt, id->node, row + id->offset));
    return svk_note_missing(pass, record->type_name, name);
}

bool svk_note_held_back(svk_pass *pass, const char *reason) {
    svk_missing *missing = &pass->missing;
    if (!missing->held_back++) {
        missing->reason = svk_arena_text(pass->env, &pass->lasting, reason, strlen(reason));
    }
    if (!missing->reason) {
        return svk_no_memory(pass->result);
    }
    return true;
}

static bool is_named(const svk_pass *pass, const svk_node *node, uint64_t value) {
    return svk_name_by_value(pass->env, node->names, value) != SVK_NONE;
}

/* A value with no name, so that it chooses no variant and is no record's id. */
static uint64_t placeholder_for(const svk_pass *pass, const svk_node *node) {
    uint64_t value = node->kind == SVK_FLAGS ? 0 : svk_width_mask(node->size);
    while (value && is_named(pass, node, value)) {
        value--;
    }
    return value;
}

bool svk_load_unknown_name(svk_pass *pass, const svk_node *node, svk_text name, uint64_t *value) {
    svk_missing *missing = &pass->missing;
    bool is_reference = missing->in_reference && pass->plan->skips_unknown;
    bool is_allowed = node->has_fallback || missing->sieves || is_reference;
    /* What a typed step's new struct cannot take from the old one is for the step to see to. */
    if (!is_allowed || pass->mode.unlinked || svk_unnamed_parse(pass, node, name, value)) {
        return svk_unnamed_load(pass, node, name, value);
    }
    *value = node->has_fallback ? node->fallback : placeholder_for(pass, node);
    if (node->has_fallback) {
        missing->incomplete = true;
    } else if (!is_reference) {
        missing->in_element = true;
    } else if (is_named(pass, node, *value)) {
        return svk_unnamed_load(pass, node, name, value); /* Every value is some record's id. */
    }
    return svk_note_missing(pass, node->names->type_name, name);
}

bool svk_is_unknown_variant(const svk_pass *pass, const svk_node *record, const char *at) {
    const svk_node *tag = record->tag == SVK_NONE ? NULL : record->fields[record->tag].node;
    return pass->missing.in_element && tag && tag->names &&
           !is_named(pass, tag, svk_tag_of(record, at));
}

void svk_report_missing(const svk_pass *pass) {
    savekit_result *result = pass->result;
    const svk_words *names = &pass->missing.names;
    result->incomplete = pass->missing.incomplete;
    result->held_back = pass->missing.held_back;
    if (result->held_back) {
        const char *reason = pass->missing.reason;
        svk_quote_into(result->message, sizeof result->message, reason, strlen(reason));
    }
    result->missing_count = svk_min(names->index.count, SAVEKIT_MISSING_MAX);
    result->missing_unlisted = names->index.count - result->missing_count;
    for (size_t i = 0; i < result->missing_count; i++) {
        savekit_missing *entry = &result->missing[i];
        svk_text word = svk_words_at(names, i);
        size_t type = strlen(word.data);
        svk_quote_into(entry->type, sizeof entry->type, word.data, type);
        svk_quote_into(entry->name, sizeof entry->name, word.data + type + 1,
                       word.length - type - 1);
    }
}

void svk_missing_free(svk_pass *pass) {
    svk_words_free(pass->env, &pass->missing.names);
    svk_words_free(pass->env, &pass->missing.excused);
    svk_words_free(pass->env, &pass->missing.returned);
}

/* ---- Ids and references ---- */

/* `type` is a record's identity, or SVK_NONE for any type. */
static bool spell_id_as(svk_pass *pass, size_t type, svk_text id, svk_text *spelled) {
    return join_texts(pass, (svk_text){(const char *)&type, sizeof type}, id, spelled);
}

bool svk_spell_id(svk_pass *pass, const svk_node *node, const char *at, svk_text *spelled) {
    const svk_node *record = node->kind == SVK_REF ? node->element : node;
    const svk_field *id = &record->fields[record->id];
    svk_excerpt excerpt;
    svk_text text;
    uint32_t number = 0;
    if (node->kind != SVK_REF && id->node->adapter) {
        number = svk_find_number(pass, id->node->adapter, at).value;
        at = (const char *)&number;
    } else {
        at = node->kind == SVK_REF ? svk_target_at(node, at) : at + id->offset;
    }
    if (id->node->kind != SVK_TEXT) {
        text = svk_text_of(svk_spell_key(pass->env, &excerpt, svk_saved_as(id->node), at));
    } else if (node->kind == SVK_REF) {
        text = svk_text_of(at);
    } else {
        text = svk_is_null_key(id->node, at) ? svk_text_of("") : svk_text_at(id->node, at);
    }
    return spell_id_as(pass, record->identity, text, spelled);
}

typedef struct id_collector {
    svk_kind kind; /* Of the nodes that have the wanted ids. */
    svk_words *ids;
} id_collector;

static bool collect_id(svk_pass *pass, const svk_node *node, char *at, void *context) {
    const id_collector *collector = context;
    svk_arena mark = pass->lasting;
    svk_text id;
    if (node->kind != collector->kind || (node->kind == SVK_RECORD && node->id == SVK_NONE)) {
        return true;
    }
    return svk_spell_id(pass, node, at, &id) && remember_word(pass, collector->ids, id, mark);
}

bool svk_collect_ids(svk_pass *pass, const svk_node *node, char *at, unsigned wanted,
                     svk_words *ids) {
    id_collector collector = {wanted == SVK_HOLDS_REFS ? SVK_REF : SVK_RECORD, ids};
    return svk_visit(pass, node, at, &(svk_visitor){wanted, collect_id, &collector});
}

static bool excuse_possible_id(svk_pass *pass, svk_text text) {
    svk_arena mark = pass->lasting;
    svk_text id;
    return spell_id_as(pass, SVK_NONE, text, &id) &&
           remember_word(pass, &pass->missing.excused, id, mark);
}

bool svk_excuse_possible_ids(svk_pass *pass, const svk_value *value) {
    if (!(pass->plan->root->holds & SVK_HOLDS_REFS)) {
        return true;
    }
    svk_number_room room;
    svk_value spelled = svk_value_spelled(value, &room);
    if (spelled.kind == SVK_VALUE_TEXT || spelled.kind == SVK_VALUE_NUMERAL) {
        return excuse_possible_id(pass, svk_value_text(&spelled));
    }
    bool is_object = value->kind == SVK_VALUE_OBJECT;
    for (size_t i = 0; (is_object || value->kind == SVK_VALUE_LIST) && i < value->count; i++) {
        if ((is_object && !excuse_possible_id(pass, svk_key_at(value, i))) ||
            !svk_excuse_possible_ids(pass,
                                     is_object ? svk_member_at(value, i) : &value->items[i])) {
            return false;
        }
    }
    return true;
}

bool svk_is_excused(svk_pass *pass, const svk_node *reference, const char *at, bool *excused) {
    const svk_words *all = &pass->missing.excused;
    const svk_node *id = svk_saved_as(reference);
    svk_arena mark = pass->lasting;
    svk_text typed;
    svk_text untyped;
    if (!svk_spell_id(pass, reference, at, &typed) ||
        !spell_id_as(pass, SVK_NONE,
                     (svk_text){typed.data + sizeof(size_t), typed.length - sizeof(size_t)},
                     &untyped)) {
        return false;
    }
    *excused =
        svk_words_find(pass->env, all, typed) != SVK_NONE ||
        svk_words_find(pass->env, all, untyped) != SVK_NONE ||
        (id->names && !is_named(pass, id, svk_load_bits(svk_target_at(reference, at), id->size)));
    pass->missing.incomplete |= *excused;
    svk_arena_rewind(pass->env, &pass->lasting, mark);
    return true;
}
