#include "slot/survey.h"

#define KEPT_FILES_MAX 3

bool svk_is_verdict(savekit_status status) {
    return status == SAVEKIT_OK || status == SAVEKIT_DAMAGED || status == SAVEKIT_INVALID ||
           status == SAVEKIT_TOO_NEW || status == SAVEKIT_TOO_OLD || status == SAVEKIT_TOO_BIG;
}

bool svk_examine(const svk_slots *slots, svk_found *found, svk_depth depth,
                 savekit_result *result) {
    savekit_result reading = {0};
    svk_reader reader;
    found->header = (svk_header){.format = found->place.format};
    if (svk_reader_open(&reader, &slots->folder, found->name.text, &reading)) {
        found->info = reader.info;
        (void)(depth == SVK_PEEK ? svk_document_peek : svk_document_verify)(
            slots->env, slots->version_key, &reader.source, &found->header, &reading);
        svk_reader_close(&reader);
    }
    found->status = reading.status;
    return svk_is_verdict(reading.status) ||
           svk_fail(result, reading.status, "%s", reading.message);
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
                                i / 2 ? SVK_PART_ALTERNATE : SVK_PART_MAIN, 1};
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

static bool open_ranked(savekit *kit, const char *slot, svk_survey *survey, svk_reader *reader,
                        savekit_result *result) {
    return svk_survey_take(kit, slot, survey, result) &&
           (!reader ||
            svk_reader_open(reader, &kit->slots->folder, survey->copies[0].name.text, result));
}

bool svk_survey_open(savekit *kit, const char *slot, svk_survey *survey, svk_reader *reader,
                     savekit_result *result) {
    if (open_ranked(kit, slot, survey, reader, result)) {
        return true;
    }
    /* Reading needs no lock, since a rename is atomic. But another process that changes the slot's
     * format can hide both files from an unlucky search, so EMPTY needs a second look. */
    svk_slots *slots = kit->slots;
    svk_filename lock;
    svk_file_info info;
    if (result->status != SAVEKIT_EMPTY || !slots->folder.files.lock ||
        svk_file_inspect(&slots->folder, svk_name_lock(&lock, slot), &info).kind ==
            SVK_ERROR_MISSING) {
        return false;
    }
    svk_claim claim;
    if (!svk_claim_take(&claim, slots, slot, SVK_CLAIM_EXISTING, result) &&
        result->status == SAVEKIT_BUSY) {
        return false;
    }
    svk_forgive(result);
    bool opened = open_ranked(kit, slot, survey, reader, result);
    svk_claim_drop(&claim, false);
    return opened;
}

unsigned svk_series_bound(const svk_slots *slots, svk_part part) {
    if (part != SVK_PART_BACKUP) {
        return KEPT_FILES_MAX;
    }
    /* The older of two copies is the first backup. */
    return svk_two_copies(slots) && slots->backups ? slots->backups - 1 : slots->backups;
}

static bool find_series(const svk_slots *slots, const char *slot, svk_file_place place,
                        svk_buffer *extras, savekit_result *result) {
    /* The game may once have kept more, and a crash during a rotation leaves one gap. */
    bool series = place.part >= SVK_PART_BACKUP;
    unsigned last = series ? (unsigned)svk_max(svk_series_bound(slots, place.part), 2) : 1;
    for (place.number = series ? 0 : 1; place.number <= last; place.number++) {
        svk_found found;
        bool exists = false;
        if (!look_for(slots, slot, place, &found, &exists, result)) {
            return false;
        }
        if (exists && !svk_buffer_append(slots->env, extras, &found, sizeof found)) {
            return svk_no_memory(result);
        }
        if (exists && place.part == SVK_PART_BACKUP) {
            last = (unsigned)svk_max(last, place.number + 2);
        }
    }
    return true;
}

bool svk_survey_extras(const svk_slots *slots, const char *slot, svk_buffer *extras,
                       savekit_result *result) {
    /* A second copy that came here from storage which cannot rename is just a backup. */
    size_t first = svk_two_copies(slots) ? SVK_PART_RESCUE : SVK_PART_ALTERNATE;
    for (size_t part = first; part < SVK_PART_COUNT; part++) {
        if (!find_series(slots, slot, (svk_file_place){SAVEKIT_JSON, (svk_part)part, 1}, extras,
                         result) ||
            !find_series(slots, slot, (svk_file_place){SAVEKIT_BINARY, (svk_part)part, 1}, extras,
                         result)) {
            return false;
        }
    }
    return true;
}

int svk_found_compare(const void *left, const void *right) {
    const svk_found *a = left;
    const svk_found *b = right;
    if (a->header.stamp.saved_at != b->header.stamp.saved_at) {
        return a->header.stamp.saved_at > b->header.stamp.saved_at ? -1 : 1;
    }
    if (a->header.stamp.generation != b->header.stamp.generation) {
        return a->header.stamp.generation > b->header.stamp.generation ? -1 : 1;
    }
    return strcmp(a->name.text, b->name.text);
}
