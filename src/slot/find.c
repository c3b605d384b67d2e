#include "slot/find.h"

#include <stdlib.h>

/* A server's folder must not make a kit slow, and no player has more slots than this. */
#define LISTED_SAVES_MAX 1000

static void examine_open_file(const svk_slots *slots, const svk_reader *reader, svk_depth depth,
                              svk_slot_file *file, savekit_result *reading) {
    const svk_source *source = &reader->source;
    bool linked = file->info.linked;
    file->info = reader->info;
    file->info.linked = linked;
    switch (depth) {
    case SVK_STAMP:
        (void)svk_document_read_stamp(slots->env, source, &file->header, reading);
        break;
    case SVK_PEEK:
        (void)svk_document_peek(slots->env, slots->version_key, source, &file->header, reading);
        break;
    case SVK_VERIFY:
        (void)svk_document_verify(slots->env, slots->version_key, source, &file->header, reading);
        break;
    }
    file->status = reading->status;
    file->order = svk_order_of(&file->header.stamp);
}

bool svk_examine(const svk_slots *slots, svk_slot_file *file, svk_depth depth,
                 savekit_result *result) {
    savekit_result reading = {0};
    svk_reader reader;
    file->header = (svk_header){.format = file->place.format};
    file->verified = depth == SVK_VERIFY;
    if (svk_reader_open(&reader, &slots->folder, file->name.text, &reading)) {
        examine_open_file(slots, &reader, depth, file, &reading);
        svk_reader_close(&reader);
    }
    file->status = reading.status;
    if (!svk_is_verdict(reading.status)) {
        return svk_fail(result, reading.status, "%s", reading.message);
    }
    return true;
}

savekit_status svk_status_for_game(const svk_slots *slots, const svk_slot_file *file) {
    savekit_result reach;
    if (file->status == SAVEKIT_OK && slots->version &&
        !svk_steps_reach(&slots->model->steps, file->header.version, &reach)) {
        return reach.status;
    }
    return file->status;
}

static bool look_for(const svk_slots *slots, const char *slot, svk_file_place place,
                     svk_slot_file *file, bool *exists, savekit_result *result) {
    *file = (svk_slot_file){.place = place};
    svk_name_file(&file->name, slot, place);
    return svk_file_look_up(&slots->folder, file->name.text, &file->info, exists, result);
}

bool svk_find_candidates(const svk_slots *slots, const char *slot, svk_candidates *found,
                         savekit_result *result) {
    bool sure = true;
    found->count = 0;
    for (unsigned i = 0; i < (svk_two_copies(slots) ? 4U : 2U); i++) {
        svk_file_place place = {i % 2 ? SAVEKIT_BINARY : SAVEKIT_JSON,
                                i / 2 ? SVK_ROLE_ALTERNATE : SVK_ROLE_MAIN, 1};
        bool exists = false;
        svk_slot_file *file = &found->files[found->count];
        if (!look_for(slots, slot, place, file, &exists, result)) {
            file->status = result->status;
            exists = true;
            sure = false;
        }
        found->count += exists;
    }
    return sure;
}

/* Among two copies, a torn write is to be expected, and can even leave well-formed JSON. */
static int wholeness(const svk_slot_file *file) {
    return file->status == SAVEKIT_OK ? 1 + file->header.intact : 0;
}

static bool outranks(const svk_slots *slots, const svk_slot_file *one, const svk_slot_file *other,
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

void svk_rank_candidates(const svk_slots *slots, svk_candidates *found, savekit_format format) {
    svk_slot_file *copies = found->files;
    for (size_t i = 1; i < found->count; i++) {
        for (size_t at = i; at && outranks(slots, &copies[at], &copies[at - 1], format); at--) {
            svk_slot_file lower = copies[at - 1];
            copies[at - 1] = copies[at];
            copies[at] = lower;
        }
    }
}

bool svk_find_save(const svk_slots *slots, const char *slot, svk_candidates *found,
                   savekit_result *result) {
    if (!svk_find_candidates(slots, slot, found, result)) {
        return false;
    }
    if (found->count == 0) {
        return svk_fail(result, SAVEKIT_EMPTY, "there is no such save");
    }
    if (found->count == 1) {
        return true;
    }
    svk_depth depth = svk_two_copies(slots) ? SVK_VERIFY : SVK_PEEK;
    for (size_t i = 0; i < found->count; i++) {
        if (!svk_examine(slots, &found->files[i], depth, result)) {
            return false;
        }
    }
    svk_rank_candidates(slots, found, slots->model->format);
    result->fell_back = svk_two_copies(slots) && found->files[0].status == SAVEKIT_OK &&
                        !svk_is_whole(&found->files[found->count - 1]);
    return true;
}

bool svk_open_save(svk_slots *slots, const char *slot, svk_candidates *found, svk_reader *reader,
                   savekit_result *result) {
    svk_search search = svk_search_begin(slots, slot);
    bool opened = false;
    do {
        opened =
            svk_find_save(slots, slot, found, result) &&
            (!reader || svk_reader_open(reader, &slots->folder, found->files[0].name.text, result));
    } while (svk_search_again(&search, opened, result));
    return opened;
}

void svk_peek_save(svk_slots *slots, const char *slot, svk_slot_file *save) {
    svk_candidates found;
    svk_reader reader;
    savekit_result reading = {0};
    bool opened = svk_open_save(slots, slot, &found, &reader, &reading);
    *save = found.count ? found.files[0] : (svk_slot_file){0};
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
        svk_clear_failure(&reading);
        examine_open_file(slots, &reader, SVK_VERIFY, save, &reading);
    }
    svk_reader_close(&reader);
}

