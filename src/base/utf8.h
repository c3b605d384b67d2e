/* Telling UTF-8 from other bytes. */
#ifndef SVK_UTF8_H
#define SVK_UTF8_H

#include "base/compiler.h"

/* The size of the character that starts `text`, or 0 if it is not well formed. `length` > 0. */
SVK_INLINE size_t svk_utf8_size(const char *text, size_t length) {
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned lead = bytes[0];
    if (lead < 0x80) {
        return 1;
    }
    size_t size = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || size > length) {
        return 0;
    }
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < low || bytes[1] > high) {
        return 0;
    }
    for (size_t i = 2; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
    }
    return size;
}

/* The same, but 0 for a control character too. */
SVK_INLINE size_t svk_utf8_printable(const char *text, size_t length) {
    unsigned lead = (unsigned char)text[0];
    size_t size = svk_utf8_size(text, length);
    bool control =
        lead < 0x20 || lead == 0x7F || (size == 2 && lead == 0xC2 && (unsigned char)text[1] < 0xA0);
    return control ? 0 : size;
}

/* Whether text is UTF-8 with no control character but line feeds. */
SVK_INLINE bool svk_is_safe_to_print(const char *text, size_t length) {
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = text[at] == '\n' ? 1 : svk_utf8_printable(text + at, length - at);
        if (!size) {
            return false;
        }
    }
    return true;
}

#endif
