#include "cli/survey.h"

#include "base/checksum.h"

#include <stdlib.h>

typedef struct key_mark {
    uint64_t hash, offset;
    size_t at, length; /* In `key_texts`. */
} key_mark;

typedef struct surveyor {
    survey *found;
    svk_scanner scanner;
    svk_buffer keys, key_texts; /* Stacks, for the objects that are open. */
    size_t arrays;              /* How many are open. No area is within one. */
    bool keys_may_repeat;       /* As a map's can in a rescue file. */
} surveyor;

static bool survey_value(surveyor *self, const key_mark *name, part *value);

static svk_text key_text(const surveyor *self, const key_mark *key) {
    return (svk_text){self->key_texts.data + key->at, key->length};
}

static int compare_marks(const void *left, const void *right) {
    const key_mark *a = left;
    const key_mark *b = right;
    if (a->hash != b->hash) {
        return a->hash < b->hash ? -1 : 1;
    }
    return a->offset < b->offset ? -1 : 1;
}

/* Of the keys from `first` on. Once they are sorted, only neighbours need comparing. */
static bool keys_are_distinct(surveyor *self, size_t first) {
    enum { FEW = 16 };
    size_t count = (self->keys.size - first) / sizeof(key_mark);
    key_mark *keys = count ? (key_mark *)(void *)(self->keys.data + first) : NULL;
    if (count > FEW) {
        qsort(keys, count, sizeof *keys, compare_marks);
    }
    for (size_t i = 1; i < count; i++) {
        for (size_t j = count > FEW ? i - 1 : 0; j < i; j++) {
            svk_text key = key_text(self, &keys[i]);
            if (keys[i].hash == keys[j].hash && svk_text_equal(key, key_text(self, &keys[j]))) {
                svk_set_failure(self->scanner.result, SAVEKIT_DAMAGED, "the key is there twice");
                svk_prepend_key(self->scanner.result, key.data, key.length);
                return svk_scan_at(&self->scanner, keys[i].offset);
            }
        }
    }
    return true;
}

static bool survey_member(surveyor *self, key_mark *key, part *value) {
    svk_scanner *scanner = &self->scanner;
    svk_token token;
    if (!svk_scan_key(scanner, &token)) {
        return false;
    }
    svk_text text = token.text;
    *key = (key_mark){XXH3_64bits_withSeed(text.data, text.length, scanner->env->seed),
                      token.offset, self->key_texts.size, text.length};
    if (!svk_buffer_append(scanner->env, &self->key_texts, text.data, text.length) ||
        !svk_buffer_append(scanner->env, &self->keys, key, sizeof *key)) {
        return svk_no_memory(scanner->result);
    }
    return survey_value(self, key, value) ||
           svk_in_key(scanner->result, key_text(self, key).data, key->length);
}

static bool add_area(surveyor *self, const key_mark *name, area_site site) {
    const svk_env *env = self->scanner.env;
    svk_text text = key_text(self, name);
    site.name.data = svk_arena_text(env, &self->found->names, text.data, text.length);
    site.name.length = text.length;
    site.record.size = svk_scan_offset(&self->scanner) - site.record.start;
    return (site.name.data && svk_buffer_append(env, &self->found->sites, &site, sizeof site)) ||
           svk_no_memory(self->scanner.result);
}

static bool survey_object(surveyor *self, const key_mark *name, part whole) {
    size_t first_key = self->keys.size;
    size_t first_text = self->key_texts.size;
    size_t first_site = self->found->sites.size;
    area_site site = {.record = whole};
    bool typed = false;
    size_t count = 0;
    int more;
    for (; (more = svk_scan_next(&self->scanner, '}', count == 0)) > 0; count++) {
        key_mark key;
        part value;
        if (!survey_member(self, &key, &value)) {
            return false;
        }
        if (self->arrays || count > 1) {
            continue;
        }
        svk_text text = key_text(self, &key);
        typed = typed || (svk_text_is(text, "type") && value.kind == SVK_TOKEN_STRING);
        if (svk_text_is(text, value.kind == SVK_TOKEN_OBJECT ? "json" : "binary") &&
            (value.kind == SVK_TOKEN_OBJECT || value.kind == SVK_TOKEN_STRING)) {
            site.content = value;
        }
    }
    if (more < 0 || (!self->keys_may_repeat && !keys_are_distinct(self, first_key))) {
        return false;
    }
    self->keys.size = first_key;
    self->key_texts.size = first_text;
    if (!name || !typed || !site.content.source || count != 2) {
        return true;
    }
    self->found->sites.size = first_site; /* Areas do not nest. */
    return add_area(self, name, site);
}

static bool survey_array(surveyor *self) {
    self->arrays++;
    int more;
    for (uint64_t i = 0; (more = svk_scan_next(&self->scanner, ']', i == 0)) > 0; i++) {
        part element;
        if (!survey_value(self, NULL, &element)) {
            return svk_in_index(self->scanner.result, i);
        }
    }
    self->arrays--;
    return more == 0;
}

/* `name` is the value's key, if it has one. */
static bool survey_value(surveyor *self, const key_mark *name, part *value) {
    svk_token token;
    if (!svk_scan_token(&self->scanner, &token)) {
        return false;
    }
    *value = (part){self->scanner.source, token.offset, 0, token.kind};
    if ((token.kind == SVK_TOKEN_OBJECT && !survey_object(self, name, *value)) ||
        (token.kind == SVK_TOKEN_ARRAY && !survey_array(self))) {
        return false;
    }
    value->size = svk_scan_offset(&self->scanner) - token.offset;
    return true;
}

bool survey_take(survey *found, const svk_env *env, const svk_source *json,
                 const svk_header *header, savekit_result *result) {
    *found = (survey){0};
    surveyor self = {.found = found, .keys_may_repeat = *header->stamp.refusal};
    part whole;
    bool done = svk_scanner_open(&self.scanner, env, json, result);
    self.scanner.depth_limit = svk_json_deepest(env);
    done = done && survey_value(&self, NULL, &whole) && svk_scan_finish(&self.scanner);
    found->areas = (const area_site *)(const void *)found->sites.data;
    found->area_count = found->sites.size / sizeof(area_site);
    svk_scanner_close(&self.scanner);
    svk_buffer_free(env, &self.keys);
    svk_buffer_free(env, &self.key_texts);
    return done;
}

void survey_free(survey *found, const svk_env *env) {
    svk_buffer_free(env, &found->sites);
    svk_arena_free(env, &found->names);
}
