#include "binary/pairing.h"

bool svk_is_direct(const svk_node *from, const svk_node *to) {
    if (from->kind == SVK_INT || from->kind == SVK_UINT) {
        return svk_is_number(to);
    }
    return from->kind == to->kind && (from->kind != SVK_REAL || from->size <= to->size);
}

static bool pair_names(svk_pairings *pairings, const svk_node *from, svk_pairing *pairing) {
    const svk_env *env = pairings->pass->env;
    const svk_names *names = from->names;
    pairing->values = svk_arena_take(env, &pairings->arena, names->count, sizeof *pairing->values);
    pairing->known = svk_arena_take(env, &pairings->arena, names->count, sizeof *pairing->known);
    if (!pairing->values || !pairing->known) {
        return false;
    }
    pairing->identical = true;
    for (size_t i = 0; i < names->count; i++) {
        size_t position = svk_match_name(env, pairing->to->names, names->rows[i].text);
        pairing->known[i] = position != SVK_NONE;
        pairing->values[i] = pairing->known[i] ? pairing->to->names->rows[position].value : 0;
        pairing->identical &= pairing->known[i] && pairing->values[i] == names->rows[i].value;
    }
    return true;
}

/* One record against another. `tags` is set if the file's tag is the game's and has names. */
typedef struct record_pair {
    const svk_node *from, *to;
    bool same_tag;
    const svk_pairing *tags;
} record_pair;

/* The game's value for a value of the file's tag, if it has one. */
static bool map_tag(const record_pair *p, uint64_t saved, uint64_t *value) {
    bool named = p->tags && saved < p->from->fields[p->from->tag].node->names->count;
    *value = named ? p->tags->values[saved] : saved;
    return !p->tags || (named && p->tags->known[saved]);
}

/* Finds the game's one field for every row that has the saved one, whose key is a variant's. False
 * if there is no one such field. */
static bool choose_variant(const svk_env *env, const record_pair *p, const svk_field *saved,
                           size_t *target) {
    /* If no name is known, any row that has the field fails at its tag. */
    *target = SVK_DROPPED;
    for (size_t i = 0; p->same_tag && i < saved->when_count; i++) {
        uint64_t value = 0;
        size_t field = SVK_NONE;
        if (!map_tag(p, saved->when[i], &value)) {
            continue;
        }
        if (svk_match_key(env, p->to, saved->key, &value, &field) != SVK_KEY_FIELD ||
            (*target != SVK_DROPPED && field != *target)) {
            return false;
        }
        *target = field;
    }
    return p->same_tag && saved->when_count;
}

/* Whether every row that needs the game's field has the saved one. */
static bool covers(const record_pair *p, const svk_field *saved, const svk_field *wanted) {
    if (!saved->when_count || !wanted->when_count) {
        return !saved->when_count;
    }
    size_t cases = p->tags ? p->from->fields[p->from->tag].node->names->count : wanted->when_count;
    for (size_t i = 0; i < cases; i++) {
        uint64_t tag = p->tags ? i : wanted->when[i];
        uint64_t value = 0;
        if (map_tag(p, tag, &value) && svk_exists_under(wanted, value) &&
            !svk_exists_under(saved, tag)) {
            return false;
        }
    }
    return true;
}

/* Gives the file's field its target, or says that the record must be converted. */
static bool aim_field(const svk_pass *pass, const record_pair *p, size_t field,
                      svk_pairing *pairing) {
    const svk_node *from = p->from;
    const svk_node *to = p->to;
    size_t *target = &pairing->targets[field];
    *target = field;
    if (from == to || from->is_tuple || (pairing->as_entry && !field)) {
        return field < to->field_count;
    }
    if (field == from->extras) {
        *target = to->extras;
        return to->extras != SVK_NONE;
    }
    switch (svk_match_key(pass->env, to, from->fields[field].key, NULL, target)) {
    case SVK_KEY_FIELD:
        return true;
    case SVK_KEY_DROPPED:
        *target = SVK_DROPPED;
        return true;
    case SVK_KEY_UNKNOWN:
        *target = SVK_UNKNOWN;
        return true;
    case SVK_KEY_NEEDS_TAG:
    case SVK_KEY_OTHER_VARIANT:
        return choose_variant(pass->env, p, &from->fields[field], target);
    case SVK_KEY_EXTRA:
        break;
    }
    return false;
}

