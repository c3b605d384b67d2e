#include "document/decode.h"

#include "binary/reader.h"
#include "state/new_game.h"
#include "state/objects.h"
#include "state/omitted.h"
#include "state/release.h"
#include "state/restore.h"
#include "value/tree.h"
#include "json/envelope.h"
#include "json/reader.h"

/* Refuses a save that this kit cannot load, going by its header, and readies its upgrade. */
static bool accept_header(svk_job *job, const svk_header *header) {
    const char *kind = header->stamp.kind;
    svk_excerpt excerpt;
    if (!svk_is_of_kind(&header->stamp, job->model->kind)) {
        return svk_invalid(&job->pass,
                           "the file is of the kind \"%s\", which is not this kit's (config.kind)",
                           svk_quote(&excerpt, kind, strlen(kind)));
    }
    return svk_upgrade_open(&job->pass, &job->upgrade, &job->model->past, &job->model->steps,
                            header->version);
}

/* ---- JSON ---- */

/* Steps that run as a JSON save is read must know beforehand where its integers are. */
static bool find_places(svk_pass *pass, const svk_source *source, const char *version_key) {
    json_t *table = NULL;
    return !pass->upgrade ||
           (svk_places_read(pass->env, source, SVK_PLACES_KEY, &table, pass->result) &&
            svk_upgrade_json(pass, version_key, table));
}

static bool find_omitted_keys(svk_pass *pass, const svk_source *source) {
    json_t *keys = NULL;
    if (!svk_wants_omitted_keys(pass)) {
        return true;
    }
    bool found = svk_places_read(pass->env, source, SVK_OMITS_KEY, &keys, pass->result);
    if (json_is_array(keys)) {
        svk_expect_omitted_keys(pass);
    }
    for (size_t i = 0; found && i < json_array_size(keys); i++) {
        const json_t *key = json_array_get(keys, i);
        found = !json_is_string(key) || svk_note_omitted_key(pass, svk_tree_text(key));
    }
    json_decref(keys);
    return found;
}

/* Given `skimmed`, it may leave the syntax of areas unchecked, and says whether it did. */
static bool stage_text(svk_job *job, const svk_source *source, const char *version_key,
                       char *staged, bool *skimmed) {
    svk_pass *pass = &job->pass;
    svk_scanner scanner;
    bool opened = svk_scanner_open(&scanner, pass->env, source, pass->result);
    scanner.may_skim = skimmed != NULL || pass->mode.summary;
    bool loaded = opened && svk_json_read_root(pass, &scanner, version_key, staged);
    if (skimmed) {
        *skimmed = scanner.skimmed;
    }
    svk_scanner_close(&scanner);
    return loaded;
}

static bool check_area_syntax(svk_job *job, svk_area *area, void *context) {
    (void)context;
    return area->format != SAVEKIT_JSON || svk_check_area_json(&job->pass, area, true);
}

/* An area with bad syntax can throw the skim off, so that the load fails further on, or with no
 * position. If the file has such a fault, that is reported instead. */
static SVK_NOINLINE void prefer_syntax_fault(const svk_pass *pass, const svk_source *source) {
    savekit_result *result = pass->result;
    savekit_result syntax = {0};
    svk_json_head head;
    if (svk_json_read_head(pass->env, source, pass->plan->version_key, true, &head, &syntax) ||
        (result->line && result->line < syntax.line)) {
        return;
    }
    if (result->line) {
        result->path[0] = '\0';
    }
    result->status = syntax.status;
    result->line = syntax.line;
    result->column = syntax.column;
    memcpy(result->message, syntax.message, sizeof result->message);
}

