/* From a game's state to a stream, directly or through a snapshot. */
#include "binary/description.h"
#include "binary/writer.h"
#include "document/transcode.h"
#include "document/workspace.h"
#include "state/area_set.h"
#include "json/envelope.h"
#include "json/writer.h"

static bool save_state(svk_model *model, savekit_source state, svk_mode mode, bool hurried,
                       const svk_stamp *stamp, svk_sink *sink, savekit_result *result);

/* `hurried` writes uncompressed binary whatever the model's format, for a snapshot. */
static bool store_area(svk_model *model, savekit_source state, svk_mode mode, bool hurried,
                       svk_area *area, savekit_result *result) {
    const svk_env *env = model->env;
    svk_memory_sink memory = svk_memory_sink_make(env);
    svk_stamp stamp = {0};
    char *type = svk_copy_text(env, model->area_type, strlen(model->area_type));
    bool good = (type || svk_no_memory(result)) &&
                save_state(model, state, mode, hurried, &stamp, &memory.sink, result);
    char *bytes = good ? svk_reallocate(env, memory.buffer.data, memory.buffer.size) : NULL;
    if (!bytes) {
        svk_free(env, type);
        svk_buffer_free(env, &memory.buffer);
        return good && svk_no_memory(result);
    }
    svk_free(env, area->type);
    svk_free(env, area->bytes);
    *area = (svk_area){.name = area->name,
                       .type = type,
                       .format = hurried ? SAVEKIT_BINARY : model->format,
                       .bytes = bytes,
                       .size = memory.buffer.size,
                       .draft = hurried && model->format == SAVEKIT_JSON};
    return true;
}

bool svk_document_store_area(svk_model *model, savekit_source state, svk_area *area,
                             savekit_result *result) {
    return store_area(model, state, SVK_STRICT, false, area, result);
}

/* A hurried or relaxed copy goes no further, since whatever needs the bound area stores it anew. */
static bool store_bound(svk_area_set *set, svk_mode mode, bool hurried, savekit_result *result) {
    return !set || !set->bound ||
           store_area(set->model, set->live, mode, hurried, svk_area_find(set, set->bound),
                      result) ||
           svk_in_key(result, set->bound, strlen(set->bound));
}

bool svk_document_store_bound(svk_area_set *set, savekit_result *result) {
    return store_bound(set, SVK_STRICT, false, result);
}

/* Fails for an area that only a relaxed load takes. One that neither load takes, as after a failed
 * migration, or whose type the kit lacks, is carried along as it would be in any other set. */
static bool check_area(svk_job *job, svk_area *area, svk_budget *budget) {
    savekit_result *result = job->pass.result;
    svk_model *model = svk_model_of_area_type(job->model, area->type);
    if (!model) {
        return true;
    }
    svk_source source = svk_memory_source(area->bytes, area->size);
    savekit_result strict = {0};
    savekit_result relaxed = {0};
    model->budget = budget;
    bool loads = svk_document_would_load(model, &source, NULL, SVK_STRICT, &strict);
    bool refused = !loads && svk_document_would_load(model, &source, NULL, SVK_RELAXED, &relaxed);
    model->budget = NULL;
    if (budget && !svk_budget_spend(budget, 0, result)) {
        return false;
    }
    if (loads) {
        area->rescued = false;
        return true;
    }
    if (strict.status == SAVEKIT_NO_MEMORY || relaxed.status == SAVEKIT_NO_MEMORY) {
        return svk_no_memory(result);
    }
    if (!refused) {
        return true;
    }
    svk_set_failure(result, SAVEKIT_INVALID, "%s", strict.message);
    memcpy(result->path, strict.path, sizeof result->path);
    return svk_in_key(result, area->name, strlen(area->name));
}

/* A load gives a budget, and checks all the areas. A save checks only those that were rescued. */
static bool check_areas(svk_job *job, const svk_area_set *set, svk_budget *budget) {
    for (size_t i = 0; i < svk_area_count(set); i++) {
        svk_area *area = svk_area_at(set, i);
        if ((budget || area->rescued) && !check_area(job, area, budget)) {
            return false;
        }
    }
    return true;
}

