#include "document/transcode.h"

#include "binary/costs.h"
#include "state/area_set.h"
#include "state/lifetime.h"
#include "json/envelope.h"
#include "json/writer.h"

bool svk_viewer_open(svk_viewer *viewer, const svk_env *env, svk_block_source *blocks,
                     savekit_result *result) {
    svk_crossing_start(&viewer->crossing, env);
    svk_pass_start(&viewer->pass, env, &viewer->decoder.file, &viewer->crossing.bridge, result);
    return svk_decoder_open(&viewer->decoder, &viewer->pass, blocks);
}

bool svk_viewer_close(svk_viewer *viewer, bool good) {
    svk_pass_end(&viewer->pass);
    svk_crossing_end(&viewer->crossing);
    svk_decoder_close(&viewer->decoder);
    return good;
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

static bool stream_elements(const transcoder *t, const svk_node *list, size_t count) {
    svk_decoder *decoder = t->decoder;
    svk_pass *pass = decoder->pass;
    size_t outer = t->printer ? svk_json_open_list(t->printer, list, count) : 0;
    for (size_t done = 0; done < count; done += SVK_ROWS) {
        svk_batch batch;
        bool good =
            (svk_decode_foreign(decoder, list->element, svk_min(count - done, SVK_ROWS), &batch) ||
             svk_in_index(pass->result, done + pass->row));
        pass->memory = 0; /* The decoder has charged for these. */
        if (good && t->printer) {
            good = svk_json_write_elements(pass, t->printer, list, batch.base, done, batch.count);
        }
        svk_decoder_drop(decoder, list->element, &batch);
        if (!good) {
            return false;
        }
    }
    if (t->printer) {
        svk_json_close_list(t->printer, list, outer);
    }
    return true;
}

static bool stream_list(const transcoder *t, const svk_field *field) {
    svk_decoder *decoder = t->decoder;
    if (!svk_enter(decoder->pass) || !svk_decode_counts(decoder, field->node, 1, decoder->low)) {
        return false;
    }
    size_t count = decoder->low->values[0];
    if (count || !field->omit_empty) {
        if (t->printer) {
            svk_print_key(t->printer, field->key);
        }
        if (!stream_elements(t, field->node, count)) {
            return false;
        }
    }
    decoder->pass->depth--;
    return true;
}

static bool finish_draft(const svk_env *env, svk_area *area, uint64_t *spare_memory,
                         savekit_result *result) {
    svk_source source = svk_memory_source(area->bytes, area->size);
    svk_memory_sink json = svk_memory_sink_make(env);
    svk_unframer unframer;
    svk_header header;
    bool good = svk_unframer_open(&unframer, env, &source, &header, result);
    header.plain = true;
    good = good && svk_transcode(env, &unframer.blocks, &header, spare_memory, &json.sink, result);
    svk_unframer_close(&unframer);
    svk_free(env, area->bytes);
    *spare_memory += area->size;
    area->format = SAVEKIT_JSON;
    area->bytes = json.buffer.data;
    area->size = json.buffer.size;
    area->draft = false;
    if (good && area->size > *spare_memory) {
        return svk_fail(result, SAVEKIT_TOO_BIG,
                        "with its bound area as JSON, the state is past limits.memory");
    }
    *spare_memory -= area->size;
    return good;
}

static bool finish_drafts(const transcoder *t, const svk_area_set *set) {
    svk_pass *pass = t->decoder->pass;
    for (size_t i = 0; i < svk_area_count(set); i++) {
        svk_area *area = svk_area_at(set, i);
        if (area->draft && !finish_draft(pass->env, area, t->spare_memory, pass->result)) {
            return false;
        }
    }
    return true;
}

/* Lists and large structs go a part at a time; anything else is decoded whole. */
static bool stream_member(const transcoder *t, const svk_node *record, size_t index, char *at) {
    svk_pass *pass = t->decoder->pass;
    const svk_field *field = &record->fields[index];
    const svk_node *node = field->node;
    svk_batch value = svk_spaced(at + field->offset, 0, 1);
    if (!svk_spend(t->decoder, svk_field_cost(field, NULL, 1))) {
        return false;
    }
    if (node->kind == SVK_SEQUENCE && !node->spread) {
        return stream_list(t, field) || svk_in_field(pass, field);
    }
    if (node->kind == SVK_RECORD && !node->is_tuple && node->weight == SVK_HEAVY) {
        if (t->printer) {
            svk_print_key(t->printer, field->key);
            svk_print_open(t->printer, '{', false);
        }
        if (!stream_members(t, node, value.base)) {
            return svk_in_field(pass, field);
        }
        if (t->printer) {
            svk_print_close(t->printer, '}');
        }
        return true;
    }
    pass->memory = t->decoder->foreign_memory;
    bool good = svk_decode(t->decoder, node, node, &value) || svk_in_field(pass, field);
    t->decoder->foreign_memory = pass->memory;
    pass->memory = 0;
    good = good && (node->kind != SVK_AREAS || finish_drafts(t, svk_areas_at(value.base)));
    good = good && (!t->printer || (svk_json_write_member(pass, t->printer, record, index, at) &&
                                    !t->printer->failed));
    svk_discard(pass, node, value.base);
    return good;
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
        if (t->report && pass->depth == 1) {
            t->report(t->context, record->fields[i].key,
                      svk_inflow_position(&t->decoder->in) - start);
        }
    }
    pass->depth--;
    return true;
}

static bool stream_root(const transcoder *t) {
    svk_pass *pass = t->decoder->pass;
    const svk_node *root = t->decoder->file.root;
    char *at = svk_allocate_zeroed(pass->env, 1, root->size);
    bool good = (at || svk_no_memory(pass->result)) && stream_members(t, root, at) &&
                svk_inflow_finish(&t->decoder->in);
    svk_free(pass->env, at);
    return good;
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
    viewer.pass.printable = !trusted;
    viewer.pass.relaxed = trusted || *header->stamp.refusal;
    transcoder t = {&viewer.decoder, &envelope.printer, NULL, NULL, spare_memory};
    svk_budgeted_sink output = svk_budget_sink(viewer.decoder.budget, sink);
    const svk_plan *plan = &viewer.decoder.file;
    bool good = svk_envelope_start(&envelope, env, header, plan->version_key,
                                   (svk_places){.plan = plan}, &output.sink, result) &&
                stream_root(&t) && svk_envelope_end(&envelope, true);
    svk_printer_close(&envelope.printer);
    if (envelope.printer.failed) {
        result->path[0] = '\0';
    }
    return svk_viewer_close(&viewer, good);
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
