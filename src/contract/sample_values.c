/* Makes up the value of a save from an imported plan.
 *
 * Every place in the save has a turn, which grows with the round and with the place's position in
 * the lists around it. An enum shows the name whose turn it is, so each place that holds a type
 * gets all of its names and variants, whatever other places hold that type too. */
#include "contract/samples.h"

#include "state/scalars.h"

enum {
    SAMPLE_NESTING = 2,     /* How often a type is filled within itself. */
    SAMPLE_COPIES = 64,     /* Of one place, beyond which its lists have a single element. */
    SAMPLE_FILLED = 50000,  /* Values, beyond which all lists are empty. */
    SAMPLE_LONGEST = 1024,  /* Elements of a list. */
    SAMPLE_FULLEST = 512,   /* Bytes or elements, over all copies of a place, to fill a capacity. */
    SAMPLE_BLOB_SIZE = 12,  /* Bytes of a blob whose length varies. */
    SAMPLE_REAL_SCALES = 40 /* Powers of two that are tried, to bring a real into its range. */
};

typedef struct sample_place {
    uint64_t turn;
    uint64_t copies; /* How many values of this place one sample has, given the lists around it. */
    uint64_t rarity; /* The variants around it exist in one turn out of this many. */
    bool bare;       /* Lists are empty here, and optionals other than text null. */
    /* The keys that lead from here to the focus: "" within it, and NULL if it is elsewhere. */
    const char *to_focus;
} sample_place;

/* What is kept for each node. */
typedef struct sample_tally {
    size_t nesting; /* How many values of the node are being made, one within another. */
    /* For a record that is its own `identity`. */
    uint64_t first_id, ids_tried; /* As nth_key counts them. */
    svk_buffer ids;               /* The svk_value of each id that was given. */
} sample_tally;

typedef struct sample_link {
    svk_value *value;
    size_t identity;
} sample_link;

typedef struct sample_maker {
    const svk_env *env;
    svk_numbers numbers;
    bool is_full;
    const svk_focus *focus;
    svk_coverage *coverage;
    svk_arena *arena;
    sample_tally *tallies;
    svk_buffer links; /* sample_link: references, which get their ids at the end. */
    uint64_t serial;
    size_t filled, depth;
    bool failed; /* For want of memory. */
} sample_maker;

/* False if the value needs an id and none is left, or without memory. */
static bool make_sample(sample_maker *m, const svk_node *node, sample_place place, svk_value *out);

/* ---- The focus ---- */

static bool is_focused(const sample_maker *m, sample_place place, const svk_node *node) {
    return place.to_focus && !*place.to_focus && m->focus->node == node;
}

static bool is_varied(const sample_maker *m, sample_place place) {
    return is_focused(m, place, NULL);
}

/* A place's `to_focus` within one of its keys. */
static const char *to_focus_within(const sample_maker *m, sample_place place, svk_text key) {
    if (is_varied(m, place)) {
        return "";
    }
    if (!place.to_focus || strncmp(place.to_focus, key.data, key.length) != 0) {
        return NULL;
    }
    const char *rest = place.to_focus + key.length;
    if (*rest == '.') {
        return rest + 1;
    }
    return *rest ? NULL : rest;
}

/* ---- Leaves ---- */

/* Which of `count` things it is this place's turn to show. */
static size_t choose_in_turn(sample_maker *m, sample_place place, size_t count) {
    uint64_t rounds = (count * place.rarity + place.copies - 1) / place.copies;
    if (!place.bare && rounds > m->coverage->rounds) {
        m->coverage->rounds = rounds < UINT32_MAX ? (size_t)rounds : UINT32_MAX;
    }
    return (size_t)(place.turn % count);
}

static svk_value number_value(const svk_node *node, svk_scalar number) {
    if (node->kind == SVK_REAL) {
        return (svk_value){SVK_VALUE_REAL, .count = node->size, .bits = number.u};
    }
    svk_whole whole = svk_whole_of(number.u, node->kind == SVK_INT);
    return (svk_value){SVK_VALUE_WHOLE, whole.negative, .bits = whole.magnitude};
}

/* Counts from 1 if the range has that, and goes round it. */
static svk_scalar nth_integer(const svk_node *node, uint64_t n) {
    uint64_t span = node->high.u - node->low.u;
    uint64_t offset = n + (svk_in_range(node, (svk_scalar){1}) ? 1 - node->low.u : 0);
    return (svk_scalar){node->low.u + (span == UINT64_MAX ? offset : offset % (span + 1))};
}

