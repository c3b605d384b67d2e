/* Matching the fields of an old struct or tuple with those of a new one, as a load would. */
#include "contract/changes.h"

#include <stdio.h>

typedef struct svk_record_pair {
    svk_comparison *comparison;
    const svk_spot *place;
    const json_t *before, *after; /* Types. */
    const json_t *old_fields, *new_fields;
    size_t first;
    json_t *judged; /* Pairs of fields, which several values of the tag may have in common. */
} svk_record_pair;

static bool has_other_partner(svk_comparison *comparison, json_t *partners, const json_t *shape,
                              const json_t *other) {
    json_t *label = json_object_get(other, "type");
    const json_t *partner = json_object_get(partners, svk_json_text(shape, "type"));
    if (!partner) {
        svk_json_put(&comparison->failed, partners, svk_json_text(shape, "type"),
                     json_incref(label));
    }
    return partner && !json_equal(partner, label);
}

void svk_pair_ids(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                  const json_t *after) {
    const char *label = svk_json_text(before, "type");
    bool split = has_other_partner(comparison, comparison->became, before, after);
    bool merged = has_other_partner(comparison, comparison->was, after, before);
    if (split && json_object_get(comparison->linked, label)) {
        svk_breaking(comparison, place, "undo that",
                     "the type %s is now more than one, so references to it may dangle", label);
    } else if (merged && svk_marked_field(svk_shape_type(comparison->after, after), "id")) {
        svk_breaking(comparison, place, "undo that",
                     "more than one type is now %s, so their ids may clash",
                     svk_json_text(after, "type"));
    }
}

/* Whether an old shape holds records that references still point at. */
static bool holds_targets(svk_comparison *comparison, const json_t *shape, json_t *seen) {
    while (json_object_get(shape, "of")) {
        shape = json_object_get(shape, "of");
    }
    const json_t *type = svk_shape_type(comparison->before, shape);
    if (!svk_shape_is(shape, "record") || !svk_is_new_pair(comparison, seen, type, NULL)) {
        return false;
    }
    bool holds = json_object_get(comparison->linked, svk_json_text(shape, "type")) != NULL;
    const json_t *fields = json_object_get(type, "fields");
    for (size_t i = 0; !holds && i < json_array_size(fields); i++) {
        holds = holds_targets(comparison, json_array_get(fields, i), seen);
    }
    return holds;
}

static bool field_exists(const json_t *field, const json_t *tag) {
    const json_t *when = json_object_get(field, "when");
    return !when || svk_json_position(when, tag) != SVK_NONE;
}

static bool takes_key(const json_t *field, const json_t *key) {
    return !svk_shape_is(field, "extras") &&
           (json_equal(json_object_get(field, "key"), key) ||
            svk_json_position(json_object_get(field, "was"), key) != SVK_NONE);
}

static const json_t *field_for_key(const svk_record_pair *pair, const json_t *key,
                                   const json_t *tag) {
    for (size_t i = pair->first; i < json_array_size(pair->new_fields); i++) {
        const json_t *field = json_array_get(pair->new_fields, i);
        if (takes_key(field, key) && field_exists(field, tag)) {
            return field;
        }
    }
    return NULL;
}

static bool some_variant_takes(const svk_record_pair *pair, const json_t *key) {
    for (size_t i = pair->first; i < json_array_size(pair->new_fields); i++) {
        if (takes_key(json_array_get(pair->new_fields, i), key)) {
            return true;
        }
    }
    return false;
}

static bool drops_key(const json_t *type, const json_t *key) {
    return svk_json_position(json_object_get(type, "dropped"), key) != SVK_NONE;
}

/* The new field that gets an old one's value while the new tag is `tag`, or NULL. */
static const json_t *successor_of(const svk_record_pair *pair, size_t position, const json_t *tag) {
    const json_t *field = json_array_get(pair->old_fields, position);
    if (position < pair->first || svk_json_flag(pair->after, "tuple")) {
        return json_array_get(pair->new_fields, position);
    }
    if (!svk_shape_is(field, "extras")) {
        return field_for_key(pair, json_object_get(field, "key"), tag);
    }
    for (size_t i = 0; i < json_array_size(pair->new_fields); i++) {
        if (svk_shape_is(json_array_get(pair->new_fields, i), "extras")) {
            return json_array_get(pair->new_fields, i);
        }
    }
    return NULL;
}

static svk_spot place_of(const svk_record_pair *pair, const json_t *before, const json_t *after) {
    return (svk_spot){pair->place, svk_json_text(before ? before : after, "key"),
                      svk_json_text(after ? after : before, "key")};
}

