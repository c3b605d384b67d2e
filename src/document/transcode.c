#include "document/transcode.h"

#include "state/area_set.h"
#include "state/release.h"
#include "json/envelope.h"
#include "json/writer.h"

bool svk_viewer_open(svk_viewer *viewer, const svk_env *env, svk_block_source *blocks,
                     savekit_result *result) {
    svk_pass_start(&viewer->pass, env, &viewer->decoder.file, result);
    return svk_decoder_open(&viewer->decoder, &viewer->pass, blocks);
}

bool svk_viewer_close(svk_viewer *viewer, bool succeeded) {
    svk_pass_end(&viewer->pass);
    svk_decoder_close(&viewer->decoder);
    return succeeded;
}

/* Without a printer, values are decoded and dropped. */
typedef struct transcoder {
    svk_decoder *decoder;
    svk_printer *printer;
    svk_size_report *report;
    void *context;
    uint64_t *spare_memory; /* See svk_transcode. */
} transcoder;

static bool stream_members(const transcoder *t, const svk_node *record, char *at);

static bool stream_batch(const transcoder *t, const svk_node *list, size_t index, size_t count) {
    svk_decoder *decoder = t->decoder;
    svk_pass *pass = decoder->pass;
    svk_batch batch;
    bool streamed = svk_decode_foreign(decoder, list->element, count, &batch);
    if (!streamed) {
        svk_prepend_index(pass->result, index + decoder->work.row);
    } else if (t->printer) {
        pass->memory = 0; /* The decoder has counted these. */
        streamed = svk_json_write_elements(pass, t->printer, list, batch.base, index, count);
    }
    svk_decoder_drop(decoder, list->element, &batch);
    return streamed;
}

static bool stream_list(const transcoder *t, const svk_field *field) {
    svk_decoder *decoder = t->decoder;
    if (!svk_enter(decoder->pass) || !svk_decode_counts(decoder, field->node, 1, decoder->low)) {
        return false;
    }
    size_t count = decoder->low->values[0];
    bool printed = t->printer && (count || !field->omit_empty);
    size_t outer = 0;
    if (printed) {
        svk_print_key(t->printer, field->key);
        outer = svk_json_open_list(t->printer, field->node, count);
    }
    for (size_t done = 0; done < count; done += SVK_ROWS) {
        if (!stream_batch(t, field->node, done, svk_min(count - done, SVK_ROWS))) {
            return false;
        }
    }
    if (printed) {
        svk_json_close_list(t->printer, field->node, outer);
    }
    svk_leave(decoder->pass);
    return true;
}

static bool give_area_json(const svk_env *env, svk_area *area, uint64_t *spare_memory,
                           savekit_result *result) {
    svk_source source = svk_memory_source(area->bytes, area->size);
    svk_memory_sink json = svk_memory_sink_make(env);
    svk_block_reader reader;
    svk_header header;
    bool succeeded = svk_block_reader_open(&reader, env, &source, &header, result);
    header.plain = true;
    succeeded =
        succeeded && svk_transcode(env, &reader.blocks, &header, spare_memory, &json.sink, result);
    svk_block_reader_close(&reader);
    svk_free(env, area->bytes);
    *spare_memory += area->size;
    area->format = SAVEKIT_JSON;
    area->bytes = json.buffer.data;
    area->size = json.buffer.size;
    area->needs_json = false;
    if (succeeded && area->size > *spare_memory) {
        return svk_fail(result, SAVEKIT_TOO_BIG,
                        "with its bound area as JSON, the state is past limits.memory");
    }
    *spare_memory -= area->size;
    return succeeded;
}

static bool give_areas_json(const transcoder *t, const svk_area_set *set) {
    svk_pass *pass = t->decoder->pass;
    for (size_t i = 0; i < svk_area_count(set); i++) {
        svk_area *area = svk_area_at(set, i);
        if (area->needs_json && !give_area_json(pass->env, area, t->spare_memory, pass->result)) {
            return false;
        }
    }
    return true;
}

static bool stream_struct(const transcoder *t, const svk_field *field, char *at) {
    if (t->printer) {
        svk_print_key(t->printer, field->key);
        svk_print_open(t->printer, '{', false);
    }
    if (!stream_members(t, field->node, at)) {
        return false;
    }
    if (t->printer) {
        svk_print_close(t->printer, '}');
    }
    return true;
}

