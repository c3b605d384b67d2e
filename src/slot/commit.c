/* The two protocols that put a new save in place, so that the slot always has a whole one: a rename
 * over the old file or, on storage that cannot rename, a write over the older of two copies. */
#include "slot/commit.h"

#include "slot/order.h"
#include "slot/replaced.h"
#include "slot/transfer.h"
#include "storage/dates.h"

typedef struct committing {
    const svk_request *request;
    const svk_claim *claim;
    svk_slots *slots;
    svk_replacement old;

    /* The new file. */
    svk_stamp stamp;
    svk_file_place place;
    svk_filename name;
    svk_location location;
    svk_file_info info; /* What it is to be like; once written, what it is. */
} committing;

/* Where the slot's save is missing or unreadable, its other files still say how far it had come. */
static bool follow_other_files(committing *commit, savekit_result *result) {
    svk_buffer files = {0};
    bool found = svk_survey_extras(commit->slots, commit->request->slot, &files, result);
    for (size_t i = 0; found && i < svk_found_count(&files); i++) {
        svk_found *file = svk_found_at(&files, i);
        savekit_result ignored;
        if (svk_examine(commit->slots, file, SVK_STAMP, &ignored)) {
            svk_order_follow_file(commit->slots, &commit->stamp, &file->header.stamp);
        }
    }
    svk_buffer_free(commit->slots->env, &files);
    return found;
}

static bool choose_stamp(committing *commit, savekit_result *result) {
    const svk_survey *survey = &commit->old.survey;
    const svk_last_seen *seen = &commit->request->memo->seen;
    commit->stamp = commit->request->stamp;
    commit->stamp.generation = 1;
    svk_order_follow_folder(commit->slots, &commit->stamp);
    for (size_t i = 0; i < survey->count; i++) {
        svk_order_follow_file(commit->slots, &commit->stamp, &survey->copies[i].header.stamp);
    }
    if (seen->known) {
        svk_order_follow_file(commit->slots, &commit->stamp, &seen->header.stamp);
    }
    if (survey->count && svk_found_is_whole(&survey->copies[0])) {
        return true;
    }
    return follow_other_files(commit, result);
}

/* The new file takes the old one's permissions and, if that is a symbolic link, its target's place.
 */
static bool choose_place(committing *commit, savekit_result *result) {
    const svk_request *request = commit->request;
    svk_survey *survey = &commit->old.survey;
    commit->place = (svk_file_place){request->format, SVK_ROLE_MAIN, 1};
    if (svk_two_copies(commit->slots) && survey->count &&
        svk_same_place(survey->copies[0].place, commit->place)) {
        commit->place.role = SVK_ROLE_ALTERNATE;
    }
    svk_name_file(&commit->name, request->slot, commit->place);

    const svk_found *overwritten = NULL;
    for (size_t i = 0; i < survey->count; i++) {
        if (svk_same_place(survey->copies[i].place, commit->place)) {
            overwritten = &survey->copies[i];
        }
    }
    if (survey->count) {
        commit->info = (overwritten ? overwritten : &survey->copies[0])->info;
    }
    commit->info.linked = overwritten && commit->info.linked;
    commit->info.modified = request->edited ? 0 : svk_date_of_time(commit->stamp.saved_at);
    if (request->purpose == SVK_CONVERTING) {
        memmove(survey->copies, overwritten ? overwritten : survey->copies, sizeof *overwritten);
        survey->count = overwritten != NULL;
    }
    return svk_location_find(&commit->location, &commit->slots->folder, commit->name.text,
                             &commit->info, result);
}

static bool is_behind_link(const committing *commit) {
    return commit->location.name != commit->name.text;
}

static bool write_content(committing *commit, svk_writer *writer, const char *name,
                          savekit_result *result) {
    svk_content content = commit->request->content;
    return svk_writer_open(writer, &commit->location.folder, name, &commit->info, result) &&
           content.write(content.context, &commit->stamp, &writer->sink, result);
}

/* Links from other folders, with other locks, may lead to the same target. So a temporary file
 * there is numbered after this lock's own file, and the next save still finds it after a crash. */
static uint32_t temporary_number(const committing *commit) {
    if (!is_behind_link(commit) || !commit->claim->locked) {
        return commit->claim->temporary;
    }
    svk_filename name;
    svk_file_info lock = {0};
    (void)svk_file_inspect(&commit->slots->folder, svk_name_lock(&name, commit->request->slot),
                           &lock);
    return lock.id ? (uint32_t)lock.id | 1U << 31 : svk_unique_number();
}

