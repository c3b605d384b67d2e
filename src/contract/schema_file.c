/* An exported schema as a file: writing it, reading it, and checking a kit against it. */
#include "contract/changes.h"
#include "slot/paths.h"
#include "value/tree.h"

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

bool svk_schema_write(savekit *kit, svk_sink *sink, savekit_result *result) {
    svk_contract contract;
    svk_env env = svk_env_for_schemas(&kit->env);
    bool opened = svk_contract_of_kit(&contract, kit, result);
    json_t *schema = opened ? svk_json_schema(&contract) : NULL;
    bool written = opened && write_schema_json(&env, schema, sink, result);
    json_decref(schema);
    svk_contract_close(&contract);
    return written;
}

static bool write_exported(void *kit, const svk_stamp *stamp, svk_sink *sink,
                           savekit_result *result) {
    (void)stamp;
    return svk_schema_write(kit, sink, result);
}

savekit_status savekit_export_schema(savekit *kit, const char *path, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (svk_can_check(kit, path, result)) {
        svk_write_path(path, NULL, (svk_content){write_exported, kit}, result);
    }
    return svk_result_end(result, path);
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

static bool read_exported(svk_contract *contract, const svk_env *env, const char *path,
                          savekit_result *result) {
    svk_path_reader file;
    if (!svk_path_open(&file, path, result)) {
        if (result->status == SAVEKIT_EMPTY) {
            svk_set_failure(result, SAVEKIT_EMPTY,
                            "there is no such file; write it with savekit_export_schema");
        }
        return false;
    }
    bool read = svk_contract_read(contract, env, &file.reader.source, result);
    svk_path_close(&file);
    return read;
}

savekit_status savekit_check_schema(savekit *kit, const char *path, savekit_reporter *report,
                                    void *user, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    svk_findings findings = {.report = report, .user = user, .result = result};
    svk_contract before = {0};
    svk_contract after = {0};
    bool compared = svk_can_check(kit, path, result) && svk_contract_of_kit(&after, kit, result) &&
                    read_exported(&before, &kit->env, path, result) &&
                    svk_compare_contracts(&before, &after, &findings);
    svk_contract_close(&before);
    svk_contract_close(&after);
    return compared ? svk_findings_end(&findings) : svk_findings_abandon(&findings, path);
}
