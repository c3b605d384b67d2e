/* Salvage of a binary save: decodes by the file's own schema up to the first damaged block, in the
 * smallest parts that the format keeps apart. It then goes on through the schema alone, to name
 * what is missing and to put the areas that survive in their place. */
#include "cli/salvage_blocks.h"

#include "document/transcode.h"
#include "state/access.h"
#include "state/release.h"
#include "json/writer.h"

#include <inttypes.h>

typedef struct binary_salvage {
    salvage *job;
    good_blocks blocks;
    svk_viewer viewer;
    bool has_plan;    /* The file's own. */
    bool stopped;     /* The damage has been reached. */
    bool has_one_set; /* Of areas; so those found after the damage can only belong to it. */
    svk_buffer name, type, save; /* Of the area that is being read. */
} binary_salvage;

/* Takes a failure to decode as the damage. False if it is trouble of another kind. */
static bool stop_at_damage(binary_salvage *self) {
    savekit_result *result = self->job->result;
    if (result->status != SAVEKIT_DAMAGED && result->status != SAVEKIT_INVALID) {
        return false;
    }
    /* The reason alone, made safe to print. The lines that follow have the whole paths. */
    result->path[0] = '\0';
    (void)svk_result_end(result, NULL);
    report_note(self->job, result->message);
    *result = (savekit_result){0};
    self->stopped = true;
    return true;
}

static bool lose_value(binary_salvage *self, const path_step *path) {
    if (!stop_at_damage(self)) {
        return false;
    }
    report_missing(self->job, path);
    return true;
}

/* Gives up past the budget, which then fails the next member that is salvaged. */
static size_t count_area_sets(svk_decoder *decoder, const svk_node *node) {
    size_t count = node->kind == SVK_AREAS;
    for (size_t i = 0;
         i < node->field_count && svk_spend(decoder, svk_field_cost(&node->fields[i], NULL, 0));
         i++) {
        count += count_area_sets(decoder, node->fields[i].node);
    }
    return count;
}

/* ---- Lists ---- */

static void report_missing_elements(salvage *job, const svk_node *list, size_t first, size_t count,
                                    const path_step *path) {
    if (list->is_map) {
        report_loss(job, "the last entries of ", path);
        report_end(job, ", %zu of %zu", count - first, count);
        return;
    }
    path_step step = {.kind = STEP_INDEX, .index = first, .outer = path};
    report_loss(job, "", &step);
    report_start(job, " to ", &(path_step){.kind = STEP_INDEX, .index = count - 1});
    report_end(job, "%s", "");
}

/* `*done` is how many of the elements it printed. */
static bool salvage_elements(binary_salvage *self, const svk_node *list, size_t count,
                             size_t *done) {
    svk_decoder *decoder = &self->viewer.decoder;
    while (*done < count && !self->stopped) {
        svk_batch batch;
        bool good = false;
        if (svk_decode_foreign(decoder, list->element, svk_min(count - *done, SVK_ROWS), &batch)) {
            decoder->pass->memory = 0; /* The decoder has charged for these. */
            good = svk_json_write_elements(decoder->pass, &self->job->body, list, batch.base, *done,
                                           batch.count);
            *done += batch.count;
            self->job->has_values = true;
        } else {
            good = stop_at_damage(self);
        }
        svk_decoder_drop(decoder, list->element, &batch);
        if (!good) {
            return false;
        }
    }
    return true;
}

static bool salvage_list(binary_salvage *self, const svk_field *field, const path_step *path) {
    svk_decoder *decoder = &self->viewer.decoder;
    svk_printer *body = &self->job->body;
    if (!svk_decode_counts(decoder, field->node, 1, decoder->low)) {
        return lose_value(self, path);
    }
    size_t count = decoder->low->values[0];
    size_t done = 0;
    if (!count && field->omit_empty) {
        return true;
    }
    svk_print_key(body, field->key);
    size_t outer = svk_json_open_list(body, field->node, count);
    if (!salvage_elements(self, field->node, count, &done)) {
        return false;
    }
    svk_json_close_list(body, field->node, outer);
    if (done < count) {
        report_missing_elements(self->job, field->node, done, count, path);
    }
    return true;
}

/* ---- Areas ---- */

/* The buffer grows only as the bytes turn up. */
static bool read_counted(binary_salvage *self, bool raw, svk_buffer *buffer, svk_text *text) {
    svk_decoder *decoder = &self->viewer.decoder;
    uint64_t size = 0;
    buffer->size = 0;
    if (!svk_get_varint(&decoder->in, &size) || !svk_charge_foreign(decoder, size)) {
        return false;
    }
    do {
        size_t chunk = size < SVK_SECTION_MAX ? (size_t)size : SVK_SECTION_MAX;
        if (!svk_buffer_reserve(self->job->env, buffer, chunk)) {
            return svk_no_memory(self->job->result);
        }
        if (!svk_get_bytes(&decoder->in, buffer->data + buffer->size, chunk, raw)) {
            return false;
        }
        buffer->size += chunk;
        size -= chunk;
    } while (size);
    *text = (svk_text){buffer->data, buffer->size};
    return true;
}