unsigned svk_series_bound(const svk_slots *slots, svk_role role) {
    if (role != SVK_ROLE_BACKUP) {
        return SVK_KEPT_FILES_MAX;
    }
    /* The older of two copies is the first backup. */
    return svk_two_copies(slots) && slots->backups ? slots->backups - 1 : slots->backups;
}

static bool find_series(const svk_slots *slots, const char *slot, svk_file_place place,
                        svk_buffer *files, savekit_result *result) {
    /* The game may once have kept more, and a crash during a rotation leaves one gap. */
    bool series = place.role >= SVK_ROLE_BACKUP;
    unsigned last = place.role == SVK_ROLE_LOADED ? 2 : 1;
    if (series) {
        last = (unsigned)svk_max(svk_series_bound(slots, place.role), 2);
    }
    for (place.number = series ? 0 : 1; place.number <= last; place.number++) {
        svk_slot_file file;
        bool exists = false;
        if (!look_for(slots, slot, place, &file, &exists, result)) {
            return false;
        }
        if (exists && !svk_buffer_append(slots->env, files, &file, sizeof file)) {
            return svk_no_memory(result);
        }
        if (exists && place.role == SVK_ROLE_BACKUP) {
            last = (unsigned)svk_max(last, place.number + 2);
        }
    }
    return true;
}

bool svk_find_role(const svk_slots *slots, const char *slot, svk_role role, svk_buffer *files,
                   savekit_result *result) {
    return find_series(slots, slot, (svk_file_place){SAVEKIT_JSON, role, 1}, files, result) &&
           find_series(slots, slot, (svk_file_place){SAVEKIT_BINARY, role, 1}, files, result);
}

bool svk_find_side_files(const svk_slots *slots, const char *slot, svk_buffer *files,
                         savekit_result *result) {
    /* Backups come first, since a save in another process moves files from there to the rest. */
    if (!svk_find_role(slots, slot, SVK_ROLE_BACKUP, files, result)) {
        return false;
    }
    /* A second copy that came here from storage which cannot rename is just a backup. */
    size_t first = svk_two_copies(slots) ? SVK_ROLE_RESCUE : SVK_ROLE_ALTERNATE;
    for (size_t role = first; role < SVK_ROLE_COUNT; role++) {
        if (role != SVK_ROLE_BACKUP && !svk_find_role(slots, slot, (svk_role)role, files, result)) {
            return false;
        }
    }
    return true;
}

typedef struct save_listing {
    const svk_env *env;
    svk_buffer *files;
    bool out_of_memory;
} save_listing;

static bool note_save(const char *name, void *context) {
    save_listing *listing = context;
    svk_filename slot;
    svk_slot_file file = {0};
    if (svk_name_parse_file(name, &slot, &file.place) && svk_role_is_save(file.place.role)) {
        svk_name_file(&file.name, slot.text, file.place);
        listing->out_of_memory =
            !svk_buffer_append(listing->env, listing->files, &file, sizeof file);
    }
    return !listing->out_of_memory && svk_file_count(listing->files) < LISTED_SAVES_MAX;
}

bool svk_find_all_saves(const svk_slots *slots, svk_buffer *files) {
    SVK_ASSERT(files->size == 0);
    save_listing listing = {slots->env, files, false};
    savekit_result reading = {0};
    bool listed = svk_folder_list(&slots->folder, note_save, &listing, &reading);
    for (size_t i = 0; i < svk_file_count(files); i++) {
        (void)svk_examine(slots, svk_file_at(files, i), SVK_STAMP, &reading);
    }
    return listed && !listing.out_of_memory;
}

static int compare_generations(const void *left, const void *right) {
    const svk_slot_file *a = left;
    const svk_slot_file *b = right;
    if (a->header.stamp.generation != b->header.stamp.generation) {
        return a->header.stamp.generation > b->header.stamp.generation ? -1 : 1;
    }
    if (a->order != b->order) {
        return a->order > b->order ? -1 : 1;
    }
    return strcmp(a->name.text, b->name.text);
}

static int compare_orders(const void *left, const void *right) {
    const svk_slot_file *a = left;
    const svk_slot_file *b = right;
    if (a->order != b->order) {
        return a->order > b->order ? -1 : 1;
    }
    return compare_generations(left, right);
}

void svk_sort_files(svk_buffer *files) {
    if (files->size) {
        qsort(files->data, svk_file_count(files), sizeof(svk_slot_file), compare_orders);
    }
}

/* A rescue file is not one of the slot's generations. */
static bool counts_generations(const svk_slot_file *file) {
    return file->header.stamp.generation && file->place.role != SVK_ROLE_RESCUE;
}

void svk_sort_slot_files(svk_buffer *files, size_t first) {
    size_t count = svk_file_count(files) - first;
    if (count < 2) {
        return;
    }
    svk_slot_file *own = svk_file_at(files, first);
    qsort(own, count, sizeof *own, compare_generations);
    /* A file with no order of its own is older than each later generation, and then newer than each
     * earlier one. Equal orders fall back on the generation. */
    uint64_t limit = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        if (counts_generations(&own[i])) {
            if (!own[i].header.stamp.order && own[i].order > limit) {
                own[i].order = limit;
            }
            limit = own[i].order;
        }
    }
    limit = 0;
    for (size_t i = count; i-- > 0;) {
        if (counts_generations(&own[i])) {
            if (!own[i].header.stamp.order && own[i].order < limit) {
                own[i].order = limit;
            }
            limit = own[i].order;
        }
    }
    qsort(own, count, sizeof *own, compare_orders);
}
