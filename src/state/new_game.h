/* What a kit keeps of a new game: the rows of the game's own tables, which supply whatever an older
 * save lacks. It also lists the parts of the root that a load treats apart from the rest. */
#ifndef SVK_NEW_GAME_H
#define SVK_NEW_GAME_H

#include "state/pass.h"
#include "value/value.h"

/* A game's own table or a set of areas, and where it is in the root. */
typedef struct svk_root_part {
    const svk_field *field;
    size_t offset;
} svk_root_part;

/* All zeros is empty. */
typedef struct svk_new_game {
    svk_buffer parts;            /* svk_root_part */
    struct svk_fresh_rows *rows; /* By node number. */
    char *root;                  /* Zeros, but for tables that point to plain copies of the rows. */
    svk_arena arena;
    bool missing; /* There are tables, but the config gave no new game. */
} svk_new_game;

SVK_INLINE size_t svk_root_part_count(const svk_new_game *new_game) {
    return new_game->parts.size / sizeof(svk_root_part);
}

SVK_INLINE svk_root_part svk_root_part_at(const svk_new_game *new_game, size_t index) {
    return ((const svk_root_part *)(const void *)new_game->parts.data)[index];
}

/* `state` may be NULL. On failure too, the copy must be freed. */
bool svk_new_game_take(svk_pass *pass, svk_new_game *new_game, const char *state);
void svk_new_game_free(const svk_env *env, const svk_plan *plan, svk_new_game *new_game);

/* Fails with MISUSE if the new game is missing. */
bool svk_need_new_game(const svk_new_game *new_game, savekit_result *result);

/* One field of the new game's row that has the id of the table's row at `at`. NULL if there is no
 * such row, or if that lacks the field. */
const svk_value *svk_new_game_value(svk_pass *pass, const svk_node *record, size_t field,
                                    const char *at);

#endif
