/* Whenever the check passes a random change, random old saves load with the same values. */
#include "release.h"
#include "schema_check.h"

#include "support/trees.h"
#include "text/syntax.h"

/* What a key or a name of version 1 is called now; NULL for a dropped key. */
static const char *now_called(const table_draft *draft, const char *text) {
    for (size_t i = 0; *text && i < draft->count; i++) {
        const draft_type *type = &draft->types[i];
        for (size_t j = 0; !type->fixed && j < type->count; j++) {
            const draft_row *row = &type->rows[j];
            if (type->form > SAVEKIT_FORM_WRAPPER) {
                if (strcmp(type->names[j].former_name.text, text) == 0) {
                    return type->names[j].name.text;
                }
            } else if (strcmp(row->former_key.text, text) == 0) {
                return row->key.text;
            } else if (row->kind == SAVEKIT_KIND_DROPPED && strcmp(row->key.text, text) == 0) {
                return NULL;
            }
        }
    }
    return text;
}

static bool is_flag(const table_draft *draft, const json_t *value) {
    const char *name = json_is_string(value) ? now_called(draft, json_string_value(value)) : NULL;
    for (size_t i = 0; name && i < draft->count; i++) {
        const draft_type *type = &draft->types[i];
        for (size_t j = 0; type->form == SAVEKIT_FORM_FLAGS && j < type->count; j++) {
            if (strcmp(type->names[j].name.text, name) == 0) {
                return true;
            }
        }
    }
    return false;
}

/* A fixed blob that grew has the old bytes, then zeros. */
static bool blob_grew(const char *before, const char *after) {
    char bytes[2][256] = {{0}};
    return strlen(before) <= strlen(after) && strlen(after) < sizeof bytes[0] &&
           svk_base64_size(svk_text_of(before)) < svk_base64_size(svk_text_of(after)) &&
           svk_base64_decode(bytes[0], svk_text_of(before)) &&
           svk_base64_decode(bytes[1], svk_text_of(after)) &&
           memcmp(bytes[0], bytes[1], sizeof bytes[0]) == 0;
}

/* Whether every old value is still in its place. There may be new ones after and beside it. */
static bool survives(const table_draft *draft, json_t *before, json_t *after) {
    bool same = json_typeof(before) == json_typeof(after);
    if (json_is_object(before)) {
        for (void *at = json_object_iter(before); same && at;
             at = json_object_iter_next(before, at)) {
            const char *key = now_called(draft, json_object_iter_key(at));
            json_t *value = json_object_get(after, json_object_iter_key(at));
            value = value || !key ? value : json_object_get(after, key);
            same = value ? survives(draft, json_object_iter_value(at), value) : !key;
        }
        return same;
    }
    for (size_t i = 0; json_is_array(before) && same && i < json_array_size(before); i++) {
        json_t *element = json_array_get(before, i);
        same = i < json_array_size(after) && survives(draft, element, json_array_get(after, i));
        for (size_t j = 0; !same && is_flag(draft, element) && j < json_array_size(after); j++) {
            same = survives(draft, element, json_array_get(after, j));
        }
    }
    if (json_is_string(before) && same) {
        const char *name = now_called(draft, json_string_value(before));
        return json_equal(before, after) || (name && strcmp(name, json_string_value(after)) == 0) ||
               blob_grew(json_string_value(before), json_string_value(after));
    }
    difference found;
    return json_is_array(before) ? same : trees_equal(before, after, TREE_BY_VALUE, &found);
}

static bool old_save_survives(const release *old, const release *now, uint64_t seed,
                              savekit_result *result) {
    random_state saved = random_state_make(old->tables->root, seed, 40);
    random_state loaded = random_state_make(now->tables->root, 0, 0);
    savekit_target target = savekit_target_(now->tables->root, loaded.root, false);
    savekit_bytes bytes;
    assert_ok(
        savekit_encode(old->kit, savekit_source_(old->tables->root, saved.root), &bytes, result),
        result);
    bool same = savekit_decode(now->kit, bytes.data, bytes.size, target, result) == SAVEKIT_OK;
    if (same) {
        json_t *before = state_tree(old->tables->root, saved.root);
        json_t *after = state_tree(now->tables->root, loaded.root);
        same = survives(&now->tables->draft, before, after);
        json_decref(before);
        json_decref(after);
        savekit_release(now->kit, target);
    }
    savekit_free(old->kit, bytes.data);
    random_state_free(&saved);
    random_state_free(&loaded);
    return same;
}

void passed_changes_keep_old_saves(void **state) {
    enum { CHANGES = 8, SAVES = 4 };
    table_draft *drafts = must_allocate(2, sizeof *drafts);
    uint64_t seeds = random_seed_count(80);
    uint64_t passed = 0;
    uint64_t proven_breaking = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        random_source random = {seed};
        draft_make(&drafts[0], &random, 1 + seed % 4);
        release old = release_make(&drafts[0], 1, seed / 4 % 2 ? SAVEKIT_BINARY : SAVEKIT_JSON);
        char *path = export_to(old.kit, *state);
        savekit_result result;
        assert_ok(savekit_check_schema(old.kit, path, NULL, NULL, &result), &result);
        for (int round = 0; round < CHANGES; round++) {
            drafts[1] = drafts[0];
            const char *change = draft_change(&drafts[1], &random);
            release now = release_make(&drafts[1], 2, SAVEKIT_JSON);
            savekit_status verdict = savekit_check_schema(now.kit, path, NULL, NULL, NULL);
            bool survived = true;
            for (uint64_t save = 0; survived && save < SAVES; save++) {
                survived = old_save_survives(&old, &now, seed * SAVES + save, &result);
            }
            if (verdict == SAVEKIT_OK ? !survived : verdict != SAVEKIT_INVALID) {
                fail_msg("seed %lu, round %d %s: %s, but %s", (unsigned long)seed, round, change,
                         savekit_status_name(verdict),
                         result.status ? result.message : "values changed");
            }
            passed += verdict == SAVEKIT_OK;
            proven_breaking += !survived;
            release_free(&now);
        }
        free(path);
        release_free(&old);
    }
    print_message("of %lu changes, %lu passed and %lu broke a save\n",
                  (unsigned long)(seeds * CHANGES), (unsigned long)passed,
                  (unsigned long)proven_breaking);
    assert_true(passed > seeds * CHANGES / 2 && proven_breaking > seeds * CHANGES / 20);
    free(drafts);
}
