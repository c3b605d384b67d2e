/* Writing the rescue file: state that a save refused, kept so that the game can repair it. */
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
static svk_file_info rescue_file_info(const svk_slots *slots, const char *slot, int64_t saved_at) {
    svk_candidates found;
    savekit_result ignored;
    svk_file_info like = {0};
    if (svk_find_candidates(slots, slot, &found, &ignored) && found.count) {
        like = found.files[0].info;
    }
    like.modified = svk_date_of_time(saved_at);
    return like;
}

bool svk_slots_rescue(svk_slots *slots, const svk_request *request, const savekit_result *refusal) {
    const char *slot = request->history->slot;
    svk_stamp stamp = request->stamp;
    stamp.generation = 1;
    record_refusal(&stamp, refusal);
    svk_file_info info = rescue_file_info(slots, slot, stamp.saved_at);
    svk_file_place place = {request->format, SVK_ROLE_RESCUE, 1};
    svk_filename name;
    svk_filename temporary;
    svk_slot_lock lock;
    savekit_result ignored = {0};
    bool rescued = svk_lock_slot(&lock, slots, slot, SVK_LOCK_CREATE, &ignored) &&
                   svk_sync_folder_name(slots, &ignored) &&
                   svk_file_put(&slots->folder, svk_name_file(&name, slot, place),
                                svk_name_temporary(&temporary, slot, lock.temporary), &info,
                                request->content, &stamp, &ignored) &&
                   svk_folder_sync(&slots->folder, 0, &ignored);
    if (rescued) {
        place.format = place.format == SAVEKIT_JSON ? SAVEKIT_BINARY : SAVEKIT_JSON;
        (void)svk_file_remove(&slots->folder, svk_name_file(&name, slot, place));
    }
    svk_unlock_slot(&lock, false);
    return rescued;
}
