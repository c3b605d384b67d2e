/* Drawing a saga's changes, and the steps that a game would write for them. */
#include "core/saga.h"

#include <stdio.h>

enum { PATH_SIZE = 128 };

/* ---- Keys and paths ---- */

static void new_word(saga *game, char text[SAGA_TEXT]) {
    (void)snprintf(text, SAGA_TEXT, "w%d", game->word_count++);
}

static void append_path(const saga_edition *edition, int field, char path[PATH_SIZE]) {
    if (edition->fields[field].group != SAGA_NONE) {
        append_path(edition, edition->fields[field].group, path);
    }
    size_t length = strlen(path);
    (void)snprintf(path + length, PATH_SIZE - length, "%s%s", length ? "." : "",
                   edition->fields[field].key.text);
}

/* Calls `use` with each path from a record of type `holder` to the change's type. */
typedef bool path_user(const saga_change *change, const char *path, void *context);
static bool each_path(const saga_change *change, int holder, const char *start, path_user *use,
                      void *context) {
    for (int i = 0; i < SAGA_FIELDS; i++) {
        const saga_field *field = &change->before->fields[i];
        char path[PATH_SIZE];
        if (!field->exists || field->type != holder || !saga_is_container(field)) {
            continue;
        }
        (void)snprintf(path, sizeof path, "%s", start);
        append_path(change->before, i, path);
        if (field->held == change->type ? !use(change, path, context)
                                        : !each_path(change, field->held, path, use, context)) {
            return false;
        }
    }
    return true;
}

/* ---- The steps ---- */

static bool change_tree(const saga_change *change, json_t *tree, savekit_result *outcome) {
    if (change->way == SAGA_CODE_MOVE) {
        return savekit_move(tree, change->old_path, change->new_path, outcome);
    }
    const saga_edition *edition = change->before;
    const char *colour =
        json_string_value(json_object_get(tree, edition->fields[change->colour_field].key.text));
    int64_t value = edition->fields[change->field].initial;
    if (!colour) {
        return savekit_fail(outcome, "the step was not given its own version's key");
    }
    bool is_first = strcmp(colour, edition->colours[0].text) == 0;
    return savekit_get_integer(tree, change->old_path, &value, outcome) &&
           savekit_set(tree, change->old_path, json_integer(saga_new_value(value, is_first)),
                       outcome);
}

static bool change_inner_tree(json_t *tree, void *change, savekit_result *outcome) {
    return change_tree(change, tree, outcome);
}

typedef struct whole_save {
    json_t *tree;
    savekit_result *outcome;
} whole_save;

static bool change_along(const saga_change *change, const char *path, void *context) {
    const whole_save *save = context;
    saga_change copy = *change;
    return savekit_for_each(save->tree, path, change_inner_tree, &copy, save->outcome);
}

static bool run_tree_change(const saga_change *change, json_t *tree, savekit_result *outcome) {
    whole_save save = {tree, outcome};
    return change->way == SAGA_BY_FOR_EACH ? each_path(change, 0, "", change_along, &save)
                                           : change_tree(change, tree, outcome);
}

static bool run_typed_change(const saga_change *change, const char *old, char *now) {
    int64_t value = 0;
    int64_t colour = 0;
    memcpy(&value, old + change->before->fields[change->field].offset, sizeof value);
    memcpy(&colour, old + change->before->fields[change->colour_field].offset, sizeof colour);
    value = saga_new_value(value, colour == 0);
    memcpy(now + change->after->fields[change->field].offset, &value, sizeof value);
    return true;
}

/* A step has no data of its own, so each change has its own functions. */
#define EACH_CHANGE(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DEFINE_STEPS(n)                                                                \
    static bool tree_step_##n(json_t *tree, void *user, savekit_result *outcome) {     \
        return run_tree_change(&((saga *)user)->changes[n], tree, outcome);            \
    }                                                                                  \
    static bool typed_step_##n(const void *old, void *now, savekit_context *context) { \
        return run_typed_change(&((saga *)context->user)->changes[n], old, now);       \
    }
#define LIST_STEPS(n) {tree_step_##n, typed_step_##n},
EACH_CHANGE(DEFINE_STEPS)

static const struct {
    savekit_step *tree;
    bool (*typed)(const void *old, void *now, savekit_context *context);
} saga_steps[SAGA_CHANGES] = {EACH_CHANGE(LIST_STEPS)};

typedef struct registration {
    savekit *kit;
    savekit_step *step;
} registration;

static bool register_path(const saga_change *change, const char *path, void *context) {
    const registration *made = context;
    return savekit_register_list_migration(made->kit, change->from, path, made->step) == SAVEKIT_OK;
}

