/* A save, in its stages: store the area that the player is in, index the ids, write every value
 * with its checks, and run the validator. The game's state is only read, apart from that one area.
 */
#include "binary/schema.h"
#include "binary/writer.h"
#include "document/job.h"
#include "state/ids.h"
#include "json/envelope.h"
#include "json/writer.h"

/* With `for_snapshot`, these write uncompressed binary whatever the model's format. */
static bool save_state(svk_model *model, savekit_source state, svk_mode mode, bool for_snapshot,
                       const svk_stamp *stamp, svk_sink *sink, savekit_result *result);

static bool store_area(svk_model *model, savekit_source state, svk_mode mode, bool for_snapshot,
                       svk_area *area, savekit_result *result) {
    const svk_env *env = model->env;
    svk_memory_sink memory = svk_memory_sink_make(env);
    svk_stamp stamp = {0};
    if (!save_state(model, state, mode, for_snapshot, &stamp, &memory.sink, result)) {
        svk_buffer_free(env, &memory.buffer);
        return false;
    }
    char *type = svk_copy_text(env, model->area_type, strlen(model->area_type));
    char *bytes = type ? svk_reallocate(env, memory.buffer.data, memory.buffer.size) : NULL;
    if (!bytes) {
        svk_free(env, type);
        svk_buffer_free(env, &memory.buffer);
        return svk_no_memory(result);
    }
    svk_free(env, area->type);
    svk_free(env, area->bytes);
    *area = (svk_area){.name = area->name,
                       .type = type,
                       .format = for_snapshot ? SAVEKIT_BINARY : model->format,
                       .bytes = bytes,
                       .size = memory.buffer.size,
                       .needs_json = for_snapshot && model->format == SAVEKIT_JSON};
    return true;
}

bool svk_document_store_area(svk_model *model, savekit_source state, svk_area *area,
                             savekit_result *result) {
    return store_area(model, state, SVK_STRICT, false, area, result);
}

/* A relaxed copy, or one for a snapshot, goes no further: whatever needs the area stores it anew.
 */
static bool store_bound(svk_area_set *set, svk_mode mode, bool for_snapshot,
                        savekit_result *result) {
    if (set && set->bound &&
        !store_area(set->model, set->live, mode, for_snapshot, svk_area_find(set, set->bound),
                    result)) {
        return svk_in_key(result, set->bound, strlen(set->bound));
    }
    return true;
}

bool svk_document_store_bound(svk_area_set *set, savekit_result *result) {
    return store_bound(set, SVK_STRICT, false, result);
}

/* What comes before either codec. Gives the root, or NULL. */
static const char *prepare_state(svk_job *job, savekit_source state, bool for_snapshot) {
    svk_pass *pass = &job->pass;
    svk_mode mode = pass->mode.relaxed ? SVK_RELAXED : SVK_STRICT;
    if (!svk_check_state(job->model, state.type, state.data, pass->result)) {
        return NULL;
    }
    const char *root = svk_root_of_state(job, state.data);
    for (size_t i = 0; i < svk_root_part_count(pass->new_game); i++) {
        svk_root_part part = svk_root_part_at(pass->new_game, i);
        pass->result->weak_cleared = 0;
        if (part.field->node->kind == SVK_AREAS &&
            !store_bound(svk_areas_at(root + part.offset), mode, for_snapshot, pass->result)) {
            (void)svk_in_field(pass, part.field);
            return NULL;
        }
        pass->weak_cleared += pass->result->weak_cleared;
    }
    if (!pass->mode.relaxed && !svk_check_rescued_areas(job, root)) {
        return NULL;
    }
    return svk_ids_index(pass, root, SVK_NUMBER_ANEW) ? root : NULL;
}

static bool discard_block(svk_block_sink *sink, const svk_block *block, savekit_result *result) {
    (void)sink;
    (void)block;
    (void)result;
    return true;
}

