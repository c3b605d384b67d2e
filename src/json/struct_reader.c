/* Reading objects into structs: keys in any order, variants, extras and what is lacking. */
#include "text/printer.h"
#include "json/reading.h"

/* One object as it is read. */
typedef struct object_reading {
    const svk_node *record;
    char *at;
    size_t first;            /* The fields before this are not in the object. */
    uint64_t *seen;          /* A bit for each field. */
    bool tag_ahead;          /* The tag is loaded, but its key is still to come. */
    const char *version_key; /* Only for the root. */
    unsigned reserved_seen;
    svk_printer *extras; /* Made when the first unknown key comes. */
} object_reading;

SVK_INLINE bool has_seen(const object_reading *object, size_t field) {
    return object->seen[field / 64] >> (field % 64) & 1;
}

SVK_INLINE void mark_seen(const object_reading *object, size_t field) {
    object->seen[field / 64] |= UINT64_C(1) << (field % 64);
}

static SVK_COLD bool refuse_repeat(svk_pass *pass, const svk_scanner *s, svk_text key,
                                   uint64_t offset) {
    svk_set_failure(pass->result, SAVEKIT_DAMAGED, "the key is there twice");
    svk_prepend_key(pass->result, key.data, key.length);
    return svk_scan_at(s, offset);
}

/* A variant's key has come before the tag: looks ahead for that, and comes back. */
static SVK_NOINLINE bool find_tag(svk_pass *pass, svk_scanner *s, object_reading *object) {
    const svk_node *record = object->record;
    const svk_field *tag = &record->fields[record->tag];
    uint64_t start = svk_scan_offset(s);
    uint64_t earlier = svk_scan_hold(s);
    size_t depth = s->depth;
    size_t field = SVK_NONE;
    while (field != record->tag) {
        svk_token key;
        int more = svk_scan_skip(s) ? svk_scan_next(s, '}', false) : -1;
        if (more == 0) {
            break;
        }
        if (more < 0 || !svk_scan_key(s, &key)) {
            return false;
        }
        (void)svk_find_key(pass->env, record, key.text, &field);
    }
    object->tag_ahead = field == record->tag;
    if (object->tag_ahead ? !(svk_json_read_leaf(pass, s, tag->node, object->at + tag->offset) ||
                              svk_in_field(pass, tag))
                          : !svk_fill_field(pass, record, record->tag, object->at)) {
        return svk_scan_at(s, start);
    }
    mark_seen(object, record->tag);
    s->at = svk_scan_held(s, start);
    s->hold = earlier;
    s->depth = depth;
    return true;
}

static bool keep_extra(svk_pass *pass, svk_scanner *s, object_reading *object, svk_text key) {
    if (!object->extras) {
        object->extras = svk_allocate(pass->env, sizeof *object->extras);
        if (!object->extras) {
            return svk_no_memory(pass->result);
        }
        if (!svk_printer_open(object->extras, pass->env, NULL, pass->result)) {
            return false;
        }
        svk_print_open(object->extras, '{', true);
    }
    svk_print_key(object->extras, key);
    return svk_json_copy(s, object->extras);
}

static SVK_NOINLINE bool end_extras(svk_pass *pass, const object_reading *object, bool good) {
    const svk_field *field = &object->record->fields[object->record->extras];
    svk_text text;
    if (good) {
        svk_print_close(object->extras, '}');
        good = svk_printer_take(object->extras, &text) &&
               pass->bridge->check(pass, object->record, text) &&
               svk_put_clean_text(pass, field->node, object->at + field->offset, text);
    }
    svk_printer_close(object->extras);
    svk_free(pass->env, object->extras);
    return good;
}

static bool pass_reserved(svk_pass *pass, svk_scanner *s, object_reading *object,
                          const svk_token *key) {
    unsigned bit = svk_text_is(key->text, SVK_HEADER_KEY)     ? 1
                   : svk_text_is(key->text, SVK_CHECKSUM_KEY) ? 2
                                                              : 4;
    if (object->reserved_seen & bit) {
        return refuse_repeat(pass, s, key->text, key->offset);
    }
    object->reserved_seen |= bit;
    return svk_scan_skip(s);
}

