/* From a contract's plans to the standard keywords that editors and validators read. They stand for
 * a save of the current version as the game writes it, so former keys and names are left out. A
 * "rule" is one keyword, and "rules" are the object that holds those of one value. */
#include "contract/contract.h"

#include "text/syntax.h"

#include <stdio.h>

typedef struct rule_writer {
    const svk_model *model;
    unsigned area; /* The model's position among the area types, from 1; 0 for the save's. */
    json_t *definitions;
    bool failed;
} rule_writer;

static json_t *value_rules(rule_writer *w, const svk_node *node);
static json_t *save_rules(rule_writer *w, json_t *rules);

static json_t *add_rule(rule_writer *w, json_t *rules, const char *keyword, json_t *value) {
    return svk_json_put(&w->failed, rules, keyword, value);
}

/* Zero stands for no bound. */
static void add_bound(rule_writer *w, json_t *rules, const char *keyword, uint64_t bound) {
    if (bound) {
        add_rule(w, rules, keyword, json_integer((json_int_t)bound));
    }
}

/* The object under a keyword, made on first use. */
static json_t *rule_group(rule_writer *w, json_t *rules, const char *keyword) {
    json_t *group = json_object_get(rules, keyword);
    return group ? group : add_rule(w, rules, keyword, json_object());
}

static json_t *add_property(rule_writer *w, json_t *rules, const char *key, json_t *value) {
    return add_rule(w, rule_group(w, rules, "properties"), key, value);
}

static json_t *type_rules(const char *type) {
    return json_pack("{ss}", "type", type);
}

/* The pattern of the number's values that are saved as strings, or NULL if there are none. */
static const char *quoted_pattern(const svk_node *node) {
    if (node->kind != SVK_REAL) {
        svk_whole low = svk_whole_of(node->low.u, node->kind == SVK_INT);
        svk_whole high = svk_whole_of(node->high.u, node->kind == SVK_INT);
        if (!svk_json_quotes_whole(low) && !svk_json_quotes_whole(high)) {
            return NULL;
        }
        return low.negative ? "^-?[0-9]{16,19}$" : "^[0-9]{16,20}$";
    }
    if (node->clamp || !node->ranged) {
        return "^(NaN|-?Infinity)$";
    }
    bool open_above = !svk_real_is_finite(node->high.u, node->size);
    if (!svk_real_is_finite(node->low.u, node->size)) {
        return open_above ? "^-?Infinity$" : "^-Infinity$";
    }
    return open_above ? "^Infinity$" : NULL;
}

static json_t *number_rules(rule_writer *w, const svk_node *node) {
    json_t *rules = json_object();
    for (int high = 0; high < 2 && !node->clamp; high++) {
        json_t *bound = svk_scalar_json(w->model->env, node, high ? node->high : node->low);
        if (json_is_string(bound)) { /* JSON Schema has no way to say it. */
            json_decref(bound);
        } else {
            add_rule(w, rules, high ? "maximum" : "minimum", bound);
        }
    }
    const char *type = node->kind == SVK_REAL ? "number" : "integer";
    const char *pattern = quoted_pattern(node);
    add_rule(w, rules, "type", pattern ? json_pack("[ss]", type, "string") : json_string(type));
    if (pattern) {
        add_rule(w, rules, "pattern", json_string(pattern));
    }
    return rules;
}

/* The tag's values under which the field exists. A large one may have quotes or not. */
static json_t *tag_rules(rule_writer *w, const svk_node *tag, const svk_field *field) {
    json_t *rules = json_object();
    for (size_t i = 0; i < field->when_count; i++) {
        json_t *value = svk_scalar_json(w->model->env, tag, (svk_scalar){field->when[i]});
        json_int_t number = json_integer_value(value);
        svk_json_add(&w->failed, rules, "enum", value);
        if (svk_json_quotes_whole(svk_whole_of((uint64_t)number, true))) {
            char digits[SVK_NUMBER_ROOM];
            size_t length = (size_t)(svk_write_int(digits, number) - digits);
            svk_json_add(&w->failed, rules, "enum", json_stringn_nocheck(digits, length));
        }
    }
    return rules;
}