static bool pair_tags(svk_pairings *pairings, record_pair *p) {
    if (p->from->tag == SVK_NONE || p->to->tag == SVK_NONE) {
        return true;
    }
    const svk_field *tag = &p->from->fields[p->from->tag];
    const svk_node *wanted = p->to->fields[p->to->tag].node;
    p->same_tag = svk_field_with_key(pairings->pass->env, p->to, tag->key) == p->to->tag &&
                  tag->node->kind == wanted->kind &&
                  (wanted->names || tag->node->size == wanted->size);
    if (p->same_tag && wanted->names) {
        p->tags = svk_pair_nodes(pairings, tag->node, wanted, false);
        return p->tags != NULL;
    }
    return true;
}

static bool pair_fields(const svk_pass *pass, const record_pair *p, svk_pairing *pairing) {
    const svk_node *from = p->from;
    const svk_node *to = p->to;
    pairing->overwrites = to->no_padding;
    for (size_t i = 0; i < to->field_count; i++) {
        pairing->sources[i] = SVK_NONE;
    }
    for (size_t i = 0; i < from->field_count; i++) {
        if (!aim_field(pass, p, i, pairing)) {
            return false;
        }
        size_t target = pairing->targets[i];
        if (target >= SVK_DROPPED) {
            continue;
        }
        const svk_node *saved = from->fields[i].node;
        const svk_node *wanted = to->fields[target].node;
        /* The tag must be read as a column, to pick the variants' rows; a key, to stay a key. */
        bool vital = i == from->tag || (pairing->as_entry && !i);
        if (pairing->sources[target] != SVK_NONE || (vital && !svk_is_direct(saved, wanted))) {
            return false;
        }
        /* JSON lacks such a value while it is empty, and a load then gives it its default. */
        bool changes_kind = !svk_is_direct(saved, svk_saved_as(wanted)) && pass->mode.upgrading;
        if (from->fields[i].omit_empty && (!to->fields[target].omit_empty || changes_kind)) {
            return false;
        }
        pairing->sources[target] = i;
        pairing->overwrites &= svk_is_number(wanted) && svk_is_direct(saved, wanted);
        pairing->summary_end = to->fields[target].summary ? i + 1 : pairing->summary_end;
    }
    for (size_t i = 0; from != to && i < to->field_count; i++) {
        size_t source = pairing->sources[i];
        pairing->lacking[i] =
            source == SVK_NONE || !covers(p, &from->fields[source], &to->fields[i]);
        pairing->overwrites &= !pairing->lacking[i];
        if (source == SVK_NONE && !to->fields[i].when_count && !to->is_table_row &&
            from->extras == SVK_NONE) {
            pairing->defaults_memory += to->fields[i].node->default_memory;
        }
        /* The field may be among the saved extras, which a summary would not get as far as. */
        bool hidden = from->extras != SVK_NONE && pass->mode.summary && to->fields[i].summary;
        if (source == SVK_NONE && (hidden || (to->is_tuple && !pass->mode.upgrading))) {
            return false;
        }
    }
    return true;
}

static bool pair_records(svk_pairings *pairings, const svk_node *from, svk_pairing *pairing) {
    const svk_env *env = pairings->pass->env;
    record_pair p = {from, pairing->to, false, NULL};
    pairing->targets = svk_arena_take(env, &pairings->arena, from->field_count, sizeof(size_t));
    pairing->sources = svk_arena_take(env, &pairings->arena, p.to->field_count, sizeof(size_t));
    pairing->lacking = svk_arena_take(env, &pairings->arena, p.to->field_count, sizeof(bool));
    if (!pairing->targets || !pairing->sources || !pairing->lacking || !pair_tags(pairings, &p)) {
        return false;
    }
    pairing->converts =
        from->is_tuple != p.to->is_tuple || !pair_fields(pairings->pass, &p, pairing);
    return true;
}