/* `at` is the record's address. */
static bool stream_whole(const transcoder *t, const svk_node *record, size_t index, char *at) {
    svk_pass *pass = t->decoder->pass;
    const svk_field *field = &record->fields[index];
    svk_batch value = svk_spaced(at + field->offset, 0, 1);
    if (!svk_decode_as_saved(t->decoder, field->node, &value)) {
        return svk_in_field(pass, field);
    }
    if (field->node->kind == SVK_AREAS && !give_areas_json(t, svk_areas_at(value.base))) {
        return false;
    }
    pass->memory = 0;
    return !t->printer ||
           (svk_json_write_member(pass, t->printer, record, index, at) && !t->printer->failed);
}

/* Lists and large structs go a part at a time; anything else is decoded whole. */
static bool stream_member(const transcoder *t, const svk_node *record, size_t index, char *at) {
    svk_pass *pass = t->decoder->pass;
    const svk_field *field = &record->fields[index];
    const svk_node *node = field->node;
    bool is_list = node->kind == SVK_SEQUENCE && !node->is_short_array;
    if (!svk_spend(t->decoder, svk_field_cost(field, NULL, 1))) {
        return false;
    }
    if (!is_list && (node->kind != SVK_RECORD || node->is_tuple || node->weight < SVK_HEAVY)) {
        bool streamed = stream_whole(t, record, index, at);
        svk_discard(pass, node, at + field->offset);
        return streamed;
    }
    if (is_list ? !stream_list(t, field) : !stream_struct(t, field, at + field->offset)) {
        return svk_in_field(pass, field);
    }
    return true;
}

static bool stream_members(const transcoder *t, const svk_node *record, char *at) {
    svk_pass *pass = t->decoder->pass;
    if (!svk_enter(pass)) {
        return false;
    }
    for (size_t i = 0; i < record->field_count; i++) {
        uint64_t start = svk_inflow_position(&t->decoder->in);
        if (svk_exists_under(&record->fields[i], svk_tag_of(record, at)) &&
            !stream_member(t, record, i, at)) {
            return false;
        }
        if (t->report && svk_in_root(pass)) {
            t->report(t->context, record->fields[i].key,
                      svk_inflow_position(&t->decoder->in) - start);
        }
    }
    svk_leave(pass);
    return true;
}

static bool stream_root(const transcoder *t) {
    svk_pass *pass = t->decoder->pass;
    const svk_node *root = t->decoder->file.root;
    char *at = svk_allocate_zeroed(pass->env, 1, root->size);
    if (!at) {
        return svk_no_memory(pass->result);
    }
    bool succeeded = stream_members(t, root, at) && svk_inflow_finish(&t->decoder->in);
    svk_free(pass->env, at);
    return succeeded;
}

bool svk_transcode(const svk_env *env, svk_block_source *blocks, const svk_header *header,
                   uint64_t *spare_memory, svk_sink *sink, savekit_result *result) {
    bool trusted = spare_memory != NULL;
    svk_env own = *env;
    svk_viewer viewer;
    svk_envelope envelope;
    own.limits.memory = trusted ? UINT64_MAX : own.limits.memory;
    own.work_limit = trusted ? UINT64_MAX : own.work_limit;
    if (!svk_viewer_open(&viewer, &own, blocks, result)) {
        return svk_viewer_close(&viewer, false);
    }
    viewer.decoder.trusted = trusted;
    viewer.pass.mode.relaxed = trusted || *header->stamp.refusal;
    transcoder t = {&viewer.decoder, &envelope.printer, NULL, NULL, spare_memory};
    svk_budgeted_sink output = svk_budget_sink(viewer.decoder.budget, sink);
    const svk_plan *plan = &viewer.decoder.file;
    bool started = svk_envelope_start(&envelope, env, header, plan->version_key,
                                      (svk_places){.plan = plan}, &output.sink, result);
    envelope.printer.guarded = !trusted;
    bool succeeded = started && stream_root(&t) && svk_envelope_end(&envelope, true);
    svk_printer_close(&envelope.printer);
    if (envelope.printer.failed) {
        result->path[0] = '\0';
    }
    return svk_viewer_close(&viewer, succeeded);
}

bool svk_foresee_transcode(const svk_env *env, const svk_source *binary,
                           svk_destination destination, savekit_result *result) {
    svk_pass like = {.env = env};
    svk_budget own = svk_budget_for(env, binary->size);
    return svk_forecast(&like, binary, destination, env->budget ? env->budget : &own, result);
}

bool svk_measure(const svk_env *env, svk_block_source *blocks, svk_size_report *report,
                 void *context, savekit_result *result) {
    svk_viewer viewer;
    transcoder t = {&viewer.decoder, NULL, report, context, NULL};
    return svk_viewer_close(&viewer,
                            svk_viewer_open(&viewer, env, blocks, result) && stream_root(&t));
}
