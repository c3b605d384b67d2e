#include "storage/folder.h"

#include "storage/dates.h"

/* Virus scanners and cloud clients let go within this long. */
#define HELD_PATIENCE_MICROSECONDS 2000000
#define INTERRUPTIONS_MAX 1000
#define WRITE_BEHIND_BYTES ((uint64_t)512 << 10)

typedef struct folder_path {
    char text[SVK_FOLDER_MAX + 296];
} folder_path;

static const char *path_of(folder_path *path, const svk_folder *folder, const char *name) {
    size_t length = strlen(folder->path);
    if (length == 0) {
        return name;
    }
    SVK_ASSERT(length + 1 + strlen(name) < sizeof path->text);
    memcpy(path->text, folder->path, length);
    if (!strchr(SVK_SEPARATORS, folder->path[length - 1])) {
        path->text[length++] = '/';
    }
    memcpy(path->text + length, name, strlen(name) + 1);
    return path->text;
}

typedef struct attempts {
    unsigned interruptions;
    uint64_t waited; /* In microseconds. */
} attempts;

static bool interrupted(svk_error error, attempts *made) {
    return error.kind == SVK_ERROR_INTERRUPTED && ++made->interruptions < INTERRUPTIONS_MAX;
}

static bool try_again(const svk_files *files, svk_error error, attempts *made) {
    if (error.kind != SVK_ERROR_HELD || !files->sleep ||
        made->waited >= HELD_PATIENCE_MICROSECONDS) {
        return interrupted(error, made);
    }
    /* Short pauses, to slip in between the saves of a process that makes one after another. */
    unsigned milliseconds = made->waited < HELD_PATIENCE_MICROSECONDS / 4 ? 1 : 4;
    uint64_t asked = (uint64_t)milliseconds * 1000;
    uint64_t slept = files->sleep(files, milliseconds);
    /* The wait must end even if the clock stands still. */
    made->waited += slept > asked ? slept : asked;
    return true;
}

/* Sets `error` by calling a function of the folder's table, and repeats it while that may help. */
#define CALL_WITH_RETRIES(error, folder, function, ...)                        \
    do {                                                                       \
        attempts made = {0};                                                   \
        do {                                                                   \
            (error) = (folder)->files.function(&(folder)->files, __VA_ARGS__); \
        } while (try_again(&(folder)->files, error, &made));                   \
    } while (0)

bool svk_file_check(svk_error error, const char *verb, const char *name, savekit_result *result) {
    savekit_status status = SAVEKIT_IO;
    const char *why = "the storage failed";
    switch (error.kind) {
    case SVK_ERROR_NONE:
        return true;
    case SVK_ERROR_HELD:
        status = SAVEKIT_BUSY;
        why = "it is in use; try again later";
        error.code = 0;
        break;
    case SVK_ERROR_FULL:
        status = SAVEKIT_NO_SPACE;
        why = "the storage is full";
        break;
    case SVK_ERROR_TOO_BIG:
        status = SAVEKIT_TOO_BIG;
        why = "it is larger than this storage allows one file to be";
        break;
    case SVK_ERROR_NO_MEMORY:
        status = SAVEKIT_NO_MEMORY;
        why = "out of memory";
        break;
    case SVK_ERROR_MISSING:
        why = "it does not exist";
        break;
    case SVK_ERROR_BROKEN_LINK:
        why = "it is a link to something that is not there; is a drive missing?";
        break;
    case SVK_ERROR_EXISTS:
    case SVK_ERROR_INTERRUPTED:
    case SVK_ERROR_UNSUPPORTED:
    case SVK_ERROR_OTHER:
        break;
    }
    char words[160];
    if (error.code) {
        svk_error_text(error.code, words, sizeof words);
        why = words;
    }
    /* A long path keeps its end, from the start of a character. */
    size_t skip = strlen(name) > 180 ? strlen(name) - 180 : 0;
    while (skip && ((unsigned char)name[skip] & 0xC0) == 0x80) {
        skip++;
    }
    return svk_fail(result, status, "cannot %s %s%s: %s", verb, skip ? "..." : "", name + skip,
                    why);
}

static svk_error ignoring(svk_error_kind kind, svk_error error) {
    return error.kind == kind ? (svk_error){0} : error;
}

svk_error svk_file_inspect(const svk_folder *folder, const char *name, svk_file_info *info) {
    folder_path path;
    svk_error error;
    CALL_WITH_RETRIES(error, folder, inspect, path_of(&path, folder, name), info);
    return error;
}