/* n + 1.25, halved or doubled until it is in range; or else some way through the range. */
static svk_scalar nth_real(const svk_node *node, uint64_t n) {
    uint64_t twice = UINT64_C(1) << (node->size == sizeof(float) ? 23 : 52);
    uint64_t bits = svk_real_from_whole(false, 4 * n + 5, node->size) - 2 * twice;
    for (uint64_t i = 0; i < UINT64_C(4) * SAMPLE_REAL_SCALES; i++) {
        svk_scalar real = {i % 2 ? bits + i / 4 * twice : bits - i / 4 * twice};
        real.u |= i % 4 < 2 ? 0 : svk_real_sign_bit(node->size);
        if (!node->ranged || svk_in_range(node, real)) {
            return real;
        }
    }
    uint64_t rank = node->low_rank + node->rank_span / 64 * (n % 63 + 1);
    return (svk_scalar){rank >> 63 ? (0 - rank) | svk_real_sign_bit(node->size) : rank};
}

bool svk_stated_end(const svk_node *node, svk_numbers numbers, svk_scalar *end) {
    svk_node natural = {.kind = node->kind, .size = node->size};
    svk_set_natural_bounds(&natural);
    if (numbers == SVK_LOWEST_NUMBERS) { /* Zero is left out, as a step may divide by it. */
        *end = node->low;
        return end->u != natural.low.u && end->u != 0 && !svk_is_below_range(node, (svk_scalar){0});
    }
    *end = node->high;
    bool wants_top = numbers == SVK_LARGE_NUMBERS || numbers == SVK_HIGHEST_NUMBERS;
    return wants_top && end->u != natural.high.u;
}

static svk_scalar nearest_to_one(const svk_node *node) {
    svk_scalar one = {node->kind == SVK_REAL ? svk_real_from_whole(false, 1, node->size) : 1};
    if (!node->ranged || svk_in_range(node, one)) {
        return one;
    }
    return svk_is_below_range(node, one) ? node->low : node->high;
}

static svk_scalar sample_number(sample_maker *m, const svk_node *node, sample_place place) {
    uint64_t n = m->serial++;
    svk_scalar end;
    if (is_focused(m, place, node)) {
        return m->focus->number;
    }
    if (svk_stated_end(node, m->numbers, &end)) {
        return end;
    }
    if (m->numbers != SVK_DISTINCT_NUMBERS && m->numbers != SVK_LARGE_NUMBERS) {
        return nearest_to_one(node);
    }
    svk_scalar (*nth)(const svk_node *, uint64_t) = node->kind == SVK_REAL ? nth_real : nth_integer;
    /* A value that is lost must not look like one that is kept. */
    if (nth(node, n).u == node->initial.u) {
        n = m->serial++;
    }
    return nth(node, n + is_varied(m, place));
}

static svk_value kept_text(sample_maker *m, const char *text, size_t length) {
    const char *copy = svk_arena_text(m->env, m->arena, text, length);
    m->failed |= !copy;
    return svk_text_value(copy ? (svk_text){copy, length} : svk_text_of(""));
}

/* Such as "text7", or as much of its end as fits. */
static svk_value nth_text(sample_maker *m, const svk_node *node, uint64_t n) {
    char text[SVK_NUMBER_ROOM + 4] = "text";
    size_t length = (size_t)(svk_write_uint(text + 4, n + 1) - text);
    size_t kept = node->held.capacity ? svk_min(length, node->held.capacity - 1) : length;
    return kept_text(m, text + length - kept, kept);
}

/* Whether a text or a list with this capacity, which is 0 for none, is to be filled to it. */
static bool fills_capacity(const sample_maker *m, sample_place place, size_t capacity) {
    return m->is_full && !place.bare && capacity && capacity <= SAMPLE_FULLEST / place.copies;
}

/* The text, cut or padded to a length. */
static svk_value text_of_length(sample_maker *m, svk_value text, size_t length) {
    char padded[SVK_LONGEST_FOCUS];
    memset(padded, 'x', length);
    memcpy(padded, text.data, svk_min(text.count, length));
    return kept_text(m, padded, length);
}

