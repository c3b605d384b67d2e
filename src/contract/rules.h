/* A model made from an exported schema instead of a game's tables. The library's own readers then
 * accept and refuse what the game's load would, as far as a schema can say: it has no migrations,
 * proxies or validator, and its references are read as plain ids. */
#ifndef SVK_CONTRACT_RULES_H
#define SVK_CONTRACT_RULES_H

#include "contract/description.h"

/* All zeros is closed. It must stay where it is while open. */
typedef struct svk_rules {
    svk_model model;         /* Good for svk_document_rehearse, on saves of its own version. */
    const json_t *described; /* The description's model, which must outlive this. */
    svk_buffer shapes;
} svk_rules;

/* On failure too, the rules must be closed. */
bool svk_rules_open(svk_rules *rules, const svk_env *env, const json_t *described,
                    savekit_result *result);
void svk_rules_close(svk_rules *rules);

/* The shape that a node of the model's plan was made from or, for a record, its type. */
const json_t *svk_rules_shape(const svk_rules *rules, const svk_node *node);

#endif
