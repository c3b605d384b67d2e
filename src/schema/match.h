/* The rules by which what a save has is matched to what the tables have now: which field a key
 * means, which value a name means, and what a field gets when the save lacks it. They are written
 * here alone. Both formats, the steps and the schema check ask these functions, and so agree. */
#ifndef SVK_MATCH_H
#define SVK_MATCH_H

#include "schema/plan.h"

/* ---- Keys ---- */

typedef enum svk_key_match {
    SVK_KEY_FIELD,        /* A field has the key, or once had it. */
    SVK_KEY_DROPPED,      /* The game no longer wants it. */
    SVK_KEY_EXTRA,        /* It is unknown, and the record keeps such keys. */
    SVK_KEY_UNKNOWN,      /* It is unknown, and the save cannot load. */
    SVK_KEY_NEEDS_TAG,    /* It is a variant's, so the answer depends on the tag. */
    SVK_KEY_OTHER_VARIANT /* It is a variant's, but not under this tag. The save cannot load. */
} svk_key_match;

/* `tag` is NULL while the tag's value is not known. `*field` becomes the field or, for a variant's
 * key, the first that has it; else SVK_NONE. */
svk_key_match svk_match_key(const svk_env *env, const svk_node *record, svk_text key,
                            const uint64_t *tag, size_t *field);

/* The first field that has or had the key, whatever the tag; or SVK_NONE. */
size_t svk_field_with_key(const svk_env *env, const svk_node *record, svk_text key);

/* Whether the key is a field's or a dropped one, and so cannot be an extra. */
bool svk_knows_key(const svk_env *env, const svk_node *record, svk_text key);

/* The key of the id that savekit gives a struct which has none. */
#define SVK_NUMBER_KEY "$id"

/* What a list keeps (state/kept.h) is saved under the list's key and this. */
#define SVK_KEPT_SUFFIX "$kept"

SVK_INLINE svk_text svk_key_of_keeper(svk_text kept_key) {
    return (svk_text){kept_key.data, kept_key.length - strlen(SVK_KEPT_SUFFIX)};
}

SVK_INLINE bool svk_is_kept_key(svk_text key) {
    size_t length = strlen(SVK_KEPT_SUFFIX);
    return key.length > length && !memcmp(key.data + key.length - length, SVK_KEPT_SUFFIX, length);
}

/* ---- Names ---- */

/* The position in `rows` of a current or former name, or SVK_NONE. */
size_t svk_match_name(const svk_env *env, const svk_names *names, svk_text text);

/* ---- Fields that a save lacks ---- */

typedef enum svk_absence {
    SVK_STAYS_EMPTY,  /* It is the extras, or a writer leaves it out when it is empty. */
    SVK_IS_REQUIRED,  /* The save cannot load. */
    SVK_TAKES_DEFAULT /* Which may itself lack one, for a part of a struct. */
} svk_absence;

/* In a row of a game's own table, the new game's value comes before all but the first of these. */
svk_absence svk_match_absence(const svk_node *record, size_t field);

/* ---- What a key or a name was in an earlier version ---- */

svk_text svk_key_in_version(const svk_field *field, int version);
svk_text svk_name_in_version(const svk_env *env, const svk_names *names, uint64_t value,
                             int version);

#endif
