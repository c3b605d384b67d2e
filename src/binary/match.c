#include "binary/match.h"

#include "state/unnamed.h"

bool svk_is_direct(const svk_node *from, const svk_node *to) {
    if (from->kind == SVK_INT || from->kind == SVK_UINT) {
        return svk_is_number(to);
    }
    return from->kind == to->kind && (from->kind != SVK_REAL || from->size <= to->size);
}

static bool match_names(svk_pass *pass, svk_arena *arena, const svk_node *from, svk_match *match) {
    const svk_names *names = from->names;
    match->values = svk_arena_take(pass->env, arena, names->count, sizeof *match->values);
    match->known = svk_arena_take(pass->env, arena, names->count, sizeof *match->known);
    match->identical = true;
    for (size_t i = 0; match->values && match->known && i < names->count; i++) {
        size_t position = svk_name_by_text(pass->env, match->to->names, names->rows[i].text);
        if (position != SVK_NONE) {
            match->known[i] = true;
            match->values[i] = match->to->names->rows[position].value;
        } else {
            match->known[i] =
                svk_unnamed_parse(pass, match->to, names->rows[i].text, &match->values[i]);
        }
        match->identical &= match->known[i] && match->values[i] == names->rows[i].value;
    }
    return match->values && match->known;
}

/* One record against another. `tags` is set if the file's tag is the game's and has names. */
typedef struct pairing {
    const svk_node *from, *to;
    bool same_tag;
    const svk_match *tags;
} pairing;

/* The game's value for a value of the file's tag, if it has one. */
static bool map_tag(const pairing *p, uint64_t saved, uint64_t *value) {
    bool named = p->tags && saved < p->from->fields[p->from->tag].node->names->count;
    *value = named ? p->tags->values[saved] : saved;
    return !p->tags || (named && p->tags->known[saved]);
}

/* Narrows the game's first field with a key to the one for every row that has the saved field.
 * False if there is no one such field. */
static bool choose_variant(const pairing *p, const svk_field *saved, size_t *target) {
    size_t first = *target;
    bool chosen = false;
    if (!p->to->fields[first].when_count) {
        return true;
    }
    for (size_t i = 0; p->same_tag && i < saved->when_count; i++) {
        uint64_t value = 0;
        if (map_tag(p, saved->when[i], &value)) {
            size_t field = svk_find_variant(p->to, first, value);
            if (field == SVK_NONE || (chosen && field != *target)) {
                return false;
            }
            *target = field;
            chosen = true;
        }
    }
    /* If no name is known, any row that has the field fails at its tag. */
    *target = chosen ? *target : SVK_DROPPED;
    return p->same_tag && saved->when_count;
}

