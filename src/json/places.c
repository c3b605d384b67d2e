#include "json/places.h"

#include "state/access.h"
#include "state/omitted.h"

/* ---- Which nodes get an entry ---- */

typedef struct place_table {
    const svk_plan *plan;
    svk_printer *printer;
    struct node_note {
        bool leads_to_integer;
        size_t entry;           /* Its number in the table, plus one; or 0. */
        const svk_node *queued; /* The node whose entry has this note's position as its number. */
    } * notes;
    size_t entry_count;
} place_table;

static bool is_wide_integer(const svk_node *node) {
    return (node->kind == SVK_INT || node->kind == SVK_UINT) && node->size == sizeof(int64_t);
}

static bool leads_to_integer(const place_table *table, const svk_node *node) {
    node = svk_written_as(node);
    return is_wide_integer(node) || table->notes[node->number].leads_to_integer;
}

static bool holds_one_that_leads(const place_table *table, const svk_node *node) {
    if (node->kind == SVK_SEQUENCE) {
        return leads_to_integer(table, svk_item_of(node));
    }
    for (size_t i = 0; node->kind == SVK_RECORD && i < node->field_count; i++) {
        if (leads_to_integer(table, node->fields[i].node)) {
            return true;
        }
    }
    return false;
}

/* Each round goes at least one level further out, and no value is deeper than the limit. */
static void find_leads(const place_table *table) {
    bool changed = true;
    for (size_t round = 0; changed && round < table->plan->env->limits.depth; round++) {
        changed = false;
        for (size_t i = svk_plan_size(table->plan); i-- > 0;) {
            if (!table->notes[i].leads_to_integer &&
                holds_one_that_leads(table, svk_plan_node(table->plan, i))) {
                table->notes[i].leads_to_integer = changed = true;
            }
        }
    }
}

static size_t entry_of(place_table *table, const svk_node *node) {
    if (!table->notes[node->number].entry) {
        table->notes[table->entry_count].queued = node;
        table->notes[node->number].entry = ++table->entry_count;
    }
    return table->notes[node->number].entry - 1;
}

/* ---- Printing the table ---- */

static void print_place(place_table *table, const svk_node *node) {
    svk_printer *printer = table->printer;
    node = svk_written_as(node);
    if (is_wide_integer(node)) {
        svk_print_word(printer, "true");
    } else {
        svk_print_room(printer);
        printer->at = svk_write_uint(printer->at, entry_of(table, node));
    }
}

static void print_tag_value(const place_table *table, const svk_node *tag, uint64_t bits) {
    char digits[SVK_NUMBER_ROOM];
    char stored[sizeof bits];
    svk_text text = {digits, 0};
    if (tag->kind == SVK_ENUM) {
        text = tag->names->rows[svk_name_by_value(table->plan->env, tag->names, bits)].text;
    } else {
        svk_store_bits(stored, tag->size, bits);
        text.length = (size_t)(svk_write_integer(digits, tag, svk_number_at(tag, stored)) - digits);
    }
    svk_print_key(table->printer, text);
}

/* A field may list a tag value twice, but an object has each key once. A file's schema can list
 * thousands, so those seen are kept in a hash table. */
static void print_variant(place_table *table, const svk_node *tag, const svk_field *field) {
    svk_printer *printer = table->printer;
    svk_words seen = {0};
    for (size_t i = 0; i < field->when_count && !printer->failed; i++) {
        svk_text bytes = {(const char *)&field->when[i], sizeof field->when[i]};
        bool is_new = true;
        if (field->when_count > 1 &&
            svk_words_add(printer->env, &seen, bytes, &is_new) == SVK_NONE) {
            (void)svk_no_memory(printer->result);
            printer->failed = true;
        } else if (is_new) {
            print_tag_value(table, tag, field->when[i]);
            print_place(table, field->node);
        }
    }
    svk_words_free(printer->env, &seen);
}

/* For a key that several variants have: the tag's key, and the place under each of its values. */
static void print_variants(place_table *table, const svk_node *record, size_t first) {
    svk_printer *printer = table->printer;
    const svk_field *tag = &record->fields[record->tag];
    svk_print_open(printer, '[', true);
    svk_print_item(printer);
    svk_print_string(printer, tag->key);
    svk_print_item(printer);
    svk_print_open(printer, '{', true);
    for (size_t at = first; at != SVK_NONE; at = record->fields[at].same_key) {
        const svk_field *field = &record->fields[at];
        if (leads_to_integer(table, field->node)) {
            print_variant(table, tag->node, field);
        }
    }
    svk_print_close(printer, '}');
    svk_print_close(printer, ']');
}

/* Whether this is the first field with its key, and one of them leads to an integer. */
static bool needs_member(const place_table *table, const svk_node *record, size_t position) {
    const svk_field *field = &record->fields[position];
    size_t first =
        field->when_count ? svk_field_with_key(table->plan->env, record, field->key) : position;
    for (size_t at = position; first == position && at != SVK_NONE;
         at = record->fields[at].same_key) {
        if (leads_to_integer(table, record->fields[at].node)) {
            return true;
        }
    }
    return false;
}

