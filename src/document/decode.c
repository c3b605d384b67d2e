#include "document/decode.h"

#include "binary/description.h"
#include "document/transcode.h"
#include "migrate/integers.h"
#include "state/lifetime.h"
#include "value/tree.h"
#include "json/envelope.h"
#include "json/reader.h"

/* Refuses a version that no steps lead from, and says whether they need the save as one tree. */
static bool plan_upgrade(svk_job *job, int version, bool *need_tree) {
    svk_pass *pass = &job->pass;
    const svk_model *model = job->model;
    pass->result->version = job->crossing.version = version;
    pass->upgrading = version < model->steps.version;
    if (!svk_steps_reach(&model->steps, version, pass->result)) {
        return false;
    }
    *need_tree = svk_steps_need_tree(&model->steps, &model->plan, version);
    if (pass->upgrading && !*need_tree) {
        bool *lists =
            svk_arena_take(pass->env, &pass->pending, svk_plan_size(pass->plan), sizeof *lists);
        if (!lists) {
            return svk_no_memory(pass->result);
        }
        pass->migrating =
            svk_steps_mark_lists(&model->steps, &model->plan, version, lists) ? lists : NULL;
    }
    return true;
}

/* Steps that run as a JSON save is read must know beforehand where its integers are. */
static bool find_places(svk_job *job, const svk_source *source, bool *need_tree) {
    svk_pass *pass = &job->pass;
    svk_crossing *crossing = &job->crossing;
    if (!pass->migrating) {
        return true;
    }
    if (!svk_integers_read_table(pass->env, source, &crossing->place_table, pass->result)) {
        return false;
    }
    if (!crossing->place_table) {
        return true;
    }
    crossing->places = (const json_t **)svk_arena_take(pass->env, &pass->pending,
                                                       svk_plan_size(pass->plan), sizeof(json_t *));
    if (!crossing->places) {
        return svk_no_memory(pass->result);
    }
    if (!svk_steps_find_places(&job->model->steps, pass->plan, crossing->version,
                               crossing->place_table, crossing->places)) {
        pass->migrating = NULL;
        *need_tree = true;
    }
    return true;
}

static bool check_kind(const svk_job *job, const svk_header *header) {
    const char *kind = header->stamp.kind;
    if (svk_is_of_kind(&header->stamp, job->model->kind)) {
        return true;
    }
    svk_excerpt excerpt;
    return svk_fail(job->pass.result, SAVEKIT_INVALID,
                    "the file is of the kind \"%s\", which is not this kit's (config.kind)",
                    svk_quote(&excerpt, kind, strlen(kind)));
}

static bool stage_text(svk_job *job, svk_text text, char *staged) {
    svk_scanner scanner;
    svk_scanner_over(&scanner, job->pass.env, text, job->pass.result);
    bool good = svk_json_read_root(&job->pass, &scanner, job->pass.plan->version_key, staged);
    svk_scanner_close(&scanner);
    return good;
}

/* Reads the scanner's document as a tree, runs every step on it, and stages that. */
static bool stage_through_tree(svk_job *job, svk_scanner *scanner, const char *version_key,
                               char *staged) {
    svk_pass *pass = &job->pass;
    const char *reserved[] = {SVK_HEADER_KEY, SVK_CHECKSUM_KEY, version_key};
    svk_text text;
    scanner->depth_limit = svk_json_deepest(pass->env);
    json_t *tree = svk_tree_read(scanner);
    if (!svk_integers_restore_save(tree)) {
        json_decref(tree);
        return svk_no_memory(pass->result);
    }
    for (size_t i = 0; i < SVK_COUNT(reserved); i++) {
        (void)json_object_del(tree, reserved[i]);
    }
    bool good = tree && svk_scan_finish(scanner) &&
                svk_steps_run(&job->model->steps, pass->plan, job->crossing.version, NULL, tree,
                              pass->context.user, pass->result) &&
                svk_crossing_print(&job->crossing, pass, tree, &text);
    json_decref(tree);
    return good && stage_text(job, text, staged);
}

