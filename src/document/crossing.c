#include "document/crossing.h"

#include "migrate/integers.h"
#include "value/tree.h"
#include "json/reader.h"
#include "json/writer.h"

static svk_crossing *crossing_of(const svk_pass *pass) {
    return svk_unconst(pass->bridge);
}

static bool ready_printer(svk_pass *pass, svk_printer *printer) {
    return printer->buffer.data || svk_printer_open(printer, pass->env, NULL, pass->result);
}

static bool spell_value(svk_pass *pass, const svk_node *node, const char *value, svk_text *text) {
    svk_printer *printer = &crossing_of(pass)->spelled;
    uint64_t memory = pass->memory;
    pass->memory = 0; /* The value is charged for when it is read. */
    /* A step must see integers. Otherwise the text is as in a JSON save, so that extras are too. */
    pass->bare_integers = pass->migrating != NULL;
    bool good = ready_printer(pass, printer) && svk_json_write(pass, printer, node, value) &&
                svk_printer_take(printer, text);
    pass->bare_integers = false;
    pass->memory = memory;
    return good;
}

bool svk_crossing_print(svk_crossing *crossing, svk_pass *pass, const json_t *tree,
                        svk_text *text) {
    if (!ready_printer(pass, &crossing->migrated)) {
        return false;
    }
    crossing->migrated.one_line = 1;
    return svk_tree_print(tree, &crossing->migrated) && svk_printer_take(&crossing->migrated, text);
}

static bool migrate_record(svk_pass *pass, const svk_node *list, char *value, svk_scanner *scanner);

static bool read_text(svk_pass *pass, const svk_node *node, char *value, svk_text text,
                      const svk_node *list) {
    svk_scanner scanner;
    svk_scanner_over(&scanner, pass->env, text, pass->result);
    scanner.depth = pass->depth;
    bool good = list ? migrate_record(pass, list, value, &scanner)
                     : svk_json_read(pass, &scanner, node, value);
    svk_scanner_close(&scanner);
    return good;
}

static bool migrate_record(svk_pass *pass, const svk_node *list, char *value,
                           svk_scanner *scanner) {
    svk_crossing *crossing = crossing_of(pass);
    uint64_t offset = svk_scan_offset(scanner);
    svk_text text;
    json_t *tree = svk_tree_read(scanner);
    if (tree && crossing->places &&
        !svk_integers_restore(crossing->place_table, crossing->places[list->number], &tree)) {
        json_decref(tree);
        return svk_no_memory(pass->result);
    }
    bool good = tree &&
                svk_steps_run(crossing->steps, pass->plan, crossing->version, list, tree,
                              pass->context.user, pass->result) &&
                svk_crossing_print(crossing, pass, tree, &text);
    json_decref(tree);
    return (good && read_text(pass, list->element, value, text, NULL)) ||
           svk_scan_at(scanner, offset);
}

static bool check_extra_keys(svk_pass *pass, const svk_node *record, json_t *extras) {
    if (!json_is_object(extras)) {
        return svk_invalid(pass, "extras must be the text of a JSON object");
    }
    for (void *member = json_object_iter(extras); member;
         member = json_object_iter_next(extras, member)) {
        svk_text key = {json_object_iter_key(member), json_object_iter_key_len(member)};
        size_t field = 0;
        svk_excerpt excerpt;
        if (svk_find_key(pass->env, record, key, &field) ||
            (pass->depth == 1 && svk_json_is_reserved(key, pass->plan->version_key))) {
            return svk_invalid(pass, "\"%s\" cannot be an extra, since the struct has that key",
                               svk_quote(&excerpt, key.data, key.length));
        }
    }
    return true;
}

static bool check_text(svk_pass *pass, const svk_node *record, svk_text text) {
    savekit_result *result = pass->result;
    svk_source source = svk_memory_source(text.data, text.length);
    svk_scanner scanner;
    bool good = svk_scanner_open(&scanner, pass->env, &source, result);
    if (record) {
        scanner.depth = pass->depth - 1;
        json_t *extras = good ? svk_tree_read(&scanner) : NULL;
        good = extras && svk_scan_finish(&scanner) && check_extra_keys(pass, record, extras);
        json_decref(extras);
    } else {
        good = good && svk_scan_skip(&scanner) &&
               ((text.data[0] == '{' && svk_scan_offset(&scanner) == text.length) ||
                svk_fail(result, SAVEKIT_DAMAGED, "the area is not one JSON object"));
    }
    svk_scanner_close(&scanner);
    result->line = result->column = 0;
    return good;
}

void svk_crossing_start(svk_crossing *crossing, const svk_env *env) {
    *crossing = (svk_crossing){.bridge = {spell_value, read_text, migrate_record, check_text},
                               .spelled = {.env = env},
                               .migrated = {.env = env}};
}

void svk_crossing_end(svk_crossing *crossing) {
    json_decref(crossing->place_table);
    svk_printer_close(&crossing->spelled);
    svk_printer_close(&crossing->migrated);
}
