/* From the rows that need an adapter (adapter.h) to its node and its stand-in's. Those for nodes on
 * the heap are in compile_nodes.c. */
#include "schema/compiler.h"

svk_node *svk_add_adapter(svk_compiler *c, svk_site site, svk_adapter adapter, size_t size,
                          svk_node *stand_in) {
    static const savekit_lifetime no_class = {0};
    svk_plan *plan = c->plan;
    svk_node *node = stand_in ? svk_add_node(c, SVK_PROXY, size, site.name) : NULL;
    if (!node) {
        return NULL;
    }
    node->adapter = svk_arena_take(plan->env, &plan->arena, 1, sizeof adapter);
    if (!node->adapter) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    *node->adapter = adapter;
    node->proxied_class = &no_class;
    node->element = stand_in;
    node->held.stride = stand_in->size;
    return node;
}

svk_node *svk_add_counted(svk_compiler *c, svk_site site, svk_node *element, size_t stride) {
    svk_node *list =
        svk_add_node(c, element ? SVK_SEQUENCE : SVK_BLOB, sizeof(svk_counted), site.name);
    if (list) {
        svk_hold_sequence(list, &svk_heap_array);
        list->element = element;
        list->held.stride = stride;
        list->held.count = (svk_companion){offsetof(svk_counted, count), sizeof(size_t), SIZE_MAX};
    }
    return list;
}

bool svk_check_plain_elements(svk_compiler *c, svk_site site, const savekit_type *type) {
    const savekit_lifetime *lifetime = site.row->lifetime;
    if ((lifetime && (lifetime->construct || lifetime->destroy)) ||
        (type && type->alignment > SVK_USUAL_ALIGNMENT)) {
        return svk_bad_row(c, site,
                           "this row is for C structs, with no constructor and no more alignment "
                           "than malloc gives");
    }
    return true;
}

/* ---- Bit-fields ---- */

/* A SAVEKIT_AS of bool is a bit-field that has all of its member's bits. */
static svk_bit_field bit_field_of(const savekit_field *row) {
    if (row->shape != SAVEKIT_SHAPE_BITS) {
        return (svk_bit_field){0, (unsigned)(8 * row->size), false};
    }
    return (svk_bit_field){(unsigned)row->companion.offset, (unsigned)row->companion.size,
                           row->companion.kind == SAVEKIT_KIND_INT};
}

static svk_node *compile_bit_field(svk_compiler *c, svk_site site, const savekit_type *type) {
    svk_bit_field bits = bit_field_of(site.row);
    savekit_field row = *site.row;
    svk_site value = {.row = &row, .name = site.name};
    if (row.size > sizeof(uint64_t) || !bits.width || bits.width > 64 ||
        bits.shift > 8 * row.size - svk_min(bits.width, 8 * row.size)) {
        return svk_refuse_row(c, site, "its bits lie outside its bytes");
    }
    if (type && type->form != SAVEKIT_FORM_ENUM && type->form != SAVEKIT_FORM_FLAGS) {
        return svk_refuse_row(c, site, "the type of a bit-field must be an enum or flags");
    }
    if (row.shape != SAVEKIT_SHAPE_BITS || row.kind == SAVEKIT_KIND_BOOL) {
        row.kind = SAVEKIT_KIND_BOOL;
        row.element_size = 1;
    } else if (!type) {
        row.kind = bits.is_signed ? SAVEKIT_KIND_INT : SAVEKIT_KIND_UINT;
        row.element_size = bits.width > 32 ? 8 : 4;
        value.bounds = (svk_number_bounds){bits.width, bits.is_signed};
    }
    row.shape = SAVEKIT_SHAPE_ONE;
    return svk_add_adapter(c, site, (svk_adapter){SVK_BIT_FIELD, .bits = bits}, site.row->size,
                           svk_compile_element(c, value, false));
}

/* ---- Pools ---- */

static svk_node *compile_slot(svk_compiler *c, svk_site site, const savekit_type *type) {
    const savekit_field *row = site.row;
    if (!type || (type->form != SAVEKIT_FORM_STRUCT && type->form != SAVEKIT_FORM_TUPLE)) {
        return svk_refuse_row(c, site, "the slots of a pool must be structs");
    }
    if (!row->test && (!svk_is_width(row->companion.size) || row->companion.size > type->size ||
                       row->companion.offset > type->size - row->companion.size)) {
        return svk_refuse_row(c, site, "its in-use member must be of 1, 2, 4 or 8 bytes");
    }
    svk_node *record = svk_compile_element(c, site, false);
    svk_node *optional =
        record ? svk_add_node(c, SVK_OPTIONAL, SVK_USUAL_ALIGNMENT + type->size, site.name) : NULL;
    if (!optional) {
        return NULL;
    }
    /* Stand-ins lie side by side, and each has a pointer first. */
    optional->size += (0 - optional->size) % SVK_USUAL_ALIGNMENT;
    svk_hold_optional(optional, &svk_pointer_with_room);
    optional->held.stride = type->size;
    optional->element = record;
    svk_adapter adapter = {SVK_POOL_SLOT, record, type->size, .inline_count = 1};
    adapter.slot = (svk_pool_slot){row->test, row->companion.kind != SAVEKIT_KIND_BOOL};
    svk_node *slot = svk_add_adapter(c, site, adapter, type->size, optional);
    if (slot && !row->test) {
        slot->held.count =
            (svk_companion){.at = (ptrdiff_t)row->companion.offset, .width = row->companion.size};
    }
    return slot;
}