static bool stage_scanned(svk_job *job, const svk_source *source, const char *version_key,
                          bool need_tree, char *staged) {
    svk_pass *pass = &job->pass;
    svk_scanner scanner;
    bool good = svk_scanner_open(&scanner, pass->env, source, pass->result) &&
                (need_tree ? stage_through_tree(job, &scanner, version_key, staged)
                           : svk_json_read_root(pass, &scanner, version_key, staged));
    svk_scanner_close(&scanner);
    return good;
}

/* Forgets all that was read, to read it again without skimming. */
static void unstage(svk_pass *pass, char *staged) {
    svk_discard(pass, pass->plan->root, staged);
    memset(staged, 0, pass->plan->root->size);
    svk_set_failure(pass->result, SAVEKIT_OK, "%s", "");
    pass->result->defaults_used = pass->memory = pass->depth = 0;
    pass->may_skim = pass->unknown_key = false;
}

static SVK_NOINLINE bool stage_json(svk_job *job, const svk_source *source, char *staged,
                                    svk_header *header) {
    svk_pass *pass = &job->pass;
    svk_json_head head;
    bool need_tree = false;
    bool good =
        svk_json_read_head(pass->env, source, pass->plan->version_key, false, &head, pass->result);
    *header = head.header;
    if (!good || !check_kind(job, header) || !plan_upgrade(job, header->version, &need_tree) ||
        !find_places(job, source, &need_tree)) {
        return false;
    }
    if (header->plain || pass->summary) {
        return stage_scanned(job, source, head.version_key, need_tree, staged);
    }
    svk_witness witness;
    svk_witness_start(&witness, source);
    pass->may_skim = !need_tree;
    good = stage_scanned(job, &witness.source, head.version_key, need_tree, staged);
    if (!good && !pass->unknown_key &&
        !(pass->skimmed && pass->result->status <= SAVEKIT_TOO_BIG)) {
        return false;
    }
    if (!svk_witness_end(&witness, &header->intact, pass->result)) {
        pass->unknown_key = false;
        return false;
    }
    pass->result->edited = !header->intact;
    if (header->intact || !pass->skimmed) {
        return good;
    }
    unstage(pass, staged);
    return stage_scanned(job, source, head.version_key, need_tree, staged);
}

static bool has_extras(const svk_plan *plan) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        if (node->kind == SVK_RECORD && node->extras != SVK_NONE) {
            return true;
        }
    }
    return false;
}

/* A struct with extras, if it has former keys or variants too, is bridged even from a save that
 * these very tables wrote. No budget held that save back, so none may refuse it now. */
static bool lift_budget_for_own_save(const svk_pass *pass, svk_decoder *decoder) {
    if (pass->upgrading || !has_extras(pass->plan)) {
        return true;
    }
    svk_buffer own = {0};
    svk_text saved = {decoder->text.data, decoder->text.size};
    bool described = svk_describe_plan(pass->plan, &own, pass->result);
    if (described && svk_text_equal(saved, (svk_text){own.data, own.size})) {
        decoder->own_budget.allowed = UINT64_MAX;
    }
    svk_buffer_free(pass->env, &own);
    return described;
}

static bool stage_blocks(svk_job *job, svk_unframer *unframer, char *staged) {
    svk_pass *pass = &job->pass;
    svk_decoder decoder;
    bool good = svk_decoder_open(&decoder, pass, &unframer->blocks) &&
                lift_budget_for_own_save(pass, &decoder) &&
                svk_decode_root(&decoder, unframer->source, staged);
    svk_decoder_close(&decoder);
    return good;
}

/* A step gets the same tree from either format, because this one's is made from its JSON twin. */
static bool stage_blocks_through_tree(svk_job *job, svk_block_source *blocks,
                                      const svk_header *header, char *staged) {
    svk_pass *pass = &job->pass;
    svk_memory_sink memory = svk_memory_sink_make(pass->env);
    svk_limited_sink limited = svk_limit_sink(pass->env, &memory.sink);
    limited.limit = pass->env->limits.memory;
    svk_json_head head;
    bool good = svk_transcode(pass->env, blocks, header, NULL, &limited.sink, pass->result);
    svk_source twin = svk_memory_source(memory.buffer.data, memory.buffer.size);
    if (good && svk_json_read_head(pass->env, &twin, NULL, false, &head, pass->result)) {
        svk_scanner scanner;
        good = svk_scanner_open(&scanner, pass->env, &twin, pass->result) &&
               stage_through_tree(job, &scanner, head.version_key, staged);
        svk_scanner_close(&scanner);
    } else {
        good = false;
    }
    pass->result->line = pass->result->column = 0;
    svk_buffer_free(pass->env, &memory.buffer);
    return good;
}

