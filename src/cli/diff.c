/* savekit diff A B
 *
 * Checks each save's syntax, and compares the two from the root down. A value is read, and a binary
 * area is decoded, only if its text differs from its counterpart's. */
#include "cli/area.h"
#include "cli/lazy.h"
#include "cli/outline.h"
#include "cli/path.h"

#include <inttypes.h>

/* Work is in the budget's units, of which comparing two values is one. */
enum { NAME_WORK = 16, BYTES_PER_WORK = 64 };

typedef struct differ {
    const svk_env *env;
    savekit_result *result;
    svk_printer output;
    svk_printer scratch; /* Has no sink. */
    svk_printer brief;   /* Hands `scratch` no more than `room` bytes. */
    size_t room;
    lazy_reader reader;
    decoded_area areas[2]; /* The last that was unpacked on each side. */
    svk_words id_keys;     /* In the order in which to try them. */
    uint64_t work;         /* Since the budget was last charged. */
    bool areas_possible;   /* The comparison is inside neither a list nor an area. */
    bool has_header;       /* The next objects are two saves, or two areas' contents. */
    bool silent;           /* It is only to learn whether two values differ. */
    bool differs;
} differ;

static bool diff_values(differ *self, const path_step *path, const svk_value *before,
                        const svk_value *after);

static bool has_items(const svk_value *value) {
    return value->kind == SVK_VALUE_LIST || value->kind == SVK_VALUE_OBJECT;
}

static svk_value *item_at(const svk_value *value, size_t index) {
    return value->kind == SVK_VALUE_OBJECT ? svk_member_at(value, index) : &value->items[index];
}

/* A value is compared again for each level above it, so comparing counts against the limit. */
static bool charge_work(differ *self) {
    uint64_t work = self->work;
    self->work = 0;
    return svk_budget_spend(self->env->budget, work, self->result);
}

/* ---- Output ---- */

static bool write_brief(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    (void)result;
    differ *self = sink->context;
    size_t kept = svk_min(size, self->room);
    self->room -= kept;
    svk_print_raw(&self->scratch, data, kept);
    return !self->scratch.failed;
}

/* On one line. A long object or list is cut short; `show` has the rest. */
static bool print_briefly(differ *self, const svk_value *value) {
    enum { LONGEST = 200 };
    svk_text text;
    self->room = has_items(value) ? LONGEST + 1 : SIZE_MAX;
    self->brief.one_line = 1;
    if (!lazy_print(&self->reader, value, &self->brief) || !svk_printer_drain(&self->brief) ||
        !svk_printer_take(&self->scratch, &text)) {
        return false;
    }
    size_t length = has_items(value) ? svk_min(text.length, LONGEST) : text.length;
    while (length < text.length && (text.data[length] & 0xC0) == 0x80) {
        length--;
    }
    svk_print_raw(&self->output, text.data, length);
    svk_print_word(&self->output, length < text.length ? "..." : "");
    return true;
}

/* Writes "path: BEFORE words AFTER", of which either value may be NULL. */
static bool report_change(differ *self, const path_step *path, const svk_value *before,
                          const char *words, const svk_value *after) {
    self->differs = true;
    if (self->silent) {
        return true;
    }
    path_print(path, &self->output);
    svk_print_word(&self->output, ": ");
    if (before && !print_briefly(self, before)) {
        return false;
    }
    svk_print_word(&self->output, words);
    if (after && !print_briefly(self, after)) {
        return false;
    }
    svk_print_word(&self->output, "\n");
    return !self->output.failed;
}

/* ---- Scalars ---- */

typedef struct number {
    bool is_numeric;
    svk_whole whole;
    double real;
} number;

