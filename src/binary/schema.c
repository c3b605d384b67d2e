#include "binary/schema.h"

#include "base/result.h"
#include "state/unnamed.h"

enum { MOST_NODES = 65536 };
enum { MARK_SUMMARY = 1, MARK_OMIT_EMPTY = 2, MARK_ID = 4, MARK_TAG = 8 };

/* A kind's code in a file is its position here. */
static const svk_kind saved_kinds[] = {SVK_BOOL,     SVK_INT,   SVK_UINT,  SVK_REAL,   SVK_ENUM,
                                       SVK_FLAGS,    SVK_TEXT,  SVK_BLOB,  SVK_RECORD, SVK_SEQUENCE,
                                       SVK_OPTIONAL, SVK_AREAS, SVK_EXTRAS};

typedef struct schema_writer {
    const svk_plan *plan;
    const svk_pass *pass;
    svk_buffer *out;
    const svk_node **order; /* The nodes in the file, which grows as they are named. */
    size_t *positions;      /* By node number, the position in `order` plus one. */
    size_t count;
    bool failed;
} schema_writer;

static void encode_schema_number(schema_writer *d, uint64_t value) {
    char bytes[SVK_VARINT_MAX];
    size_t size = (size_t)(svk_write_varint(bytes, value) - bytes);
    d->failed |= !svk_buffer_append(d->plan->env, d->out, bytes, size);
}

static void encode_schema_text(schema_writer *d, svk_text text) {
    encode_schema_number(d, text.length);
    d->failed |= !svk_buffer_append(d->plan->env, d->out, text.data, text.length);
}

static bool look_alike(const svk_node *a, const svk_node *b) {
    return a->kind == b->kind && a->names == b->names && (!svk_is_number(a) || a->size == b->size);
}

static void encode_schema_link(schema_writer *d, const svk_node *node) {
    node = svk_saved_as(node);
    size_t *position = &d->positions[node->number];
    bool leaf = node->kind != SVK_RECORD && !node->element;
    for (size_t i = 0; leaf && !*position && i < d->count; i++) {
        *position = look_alike(node, d->order[i]) ? i + 1 : 0;
    }
    if (!*position) {
        d->order[d->count] = node;
        *position = ++d->count;
    }
    encode_schema_number(d, *position - 1);
}

static void encode_schema_name_list(schema_writer *d, const svk_names *names) {
    size_t count = names->count + svk_unnamed_count(d->pass, names);
    encode_schema_number(d, count);
    for (size_t i = 0; i < count; i++) {
        encode_schema_text(d, i < names->count ? names->rows[i].text
                                               : svk_unnamed_at(d->pass, names, i));
    }
}

static void encode_schema_record(schema_writer *d, const svk_node *record) {
    const svk_names *tags =
        record->tag == SVK_NONE ? NULL : record->fields[record->tag].node->names;
    encode_schema_number(d, record->is_tuple);
    encode_schema_number(d, record->field_count);
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        encode_schema_text(d, i == record->extras ? svk_text_of("") : field->key);
        encode_schema_link(d, field->node);
        encode_schema_number(
            d, (field->summary ? MARK_SUMMARY : 0U) | (field->omit_empty ? MARK_OMIT_EMPTY : 0U) |
                   (i == record->id ? MARK_ID : 0U) | (i == record->tag ? MARK_TAG : 0U));
        encode_schema_number(d, field->when_count);
        for (size_t j = 0; j < field->when_count; j++) {
            encode_schema_number(d, tags ? svk_name_by_value(d->plan->env, tags, field->when[j])
                                         : field->when[j]);
        }
    }
}

static void encode_schema_node(schema_writer *d, const svk_node *node) {
    size_t code = 0;
    while (saved_kinds[code] != node->kind) {
        code++;
    }
    encode_schema_number(d, code);
    if (svk_is_number(node)) {
        encode_schema_number(d, node->size);
    } else if (node->names) {
        encode_schema_name_list(d, node->names);
    } else if (node->kind == SVK_RECORD) {
        encode_schema_record(d, node);
    } else if (node->element) {
        encode_schema_link(d, node->element);
    }
    if (node->kind == SVK_SEQUENCE) {
        encode_schema_number(d, node->is_map);
        encode_schema_number(d, node->length);
    }
}

bool svk_encode_pass_schema(const svk_pass *pass, svk_buffer *out) {
    const svk_plan *plan = pass->plan;
    savekit_result *result = pass->result;
    schema_writer d = {plan, pass, out, NULL, NULL, 1, false};
    d.order = svk_allocate_zeroed(plan->env, svk_plan_size(plan), sizeof(svk_node *));
    d.positions = svk_allocate_zeroed(plan->env, svk_plan_size(plan), sizeof *d.positions);
    d.failed = !d.order || !d.positions;
    if (!d.failed) {
        d.order[0] = plan->root;
        d.positions[plan->root->number] = 1;
        encode_schema_text(&d, svk_text_of(plan->version_key));
        for (size_t i = 0; i < d.count; i++) {
            encode_schema_node(&d, d.order[i]);
        }
    }
    svk_free(plan->env, d.order);
    svk_free(plan->env, d.positions);
    if (d.failed) {
        return svk_no_memory(result);
    }
    if (out->size > SVK_SCHEMA_MAX || d.count > MOST_NODES) {
        return svk_fail(result, SAVEKIT_TOO_BIG, "the tables are too large for the binary format");
    }
    return true;
}

