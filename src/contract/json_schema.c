/* From a description to the standard keywords that editors and validators read. They stand for a
 * save of the current version as the game writes it, so former keys and names are left out. */
#include "contract/description.h"

#include "text/syntax.h"

#include <stdio.h>

typedef struct svk_ruler {
    const json_t *description;
    const json_t *model;
    size_t area; /* The model's position among the area types, from 1; 0 for the root. */
    json_t *definitions;
    bool failed;
} svk_ruler;

static json_t *shape_rules(svk_ruler *ruler, const json_t *shape);
static void save_rules(svk_ruler *ruler, json_t *rules);

static json_t *add_rule(svk_ruler *ruler, json_t *rules, const char *keyword, json_t *value) {
    return svk_json_put(&ruler->failed, rules, keyword, value);
}

static void add_text_rule(svk_ruler *ruler, json_t *rules, const char *keyword, const char *text) {
    add_rule(ruler, rules, keyword, json_string_nocheck(text));
}

/* Does nothing if the description has no such key. */
static void copy_rule(svk_ruler *ruler, json_t *rules, const char *keyword, const json_t *shape,
                      const char *key) {
    json_t *value = json_object_get(shape, key);
    if (value) {
        add_rule(ruler, rules, keyword, json_incref(value));
    }
}

/* The object or array under a keyword, made on first use. */
static json_t *rule_group(svk_ruler *ruler, json_t *rules, const char *keyword,
                          json_t *(*make)(void)) {
    json_t *group = json_object_get(rules, keyword);
    return group ? group : add_rule(ruler, rules, keyword, make());
}

static void add_property(svk_ruler *ruler, json_t *rules, const char *key, json_t *value) {
    add_rule(ruler, rule_group(ruler, rules, "properties", json_object), key, value);
}

static void require_key(svk_ruler *ruler, json_t *rules, const char *key) {
    json_t *keys = rule_group(ruler, rules, "required", json_array);
    svk_json_push(&ruler->failed, keys, json_string_nocheck(key));
}

static json_t *one_rule(svk_ruler *ruler, const char *keyword, json_t *value) {
    json_t *rules = json_object();
    add_rule(ruler, rules, keyword, value);
    return rules;
}

static void number_rules(svk_ruler *ruler, const json_t *shape, json_t *rules) {
    svk_bounds bounds = svk_shape_bounds(shape);
    bool clamps = svk_json_flag(shape, "clamp");
    const char *type = "number";
    const char *spelled = NULL; /* The pattern of the values that are saved as strings. */
    if (svk_shape_is(shape, "real")) {
        bool open_below = !svk_real_is_finite(svk_double_bits(bounds.low), sizeof(double));
        bool open_above = !svk_real_is_finite(svk_double_bits(bounds.high), sizeof(double));
        if (clamps || !json_object_get(shape, "min")) {
            spelled = "^(NaN|-?Infinity)$";
        } else if (open_below || open_above) {
            spelled = open_below ? "^-Infinity$" : "^Infinity$";
            spelled = open_below && open_above ? "^-?Infinity$" : spelled;
        }
        if (!clamps && !open_below) {
            add_rule(ruler, rules, "minimum", json_real(bounds.low));
        }
        if (!clamps && !open_above) {
            add_rule(ruler, rules, "maximum", json_real(bounds.high));
        }
    } else {
        type = "integer";
        if (bounds.most.magnitude > SVK_JSON_LARGEST_BARE ||
            bounds.least.magnitude > SVK_JSON_LARGEST_BARE) {
            spelled = bounds.least.negative ? "^-?[0-9]{16,19}$" : "^[0-9]{16,20}$";
        }
        const svk_bound ends[] = {bounds.least, bounds.most};
        for (size_t i = 0; i < 2 && !clamps; i++) {
            uint64_t bits = ends[i].negative ? 0 - ends[i].magnitude : ends[i].magnitude;
            if (ends[i].negative || bits <= INT64_MAX) {
                add_rule(ruler, rules, i ? "maximum" : "minimum", json_integer((json_int_t)bits));
            }
        }
    }
    add_rule(ruler, rules, "type", spelled ? json_pack("[ss]", type, "string") : json_string(type));
    if (spelled) {
        add_text_rule(ruler, rules, "pattern", spelled);
    }
}

