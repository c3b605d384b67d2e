/* Writing the rescue file: state that a save refused, kept so that the game can repair it. */
#include "slot/commit.h"
#include "slot/find.h"
#include "storage/dates.h"

/* The failure's path and reason, as much of them as fits. It is never empty, since a refusal is
 * what marks a rescue file. */
static void record_refusal(svk_stamp *stamp, const savekit_result *failure) {
    savekit_result composed = *failure;
    (void)svk_result_end(&composed, NULL);
    const char *text = *composed.message ? composed.message : "the state was refused";
    size_t length = svk_min(strlen(text), sizeof stamp->refusal - 1);
    while (((unsigned char)text[length] & 0xC0) == 0x80) { /* within a UTF-8 character */
        length--;
    }
    memcpy(stamp->refusal, text, length);
    stamp->refusal[length] = '\0';
}

/* The rescue file is as private as the slot's save. */
static svk_file_info rescue_likeness(const svk_slots *slots, const char *slot, int64_t saved_at) {
    svk_survey survey;
    savekit_result ignored;
    svk_file_info like = {0};
    if (svk_survey_find(slots, slot, &survey, &ignored) && survey.count) {
        like = survey.copies[0].info;
    }
    like.modified = svk_date_of_time(saved_at);
    return like;
}

void svk_rescue(savekit *kit, const svk_request *refused, savekit_source state,
                savekit_result *result) {
    const char *slot = refused->slot;
    svk_slots *slots = kit->slots;
    svk_state_content content = {&kit->model, state, SVK_RELAXED};
    svk_stamp stamp = refused->stamp;
    stamp.generation = 1;
    svk_file_info like = rescue_likeness(slots, slot, stamp.saved_at);
    svk_file_place place = {kit->model.format, SVK_ROLE_RESCUE, 1};
    svk_filename name;
    svk_filename temporary;
    svk_claim claim;
    savekit_result attempt = {0};
    record_refusal(&stamp, result);
    result->rescued = svk_claim_take(&claim, slots, slot, SVK_CLAIM_CREATE, &attempt) &&
                      svk_slots_root(slots, &attempt) &&
                      svk_file_put(&slots->folder, svk_name_file(&name, slot, place),
                                   svk_name_temporary(&temporary, slot, claim.temporary), &like,
                                   svk_content_of_state(&content), &stamp, &attempt) &&
                      svk_folder_sync(&slots->folder, 0, &attempt);
    if (result->rescued) {
        place.format = place.format == SAVEKIT_JSON ? SAVEKIT_BINARY : SAVEKIT_JSON;
        (void)svk_file_remove(&slots->folder, svk_name_file(&name, slot, place));
    }
    svk_claim_drop(&claim, false);
}