bool svk_file_look_up(const svk_folder *folder, const char *name, svk_file_info *info, bool *exists,
                      savekit_result *result) {
    svk_error error = svk_file_inspect(folder, name, info);
    *exists = !error.kind;
    return svk_file_check(ignoring(SVK_ERROR_MISSING, error), "open", name, result);
}

svk_error svk_file_rename(const svk_folder *folder, const char *from, const char *to) {
    SVK_ASSERT(folder->files.rename);
    folder_path source;
    folder_path target;
    svk_error error;
    CALL_WITH_RETRIES(error, folder, rename, path_of(&source, folder, from),
                      path_of(&target, folder, to));
    return error;
}

svk_error svk_file_link(const svk_folder *folder, const char *from, const char *to) {
    folder_path source;
    folder_path target;
    svk_error error = {SVK_ERROR_UNSUPPORTED, 0};
    if (folder->files.link) {
        CALL_WITH_RETRIES(error, folder, link, path_of(&source, folder, from),
                          path_of(&target, folder, to));
    }
    return error;
}

svk_error svk_file_remove(const svk_folder *folder, const char *name) {
    folder_path path;
    svk_error error;
    CALL_WITH_RETRIES(error, folder, remove, path_of(&path, folder, name));
    return ignoring(SVK_ERROR_MISSING, error);
}

bool svk_folder_list(const svk_folder *folder, svk_name_visitor *visit, void *context,
                     savekit_result *result) {
    svk_error error;
    CALL_WITH_RETRIES(error, folder, list, folder->path, visit, context);
    if (error.kind == SVK_ERROR_UNSUPPORTED) {
        return svk_fail(result, SAVEKIT_IO,
                        "this storage cannot list its files; ask savekit_exists about each slot");
    }
    return svk_file_check(ignoring(SVK_ERROR_MISSING, error), "list",
                          *folder->path ? folder->path : "the saves", result);
}

/* How much of the first `length` bytes of a path names the folder above; 0 if none does. */
static size_t parent_length(const char *path, size_t length) {
    while (length && strchr(SVK_SEPARATORS, path[length - 1])) {
        length--;
    }
    while (length && !strchr(SVK_SEPARATORS, path[length - 1])) {
        length--;
    }
    while (length > 1 && strchr(SVK_SEPARATORS, path[length - 1])) {
        length--;
    }
    return length;
}

/* NULL where the folder's path does not reach that high. */
static const char *ancestor_of(folder_path *path, const svk_folder *folder, unsigned up) {
    size_t length = strlen(folder->path);
    for (; up && length; up--) {
        length = parent_length(folder->path, length);
    }
    memcpy(path->text, folder->path, length);
    path->text[length] = '\0';
    return length ? path->text : NULL;
}

static svk_error follow_link(const svk_folder *folder, const char *path,
                             char target[SVK_PATH_ROOM]) {
    svk_error error = {SVK_ERROR_UNSUPPORTED, 0};
    if (folder->files.follow) {
        CALL_WITH_RETRIES(error, folder, follow, path, target);
    }
    return error;
}

bool svk_folder_check_links(const svk_folder *folder, savekit_result *result) {
    folder_path path;
    char target[SVK_PATH_ROOM];
    for (unsigned up = 0; ancestor_of(&path, folder, up); up++) {
        /* With a separator at its end, a link's name would stand for its target. */
        size_t length = strlen(path.text);
        while (length > 1 && strchr(SVK_SEPARATORS, path.text[length - 1])) {
            path.text[--length] = '\0';
        }
        svk_error error = follow_link(folder, path.text, target);
        if (error.kind != SVK_ERROR_MISSING) {
            return svk_file_check(ignoring(SVK_ERROR_UNSUPPORTED, error), "open", path.text,
                                  result);
        }
    }
    return true;
}

bool svk_location_of_path(svk_location *location, svk_files files, const char *path,
                          savekit_result *result) {
    size_t length = parent_length(path, strlen(path));
    const char *name = path + length + strspn(path + length, SVK_SEPARATORS);
    if (length > SVK_FOLDER_MAX || strlen(name) > 255) {
        return svk_fail(result, SAVEKIT_IO, "the path is too long");
    }
    memcpy(location->path, path, length);
    location->path[length] = '\0';
    location->name = memcpy(location->path + length + 1, name, strlen(name) + 1);
    location->folder = (svk_folder){files, location->path};
    return true;
}