/* A large integer is a number with quotes and, as release 1.0 wrote it, without. */
static bool read_numeric(differ *self, const svk_value *value, number *read) {
    *read = (number){0};
    if (value->kind != SVK_VALUE_NUMERAL && value->kind != SVK_VALUE_TEXT) {
        return true;
    }
    svk_text padded;
    svk_print_raw(&self->scratch, value->data, value->count);
    if (!svk_printer_take(&self->scratch, &padded)) {
        return false;
    }
    const char *end = svk_read_whole(padded.data, &read->whole);
    (void)svk_read_double(padded.data, &read->real);
    read->is_numeric = value->kind == SVK_VALUE_NUMERAL ||
                       (end == padded.data + padded.length && svk_json_quotes_whole(read->whole));
    return true;
}

static bool same_number(const number *a, const number *b) {
    bool exact = a->whole.fit == SVK_WHOLE_EXACT && b->whole.fit == SVK_WHOLE_EXACT;
    return a->is_numeric && b->is_numeric && svk_double_bits(a->real) == svk_double_bits(b->real) &&
           (!exact || a->whole.magnitude == b->whole.magnitude);
}

/* For scalars that are not spelled alike. */
static bool diff_scalars(differ *self, const path_step *path, const svk_value *before,
                         const svk_value *after) {
    number a;
    number b;
    if (!read_numeric(self, before, &a) || !read_numeric(self, after, &b)) {
        return false;
    }
    bool both_text = before->kind == SVK_VALUE_TEXT && after->kind == SVK_VALUE_TEXT;
    return (!both_text && same_number(&a, &b)) || report_change(self, path, before, " -> ", after);
}

/* ---- Items that have names: members by their keys, and elements by their ids ---- */

/* 1, or 0 if the name is taken, or -1 on failure. */
static int add_name(differ *self, svk_words *names, svk_text name) {
    bool added = false;
    self->work += NAME_WORK + name.length / BYTES_PER_WORK;
    if (svk_words_add(self->env, names, name, &added) == SVK_NONE) {
        (void)svk_no_memory(self->result);
        return -1;
    }
    return added;
}

/* A map in a rescue file may repeat a key. Each repeat gets a name of its own, so that its value is
 * not passed over. */
static bool name_by_key(differ *self, const svk_value *object, svk_words *names) {
    enum { SUFFIX_ROOM = 32 };
    uint64_t repeats = 0;
    for (size_t i = 0; i < object->count; i++) {
        svk_text key = svk_key_at(object, i);
        int added = add_name(self, names, key);
        while (added == 0) {
            char *name = svk_arena_bytes(self->env, &self->reader.arena, key.length + SUFFIX_ROOM);
            if (!name) {
                return svk_no_memory(self->result);
            }
            memcpy(name, key.data, key.length);
            int suffix =
                snprintf(name + key.length, SUFFIX_ROOM, " (repeat %" PRIu64 ")", ++repeats);
            added = add_name(self, names, (svk_text){name, key.length + (size_t)suffix});
        }
        if (added < 0) {
            return false;
        }
    }
    return true;
}

/* 1, or 0 if an element has no string or number under `key`, or the same as another; or -1. */
static int name_by_id(differ *self, const svk_value *list, svk_text key, svk_words *names) {
    int named = 1;
    for (size_t i = 0; named > 0 && i < list->count; i++) {
        const svk_value *element = &list->items[i];
        svk_value id;
        self->work += element->unread ? 0 : element->count;
        if (!lazy_member(&self->reader, element, key, &id)) {
            return -1;
        }
        if (id.kind != SVK_VALUE_TEXT && id.kind != SVK_VALUE_NUMERAL) {
            return 0;
        }
        if (!lazy_read(&self->reader, &id, NULL)) {
            return -1;
        }
        named = add_name(self, names, svk_value_text(&id));
    }
    return named;
}

