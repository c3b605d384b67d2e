/* Buffered JSON text. The first failure sticks, and later output is dropped, so a caller need look
 * at `failed` only now and then. */
#ifndef SVK_PRINTER_H
#define SVK_PRINTER_H

#include "text/scanner.h"

/* After svk_print_room, this many bytes may be written at `at`. */
#define SVK_PRINT_ROOM 512

typedef struct svk_printer {
    char *at, *limit;
    size_t indent;
    size_t one_line; /* How many of the open brackets are on the current line. */
    size_t tight;    /* 1 to leave out the spaces within a line, or 0. */
    bool fresh;      /* The innermost bracket has no item yet. */
    bool failed;
    bool guarded; /* JSON from a file is printed anew if it has control characters. */
    const svk_env *env;
    svk_sink *sink; /* NULL keeps all the text in the buffer. */
    savekit_result *result;
    svk_buffer buffer;
} svk_printer;

/* On failure too, the printer must be closed. Closing does not flush. */
bool svk_printer_open(svk_printer *printer, const svk_env *env, svk_sink *sink,
                      savekit_result *result);
void svk_printer_close(svk_printer *printer);

/* Hands all that is buffered to the sink. Returns false after any failure. */
bool svk_printer_drain(svk_printer *printer);

/* Makes room, by draining the buffer or by enlarging it. */
bool svk_printer_flush(svk_printer *printer);

/* Without a sink: the text so far, padded for svk_scanner_over. The printer starts again, and the
 * text lasts until it prints. */
bool svk_printer_take(svk_printer *printer, svk_text *text);

SVK_INLINE void svk_print_room(svk_printer *printer) {
    if (SVK_UNLIKELY(printer->at > printer->limit)) {
        (void)svk_printer_flush(printer);
    }
}

void svk_print_raw(svk_printer *printer, const char *text, size_t length);

SVK_INLINE void svk_print_word(svk_printer *printer, const char *word) {
    svk_print_raw(printer, word, strlen(word));
}

/* With quotes and escapes. Bytes that are not UTF-8 become \udc80 to \udcff, and no control
 * character is left raw. */
void svk_print_string(svk_printer *printer, svk_text text);
void svk_print_base64(svk_printer *printer, const void *data, size_t size);

/* Starts a new line at the current indent. */
void svk_print_line(svk_printer *printer);

SVK_INLINE void svk_print_open(svk_printer *printer, char bracket, bool one_line) {
    svk_print_room(printer);
    *printer->at++ = bracket;
    printer->indent++;
    printer->one_line += printer->one_line || one_line;
    printer->fresh = true;
}

/* What goes before each element or key. */
SVK_INLINE void svk_print_item(svk_printer *printer) {
    svk_print_room(printer);
    char *at = printer->at;
    at[0] = ',';
    at[1] = ' ';
    size_t later = !printer->fresh;
    printer->fresh = false;
    if (printer->one_line) {
        printer->at = at + (2 - printer->tight) * later;
    } else {
        printer->at = at + later;
        svk_print_line(printer);
    }
}

/* An item's start, its key and the colon. */
void svk_print_key(svk_printer *printer, svk_text key);

SVK_INLINE void svk_print_close(svk_printer *printer, char bracket) {
    svk_print_room(printer);
    printer->indent--;
    if (printer->one_line) {
        printer->one_line--;
    } else if (!printer->fresh) {
        svk_print_line(printer);
    }
    *printer->at++ = bracket;
    printer->fresh = false;
}

/* Streams one value as strict JSON. */
bool svk_json_copy(svk_scanner *scanner, svk_printer *printer);

/* Copies the members of the object that a source holds into the object that is open. Given a
 * version's key, it leaves out a save's own keys. */
bool svk_print_members_of(svk_printer *printer, const svk_source *source, const char *version_key);

/* Copies the value that this text holds. */
bool svk_print_json(svk_printer *printer, svk_text text);

#endif
