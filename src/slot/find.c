#include "slot/find.h"

#include <stdlib.h>

static void examine_open_file(const svk_slots *slots, const svk_reader *reader, svk_depth depth,
                              svk_found *found, savekit_result *reading) {
    const svk_source *source = &reader->source;
    bool linked = found->info.linked;
    found->info = reader->info;
    found->info.linked = linked;
    if (depth == SVK_STAMP) {
        (void)svk_document_read_stamp(slots->env, source, &found->header, reading);
    } else if (depth == SVK_PEEK) {
        (void)svk_document_peek(slots->env, slots->version_key, source, &found->header, reading);
    } else {
        (void)svk_document_verify(slots->env, slots->version_key, source, &found->header, reading);
    }
    found->status = reading->status;
    found->order = svk_order_of(&found->header.stamp);
}

bool svk_examine(const svk_slots *slots, svk_found *found, svk_depth depth,
                 savekit_result *result) {
    savekit_result reading = {0};
    svk_reader reader;
    found->header = (svk_header){.format = found->place.format};
    found->verified = depth == SVK_VERIFY;
    if (svk_reader_open(&reader, &slots->folder, found->name.text, &reading)) {
        examine_open_file(slots, &reader, depth, found, &reading);
        svk_reader_close(&reader);
    }
    found->status = reading.status;
    if (!svk_is_verdict(reading.status)) {
        return svk_fail(result, reading.status, "%s", reading.message);
    }
    return true;
}

/* Sets `*exists`. */
static bool look_for(const svk_slots *slots, const char *slot, svk_file_place place,
                     svk_found *found, bool *exists, savekit_result *result) {
    *found = (svk_found){.place = place};
    svk_error error =
        svk_file_inspect(&slots->folder, svk_name_file(&found->name, slot, place), &found->info);
    *exists = !error.kind;
    return error.kind == SVK_ERROR_MISSING ||
           svk_file_check(error, "open", found->name.text, result);
}

bool svk_survey_find(const svk_slots *slots, const char *slot, svk_survey *survey,
                     savekit_result *result) {
    bool sure = true;
    survey->count = 0;
    for (unsigned i = 0; i < (svk_two_copies(slots) ? 4U : 2U); i++) {
        svk_file_place place = {i % 2 ? SAVEKIT_BINARY : SAVEKIT_JSON,
                                i / 2 ? SVK_ROLE_ALTERNATE : SVK_ROLE_MAIN, 1};
        bool exists = false;
        svk_found *found = &survey->copies[survey->count];
        if (!look_for(slots, slot, place, found, &exists, result)) {
            found->status = result->status;
            exists = true;
            sure = false;
        }
        survey->count += exists;
    }
    return sure;
}

bool svk_found_is_whole(const svk_found *found) {
    return found->status == SAVEKIT_OK && found->header.intact;
}

/* Among two copies, a torn write is to be expected, and can even leave well-formed JSON. */
static int wholeness(const svk_found *found) {
    return found->status == SAVEKIT_OK ? 1 + found->header.intact : 0;
}

static bool outranks(const svk_slots *slots, const svk_found *one, const svk_found *other,
                     savekit_format format) {
    /* Nothing can be read from a newer file format, so it may well be the latest save. */
    if ((one->status == SAVEKIT_TOO_NEW) != (other->status == SAVEKIT_TOO_NEW)) {
        return one->status == SAVEKIT_TOO_NEW;
    }
    if (svk_two_copies(slots) && wholeness(one) != wholeness(other)) {
        return wholeness(one) > wholeness(other);
    }
    const svk_stamp *a = &one->header.stamp;
    const svk_stamp *b = &other->header.stamp;
    bool comparable = (one->status == SAVEKIT_OK || a->generation) &&
                      (other->status == SAVEKIT_OK || b->generation);
    if (a->order && b->order && a->order != b->order) {
        return a->order > b->order;
    }
    if (comparable && a->generation != b->generation) {
        return a->generation > b->generation;
    }
    if (comparable && a->saved_at != b->saved_at) {
        return a->saved_at > b->saved_at;
    }
    return one->place.format == format && other->place.format != format;
}

