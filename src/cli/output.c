/* Writing to the standard streams. No control character from a file may reach them. */
#include "cli/cli.h"

#include "base/utf8.h"

#include <errno.h>
#include <time.h>

outcome complain(savekit_result *result, const char *subject) {
    svk_result_end(result, subject);
    (void)fflush(stdout);
    bool raisable = result->status == SAVEKIT_TOO_BIG && !strstr(result->message, "limits.depth");
    (void)fprintf(stderr, "savekit: %s%s\n", result->message,
                  raisable ? "; if you trust the file, try --limit-factor 10" : "");
    return OUTCOME_TROUBLE;
}

void mention_kept(const savekit_result *result) {
    if (*result->kept) {
        /* A slot's name has no control characters. */
        (void)fprintf(stderr, "savekit: the file that was there is now %s\n", result->kept);
    }
}

void put_text(svk_text text) {
    for (size_t at = 0; at < text.length;) {
        size_t size = svk_utf8_printable(text.data + at, text.length - at);
        if (size) {
            (void)fwrite(text.data + at, 1, size, stdout);
            at += size;
        } else {
            printf("\\x%02X", (unsigned char)text.data[at++]);
        }
    }
}

time_text spell_time(int64_t milliseconds) {
    time_text spelled = {"unknown"};
    time_t seconds = (time_t)(milliseconds / 1000);
    const struct tm *fields = milliseconds ? gmtime(&seconds) : NULL;
    if (fields) {
        (void)strftime(spelled.text, sizeof spelled.text, "%Y-%m-%d %H:%M:%S UTC", fields);
    }
    return spelled;
}

bool is_standard_stream(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static bool write_stream(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    if (fwrite(data, 1, size, sink->context) != size) {
        return svk_fail(result, SAVEKIT_IO, "cannot write %s: %s",
                        sink->context == stdout ? "the output" : "a temporary file",
                        strerror(errno));
    }
    return true;
}

svk_sink stream_sink(FILE *stream) {
    return (svk_sink){write_stream, stream};
}
