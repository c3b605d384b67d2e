/* Snapshots, for background saves. One is the binary format's blocks, uncompressed, each after its
 * two sizes; making those is the quickest way to check a state and be free of it. */
#include "document/job.h"
#include "document/transcode.h"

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
    bool taken = svk_save_for_snapshot(&job, state, &sink.sink);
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
    svk_block_writer writer;
    svk_block block;
    bool written =
        svk_block_writer_open(&writer, env, &header, snapshot->compress, &limited.sink, result);
    while (written && get_from_snapshot(&source.source, &block, result)) {
        written = writer.blocks.put(&writer.blocks, &block, result);
    }
    written = written && svk_block_writer_finish(&writer, result);
    svk_block_writer_close(&writer);
    return written;
}

void svk_snapshot_free(const svk_env *env, svk_snapshot *snapshot) {
    svk_buffer_free(env, &snapshot->blocks);
}