static SVK_NOINLINE bool stage_binary(svk_job *job, const svk_source *source, char *staged,
                                      svk_header *header) {
    svk_unframer unframer;
    bool need_tree = false;
    bool good = svk_unframer_open(&unframer, job->pass.env, source, header, job->pass.result) &&
                check_kind(job, header) && plan_upgrade(job, header->version, &need_tree) &&
                (!need_tree ||
                 svk_foresee_transcode(job->pass.env, source, SVK_FOR_TREE, job->pass.result)) &&
                (need_tree ? stage_blocks_through_tree(job, &unframer.blocks, header, staged)
                           : stage_blocks(job, &unframer, staged));
    svk_unframer_close(&unframer);
    header->intact = (good && !job->pass.summary) || job->pass.unknown_key;
    return good;
}

/* Under a checksum that holds, an unknown key is no typing mistake: some build wrote it. */
static void judge_unknown_key(const svk_pass *pass) {
    savekit_result *result = pass->result;
    const char *hint = pass->upgrading
                           ? " (a removed key needs SAVEKIT_DROPPED, SAVEKIT_WAS or a migration)"
                           : " (another build of this same version wrote it)";
    size_t used = strlen(result->message);
    result->status = pass->upgrading ? SAVEKIT_INVALID : SAVEKIT_TOO_NEW;
    if (used + strlen(hint) < sizeof result->message) {
        memcpy(result->message + used, hint, strlen(hint) + 1);
    }
}

/* Damage can pass for an edit, for a newer version or for a value out of range. Says whether the
 * outcome so far, which is `staged`, stands as a success. */
static bool rule_out_damage(const svk_source *source, const svk_header *header, bool staged,
                            savekit_result *result) {
    if (!source->untouched_since || header->intact || result->status == SAVEKIT_DAMAGED ||
        !svk_is_verdict(result->status)) {
        return staged;
    }
    bool intact = false;
    if (!staged && !svk_json_is_intact(source, &intact, result)) {
        return false;
    }
    if (!intact && !svk_accept_as_edited(source, header, result)) {
        result->edited = false;
        return false;
    }
    return staged;
}

bool svk_stage_source(svk_job *job, const svk_source *source, char *staged, svk_header *header) {
    savekit_result *result = job->pass.result;
    svk_opening opening;
    if (!svk_opening_read(&opening, job->pass.env, source, result)) {
        return false;
    }
    bool good = (opening.binary ? stage_binary : stage_json)(job, &opening.source, staged, header);
    /* A summary reads too little of the file to know its checksum. */
    if (!opening.binary && !(good && job->pass.summary)) {
        good = rule_out_damage(source, header, good, result);
    }
    result->format = header->format;
    result->saved_at = header->stamp.saved_at;
    if (!good && job->pass.unknown_key && header->intact) {
        judge_unknown_key(&job->pass);
    }
    return good;
}

bool svk_stage_import(svk_job *job, const json_t *tree, int version, char *staged) {
    svk_pass *pass = &job->pass;
    bool need_tree = false;
    svk_text text;
    if (!json_is_object(tree)) {
        return svk_fail(pass->result, SAVEKIT_MISUSE, "the tree to import must be an object");
    }
    if (!plan_upgrade(job, version, &need_tree) ||
        !svk_crossing_print(&job->crossing, pass, tree, &text)) {
        return false;
    }
    /* The steps work on a copy, which is the tree that a file would have given. */
    svk_scanner scanner;
    svk_scanner_over(&scanner, pass->env, text, pass->result);
    pass->migrating = NULL;
    bool good = stage_through_tree(job, &scanner, pass->plan->version_key, staged);
    svk_scanner_close(&scanner);
    return good;
}
