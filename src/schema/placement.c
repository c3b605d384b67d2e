/* What each node holds, and the rules about where in the whole state it may stand. */
#include "schema/compiler.h"

static unsigned adapter_holdings(const svk_node *node) {
    const svk_adapter *adapter = node->adapter;
    if (adapter->kind == SVK_NUMBERING) {
        return SVK_HOLDS_NUMBERS | SVK_HOLDS_NUMBERED;
    }
    if (adapter->kind == SVK_BIT_FIELD || adapter->inline_count) {
        return adapter->item ? adapter->item->holds : 0;
    }
    unsigned holds = SVK_HOLDS_MEMORY | (node->element->holds & ~(unsigned)SVK_HOLDS_INLINE);
    /* Such a list is closed when the references are linked. */
    bool is_ring = adapter->kind == SVK_CHAIN && svk_chain_points_home(&adapter->chain);
    return holds | (is_ring ? SVK_HOLDS_REFS | SVK_HOLDS_RINGS : 0);
}

static unsigned holdings(const svk_node *node) {
    bool in_place = node->held.placement == SVK_IN_PLACE;
    unsigned holds = in_place ? 0 : SVK_HOLDS_MEMORY;
    switch (node->kind) {
    case SVK_RECORD:
        for (size_t i = 0; i < node->field_count; i++) {
            holds |= node->fields[i].node->holds;
        }
        holds |= node->numbering ? SVK_HOLDS_NUMBERS : 0;
        return holds | (node->id != SVK_NONE ? SVK_HOLDS_IDS : 0);
    case SVK_SEQUENCE:
    case SVK_OPTIONAL:
        holds |= node->element->holds | (svk_is_games_own(node) ? SVK_HOLDS_ROOT_PARTS : 0);
        holds |= node->keeps_unknown ? SVK_HOLDS_KEPT : 0;
        return in_place ? holds : holds & ~(unsigned)SVK_HOLDS_INLINE;
    case SVK_PROXY:
        if (node->adapter) {
            return adapter_holdings(node);
        }
        return SVK_HOLDS_MEMORY |
               (node->proxied_class->move || node->proxy->move ? SVK_HOLDS_OBJECTS : 0);
    case SVK_REF:
        return SVK_HOLDS_REFS | (node->element->numbering ? SVK_HOLDS_NUMBERS : 0);
    case SVK_AREAS:
        return SVK_HOLDS_MEMORY | SVK_HOLDS_ROOT_PARTS;
    case SVK_TEXT:
    case SVK_EXTRAS:
        return node->held.text->clear ? SVK_HOLDS_MEMORY : 0;
    case SVK_BLOB:
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_FLAGS:
    case SVK_UPGRADE:
        break;
    }
    return holds;
}

static size_t default_memory(const svk_node *node) {
    bool in_place = node->held.placement == SVK_IN_PLACE;
    size_t memory = 0;
    for (size_t i = 0; i < node->field_count; i++) {
        memory += node->fields[i].when_count ? 0 : node->fields[i].node->default_memory;
    }
    if (node->kind == SVK_TEXT && !in_place) {
        memory = strlen(node->initial_text ? node->initial_text : "") + 1 + SVK_BLOCK_OVERHEAD;
    } else if (node->kind == SVK_OPTIONAL && node->has_default && !in_place) {
        memory = node->held.stride + SVK_BLOCK_OVERHEAD;
    } else if (node->kind == SVK_OPTIONAL && node->has_default) {
        memory = node->element->default_memory;
    } else if (node->kind == SVK_SEQUENCE && in_place) {
        memory = node->length * node->element->default_memory;
    }
    return memory;
}

static bool has_no_padding(const svk_node *node) {
    if (node->kind == SVK_RECORD) {
        size_t size = 0;
        for (size_t i = 0; i < node->field_count; i++) {
            const svk_field *field = &node->fields[i];
            size += field->node->no_padding && !field->when_count ? field->node->size : 0;
        }
        return size == node->size;
    }
    bool full_array = node->length && node->held.placement == SVK_IN_PLACE;
    if (node->kind == SVK_SEQUENCE) {
        return full_array && node->element->no_padding && node->element->size == node->held.stride;
    }
    return svk_is_scalar(node) || node->kind == SVK_TEXT || node->kind == SVK_REF || full_array;
}

