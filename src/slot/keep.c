#include "slot/keep.h"

#include "base/checksum.h"

#define POUR_BYTES ((size_t)256 << 10)

typedef struct pouring {
    const svk_slots *slots;
    const char *name;
    uint64_t limit;
} pouring;

/* An svk_content: the start of a file, up to the limit. */
static bool pour_file(void *context, const svk_stamp *stamp, svk_sink *sink,
                      savekit_result *result) {
    (void)stamp;
    const pouring *from = context;
    svk_reader reader;
    if (!svk_reader_open(&reader, &from->slots->folder, from->name, result)) {
        return false;
    }
    uint64_t size = reader.info.size < from->limit ? reader.info.size : from->limit;
    size_t step = size < POUR_BYTES ? (size_t)size : POUR_BYTES;
    char *buffer = svk_allocate(from->slots->env, step);
    bool poured = buffer || svk_no_memory(result);
    for (uint64_t at = 0; poured && at < size; at += step) {
        step = size - at < step ? (size_t)(size - at) : step;
        poured = reader.source.read(&reader.source, at, buffer, step, result) &&
                 sink->write(sink, buffer, step, result);
    }
    svk_free(from->slots->env, buffer);
    svk_reader_close(&reader);
    return poured;
}

static bool copy_file(const svk_claim *claim, const char *from, const char *to,
                      savekit_result *result) {
    pouring source = {claim->slots, from, UINT64_MAX};
    svk_filename temporary;
    return svk_file_put(&claim->slots->folder, to,
                        svk_name_temporary(&temporary, claim->slot, claim->temporary + 1),
                        (svk_content){pour_file, &source}, NULL, result);
}

bool svk_duplicate(const svk_claim *claim, const char *from, const char *to,
                   savekit_result *result) {
    svk_error error = svk_file_link(&claim->slots->folder, from, to);
    return error.kind == SVK_ERROR_UNSUPPORTED ? copy_file(claim, from, to, result)
                                               : svk_file_check(error, "create", to, result);
}

bool svk_move(const svk_claim *claim, const char *from, const char *to, savekit_result *result) {
    const svk_folder *folder = &claim->slots->folder;
    if (!svk_two_copies(claim->slots)) {
        return svk_file_check(svk_file_rename(folder, from, to), "replace", to, result);
    }
    return copy_file(claim, from, to, result) &&
           svk_file_check(svk_file_remove(folder, from), "remove", from, result);
}

static bool digest_bytes(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    (void)result;
    uint64_t *digest = sink->context;
    *digest = XXH3_64bits_withSeed(data, size, *digest);
    return true;
}

typedef enum likeness { LIKENESS_ABSENT, LIKENESS_DIFFERENT, LIKENESS_SAME } likeness;

/* Reads one file after the other, which suits storage that can only fetch a file whole. */
static bool compare_with(const svk_slots *slots, const svk_found *file, const char *other,
                         likeness *like, savekit_result *result) {
    svk_file_info info;
    svk_error error = svk_file_inspect(&slots->folder, other, &info);
    *like = error.kind ? LIKENESS_ABSENT : LIKENESS_DIFFERENT;
    if (error.kind) {
        return error.kind == SVK_ERROR_MISSING || svk_file_check(error, "open", other, result);
    }
    /* Different saves nearly always differ in their headers. */
    const uint64_t limits[] = {256, UINT64_MAX};
    bool same = info.size == file->info.size;
    for (size_t i = 0; same && i < SVK_COUNT(limits); i++) {
        pouring sources[] = {{slots, file->name.text, limits[i]}, {slots, other, limits[i]}};
        uint64_t digests[] = {slots->env->seed, slots->env->seed};
        for (size_t side = 0; side < 2; side++) {
            svk_sink sink = {digest_bytes, &digests[side]};
            if (!pour_file(&sources[side], NULL, &sink, result)) {
                return false;
            }
        }
        same = digests[0] == digests[1];
    }
    *like = same ? LIKENESS_SAME : LIKENESS_DIFFERENT;
    return true;
}