void svk_survey_rank(const svk_slots *slots, svk_survey *survey, savekit_format format) {
    svk_found *copies = survey->copies;
    for (size_t i = 1; i < survey->count; i++) {
        for (size_t at = i; at && outranks(slots, &copies[at], &copies[at - 1], format); at--) {
            svk_found lower = copies[at - 1];
            copies[at - 1] = copies[at];
            copies[at] = lower;
        }
    }
}

bool svk_survey_take(const savekit *kit, const char *slot, svk_survey *survey,
                     savekit_result *result) {
    const svk_slots *slots = kit->slots;
    if (!svk_survey_find(slots, slot, survey, result)) {
        return false;
    }
    if (survey->count <= 1) {
        return survey->count || svk_fail(result, SAVEKIT_EMPTY, "there is no such save");
    }
    for (size_t i = 0; i < survey->count; i++) {
        if (!svk_examine(slots, &survey->copies[i], svk_two_copies(slots) ? SVK_VERIFY : SVK_PEEK,
                         result)) {
            return false;
        }
    }
    svk_survey_rank(slots, survey, kit->model.format);
    result->fell_back = svk_two_copies(slots) && survey->copies[0].status == SAVEKIT_OK &&
                        !svk_found_is_whole(&survey->copies[survey->count - 1]);
    return true;
}

typedef struct save_search {
    savekit *kit;
    const char *slot;
    svk_survey *survey;
    svk_reader *reader;
} save_search;

/* An svk_look. */
static bool open_ranked(void *context, bool last, savekit_result *result) {
    const save_search *search = context;
    (void)last;
    if (!svk_survey_take(search->kit, search->slot, search->survey, result)) {
        return false;
    }
    return !search->reader || svk_reader_open(search->reader, &search->kit->slots->folder,
                                              search->survey->copies[0].name.text, result);
}

bool svk_survey_open(savekit *kit, const char *slot, svk_survey *survey, svk_reader *reader,
                     savekit_result *result) {
    save_search search = {kit, slot, survey, reader};
    return svk_look_twice(kit->slots, slot, open_ranked, &search, result);
}

void svk_survey_peek(savekit *kit, const char *slot, svk_found *save) {
    const svk_slots *slots = kit->slots;
    svk_survey survey;
    svk_reader reader;
    savekit_result reading = {0};
    bool opened = svk_survey_open(kit, slot, &survey, &reader, &reading);
    *save = survey.count ? survey.copies[0] : (svk_found){0};
    if (!opened) {
        save->status = reading.status;
        return;
    }
    if (!save->verified) {
        examine_open_file(slots, &reader, SVK_PEEK, save, &reading);
    }
    /* A version that seems newer may be damage, which only the checksum can show. */
    bool seems_newer = save->status == SAVEKIT_TOO_NEW ||
                       (slots->version && save->header.version > slots->version);
    if (seems_newer && save->header.format == SAVEKIT_JSON && reader.source.untouched_since) {
        svk_forgive(&reading);
        examine_open_file(slots, &reader, SVK_VERIFY, save, &reading);
    }
    svk_reader_close(&reader);
}

unsigned svk_series_bound(const svk_slots *slots, svk_role part) {
    if (part != SVK_ROLE_BACKUP) {
        return SVK_KEPT_FILES_MAX;
    }
    /* The older of two copies is the first backup. */
    return svk_two_copies(slots) && slots->backups ? slots->backups - 1 : slots->backups;
}

static bool find_series(const svk_slots *slots, const char *slot, svk_file_place place,
                        svk_buffer *extras, savekit_result *result) {
    /* The game may once have kept more, and a crash during a rotation leaves one gap. */
    bool series = place.role >= SVK_ROLE_BACKUP;
    unsigned last = place.role == SVK_ROLE_LOADED ? 2 : 1;
    if (series) {
        last = (unsigned)svk_max(svk_series_bound(slots, place.role), 2);
    }
    for (place.number = series ? 0 : 1; place.number <= last; place.number++) {
        svk_found found;
        bool exists = false;
        if (!look_for(slots, slot, place, &found, &exists, result)) {
            return false;
        }
        if (exists && !svk_buffer_append(slots->env, extras, &found, sizeof found)) {
            return svk_no_memory(result);
        }
        if (exists && place.role == SVK_ROLE_BACKUP) {
            last = (unsigned)svk_max(last, place.number + 2);
        }
    }
    return true;
}