bool svk_location_find(svk_location *location, const svk_folder *folder, const char *name,
                       const svk_file_info *info, savekit_result *result) {
    location->behind_link = info->linked;
    if (!info->linked) {
        location->folder = *folder;
        location->name = name;
        return true;
    }
    folder_path path;
    char target[SVK_PATH_ROOM];
    svk_error error = follow_link(folder, path_of(&path, folder, name), target);
    return svk_file_check(error, "follow", name, result) &&
           svk_location_of_path(location, folder->files, target, result);
}

static bool stop_listing(const char *name, void *context) {
    (void)name;
    (void)context;
    return false;
}

/* A folder that cannot be listed for any other reason is taken to be there. */
static bool ancestor_is_missing(const svk_folder *folder, unsigned up) {
    folder_path path;
    svk_error error = {0};
    if (ancestor_of(&path, folder, up)) {
        CALL_WITH_RETRIES(error, folder, list, path.text, stop_listing, NULL);
    }
    return error.kind == SVK_ERROR_MISSING;
}

bool svk_folder_make(const svk_folder *folder, savekit_result *result) {
    if (!folder->files.make_folder) {
        return true;
    }
    unsigned missing = 1;
    while (ancestor_is_missing(folder, missing)) {
        missing++;
    }
    while (missing--) {
        folder_path path;
        svk_error error;
        if (ancestor_of(&path, folder, missing + 1) &&
            !svk_folder_sync(folder, missing + 2, result)) {
            return false;
        }
        CALL_WITH_RETRIES(error, folder, make_folder, ancestor_of(&path, folder, missing));
        if (!svk_file_check(ignoring(SVK_ERROR_EXISTS, error), "create the folder", folder->path,
                            result)) {
            return false;
        }
    }
    return true;
}

bool svk_folder_sync(const svk_folder *folder, unsigned up, savekit_result *result) {
    const svk_files *files = &folder->files;
    if (!files->sync_folder) {
        return true;
    }
    folder_path buffer;
    const char *path = ancestor_of(&buffer, folder, up) ? buffer.text : ".";
    svk_error error;
    attempts made = {0};
    do {
        error = files->sync_folder(files, path);
    } while (interrupted(error, &made));
    return svk_file_check(ignoring(SVK_ERROR_UNSUPPORTED, error), "sync the folder", path, result);
}

bool svk_folder_confirm(const svk_folder *folder, savekit_result *result) {
    if (!svk_folder_sync(folder, 0, result)) {
        return svk_fail(result, SAVEKIT_UNCONFIRMED, "done, but a power cut may still undo it: %s",
                        result->message);
    }
    return true;
}

svk_error svk_file_lock(const svk_folder *folder, const char *name, bool patient,
                        svk_handle *lock) {
    const svk_files *files = &folder->files;
    folder_path path;
    svk_error error;
    attempts made = {.waited = patient ? 0 : HELD_PATIENCE_MICROSECONDS};
    do {
        error = files->lock(files, path_of(&path, folder, name), lock);
    } while (try_again(files, error, &made));
    return error;
}

void svk_file_unlock(const svk_folder *folder, const char *name, svk_handle lock, bool discard) {
    folder_path path;
    folder->files.unlock(&folder->files, path_of(&path, folder, name), lock, discard);
}

static bool read_from_file(const svk_source *source, uint64_t offset, void *data, size_t size,
                           savekit_result *result) {
    const svk_reader *reader = source->context;
    for (size_t at = 0; at < size;) {
        size_t done = 0;
        svk_error error;
        CALL_WITH_RETRIES(error, reader->folder, read, reader->file, offset + at, (char *)data + at,
                          size - at, &done);
        if (!svk_file_check(error, "read", reader->name, result)) {
            return false;
        }
        if (done == 0) {
            return svk_fail(result, SAVEKIT_IO, "%s shrank while it was being read", reader->name);
        }
        at += done;
    }
    return true;
}

bool svk_reader_open(svk_reader *reader, const svk_folder *folder, const char *name,
                     savekit_result *result) {
    *reader = (svk_reader){.name = name};
    folder_path path;
    svk_error error;
    CALL_WITH_RETRIES(error, folder, open, path_of(&path, folder, name), &reader->file,
                      &reader->info);
    if (!svk_file_check(error, "open", name, result)) {
        if (error.kind == SVK_ERROR_MISSING) {
            result->status = SAVEKIT_EMPTY;
        }
        return false;
    }
    reader->folder = folder;
    reader->source = (svk_source){read_from_file, reader, reader->info.size,
                                  svk_time_of_date(reader->info.modified)};
    return true;
}