/* Adds to `*named` if it learns the area's name. */
static bool salvage_next_area(binary_salvage *self, const path_step *set, uint64_t *named) {
    found_area area;
    uint64_t binary = 0;
    if (!read_counted(self, false, &self->name, &area.name)) {
        return stop_at_damage(self);
    }
    ++*named;
    if (!read_counted(self, false, &self->type, &area.type) ||
        !svk_get_varint(&self->viewer.decoder.in, &binary) ||
        !read_counted(self, binary != 0, &self->save, &area.save)) {
        path_step step = salvage_step(area.name, set);
        return lose_value(self, &step);
    }
    area.binary = binary != 0;
    return salvage_area(self->job, &area, set);
}

static bool salvage_area_set(binary_salvage *self, const svk_field *field, const path_step *path) {
    salvage *job = self->job;
    uint64_t count = 0;
    uint64_t named = 0;
    if (!self->stopped && !svk_get_varint(&self->viewer.decoder.in, &count) &&
        !stop_at_damage(self)) {
        return false;
    }
    bool counted = !self->stopped;
    svk_print_key(&job->body, field->key);
    svk_print_open(&job->body, '{', false);
    while (!self->stopped && named < count) {
        if (!salvage_next_area(self, path, &named)) {
            return false;
        }
    }
    if (self->stopped && self->has_one_set &&
        !salvage_later_areas(job, &self->blocks, path, &named)) {
        return false;
    }
    svk_print_close(&job->body, '}');
    if (!counted) {
        report_loss(job, named ? "any others in " : "", path);
        report_end(job, "%s", named ? ", whose names are lost" : "");
    } else if (named < count) {
        report_loss(job, "others in ", path);
        report_end(job, ", %" PRIu64 " of %" PRIu64 ", whose names are lost", count - named, count);
    }
    return true;
}

/* ---- Structs ---- */

static bool salvage_members(binary_salvage *self, const svk_node *record, const path_step *path);

static bool is_struct(const svk_node *node) {
    return node->kind == SVK_RECORD && !node->is_tuple;
}

static bool salvage_struct(binary_salvage *self, svk_text key, const svk_node *record,
                           const path_step *path) {
    svk_print_key(&self->job->body, key);
    svk_print_open(&self->job->body, '{', false);
    if (!salvage_members(self, record, path)) {
        return false;
    }
    svk_print_close(&self->job->body, '}');
    return true;
}

static bool salvage_optional_struct(binary_salvage *self, const svk_field *field,
                                    const path_step *path) {
    svk_decoder *decoder = &self->viewer.decoder;
    if (!svk_get_column(&decoder->in, decoder->low, 1, 1)) {
        return lose_value(self, path);
    }
    if (decoder->low->values[0]) {
        return salvage_struct(self, field->key, field->node->element, path);
    }
    if (!field->omit_empty) {
        svk_print_key(&self->job->body, field->key);
        svk_print_raw(&self->job->body, "null", 4);
    }
    return true;
}

/* A value that is of no use in part, such as a number, a tuple or an array of fixed length. */
static bool salvage_whole(binary_salvage *self, const svk_node *record, size_t index, char *at,
                          const path_step *outer) {
    svk_decoder *decoder = &self->viewer.decoder;
    svk_pass *pass = decoder->pass;
    const svk_field *field = &record->fields[index];
    svk_batch value = svk_spaced(at + field->offset, 0, 1);
    bool done = true;
    if (svk_decode_as_saved(decoder, field->node, &value)) {
        pass->memory = 0; /* The decoder has charged for it. */
        done = svk_json_write_member(pass, &self->job->body, record, index, at);
        self->job->has_values = true;
    } else if (stop_at_damage(self)) {
        report_missing_field(self->job, field, outer);
    } else {
        done = false;
    }
    svk_discard(pass, field->node, value.base);
    return done;
}

