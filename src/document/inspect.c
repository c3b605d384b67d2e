/* What can be said of a save, and done with it, without decoding the game's data. */
#include "binary/blocks.h"
#include "document/job.h"
#include "json/envelope.h"

/* Whether two times are the same but for one digit at most, which may be the damaged byte. */
static bool times_agree(int64_t stated, int64_t dated) {
    int differences = 0;
    for (; stated || dated; stated /= 10, dated /= 10) {
        differences += stated % 10 != dated % 10;
    }
    return differences <= 1;
}

bool svk_accept_as_edited(const svk_source *source, const svk_header *header,
                          savekit_result *result) {
    int64_t stated = header->stamp.saved_at;
    /* Another program can hit on such a date by chance, but not on that of this very save. */
    if (!source->untouched_since || header->plain ||
        (stated && !times_agree(stated, source->untouched_since))) {
        return true;
    }
    return svk_fail(result, SAVEKIT_DAMAGED,
                    "its checksum fails, though its date shows that it has not been edited");
}

bool svk_json_is_intact(const svk_source *source, bool *intact, savekit_result *result) {
    svk_hashing_source hashing;
    svk_hashing_source_start(&hashing, source);
    return svk_hashing_source_end(&hashing, intact, result);
}

static bool verify_json(const svk_env *env, const char *version_key, const svk_source *source,
                        svk_json_head *head, savekit_result *result) {
    bool readable = svk_json_read_head(env, source, version_key, false, head, result);
    /* The number of a newer format may itself be the damage. */
    if (!readable && result->status != SAVEKIT_TOO_NEW) {
        return false;
    }
    if (!head->header.plain && !svk_json_is_intact(source, &head->header.intact, result)) {
        return false;
    }
    if (head->header.intact) {
        return readable;
    }
    if (readable && !svk_json_read_head(env, source, version_key, true, head, result)) {
        return false;
    }
    return svk_accept_as_edited(source, &head->header, result) && readable;
}

static bool inspect_source(const svk_env *env, const char *version_key, const svk_source *source,
                           bool whole, svk_header *header, savekit_result *result) {
    svk_peeked_source peeked;
    *header = (svk_header){0};
    if (!svk_peek_source(&peeked, env, source, result)) {
        return false;
    }
    if (peeked.binary) {
        svk_block_reader reader;
        bool sound = svk_block_reader_open(&reader, env, &peeked.source, header, result) &&
                     (whole ? svk_block_reader_verify(&reader, NULL, result)
                            : svk_block_reader_check_end(&reader, result));
        svk_block_reader_close(&reader);
        header->intact = sound && whole;
        return sound;
    }
    svk_json_head head = {0};
    bool has_tail = false;
    bool sound =
        whole ? verify_json(env, version_key, &peeked.source, &head, result)
              : svk_json_has_tail(&peeked.source, &has_tail, result) &&
                    svk_json_read_head(env, &peeked.source, version_key, !has_tail, &head, result);
    *header = head.header;
    return sound;
}

bool svk_document_peek(const svk_env *env, const char *version_key, const svk_source *source,
                       svk_header *header, savekit_result *result) {
    return inspect_source(env, version_key, source, false, header, result);
}

bool svk_document_verify(const svk_env *env, const char *version_key, const svk_source *source,
                         svk_header *header, savekit_result *result) {
    return inspect_source(env, version_key, source, true, header, result);
}

bool svk_document_read_stamp(const svk_env *env, const svk_source *source, svk_header *header,
                             savekit_result *result) {
    /* Room for any stamp, which comes first. That the rest is missing is no fault here. */
    enum { HEAD_ROOM = 2048 };
    svk_source head = *source;
    head.size = source->size < HEAD_ROOM ? source->size : HEAD_ROOM;
    savekit_result reading = {0};
    (void)svk_document_peek(env, NULL, &head, header, &reading);
    if (!svk_is_verdict(reading.status)) {
        return svk_fail(result, reading.status, "%s", reading.message);
    }
    return true;
}

static bool restamp_binary(const svk_env *env, const svk_source *source, const svk_stamp *stamp,
                           svk_sink *sink, savekit_result *result) {
    svk_block_reader reader;
    svk_block_writer writer;
    svk_header header;
    bool sound = svk_block_reader_open(&reader, env, source, &header, result);
    if (sound) {
        header.stamp = *stamp;
        sound = svk_block_writer_open(&writer, env, &header, false, sink, result) &&
                svk_block_reader_verify(&reader, &writer, result) &&
                svk_block_writer_finish(&writer, result);
        svk_block_writer_close(&writer);
    }
    svk_block_reader_close(&reader);
    return sound;
}

bool svk_document_restamp(const svk_env *env, const char *version_key, const svk_source *source,
                          const svk_stamp *stamp, svk_sink *sink, savekit_result *result) {
    svk_limited_sink limited = svk_limit_sink(env, sink);
    svk_peeked_source peeked;
    svk_json_head head;
    return svk_peek_source(&peeked, env, source, result) &&
           (peeked.binary
                ? restamp_binary(env, &peeked.source, stamp, &limited.sink, result)
                : verify_json(env, version_key, &peeked.source, &head, result) &&
                      svk_json_restamp(env, &peeked.source, &head, stamp, &limited.sink, result));
}