void svk_reader_close(svk_reader *reader) {
    if (reader->folder) {
        (void)reader->folder->files.close(&reader->folder->files, reader->file);
        reader->folder = NULL;
    }
}

static bool write_to_file(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    svk_writer *writer = sink->context;
    const svk_files *files = &writer->folder->files;
    for (size_t at = 0; at < size;) {
        size_t done = 0;
        svk_error error;
        CALL_WITH_RETRIES(error, writer->folder, write, writer->file, (const char *)data + at,
                          size - at, &done);
        if (!error.kind && done == 0) {
            error.kind = SVK_ERROR_FULL;
        }
        if (!svk_file_check(error, "write", writer->name, result)) {
            return false;
        }
        at += done;
    }
    writer->written += size;
    /* Whole steps only, so that the page still being filled is not written twice. */
    uint64_t ready = writer->written / WRITE_BEHIND_BYTES * WRITE_BEHIND_BYTES;
    if (ready > writer->sent && files->write_behind) {
        files->write_behind(files, writer->file, writer->sent, ready - writer->sent);
        writer->sent = ready;
    }
    return true;
}

static svk_error create_file(const svk_folder *folder, svk_writer *writer) {
    folder_path path;
    svk_error error;
    CALL_WITH_RETRIES(error, folder, create, path_of(&path, folder, writer->name), writer->info,
                      &writer->file);
    return error;
}

bool svk_writer_open(svk_writer *writer, const svk_folder *folder, const char *name,
                     svk_file_info *info, savekit_result *result) {
    *writer = (svk_writer){.sink = {write_to_file, writer}, .name = name, .info = info};
    svk_error error = create_file(folder, writer);
    if (error.kind == SVK_ERROR_EXISTS) {
        /* Never truncated: after a crash it could be a second name for a real save. */
        error = svk_file_remove(folder, name);
        if (!error.kind) {
            error = create_file(folder, writer);
        }
    }
    writer->folder = error.kind ? NULL : folder;
    return svk_file_check(error, "create", name, result);
}

bool svk_writer_finish(svk_writer *writer, savekit_result *result) {
    const svk_folder *folder = writer->folder;
    const svk_files *files = &folder->files;
    svk_error error;
    attempts made = {0};
    int64_t date = writer->info->modified;
    do {
        error = files->sync(files, writer->file, date, writer->info);
    } while (interrupted(error, &made));
    svk_error closing = files->close(files, writer->file);
    writer->folder = NULL;
    if (!error.kind) {
        error = ignoring(SVK_ERROR_INTERRUPTED, closing);
    }
    if (error.kind) {
        (void)svk_file_remove(folder, writer->name);
    }
    return svk_file_check(error, "write", writer->name, result);
}

void svk_writer_abandon(svk_writer *writer) {
    const svk_folder *folder = writer->folder;
    if (folder) {
        (void)folder->files.close(&folder->files, writer->file);
        if (folder->files.rename) {
            (void)svk_file_remove(folder, writer->name);
        }
        writer->folder = NULL;
    }
}

bool svk_file_write(const svk_folder *folder, const char *name, svk_file_info *info,
                    svk_content content, const svk_stamp *stamp, savekit_result *result) {
    svk_writer writer;
    if (!svk_writer_open(&writer, folder, name, info, result) ||
        !content.write(content.context, stamp, &writer.sink, result)) {
        svk_writer_abandon(&writer);
        return false;
    }
    return svk_writer_finish(&writer, result);
}

bool svk_file_put(const svk_folder *folder, const char *name, const char *temporary,
                  svk_file_info *info, svk_content content, const svk_stamp *stamp,
                  savekit_result *result) {
    if (!folder->files.rename) {
        return svk_file_write(folder, name, info, content, stamp, result);
    }
    if (!svk_file_write(folder, temporary, info, content, stamp, result)) {
        return false;
    }
    svk_error error = svk_file_rename(folder, temporary, name);
    if (error.kind) {
        (void)svk_file_remove(folder, temporary);
    }
    return svk_file_check(error, "replace", name, result);
}