static void judge_lost_field(const svk_record_pair *pair, const json_t *field) {
    svk_comparison *comparison = pair->comparison;
    svk_spot place = place_of(pair, field, NULL);
    json_t *seen = json_object();
    if (svk_shape_is(field, "extras") || svk_json_flag(pair->after, "tuple")) {
        svk_breaking(comparison, &place, "put it back", "the field is gone");
    } else if (some_variant_takes(pair, json_object_get(field, "key"))) {
        svk_breaking(comparison, &place, "put it back", "the field left one of its variants");
    } else if (!drops_key(pair->after, json_object_get(field, "key"))) {
        char remedy[256];
        (void)snprintf(remedy, sizeof remedy,
                       "in a new version say SAVEKIT_WAS(\"%.64s\", %d) if it was renamed or "
                       "SAVEKIT_DROPPED(\"%.64s\") if it is not wanted",
                       place.key_before, (int)svk_json_integer(comparison->before, "version"),
                       place.key_before);
        svk_breaking(comparison, &place, remedy, "the key is gone");
    } else if (holds_targets(comparison, field, seen)) {
        svk_breaking(comparison, &place, "put it back",
                     "the key is dropped, but references may point into it");
    } else {
        svk_harmless(comparison, &place, "the key is dropped");
    }
    json_decref(seen);
}

static void judge_kept_field(const svk_record_pair *pair, const json_t *before,
                             const json_t *after) {
    svk_comparison *comparison = pair->comparison;
    svk_spot place = place_of(pair, before, after);
    const json_t *key = json_object_get(before, "key");
    if (strcmp(place.key_before, place.key_after) != 0 && !svk_shape_is(before, "extras")) {
        if (!svk_json_flag(pair->after, "tuple")) {
            svk_harmless(comparison, &place, "the key is now \"%s\"", place.key_after);
        } else if (field_for_key(pair, key, NULL)) {
            svk_breaking(comparison, &place, "move it back", "it moved within its tuple");
            return;
        }
    }
    if (svk_json_flag(pair->after, "in_table") && svk_json_flag(before, "omit_empty") &&
        !svk_json_flag(after, "omit_empty")) {
        svk_breaking(comparison, &place, "put it back",
                     "SAVEKIT_OMIT_EMPTY is gone, so an empty value would load as a new game's");
    } else if (svk_compare_shapes(comparison, &place, before, after)) {
        svk_compare_defaults(comparison, &place, before, after);
    }
}

static void judge_new_field(const svk_record_pair *pair, const json_t *field) {
    svk_comparison *comparison = pair->comparison;
    svk_spot place = place_of(pair, NULL, field);
    const char *obstacle = svk_obstacle_to_default(comparison, field);
    if (obstacle) {
        svk_breaking(comparison, &place, "let it have a default",
                     "old saves lack this new field, which %s", obstacle);
    } else {
        svk_harmless(comparison, &place, "the field is new");
    }
}

/* Saves older than the schema have keys that it lists as former ones. */
static void judge_former_keys(const svk_record_pair *pair, const json_t *before,
                              const json_t *after, const json_t *tag) {
    const json_t *former = json_object_get(before, "was");
    svk_spot place = place_of(pair, before, after);
    for (size_t i = 0; pair->comparison->has_history && i < json_array_size(former); i++) {
        const json_t *key = json_array_get(former, i);
        if (after ? field_for_key(pair, key, tag) != after : !drops_key(pair->after, key)) {
            svk_breaking(pair->comparison, &place,
                         after ? "put its SAVEKIT_WAS back" : "list it with SAVEKIT_DROPPED",
                         "older saves have this field as \"%s\"", json_string_value(key));
        }
    }
}

static void judge_dropped_keys(const svk_record_pair *pair) {
    const json_t *dropped = json_object_get(pair->before, "dropped");
    for (size_t i = 0; pair->comparison->has_history && i < json_array_size(dropped); i++) {
        const char *key = json_string_value(json_array_get(dropped, i));
        svk_spot place = {pair->place, key, key};
        if (key && !drops_key(pair->after, json_array_get(dropped, i))) {
            svk_breaking(pair->comparison, &place, "put its SAVEKIT_DROPPED back",
                         "the key is no longer dropped, and older saves have it");
        }
    }
}

/* The records whose tag was `old_tag` and is now `new_tag`; both are NULL without one. */
static void compare_variant(const svk_record_pair *pair, const json_t *old_tag,
                            const json_t *new_tag) {
    svk_comparison *comparison = pair->comparison;
    json_t *filled = json_object();
    for (size_t i = pair->first; i < json_array_size(pair->old_fields); i++) {
        const json_t *before = json_array_get(pair->old_fields, i);
        if (!field_exists(before, old_tag)) {
            continue;
        }
        const json_t *after = successor_of(pair, i, new_tag);
        if (after && !svk_is_new_pair(comparison, filled, after, NULL)) {
            svk_spot place = place_of(pair, before, after);
            svk_breaking(comparison, &place, "undo that", "another key also loads into \"%s\"",
                         place.key_after);
        } else if (svk_is_new_pair(comparison, pair->judged, before, after)) {
            judge_former_keys(pair, before, after, new_tag);
            if (after) {
                judge_kept_field(pair, before, after);
            } else {
                judge_lost_field(pair, before);
            }
        }
    }
    for (size_t i = pair->first; i < json_array_size(pair->new_fields); i++) {
        const json_t *after = json_array_get(pair->new_fields, i);
        if (field_exists(after, new_tag) && svk_is_new_pair(comparison, filled, after, NULL) &&
            svk_is_new_pair(comparison, pair->judged, NULL, after)) {
            judge_new_field(pair, after);
        }
    }
    json_decref(filled);
}