static savekit_status register_change(const saga *game, int number, savekit *kit) {
    const saga_edition *today = game->released[SAGA_VERSIONS];
    const saga_change *change = &game->changes[number];
    const savekit_type *type = today->types[change->type];
    registration made = {kit, saga_steps[number].tree};
    savekit_typed_step typed = {change->before->types[change->type],
                                change->after->types[change->type], saga_steps[number].typed};
    switch (change->way) {
    case SAGA_BY_TABLE:
        break;
    case SAGA_DECLARED:
        return savekit_register_move(kit, change->from, type, change->old_path,
                                     *change->new_path ? change->new_path : NULL);
    case SAGA_DECLARED_NAME:
        return savekit_register_move(kit, change->from, today->colour_type, change->old_path,
                                     change->new_path);
    case SAGA_CODE_MOVE:
    case SAGA_BY_TYPE:
        return savekit_register_type_migration(kit, change->from, type, made.step);
    case SAGA_BY_PATH:
        return each_path(change, 0, "", register_path, &made) ? SAVEKIT_OK : SAVEKIT_MISUSE;
    case SAGA_BY_FOR_EACH:
        return savekit_register_migration(kit, change->from, made.step);
    case SAGA_TYPED:
        return savekit_register_typed_step(kit, change->from, type, typed);
    }
    return savekit_register_migration(kit, change->from, NULL);
}

void saga_register(const saga *game, savekit *kit) {
    /* The versions may come in any order. */
    for (int from = SAGA_VERSIONS - 1; from >= 1; from--) {
        for (int i = 0; i < game->change_count; i++) {
            if (game->changes[i].from == from) {
                assert_int_equal(register_change(game, i, kit), SAVEKIT_OK);
            }
        }
    }
}

/* ---- The first edition ---- */

static int add_field(saga *game, saga_edition *edition, saga_kind kind, int type, int group) {
    saga_field *field = &edition->fields[game->field_count];
    assert_true(game->field_count < SAGA_FIELDS);
    *field = (saga_field){.exists = true, .kind = kind, .type = type, .group = group};
    field->initial = kind == SAGA_NUMBER ? (int64_t)random_below(&game->random, 100) : 0;
    new_word(game, field->key.text);
    return game->field_count++;
}

static void draw_first_edition(saga *game, saga_edition *edition) {
    random_source *random = &game->random;
    for (int i = 0; i < SAGA_COLOURS; i++) {
        new_word(game, edition->colours[i].text);
    }
    for (int type = 0; type < SAGA_TYPES; type++) {
        (void)add_field(game, edition, SAGA_NAME, type, SAGA_NONE);
        (void)add_field(game, edition, SAGA_COLOUR, type, SAGA_NONE);
        (void)add_field(game, edition, SAGA_NUMBER, type, SAGA_NONE);
        int group = add_field(game, edition, SAGA_GROUP, type, SAGA_NONE);
        (void)add_field(game, edition, SAGA_NUMBER, type, group);
        (void)add_field(game, edition, SAGA_NUMBER, type,
                        random_one_in(random, 2) ? group : SAGA_NONE);
        for (int held = type + 1; held < SAGA_TYPES; held++) {
            if (held == type + 1 || random_one_in(random, 2)) {
                int field =
                    add_field(game, edition, (saga_kind)(SAGA_LIST + random_below(random, 4)), type,
                              random_one_in(random, 3) ? group : SAGA_NONE);
                edition->fields[field].held = held;
            }
        }
    }
    saga_make_tables(game, edition, SAGA_TYPES - 1, true);
}

/* ---- Changes. Each may find that it cannot be made, and then changes nothing. ---- */

/* One of the type's fields with a kind from `low` to `high`, or SAGA_NONE. */
static int pick_field(saga *game, const saga_edition *edition, int type, saga_kind low,
                      saga_kind high) {
    int picked = SAGA_NONE;
    size_t seen = 0;
    for (int i = 0; i < game->field_count; i++) {
        const saga_field *field = &edition->fields[i];
        if (field->exists && field->type == type && field->kind >= low && field->kind <= high &&
            random_one_in(&game->random, ++seen)) {
            picked = i;
        }
    }
    return picked;
}

static bool has_members(const saga_edition *edition, int group, bool settled) {
    for (int i = 0; i < SAGA_FIELDS; i++) {
        const saga_field *field = &edition->fields[i];
        if (field->exists && field->group == group && (!settled || field->is_settled)) {
            return true;
        }
    }
    return false;
}

/* A group's former keys, and those of its members, would go with it. */
static bool may_leave_group(const saga_edition *edition, const saga_field *field) {
    return field->group == SAGA_NONE || !edition->fields[field->group].key.has_former;
}

