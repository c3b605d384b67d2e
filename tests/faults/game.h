/* A game in which the player, a stored area and the bound area all follow from one score, so that
 * a load shows which save it is, and whether all of it is from that save. */
#ifndef FAULTS_GAME_H
#define FAULTS_GAME_H

#include "support/checks.h"

#define GAME_VERSION 2
/* The validator refuses to save this score. */
#define CURSED_SCORE 13

/* What a call came to: a score from 1 to 62, DONE, or one of these two. */
typedef int outcome;
#define DONE 0
#define FAILED(status) (-(int)SAVEKIT_##status)
/* A load that mixed saves, or one that failed and yet changed its target. */
#define GARBLED 63

const char *outcome_name(outcome value, char digits[12]);

savekit_config game_config(const char *folder, savekit_format format);
/* NULL on failure. */
savekit *game_open(const savekit_config *config, savekit_result *result);

/* `length` is that of the player's journal, which is most of the file. */
outcome game_save(savekit *kit, const char *slot, int score, size_t length, savekit_result *result);
typedef savekit_status saving_call(savekit *, const char *, savekit_source, savekit_result *);
outcome game_save_by(saving_call *save, savekit *kit, const char *slot, int score, size_t length,
                     savekit_result *result);

outcome game_load(savekit *kit, const char *slot, savekit_result *result);
outcome game_load_latest(savekit *kit, savekit_result *result);
outcome game_load_summary(savekit *kit, const char *slot, savekit_result *result);
outcome game_load_rescue(savekit *kit, const char *slot, savekit_result *result);
outcome game_load_backup(savekit *kit, const char *slot, const char *file, savekit_result *result);

#endif
