#include "release.h"

#include "support/checks.h"

release release_make(const table_draft *draft, int version, savekit_format format) {
    release made = {draft_tables_make(draft)};
    made.new_game = random_state_make(made.tables->root, 0, 0);
    savekit_config config = savekit_config_(made.tables->root, version, NULL);
    config.new_game = made.new_game.root;
    config.format = format;
    made.kit = must_open(&config);
    assert_true(version == 1 || savekit_register_migration(made.kit, 1, NULL) == SAVEKIT_OK);
    return made;
}

void release_free(release *made) {
    savekit_close(made->kit);
    random_state_free(&made->new_game);
    free(made->tables);
}
