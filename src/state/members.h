/* Loading one struct from keys that come in any order: which have come, and the extras so far. The
 * JSON reader and put.c each bring their own keys and values, and this decides what each key means.
 */
#ifndef SVK_MEMBERS_H
#define SVK_MEMBERS_H

#include "state/pass.h"
#include "text/printer.h"

/* The `value` of a former key that a move has merged another key into (migrate/undo_move.c). An
 * older save may have either. Other former keys have 0, which is all that svk_key_in_version gives.
 */
enum { SVK_MERGED_KEY = 1 };

/* It must stay where it is while open. */
typedef struct svk_members {
    const svk_node *record;
    char *at;
    size_t first;            /* 1 for a map's entry, whose key is not among its members. */
    const char *version_key; /* For the root, which has the file's own keys too; else NULL. */
    size_t next;             /* The field that would come next in the tables' own order. */
    unsigned reserved_seen;
    bool tag_ahead;      /* The tag is loaded, but its key is still to come. */
    uint64_t *seen;      /* A bit for each field... */
    uint64_t few[2];     /* ...which lie here if they fit. */
    svk_printer *extras; /* Made when the first one comes. */
} svk_members;

/* The caller has entered the record. On failure too, it must be closed. */
bool svk_members_open(svk_pass *pass, svk_members *members, const svk_node *record, char *at,
                      size_t first);
void svk_members_close(const svk_pass *pass, svk_members *members);

SVK_INLINE bool svk_has_come(const svk_members *members, size_t field) {
    return members->seen[field / 64] >> (field % 64) & 1;
}

SVK_INLINE void svk_mark_come(svk_members *members, size_t field) {
    members->seen[field / 64] |= UINT64_C(1) << (field % 64);
}

/* What the caller must do with a key's value. */
typedef enum svk_member_use {
    SVK_MEMBER_REFUSED,
    SVK_MEMBER_LOAD, /* Load it into `*field`. */
    SVK_MEMBER_SKIP,
    SVK_MEMBER_UNKNOWN,  /* It is an unknown variant's: give it to svk_excuse_possible_ids. */
    SVK_MEMBER_EXTRA,    /* Print it to `members->extras`. */
    SVK_MEMBER_TAG_FIRST /* Put the tag, from further on or by default, and then ask again. */
} svk_member_use;

svk_member_use svk_members_take_key(svk_pass *pass, svk_members *members, svk_text key,
                                    size_t *field);

/* The usual case of that, with no look-up: says whether the key is that of the field `next`, which
 * the caller must then load. */
SVK_INLINE bool svk_members_take_next(const svk_pass *pass, svk_members *members, svk_text key) {
    const svk_node *record = members->record;
    size_t field = members->next;
    if (field >= record->field_count || field == record->extras || field == record->tag ||
        record->fields[field].when_count || svk_in_summary(pass) || svk_has_come(members, field) ||
        !svk_text_equal(key, record->fields[field].key)) {
        return false;
    }
    svk_mark_come(members, field);
    members->next++;
    return true;
}

/* Says that the tag has been put in answer to that, and whether its key is still to come. */
void svk_members_note_tag(svk_members *members, bool ahead);

/* Checks any extras, and gives them to the struct. */
bool svk_members_put_extras(svk_pass *pass, svk_members *members);

#endif