/* It is an array of slots, which may have a count. */
static svk_node *compile_pool(svk_compiler *c, svk_site site, const savekit_type *type) {
    const savekit_option *count = svk_find_option(site.row, SAVEKIT_OPTION_COUNT);
    savekit_field row = *site.row;
    bool is_games = row.shape == SAVEKIT_SHAPE_GAMES_POOL;
    if (is_games && !count) {
        return svk_refuse_row(c, site, "a pool behind a pointer needs SAVEKIT_COUNT");
    }
    row.shape = is_games ? SAVEKIT_SHAPE_TABLE
                : count  ? SAVEKIT_SHAPE_BOUNDED
                         : SAVEKIT_SHAPE_FIXED;
    row.companion = count ? svk_member_of(count) : (savekit_companion){0};
    svk_node *pool = svk_add_node(c, SVK_SEQUENCE, row.size, site.name);
    const char *fault = pool ? svk_fit_container(&row, pool, false) : NULL;
    if (fault) {
        return svk_refuse_row(c, site, fault);
    }
    if (pool) {
        pool->element = compile_slot(c, site, type);
    }
    return pool && pool->element ? pool : NULL;
}

/* ---- Lists that share their counts ---- */

static svk_node *compile_counted_elements(svk_compiler *c, svk_site site, svk_companion count) {
    const savekit_field *row = site.row;
    svk_node *element = NULL;
    if (row->kind != SAVEKIT_KIND_BYTE) {
        element = svk_compile_element(c, site, false);
        if (!element) {
            return NULL;
        }
    }
    svk_node *list = svk_add_counted(c, site, element, row->element_size);
    if (list) {
        svk_describe_elements(c, row, &list->held);
        list->held.count.max = count.max < SIZE_MAX ? count.max : SIZE_MAX;
    }
    return list;
}

static svk_adapter adapter_for_elements(svk_adapter_kind kind, const svk_node *list) {
    return (svk_adapter){.kind = kind,
                         .item = list->element,
                         .stride = list->held.stride,
                         .shift = list->held.shift};
}

static svk_node *compile_shared_list(svk_compiler *c, svk_site site) {
    const savekit_field *row = site.row;
    svk_companion count;
    if (!svk_fit_companion(row, row->companion, &count) ||
        svk_find_option(row, SAVEKIT_OPTION_CAPACITY)) {
        return svk_refuse_row(c, site, "a list that shares its count cannot have a capacity");
    }
    svk_node *list = compile_counted_elements(c, site, count);
    if (!list) {
        return NULL;
    }
    svk_adapter adapter = adapter_for_elements(SVK_SHARED_COUNT, list);
    if (row->shape == SAVEKIT_SHAPE_BOUNDED) {
        adapter.inline_count = list->held.capacity = row->size / row->element_size;
    }
    svk_node *node = svk_add_adapter(c, site, adapter, row->size, list);
    if (node) {
        node->held.count = count;
    }
    return node;
}

static svk_node *compile_row_pointers(svk_compiler *c, svk_site site) {
    const savekit_field *row = site.row;
    const savekit_option *option = svk_find_option(row, SAVEKIT_OPTION_WIDTH);
    svk_companion height;
    svk_companion width;
    if (!option || row->size != sizeof(void *) ||
        !svk_fit_companion(row, row->companion, &height) ||
        !svk_fit_companion(row, svk_member_of(option), &width)) {
        return svk_refuse_row(c, site, "its height and width must be of 1, 2, 4 or 8 bytes");
    }
    svk_node *line = compile_counted_elements(c, site, width);
    svk_node *lines = line ? svk_add_counted(c, site, line, sizeof(svk_counted)) : NULL;
    if (!lines) {
        return NULL;
    }
    lines->held.count.max = height.max < SIZE_MAX ? height.max : SIZE_MAX;
    svk_node *node =
        svk_add_adapter(c, site, adapter_for_elements(SVK_ROW_POINTERS, line), row->size, lines);
    if (node) {
        node->held.count = height;
        node->held.extra[0] = width;
    }
    return node;
}

/* ---- Any row ---- */

static bool is_bit_field(const savekit_field *row) {
    const savekit_option *as = svk_find_option(row, SAVEKIT_OPTION_AS);
    return row->shape == SAVEKIT_SHAPE_BITS || (as && as->kind == SAVEKIT_KIND_BOOL);
}

static bool is_pool(const savekit_field *row) {
    return row->shape == SAVEKIT_SHAPE_POOL || row->shape == SAVEKIT_SHAPE_GAMES_POOL;
}

bool svk_needs_adapter(svk_site site, const savekit_type *type) {
    return is_bit_field(site.row) || is_pool(site.row) || site.row->shape == SAVEKIT_SHAPE_ROWS ||
           site.shares_count || svk_needs_boxes(site.row, type);
}

svk_node *svk_compile_adapted(svk_compiler *c, svk_site site, const savekit_type *type) {
    const savekit_field *row = site.row;
    bool boxes = svk_needs_boxes(row, type);
    if (!row->element_size || !svk_check_plain_elements(c, site, type)) {
        return row->element_size ? NULL : svk_refuse_row(c, site, "its elements have no size");
    }
    if (svk_find_option(row, SAVEKIT_OPTION_KEEP_UNKNOWN) ||
        (!boxes && svk_find_option(row, SAVEKIT_OPTION_SKIP_UNKNOWN))) {
        return svk_refuse_row(c, site,
                              boxes ? "such a linked list can skip what is unknown, but not keep it"
                                    : "its elements go by position, so it cannot skip any; give "
                                      "their names a SAVEKIT_FALLBACK");
    }
    if (boxes) {
        return svk_compile_boxes(c, site, type);
    }
    if (is_bit_field(row)) {
        return compile_bit_field(c, site, type);
    }
    if (is_pool(row)) {
        return compile_pool(c, site, type);
    }
    return row->shape == SAVEKIT_SHAPE_ROWS ? compile_row_pointers(c, site)
                                            : compile_shared_list(c, site);
}