static void blob_rules(svk_ruler *ruler, const json_t *shape, json_t *rules) {
    add_text_rule(ruler, rules, "type", "string");
    add_text_rule(ruler, rules, "contentEncoding", "base64");
    json_int_t most = svk_json_integer(shape, "length") + svk_json_integer(shape, "capacity");
    if (most) {
        add_rule(ruler, rules, "maxLength", json_integer((most + 2) / 3 * 4));
    }
}

static size_t fields_with_key(const json_t *fields, const char *key) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(fields); i++) {
        count += strcmp(svk_json_text(json_array_get(fields, i), "key"), key) == 0;
    }
    return count;
}

/* The tag's values under which the field exists. A large one may have quotes or not. */
static json_t *tag_spellings(svk_ruler *ruler, const json_t *field) {
    const json_t *values = json_object_get(field, "when");
    json_t *spellings = json_array();
    for (size_t i = 0; i < json_array_size(values); i++) {
        json_t *value = json_array_get(values, i);
        json_int_t number = json_integer_value(value);
        svk_json_push(&ruler->failed, spellings, json_incref(value));
        if (number > (json_int_t)SVK_JSON_LARGEST_BARE ||
            number < -(json_int_t)SVK_JSON_LARGEST_BARE) {
            char digits[SVK_NUMBER_ROOM];
            size_t length = (size_t)(svk_write_int(digits, number) - digits);
            svk_json_push(&ruler->failed, spellings, json_stringn_nocheck(digits, length));
        }
    }
    return spellings;
}

/* Returns the rules that hold while the tag has one of the field's values. */
static json_t *variant_rules(svk_ruler *ruler, const json_t *type, const json_t *field,
                             json_t *rules) {
    const char *tag = svk_json_text(svk_marked_field(type, "tag"), "key");
    const char *key = svk_json_text(field, "key");
    json_t *tagged = rule_group(ruler, rules, "dependentSchemas", json_object);
    json_t *variants =
        rule_group(ruler, rule_group(ruler, tagged, tag, json_object), "allOf", json_array);
    json_t *variant = svk_json_push(&ruler->failed, variants, json_object());
    add_property(ruler, add_rule(ruler, variant, "if", json_object()), tag,
                 one_rule(ruler, "enum", tag_spellings(ruler, field)));
    json_t *then = add_rule(ruler, variant, "then", json_object());
    if (fields_with_key(json_object_get(type, "fields"), key) == 1) {
        add_property(ruler, add_rule(ruler, variant, "else", json_object()), key, json_false());
    }
    add_property(ruler, rules, key, json_true());
    return then;
}

/* `first` is 1 for a map's value, whose first field is the key that it stands under. */
static void struct_rules(svk_ruler *ruler, const json_t *type, size_t first, json_t *rules) {
    const json_t *fields = json_object_get(type, "fields");
    bool open = false;
    add_text_rule(ruler, rules, "type", "object");
    for (size_t i = first; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        if (svk_shape_is(field, "extras")) {
            open = true;
            continue;
        }
        json_t *place =
            json_object_get(field, "when") ? variant_rules(ruler, type, field, rules) : rules;
        add_property(ruler, place, svk_json_text(field, "key"), shape_rules(ruler, field));
        if (svk_json_flag(field, "required")) {
            require_key(ruler, place, svk_json_text(field, "key"));
        }
    }
    add_rule(ruler, rules, "additionalProperties", json_boolean(open));
}