/* Whether every row that needs the game's field has the saved one. */
static bool covers(const pairing *p, const svk_field *saved, const svk_field *wanted) {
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

/* Gives the file's field its target, or says that the record must be bridged. */
static bool aim_field(const svk_pass *pass, const pairing *p, size_t field, svk_match *match) {
    const svk_node *from = p->from;
    const svk_node *to = p->to;
    size_t *target = &match->targets[field];
    *target = field;
    if (from == to || from->is_tuple || (match->as_entry && !field)) {
        return field < to->field_count;
    }
    if (field == from->extras) {
        /* Otherwise a key among the saved extras may be one that the game now knows. */
        *target = to->extras;
        return to->extras != SVK_NONE && to->keys.index.count == from->keys.index.count;
    }
    if (!svk_find_key(pass->env, to, from->fields[field].key, target)) {
        *target = SVK_UNKNOWN;
        return to->extras == SVK_NONE;
    }
    if (*target == SVK_NONE) {
        *target = SVK_DROPPED;
        return true;
    }
    return choose_variant(p, &from->fields[field], target);
}

static bool pair_tags(svk_pass *pass, svk_matches *matches, const svk_plan *file, pairing *p) {
    size_t target = SVK_NONE;
    if (p->from->tag == SVK_NONE || p->to->tag == SVK_NONE) {
        return true;
    }
    const svk_node *saved = p->from->fields[p->from->tag].node;
    const svk_node *wanted = p->to->fields[p->to->tag].node;
    (void)svk_find_key(pass->env, p->to, p->from->fields[p->from->tag].key, &target);
    p->same_tag = target == p->to->tag && saved->kind == wanted->kind &&
                  (saved->names || saved->size == wanted->size);
    if (p->same_tag && saved->names) {
        p->tags = svk_match_nodes(pass, matches, file, saved, wanted, false);
        return p->tags != NULL;
    }
    return true;
}

static bool pair_fields(const svk_pass *pass, const pairing *p, svk_match *match) {
    const svk_node *from = p->from;
    const svk_node *to = p->to;
    match->overwrites = to->solid;
    for (size_t i = 0; i < to->field_count; i++) {
        match->sources[i] = SVK_NONE;
    }
    for (size_t i = 0; i < from->field_count; i++) {
        if (!aim_field(pass, p, i, match)) {
            return false;
        }
        size_t target = match->targets[i];
        if (target >= SVK_DROPPED) {
            continue;
        }
        const svk_node *saved = from->fields[i].node;
        const svk_node *wanted = to->fields[target].node;
        /* The tag must be read as a column, to pick the variants' rows; a key, to stay a key. */
        bool vital = i == from->tag || (match->as_entry && !i);
        if (match->sources[target] != SVK_NONE || (vital && !svk_is_direct(saved, wanted))) {
            return false;
        }
        match->sources[target] = i;
        match->overwrites &= svk_is_number(wanted) && svk_is_direct(saved, wanted);
        match->summary_end = target < pass->plan->summary_count ? i + 1 : match->summary_end;
    }
    for (size_t i = 0; from != to && i < to->field_count; i++) {
        size_t source = match->sources[i];
        match->lacking[i] = source == SVK_NONE || !covers(p, &from->fields[source], &to->fields[i]);
        match->overwrites &= !match->lacking[i];
        if (source == SVK_NONE && !to->fields[i].when_count && !to->is_table_row) {
            match->defaults_memory += to->fields[i].node->default_memory;
        }
        if (source == SVK_NONE &&
            (from->extras != SVK_NONE || (to->is_tuple && !pass->upgrading))) {
            return false;
        }
    }
    return true;
}

static bool match_records(svk_pass *pass, svk_matches *matches, const svk_plan *file,
                          const svk_node *from, svk_match *match) {
    pairing p = {from, match->to, false, NULL};
    match->targets = svk_arena_take(pass->env, &matches->arena, from->field_count, sizeof(size_t));
    match->sources = svk_arena_take(pass->env, &matches->arena, p.to->field_count, sizeof(size_t));
    match->lacking = svk_arena_take(pass->env, &matches->arena, p.to->field_count, sizeof(bool));
    if (!match->targets || !match->sources || !match->lacking ||
        !pair_tags(pass, matches, file, &p)) {
        return false;
    }
    match->bridged = from->is_tuple != p.to->is_tuple || !pair_fields(pass, &p, match);
    match->overwrites &= !match->bridged;
    return true;
}

const svk_match *svk_match_nodes(svk_pass *pass, svk_matches *matches, const svk_plan *file,
                                 const svk_node *from, const svk_node *to, bool as_entry) {
    if (!matches->by_node) {
        matches->by_node =
            svk_arena_take(pass->env, &matches->arena, svk_plan_size(file), sizeof(svk_match *));
    }
    svk_match *match = matches->by_node ? matches->by_node[from->number] : NULL;
    for (; match; match = match->next) {
        if (match->to == to && match->as_entry == as_entry) {
            return match;
        }
    }
    match = matches->by_node ? svk_arena_take(pass->env, &matches->arena, 1, sizeof *match) : NULL;
    if (match) {
        match->to = to;
        match->as_entry = as_entry;
    }
    if (!match || !(from->names ? match_names(pass, &matches->arena, from, match)
                                : match_records(pass, matches, file, from, match))) {
        (void)svk_no_memory(pass->result);
        return NULL;
    }
    match->next = matches->by_node[from->number];
    matches->by_node[from->number] = match;
    return match;
}

bool svk_find_route(svk_pass *pass, svk_matches *matches, const svk_plan *file,
                    const svk_node *from, const svk_node *to, svk_route *route) {
    *route = (svk_route){.converts = !svk_is_direct(from, svk_saved_as(to))};
    if (route->converts) {
        return true;
    }
    bool lists = to->kind == SVK_SEQUENCE;
    const svk_node *saved = lists ? from->element : from;
    const svk_node *wanted = lists ? to->element : to;
    if (saved->kind == SVK_RECORD && wanted->kind == SVK_RECORD && from->is_map == to->is_map) {
        const svk_match *match = svk_match_nodes(pass, matches, file, saved, wanted, to->is_map);
        if (!match) {
            return false;
        }
        route->match = match->bridged ? NULL : match;
    }
    if (!lists) {
        route->converts = to->kind == SVK_RECORD && !route->match;
        return true;
    }
    route->migrates = from != to && pass->migrating && pass->migrating[to->number];
    if (from->spread) {
        route->converts =
            to->storage != SVK_FIXED || to->capacity != from->capacity || route->migrates;
    }
    route->converts |= (from->is_map || to->is_map) && !route->match;
    return true;
}
