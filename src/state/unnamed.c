#include "state/unnamed.h"

#include "base/number.h"
#include "state/refusals.h"

#include <inttypes.h>
#include <stdio.h>

#define UNNAMED_PREFIX "<unnamed "

/* The made-up names of one table. */
typedef struct svk_unnamed {
    struct svk_unnamed *next;
    const svk_names *names;
    svk_words words;
} svk_unnamed;

/* With room after the longest, since reading a number looks ahead. */
typedef struct made_up_name {
    char text[128];
} made_up_name;

/* A table does not say whether its type is signed. A C enum usually is, and a narrow type not. */
static int64_t number_of_enum(const svk_node *node, uint64_t bits) {
    return (int64_t)(node->size < 4 ? bits : svk_sign_extend(bits, node->size));
}

static svk_text make_up_name(made_up_name *name, const svk_node *node, uint64_t bits) {
    if (node->kind == SVK_FLAGS) {
        (void)snprintf(name->text, sizeof name->text, UNNAMED_PREFIX "%" PRIu64 ">", bits);
    } else {
        (void)snprintf(name->text, sizeof name->text, UNNAMED_PREFIX "%" PRId64 ">",
                       number_of_enum(node, bits));
    }
    return svk_text_of(name->text);
}

static svk_unnamed *unnamed_of_table(const svk_pass *pass, const svk_names *names) {
    svk_unnamed *table = pass->unnamed;
    while (table && table->names != names) {
        table = table->next;
    }
    return table;
}

/* Gives the name's position, old or new; or fails with SVK_NONE. */
static size_t keep_made_up_name(svk_pass *pass, const svk_names *names, svk_text name) {
    svk_unnamed *table = unnamed_of_table(pass, names);
    if (!table) {
        table = svk_arena_take(pass->env, &pass->lasting, 1, sizeof *table);
        if (!table) {
            (void)svk_no_memory(pass->result);
            return SVK_NONE;
        }
        *table = (svk_unnamed){.next = pass->unnamed, .names = names};
        pass->unnamed = table;
    }
    size_t word = svk_words_find(pass->env, &table->words, name);
    if (word != SVK_NONE) {
        return names->count + word;
    }
    bool added = false;
    name.data = svk_arena_text(pass->env, &pass->lasting, name.data, name.length);
    word = name.data ? svk_words_add(pass->env, &table->words, name, &added) : SVK_NONE;
    if (word == SVK_NONE) {
        (void)svk_no_memory(pass->result);
        return SVK_NONE;
    }
    return names->count + word;
}

size_t svk_unnamed_add(svk_pass *pass, const svk_node *node, uint64_t bits) {
    bool is_flag = node->kind == SVK_FLAGS;
    if (pass->mode.relaxed && pass->plan->foreign) {
        /* svk_unnamed_load has added it, and made the value its position. */
        return is_flag ? svk_trailing_zeros(bits) : (size_t)bits;
    }
    made_up_name room;
    svk_text name = make_up_name(&room, node, bits);
    /* If the game has that very name, it would load as another value. */
    if (pass->mode.relaxed && svk_match_name(pass->env, node->names, name) == SVK_NONE) {
        return keep_made_up_name(pass, node->names, name);
    }
    if (is_flag) {
        svk_set_failure(pass->result, SAVEKIT_INVALID,
                        "the value 0x%" PRIX64 " has no name in the table of %s", bits,
                        node->names->type_name);
    } else {
        svk_set_failure(pass->result, SAVEKIT_INVALID,
                        "the value %" PRId64 " has no name in the table of %s",
                        number_of_enum(node, bits), node->names->type_name);
    }
    return SVK_NONE;
}

svk_text svk_unnamed_at(const svk_pass *pass, const svk_names *names, size_t position) {
    return svk_words_at(&unnamed_of_table(pass, names)->words, position - names->count);
}

size_t svk_unnamed_count(const svk_pass *pass, const svk_names *names) {
    size_t count = 0;
    for (const svk_unnamed *table = pass->unnamed; table; table = table->next) {
        if (!names || table->names == names) {
            count += table->words.index.count;
        }
    }
    return count;
}

bool svk_unnamed_parse(const svk_pass *pass, const svk_node *node, svk_text name, uint64_t *bits) {
    size_t prefix = strlen(UNNAMED_PREFIX);
    made_up_name padded = {""};
    /* No file may choose an address. */
    if (!pass->mode.relaxed || node->names->are_pointers || name.length > sizeof padded.text / 4) {
        return false;
    }
    memcpy(padded.text, name.data, name.length);
    if (memcmp(padded.text, UNNAMED_PREFIX, prefix) != 0) {
        return false;
    }
    svk_whole whole;
    const char *end = svk_read_whole(padded.text + prefix, &whole);
    if (!end || *end != '>' || end + 1 != padded.text + name.length ||
        whole.fit != SVK_WHOLE_EXACT) {
        return false;
    }
    uint64_t mask = svk_width_mask(pass->plan->foreign ? 8 : node->size);
    if (whole.magnitude > (whole.negative ? mask / 2 + 1 : mask)) {
        return false;
    }
    *bits = svk_whole_bits(whole) & mask;
    return true;
}

bool svk_unnamed_load(svk_pass *pass, const svk_node *node, svk_text name, uint64_t *value) {
    if (!svk_unnamed_parse(pass, node, name, value)) {
        svk_refuse_name(pass, node->names, name);
        return false;
    }
    if (!pass->plan->foreign) {
        return true;
    }
    /* With no game behind the plan, every value is the position of its name. */
    size_t position = keep_made_up_name(pass, node->names, name);
    if (position == SVK_NONE) {
        return false;
    }
    if (node->kind == SVK_FLAGS && position >= 64) {
        return svk_invalid(pass, "a flag set has more than 64 names");
    }
    *value = node->kind == SVK_FLAGS ? UINT64_C(1) << position : position;
    return true;
}

void svk_unnamed_free(svk_pass *pass) {
    for (; pass->unnamed; pass->unnamed = pass->unnamed->next) {
        svk_words_free(pass->env, &pass->unnamed->words);
    }
}
