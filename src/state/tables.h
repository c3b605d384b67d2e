/* The game's own tables, whose rows a load matches by id.
 *
 * A codec decodes one as a list on the heap. Arranging then replaces that with a block whose rows
 * stand as the game's do. */
#ifndef SVK_TABLES_H
#define SVK_TABLES_H

#include "state/ids.h"

/* A game-owned table or a set of areas, and where it is in the root. */
typedef struct svk_rooted {
    const svk_field *field;
    size_t offset;
} svk_rooted;

/* What a kit keeps of a new game. All zeros is empty. */
typedef struct svk_new_game {
    svk_buffer rooted;           /* svk_rooted */
    struct svk_fresh_rows *rows; /* By node number. */
    char *root;                  /* Zeros, but for tables that point to plain copies of the rows. */
    svk_arena arena;
    bool missing; /* There are tables, but the config gave no new game. */
} svk_new_game;

SVK_INLINE size_t svk_rooted_count(const svk_new_game *new_game) {
    return new_game->rooted.size / sizeof(svk_rooted);
}

SVK_INLINE svk_rooted svk_rooted_at(const svk_new_game *new_game, size_t index) {
    return ((const svk_rooted *)(const void *)new_game->rooted.data)[index];
}

/* `state` may be NULL. On failure too, the copy must be freed. */
bool svk_new_game_take(svk_pass *pass, svk_new_game *new_game, const char *state);
void svk_new_game_free(const svk_env *env, const svk_plan *plan, svk_new_game *new_game);

/* Fails with MISUSE if the new game is missing. */
bool svk_need_new_game(const svk_new_game *new_game, savekit_result *result);

/* The JSON text of one field of the new game's row with this record's id; its data is NULL if there
 * is none. */
svk_text svk_new_game_text(svk_pass *pass, const svk_node *record, size_t field, const char *at);

/* Arranges a staged table as the target's, and says where its rows will go. */
bool svk_table_arrange(svk_pass *pass, const svk_node *table, char *staged, const char *target,
                       svk_relocation *move);

/* Moves the staged rows into the game's, and frees the block. */
void svk_table_commit(const svk_pass *pass, const svk_node *table, char *staged, char *target);

#endif