static bool install_by_rename(committing *commit, savekit_result *result) {
    const svk_folder *folder = &commit->location.folder;
    svk_filename temporary;
    svk_name_temporary(&temporary, commit->request->slot, temporary_number(commit));
    svk_writer writer;
    if (!write_content(commit, &writer, temporary.text, result) ||
        !svk_writer_finish(&writer, result)) {
        svk_writer_abandon(&writer);
        return false;
    }
    if (!svk_replacement_keep(&commit->old, result) ||
        !svk_file_check(svk_file_rename(folder, temporary.text, commit->location.name), "replace",
                        commit->name.text, result)) {
        svk_keep_cancel(&commit->old.keeping);
        (void)svk_file_remove(folder, temporary.text);
        return false;
    }
    svk_keep_settle(&commit->old.keeping, &commit->old.kept);
    commit->info = writer.info;
    return true;
}

/* A write that tears over old JSON can leave a well-formed mixture of two saves. That does no harm
 * while a whole copy outranks it. */
static bool clear_the_ground(const committing *commit, savekit_result *result) {
    const svk_survey *survey = &commit->old.survey;
    return survey->count < 2 || svk_found_is_whole(&survey->copies[0]) ||
           svk_remove(&commit->slots->folder, commit->name.text, result);
}

/* The storage sees nothing of the new file until the writer finishes. */
static bool install_over_older_copy(committing *commit, savekit_result *result) {
    svk_writer writer;
    bool done = write_content(commit, &writer, commit->name.text, result) &&
                svk_replacement_keep(&commit->old, result) && clear_the_ground(commit, result) &&
                svk_writer_finish(&writer, result);
    svk_writer_abandon(&writer);
    commit->info = writer.info;
    return done;
}

/* Removes old files that have been kept and that the new one did not overwrite. One that stays
 * does no harm, being outranked; except that among two copies, any whole one outranks an edited. */
static bool retire_old_files(committing *commit, savekit_result *result) {
    const svk_survey *survey = &commit->old.survey;
    for (size_t rank = survey->count; rank-- > 0;) {
        const svk_found *file = &survey->copies[rank];
        bool whole_copy = svk_two_copies(commit->slots) && svk_found_is_whole(file);
        bool must = whole_copy && commit->request->edited;
        bool is_backup = whole_copy && rank == 0 && !must;
        if (!is_backup && !svk_same_place(file->place, commit->place)) {
            svk_error error = svk_file_remove(&commit->slots->folder, file->name.text);
            if (must && !svk_file_check(error, "remove", file->name.text, result)) {
                return false;
            }
            /* Or a power cut could bring it back to a slot that has since been deleted. */
            savekit_result ignored;
            (void)svk_folder_sync(&commit->slots->folder, 0, &ignored);
        }
    }
    return true;
}

static void remember_commit(const committing *commit, savekit_result *result) {
    const svk_request *request = commit->request;
    const svk_survey *survey = &commit->old.survey;
    request->memo->backup_chosen = request->memo->load_failed = request->memo->area_failed = false;
    request->memo->seen = (svk_last_seen){
        .known = request->purpose == SVK_SAVING,
        .written = true,
        .place = commit->place,
        .info = commit->info,
        .header = {.format = request->format,
                   .version = commit->slots->version,
                   .stamp = commit->stamp,
                   .intact = true},
        .before =
            survey->count ? svk_lineage_of(&survey->copies[0].header.stamp) : (svk_lineage){0},
    };
    result->format = request->format;
    result->saved_at = commit->stamp.saved_at;
    result->playthrough = commit->stamp.lineage.playthrough;
    result->diverged = commit->old.diverged;
    memcpy(result->kept, commit->old.kept.text, strlen(commit->old.kept.text) + 1);
}

bool svk_commit_claimed(const svk_claim *claim, const svk_request *request,
                        savekit_result *result) {
    svk_slots *slots = claim->slots;
    committing commit = {.request = request, .claim = claim, .slots = slots};
    if (!svk_replacement_start(&commit.old, claim, request, result)) {
        return false;
    }
    if (!commit.old.survey.count && !svk_slots_root(slots, result)) {
        return false;
    }
    if (!choose_stamp(&commit, result) || !choose_place(&commit, result)) {
        return false;
    }
    bool installed = svk_two_copies(slots) ? install_over_older_copy(&commit, result)
                                           : install_by_rename(&commit, result);
    if (!installed) {
        return false;
    }
    remember_commit(&commit, result);
    if (is_behind_link(&commit) && !svk_folder_confirm(&commit.location.folder, result)) {
        return false;
    }
    return svk_folder_confirm(&slots->folder, result) && retire_old_files(&commit, result);
}

bool svk_commit(svk_slots *slots, const svk_request *request, savekit_result *result) {
    svk_claim claim;
    bool done = svk_claim_take(&claim, slots, request->slot, SVK_CLAIM_CREATE, result) &&
                svk_commit_claimed(&claim, request, result);
    svk_claim_drop(&claim, false);
    return done;
}