static void draw_move(saga *game, saga_edition *edition, saga_change *change, int number) {
    random_source *random = &game->random;
    saga_field *field = &edition->fields[number];
    int old_group = field->group;
    bool by_code = field->kind == SAGA_NUMBER && !field->has_moved && random_one_in(random, 3) &&
                   (old_group == SAGA_NONE || !field->key.has_former);
    bool drops = field->kind == SAGA_NUMBER && !field->key.has_former && random_one_in(random, 6);
    if (field->is_settled || !may_leave_group(edition, field) ||
        has_members(edition, number, true)) {
        return;
    }
    append_path(edition, number, change->old_path);
    if (field->kind != SAGA_GROUP && field->kind != SAGA_COLOUR && field->kind != SAGA_NAME &&
        !drops) {
        size_t where = random_below(random, 3);
        field->group = where == 0   ? SAGA_NONE
                       : where == 1 ? pick_field(game, edition, field->type, SAGA_GROUP, SAGA_GROUP)
                                    : add_field(game, edition, SAGA_GROUP, field->type, SAGA_NONE);
    }
    /* Code that also renames a row would leave its SAVEKIT_WAS without the key between. */
    if (field->group == old_group ||
        (!(by_code && field->key.has_former) && random_one_in(random, 2))) {
        by_code = by_code && !field->key.has_former;
        new_word(game, field->key.text);
    }
    field->exists = !drops;
    if (!drops) {
        append_path(edition, number, change->new_path);
    }
    if (old_group != SAGA_NONE && !has_members(edition, old_group, false)) {
        edition->fields[old_group].exists = false;
        by_code = false; /* It would leave an empty object. */
    }
    field->has_moved = true;
    field->is_settled = by_code && !drops;
    change->way = field->is_settled ? SAGA_CODE_MOVE : SAGA_DECLARED;
    /* A new field takes the key that this one has left. */
    bool is_free = drops || strcmp(field->key.text, change->before->fields[number].key.text) != 0;
    if (change->way == SAGA_DECLARED && is_free && random_one_in(random, 3) &&
        (old_group == SAGA_NONE || edition->fields[old_group].exists)) {
        saga_field *heir =
            &edition->fields[add_field(game, edition, SAGA_NUMBER, field->type, old_group)];
        memcpy(heir->key.text, change->before->fields[number].key.text, SAGA_TEXT);
        heir->is_settled = true;
    }
}

static void rename_in_table(saga *game, saga_word *word, int from) {
    memcpy(word->former[from], word->text, SAGA_TEXT);
    word->has_former = true;
    new_word(game, word->text);
}

static bool ends_at_pointer(const saga_edition *edition, int type) {
    for (int i = 0; i < SAGA_FIELDS; i++) {
        if (edition->fields[i].kind == SAGA_POINTER && edition->fields[i].held == type) {
            return true;
        }
    }
    return false;
}

static void draw_new_values(saga *game, const saga_edition *edition, saga_change *change) {
    change->field = pick_field(game, edition, change->type, SAGA_NUMBER, SAGA_NUMBER);
    change->colour_field = pick_field(game, edition, change->type, SAGA_COLOUR, SAGA_COLOUR);
    if (change->field == SAGA_NONE) {
        return;
    }
    append_path(edition, change->field, change->old_path);
    change->way = (saga_way)(SAGA_BY_TYPE + random_below(&game->random, 4));
    bool has_path = change->type != 0 &&
                    (change->way == SAGA_BY_PATH || !ends_at_pointer(edition, change->type));
    if (!has_path && change->way != SAGA_TYPED) {
        change->way = SAGA_BY_TYPE;
    }
}

/* A version's steps still see the keys that its tables rename, so such a change comes last. */
static void draw_change(saga *game, int from, bool is_last) {
    random_source *random = &game->random;
    saga_change *change = &game->changes[game->change_count];
    saga_edition *edition = &game->editions[++game->change_count];
    *edition = edition[-1];
    *change = (saga_change){.from = from,
                            .type = (int)random_below(random, SAGA_TYPES),
                            .before = edition - 1,
                            .after = edition};
    int field = pick_field(game, edition, change->type, SAGA_NAME, SAGA_POINTER);
    saga_word *colour = &RANDOM_PICK(random, edition->colours);
    size_t choice = random_below(random, is_last ? 16 : 10);
    if (choice < 4) {
        draw_new_values(game, edition, change);
    } else if (choice < 8) {
        draw_move(game, edition, change, field);
    } else if (choice == 8) {
        (void)add_field(game, edition, SAGA_NUMBER, change->type, SAGA_NONE);
    } else if (choice == 9 && !colour->has_former) {
        change->way = SAGA_DECLARED_NAME;
        memcpy(change->old_path, colour->text, SAGA_TEXT);
        new_word(game, colour->text);
        memcpy(change->new_path, colour->text, SAGA_TEXT);
    } else if (choice > 13) {
        rename_in_table(game, colour, from);
    } else if (choice > 9) {
        rename_in_table(game, &edition->fields[field].key, from);
    }
    bool new_colours = choice == 9 || choice > 13;
    saga_make_tables(game, edition, new_colours ? SAGA_TYPES - 1 : change->type, new_colours);
}

saga *saga_make(uint64_t seed) {
    saga *game = must_allocate(1, sizeof *game);
    game->random = (random_source){seed};
    draw_first_edition(game, game->editions);
    game->released[1] = game->editions;
    for (int from = 1; from < SAGA_VERSIONS; from++) {
        for (size_t left = 1 + random_below(&game->random, 4); left > 0; left--) {
            draw_change(game, from, left == 1);
        }
        game->released[from + 1] = &game->editions[game->change_count];
    }
    return game;
}
