#include "core/saga.h"

#include <stdio.h>

void *saga_take(saga *game, size_t count, size_t size) {
    if (game->block_count % 256 == 0) {
        game->blocks =
            (void **)realloc((void *)game->blocks, (game->block_count + 256) * sizeof(void *));
        assert_non_null(game->blocks);
    }
    game->blocks[game->block_count] = must_allocate(count, size);
    return game->blocks[game->block_count++];
}

void saga_free(saga *game) {
    for (size_t i = 0; i < game->block_count; i++) {
        free(game->blocks[i]);
    }
    free((void *)game->blocks);
    free(game);
}

bool saga_is_container(const saga_field *field) {
    return field->kind >= SAGA_LIST;
}

/* Running it twice, or not at all, or in another order, gives another value. */
int64_t saga_new_value(int64_t value, bool is_first_colour) {
    return value + value / 16 % 1000 + (is_first_colour ? 700 : 1);
}

static void play_record(saga *game, const saga_edition *edition, saga_record *record, int type) {
    record->type = type;
    (void)snprintf(record->name, sizeof record->name, "r%d", game->word_count++);
    for (int i = 0; i < game->field_count; i++) {
        const saga_field *field = &edition->fields[i];
        int64_t *value = &record->values[i];
        if (!field->exists || field->type != type) {
            /* What a later version adds starts as its default. */
            *value = game->released[SAGA_VERSIONS]->fields[i].initial;
        } else if (saga_is_container(field)) {
            size_t bound = field->kind == SAGA_POINTER ? 2 : 4;
            *value = field->kind == SAGA_GRID ? 4 : (int64_t)random_below(&game->random, bound);
            record->held[i] = saga_take(game, (size_t)*value, sizeof *record);
            for (int64_t j = 0; j < *value; j++) {
                play_record(game, edition, &record->held[i][j], field->held);
            }
        } else if (field->kind == SAGA_COLOUR) {
            *value = (int64_t)random_below(&game->random, SAGA_COLOURS);
        } else {
            /* JSON has the large ones as strings. */
            *value = (int64_t)random_below(&game->random, 9999) +
                     (random_one_in(&game->random, 4) ? INT64_C(1) << 60 : 0);
        }
    }
}

saga_record *saga_play(saga *game, int version) {
    saga_record *root = saga_take(game, 1, sizeof *root);
    play_record(game, game->released[version], root, 0);
    return root;
}

static void change_records(const saga_change *change, saga_record *record) {
    if (record->type == change->type) {
        record->values[change->field] = saga_new_value(record->values[change->field],
                                                       record->values[change->colour_field] == 0);
    }
    for (int i = 0; i < SAGA_FIELDS; i++) {
        for (int64_t j = 0; record->held[i] && j < record->values[i]; j++) {
            change_records(change, &record->held[i][j]);
        }
    }
}

void saga_upgrade(const saga *game, saga_record *root, int version) {
    for (int i = 0; i < game->change_count; i++) {
        if (game->changes[i].from >= version && game->changes[i].way >= SAGA_BY_TYPE) {
            change_records(&game->changes[i], root);
        }
    }
}
