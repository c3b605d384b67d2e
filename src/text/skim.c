/* Finding the end of an object, 64 bytes at a time. */
#include "text/scanner.h"

typedef struct skimmer {
    uint64_t quoted;  /* All ones if the last stretch ended inside a string. */
    uint64_t escaped; /* One if it ended with a backslash that escapes. */
    size_t depth;
} skimmer;

/* The bytes that are not inside strings. */
SVK_INLINE uint64_t mark_unquoted(skimmer *skim, const char *at) {
    uint64_t escaped = skim->escaped;
    skim->escaped = 0;
    for (uint64_t slashes = svk_mark_bytes(at, '\\') & ~escaped; slashes;
         slashes &= (slashes - 1) & ~escaped) {
        uint64_t slash = slashes & (0 - slashes);
        escaped |= slash << 1;
        skim->escaped = slash >> 63;
    }
    uint64_t quoted = svk_mark_bytes(at, '"') & ~escaped;
    for (int shift = 1; shift < 64; shift *= 2) {
        quoted ^= quoted << shift;
    }
    quoted ^= skim->quoted;
    skim->quoted = 0 - (quoted >> 63);
    return ~quoted;
}

/* Where in these 64 bytes the object ends, from 1; or 0. */
SVK_INLINE size_t find_end(skimmer *skim, const char *at, uint64_t unquoted) {
    uint64_t opens = svk_mark_bytes(at, '{') & unquoted;
    uint64_t closes = svk_mark_bytes(at, '}') & unquoted;
    size_t closed = svk_count_bits(closes);
    if (closed < skim->depth) {
        skim->depth += svk_count_bits(opens) - closed;
        return 0;
    }
    for (uint64_t braces = opens | closes; braces; braces &= braces - 1) {
        unsigned place = svk_trailing_zeros(braces);
        skim->depth += opens >> place & 1 ? 1 : SIZE_MAX;
        if (!skim->depth) {
            return place + 1;
        }
    }
    return 0;
}

bool svk_scan_skim_rest(svk_scanner *scanner, const svk_token *token) {
    skimmer skim = {0, 0, 1};
    scanner->skimmed = true;
    for (int more = 1; more > 0;) {
        const char *at = scanner->at;
        for (; scanner->end - at >= 64; at += 64) {
            uint64_t unquoted = mark_unquoted(&skim, at);
            if (svk_mark_bytes(at, '/') & unquoted) {
                more = 0;
                break;
            }
            size_t end = find_end(&skim, at, unquoted);
            if (end) {
                scanner->at = at + end;
                scanner->depth--;
                return true;
            }
        }
        scanner->at = at;
        more = more ? svk_scan_refill(scanner) : 0;
        if (more < 0) {
            return false;
        }
    }
    /* A comment, or the end of the file, takes the tokenizer. */
    scanner->at = svk_scan_held(scanner, token->offset + 1);
    return svk_scan_skip_rest(scanner, token);
}