/* Returns the rules that hold while the tag has one of the field's values. */
static json_t *variant_rules(rule_writer *w, const svk_node *record, const svk_field *field,
                             json_t *rules) {
    const svk_field *tag = &record->fields[record->tag];
    json_t *tagged = rule_group(w, rule_group(w, rules, "dependentSchemas"), tag->key.data);
    json_t *variant = svk_json_add(&w->failed, tagged, "allOf", json_object());
    add_property(w, rule_group(w, variant, "if"), tag->key.data, tag_rules(w, tag->node, field));
    json_t *then = rule_group(w, variant, "then");
    if (record->fields[svk_field_with_key(w->model->env, record, field->key)].same_key ==
        SVK_NONE) {
        add_property(w, rule_group(w, variant, "else"), field->key.data, json_false());
    }
    add_property(w, rules, field->key.data, json_true());
    return then;
}

/* `first` is 1 for a map's value, whose first field is the key that it stands under. */
static json_t *struct_rules(rule_writer *w, const svk_node *record, size_t first, json_t *rules) {
    add_rule(w, rules, "type", json_string("object"));
    for (size_t i = first; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (i == record->extras) {
            continue;
        }
        json_t *holder = field->when_count ? variant_rules(w, record, field, rules) : rules;
        add_property(w, holder, field->key.data, value_rules(w, field->node));
        if (svk_match_absence(record, i) == SVK_IS_REQUIRED) {
            svk_json_add(&w->failed, holder, "required", json_string_nocheck(field->key.data));
        }
    }
    add_rule(w, rules, "additionalProperties", json_boolean(record->extras != SVK_NONE));
    return rules;
}

static json_t *tuple_rules(rule_writer *w, const svk_node *tuple) {
    json_int_t count = (json_int_t)tuple->field_count;
    json_t *rules = json_pack("{ss s[] sI sI}", "type", "array", "prefixItems", "minItems", count,
                              "maxItems", count);
    for (size_t i = 0; i < tuple->field_count; i++) {
        svk_json_add(&w->failed, rules, "prefixItems", value_rules(w, tuple->fields[i].node));
    }
    return rules;
}

static json_t *definition_of(rule_writer *w, const svk_node *node, size_t first) {
    if (node->kind == SVK_RECORD) {
        return node->is_tuple ? tuple_rules(w, node) : struct_rules(w, node, first, json_object());
    }
    if (!node->names) {
        return value_rules(w, node);
    }
    json_t *rules = json_object();
    for (size_t i = 0; i < node->names->count; i++) {
        svk_json_add(&w->failed, rules, "enum",
                     json_string_nocheck(node->names->rows[i].text.data));
    }
    return rules;
}

/* Rules that point at the definition of the node's type, which is written on first use. */
static json_t *defined_rules(rule_writer *w, const svk_node *node, size_t first) {
    static const char folder[] = "#/$defs/";
    char area[32] = "";
    if (w->area) {
        (void)snprintf(area, sizeof area, "area%u.", w->area);
    }
    char address[160];
    (void)snprintf(address, sizeof address, "%s%s%s%s", folder, area,
                   node->names ? node->names->type_name : node->type_name, first ? ".value" : "");
    const char *name = address + strlen(folder);
    /* The name is taken first, since the type may hold itself. */
    if (!json_object_get(w->definitions, name) && add_rule(w, w->definitions, name, json_null())) {
        add_rule(w, w->definitions, name, definition_of(w, node, first));
    }
    return json_pack("{ss}", "$ref", address);
}

static json_t *element_rules(rule_writer *w, const svk_node *element) {
    return svk_holds_itself(&w->model->plan, element) ? defined_rules(w, element, 0)
                                                      : value_rules(w, element);
}

static json_t *sequence_rules(rule_writer *w, const svk_node *list) {
    const svk_node *element = list->element;
    json_t *rules = type_rules(list->is_map ? "object" : "array");
    add_bound(w, rules, "minItems", list->length);
    add_bound(w, rules, list->is_map ? "maxProperties" : "maxItems", list->held.capacity);
    if (!list->is_map) {
        add_rule(w, rules, "items", element_rules(w, element));
        return rules;
    }
    const svk_node *key = element->fields[0].node;
    add_rule(w, rules, "propertyNames",
             svk_is_number(key) ? json_pack("{ss}", "pattern", "^-?[0-9]+$") : value_rules(w, key));
    add_rule(w, rules, "additionalProperties",
             element->is_tuple ? value_rules(w, svk_item_of(list)) : defined_rules(w, element, 1));
    return rules;
}