static svk_value sample_text(sample_maker *m, const svk_node *node, sample_place place) {
    svk_value text = nth_text(m, node, m->serial++ + is_varied(m, place));
    if (is_focused(m, place, node)) {
        return text_of_length(m, text, m->focus->length);
    }
    if (m->numbers == SVK_SMALL_NUMBERS && node->initial_text) {
        return svk_text_value(svk_text_of(node->initial_text));
    }
    if (fills_capacity(m, place, node->held.capacity)) {
        return text_of_length(m, text, node->held.capacity - 1);
    }
    return text;
}

static bool make_blob(sample_maker *m, const svk_node *node, svk_value *out) {
    size_t most = node->held.capacity ? node->held.capacity : SIZE_MAX;
    size_t size = node->length ? node->length : svk_min(most, SAMPLE_BLOB_SIZE);
    unsigned char *bytes = svk_arena_take(m->env, m->arena, size, 1);
    m->failed |= !bytes;
    m->serial++;
    for (size_t i = 0; bytes && i < size; i++) {
        bytes[i] = (unsigned char)(m->serial + i);
    }
    m->coverage->values += size / sizeof *out;
    *out = (svk_value){SVK_VALUE_BYTES, .count = size, .data = (const char *)bytes};
    return !m->failed;
}

static bool make_container(sample_maker *m, svk_value_kind kind, size_t count, svk_value *out) {
    m->failed |= !svk_value_make(m->env, m->arena, kind, count, out);
    return !m->failed;
}

static bool make_flags(sample_maker *m, const svk_names *names, svk_value *out) {
    if (!make_container(m, SVK_VALUE_LIST, names->count, out)) {
        return false;
    }
    for (size_t i = 0; i < names->count; i++) {
        out->items[i] = svk_text_value(names->rows[i].text);
    }
    return true;
}

/* ---- Ids and the keys of maps, which must not repeat ---- */

static uint64_t count_of_keys(const svk_node *node) {
    if (node->names) {
        return node->names->count;
    }
    if (node->kind != SVK_TEXT) {
        return node->high.u - node->low.u + (node->high.u - node->low.u < UINT64_MAX);
    }
    uint64_t count = 1;
    for (size_t i = 1; i < (node->held.capacity ? svk_min(node->held.capacity, 10) : 10); i++) {
        count *= 10;
    }
    return count;
}

static svk_value nth_key(sample_maker *m, const svk_node *node, uint64_t n) {
    if (node->names) {
        return svk_text_value(node->names->rows[n % node->names->count].text);
    }
    return node->kind == SVK_TEXT ? nth_text(m, node, n) : number_value(node, nth_integer(node, n));
}

static svk_value key_as_text(sample_maker *m, svk_value key) {
    svk_number_room room;
    svk_value spelled = svk_value_spelled(&key, &room);
    return kept_text(m, spelled.data, spelled.count);
}

static svk_value id_of_row(sample_maker *m, const svk_node *node, svk_text id) {
    size_t name = node->names ? svk_match_name(m->env, node->names, id) : SVK_NONE;
    if (!svk_is_number(node)) {
        return svk_text_value(name == SVK_NONE ? id : node->names->rows[name].text);
    }
    char digits[24 + SVK_NUMBER_PADDING] = "";
    svk_whole whole = {0};
    memcpy(digits, id.data, svk_min(id.length, 23));
    (void)svk_read_whole(digits, &whole);
    return (svk_value){SVK_VALUE_WHOLE, whole.negative, .bits = whole.magnitude};
}

/* False if the tables' rows and the records so far have taken them all. */
static bool take_id(sample_maker *m, const svk_node *record, sample_place place, svk_value *id) {
    const svk_node *node = svk_written_as(record->fields[record->id].node);
    sample_tally *tally = &m->tallies[record->identity];
    if (node->names && !tally->ids_tried) {
        tally->first_id = choose_in_turn(m, place, node->names->count);
    }
    while (!m->failed && tally->ids_tried < count_of_keys(node)) {
        *id = nth_key(m, node, tally->first_id + tally->ids_tried++);
        svk_value text = key_as_text(m, *id);
        if (svk_words_find(m->env, &record->row_ids, svk_value_text(&text)) == SVK_NONE) {
            return true;
        }
    }
    m->coverage->cut |= !place.bare;
    return false;
}