bool svk_encode_schema(const svk_plan *plan, svk_buffer *out, savekit_result *result) {
    svk_pass fresh;
    svk_pass_start(&fresh, plan->env, plan, result);
    return svk_encode_pass_schema(&fresh, out);
}

/* Once a fault is found, every read gives zero. */
typedef struct schema_reader {
    svk_plan *plan;
    const char *at, *end;
    size_t defined; /* How many of the plan's nodes have been read. */
    bool damaged, no_memory;
} schema_reader;

static uint64_t take_number(schema_reader *r, uint64_t most) {
    uint64_t value = 0;
    r->damaged = r->damaged || !svk_read_varint(&r->at, r->end, &value) || value > most;
    return r->damaged ? 0 : value;
}

/* A count of things that each take at least `size` more bytes. */
static size_t take_count(schema_reader *r, size_t size) {
    size_t count = (size_t)take_number(r, SVK_SCHEMA_MAX);
    r->damaged |= count * size > (size_t)(r->end - r->at);
    return r->damaged ? 0 : count;
}

static void *check_made(schema_reader *r, void *made) {
    r->no_memory |= !made;
    r->damaged |= !made;
    return made;
}

static svk_text take_text(schema_reader *r) {
    size_t length = take_count(r, 1);
    r->damaged |= memchr(r->at, 0, length) != NULL;
    svk_text text = {check_made(r, svk_arena_text(r->plan->env, &r->plan->arena, r->at, length)),
                     length};
    r->at += length;
    return text;
}

/* A node is numbered when it is first named, so a link is to one that exists or to the next. */
static svk_node *take_link(schema_reader *r) {
    size_t size = svk_plan_size(r->plan);
    size_t number = (size_t)take_number(r, svk_min(size, MOST_NODES - 1));
    return number < size ? svk_plan_node(r->plan, number)
                         : check_made(r, svk_plan_add(r->plan, SVK_BOOL));
}

static void take_record(schema_reader *r, svk_node *record) {
    svk_plan *plan = r->plan;
    record->is_tuple = take_number(r, 1);
    size_t count = take_count(r, 4);
    record->fields =
        check_made(r, svk_arena_take(plan->env, &plan->arena, count, sizeof *record->fields));
    for (size_t i = 0; i < count && !r->damaged; i++) {
        svk_field *field = &record->fields[record->field_count++];
        field->key = take_text(r);
        field->node = take_link(r);
        uint64_t marks = take_number(r, 2 * MARK_TAG - 1);
        r->damaged |= (marks & MARK_TAG) && record->tag != SVK_NONE;
        field->summary = marks & MARK_SUMMARY;
        field->omit_empty = marks & MARK_OMIT_EMPTY;
        record->id = marks & MARK_ID ? i : record->id;
        record->tag = marks & MARK_TAG ? i : record->tag;
        field->when_count = take_count(r, 1);
        uint64_t *when =
            check_made(r, svk_arena_take(plan->env, &plan->arena, field->when_count, sizeof *when));
        for (size_t j = 0; j < field->when_count && !r->damaged; j++) {
            when[j] = take_number(r, UINT64_MAX);
        }
        field->when = when;
    }
}

static void take_node(schema_reader *r, svk_node *node) {
    node->kind = saved_kinds[take_number(r, SVK_COUNT(saved_kinds) - 1)];
    if (svk_is_number(node)) {
        node->size = (size_t)take_number(r, 8);
    } else if (node->kind == SVK_ENUM || node->kind == SVK_FLAGS) {
        size_t count = take_count(r, 2);
        node->names = check_made(r, svk_plan_add_names(r->plan, count));
        for (size_t i = 0; i < count && !r->damaged; i++) {
            node->names->rows[i].text = take_text(r);
        }
    } else if (node->kind == SVK_RECORD) {
        take_record(r, node);
    } else if (node->kind == SVK_SEQUENCE || node->kind == SVK_OPTIONAL) {
        node->element = take_link(r);
    }
    if (node->kind == SVK_SEQUENCE) {
        node->is_map = take_number(r, 1);
        node->length = (size_t)take_number(r, UINT32_MAX);
    }
}

bool svk_decode_schema(svk_plan *plan, const svk_env *env, svk_text bytes, savekit_result *result) {
    schema_reader r = {plan, bytes.data, bytes.data + bytes.length, 0, false, false};
    svk_plan_start(plan, env);
    plan->root = check_made(&r, svk_plan_add(plan, SVK_BOOL));
    svk_text version_key = take_text(&r);
    plan->version_key = version_key.data;
    r.damaged |= version_key.length > SVK_VERSION_KEY_MAX;
    while (!r.damaged && r.defined < svk_plan_size(plan)) {
        take_node(&r, svk_plan_node(plan, r.defined++));
    }
    if (r.no_memory) {
        return svk_no_memory(result);
    }
    if (r.damaged || r.at != r.end) {
        return svk_fail(result, SAVEKIT_DAMAGED, "its schema is malformed");
    }
    return svk_plan_lay_out(plan, result);
}