static bool salvage_member(binary_salvage *self, const svk_node *record, size_t index, char *at,
                           const path_step *outer) {
    const svk_field *field = &record->fields[index];
    const svk_node *node = field->node;
    path_step path = salvage_step(field->key, outer);
    svk_decoder *decoder = &self->viewer.decoder;
    bool reachable = !self->stopped || (self->has_one_set && count_area_sets(decoder, node));
    if (!svk_spend(decoder, svk_field_cost(field, NULL, 1))) {
        return false;
    }
    if (!reachable) {
        report_missing_field(self->job, field, outer);
        return true;
    }
    if (node->kind == SVK_AREAS) {
        return salvage_area_set(self, field, &path);
    }
    if (is_struct(node)) {
        return salvage_struct(self, field->key, node, &path);
    }
    if (node->kind == SVK_OPTIONAL && is_struct(node->element)) {
        return salvage_optional_struct(self, field, &path);
    }
    if (node->kind == SVK_SEQUENCE && !node->length) {
        return salvage_list(self, field, &path);
    }
    return salvage_whole(self, record, index, at, outer);
}

static bool salvage_members(binary_salvage *self, const svk_node *record, const path_step *path) {
    svk_decoder *decoder = &self->viewer.decoder;
    svk_pass *pass = decoder->pass;
    size_t depth = pass->depth;
    if (!svk_enter(pass) || !svk_charge_foreign(decoder, record->size)) {
        return false;
    }
    char *at = svk_allocate_zeroed(pass->env, 1, record->size);
    if (!at) {
        return svk_no_memory(pass->result);
    }
    bool has_tag = false;
    bool good = true;
    for (size_t i = 0; good && i < record->field_count; i++) {
        if (!has_tag || svk_exists_under(&record->fields[i], svk_tag_of(record, at))) {
            good = salvage_member(self, record, i, at, path) && !self->job->body.failed;
        }
        has_tag = has_tag || (i == record->tag && !self->stopped);
        pass->depth = depth + 1; /* A failure to decode leaves it anywhere. */
    }
    pass->depth = depth;
    svk_free(pass->env, at);
    return good;
}

/* ---- The whole file ---- */

/* The file's own plan or, if that is lost, the schema's, which can still place the areas. */
static const svk_plan *open_plan(binary_salvage *self) {
    salvage *job = self->job;
    if (svk_viewer_open(&self->viewer, job->env, &self->blocks.source, job->result)) {
        const svk_plan *plan = &self->viewer.decoder.file;
        job->body.guarded = true;
        /* A rescue file's map keys may repeat, and only its header says that it is one. */
        self->viewer.pass.mode.relaxed = *job->header.stamp.refusal || !self->blocks.has_header;
        (void)snprintf(job->version_key, sizeof job->version_key, "%s", plan->version_key);
        self->has_plan = true;
        return plan;
    }
    if (!stop_at_damage(self)) {
        return NULL;
    }
    if (job->rules) {
        return &job->rules->model.plan;
    }
    svk_set_failure(job->result, SAVEKIT_DAMAGED,
                    "nothing can be recovered: its first block, which describes the data, is cut "
                    "short or damaged%s",
                    good_blocks_resume(&self->blocks) ? "; --schema may recover its areas" : "");
    return NULL;
}

static bool salvage_stream(binary_salvage *self) {
    salvage *job = self->job;
    const svk_plan *plan = open_plan(self);
    if (!plan || !salvage_settle_version(job)) {
        return false;
    }
    if (!self->blocks.has_header) {
        report_missing_key(job, svk_text_of(SVK_HEADER_KEY), NULL);
    }
    self->has_one_set = count_area_sets(&self->viewer.decoder, plan->root) == 1;
    if (!salvage_members(self, plan->root, NULL)) {
        return false;
    }
    job->verified = !self->stopped && good_blocks_at_end(&self->blocks);
    if (!self->stopped && !job->verified && self->blocks.has_header) {
        report_note(job, "every block is good, but the file's end is damaged");
    }
    return true;
}

/* Refuses at once a file whose good blocks stand for more than the limits allow. */
static bool check_forecast(salvage *job) {
    good_blocks blocks;
    svk_pass like = {.env = job->env};
    bool affordable =
        good_blocks_open(&blocks, job) &&
        svk_forecast_blocks(&like, &blocks.source, SVK_FOR_JSON, job->env->budget, job->result);
    good_blocks_close(&blocks);
    return affordable;
}

bool salvage_binary(salvage *job) {
    binary_salvage self = {.job = job};
    if (!check_forecast(job)) {
        return false;
    }
    bool done = good_blocks_open(&self.blocks, job);
    if (done) {
        done = salvage_stream(&self);
        if (self.has_plan) { /* It is needed until OUT is written. */
            job->plan = self.viewer.decoder.file;
            self.viewer.decoder.file = (svk_plan){0};
        }
        (void)svk_viewer_close(&self.viewer, done);
    }
    good_blocks_close(&self.blocks);
    svk_buffer_free(job->env, &self.name);
    svk_buffer_free(job->env, &self.type);
    svk_buffer_free(job->env, &self.save);
    return done;
}