/* An area keeps the version that it was stored in, so only a current one has known keys. */
static json_t *area_rules(rule_writer *w) {
    json_t *rules =
        json_pack("{ss s{s{ss} s{ss} s{ssss}} s[s] sb}", "type", "object", "properties", "type",
                  "type", "string", "json", "type", "object", "binary", "type", "string",
                  "contentEncoding", "base64", "required", "type", "additionalProperties", 0);
    rule_writer inner = *w;
    while (!w->area && inner.model->next_area) {
        const svk_model *model = inner.model = inner.model->next_area;
        inner.area++;
        json_t *choice = svk_json_add(&w->failed, rules, "allOf", json_object());
        json_t *condition = rule_group(w, choice, "if");
        add_rule(w, add_property(w, condition, "type", json_object()), "const",
                 json_string_nocheck(model->area_type));
        add_property(w, add_property(w, condition, "json", json_object()), model->plan.version_key,
                     json_pack("{si}", "const", model->steps.version));
        add_property(w, rule_group(w, choice, "then"), "json", save_rules(&inner, json_object()));
    }
    w->failed |= inner.failed;
    return rules;
}

static json_t *value_rules(rule_writer *w, const svk_node *node) {
    json_t *rules = NULL;
    switch (node->kind) {
    case SVK_BOOL:
        rules = type_rules("boolean");
        break;
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
        rules = number_rules(w, node);
        break;
    case SVK_ENUM:
    case SVK_RECORD:
        rules = defined_rules(w, node, 0);
        break;
    case SVK_FLAGS:
        rules = type_rules("array");
        add_rule(w, rules, "items", defined_rules(w, node, 0));
        break;
    case SVK_TEXT:
        rules = type_rules("string");
        if (node->held.capacity) {
            add_rule(w, rules, "maxLength", json_integer((json_int_t)node->held.capacity - 1));
        }
        break;
    case SVK_BLOB:
        rules = json_pack("{ss ss}", "type", "string", "contentEncoding", "base64");
        add_bound(w, rules, "maxLength", svk_base64_length(node->held.capacity));
        break;
    case SVK_REF:
    case SVK_PROXY:
        return value_rules(w, svk_saved_as(node));
    case SVK_SEQUENCE:
        return sequence_rules(w, node);
    case SVK_OPTIONAL:
        rules = json_pack("{s[{ss}]}", "anyOf", "type", "null");
        svk_json_add(&w->failed, rules, "anyOf", element_rules(w, node->element));
        return rules;
    case SVK_AREAS:
        rules = type_rules("object");
        add_rule(w, rules, "additionalProperties", area_rules(w));
        break;
    case SVK_UPGRADE:
    case SVK_EXTRAS:
        SVK_UNREACHABLE(); /* They are only ever a part of their struct. */
    }
    if (node->has_default) {
        add_rule(w, rules, "default",
                 node->kind == SVK_TEXT ? json_string_nocheck(node->initial_text)
                                        : svk_scalar_json(w->model->env, node, node->initial));
    }
    return rules;
}

/* Adds the root struct's, with the keys that the library writes. */
static json_t *save_rules(rule_writer *w, json_t *rules) {
    const svk_plan *plan = &w->model->plan;
    int version = w->model->steps.version;
    add_property(w, rules, SVK_HEADER_KEY, type_rules("object"));
    add_property(w, rules, plan->version_key, json_pack("{si}", "const", version));
    if (version > 1) {
        svk_json_add(&w->failed, rules, "required", json_string_nocheck(plan->version_key));
    }
    struct_rules(w, plan->root, 0, rules);
    add_property(w, rules, SVK_CHECKSUM_KEY, type_rules("string"));
    return rules;
}

json_t *svk_json_schema(const svk_contract *contract) {
    rule_writer w = {.model = &contract->model, .definitions = json_object()};
    json_t *schema =
        json_pack("{ss ss sO}", "$schema", "https://json-schema.org/draft/2020-12/schema", "title",
                  contract->model.plan.root->type_name, SVK_CONTRACT_KEY, contract->json);
    save_rules(&w, schema);
    add_rule(&w, schema, "$defs", w.definitions);
    if (w.failed) {
        json_decref(schema);
        return NULL;
    }
    return schema;
}