static void tuple_rules(svk_ruler *ruler, const json_t *type, json_t *rules) {
    const json_t *fields = json_object_get(type, "fields");
    add_text_rule(ruler, rules, "type", "array");
    json_t *items = add_rule(ruler, rules, "prefixItems", json_array());
    for (size_t i = 0; i < json_array_size(fields); i++) {
        svk_json_push(&ruler->failed, items, shape_rules(ruler, json_array_get(fields, i)));
    }
    add_rule(ruler, rules, "minItems", json_integer((json_int_t)json_array_size(fields)));
    add_rule(ruler, rules, "maxItems", json_integer((json_int_t)json_array_size(fields)));
}

/* Points `rules` at the definition of the shape's type, which is written on first use. */
static void refer_to_rules(svk_ruler *ruler, const json_t *shape, size_t first, json_t *rules) {
    static const char folder[] = "#/$defs/";
    char area[32] = "";
    if (ruler->area) {
        (void)snprintf(area, sizeof area, "area%u.", (unsigned)ruler->area);
    }
    char address[160];
    (void)snprintf(address, sizeof address, "%s%s%s%s", folder, area, svk_json_text(shape, "type"),
                   first ? ".value" : "");
    add_text_rule(ruler, rules, "$ref", address);
    const char *name = address + strlen(folder);
    if (ruler->failed || json_object_get(ruler->definitions, name)) {
        return;
    }
    json_t *definition = add_rule(ruler, ruler->definitions, name, json_object());
    const json_t *type = svk_shape_type(ruler->model, shape);
    if (svk_json_flag(type, "tuple")) {
        tuple_rules(ruler, type, definition);
    } else if (json_object_get(type, "fields")) {
        struct_rules(ruler, type, first, definition);
    } else if (svk_shape_is(shape, "wrapper")) {
        add_rule(ruler, ruler->definitions, name, shape_rules(ruler, type));
    } else {
        copy_rule(ruler, definition, "enum", type, "names");
    }
}

static void map_rules(svk_ruler *ruler, const json_t *shape, json_t *rules) {
    const json_t *entry = json_object_get(shape, "of");
    const json_t *type = svk_shape_type(ruler->model, entry);
    const json_t *fields = json_object_get(type, "fields");
    const json_t *key = json_array_get(fields, 0);
    add_text_rule(ruler, rules, "type", "object");
    copy_rule(ruler, rules, "maxProperties", shape, "capacity");
    add_rule(ruler, rules, "propertyNames",
             json_object_get(key, "bits") ? one_rule(ruler, "pattern", json_string("^-?[0-9]+$"))
                                          : shape_rules(ruler, key));
    if (svk_json_flag(type, "tuple")) {
        add_rule(ruler, rules, "additionalProperties",
                 shape_rules(ruler, json_array_get(fields, 1)));
    } else {
        refer_to_rules(ruler, entry, 1,
                       add_rule(ruler, rules, "additionalProperties", json_object()));
    }
}

/* An area keeps the version that it was stored in, so only a current one has known keys. */
static void areas_rules(svk_ruler *ruler, json_t *rules) {
    add_text_rule(ruler, rules, "type", "object");
    json_t *area = add_rule(ruler, rules, "additionalProperties",
                            json_pack("{ss s{s{ss} s{ss} s{ssss}} s[s] sb}", "type", "object",
                                      "properties", "type", "type", "string", "json", "type",
                                      "object", "binary", "type", "string", "contentEncoding",
                                      "base64", "required", "type", "additionalProperties", 0));
    if (ruler->area) {
        return;
    }
    json_t *types = json_object_get(ruler->description, "areas");
    svk_ruler inner = *ruler;
    for (void *at = json_object_iter(types); at; at = json_object_iter_next(types, at)) {
        inner.model = json_object_iter_value(at);
        inner.area++;
        json_t *choice = svk_json_push(&ruler->failed, rule_group(ruler, area, "allOf", json_array),
                                       json_object());
        json_t *current = json_object();
        add_property(
            ruler, current, svk_json_text(inner.model, "version_key"),
            one_rule(ruler, "const", json_incref(json_object_get(inner.model, "version"))));
        json_t *condition = add_rule(ruler, choice, "if", json_object());
        add_property(ruler, condition, "type",
                     one_rule(ruler, "const", json_string_nocheck(json_object_iter_key(at))));
        add_property(ruler, condition, "json", current);
        json_t *content = json_object();
        save_rules(&inner, content);
        add_property(ruler, add_rule(ruler, choice, "then", json_object()), "json", content);
    }
    ruler->failed |= inner.failed;
}

