/* An exported schema as a file: writing it, reading it, and checking a kit against it. */
#include "contract/changes.h"
#include "contract/samples.h"
#include "contract/trial.h"
#include "slot/paths.h"
#include "value/tree.h"

#include <stdio.h>

/* Stops counting at `enough`. */
static size_t count_leaves(const svk_value *value, size_t enough) {
    bool is_object = value->kind == SVK_VALUE_OBJECT;
    if (!is_object && value->kind != SVK_VALUE_LIST) {
        return 1;
    }
    size_t count = 0;
    for (size_t i = 0; count < enough && i < value->count; i++) {
        count +=
            count_leaves(is_object ? svk_member_at(value, i) : &value->items[i], enough - count);
    }
    return count;
}

/* Each field and each small rule is one line, so that a change reads well in a review. */
static void print_schema(const svk_value *value, svk_printer *printer) {
    enum { MANY = 6 };
    const svk_value *kind = svk_member_named(value, svk_text_of("kind"));
    if ((kind && kind->kind == SVK_VALUE_TEXT) || count_leaves(value, MANY) < MANY) {
        printer->one_line++;
        (void)svk_value_print(value, printer);
        printer->one_line--;
        return;
    }
    bool is_object = value->kind == SVK_VALUE_OBJECT;
    svk_print_open(printer, is_object ? '{' : '[', false);
    for (size_t i = 0; i < value->count; i++) {
        if (is_object) {
            svk_print_key(printer, svk_key_at(value, i));
        } else {
            svk_print_item(printer);
        }
        print_schema(is_object ? svk_member_at(value, i) : &value->items[i], printer);
    }
    svk_print_close(printer, is_object ? '}' : ']');
}

static bool write_schema_json(const svk_env *env, const json_t *schema, svk_sink *sink,
                              savekit_result *result) {
    if (!schema) {
        return svk_no_memory(result);
    }
    svk_arena arena = {0};
    svk_value value;
    svk_printer printer;
    bool written = svk_printer_open(&printer, env, sink, result) &&
                   svk_tree_to_value(env, schema, NULL, &arena, &value, result);
    if (written) {
        print_schema(&value, &printer);
        svk_print_raw(&printer, "\n", 1);
        written = svk_printer_flush(&printer);
    }
    svk_printer_close(&printer);
    svk_arena_free(env, &arena);
    return written;
}

static bool write_exported(void *context, const svk_stamp *stamp, svk_sink *sink,
                           savekit_result *result) {
    (void)stamp;
    const svk_contract *contract = context;
    svk_env env = svk_env_for_schemas(contract->model.env);
    json_t *schema = svk_json_schema(contract);
    bool written = write_schema_json(&env, schema, sink, result);
    json_decref(schema);
    return written;
}

bool svk_contract_read(svk_contract *contract, const svk_env *env, const svk_source *source,
                       savekit_result *result) {
    *contract = (svk_contract){0};
    svk_env roomy = svk_env_for_schemas(env);
    svk_scanner scanner;
    json_t *schema =
        svk_scanner_open(&scanner, &roomy, source, result) ? svk_tree_read(&scanner) : NULL;
    bool read =
        schema && svk_scan_finish(&scanner) &&
        svk_contract_import(contract, env, json_object_get(schema, SVK_CONTRACT_KEY), result);
    svk_scanner_close(&scanner);
    json_decref(schema);
    return read;
}

/* An empty file, or none, is fine unless the schema is `needed`, and leaves the contract closed. */
static bool read_exported(svk_contract *contract, const svk_env *env, const char *path, bool needed,
                          savekit_result *result) {
    svk_path_reader file;
    savekit_result opening = {0};
    if (!svk_path_open(&file, path, &opening)) {
        if (opening.status != SAVEKIT_EMPTY) {
            *result = opening;
            return false;
        }
        if (needed) {
            return svk_fail(result, SAVEKIT_EMPTY,
                            "there is no such file; write it with savekit_export_schema");
        }
        return true;
    }
    const svk_source *source = &file.reader.source;
    bool read = (!needed && !source->size) || svk_contract_read(contract, env, source, result);
    svk_path_close(&file);
    return read;
}