/* The schema comes first and must list the made-up names, so a dry run collects them. */
static bool write_relaxed_blocks(svk_pass *pass, const void *root, svk_block_sink *sink) {
    svk_block_sink nowhere = {discard_block};
    uint64_t memory = pass->memory;
    if (!svk_binary_write(pass, svk_text_of(""), root, &nowhere)) {
        return false;
    }
    pass->memory = memory;
    size_t described = svk_unnamed_count(pass, NULL);
    svk_buffer schema = {0};
    bool written = svk_encode_pass_schema(pass, &schema) &&
                   svk_binary_write(pass, (svk_text){schema.data, schema.size}, root, sink);
    svk_buffer_free(pass->env, &schema);
    if (written && svk_unnamed_count(pass, NULL) != described) {
        return svk_invalid(pass, "a proxy gave another value when it was asked again");
    }
    return written;
}

/* The validator comes last, as on a load, so that it can rely on the ranges and references. */
static bool write_blocks(svk_job *job, const void *root, svk_block_sink *sink) {
    if (job->pass.mode.relaxed) {
        return write_relaxed_blocks(&job->pass, root, sink);
    }
    svk_buffer *schema = &job->model->binary_schema;
    if (!schema->size && !svk_encode_schema(&job->model->plan, schema, job->pass.result)) {
        schema->size = 0;
        return false;
    }
    return svk_binary_write(&job->pass, (svk_text){schema->data, schema->size}, root, sink) &&
           svk_run_validator(job, root);
}

bool svk_save_for_snapshot(svk_job *job, savekit_source state, svk_block_sink *sink) {
    const char *root = prepare_state(job, state, true);
    return root && write_blocks(job, root, sink);
}

static SVK_NOINLINE bool save_binary(svk_job *job, const void *root, const svk_header *header,
                                     bool compress, svk_sink *sink) {
    savekit_result *result = job->pass.result;
    svk_block_writer writer;
    bool saved = svk_block_writer_open(&writer, job->pass.env, header, compress, sink, result) &&
                 write_blocks(job, root, &writer.blocks) &&
                 svk_block_writer_finish(&writer, result);
    svk_block_writer_close(&writer);
    return saved;
}

static SVK_NOINLINE bool save_json(svk_job *job, const void *root, const svk_header *header,
                                   svk_sink *sink) {
    svk_pass *pass = &job->pass;
    svk_envelope envelope;
    bool saved = svk_envelope_start(&envelope, pass->env, header, pass->plan->version_key,
                                    (svk_places){.plan = pass->plan}, sink, pass->result) &&
                 svk_json_write_members(pass, &envelope.printer, pass->plan->root, root) &&
                 !envelope.printer.failed && svk_run_validator(job, root) &&
                 svk_envelope_end(&envelope, true);
    svk_printer_close(&envelope.printer);
    return saved;
}

static bool save_state(svk_model *model, savekit_source state, svk_mode mode, bool for_snapshot,
                       const svk_stamp *stamp, svk_sink *sink, savekit_result *result) {
    svk_header header = {.format = for_snapshot ? SAVEKIT_BINARY : model->format,
                         .version = model->steps.version,
                         .stamp = *stamp,
                         .plain = model->area_type != NULL,
                         .intact = true};
    svk_limited_sink limited = svk_limit_sink(model->env, sink);
    svk_job job;
    svk_job_start(&job, model, mode, result);
    result->format = header.format;
    result->version = header.version;
    bool compress = model->compress && !for_snapshot;
    const char *root = prepare_state(&job, state, false);
    bool saved = root && (header.format == SAVEKIT_BINARY
                              ? save_binary(&job, root, &header, compress, &limited.sink)
                              : save_json(&job, root, &header, &limited.sink));
    return svk_job_end(&job, saved);
}

bool svk_document_save(svk_model *model, savekit_source state, svk_mode mode,
                       const svk_stamp *stamp, svk_sink *sink, savekit_result *result) {
    return save_state(model, state, mode, false, stamp, sink, result);
}