static json_t *shape_rules(svk_ruler *ruler, const json_t *shape) {
    const json_t *element = json_object_get(shape, "of");
    if (svk_shape_is(shape, "reference")) {
        return shape_rules(ruler, svk_marked_field(svk_shape_type(ruler->model, shape), "id"));
    }
    json_t *rules = json_object();
    if (svk_shape_is(shape, "bool")) {
        add_text_rule(ruler, rules, "type", "boolean");
    } else if (json_object_get(shape, "bits")) {
        number_rules(ruler, shape, rules);
    } else if (svk_shape_is(shape, "text")) {
        add_text_rule(ruler, rules, "type", "string");
        copy_rule(ruler, rules, "maxLength", shape, "capacity");
    } else if (svk_shape_is(shape, "blob")) {
        blob_rules(ruler, shape, rules);
    } else if (svk_shape_is(shape, "flags")) {
        add_text_rule(ruler, rules, "type", "array");
        refer_to_rules(ruler, shape, 0, add_rule(ruler, rules, "items", json_object()));
    } else if (svk_shape_is(shape, "optional")) {
        json_t *choices = add_rule(ruler, rules, "anyOf", json_pack("[{ss}]", "type", "null"));
        svk_json_push(&ruler->failed, choices, shape_rules(ruler, element));
    } else if (svk_shape_is(shape, "map")) {
        map_rules(ruler, shape, rules);
    } else if (svk_shape_is(shape, "areas")) {
        areas_rules(ruler, rules);
    } else if (element) {
        add_text_rule(ruler, rules, "type", "array");
        copy_rule(ruler, rules, "minItems", shape, "length");
        copy_rule(ruler, rules, "maxItems", shape, "length");
        copy_rule(ruler, rules, "maxItems", shape, "capacity");
        add_rule(ruler, rules, "items", shape_rules(ruler, element));
    } else {
        refer_to_rules(ruler, shape, 0, rules);
    }
    copy_rule(ruler, rules, "default", shape, "default");
    return rules;
}

/* The root struct, with the keys that the library adds. */
static void save_rules(svk_ruler *ruler, json_t *rules) {
    json_t *version = json_object_get(ruler->model, "version");
    const char *version_key = svk_json_text(ruler->model, "version_key");
    add_property(ruler, rules, "$savekit", one_rule(ruler, "type", json_string("object")));
    add_property(ruler, rules, version_key, one_rule(ruler, "const", json_incref(version)));
    if (json_integer_value(version) > 1) {
        require_key(ruler, rules, version_key);
    }
    struct_rules(ruler, svk_shape_type(ruler->model, json_object_get(ruler->model, "root")), 0,
                 rules);
    add_property(ruler, rules, "$checksum", one_rule(ruler, "type", json_string("string")));
}

json_t *svk_json_schema(json_t *description) {
    svk_ruler ruler = {description, json_object_get(description, "save"), 0, json_object(), false};
    json_t *schema = json_object();
    add_text_rule(&ruler, schema, "$schema", "https://json-schema.org/draft/2020-12/schema");
    copy_rule(&ruler, schema, "title", json_object_get(ruler.model, "root"), "type");
    add_rule(&ruler, schema, SVK_DESCRIPTION_KEY, json_incref(description));
    save_rules(&ruler, schema);
    add_rule(&ruler, schema, "$defs", ruler.definitions);
    if (ruler.failed) {
        json_decref(schema);
        return NULL;
    }
    return schema;
}
