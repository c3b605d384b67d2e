#include "schema/match.h"

svk_key_match svk_match_key(const svk_env *env, const svk_node *record, svk_text key,
                            const uint64_t *tag, size_t *field) {
    size_t word = svk_words_find(env, &record->keys, key);
    *field = word == SVK_NONE ? SVK_NONE : record->key_fields[word];
    if (word == SVK_NONE && record->extras != SVK_NONE) {
        return SVK_KEY_EXTRA;
    }
    if (word == SVK_NONE) {
        /* The last reference to such a struct has gone, which is no change to its own table. */
        return svk_text_is(key, SVK_NUMBER_KEY) ? SVK_KEY_DROPPED : SVK_KEY_UNKNOWN;
    }
    if (*field == SVK_BARRED) {
        *field = SVK_NONE;
        return SVK_KEY_UNKNOWN;
    }
    if (*field == SVK_NONE) {
        return SVK_KEY_DROPPED;
    }
    if (!record->fields[*field].when_count) {
        return SVK_KEY_FIELD;
    }
    if (!tag) {
        return SVK_KEY_NEEDS_TAG;
    }
    for (size_t at = *field; at != SVK_NONE; at = record->fields[at].same_key) {
        if (svk_exists_under(&record->fields[at], *tag)) {
            *field = at;
            return SVK_KEY_FIELD;
        }
    }
    return SVK_KEY_OTHER_VARIANT;
}

size_t svk_field_with_key(const svk_env *env, const svk_node *record, svk_text key) {
    size_t field = SVK_NONE;
    (void)svk_match_key(env, record, key, NULL, &field);
    return field;
}

bool svk_knows_key(const svk_env *env, const svk_node *record, svk_text key) {
    return svk_words_find(env, &record->keys, key) != SVK_NONE;
}

size_t svk_match_name(const svk_env *env, const svk_names *names, svk_text text) {
    return svk_words_find(env, &names->by_text, text);
}

svk_absence svk_match_absence(const svk_node *record, size_t field) {
    if (field == record->extras || record->fields[field].omit_empty) {
        return SVK_STAYS_EMPTY;
    }
    return record->fields[field].required ? SVK_IS_REQUIRED : SVK_TAKES_DEFAULT;
}

/* Of the former names of `value`, the one that the version still used; or else `current`. */
static svk_text word_in_version(svk_text current, const svk_name *former, size_t count,
                                uint64_t value, int version) {
    const svk_name *best = NULL;
    for (size_t i = 0; i < count; i++) {
        if (former[i].value == value && former[i].until >= version &&
            (!best || former[i].until < best->until)) {
            best = &former[i];
        }
    }
    return best ? best->text : current;
}

svk_text svk_key_in_version(const svk_field *field, int version) {
    return word_in_version(field->key, field->former, field->former_count, 0, version);
}

svk_text svk_name_in_version(const svk_env *env, const svk_names *names, uint64_t value,
                             int version) {
    return word_in_version(names->rows[svk_name_by_value(env, names, value)].text,
                           names->rows + names->count, names->total - names->count, value, version);
}
