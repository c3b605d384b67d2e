/* A fault's line and column. They are counted only after a failure, by reading the source again. */
#include "text/scanner.h"

void svk_scan_locate(const svk_scanner *scanner, uint64_t offset) {
    savekit_result *result = scanner->result;
    if (!scanner->source || result->line || result->status == SAVEKIT_NO_MEMORY) {
        return;
    }
    uint64_t line = 1;
    uint64_t column = 1;
    char chunk[4096];
    char previous = 0;
    savekit_result ignored;
    for (uint64_t done = 0; done < offset;) {
        size_t size = offset - done < sizeof chunk ? (size_t)(offset - done) : sizeof chunk;
        if (!scanner->source->read(scanner->source, done, chunk, size, &ignored)) {
            return;
        }
        bool mark = done == 0 && size >= 3 && memcmp(chunk, "\xEF\xBB\xBF", 3) == 0;
        for (size_t i = mark ? 3 : 0; i < size; previous = chunk[i++]) {
            if (chunk[i] == '\r' || chunk[i] == '\n') {
                line += chunk[i] == '\r' || previous != '\r';
                column = 1;
            } else {
                column += (chunk[i] & 0xC0) != 0x80;
            }
        }
        done += size;
    }
    result->line = line;
    result->column = column;
}