/* How many records a list may have: half the ids that are left, so that later lists get some. */
static uint64_t share_of_ids(const sample_maker *m, const svk_node *element) {
    const svk_node *record = element->kind == SVK_OPTIONAL ? element->element : element;
    if (record->kind != SVK_RECORD || record->id == SVK_NONE) {
        return UINT64_MAX;
    }
    uint64_t count = count_of_keys(svk_written_as(record->fields[record->id].node));
    uint64_t left = count - m->tallies[record->identity].ids_tried;
    return left < 2 ? 1 : left / 2;
}

/* ---- Records ---- */

/* How many values the variants mention, and in `*value` the nth of them. */
static size_t mentioned_tags(const svk_node *record, size_t n, uint64_t *value) {
    size_t count = 0;
    for (size_t i = 0; i < record->field_count; i++) {
        for (size_t j = 0; j < record->fields[i].when_count; j++) {
            *value = count++ == n ? record->fields[i].when[j] : *value;
        }
    }
    return count;
}

/* Makes the tag, and gives its value as `when` has it. `place` becomes that of its variant. */
static uint64_t make_tag(sample_maker *m, const svk_node *record, sample_place *place,
                         svk_value *out) {
    const svk_node *node = record->fields[record->tag].node;
    uint64_t tag = 0;
    size_t count = node->names ? node->names->count : mentioned_tags(record, SVK_NONE, &tag);
    size_t chosen = choose_in_turn(m, *place, count = svk_max(count, 1));
    place->turn /= count;
    place->rarity *= place->rarity < UINT32_MAX ? count : 1;
    if (node->names) {
        *out = svk_text_value(node->names->rows[chosen].text);
        return node->names->rows[chosen].value;
    }
    (void)mentioned_tags(record, chosen, &tag);
    *out = node->kind == SVK_BOOL
               ? (svk_value){SVK_VALUE_BOOL, .bits = tag}
               : number_value(
                     node,
                     (svk_scalar){node->kind == SVK_INT ? svk_sign_extend(tag, node->size) : tag});
    return tag;
}

/* One record. A map gives the value of its first field, and a table that of its id. */
typedef struct sample_record {
    const svk_node *node;
    size_t given; /* The field whose value is in `value`, or SVK_NONE. */
    svk_value value;
} sample_record;

static uint64_t tag_of_value(const svk_node *node, const svk_value *value) {
    if (!node->names) {
        return (value->negative ? 0 - value->bits : value->bits) & svk_width_mask(node->size);
    }
    for (size_t i = 0; i < node->names->count; i++) {
        if (svk_text_equal(node->names->rows[i].text, svk_value_text(value))) {
            return node->names->rows[i].value;
        }
    }
    return 0;
}

static bool make_record(sample_maker *m, sample_record made, sample_place place, svk_value *out) {
    const svk_node *record = made.node;
    svk_value id = made.value;
    if ((record->id != SVK_NONE && record->id != made.given && !take_id(m, record, place, &id)) ||
        !make_container(m, record->is_tuple ? SVK_VALUE_LIST : SVK_VALUE_OBJECT,
                        record->field_count, out)) {
        return false;
    }
    sample_place variant = place;
    uint64_t tag = 0;
    out->count = 0;
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (i == record->extras || svk_is_kept_key(field->key) || !svk_exists_under(field, tag)) {
            continue;
        }
        svk_value *value = &out->items[out->count];
        if (!record->is_tuple) {
            out->items[2 * out->count] = svk_text_value(field->key);
            value = svk_member_at(out, out->count);
        }
        out->count++;
        sample_place inner = field->when_count ? variant : place;
        inner.turn += field->node->kind == SVK_ENUM ? i : 0; /* So that two of one type differ. */
        if (!record->is_tuple || made.given != 0) { /* A map of plain values adds no key. */
            inner.to_focus = to_focus_within(m, place, field->key);
        }
        if (i == made.given || i == record->id) {
            *value = i == made.given ? made.value : id;
            tag = i == record->tag ? tag_of_value(field->node, value) : tag;
        } else if (i == record->tag) {
            tag = make_tag(m, record, &variant, value);
        } else if (!make_sample(m, field->node, inner, value)) {
            return false;
        }
    }
    m->failed |= record->id != SVK_NONE &&
                 !svk_buffer_append(m->env, &m->tallies[record->identity].ids, &id, sizeof id);
    return !m->failed;
}