/* Each value of an integer tag that these fields mention and an old save may have. */
static void compare_numbered_variants(const svk_record_pair *pair, const json_t *tag,
                                      const json_t *fields) {
    svk_bounds bounds = svk_shape_bounds(tag);
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *when = json_object_get(json_array_get(fields, i), "when");
        for (size_t j = 0; j < json_array_size(when); j++) {
            const json_t *value = json_array_get(when, j);
            if (svk_double_at_most(bounds.low, svk_json_real_value(value)) &&
                svk_double_at_most(svk_json_real_value(value), bounds.high)) {
                compare_variant(pair, value, value);
            }
        }
    }
}

/* The old field whose value a new one, which is in every variant, gets; or NULL. */
static const json_t *predecessor_of(const svk_record_pair *pair, const json_t *after) {
    for (size_t i = 0; after && i < json_array_size(pair->old_fields); i++) {
        if (successor_of(pair, i, NULL) == after) {
            return json_array_get(pair->old_fields, i);
        }
    }
    return NULL;
}

static void compare_variants(const svk_record_pair *pair) {
    svk_comparison *comparison = pair->comparison;
    const json_t *old_tag = svk_marked_field(pair->before, "tag");
    const json_t *new_tag = svk_marked_field(pair->after, "tag");
    const json_t *source = predecessor_of(pair, new_tag);
    const json_t *tag = old_tag ? old_tag : source;
    if (old_tag && new_tag && source != old_tag) {
        svk_spot place = place_of(pair, old_tag, NULL);
        svk_breaking(comparison, &place, "undo that", "the union's tag is now \"%s\"",
                     svk_json_text(new_tag, "key"));
    } else if (!tag) {
        json_t *zero = json_integer(0);
        const json_t *value = svk_stated_default(new_tag);
        comparison->failed |= !zero;
        compare_variant(pair, NULL, value ? value : zero);
        json_decref(zero);
    } else if (svk_shape_is(tag, "enum")) {
        const json_t *names = json_object_get(svk_shape_type(comparison->before, tag), "names");
        for (size_t i = 0; i < json_array_size(names); i++) {
            const json_t *name = json_array_get(names, i);
            const json_t *now = svk_current_name(svk_shape_type(comparison->after, new_tag), name);
            /* A name that is gone is reported with the tag itself. */
            compare_variant(pair, now || !new_tag ? name : NULL, now);
        }
    } else {
        compare_variant(pair, NULL, NULL);
        compare_numbered_variants(pair, tag, pair->old_fields);
        compare_numbered_variants(pair, tag, pair->new_fields);
    }
}

static void compare_ids(const svk_record_pair *pair) {
    const json_t *old_id = svk_marked_field(pair->before, "id");
    const json_t *new_id = svk_marked_field(pair->after, "id");
    svk_spot place = place_of(pair, new_id ? NULL : old_id, new_id);
    if (new_id && (!old_id || predecessor_of(pair, new_id) != old_id)) {
        svk_breaking(pair->comparison, &place, "undo that",
                     "it is now the id, and old saves may repeat it");
    } else if (old_id && !new_id) {
        svk_harmless(pair->comparison, &place, "it is no longer an id");
    }
}

void svk_compare_records(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                         const json_t *after, size_t first) {
    svk_record_pair pair = {.comparison = comparison, .place = place, .first = first};
    pair.before = svk_shape_type(comparison->before, before);
    pair.after = svk_shape_type(comparison->after, after);
    pair.old_fields = json_object_get(pair.before, "fields");
    pair.new_fields = json_object_get(pair.after, "fields");
    /* As a map's entries, the same two types are another pair. */
    if (!svk_needs_comparing(comparison, place, pair.before,
                             first ? pair.new_fields : pair.after)) {
        return;
    }
    bool was_tuple = svk_json_flag(pair.before, "tuple");
    if (was_tuple != svk_json_flag(pair.after, "tuple")) {
        svk_breaking(comparison, place, "undo that", "the type changed from %s to %s",
                     was_tuple ? "tuple" : "struct", was_tuple ? "struct" : "tuple");
        return;
    }
    svk_pair_ids(comparison, place, before, after);
    compare_ids(&pair);
    pair.judged = json_object();
    compare_variants(&pair);
    judge_dropped_keys(&pair);
    json_decref(pair.judged);
}