/* `names` number the items of each side. Each name in turn completes `step`. */
static bool diff_named(differ *self, path_step step, const svk_value *before,
                       const svk_value *after, const svk_words names[2]) {
    svk_text *name = step.kind == STEP_ID ? &step.id : &step.key;
    bool reordered = false;
    for (size_t i = 0, latest = 0; i < before->count; i++) {
        *name = svk_words_at(&names[0], i);
        size_t match = svk_words_find(self->env, &names[1], *name);
        bool gone = match == SVK_NONE;
        if (!diff_values(self, &step, item_at(before, i), gone ? NULL : item_at(after, match))) {
            return false;
        }
        reordered |= match < latest;
        latest = gone ? latest : match;
    }
    for (size_t i = 0; i < after->count; i++) {
        *name = svk_words_at(&names[1], i);
        if (svk_words_find(self->env, &names[0], *name) == SVK_NONE &&
            !diff_values(self, &step, NULL, item_at(after, i))) {
            return false;
        }
    }
    if (reordered && step.kind == STEP_ID) {
        return report_change(self, step.outer, NULL, "the order changed", NULL);
    }
    return true;
}

static bool diff_members(differ *self, const path_step *path, const svk_value *before,
                         const svk_value *after) {
    svk_words names[2] = {0};
    bool done = name_by_key(self, before, &names[0]) && name_by_key(self, after, &names[1]) &&
                diff_named(self, (path_step){STEP_KEY, .outer = path}, before, after, names);
    svk_words_free(self->env, &names[0]);
    svk_words_free(self->env, &names[1]);
    return done;
}

/* 1, or 0 if `key` does not tell the elements apart, or -1. */
static int diff_by_id(differ *self, const path_step *path, svk_text key, const svk_value *before,
                      const svk_value *after) {
    svk_words names[2] = {0};
    svk_arena mark = self->reader.arena;
    int named = name_by_id(self, before, key, &names[0]);
    if (named > 0) {
        named = name_by_id(self, after, key, &names[1]);
    }
    path_step step = {STEP_ID, key, .outer = path};
    if (!charge_work(self) || (named > 0 && !diff_named(self, step, before, after, names))) {
        named = -1;
    }
    svk_words_free(self->env, &names[0]);
    svk_words_free(self->env, &names[1]);
    svk_arena_rewind(self->env, &self->reader.arena, mark);
    return named;
}

/* ---- Lists ---- */

/* Leaves out what both lists start with, or end with, so that one insertion is one line. */
static bool trim_lists(differ *self, svk_value *before, svk_value *after, bool at_end) {
    bool differed = self->differs;
    self->silent = true;
    self->differs = false;
    while (before->count && after->count) {
        if (before->count == 1 && after->count == 1 && lazy_is_large(before->items)) {
            break; /* The last pair is compared next in any case, and is too large to read twice. */
        }
        if (!diff_values(self, NULL, &before->items[at_end ? before->count - 1 : 0],
                         &after->items[at_end ? after->count - 1 : 0])) {
            return false;
        }
        if (self->differs) {
            break;
        }
        before->count--;
        after->count--;
        before->items += !at_end;
        after->items += !at_end;
    }
    self->silent = false;
    self->differs = differed;
    return true;
}

static bool diff_lists(differ *self, const path_step *path, svk_value before, svk_value after) {
    path_step step = {STEP_INDEX, .outer = path};
    if (!self->silent) {
        size_t count = before.count;
        if (!trim_lists(self, &before, &after, false)) {
            return false;
        }
        step.index = count - before.count;
        if (!trim_lists(self, &before, &after, true)) {
            return false;
        }
    }
    for (size_t i = 0; !self->silent && i < self->id_keys.index.count; i++) {
        int done = diff_by_id(self, path, svk_words_at(&self->id_keys, i), &before, &after);
        if (done) {
            return done > 0;
        }
    }
    for (size_t i = 0; i < svk_max(before.count, after.count); i++, step.index++) {
        if (!diff_values(self, &step, i < before.count ? &before.items[i] : NULL,
                         i < after.count ? &after.items[i] : NULL)) {
            return false;
        }
    }
    return true;
}

/* ---- Saves and areas ---- */

