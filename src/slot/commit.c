#include "slot/commit.h"

#include "slot/keep.h"

/* A run of saves can get a little ahead of the clock, and the next must still sort after them. A
 * file from further in the future is from a clock that was wrong. */
#define CLOCK_LEAD_MS 10000

typedef struct committing {
    const svk_request *request;
    svk_slots *slots;
    svk_claim claim;
    svk_survey survey; /* The files from before. */
    svk_keeping keeping;
    svk_stamp stamp;
    svk_file_place place; /* Of the new file. */
    svk_filename name;
    svk_file_info info;
} committing;

static bool same_place(svk_file_place a, svk_file_place b) {
    return a.format == b.format && a.part == b.part;
}

static bool is_untouched(const svk_memo *memo, const svk_found *file) {
    return memo->known && memo->verdict == SAVEKIT_OK && same_place(memo->place, file->place) &&
           file->info.modified && memo->info.modified == file->info.modified &&
           memo->info.id == file->info.id && memo->info.size == file->info.size;
}

/* Whether an examined file is the one in the memo, though a cloud client may have rewritten it. */
static bool is_familiar(const svk_memo *memo, const svk_found *file) {
    return memo->known && same_place(memo->place, file->place) &&
           memo->info.size == file->info.size &&
           memo->header.stamp.generation == file->header.stamp.generation &&
           memo->header.stamp.saved_at == file->header.stamp.saved_at;
}

static savekit_status verdict_on(const svk_memo *memo, const svk_found *file) {
    return is_familiar(memo, file) && memo->verdict != SAVEKIT_OK ? memo->verdict : file->status;
}

static bool refuse_newer(const committing *commit, const svk_found *file, savekit_result *result) {
    int version = commit->slots->version;
    if (file->status == SAVEKIT_OK && version && file->header.version > version) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "%s is from a newer game (version %d, and this is %d), so it was not "
                        "overwritten",
                        file->name.text, file->header.version, version);
    }
    return verdict_on(commit->request->memo, file) != SAVEKIT_TOO_NEW ||
           svk_fail(result, SAVEKIT_TOO_NEW, "%s is from a newer game, so it was not overwritten",
                    file->name.text);
}

static bool study_old_files(committing *commit, savekit_result *result) {
    svk_survey *survey = &commit->survey;
    const svk_memo *memo = commit->request->memo;
    if (!svk_survey_find(commit->slots, commit->request->slot, survey, result)) {
        return false;
    }
    for (size_t i = 0; i < survey->count; i++) {
        svk_found *file = &survey->copies[i];
        if (is_untouched(memo, file)) {
            file->header = memo->header;
        } else if (!svk_examine(commit->slots, file, SVK_VERIFY, result)) {
            return false;
        }
        if (!refuse_newer(commit, file, result)) {
            return false;
        }
    }
    svk_survey_rank(commit->slots, survey, commit->request->format);
    return survey->count || svk_slots_root(commit->slots, result);
}

static void follow_header(committing *commit, const svk_stamp *earlier) {
    svk_stamp *stamp = &commit->stamp;
    if (earlier->generation >= stamp->generation) {
        stamp->generation = earlier->generation < INT64_MAX ? earlier->generation + 1 : INT64_MAX;
    }
    if (earlier->saved_at >= stamp->saved_at &&
        earlier->saved_at < stamp->saved_at + CLOCK_LEAD_MS) {
        stamp->saved_at = svk_slots_time(commit->slots, earlier->saved_at + 1);
    }
}

static void choose_stamp_and_name(committing *commit) {
    const svk_request *request = commit->request;
    const svk_survey *survey = &commit->survey;
    commit->stamp = (svk_stamp){.generation = 1, .saved_at = request->saved_at};
    for (size_t i = 0; i < survey->count; i++) {
        follow_header(commit, &survey->copies[i].header.stamp);
    }
    if (request->memo->known) {
        follow_header(commit, &request->memo->header.stamp);
    }
    commit->place = (svk_file_place){request->format, SVK_PART_MAIN, 1};
    if (svk_two_copies(commit->slots) && survey->count &&
        same_place(survey->copies[0].place, commit->place)) {
        commit->place.part = SVK_PART_ALTERNATE;
    }
    svk_name_file(&commit->name, request->slot, commit->place);
}