bool svk_has_same_bytes(const svk_slots *slots, const svk_found *file, const char *other,
                        bool *same, savekit_result *result) {
    likeness like = LIKENESS_ABSENT;
    bool compared = compare_with(slots, file, other, &like, result);
    *same = like == LIKENESS_SAME;
    return compared;
}

static const char *series_name(svk_filename *name, const svk_claim *claim, svk_file_place series,
                               unsigned number) {
    series.number = number;
    return svk_name_file(name, claim->slot, series);
}

/* Frees the number `first`. Files move down only as far as the first gap, so finishing a rotation
 * that was cut short costs no second file. */
static bool move_series_down(const svk_claim *claim, svk_file_place series, unsigned first,
                             savekit_result *result) {
    unsigned bound = svk_series_bound(claim->slots, series.part);
    svk_filename from;
    svk_filename to;
    unsigned gap = 1;
    for (; gap < bound; gap++) {
        svk_file_info info;
        svk_error error =
            svk_file_inspect(&claim->slots->folder, series_name(&to, claim, series, gap), &info);
        if (error.kind == SVK_ERROR_MISSING) {
            break;
        }
        if (!svk_file_check(error, "open", to.text, result)) {
            return false;
        }
    }
    for (; gap > first; gap--) {
        if (!svk_move(claim, series_name(&from, claim, series, gap - 1),
                      series_name(&to, claim, series, gap), result)) {
            return false;
        }
    }
    return true;
}

static bool stage_file(const svk_claim *claim, const svk_found *file, svk_file_place series,
                       savekit_result *result) {
    const svk_folder *folder = &claim->slots->folder;
    svk_filename stage;
    series_name(&stage, claim, series, 0);
    svk_error error = svk_file_link(folder, file->name.text, stage.text);
    if (error.kind != SVK_ERROR_EXISTS && error.kind != SVK_ERROR_UNSUPPORTED) {
        return svk_file_check(error, "create", stage.text, result);
    }
    likeness like = LIKENESS_ABSENT;
    if (!compare_with(claim->slots, file, stage.text, &like, result)) {
        return false;
    }
    /* A rename between two links to one file leaves both, hence the removal. */
    if (like == LIKENESS_DIFFERENT &&
        !(move_series_down(claim, series, 0, result) &&
          svk_file_check(svk_file_remove(folder, stage.text), "remove", stage.text, result))) {
        return false;
    }
    return like == LIKENESS_SAME || svk_duplicate(claim, file->name.text, stage.text, result);
}

bool svk_keep(svk_keeping *keeping, const svk_found *file, svk_part series,
              savekit_result *result) {
    const svk_claim *claim = keeping->claim;
    const svk_slots *slots = claim->slots;
    svk_file_place place = {file->place.format, series, 0};
    if (svk_series_bound(slots, series) == 0) {
        return true;
    }
    svk_filename newest;
    bool kept = false;
    /* A file that is kept already must not push another out. */
    if ((series != SVK_PART_BACKUP || svk_two_copies(slots)) &&
        !svk_has_same_bytes(slots, file, series_name(&newest, claim, place, 1), &kept, result)) {
        return false;
    }
    if (kept) {
        return true;
    }
    if (svk_two_copies(slots)) {
        return move_series_down(claim, place, 1, result) &&
               copy_file(claim, file->name.text, newest.text, result);
    }
    if (!stage_file(claim, file, place, result)) {
        return false;
    }
    keeping->staged[keeping->count++] = place;
    return true;
}

void svk_keep_settle(svk_keeping *keeping) {
    savekit_result ignored;
    while (keeping->count) {
        (void)move_series_down(keeping->claim, keeping->staged[--keeping->count], 0, &ignored);
    }
}

void svk_keep_cancel(svk_keeping *keeping) {
    const svk_claim *claim = keeping->claim;
    svk_filename stage;
    while (keeping->count) {
        (void)svk_file_remove(
            &claim->slots->folder,
            svk_name_file(&stage, claim->slot, keeping->staged[--keeping->count]));
    }
}