/* The header and the checksum of a save or an area are not the game's data. */
static void drop_header(svk_value *save) {
    size_t kept = 0;
    for (size_t i = 0; i < save->count; i++) {
        if (!svk_json_is_reserved(svk_key_at(save, i), SVK_HEADER_KEY)) {
            memmove(&save->items[2 * kept++], &save->items[2 * i], 2 * sizeof *save->items);
        }
    }
    save->count = kept;
}

/* Turns an area's "binary" into "json" in place, which is safe since an area is compared only once.
 * Returns 1, or 0 for a damaged area or any other object, or -1 on failure. */
static int unpack_area(differ *self, size_t side, const svk_value *object) {
    svk_value *content = area_content(object);
    if (!content || content->kind == SVK_VALUE_OBJECT) {
        return content != NULL;
    }
    decoded_area *area = &self->areas[side];
    area_close(area);
    if (!lazy_read(&self->reader, content, NULL) ||
        !area_decode(area, self->env, svk_value_text(content), self->result)) {
        return -1;
    }
    if (area->damaged) {
        return 0;
    }
    content[-1] = svk_text_value(svk_text_of(AREA_JSON_KEY));
    return lazy_open(&self->reader, LAZY_AREAS + side, &area->source, content) ? 1 : -1;
}

static bool diff_objects(differ *self, const path_step *path, svk_value objects[2]) {
    int areas = 0;
    for (size_t i = 0; i < 2; i++) {
        if (self->has_header) {
            drop_header(&objects[i]);
        } else if (self->areas_possible) {
            int unpacked = unpack_area(self, i, &objects[i]);
            if (unpacked < 0) {
                return false;
            }
            areas += unpacked;
        }
    }
    self->areas_possible &= areas == 0;
    self->has_header = areas == 2;
    bool done = diff_members(self, path, &objects[0], &objects[1]);
    self->has_header = false;
    return done;
}

/* ---- Any two values ---- */

/* The quick test, which most values pass: the same keys in the same order, and the same digits. */
static bool spelled_alike(differ *self, const svk_value *a, const svk_value *b) {
    self->work++;
    if (a->unread || b->unread || a->kind != b->kind || a->count != b->count) {
        return false;
    }
    if (a->kind == SVK_VALUE_TEXT || a->kind == SVK_VALUE_NUMERAL) {
        self->work += a->count / BYTES_PER_WORK;
        return svk_text_equal(svk_value_text(a), svk_value_text(b));
    }
    if (!has_items(a)) {
        return a->bits == b->bits;
    }
    for (size_t i = 0; i < (a->kind == SVK_VALUE_OBJECT ? 2 * a->count : a->count); i++) {
        if (!spelled_alike(self, &a->items[i], &b->items[i])) {
            return false;
        }
    }
    return true;
}

/* For two scalars, two lists or two objects, which have been read. */
static bool diff_pair(differ *self, const path_step *path, svk_value pair[2]) {
    bool alike = spelled_alike(self, &pair[0], &pair[1]);
    if (!charge_work(self)) {
        return false;
    }
    if (alike) {
        return true;
    }
    if (!has_items(&pair[0])) {
        return diff_scalars(self, path, &pair[0], &pair[1]);
    }
    bool areas_possible = self->areas_possible;
    bool is_list = pair[0].kind == SVK_VALUE_LIST;
    self->areas_possible &= !is_list;
    bool done = is_list ? diff_lists(self, path, pair[0], pair[1]) : diff_objects(self, path, pair);
    self->areas_possible = areas_possible;
    return done;
}