/* Reads a save that has a checksum. While that holds, areas need no check of their syntax. */
static bool stage_hashed_text(svk_job *job, const svk_source *source, const char *version_key,
                              char *staged, svk_header *header) {
    svk_pass *pass = &job->pass;
    svk_hashing_source hashing;
    bool skimmed = false;
    svk_hashing_source_start(&hashing, source);
    bool loaded = stage_text(job, &hashing.source, version_key, staged, &skimmed);
    bool checksum_matters = pass->unknown_key || (skimmed && svk_is_verdict(pass->result->status));
    if (!loaded && !checksum_matters) {
        return false;
    }
    if (!svk_hashing_source_end(&hashing, &header->intact, pass->result)) {
        pass->unknown_key = false;
        return false;
    }
    pass->result->edited = !header->intact;
    if (header->intact || !skimmed) {
        return loaded;
    }
    if (loaded && svk_for_each_area(job, staged, check_area_syntax, NULL)) {
        return true;
    }
    prefer_syntax_fault(pass, source);
    return false;
}

static SVK_NOINLINE bool stage_json(svk_job *job, const svk_source *source, char *staged,
                                    svk_header *header) {
    svk_pass *pass = &job->pass;
    svk_json_head head;
    bool has_head =
        svk_json_read_head(pass->env, source, pass->plan->version_key, false, &head, pass->result);
    *header = head.header;
    if (!has_head || !accept_header(job, header) || !find_places(pass, source, head.version_key) ||
        !find_omitted_keys(pass, source)) {
        return false;
    }
    if (header->plain || pass->mode.summary) {
        return stage_text(job, source, head.version_key, staged, NULL);
    }
    return stage_hashed_text(job, source, head.version_key, staged, header);
}

/* Damage can pass for an edit, for a newer version or for a value out of range. Says whether the
 * outcome so far, which is `loaded`, stands as a success. */
static bool rule_out_damage(const svk_source *source, const svk_header *header, bool loaded,
                            savekit_result *result) {
    if (!source->untouched_since || header->intact || result->status == SAVEKIT_DAMAGED ||
        !svk_is_verdict(result->status)) {
        return loaded;
    }
    bool intact = false;
    if (!loaded && !svk_json_is_intact(source, &intact, result)) {
        return false;
    }
    if (!intact && !svk_accept_as_edited(source, header, result)) {
        result->edited = false;
        return false;
    }
    return loaded;
}

/* ---- Binary ---- */

static bool stage_columns(svk_pass *pass, svk_block_reader *reader, char *staged) {
    svk_decoder decoder;
    bool loaded = svk_decoder_open(&decoder, pass, &reader->blocks) &&
                  svk_decode_root(&decoder, reader->source, staged);
    svk_decoder_close(&decoder);
    return loaded;
}

static SVK_NOINLINE bool stage_binary(svk_job *job, const svk_source *source, char *staged,
                                      svk_header *header) {
    svk_pass *pass = &job->pass;
    svk_block_reader reader;
    bool loaded = svk_block_reader_open(&reader, pass->env, source, header, pass->result) &&
                  accept_header(job, header) && stage_columns(pass, &reader, staged);
    svk_block_reader_close(&reader);
    header->intact = (loaded && !pass->mode.summary) || pass->unknown_key;
    return loaded;
}

/* ---- Either ---- */

/* Under a checksum that holds, an unknown key is no typing mistake: some build wrote it. */
static void judge_unknown_key(const svk_pass *pass) {
    savekit_result *result = pass->result;
    const char *hint = pass->mode.upgrading
                           ? " (a key that was renamed or moved needs SAVEKIT_WAS or "
                             "savekit_register_move; if its value is unwanted, SAVEKIT_DROPPED)"
                           : " (another build of this same version wrote it)";
    size_t used = strlen(result->message);
    result->status = pass->mode.upgrading ? SAVEKIT_INVALID : SAVEKIT_TOO_NEW;
    if (used + strlen(hint) < sizeof result->message) {
        memcpy(result->message + used, hint, strlen(hint) + 1);
    }
}