bool svk_check_every_area(svk_job *job, const char *root, uint64_t file_size) {
    svk_pass *pass = &job->pass;
    svk_budget budget = svk_budget_for(pass->env, file_size);
    for (size_t i = 0; i < svk_rooted_count(pass->new_game); i++) {
        svk_rooted place = svk_rooted_at(pass->new_game, i);
        if (place.field->node->kind == SVK_AREAS &&
            !check_areas(job, svk_areas_at(root + place.offset), &budget)) {
            return svk_in_field(pass, place.field);
        }
    }
    return true;
}

/* What comes before either codec. */
static bool prepare_state(svk_job *job, savekit_source state, svk_mode mode, bool hurried) {
    svk_pass *pass = &job->pass;
    if (!svk_check_state(job->model, state.type, state.data, pass->result)) {
        return false;
    }
    for (size_t i = 0; i < svk_rooted_count(pass->new_game); i++) {
        svk_rooted place = svk_rooted_at(pass->new_game, i);
        if (place.field->node->kind != SVK_AREAS) {
            continue;
        }
        svk_area_set *set = svk_areas_at((const char *)state.data + place.offset);
        if (!store_bound(set, mode, hurried, pass->result)) {
            return svk_in_field(pass, place.field);
        }
        if (set && set->rescued && !pass->relaxed && !check_areas(job, set, NULL)) {
            return svk_in_field(pass, place.field);
        }
    }
    return svk_ids_index(pass, state.data);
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
    svk_buffer description = {0};
    bool written =
        svk_describe_pass(pass, &description) &&
        svk_binary_write(pass, (svk_text){description.data, description.size}, root, sink);
    svk_buffer_free(pass->env, &description);
    if (written && svk_unnamed_count(pass, NULL) != described) {
        return svk_invalid(pass, "a proxy gave another value when it was asked again");
    }
    return written;
}

/* The validator comes last, as on a load, so that it can rely on the ranges and references. */
static bool write_blocks(svk_job *job, const void *root, svk_block_sink *sink) {
    if (job->pass.relaxed) {
        return write_relaxed_blocks(&job->pass, root, sink);
    }
    svk_buffer *description = &job->model->workspace->description;
    if (!description->size &&
        !svk_describe_plan(&job->model->plan, description, job->pass.result)) {
        description->size = 0;
        return false;
    }
    return svk_binary_write(&job->pass, (svk_text){description->data, description->size}, root,
                            sink) &&
           svk_run_validator(job, root);
}

static SVK_NOINLINE bool save_binary(svk_job *job, const void *root, const svk_header *header,
                                     bool compress, svk_sink *sink) {
    savekit_result *result = job->pass.result;
    svk_framer framer;
    bool good = svk_framer_open(&framer, job->pass.env, header, compress, sink, result) &&
                write_blocks(job, root, &framer.blocks) && svk_framer_finish(&framer, result);
    svk_framer_close(&framer);
    return good;
}

static SVK_NOINLINE bool save_json(svk_job *job, const void *root, const svk_header *header,
                                   svk_sink *sink) {
    svk_pass *pass = &job->pass;
    svk_envelope envelope;
    bool good = svk_envelope_start(&envelope, pass->env, header, pass->plan->version_key,
                                   (svk_places){.plan = pass->plan}, sink, pass->result) &&
                svk_json_write_members(pass, &envelope.printer, pass->plan->root, root) &&
                !envelope.printer.failed && svk_run_validator(job, root) &&
                svk_envelope_end(&envelope, true);
    svk_printer_close(&envelope.printer);
    return good;
}

static bool save_state(svk_model *model, savekit_source state, svk_mode mode, bool hurried,
                       const svk_stamp *stamp, svk_sink *sink, savekit_result *result) {
    svk_header header = {.format = hurried ? SAVEKIT_BINARY : model->format,
                         .version = model->steps.version,
                         .stamp = *stamp,
                         .plain = model->area_type != NULL,
                         .intact = true};
    svk_limited_sink limited = svk_limit_sink(model->env, sink);
    svk_job job;
    svk_job_start(&job, model, mode, result);
    result->format = header.format;
    result->version = header.version;
    return svk_job_end(&job, prepare_state(&job, state, mode, false) &&
                                 (header.format == SAVEKIT_BINARY
                                      ? save_binary(&job, state.data, &header,
                                                    model->compress && !hurried, &limited.sink)
                                      : save_json(&job, state.data, &header, &limited.sink)));
}