bool svk_survey_series(const svk_slots *slots, const char *slot, svk_role part, svk_buffer *files,
                       savekit_result *result) {
    return find_series(slots, slot, (svk_file_place){SAVEKIT_JSON, part, 1}, files, result) &&
           find_series(slots, slot, (svk_file_place){SAVEKIT_BINARY, part, 1}, files, result);
}

bool svk_survey_extras(const svk_slots *slots, const char *slot, svk_buffer *extras,
                       savekit_result *result) {
    /* Backups come first, since a save in another process moves files from there to the rest. */
    if (!svk_survey_series(slots, slot, SVK_ROLE_BACKUP, extras, result)) {
        return false;
    }
    /* A second copy that came here from storage which cannot rename is just a backup. */
    size_t first = svk_two_copies(slots) ? SVK_ROLE_RESCUE : SVK_ROLE_ALTERNATE;
    for (size_t part = first; part < SVK_ROLE_COUNT; part++) {
        if (part != SVK_ROLE_BACKUP &&
            !svk_survey_series(slots, slot, (svk_role)part, extras, result)) {
            return false;
        }
    }
    return true;
}

typedef struct folder_survey {
    const svk_env *env;
    svk_buffer *saves;
    size_t room;
    bool out_of_memory;
} folder_survey;

static bool note_save(const char *name, void *context) {
    folder_survey *survey = context;
    svk_filename slot;
    svk_found found = {0};
    if (!svk_name_parse_file(name, &slot, &found.place) || found.place.role > SVK_ROLE_ALTERNATE) {
        return true;
    }
    svk_name_file(&found.name, slot.text, found.place);
    survey->out_of_memory = !svk_buffer_append(survey->env, survey->saves, &found, sizeof found);
    return !survey->out_of_memory && --survey->room > 0;
}

bool svk_survey_folder(const svk_slots *slots, svk_buffer *saves) {
    folder_survey survey = {slots->env, saves, SVK_FOLDER_SURVEY_MAX, false};
    savekit_result reading = {0};
    size_t first = svk_found_count(saves);
    bool listed = svk_folder_list(&slots->folder, note_save, &survey, &reading);
    for (size_t i = first; i < svk_found_count(saves); i++) {
        (void)svk_examine(slots, svk_found_at(saves, i), SVK_STAMP, &reading);
    }
    return listed && !survey.out_of_memory;
}

static int compare_generations(const void *left, const void *right) {
    const svk_found *a = left;
    const svk_found *b = right;
    if (a->header.stamp.generation != b->header.stamp.generation) {
        return a->header.stamp.generation > b->header.stamp.generation ? -1 : 1;
    }
    if (a->order != b->order) {
        return a->order > b->order ? -1 : 1;
    }
    return strcmp(a->name.text, b->name.text);
}

static int compare_orders(const void *left, const void *right) {
    const svk_found *a = left;
    const svk_found *b = right;
    if (a->order != b->order) {
        return a->order > b->order ? -1 : 1;
    }
    return compare_generations(left, right);
}

void svk_found_sort(svk_buffer *files) {
    if (files->size) {
        qsort(files->data, svk_found_count(files), sizeof(svk_found), compare_orders);
    }
}

/* A rescue file is not one of the slot's generations. */
static bool counts_generations(const svk_found *file) {
    return file->header.stamp.generation && file->place.role != SVK_ROLE_RESCUE;
}

void svk_found_sort_slot(svk_buffer *files, size_t first) {
    size_t count = svk_found_count(files) - first;
    if (count < 2) {
        return;
    }
    svk_found *found = svk_found_at(files, first);
    qsort(found, count, sizeof *found, compare_generations);
    /* A file with no order of its own is older than each later generation, and then newer than each
     * earlier one. Equal orders fall back on the generation. */
    uint64_t limit = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        if (counts_generations(&found[i])) {
            if (!found[i].header.stamp.order && found[i].order > limit) {
                found[i].order = limit;
            }
            limit = found[i].order;
        }
    }
    limit = 0;
    for (size_t i = count; i-- > 0;) {
        if (counts_generations(&found[i])) {
            if (!found[i].header.stamp.order && found[i].order < limit) {
                found[i].order = limit;
            }
            limit = found[i].order;
        }
    }
    qsort(found, count, sizeof *found, compare_orders);
}