/* ---- Lists, maps and tables ---- */

/* How many values it takes to show each name of the enums that they hold outside any list. */
static size_t count_of_names(const svk_node *node) {
    node = node->kind == SVK_OPTIONAL && node->element->kind == SVK_ENUM ? node->element : node;
    size_t count = node->kind == SVK_ENUM ? node->names->count : 0;
    uint64_t unused = 0;
    if (node->kind == SVK_RECORD && node->tag != SVK_NONE) {
        count = mentioned_tags(node, SVK_NONE, &unused);
    }
    for (size_t i = 0; i < node->field_count; i++) {
        count = svk_max(count, count_of_names(node->fields[i].node));
    }
    return count;
}

/* How many of a sequence's elements are filled. Any others are bare. */
static size_t count_to_fill(const sample_maker *m, const svk_node *list, sample_place place) {
    if (list->is_game_table) {
        return svk_min(list->row_ids.index.count, SAMPLE_LONGEST);
    }
    size_t capacity = list->length ? list->length : list->held.capacity;
    size_t wanted = place.copies > SAMPLE_COPIES ? 1 : svk_max(count_of_names(list->element), 2);
    wanted = svk_min(svk_min(wanted, SAMPLE_LONGEST), m->env->limits.count);
    uint64_t ids = list->length ? UINT64_MAX : share_of_ids(m, list->element);
    wanted = ids < wanted ? (size_t)ids : wanted;
    if (list->is_map) {
        uint64_t keys = count_of_keys(svk_written_as(list->element->fields[0].node));
        wanted = keys < wanted ? (size_t)keys : wanted;
    }
    return place.bare ? 0 : svk_min(wanted, capacity ? capacity : SIZE_MAX);
}

/* `key` is followed by the entry's value. */
static bool make_entry(sample_maker *m, const svk_node *record, sample_place place,
                       svk_value *key) {
    const svk_node *node = svk_written_as(record->fields[0].node);
    sample_record entry = {record, 0, nth_key(m, node, place.turn)};
    svk_value *value = key + 1;
    if (node->names) {
        (void)choose_in_turn(m, place, node->names->count);
    }
    if ((record->id == 0 && !take_id(m, record, place, &entry.value)) ||
        !make_record(m, entry, place, value)) {
        return false;
    }
    *key = key_as_text(m, entry.value);
    if (record->is_tuple) {
        sample_link *links = (sample_link *)(void *)m->links.data;
        size_t count = m->links.size / sizeof *links;
        if (count && links[count - 1].value == &value->items[1]) {
            links[count - 1].value = value;
        }
        *value = value->items[1];
    } else {
        value->items += 2;
        value->count--;
    }
    return !m->failed;
}

static bool make_element(sample_maker *m, const svk_node *list, sample_place place, size_t index,
                         svk_value *out) {
    const svk_node *node = list->element;
    if (list->is_map) {
        return make_entry(m, node, place, &out->items[2 * index]);
    }
    if (!list->is_game_table) {
        return make_sample(m, node, place, &out->items[index]);
    }
    svk_value id = id_of_row(m, svk_written_as(node->fields[node->id].node),
                             svk_words_at(&list->row_ids, index));
    return make_record(m, (sample_record){node, node->id, id}, place, &out->items[index]);
}

static bool make_sequence(sample_maker *m, const svk_node *list, sample_place place,
                          svk_value *out) {
    size_t filled = count_to_fill(m, list, place);
    size_t count = svk_max(list->length, filled);
    if (list->is_game_table) {
        count = list->row_ids.index.count;
    } else if (is_focused(m, place, list) && !place.bare) {
        count = m->focus->length;
        filled = svk_min(filled, count);
    } else if (!list->is_map && fills_capacity(m, place, list->held.capacity)) {
        count = list->held.capacity;
    }
    if (!make_container(m, list->is_map ? SVK_VALUE_OBJECT : SVK_VALUE_LIST, count, out)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        sample_place inner = {place.turn * filled + i, place.copies * svk_max(filled, 1),
                              place.rarity, place.bare || i >= filled, place.to_focus};
        if (!make_element(m, list, inner, i, out)) {
            out->count = i;
            return !m->failed && !list->length && !list->is_game_table;
        }
    }
    return true;
}