bool svk_document_save(svk_model *model, savekit_source state, svk_mode mode,
                       const svk_stamp *stamp, svk_sink *sink, savekit_result *result) {
    return save_state(model, state, mode, false, stamp, sink, result);
}

/* ---- A snapshot is the binary format's blocks, each after its two sizes. ---- */

enum { SNAPSHOT_HEAD = 8 };

typedef struct snapshot_sink {
    svk_block_sink sink;
    const svk_env *env;
    svk_buffer *blocks;
} snapshot_sink;

static bool put_in_snapshot(svk_block_sink *sink, const svk_block *block, savekit_result *result) {
    const snapshot_sink *snapshot = (snapshot_sink *)sink;
    svk_buffer *blocks = snapshot->blocks;
    size_t size = SNAPSHOT_HEAD + block->packed_size + block->raw_size;
    if (!svk_buffer_reserve(snapshot->env, blocks, size + SVK_SECTION_PADDING)) {
        return svk_no_memory(result);
    }
    char *at = blocks->data + blocks->size;
    svk_put32(at, (uint32_t)block->packed_size);
    svk_put32(at + 4, (uint32_t)block->raw_size);
    memcpy(at + SNAPSHOT_HEAD, block->packed, block->packed_size);
    memcpy(at + SNAPSHOT_HEAD + block->packed_size, block->raw, block->raw_size);
    memset(at + size, 0, SVK_SECTION_PADDING);
    blocks->size += size;
    return true;
}

bool svk_snapshot_take(svk_model *model, savekit_source state, svk_mode mode,
                       svk_snapshot *snapshot, savekit_result *result) {
    snapshot_sink sink = {{put_in_snapshot}, model->env, &snapshot->blocks};
    svk_job job;
    snapshot->blocks.size = 0;
    snapshot->format = model->format;
    snapshot->compress = model->compress;
    snapshot->version = model->steps.version;
    svk_job_start(&job, model, mode, result);
    bool taken =
        prepare_state(&job, state, mode, true) && write_blocks(&job, state.data, &sink.sink);
    snapshot->spare_memory = model->env->limits.memory - job.pass.memory;
    return svk_job_end(&job, taken);
}

typedef struct snapshot_source {
    svk_block_source source;
    const svk_buffer *blocks;
    const svk_progress *progress;
    size_t done;
} snapshot_source;

static int get_from_snapshot(svk_block_source *source, svk_block *block, savekit_result *result) {
    snapshot_source *snapshot = (snapshot_source *)source;
    (void)result;
    if (snapshot->progress) {
        snapshot->progress->report(snapshot->progress->context,
                                   (float)snapshot->done / (float)snapshot->blocks->size);
    }
    if (snapshot->done == snapshot->blocks->size) {
        return 0;
    }
    const char *at = snapshot->blocks->data + snapshot->done;
    *block = (svk_block){at + SNAPSHOT_HEAD, at + SNAPSHOT_HEAD + svk_get32(at), svk_get32(at),
                         svk_get32(at + 4)};
    snapshot->done += SNAPSHOT_HEAD + block->packed_size + block->raw_size;
    return 1;
}

bool svk_snapshot_write(const svk_env *env, const svk_snapshot *snapshot, const svk_stamp *stamp,
                        svk_sink *sink, const svk_progress *progress, savekit_result *result) {
    svk_header header = {
        .format = snapshot->format, .version = snapshot->version, .stamp = *stamp, .intact = true};
    snapshot_source source = {{get_from_snapshot, 0}, &snapshot->blocks, progress, 0};
    svk_limited_sink limited = svk_limit_sink(env, sink);
    result->format = header.format;
    result->version = header.version;
    if (snapshot->format == SAVEKIT_JSON) {
        uint64_t spare_memory = snapshot->spare_memory;
        return svk_transcode(env, &source.source, &header, &spare_memory, &limited.sink, result);
    }
    svk_framer framer;
    svk_block block;
    bool good = svk_framer_open(&framer, env, &header, snapshot->compress, &limited.sink, result);
    while (good && get_from_snapshot(&source.source, &block, result)) {
        good = framer.blocks.put(&framer.blocks, &block, result);
    }
    good = good && svk_framer_finish(&framer, result);
    svk_framer_close(&framer);
    return good;
}

void svk_snapshot_free(const svk_env *env, svk_snapshot *snapshot) {
    svk_buffer_free(env, &snapshot->blocks);
}