/* The series that one of the old files belongs in. */
static svk_part series_for(const committing *commit, size_t rank) {
    const svk_request *request = commit->request;
    const svk_found *copies = commit->survey.copies;
    const svk_found *file = &copies[rank];
    savekit_status verdict = verdict_on(request->memo, file);
    if (verdict != SAVEKIT_OK && verdict != SAVEKIT_TOO_OLD) {
        return SVK_PART_DAMAGED;
    }
    if (file->header.version < commit->slots->version) {
        return SVK_PART_OLD;
    }
    if (!file->header.intact) {
        return SVK_PART_EDITED;
    }
    if (request->duplicate) {
        return SVK_PART_REPLACED;
    }
    if (rank > 0 && svk_two_copies(commit->slots)) {
        /* The older copy is just the save before, unless it has changed and the newer has not. */
        bool swapped = is_familiar(request->memo, &copies[0]) &&
                       request->memo->other_saved_at != file->header.stamp.saved_at;
        return swapped ? SVK_PART_REPLACED : SVK_PART_BACKUP;
    }
    return is_familiar(request->memo, file) ? SVK_PART_BACKUP : SVK_PART_REPLACED;
}

/* Later saves would rotate out the backup from before the damage. */
static bool keep_last_good_backup(committing *commit, savekit_result *result) {
    svk_buffer extras = {0};
    bool done = svk_survey_extras(commit->slots, commit->request->slot, &extras, result);
    const svk_found *best = NULL;
    for (size_t i = 0; done && i < svk_found_count(&extras); i++) {
        svk_found *file = svk_found_at(&extras, i);
        if (file->place.part == SVK_PART_BACKUP) {
            done = svk_examine(commit->slots, file, SVK_VERIFY, result);
            if (svk_found_is_whole(file) && (!best || svk_found_compare(file, best) < 0)) {
                best = file;
            }
        }
    }
    done = done && (!best || svk_keep(&commit->keeping, best, SVK_PART_LAST_GOOD, result));
    svk_buffer_free(commit->slots->env, &extras);
    return done;
}

static bool keep_old_files(committing *commit, savekit_result *result) {
    const svk_survey *survey = &commit->survey;
    bool two_copies = svk_two_copies(commit->slots);
    bool aside = false;
    if (survey->count && series_for(commit, 0) == SVK_PART_DAMAGED) {
        /* Of two copies, the one about to be overwritten is the newest backup. */
        bool older = two_copies && survey->count > 1 && series_for(commit, 1) != SVK_PART_DAMAGED;
        if (!(older ? svk_keep(&commit->keeping, &survey->copies[1], SVK_PART_LAST_GOOD, result)
                    : keep_last_good_backup(commit, result))) {
            return false;
        }
    }
    for (size_t rank = survey->count; rank-- > 0;) {
        svk_part series = series_for(commit, rank);
        bool stays = two_copies && rank == 0 && series == SVK_PART_BACKUP;
        if (!stays && !svk_keep(&commit->keeping, &survey->copies[rank], series, result)) {
            return false;
        }
        aside = aside || series != SVK_PART_BACKUP;
    }
    /* What is kept aside may be the only copy anywhere, so its new name goes to the disk first. */
    return !aside || svk_folder_sync(&commit->slots->folder, 0, result);
}

static bool write_content(committing *commit, svk_writer *writer, const char *name,
                          savekit_result *result) {
    svk_content content = commit->request->content;
    return svk_writer_open(writer, &commit->slots->folder, name, result) &&
           content.write(content.context, &commit->stamp, &writer->sink, result);
}