static void print_struct_entry(place_table *table, const svk_node *record) {
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (!needs_member(table, record, i)) {
            continue;
        }
        svk_print_key(table->printer, field->key);
        if (field->same_key == SVK_NONE) {
            print_place(table, field->node);
        } else {
            print_variants(table, record, i);
        }
    }
}

static void print_tuple_entry(place_table *table, const svk_node *tuple) {
    for (size_t i = 0; i < tuple->field_count; i++) {
        char digits[SVK_NUMBER_ROOM];
        if (leads_to_integer(table, tuple->fields[i].node)) {
            svk_print_key(table->printer,
                          (svk_text){digits, (size_t)(svk_write_uint(digits, i) - digits)});
            print_place(table, tuple->fields[i].node);
        }
    }
}

static void print_entry(place_table *table, const svk_node *node) {
    bool is_list = node->kind == SVK_SEQUENCE;
    svk_print_open(table->printer, is_list ? '[' : '{', true);
    if (is_list) {
        svk_print_item(table->printer);
        print_place(table, svk_item_of(node));
    } else if (node->is_tuple) {
        print_tuple_entry(table, node);
    } else {
        print_struct_entry(table, node);
    }
    svk_print_close(table->printer, is_list ? ']' : '}');
}

static bool has_wide_integer(const svk_plan *plan) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        if (is_wide_integer(svk_plan_node(plan, i))) {
            return true;
        }
    }
    return false;
}

static bool print_from_plan(const svk_plan *plan, svk_printer *printer) {
    place_table table = {.plan = plan, .printer = printer};
    table.notes = svk_allocate_zeroed(printer->env, svk_plan_size(plan), sizeof *table.notes);
    if (!table.notes) {
        return svk_no_memory(printer->result);
    }
    find_leads(&table);
    svk_print_key(printer, svk_text_of(SVK_PLACES_KEY));
    svk_print_open(printer, '[', true);
    (void)entry_of(&table, plan->root);
    /* Printing an entry queues those that it mentions. */
    for (size_t i = 0; i < table.entry_count; i++) {
        svk_print_item(printer);
        print_entry(&table, table.notes[i].queued);
    }
    svk_print_close(printer, ']');
    svk_free(printer->env, table.notes);
    return !printer->failed;
}

static void print_omitted_keys(const svk_plan *plan, svk_printer *printer) {
    svk_omitted_cursor cursor = {0, 0};
    svk_text key;
    svk_print_key(printer, svk_text_of(SVK_OMITS_KEY));
    svk_print_open(printer, '[', true);
    while (svk_next_omitted_key(plan, &cursor, &key)) {
        svk_print_item(printer);
        svk_print_string(printer, key);
    }
    svk_print_close(printer, ']');
}

bool svk_plan_has_places(const svk_plan *plan) {
    return has_wide_integer(plan) || svk_plan_has_ids(plan);
}

/* ---- Those of another save ---- */

/* Enters the next value and, if it is an object, goes to the value of one of its members. */
static int seek_member(svk_scanner *scanner, const char *key) {
    svk_token token;
    if (!svk_scan_token(scanner, &token)) {
        return -1;
    }
    int more = token.kind == SVK_TOKEN_OBJECT ? svk_scan_next(scanner, '}', true) : 0;
    for (; more > 0; more = svk_scan_next(scanner, '}', false)) {
        if (!svk_scan_key(scanner, &token)) {
            return -1;
        }
        if (svk_text_is(token.text, key)) {
            return 1;
        }
        if (!svk_scan_skip(scanner)) {
            return -1;
        }
    }
    return more;
}

/* From the start of a save, goes to a member of its header: 1, or 0 if it has none, or -1. */
static int seek_places(svk_scanner *scanner, const char *key) {
    scanner->depth_limit = svk_json_deepest(scanner->env);
    int found = seek_member(scanner, SVK_HEADER_KEY);
    return found > 0 ? seek_member(scanner, key) : found;
}

bool svk_places_read(const svk_env *env, const svk_source *save, const char *key, json_t **table,
                     savekit_result *result) {
    svk_scanner scanner;
    int found = svk_scanner_open(&scanner, env, save, result) ? seek_places(&scanner, key) : -1;
    *table = found > 0 ? svk_tree_read(&scanner) : NULL;
    svk_scanner_close(&scanner);
    return found == 0 || *table;
}

static bool print_from_save(const svk_source *save, const char *key, svk_printer *printer) {
    svk_scanner scanner;
    int found = svk_scanner_open(&scanner, printer->env, save, printer->result)
                    ? seek_places(&scanner, key)
                    : -1;
    bool printed = found == 0;
    if (found > 0) {
        svk_print_key(printer, svk_text_of(key));
        printed = svk_json_copy(&scanner, printer);
    }
    svk_scanner_close(&scanner);
    return printed;
}

bool svk_places_print(svk_places places, svk_printer *printer) {
    if (!places.plan) {
        return !places.save || (print_from_save(places.save, SVK_OMITS_KEY, printer) &&
                                print_from_save(places.save, SVK_PLACES_KEY, printer));
    }
    if (svk_plan_has_ids(places.plan)) {
        print_omitted_keys(places.plan, printer);
    }
    return !has_wide_integer(places.plan) || print_from_plan(places.plan, printer);
}
