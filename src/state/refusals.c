#include "state/refusals.h"

enum { LONGEST_SUGGESTION = 64 };

static bool same_letter(char a, char b) {
    return a == b || ((a | 0x20) == (b | 0x20) && (unsigned)((a | 0x20) - 'a') < 26);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t typing_distance(svk_text a, svk_text b) {
    size_t rows[3][LONGEST_SUGGESTION + 1] = {{0}};
    if (a.length > LONGEST_SUGGESTION || b.length > LONGEST_SUGGESTION) {
        return SIZE_MAX;
    }
    for (size_t i = 0; i <= a.length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b.length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = svk_min(svk_min(row[j - 1], above[j]) + 1,
                             above[j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1])) {
                row[j] = svk_min(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a.length % 3][b.length];
}

static void refuse_word(svk_pass *pass, savekit_status status, const char *what,
                        const svk_words *known, size_t current, svk_text word) {
    svk_text nearest = {NULL, 0};
    size_t best = word.length > 5 ? 3 : word.length > 1 ? 2 : 1;
    for (size_t i = 0; i < svk_min(current, known->index.count); i++) {
        size_t distance = typing_distance(word, svk_words_at(known, i));
        if (distance < best && !svk_text_equal(word, svk_words_at(known, i))) {
            best = distance;
            nearest = svk_words_at(known, i);
        }
    }
    svk_excerpt typed;
    svk_excerpt meant;
    svk_set_failure(pass->result, status, "unknown %s \"%s\"%s%s%s", what,
                    svk_quote(&typed, word.data, word.length),
                    nearest.data ? "; did you mean \"" : "",
                    svk_quote(&meant, nearest.data, nearest.length), nearest.data ? "\"?" : "");
}

void svk_refuse_key(svk_pass *pass, const svk_node *record, svk_text key) {
    refuse_word(pass, SAVEKIT_DAMAGED, "key", &record->keys, record->field_count, key);
    pass->unknown_key = true;
}

void svk_refuse_name(svk_pass *pass, const svk_names *names, svk_text name) {
    refuse_word(pass, SAVEKIT_INVALID, "name", &names->by_text, names->count, name);
}

void svk_refuse_variant(svk_pass *pass, const svk_node *record, const svk_field *field) {
    svk_text tag = record->fields[record->tag].key;
    svk_excerpt excerpt;
    svk_set_failure(pass->result, SAVEKIT_DAMAGED, "the key does not go with this \"%s\"",
                    svk_quote(&excerpt, tag.data, tag.length));
    svk_prepend_key(pass->result, field->key.data, field->key.length);
    pass->unknown_key = true;
}