static bool takes_any_bytes(const svk_node *node) {
    bool any = node->no_padding && !node->ranged &&
               (svk_is_number(node) || node->kind == SVK_RECORD || node->length);
    for (size_t i = 0; i < node->field_count; i++) {
        any = any && node->fields[i].node->is_any_bytes;
    }
    return any && (!node->element || node->element->is_any_bytes);
}

static bool is_flat_record(const svk_node *node) {
    bool flat = node->kind == SVK_RECORD && node->no_padding;
    for (size_t i = 0; i < node->field_count; i++) {
        flat = flat && (svk_is_scalar(node->fields[i].node) || node->fields[i].node->is_any_bytes);
    }
    return flat;
}

/* Types can hold each other, so this goes round until nothing changes. */
static void settle_nodes(const svk_plan *plan) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = svk_plan_size(plan); i-- > 0;) {
            svk_node *node = svk_plan_node(plan, i);
            unsigned holds = holdings(node);
            bool no_padding = has_no_padding(node);
            bool any_bytes = takes_any_bytes(node);
            size_t memory = default_memory(node);
            changed = changed || holds != node->holds || no_padding != node->no_padding ||
                      any_bytes != node->is_any_bytes || memory != node->default_memory;
            node->is_any_bytes = any_bytes;
            node->holds = holds;
            node->no_padding = no_padding;
            node->default_memory = memory;
            node->is_flat = is_flat_record(node);
        }
    }
}

/* A constructor is not worth running if a load overwrites all that it does. The rows of a game's
 * table are only staged, and the game keeps its own. */
static void settle_elements(svk_node *container) {
    svk_holding *held = &container->held;
    const svk_node *element = container->element;
    bool overwritten = element->no_padding && element->size == held->stride;
    if (svk_is_games_own(container) ||
        (overwritten && held->element_class && held->element_class->only_initialises)) {
        held->element_class = NULL;
    }
    held->plain_elements = !held->element_class && !(element->holds & SVK_HOLDS_OBJECTS) &&
                           held->alignment <= SVK_USUAL_ALIGNMENT;
}

/* Tells a proxy of a list whose links it must keep. A typed step's plan must not change a node of
 * the game's, so it takes a copy. */
static bool settle_links(svk_plan *plan, svk_node *list) {
    svk_node *proxy = list->element;
    if (!list->held.link_count || !proxy->proxy || proxy->size != list->held.stride) {
        return true;
    }
    if (!svk_plan_owns(plan, proxy)) {
        proxy = svk_plan_add(plan, SVK_PROXY);
        if (!proxy) {
            return false;
        }
        *proxy = *list->element;
        proxy->number = svk_plan_size(plan) - 1;
        list->element = proxy;
    }
    list->next_linked_list = proxy->linked_list;
    proxy->linked_list = list;
    return true;
}

/* Marks the node's id and its map's key, and lets references keep an id that it would clamp. */
static bool settle_keys(svk_plan *plan, const svk_node *node) {
    if (node->is_map) {
        node->element->fields[0].node->is_key = true;
    }
    svk_node *id =
        node->kind == SVK_RECORD && node->id != SVK_NONE ? node->fields[node->id].node : NULL;
    if (!id) {
        return true;
    }
    id->is_key = true;
    if (!id->clamp || id->unclamped) {
        return true;
    }
    id->unclamped = svk_arena_take(plan->env, &plan->arena, 1, sizeof *id);
    if (!id->unclamped) {
        return false;
    }
    *id->unclamped =
        (svk_node){.kind = id->kind, .size = id->size, .type_name = id->type_name, .clamp = true};
    svk_set_natural_bounds(id->unclamped);
    return true;
}

/* Whether the table of any node that a box can hold has a row for these bytes. */
static bool boxed_node_saves(const svk_node *box, size_t offset) {
    const svk_adapter *adapter = box->adapter;
    for (size_t i = 0; adapter->kind == SVK_CASES && i < adapter->cases.count; i++) {
        if (adapter->cases.rows[i].box && boxed_node_saves(adapter->cases.rows[i].box, offset)) {
            return true;
        }
    }
    return adapter->kind == SVK_BOX && svk_saves_bytes(box->element, offset, sizeof(void *));
}

