#include "json/envelope.h"

#include "base/number.h"
#include "base/result.h"

enum { TAIL_DIGITS_AT = 18 };

static void spell_tail(char tail[SVK_JSON_TAIL], uint64_t hash) {
    static const char blank[] = ",\n  \"" SVK_CHECKSUM_KEY "\": \"0000000000000000\"\n}\n";
    _Static_assert(sizeof blank == SVK_JSON_TAIL + 1, "the tail's size");
    memmove(tail, blank, SVK_JSON_TAIL);
    for (int i = 15; i >= 0; i--, hash >>= 4) {
        tail[TAIL_DIGITS_AT + i] = "0123456789abcdef"[hash & 15];
    }
}

static bool write_hashed(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    svk_envelope *envelope = sink->context;
    (void)XXH3_64bits_update(&envelope->hash, data, size);
    return envelope->out->write(envelope->out, data, size, result);
}

bool svk_envelope_start(svk_envelope *envelope, const svk_env *env, const svk_header *header,
                        const char *version_key, svk_places places, svk_sink *sink,
                        savekit_result *result) {
    svk_printer *printer = &envelope->printer;
    XXH3_INITSTATE(&envelope->hash);
    (void)XXH3_64bits_reset(&envelope->hash);
    envelope->sink = (svk_sink){write_hashed, envelope};
    envelope->out = sink;
    if (!svk_printer_open(printer, env, &envelope->sink, result)) {
        return false;
    }
    printer->indent = header->plain ? SVK_AREA_INDENT : 0;
    svk_print_open(printer, '{', false);
    if (!header->plain && !svk_json_print_header(printer, &header->stamp, version_key, places)) {
        return false;
    }
    svk_print_key(printer, svk_text_of(version_key));
    printer->at = svk_write_int(printer->at, header->version);
    /* Readers look for a header only as far as the version, so this leaves an area plain. */
    if (header->plain && svk_plan_has_places(places.plan) &&
        !svk_json_print_header(printer, NULL, version_key, places)) {
        return false;
    }
    return !printer->failed;
}

bool svk_envelope_end(svk_envelope *envelope, bool intact) {
    svk_printer *printer = &envelope->printer;
    svk_print_room(printer);
    printer->sink = envelope->out;
    if (printer->indent > 1) {
        svk_print_close(printer, '}');
    } else {
        (void)XXH3_64bits_update(&envelope->hash, printer->buffer.data,
                                 (size_t)(printer->at - printer->buffer.data));
        spell_tail(printer->at, XXH3_64bits_digest(&envelope->hash) ^ !intact);
        printer->at += SVK_JSON_TAIL;
    }
    return svk_printer_drain(printer);
}

static bool read_and_hash(const svk_source *source, uint64_t offset, void *data, size_t size,
                          savekit_result *result) {
    svk_hashing_source *hashing = svk_unconst(source->context);
    if (!hashing->inner->read(hashing->inner, offset, data, size, result)) {
        return false;
    }
    if (offset > hashing->seen || offset + size <= hashing->seen || source->size < SVK_JSON_TAIL) {
        return true;
    }
    uint64_t end = offset + size;
    uint64_t tail = source->size - SVK_JSON_TAIL;
    if (hashing->seen < tail) {
        size_t hashed = (size_t)((end < tail ? end : tail) - hashing->seen);
        (void)XXH3_64bits_update(&hashing->hash, (char *)data + (hashing->seen - offset), hashed);
        hashing->seen += hashed;
    }
    if (hashing->seen < end) {
        memcpy(hashing->tail + (hashing->seen - tail), (char *)data + (hashing->seen - offset),
               (size_t)(end - hashing->seen));
    }
    hashing->seen = end;
    return true;
}

void svk_hashing_source_start(svk_hashing_source *hashing, const svk_source *source) {
    XXH3_INITSTATE(&hashing->hash);
    (void)XXH3_64bits_reset(&hashing->hash);
    hashing->source = (svk_source){.read = read_and_hash, .context = hashing, .size = source->size};
    hashing->inner = source;
    hashing->seen = 0;
}

/* Apart, since most loads leave nothing, and need not touch so much of the stack. */
static SVK_NOINLINE bool hash_the_rest(svk_hashing_source *hashing, savekit_result *result) {
    const svk_source *source = &hashing->source;
    char chunk[16 * 1024];
    while (hashing->seen < source->size) {
        uint64_t left = source->size - hashing->seen;
        if (!source->read(source, hashing->seen, chunk,
                          left < sizeof chunk ? (size_t)left : sizeof chunk, result)) {
            return false;
        }
    }
    return true;
}

bool svk_hashing_source_end(svk_hashing_source *hashing, bool *intact, savekit_result *result) {
    char expected[SVK_JSON_TAIL];
    *intact = false;
    if (hashing->source.size < SVK_JSON_TAIL) {
        return true;
    }
    if (hashing->seen < hashing->source.size && !hash_the_rest(hashing, result)) {
        return false;
    }
    spell_tail(expected, XXH3_64bits_digest(&hashing->hash));
    *intact = memcmp(expected, hashing->tail, SVK_JSON_TAIL) == 0;
    return true;
}

bool svk_json_has_tail(const svk_source *source, bool *has_tail, savekit_result *result) {
    char found[SVK_JSON_TAIL];
    char expected[SVK_JSON_TAIL];
    *has_tail = false;
    if (source->size < SVK_JSON_TAIL) {
        return true;
    }
    if (!source->read(source, source->size - SVK_JSON_TAIL, found, sizeof found, result)) {
        return false;
    }
    spell_tail(expected, 0);
    memset(found + TAIL_DIGITS_AT, '0', 16);
    *has_tail = memcmp(found, expected, SVK_JSON_TAIL) == 0;
    return true;
}

/* Copies the game's members byte for byte, and checks them again on the way. */
static bool copy_body(svk_printer *printer, const svk_source *source, uint64_t body) {
    svk_hashing_source hashing;
    char chunk[16 * 1024];
    bool intact = false;
    svk_hashing_source_start(&hashing, source);
    for (uint64_t done = 0, end = source->size - SVK_JSON_TAIL; done < end && !printer->failed;) {
        size_t size = end - done < sizeof chunk ? (size_t)(end - done) : sizeof chunk;
        size_t skipped = done >= body ? 0 : body - done < size ? (size_t)(body - done) : size;
        if (!hashing.source.read(&hashing.source, done, chunk, size, printer->result)) {
            return false;
        }
        svk_print_raw(printer, chunk + skipped, size - skipped);
        done += size;
    }
    if (printer->failed || !svk_hashing_source_end(&hashing, &intact, printer->result)) {
        return false;
    }
    if (!intact) {
        return svk_fail(printer->result, SAVEKIT_DAMAGED, "the file changed as it was copied");
    }
    return true;
}

bool svk_json_restamp(const svk_env *env, const svk_source *source, const svk_json_head *head,
                      const svk_stamp *stamp, svk_sink *sink, savekit_result *result) {
    svk_header header = {.format = SAVEKIT_JSON, .version = head->header.version, .stamp = *stamp};
    svk_envelope envelope;
    bool copied = svk_envelope_start(&envelope, env, &header, head->version_key,
                                     (svk_places){.save = source}, sink, result) &&
                  (head->header.intact && head->body
                       ? copy_body(&envelope.printer, source, head->body)
                       : svk_print_members_of(&envelope.printer, source, head->version_key)) &&
                  svk_envelope_end(&envelope, head->header.intact);
    svk_printer_close(&envelope.printer);
    return copied;
}