/* Reads a key in any spelling or order, and gives the field whose value follows; or deals with the
 * value too, and gives SVK_NONE. */
static SVK_NOINLINE bool read_any_key(svk_pass *pass, svk_scanner *s, object_reading *object,
                                      size_t *found) {
    const svk_node *record = object->record;
    svk_token key;
    size_t field = SVK_NONE;
    *found = SVK_NONE;
    if (!svk_scan_key(s, &key)) {
        return false;
    }
    if (object->version_key && svk_json_is_reserved(key.text, object->version_key)) {
        return pass_reserved(pass, s, object, &key);
    }
    bool known = svk_find_key(pass->env, record, key.text, &field);
    if ((known && field == SVK_NONE) ||
        (pass->summary && pass->depth == 1 && field >= pass->plan->summary_count)) {
        return svk_scan_skip(s);
    }
    if (!known && record->extras != SVK_NONE) {
        return keep_extra(pass, s, object, key.text);
    }
    if (!known || field < object->first) {
        svk_refuse_key(pass, record, key.text);
        return svk_scan_at(s, key.offset);
    }
    const svk_field *named = &record->fields[field];
    if (named->when_count) {
        if (!has_seen(object, record->tag) && !find_tag(pass, s, object)) {
            return false;
        }
        field = svk_find_variant(record, field, svk_tag_of(record, object->at));
        if (field == SVK_NONE) {
            svk_refuse_variant(pass, record, named);
            return svk_scan_at(s, key.offset);
        }
    }
    if (field == record->tag && object->tag_ahead) {
        object->tag_ahead = false;
        return svk_scan_skip(s);
    }
    if (has_seen(object, field)) {
        return refuse_repeat(pass, s, named->key, key.offset);
    }
    s->at += *s->at == ' ';
    *found = field;
    return true;
}

static SVK_NOINLINE bool fill_lacking(svk_pass *pass, const object_reading *object) {
    const svk_node *record = object->record;
    for (size_t i = object->first; i < record->field_count; i++) {
        if (!has_seen(object, i) &&
            svk_exists_under(&record->fields[i], svk_tag_of(record, object->at)) &&
            !svk_fill_field(pass, record, i, object->at)) {
            return false;
        }
    }
    return true;
}

/* The members from the scanner's place on, in any order. Those before `done` are already read,
 * but for the `lacking`. */
static SVK_NOINLINE bool read_any_members(svk_pass *pass, svk_scanner *s, object_reading *object,
                                          size_t done, uint64_t lacking, bool fresh) {
    const svk_node *record = object->record;
    uint64_t few[2] = {0};
    size_t words = record->field_count / 64 + 1;
    object->seen =
        words <= SVK_COUNT(few) ? few : svk_allocate_zeroed(pass->env, words, sizeof *few);
    if (!object->seen) {
        return svk_no_memory(pass->result);
    }
    for (size_t i = 0; i < done; i++) {
        mark_seen(object, i);
    }
    object->seen[0] &= ~lacking;
    size_t wanted = pass->summary && pass->depth == 1 ? pass->plan->summary_count : SVK_NONE;
    int more = wanted ? svk_json_next(s, '}', fresh) : 0;
    while (more > 0) {
        /* A dropped or misplaced key need not cost the others their shortcut. */
        size_t field = done;
        bool expected = !object->version_key && wanted == SVK_NONE && field < record->field_count &&
                        !record->fields[field].when_count && !has_seen(object, field);
        const char *value = expected ? svk_quick_key(s->at, record->fields[field].quoted) : NULL;
        if (value) {
            s->at = value;
        } else if (!read_any_key(pass, s, object, &field)) {
            break;
        }
        if (field != SVK_NONE) {
            const svk_field *row = &record->fields[field];
            mark_seen(object, field);
            done = field + 1;
            if (!svk_json_read(pass, s, row->node, object->at + row->offset)) {
                svk_prepend_key(pass->result, row->key.data, row->key.length);
                break;
            }
            wanted -= wanted != SVK_NONE;
        }
        more = wanted ? svk_json_next(s, '}', false) : 0;
    }
    bool good = more == 0 && fill_lacking(pass, object);
    if (object->seen != few) {
        svk_free(pass->env, object->seen);
    }
    object->seen = NULL;
    return object->extras ? end_extras(pass, object, good) : good;
}