static const char *settle_adapter(const svk_node *node) {
    svk_adapter *adapter = node->adapter;
    if (adapter->item && (adapter->item->holds & SVK_HOLDS_OBJECTS)) {
        return "its elements cannot hold, inline, a C++ object";
    }
    if (adapter->kind == SVK_CHAIN) {
        const svk_chain *chain = &adapter->chain;
        if (boxed_node_saves(adapter->item, chain->link + chain->next) ||
            (chain->previous != SVK_NONE &&
             boxed_node_saves(adapter->item, chain->link + chain->previous))) {
            return "the nodes' own table must leave the link to the next node out";
        }
    }
    if (adapter->kind == SVK_POOL_SLOT && !adapter->slot.test) {
        svk_companion flag = node->held.count;
        bool is_saved = svk_saves_bytes(adapter->item, (size_t)flag.at, flag.width);
        if (adapter->slot.is_flag_saved && !is_saved) {
            return "its in-use member is no bool or integer, so it needs a row of its own";
        }
        adapter->slot.is_flag_saved = is_saved;
    }
    return NULL;
}

/* The counts of a field that may share them, in the order of its adapter's `counts`. */
static size_t shared_counts_of(const svk_field *field, size_t offsets[2]) {
    const svk_node *node = field->node;
    if (!node->adapter) {
        return 0;
    }
    svk_adapter_kind kind = node->adapter->kind;
    offsets[0] = field->offset + (size_t)node->held.count.at;
    offsets[1] = field->offset + (size_t)node->held.extra[0].at;
    return kind == SVK_ROW_POINTERS ? 2 : kind == SVK_SHARED_COUNT;
}

/* Tells a field how many share each of its counts. One in a variant shares only with itself. */
static void settle_shared_counts(const svk_node *record, const svk_field *field) {
    size_t mine[2];
    size_t theirs[2];
    for (size_t i = 0; i < shared_counts_of(field, mine); i++) {
        svk_shared_count count = {.is_last = true, .spacing_bits = svk_spacing_bits(record->size)};
        for (const svk_field *other = record->fields; other < record->fields + record->field_count;
             other++) {
            bool may_share = other == field || !(other->when_count || field->when_count);
            for (size_t j = 0; may_share && j < shared_counts_of(other, theirs); j++) {
                if (theirs[j] == mine[i] && !count.sharers++) {
                    count.identity = &other->node->adapter->counts[j];
                }
                count.is_last = count.is_last && (theirs[j] != mine[i] || other <= field);
            }
        }
        field->node->adapter->counts[i] = count;
    }
}

static const char *misplaced_element(const svk_env *env, const svk_node *node) {
    const svk_node *element = node->element;
    const svk_holding *held = &node->held;
    if (element->holds & SVK_HOLDS_ROOT_PARTS) {
        return "game-owned tables and areas must be in the root struct, or in a struct within it";
    }
    if (node->adapter) {
        return settle_adapter(node);
    }
    if (node->is_games_array && (element->holds & SVK_HOLDS_OBJECTS)) {
        return "its rows hold C++ objects, so they need SAVEKIT_ID";
    }
    if (node->kind == SVK_PROXY && (element->holds & (SVK_HOLDS_IDS | SVK_HOLDS_REFS))) {
        return "the stand-in of a proxy cannot hold ids, references or a list with a sentinel";
    }
    if (node->kind == SVK_PROXY && (element->holds & SVK_HOLDS_KEPT)) {
        return "the stand-in of a proxy can skip what is unknown, but cannot keep it";
    }
    if (node->is_map && element->fields[0].node->has_fallback) {
        return "a map's key cannot have a fallback; give the map SAVEKIT_SKIP_UNKNOWN";
    }
    if (held->placement != SVK_IN_PLACE && held->alignment > SVK_USUAL_ALIGNMENT &&
        !env->allocate_aligned) {
        return "its elements need more alignment than malloc gives; set config.allocator and "
               "config.allocate_aligned";
    }
    for (size_t i = 0; element->kind == SVK_RECORD && i < held->link_count; i++) {
        if (held->links[i] >= held->shift &&
            svk_saves_bytes(element, held->links[i] - held->shift, sizeof(void *))) {
            return "the nodes' own table must leave the link to the next node out";
        }
    }
    return NULL;
}

