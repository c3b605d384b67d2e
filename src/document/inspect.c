/* What can be said of a save, and done with it, without decoding the game's data. */
#include "binary/blocks.h"
#include "document/workspace.h"
#include "json/envelope.h"

static bool verify_json(const svk_env *env, const char *version_key, const svk_source *source,
                        svk_json_head *head, savekit_result *result) {
    svk_witness witness;
    bool intact = false;
    svk_witness_start(&witness, source);
    bool good = svk_json_read_head(env, source, version_key, false, head, result) &&
                (head->header.plain || svk_witness_end(&witness, &intact, result)) &&
                (intact || svk_json_read_head(env, source, version_key, true, head, result));
    head->header.intact = intact;
    return good;
}

static bool inspect_source(const svk_env *env, const char *version_key, const svk_source *source,
                           bool whole, svk_header *header, savekit_result *result) {
    svk_opening opening;
    *header = (svk_header){0};
    if (!svk_opening_read(&opening, env, source, result)) {
        return false;
    }
    if (opening.binary) {
        svk_unframer unframer;
        bool good = svk_unframer_open(&unframer, env, &opening.source, header, result) &&
                    (whole ? svk_unframer_verify(&unframer, NULL, result)
                           : svk_unframer_check_end(&unframer, result));
        svk_unframer_close(&unframer);
        header->intact = good && whole;
        return good;
    }
    svk_json_head head = {0};
    bool has_tail = false;
    bool good =
        whole ? verify_json(env, version_key, &opening.source, &head, result)
              : svk_json_has_tail(&opening.source, &has_tail, result) &&
                    svk_json_read_head(env, &opening.source, version_key, !has_tail, &head, result);
    *header = head.header;
    return good;
}

bool svk_document_peek(const svk_env *env, const char *version_key, const svk_source *source,
                       svk_header *header, savekit_result *result) {
    return inspect_source(env, version_key, source, false, header, result);
}

bool svk_document_verify(const svk_env *env, const char *version_key, const svk_source *source,
                         svk_header *header, savekit_result *result) {
    return inspect_source(env, version_key, source, true, header, result);
}

/* A copy of a rescue file holds the same refused values, so it keeps the refusal that says so. */
static svk_stamp stamp_for_copy(const svk_stamp *stamp, const svk_header *original) {
    svk_stamp copy = *stamp;
    memcpy(copy.refusal, original->stamp.refusal, sizeof copy.refusal);
    return copy;
}

static bool restamp_json(const svk_env *env, const char *version_key, const svk_source *source,
                         const svk_stamp *stamp, svk_sink *sink, savekit_result *result) {
    svk_json_head head;
    if (!verify_json(env, version_key, source, &head, result)) {
        return false;
    }
    svk_stamp copy = stamp_for_copy(stamp, &head.header);
    return svk_json_restamp(env, source, &head, &copy, sink, result);
}

static bool restamp_binary(const svk_env *env, const svk_source *source, const svk_stamp *stamp,
                           svk_sink *sink, savekit_result *result) {
    svk_unframer unframer;
    svk_framer framer;
    svk_header header;
    bool good = svk_unframer_open(&unframer, env, source, &header, result);
    if (good) {
        header.stamp = stamp_for_copy(stamp, &header);
        good = svk_framer_open(&framer, env, &header, false, sink, result) &&
               svk_unframer_verify(&unframer, &framer, result) &&
               svk_framer_finish(&framer, result);
        svk_framer_close(&framer);
    }
    svk_unframer_close(&unframer);
    return good;
}

bool svk_document_restamp(const svk_env *env, const char *version_key, const svk_source *source,
                          const svk_stamp *stamp, svk_sink *sink, savekit_result *result) {
    svk_limited_sink limited = svk_limit_sink(env, sink);
    svk_opening opening;
    return svk_opening_read(&opening, env, source, result) &&
           (opening.binary
                ? restamp_binary(env, &opening.source, stamp, &limited.sink, result)
                : restamp_json(env, version_key, &opening.source, stamp, &limited.sink, result));
}
