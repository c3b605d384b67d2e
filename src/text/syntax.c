#include "text/syntax.h"

#include "base/real.h"

bool svk_nonfinite_value(svk_text text, uint64_t *bits, size_t size) {
    uint64_t infinity = svk_real_infinity(size);
    const uint64_t values[] = {svk_real_nan(size), infinity, infinity | svk_real_sign_bit(size)};
    for (size_t i = 0; i < SVK_COUNT(values); i++) {
        if (svk_text_is(text, svk_nonfinite_name(values[i], size))) {
            *bits = values[i];
            return true;
        }
    }
    return false;
}

static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

SVK_INLINE void encode_group(char *out, const unsigned char *in) {
    uint32_t group = (uint32_t)in[0] << 16 | (uint32_t)in[1] << 8 | in[2];
    out[0] = base64_digits[group >> 18];
    out[1] = base64_digits[group >> 12 & 63];
    out[2] = base64_digits[group >> 6 & 63];
    out[3] = base64_digits[group & 63];
}

void svk_base64_encode(char *out, const void *data, size_t size) {
    const unsigned char *in = data;
    for (; size >= 3; size -= 3, in += 3, out += 4) {
        encode_group(out, in);
    }
    if (size) {
        unsigned char last[3] = {0};
        memcpy(last, in, size);
        encode_group(out, last);
        memset(out + size + 1, '=', 3 - size);
    }
}

static size_t unpadded_length(svk_text text) {
    size_t length = text.length;
    for (int i = 0; i < 2 && length && text.data[length - 1] == '='; i++) {
        length--;
    }
    return length;
}

size_t svk_base64_size(svk_text text) {
    size_t length = unpadded_length(text);
    return length % 4 == 1 ? SVK_NONE : length / 4 * 3 + length % 4 * 3 / 4;
}

SVK_INLINE bool decode_group(unsigned char *out, const unsigned char *in,
                             const unsigned char *values) {
    uint32_t group = (uint32_t)values[in[0]] << 18 | (uint32_t)values[in[1]] << 12 |
                     (uint32_t)values[in[2]] << 6 | values[in[3]];
    out[0] = (unsigned char)(group >> 16);
    out[1] = (unsigned char)(group >> 8);
    out[2] = (unsigned char)group;
    return (values[in[0]] | values[in[1]] | values[in[2]] | values[in[3]]) < 64;
}

bool svk_base64_decode(void *out, svk_text text) {
    unsigned char values[256];
    memset(values, 0xFF, sizeof values);
    for (unsigned char i = 0; i < 64; i++) {
        values[(unsigned char)base64_digits[i]] = i;
    }
    unsigned char *to = out;
    const unsigned char *in = (const unsigned char *)text.data;
    size_t length = unpadded_length(text);
    bool valid = true;
    for (; length >= 4; length -= 4, in += 4, to += 3) {
        valid &= decode_group(to, in, values);
    }
    if (length) {
        unsigned char last[4] = {'A', 'A', 'A', 'A'};
        unsigned char bytes[3];
        memcpy(last, in, length);
        valid &= decode_group(bytes, last, values);
        memcpy(to, bytes, length - 1);
    }
    return valid;
}