static const char *misplaced_field(const svk_node *record, const svk_field *field) {
    unsigned holds = field->node->holds;
    if (field->when_count && (holds & (SVK_HOLDS_ROOT_PARTS | SVK_HOLDS_OBJECTS))) {
        return "a variant cannot hold game-owned tables, areas or, inline, a C++ object";
    }
    if (field->summary &&
        (field->when_count || (holds & (SVK_HOLDS_REFS | SVK_HOLDS_ROOT_PARTS)))) {
        return "a summary cannot be a variant, or hold references, game-owned tables or areas";
    }
    if (field->summary && (holds & SVK_HOLDS_KEPT)) {
        return "a summary can skip what is unknown, but cannot keep it";
    }
    size_t position = (size_t)(field - record->fields);
    if (field->node->has_fallback && (position == record->tag || position == record->id)) {
        return "a tag or an id cannot have a fallback; give the list SAVEKIT_SKIP_UNKNOWN";
    }
    const svk_names *names = field->when_count ? record->fields[record->tag].node->names : NULL;
    for (size_t i = 0; names && i < field->when_count; i++) {
        bool named = false;
        for (size_t j = 0; j < names->count; j++) {
            named = named || names->rows[j].value == field->when[i];
        }
        if (!named) {
            return "a value of SAVEKIT_WHEN has no name in the tag's table";
        }
    }
    return NULL;
}

/* Marks a reference's target, and its copy for maps. False if no row saves either. */
static bool mark_referenced(const svk_plan *plan, const svk_node *target) {
    size_t uses = 0;
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_node *node = svk_plan_node(plan, i);
        if (node->identity == target->identity) {
            node->is_referenced = true;
            uses += node->uses;
        }
    }
    return uses > 0;
}

/* Joins a list that keeps what is unknown to the field before it. Returns what is wrong, or NULL.
 */
static const char *link_kept(const svk_node *record, size_t position) {
    const svk_field *list = &record->fields[position];
    if (!list->node->keeps_unknown) {
        return NULL;
    }
    const svk_field *kept = position ? list - 1 : NULL;
    svk_node *text = kept && kept->node->kind == SVK_OPTIONAL ? kept->node->element : NULL;
    if (!text || text->kind != SVK_TEXT || text->held.capacity || kept->node->has_default ||
        kept->when_count != list->when_count ||
        (list->when_count &&
         memcmp(kept->when, list->when, list->when_count * sizeof *list->when) != 0)) {
        return "it has no string to keep what is unknown in";
    }
    svk_hold_optional(kept->node, &svk_nullable_pointer);
    svk_hold_text(text, &svk_kept_text_holder);
    list->node->kept_at = (ptrdiff_t)kept->offset - (ptrdiff_t)list->offset;
    return NULL;
}

bool svk_plan_check_placement(svk_plan *plan, savekit_result *result) {
    settle_nodes(plan);
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_node *node = svk_plan_node(plan, i);
        plan->skips_unknown |= node->skips_unknown;
        if (node->kind == SVK_REF && !plan->base && !mark_referenced(plan, node->element)) {
            return svk_fail(result, SAVEKIT_MISUSE, "%s: it refers to a %s, but no row saves one",
                            node->type_name, node->element->type_name);
        }
        if (!settle_keys(plan, node) || !settle_links(plan, node)) {
            return svk_no_memory(result);
        }
        if (node->kind != SVK_REF && node->element) {
            const char *fault = misplaced_element(plan->env, node);
            if (fault) {
                return svk_fail(result, SAVEKIT_MISUSE, "%s: %s", node->type_name, fault);
            }
            settle_elements(node);
            /* A new game has no rows of a type that only a typed step knows. */
            if (node->is_game_table && !plan->base) {
                node->element->is_table_row = true;
            }
        }
        for (size_t j = 0; j < node->field_count; j++) {
            if (svk_plan_owns(plan, node->fields[j].node)) {
                settle_shared_counts(node, &node->fields[j]);
            }
            const char *fault = misplaced_field(node, &node->fields[j]);
            fault = fault ? fault : link_kept(node, j);
            if (fault) {
                return svk_fail(result, SAVEKIT_MISUSE, "%s.%s: %s", node->type_name,
                                node->fields[j].key.data, fault);
            }
        }
    }
    return true;
}
