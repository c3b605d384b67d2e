/* The web, with Emscripten and without threads. Files are in Emscripten's memory, and savekit.js
 * keeps those that pass through here in IndexedDB. */
#include "platform/posix.h"

#include <emscripten.h>
#include <stdio.h>

/* As in savekit.js. They are negative so as not to be taken for errno's. */
enum {
    WEB_STORED = 0,
    WEB_UNDER_WAY = -1,
    WEB_OVER_QUOTA = -2,
    WEB_OVERTAKEN = -3,
    WEB_UNAVAILABLE = -4,
    WEB_NOT_LINKED = -5
};

/* clang-format off */
#ifdef EM_JS_DEPS
EM_JS_DEPS(svk_web, "$FS,$PATH,$UTF8ToString")
#endif

/* The function is empty. The statement after it runs as the page's script is read, at a point where
 * main() can still be held back. Module.preRun would not do: -sSTRICT takes it away. */
EM_JS(void, svk_web_start, (void), {};
    if (typeof savekitStore != 'undefined') { savekitStore.start(); })

EM_JS(int, svk_web_state, (int not_linked), {
    return typeof savekitStore == 'undefined' ? not_linked : savekitStore.state();
})
EM_JS(void, svk_web_changed, (const char *path), { savekitStore.changed(UTF8ToString(path)); })
EM_JS(uint32_t, svk_web_ticket, (void), { return savekitStore.ticket(); })
EM_JS(int, svk_web_outcome, (uint32_t ticket), { return savekitStore.outcome(ticket); })
/* clang-format on */

/* Has the fetched files put in place before main(). Under -sWASMFS there is no file system until
 * the program's constructors run. */
__attribute__((constructor)) static void web_place_files(void) {
    (void)svk_web_state(WEB_NOT_LINKED);
}

static svk_error web_error(int code) {
    switch (code) {
    case WEB_STORED:
        return (svk_error){0};
    case WEB_UNDER_WAY:
        return (svk_error){SVK_ERROR_HELD, code};
    case WEB_OVER_QUOTA:
        return (svk_error){SVK_ERROR_FULL, code};
    default:
        return (svk_error){SVK_ERROR_OTHER, code};
    }
}

static const char *web_error_words(int code) {
    switch (code) {
    case WEB_UNDER_WAY:
        return "the browser's storage has not answered yet";
    case WEB_OVER_QUOTA:
        return "the browser allows this site no more storage";
    case WEB_OVERTAKEN:
        return "another tab has changed this slot; load it, or save again to replace it";
    case WEB_UNAVAILABLE:
        return "the browser's storage (IndexedDB) is blocked or failing; try again later";
    case WEB_NOT_LINKED:
        return "the game was linked without --pre-js savekit.js";
    default:
        return strerror(code);
    }
}

void svk_error_text(int code, char *text, size_t capacity) {
    (void)snprintf(text, capacity, "%s", web_error_words(code));
}

static svk_error web_note_change(svk_error error, const char *path) {
    if (!error.kind) {
        svk_web_changed(path);
    }
    return error;
}

static svk_error web_create(const svk_files *files, const char *path, const svk_file_info *like,
                            svk_handle *file) {
    return web_note_change(svk_posix_files().create(files, path, like, file), path);
}

static svk_error web_rename(const svk_files *files, const char *from, const char *to) {
    return web_note_change(web_note_change(svk_posix_files().rename(files, from, to), from), to);
}

static svk_error web_remove(const svk_files *files, const char *path) {
    return web_note_change(svk_posix_files().remove(files, path), path);
}

static svk_error web_ready(const svk_files *files) {
    (void)files;
    return web_error(svk_web_state(WEB_NOT_LINKED));
}

static uint32_t web_persist(const svk_files *files) {
    (void)files;
    return svk_web_ticket();
}

static svk_error web_persisted(const svk_files *files, uint32_t ticket) {
    (void)files;
    return web_error(svk_web_outcome(ticket));
}

svk_files svk_system_files(void) {
    svk_files files = svk_posix_files();
    files.create = web_create;
    files.rename = web_rename;
    files.remove = web_remove;
    files.ready = web_ready;
    files.persist = web_persist;
    files.persisted = web_persisted;
    files.sync_folder = NULL;
    files.sleep = NULL;
    return files;
}

svk_error svk_user_data_folder(char *path, size_t capacity) {
    bool fits = (size_t)snprintf(path, capacity, "/savekit") < capacity;
    return (svk_error){fits ? SVK_ERROR_NONE : SVK_ERROR_FULL, 0};
}

svk_monitor *svk_monitor_open(const svk_env *env) {
    return svk_allocate(env, 1);
}

void svk_monitor_close(const svk_env *env, svk_monitor *monitor) {
    svk_free(env, monitor);
}

void svk_monitor_enter(svk_monitor *monitor) {
    (void)monitor;
}

void svk_monitor_leave(svk_monitor *monitor) {
    (void)monitor;
}

void svk_monitor_wait(svk_monitor *monitor) {
    (void)monitor;
}

void svk_monitor_wake(svk_monitor *monitor) {
    (void)monitor;
}

svk_thread *svk_thread_start(const svk_env *env, void (*run)(void *argument), void *argument) {
    (void)env;
    (void)run;
    (void)argument;
    return NULL;
}

void svk_thread_join(const svk_env *env, svk_thread *thread) {
    (void)env;
    (void)thread;
}
