/* That the property tests' usual seeds have every shape of docs/adopting.md: not only in their
 * tables, but with something in it. */
#include "core/random_games.h"
#include "core/suites.h"
#include "support/fixed_types.h"
#include "support/walk.h"

/* A set of the names below. */
static json_t *sightings;

static const char *const wanted[] = {"a reference to a struct with no id",
                                     "a reference to any case",
                                     "a reference into a member",
                                     "a stale weak reference",
                                     "a reference to an inline member",
                                     "a reference to a list's element",
                                     "a reference to a pool's slot",
                                     "a reference to a node",
                                     "a pool with a flag",
                                     "a pool with a test",
                                     "a pool with a count",
                                     "a pool with no count",
                                     "a game's pool",
                                     "a free slot",
                                     "a table with no id",
                                     "a number of slots",
                                     "a tail",
                                     "a tail to a link",
                                     "a circular list",
                                     "a sentinel",
                                     "embedded links",
                                     "backward links to links",
                                     "a case by tag",
                                     "a case by test",
                                     "an unsaved node",
                                     "a pointer to a case",
                                     "a flexible list",
                                     "flexible text",
                                     "row pointers",
                                     "a shared count",
                                     "a bit-field",
                                     "a bit-field of an enum",
                                     "a number as another",
                                     "a number as a truth",
                                     "full text",
                                     "an optional with an integer flag",
                                     "flags of several bits",
                                     "a constant array",
                                     "a list that skips",
                                     "a long list of numbered structs",
                                     "a long linked list",
                                     "a long pool",
                                     "globals",
                                     "a zone"};

enum { LONG = 1024 }; /* The binary format's batch. */

typedef struct census {
    json_t *holders; /* For each struct, what holds it. */
    json_t *targets; /* The structs with no id that references point to. */
} census;

static void see(bool is_there, const char *name) {
    if (is_there) {
        json_object_set_new(sightings, name, json_true());
    }
}

static void note_struct(json_t *set, const savekit_type *type, const char *at, json_t *value) {
    char *key = must_format("%s %p", type->name, (const void *)at);
    json_object_set_new(set, key, value);
    free(key);
}

static bool has_option_of_kind(const savekit_field *row, int id, int kind) {
    return row_option(row, id) && row_option(row, id)->kind == kind;
}

static void see_reference(census *self, const savekit_field *row, const char *pointer) {
    const savekit_type *type = row_type(row);
    see(pointer == stale_target, "a stale weak reference");
    if (!pointer || pointer == stale_target) {
        return;
    }
    size_t inner = option_offset(row, SAVEKIT_OPTION_INTO);
    see(inner, "a reference into a member");
    see(!id_row(type), "a reference to a struct with no id");
    see(type->form == SAVEKIT_FORM_CASES, "a reference to any case");
    if (!id_row(type)) {
        note_struct(self->targets, type, pointer - inner, json_true());
    }
}

static const char *reference_into(const savekit_field *row, size_t index) {
    if (row_is_linked(row)) {
        return "a reference to a node";
    }
    if (row_is_pool(row)) {
        return "a reference to a pool's slot";
    }
    if (row->shape == SAVEKIT_SHAPE_HEAP) {
        return index < LONG ? "a reference to a list's element" : "a long list of numbered structs";
    }
    return row->shape == SAVEKIT_SHAPE_ONE ? "a reference to an inline member" : "another";
}

static void see_record(census *self, const savekit_type *type, const char *record);

static void see_element(census *self, const savekit_field *row, const char *at, size_t index) {
    const savekit_type *type = row->kind == SAVEKIT_KIND_TYPE ? row_type(row) : NULL;
    if (row->kind == SAVEKIT_KIND_REF) {
        see_reference(self, row, load_pointer(at));
    }
    see(row->kind == SAVEKIT_KIND_CHARS && !memchr(at, 0, row->element_size), "full text");
    if (type && type->form == SAVEKIT_FORM_CASES) {
        const savekit_field *claimant = case_row(type, at);
        type = row_type(claimant);
        see(!type, "an unsaved node");
        see(type, claimant->test ? "a case by test" : "a case by tag");
        see(row->shape == SAVEKIT_SHAPE_POINTER, "a pointer to a case");
    }
    if (row_is_pool(row) && !slot_is_in_use(row, at)) {
        see(true, "a free slot");
    } else if (type && type->form <= SAVEKIT_FORM_WRAPPER) {
        note_struct(self->holders, type, at, json_string(reference_into(row, index)));
        see_record(self, type, at);
    } else if (type) {
        see(type == savekit_type_Badges() && load_integer(at, type->size, false) > 1,
            "flags of several bits");
        see(type == savekit_type_PosePointer() && load_pointer(at), "a constant array");
    }
}