/* A file that cannot be read may hold the only record of past releases, so it is not replaced. */
static bool keep_exported_releases(svk_contract *contract, const char *path,
                                   savekit_result *result) {
    svk_contract exported = {0};
    bool kept = read_exported(&exported, contract->model.env, path, false, result) &&
                svk_contract_keep_releases(contract, &exported, result);
    if (result->status == SAVEKIT_DAMAGED) {
        size_t used = strlen(result->message);
        (void)snprintf(result->message + used, sizeof result->message - used,
                       "; restore the file, or delete it to forget every version that it has");
    }
    svk_contract_close(&exported);
    return kept;
}

static void export_contract(savekit *kit, const char *path, svk_contract *contract,
                            savekit_result *result) {
    if (!svk_can_check(kit, path, result)) {
        return;
    }
    if (!svk_contract_of_kit(contract, kit, result)) {
        return;
    }
    if (keep_exported_releases(contract, path, result)) {
        svk_write_path(path, NULL, (svk_content){write_exported, contract}, result);
    }
}

savekit_status savekit_export_schema(savekit *kit, const char *path, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    svk_contract contract = {0};
    export_contract(kit, path, &contract, result);
    svk_contract_close(&contract);
    return svk_result_end(result, path);
}

static bool is_schema_of_game(const svk_contract *contract) {
    const svk_plan *plan = &contract->model.plan;
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        if (svk_plan_node(plan, i)->kind == SVK_AREAS) {
            return true;
        }
    }
    return contract->model.next_area != NULL;
}

/* Reads the releases that are a kit's. An area type's may be in the game's schema, or in one that
 * its own kit exported; either way they become the contract's save. If the game's schema does not
 * have that area type yet, the contract is left closed. */
static bool read_releases_of_kit(svk_contract *contract, savekit *kit, const char *path,
                                 savekit_result *result) {
    if (!read_exported(contract, &kit->env, path, true, result)) {
        return false;
    }
    if (!kit->parent) {
        return true;
    }
    if (svk_model_json(contract, kit->model.area_type)) {
        return svk_contract_narrow(contract, kit->model.area_type, result);
    }
    if (is_schema_of_game(contract)) {
        svk_contract_close(contract);
    }
    return true;
}

/* False if the check could not be finished. The caller closes both contracts. */
static bool check_contract(savekit *kit, const char *path, svk_contract *exported,
                           svk_contract *today, svk_findings *findings) {
    savekit_result *result = findings->result;
    if (!svk_can_check(kit, path, result)) {
        return false;
    }
    if (!svk_contract_of_kit(today, kit, result)) {
        return false;
    }
    if (!read_releases_of_kit(exported, kit, path, result)) {
        return false;
    }
    if (!exported->json) {
        return true; /* A new area type has no old saves. */
    }
    if (!svk_compare_contracts(exported, today, findings)) {
        return false;
    }
    if (findings->count) {
        return true; /* Loading samples would repeat these problems, with less to say of the fix. */
    }
    return svk_try_releases(kit, exported, today, findings);
}

savekit_status savekit_check_schema(savekit *kit, const char *path, savekit_reporter *report,
                                    void *user, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    svk_findings findings = {.report = report, .user = user, .result = result};
    svk_contract exported = {0};
    svk_contract today = {0};
    bool checked = check_contract(kit, path, &exported, &today, &findings);
    svk_contract_close(&exported);
    svk_contract_close(&today);
    return checked ? svk_findings_end(&findings) : svk_findings_abandon(&findings, path);
}

savekit_status savekit_sample_save(savekit *kit, const char *path, int version,
                                   savekit_format format, savekit_bytes *bytes,
                                   savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (bytes) {
        *bytes = (savekit_bytes){NULL, 0};
    }
    if (!bytes || (format != SAVEKIT_JSON && format != SAVEKIT_BINARY)) {
        svk_set_failure(result, SAVEKIT_MISUSE, "the bytes are NULL, or the format is unknown");
        return svk_result_end(result, path);
    }
    if (!svk_can_check(kit, path, result)) {
        return svk_result_end(result, path);
    }
    svk_contract exported = {0};
    svk_buffer save = {0};
    if (read_releases_of_kit(&exported, kit, path, result) &&
        svk_sample_of_version(&exported, version, format, &save, result)) {
        *bytes = (savekit_bytes){save.data, save.size};
    }
    svk_contract_close(&exported);
    return svk_result_end(result, path);
}