/* ---- Any value ---- */

static bool make_optional(sample_maker *m, const svk_node *node, sample_place place,
                          svk_value *out) {
    /* Many a game's text is never NULL, though its table cannot say so, and a step may rely on it.
     */
    bool is_left_out = place.bare && svk_written_as(node)->kind != SVK_TEXT;
    if (is_left_out || !make_sample(m, node->element, place, out)) {
        *out = (svk_value){0};
    }
    return !m->failed;
}

static bool make_by_kind(sample_maker *m, const svk_node *node, sample_place place,
                         svk_value *out) {
    *out = (svk_value){0};
    switch (node->kind) {
    case SVK_BOOL:
        place.turn += is_varied(m, place);
        *out = (svk_value){SVK_VALUE_BOOL, .bits = choose_in_turn(m, place, 2) == node->initial.u};
        break;
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
        *out = number_value(node, sample_number(m, node, place));
        break;
    case SVK_ENUM:
        place.turn += is_varied(m, place);
        *out = nth_key(m, node, choose_in_turn(m, place, node->names->count));
        break;
    case SVK_FLAGS:
        return make_flags(m, node->names, out);
    case SVK_TEXT:
        *out = sample_text(m, node, place);
        break;
    case SVK_BLOB:
        return make_blob(m, node, out);
    case SVK_REF:
        m->failed |= !svk_buffer_append(
            m->env, &m->links, &(sample_link){out, node->element->identity}, sizeof(sample_link));
        break;
    case SVK_RECORD:
        return make_record(m, (sample_record){.node = node, .given = SVK_NONE}, place, out);
    case SVK_SEQUENCE:
        return make_sequence(m, node, place, out);
    case SVK_OPTIONAL:
        return make_optional(m, node, place, out);
    case SVK_AREAS: /* Each area type has samples of its own. */
        return make_container(m, SVK_VALUE_OBJECT, 0, out);
    case SVK_PROXY:
    case SVK_EXTRAS:
    case SVK_UPGRADE:
        break;
    }
    return !m->failed;
}

static bool make_sample(sample_maker *m, const svk_node *node, sample_place place, svk_value *out) {
    sample_tally *tally = &m->tallies[node->number];
    m->coverage->values++;
    if (!place.bare && (++m->filled > SAMPLE_FILLED || m->depth >= m->env->limits.depth)) {
        m->coverage->cut = place.bare = true;
    }
    place.bare |= ++tally->nesting > SAMPLE_NESTING;
    m->depth++;
    bool made = make_by_kind(m, node, place, out);
    m->depth--;
    tally->nesting--;
    return made;
}

/* Each reference gets the next of its type's ids, or stays null if there is none. */
static void link_sample(const sample_maker *m) {
    const sample_link *links = (const sample_link *)(const void *)m->links.data;
    for (size_t i = 0; i < m->links.size / sizeof *links; i++) {
        const svk_buffer *ids = &m->tallies[links[i].identity].ids;
        size_t count = ids->size / sizeof(svk_value);
        if (count) {
            *links[i].value = ((const svk_value *)(const void *)ids->data)[(i + 1) % count];
        }
    }
}

bool svk_sample_value(const svk_plan *plan, svk_recipe recipe, svk_coverage *coverage,
                      svk_arena *arena, svk_value *root) {
    sample_maker m = {.env = plan->env,
                      .numbers = recipe.numbers,
                      .is_full = recipe.is_full,
                      .focus = recipe.focus,
                      .coverage = coverage,
                      .arena = arena};
    m.serial = recipe.round;
    m.tallies = svk_arena_take(m.env, arena, svk_plan_size(plan), sizeof *m.tallies);
    if (!m.tallies) {
        return false;
    }
    coverage->rounds = svk_max(coverage->rounds, 2);
    sample_place place = {.turn = recipe.round, .copies = 1, .rarity = 1};
    place.to_focus = recipe.focus ? recipe.focus->path : NULL;
    if (make_sample(&m, plan->root, place, root)) {
        link_sample(&m);
    } else {
        *root = (svk_value){.kind = SVK_VALUE_OBJECT};
        coverage->cut = true;
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_buffer_free(m.env, &m.tallies[i].ids);
    }
    svk_buffer_free(m.env, &m.links);
    return !m.failed;
}