static bool stage_source_once(svk_job *job, const svk_source *source, char *staged,
                              svk_header *header) {
    savekit_result *result = job->pass.result;
    svk_peeked_source peeked;
    if (!svk_peek_source(&peeked, job->pass.env, source, result)) {
        return false;
    }
    bool loaded = peeked.binary ? stage_binary(job, &peeked.source, staged, header)
                                : stage_json(job, &peeked.source, staged, header);
    /* A summary reads too little of the file to know its checksum. */
    if (!peeked.binary && !(loaded && job->pass.mode.summary)) {
        loaded = rule_out_damage(source, header, loaded, result);
    }
    if (loaded && job->pass.mode.summary) {
        svk_trim_summary(&job->pass, staged);
    }
    result->format = header->format;
    result->saved_at = header->stamp.saved_at;
    if (!loaded && job->pass.unknown_key && header->intact) {
        judge_unknown_key(&job->pass);
    }
    return loaded && svk_restore_kept(&job->pass, staged);
}

/* Readies the job and the staged state for a load that splices in what is kept (state/kept.h). */
static bool begin_again(svk_job *job, char *staged) {
    svk_pass *pass = &job->pass;
    savekit_result *result = pass->result;
    const svk_node *root = pass->plan->root;
    svk_mode mode = pass->mode.summary   ? SVK_SUMMARY
                    : pass->mode.relaxed ? SVK_RELAXED
                                         : SVK_STRICT;
    struct svk_budget *budget = pass->budget;
    const char *target = pass->missing.target;
    const svk_globals *globals = pass->globals;
    const svk_env *heap_env = pass->heap.env;
    svk_discard(pass, root, staged);
    svk_zero_saved_bytes(root, staged);
    (void)svk_job_end(job, true);
    svk_job_start(job, job->model, mode, result);
    pass->budget = budget;
    pass->missing.target = target;
    pass->globals = globals;
    pass->heap.env = heap_env;
    pass->missing.splicing = true;
    svk_set_failure(result, SAVEKIT_OK, "%s", "");
    result->defaults_used = 0;
    return svk_reset_objects(pass, root, staged);
}

static bool must_begin_again(const svk_job *job) {
    return job->pass.missing.needs_splice && svk_is_verdict(job->pass.result->status);
}

bool svk_stage_source(svk_job *job, const svk_source *source, char *staged, svk_header *header) {
    bool loaded = stage_source_once(job, source, staged, header);
    if (must_begin_again(job)) {
        loaded = begin_again(job, staged) && stage_source_once(job, source, staged, header);
    }
    return loaded;
}

/* The steps work on a copy, which is the tree that a file would have given. */
static bool stage_import_once(svk_job *job, const json_t *tree, int version, char *staged) {
    svk_pass *pass = &job->pass;
    if (!json_is_object(tree)) {
        return svk_fail(pass->result, SAVEKIT_MISUSE, "the tree to import must be an object");
    }
    if (!svk_upgrade_open(pass, &job->upgrade, &job->model->past, &job->model->steps, version)) {
        return false;
    }
    json_t *places = json_object_get(json_object_get(tree, SVK_HEADER_KEY), SVK_PLACES_KEY);
    if (pass->upgrade && !svk_upgrade_json(pass, pass->plan->version_key, json_incref(places))) {
        return false;
    }
    svk_arena arena = {0};
    svk_value save;
    bool loaded = svk_tree_to_value(pass->env, tree, NULL, &arena, &save, pass->result) &&
                  svk_put_value(pass, svk_root_to_load(pass), staged, &save);
    svk_arena_free(pass->env, &arena);
    return loaded && svk_restore_kept(pass, staged);
}

bool svk_stage_import(svk_job *job, const json_t *tree, int version, char *staged) {
    bool loaded = stage_import_once(job, tree, version, staged);
    if (must_begin_again(job)) {
        loaded = begin_again(job, staged) && stage_import_once(job, tree, version, staged);
    }
    return loaded;
}