static bool install_by_rename(committing *commit, savekit_result *result) {
    const svk_folder *folder = &commit->slots->folder;
    svk_filename temporary;
    svk_name_temporary(&temporary, commit->request->slot, commit->claim.temporary);
    svk_writer writer;
    if (!write_content(commit, &writer, temporary.text, result) ||
        !svk_writer_finish(&writer, result)) {
        svk_writer_abandon(&writer);
        return false;
    }
    if (!keep_old_files(commit, result) ||
        !svk_file_check(svk_file_rename(folder, temporary.text, commit->name.text), "replace",
                        commit->name.text, result)) {
        svk_keep_cancel(&commit->keeping);
        (void)svk_file_remove(folder, temporary.text);
        return false;
    }
    svk_keep_settle(&commit->keeping);
    commit->info = writer.info;
    return true;
}

/* A write that tears over old JSON can leave a well-formed mixture of two saves. That does no harm
 * while a whole copy outranks it. */
static bool clear_the_ground(const committing *commit, savekit_result *result) {
    const svk_survey *survey = &commit->survey;
    return survey->count < 2 || svk_found_is_whole(&survey->copies[0]) ||
           svk_file_check(svk_file_remove(&commit->slots->folder, commit->name.text), "remove",
                          commit->name.text, result);
}

/* The storage sees nothing of the new file until the writer finishes. */
static bool install_over_older_copy(committing *commit, savekit_result *result) {
    svk_writer writer;
    bool done = write_content(commit, &writer, commit->name.text, result) &&
                keep_old_files(commit, result) && clear_the_ground(commit, result) &&
                svk_writer_finish(&writer, result);
    svk_writer_abandon(&writer);
    commit->info = writer.info;
    return done;
}

/* Removes old files that have been kept and that the new one did not overwrite. One that stays
 * does no harm, being outranked; except that among two copies, any whole one outranks an edited. */
static bool retire_old_files(committing *commit, savekit_result *result) {
    for (size_t rank = commit->survey.count; rank-- > 0;) {
        const svk_found *file = &commit->survey.copies[rank];
        bool whole_copy = svk_two_copies(commit->slots) && svk_found_is_whole(file);
        bool must = whole_copy && commit->request->edited;
        bool is_backup = whole_copy && rank == 0 && !must;
        if (!is_backup && !same_place(file->place, commit->place)) {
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
    const svk_survey *survey = &commit->survey;
    *commit->request->memo = (svk_memo){
        .known = !commit->request->duplicate,
        .place = commit->place,
        .info = commit->info,
        .header = {commit->request->format, commit->slots->version, commit->stamp, false, true},
        .other_saved_at = survey->count ? survey->copies[0].header.stamp.saved_at : 0,
    };
    result->format = commit->request->format;
    result->saved_at = commit->stamp.saved_at;
}

bool svk_commit(svk_slots *slots, const svk_request *request, savekit_result *result) {
    committing commit = {.request = request, .slots = slots};
    commit.keeping.claim = &commit.claim;
    bool done = svk_claim_take(&commit.claim, slots, request->slot, SVK_CLAIM_CREATE, result) &&
                study_old_files(&commit, result);
    if (done) {
        choose_stamp_and_name(&commit);
        done = svk_two_copies(slots) ? install_over_older_copy(&commit, result)
                                     : install_by_rename(&commit, result);
    }
    if (done) {
        remember_commit(&commit, result);
        done = svk_folder_confirm(&slots->folder, result) && retire_old_files(&commit, result);
    }
    svk_claim_drop(&commit.claim, false);
    return done;
}

static bool write_game_state(void *context, const svk_stamp *stamp, svk_sink *sink,
                             savekit_result *result) {
    const svk_state_content *content = context;
    return svk_document_save(content->model, content->state, content->mode, stamp, sink, result);
}

svk_content svk_content_of_state(svk_state_content *state) {
    return (svk_content){write_game_state, state};
}