/* One side is NULL if it lacks the value. */
static bool diff_values(differ *self, const path_step *path, const svk_value *before,
                        const svk_value *after) {
    if (!before || !after) {
        return report_change(self, path, NULL, after ? "added " : "removed ",
                             after ? after : before);
    }
    lazy_reader *reader = &self->reader;
    int settled = self->silent && self->differs ? 1 : lazy_same_text(reader, before, after);
    if (settled) {
        return settled > 0;
    }
    if (before->kind != after->kind && (has_items(before) || has_items(after))) {
        return report_change(self, path, before, " -> ", after);
    }
    svk_arena mark = reader->arena;
    uint64_t listed = reader->listed;
    svk_value pair[2] = {*before, *after};
    svk_buffer items[2] = {0};
    bool done = lazy_read(reader, &pair[0], &items[0]) && lazy_read(reader, &pair[1], &items[1]) &&
                diff_pair(self, path, pair);
    svk_buffer_free(self->env, &items[0]);
    svk_buffer_free(self->env, &items[1]);
    svk_arena_rewind(self->env, &reader->arena, mark);
    reader->listed = listed;
    return done;
}

/* ---- The command ---- */

/* Gives the save as JSON whose syntax and keys are sound. A binary save's decoder sees to that. */
static bool check_as_json(input *in, savekit_result *result) {
    if (in->header.format == SAVEKIT_BINARY) {
        return input_as_json(in, result);
    }
    outline checked;
    bool sound = outline_open(&checked, in, result);
    outline_close(&checked);
    return sound;
}

static bool open_side(differ *self, input *in, const char *path) {
    if (!input_open_save(in, self->env, path, self->result) || !check_as_json(in, self->result)) {
        return false;
    }
    /* A binary save says which of its keys are ids. */
    for (size_t i = 0; i < svk_plan_size(&in->plan); i++) {
        const svk_node *node = svk_plan_node(&in->plan, i);
        /* A number that savekit has given means nothing in another save. */
        if (node->kind == SVK_RECORD && node->id != SVK_NONE &&
            !svk_text_is(node->fields[node->id].key, SVK_NUMBER_KEY) &&
            add_name(self, &self->id_keys, node->fields[node->id].key) < 0) {
            return false;
        }
    }
    return true;
}

/* `subject` names the file that a failure is about. */
static bool diff_files(differ *self, const invocation *call, input sides[2], const char **subject) {
    svk_value roots[2];
    if (call->id && add_name(self, &self->id_keys, svk_text_of(call->id)) < 0) {
        return false;
    }
    for (size_t i = 0; i < 2; i++) {
        if (!open_side(self, &sides[i], call->operands[i]) ||
            !lazy_open(&self->reader, LAZY_SAVES + i, &sides[i].json, &roots[i])) {
            *subject = sides[i].name;
            return false;
        }
    }
    return add_name(self, &self->id_keys, svk_text_of("id")) >= 0 &&
           diff_values(self, NULL, &roots[0], &roots[1]) && svk_printer_drain(&self->output);
}

outcome run_diff(const invocation *call) {
    const svk_env *env = call->env;
    savekit_result result = {0};
    svk_sink stream = stream_sink(stdout);
    svk_budgeted_sink output = svk_budget_sink(env->budget, &stream);
    differ self = {.env = env, .result = &result, .areas_possible = true, .has_header = true};
    self.reader = (lazy_reader){.env = env, .result = &result};
    svk_sink brief = {write_brief, &self};
    input sides[2] = {0};
    const char *subject = NULL;
    bool done = svk_printer_open(&self.output, env, &output.sink, &result) &&
                svk_printer_open(&self.scratch, env, NULL, &result) &&
                svk_printer_open(&self.brief, env, &brief, &result) &&
                diff_files(&self, call, sides, &subject);
    input_close(&sides[0]);
    input_close(&sides[1]);
    svk_words_free(env, &self.id_keys);
    area_close(&self.areas[0]);
    area_close(&self.areas[1]);
    lazy_close(&self.reader);
    svk_printer_close(&self.brief);
    svk_printer_close(&self.output);
    svk_printer_close(&self.scratch);
    if (!done) {
        return complain(&result, subject);
    }
    return self.differs ? OUTCOME_FOUND : OUTCOME_FINE;
}