/* Passes the members at `key` that have the record's dropped keys. Returns the next key, or NULL.
 */
static const char *pass_dropped(svk_scanner *s, const svk_node *record, const char *key,
                                bool *failed) {
    for (size_t i = 0; key && i < record->dropped_count; i++) {
        const char *value = svk_quick_key(key, record->dropped_quoted[i]);
        if (value) {
            s->at = value;
            *failed = !svk_scan_skip(s);
            key = *failed ? NULL : svk_quick_comma(s->at);
        }
    }
    return key;
}

/* An older save's keys are in order too, but for those renamed, dropped and added since. Returns
 * the field's value, or NULL. The scanner's place is the end of the last member. */
static SVK_NOINLINE const char *find_older_key(svk_scanner *s, const svk_node *record,
                                               const svk_field *field, const char **key,
                                               bool *failed) {
    *key = pass_dropped(s, record, *key, failed);
    const char *value = *key ? svk_quick_key(*key, field->quoted) : NULL;
    for (size_t i = 0; *key && !value && i < field->former_count; i++) {
        value = svk_quick_key(*key, field->former[i].quoted);
    }
    return value;
}

/* Keys nearly always come as they were written, so each is compared before any is looked up. */
bool svk_json_read_struct(svk_pass *pass, svk_scanner *s, const svk_node *record, char *at,
                          size_t first) {
    uint64_t offset = 0;
    if (!svk_json_open(pass, s, '{', &offset)) {
        return false;
    }
    if (SVK_UNLIKELY(!svk_enter(pass))) {
        return svk_scan_at(s, offset);
    }
    const svk_field *field = record->fields + first;
    const svk_field *end = record->fields + record->field_count;
    const char *stop = s->at;
    const char *key = pass->summary && pass->depth == 1 ? NULL : svk_quick_space(stop);
    uint64_t lacking = 0; /* Of the first 64 fields, those passed over. */
    bool failed = false;
    for (; field < end; field++) {
        if (SVK_UNLIKELY(field->when_count) && !svk_exists_under(field, svk_tag_of(record, at))) {
            continue;
        }
        const char *value = key ? svk_quick_key(key, field->quoted) : NULL;
        if (SVK_UNLIKELY(!value)) {
            size_t position = (size_t)(field - record->fields);
            const char *next = key;
            s->at = stop;
            value = key ? find_older_key(s, record, field, &next, &failed) : NULL;
            if (failed) {
                return false;
            }
            stop = s->at;
            key = next;
            if (!value && (position >= 64 || position == record->tag ||
                           (pass->summary && pass->depth == 1))) {
                break;
            }
            if (!value) {
                lacking |= UINT64_C(1) << position;
                continue;
            }
        }
        stop = svk_json_read_at(pass, s, field->node, at + field->offset, value);
        if (SVK_UNLIKELY(!stop)) {
            return svk_in_field(pass, field);
        }
        key = svk_quick_comma(stop);
    }
    const char *close = svk_quick_space(stop);
    s->at = stop;
    if (SVK_LIKELY(field == end && *close == '}')) {
        s->at = close + 1;
        s->depth--;
        for (; lacking; lacking &= lacking - 1) {
            if (!svk_fill_field(pass, record, svk_trailing_zeros(lacking), at)) {
                return svk_scan_at(s, offset);
            }
        }
    } else {
        object_reading object = {.record = record, .at = at, .first = first};
        if (!read_any_members(pass, s, &object, (size_t)(field - record->fields), lacking,
                              svk_scan_offset(s) == offset + 1)) {
            return svk_scan_at(s, offset);
        }
    }
    pass->depth--;
    return true;
}

bool svk_json_read_root(svk_pass *pass, svk_scanner *scanner, const char *version_key, char *root) {
    object_reading object = {.record = pass->plan->root, .version_key = version_key};
    uint64_t offset = 0;
    object.at = root;
    if (!svk_json_open(pass, scanner, '{', &offset) || !svk_enter(pass) ||
        !read_any_members(pass, scanner, &object, 0, 0, true)) {
        return false;
    }
    pass->depth--;
    return pass->summary || svk_scan_finish(scanner);
}