static void see_linked_list(const savekit_field *row, size_t count) {
    see(count > LONG &&
            (row_option(row, SAVEKIT_OPTION_SENTINEL) || row_option(row, SAVEKIT_OPTION_TAIL)),
        "a long linked list");
    see(has_option_of_kind(row, SAVEKIT_OPTION_TAIL, 0), "a tail");
    see(has_option_of_kind(row, SAVEKIT_OPTION_TAIL, 1), "a tail to a link");
    see(has_option_of_kind(row, SAVEKIT_OPTION_PREVIOUS, 1), "backward links to links");
    see(row_option(row, SAVEKIT_OPTION_CIRCULAR), "a circular list");
    see(row_option(row, SAVEKIT_OPTION_SENTINEL), "a sentinel");
    see(row_option(row, SAVEKIT_OPTION_EMBEDDED), "embedded links");
}

/* The row has at least one element. */
static void see_holder(const savekit_type *owner, const savekit_field *row, size_t count) {
    if (row_is_linked(row)) {
        see_linked_list(row, count);
    } else if (row_is_pool(row)) {
        see(true, row->test ? "a pool with a test" : "a pool with a flag");
        see(true, count_member(row).size ? "a pool with a count" : "a pool with no count");
        see(row->shape == SAVEKIT_SHAPE_GAMES_POOL, "a game's pool");
        see(count > LONG, "a long pool");
    }
    see(row->shape == SAVEKIT_SHAPE_TABLE && !id_row(row_type(row)), "a table with no id");
    see(row->shape == SAVEKIT_SHAPE_FLEXIBLE, "a flexible list");
    see(row->shape == SAVEKIT_SHAPE_FLAGGED && row->companion.size > 1,
        "an optional with an integer flag");
    see(row_option(row, SAVEKIT_OPTION_SLOTS), "a number of slots");
    see(row_option(row, SAVEKIT_OPTION_SKIP_UNKNOWN), "a list that skips");
    see(has_option_of_kind(row, SAVEKIT_OPTION_AS, SAVEKIT_KIND_UINT), "a number as another");
    see(has_option_of_kind(row, SAVEKIT_OPTION_AS, SAVEKIT_KIND_BOOL), "a number as a truth");
    for (size_t i = 0; i < owner->count; i++) {
        see(rows_share_count(row, (const savekit_field *)owner->rows + i), "a shared count");
    }
}

static void see_row(census *self, const savekit_type *owner, const savekit_field *row,
                    const char *record) {
    if (row->shape == SAVEKIT_SHAPE_BITS) {
        see(load_bit_field(row, record), row_type(row) ? "a bit-field of an enum" : "a bit-field");
    } else if (row->shape == SAVEKIT_SHAPE_FLEXIBLE && !row->companion.size) {
        see(record[row->offset], "flexible text");
    } else if (row->shape == SAVEKIT_SHAPE_ROWS) {
        see(load_member(record, option_member(row, SAVEKIT_OPTION_WIDTH)), "row pointers");
    } else {
        size_t count = 0;
        for (row_cursor at = row_begin(row, record); at.element; row_advance(&at)) {
            see_element(self, row, at.element, count++);
        }
        if (count) {
            see_holder(owner, row, count);
        }
    }
}

static void see_record(census *self, const savekit_type *type, const char *record) {
    const savekit_field *rows = type->rows;
    for (const savekit_field *row = rows; row < rows + type->count; row++) {
        if (row_exists(type, row, record)) {
            see_row(self, type, row, record);
        }
    }
}

static void see_game(const release *game) {
    census self = {json_object(), json_object()};
    random_state values = values_for(game);
    see_record(&self, game->type, values.root);
    for (void *at = json_object_iter(self.targets); at;
         at = json_object_iter_next(self.targets, at)) {
        const char *name =
            json_string_value(json_object_get(self.holders, json_object_iter_key(at)));
        see(name, name);
    }
    see(game->has_globals, "globals");
    see(game->has_zone, "a zone");
    json_decref(self.holders);
    json_decref(self.targets);
    random_state_free(&values);
}

static void the_usual_seeds_have_every_shape(void **state) {
    (void)state;
    sightings = json_object();
    for (uint64_t seed = ROUND_TRIP_SEEDS; seed > 0; seed--) {
        release game = release_make(seed);
        see_game(&game);
        release_free(&game);
    }
    size_t lacking = 0;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        if (!json_object_get(sightings, wanted[i])) {
            print_error("no seed has %s\n", wanted[i]);
            lacking++;
        }
    }
    json_decref(sightings);
    assert_int_equal(lacking, 0);
}

int run_draft_tests(void) {
    const struct CMUnitTest tests[] = {TEST(the_usual_seeds_have_every_shape)};
    return cmocka_run_group_tests_name("drafts", tests, NULL, NULL);
}