static svk_pairing *add_pairing(svk_pairings *pairings, const svk_node *from, const svk_node *to,
                                bool as_entry) {
    const svk_env *env = pairings->pass->env;
    if (!pairings->by_node) {
        pairings->by_node = (svk_pairing **)svk_arena_take(
            env, &pairings->arena, svk_plan_size(pairings->file), sizeof(svk_pairing *));
    }
    svk_pairing *pairing = svk_arena_take(env, &pairings->arena, 1, sizeof *pairing);
    if (!pairings->by_node || !pairing) {
        return NULL;
    }
    *pairing =
        (svk_pairing){.next = pairings->by_node[from->number], .to = to, .as_entry = as_entry};
    if (from->names ? !pair_names(pairings, from, pairing)
                    : !pair_records(pairings, from, pairing)) {
        return NULL;
    }
    pairings->by_node[from->number] = pairing;
    return pairing;
}

const svk_pairing *svk_pair_nodes(svk_pairings *pairings, const svk_node *from, const svk_node *to,
                                  bool as_entry) {
    const svk_pairing *pairing = pairings->by_node ? pairings->by_node[from->number] : NULL;
    while (pairing && (pairing->to != to || pairing->as_entry != as_entry)) {
        pairing = pairing->next;
    }
    pairing = pairing ? pairing : add_pairing(pairings, from, to, as_entry);
    if (!pairing) {
        (void)svk_no_memory(pairings->pass->result);
    }
    return pairing;
}

/* Whether the file's schema shows that these values have no name which the game lacks. In doubt, as
 * for a type that holds itself, it says no. `*known` is true at the start. False without memory. */
static bool check_names_known(svk_pairings *pairings, const svk_node *from, const svk_node *to,
                              bool as_entry, size_t depth, bool *known) {
    from = svk_written_as(from);
    to = svk_written_as(to);
    if (!svk_is_direct(from, to) || from->is_map != to->is_map ||
        depth > pairings->pass->env->limits.depth) {
        *known = false;
        return true;
    }
    if (to->kind == SVK_SEQUENCE) {
        return check_names_known(pairings, from->element, to->element, to->is_map, depth + 1,
                                 known);
    }
    if (!to->names && to->kind != SVK_RECORD) {
        return true;
    }
    svk_pairing *pairing = svk_unconst(svk_pair_nodes(pairings, from, to, as_entry));
    if (!pairing) {
        return false;
    }
    if (!pairing->names_searched) {
        bool all = !pairing->converts && from->extras == SVK_NONE;
        pairing->names_searched = true;
        for (size_t i = 0; from->names && i < from->names->count; i++) {
            all = all && pairing->known[i];
        }
        for (size_t i = 0; all && i < from->field_count; i++) {
            size_t target = pairing->targets[i];
            if (target < SVK_DROPPED &&
                !check_names_known(pairings, from->fields[i].node, to->fields[target].node, false,
                                   depth + 1, &all)) {
                return false;
            }
        }
        pairing->all_names_known = all;
    }
    *known = pairing->all_names_known;
    return true;
}

bool svk_find_route(svk_pairings *pairings, const svk_node *from, const svk_node *to,
                    svk_route *route) {
    *route = (svk_route){.converts = !svk_is_direct(from, svk_saved_as(to))};
    if (route->converts) {
        return true;
    }
    /* Columns cannot leave an element out, so a list that may have to goes by way of values. */
    bool known = true;
    if (to->skips_unknown && !check_names_known(pairings, from, to, false, 0, &known)) {
        return false;
    }
    if (!known) {
        route->converts = true;
        return true;
    }
    bool lists = to->kind == SVK_SEQUENCE;
    const svk_node *saved = lists ? from->element : from;
    const svk_node *wanted = lists ? to->element : to;
    if (saved->kind == SVK_RECORD && wanted->kind == SVK_RECORD && from->is_map == to->is_map) {
        const svk_pairing *pairing = svk_pair_nodes(pairings, saved, wanted, to->is_map);
        if (!pairing) {
            return false;
        }
        route->pairing = pairing->converts ? NULL : pairing;
    }
    if (!lists) {
        route->converts = to->kind == SVK_RECORD && !route->pairing;
        return true;
    }
    if (from->is_short_array) {
        route->converts = to->length != from->length || to->held.placement != SVK_IN_PLACE;
    }
    route->converts |= (from->is_map || to->is_map) && !route->pairing;
    return true;
}
