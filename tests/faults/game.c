#include "faults/game.h"

#include "support/random.h"

#include <stdio.h>

typedef struct Cave {
    int gold;
} Cave;

typedef struct Quest {
    int score;
    char *journal;
    savekit_areas areas;
} Quest;

// clang-format off
static SAVEKIT_STRUCT(Cave)
    SAVEKIT_FIELD(gold),
SAVEKIT_END

static SAVEKIT_STRUCT(Quest)
    SAVEKIT_FIELD(score, SAVEKIT_SUMMARY),
    SAVEKIT_FIELD(journal),
    SAVEKIT_AREAS(areas),
SAVEKIT_END
// clang-format on

const char *outcome_name(outcome value, char digits[12]) {
    (void)snprintf(digits, 12, "%d", value);
    return value == GARBLED ? "garbled"
           : value > 0      ? digits
                            : savekit_status_name((savekit_status)-value);
}

static bool refuse_curse(const void *state, void *user, savekit_result *result) {
    (void)user;
    return ((const Quest *)state)->score != CURSED_SCORE || savekit_fail(result, "cursed");
}

/* It changes nothing, but sends an old save through a tree. */
static bool step_in_place(json_t *save, void *user, savekit_result *result) {
    (void)user;
    return json_object_get(save, "score") || savekit_fail(result, "there is no score");
}

savekit_config game_config(const char *folder, savekit_format format) {
    savekit_config config = SAVEKIT_CONFIG(Quest, GAME_VERSION, folder);
    config.format = format;
    config.validate = refuse_curse;
    config.backups = 2;
    return config;
}

savekit *game_open(const savekit_config *config, savekit_result *result) {
    savekit *kit = savekit_open(config, result);
    savekit_config cave = SAVEKIT_CONFIG(Cave, 1, NULL);
    if (kit && savekit_add_area_type(kit, "cave", &cave, result) && config->version > 1) {
        result->status = savekit_register_migration(kit, 1, step_in_place);
    }
    if (result->status != SAVEKIT_OK) {
        (void)savekit_close(kit);
        return NULL;
    }
    return kit;
}

/* Of four letters, so that it compresses, but only so far. */
static char *journal_of(int score, size_t length) {
    char *journal = must_allocate(length + 1, 1);
    random_source random = {(uint64_t)score};
    uint64_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        bits = i % 32 ? bits >> 2 : random_next(&random);
        journal[i] = (char)('a' + (bits & 3));
    }
    return journal;
}

outcome game_save_by(saving_call *save, savekit *kit, const char *slot, int score, size_t length,
                     savekit_result *result) {
    Quest quest = {score, journal_of(score, length), {0}};
    Cave cave = {score + 100};
    savekit_status status =
        savekit_area_put(kit, &quest.areas, "left", SAVEKIT_FROM(Cave, &cave), result);
    if (status == SAVEKIT_OK) {
        status = savekit_area_enter(kit, &quest.areas, "here", SAVEKIT_INTO(Cave, &cave), result);
    }
    if (status == SAVEKIT_EMPTY) {
        cave.gold = score + 200;
        status = save(kit, slot, SAVEKIT_FROM(Quest, &quest), result);
    }
    free(quest.journal);
    quest.journal = NULL;
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));
    return -(int)status;
}

outcome game_save(savekit *kit, const char *slot, int score, size_t length,
                  savekit_result *result) {
    return game_save_by(savekit_save, kit, slot, score, length, result);
}

static savekit_target patterned(Quest *quest) {
    memset(quest, 0x5A, sizeof *quest);
    return SAVEKIT_INTO(Quest, quest);
}

static outcome judge_whole(savekit *kit, const Quest *quest, savekit_result *result) {
    const char *const names[] = {"left", "here"};
    for (int i = 0; i < 2; i++) {
        Cave cave;
        savekit_result reading;
        if (savekit_area_get(kit, &quest->areas, names[i], SAVEKIT_INTO(Cave, &cave), &reading) ==
            SAVEKIT_NO_MEMORY) {
            *result = reading;
            return FAILED(NO_MEMORY);
        }
        if (reading.status != SAVEKIT_OK || cave.gold != quest->score + 100 * (i + 1)) {
            return GARBLED;
        }
    }
    char *journal = journal_of(quest->score, strlen(quest->journal));
    bool same = *journal && strcmp(journal, quest->journal) == 0;
    free(journal);
    return same ? quest->score : GARBLED;
}

static outcome judge_load(savekit *kit, savekit_status status, Quest *quest, bool whole,
                          savekit_result *result) {
    if (status != SAVEKIT_OK) {
        Quest untouched;
        (void)patterned(&untouched);
        return memcmp(quest, &untouched, sizeof *quest) == 0 ? -(int)status : GARBLED;
    }
    outcome judged = whole ? judge_whole(kit, quest, result) : quest->score;
    savekit_release(kit, SAVEKIT_INTO(Quest, quest));
    return judged;
}

outcome game_load(savekit *kit, const char *slot, savekit_result *result) {
    Quest quest;
    return judge_load(kit, savekit_load(kit, slot, patterned(&quest), result), &quest, true,
                      result);
}

outcome game_load_latest(savekit *kit, savekit_result *result) {
    Quest quest;
    savekit_status status = savekit_load_latest(kit, patterned(&quest), result);
    return judge_load(kit, status, &quest, true, result);
}

outcome game_load_summary(savekit *kit, const char *slot, savekit_result *result) {
    Quest quest;
    savekit_status status = savekit_load_summary(kit, slot, patterned(&quest), result);
    return judge_load(kit, status, &quest, false, result);
}

outcome game_load_rescue(savekit *kit, const char *slot, savekit_result *result) {
    Quest quest;
    savekit_status status = savekit_load_rescue(kit, slot, patterned(&quest), result);
    return judge_load(kit, status, &quest, true, result);
}

outcome game_load_backup(savekit *kit, const char *slot, const char *file, savekit_result *result) {
    Quest quest;
    savekit_status status = savekit_load_backup(kit, slot, file, patterned(&quest), result);
    return judge_load(kit, status, &quest, true, result);
}
