#include "game_kits.h"

#include "support/random.h"

static savekit_status register_step(savekit *kit, const game_step *step) {
    if (step->type && step->path) {
        return savekit_register_move(kit, step->from, step->type, step->path, step->to);
    }
    if (step->type) {
        return savekit_register_type_migration(kit, step->from, step->type, step->run);
    }
    return savekit_register_list_migration(kit, step->from, step->path, step->run);
}

static savekit *open_with_steps(savekit_config config, const game_step *steps) {
    for (const game_step *step = steps; step->from; step++) {
        config.version = step->from + 1;
    }
    savekit *kit = must_open(&config);
    for (const game_step *step = steps; step->from; step++) {
        assert_int_equal(register_step(kit, step), SAVEKIT_OK);
    }
    return kit;
}

savekit *open_game(const savekit_type *type, const game_step *steps) {
    return open_with_steps(savekit_config_(type, 1, NULL), steps);
}

void start_history(const char *folder, savekit *kit) {
    free(export_to(kit, folder));
    savekit_close(kit);
}

void expect_finding_despite_failures(const char *folder, const savekit_type *type,
                                     const game_step *steps) {
    counted_heap heap = {0};
    savekit_config config = savekit_config_(type, 1, NULL);
    config.allocator = counted_allocator(&heap);
    char *path = must_format("%s/schema.json", folder);
    savekit_status status = SAVEKIT_NO_MEMORY;
    bool has_failed = true;
    count_jansson(&heap);
    for (size_t skipped = 1; has_failed; skipped += 1 + skipped / 200) {
        heap.fail_at = 0;
        savekit *kit = open_with_steps(config, steps);
        heap.fail_at = heap.requests + skipped;
        status = savekit_check_schema(kit, path, NULL, NULL, NULL);
        has_failed = heap.requests >= heap.fail_at;
        savekit_close(kit);
        assert_int_equal(heap.blocks, 0);
        assert_true(status == SAVEKIT_NO_MEMORY || status == SAVEKIT_INVALID);
    }
    count_jansson(NULL);
    assert_int_equal(status, SAVEKIT_INVALID);
    free(path);
}
