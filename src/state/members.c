#include "state/members.h"

#include "state/access.h"
#include "state/extras.h"
#include "state/kept.h"
#include "state/missing.h"
#include "state/refusals.h"

bool svk_members_open(svk_pass *pass, svk_members *members, const svk_node *record, char *at,
                      size_t first) {
    size_t words = record->field_count / 64 + 1;
    *members = (svk_members){.record = record, .first = first, .next = first};
    members->at = at;
    members->version_key = svk_in_root(pass) ? pass->plan->version_key : NULL;
    members->seen = words <= SVK_COUNT(members->few)
                        ? members->few
                        : svk_allocate_zeroed(pass->env, words, sizeof *members->seen);
    if (!members->seen) {
        return svk_no_memory(pass->result);
    }
    members->seen[0] = first;
    return true;
}

void svk_members_close(const svk_pass *pass, svk_members *members) {
    if (members->seen != members->few) {
        svk_free(pass->env, members->seen);
    }
    if (members->extras) {
        svk_printer_close(members->extras);
        svk_free(pass->env, members->extras);
    }
}

static svk_member_use take_reserved(svk_pass *pass, svk_members *members, svk_text key) {
    unsigned bit = svk_text_is(key, SVK_HEADER_KEY)     ? 1
                   : svk_text_is(key, SVK_CHECKSUM_KEY) ? 2
                                                        : 4;
    if (members->reserved_seen & bit) {
        svk_set_repeated_key(pass->result, SAVEKIT_DAMAGED, key);
        return SVK_MEMBER_REFUSED;
    }
    members->reserved_seen |= bit;
    return SVK_MEMBER_SKIP;
}

static svk_member_use take_extra(svk_pass *pass, svk_members *members, svk_text key) {
    if (!members->extras) {
        members->extras = svk_allocate(pass->env, sizeof *members->extras);
        if (!members->extras) {
            (void)svk_no_memory(pass->result);
            return SVK_MEMBER_REFUSED;
        }
        if (!svk_printer_open(members->extras, pass->env, NULL, pass->result)) {
            return SVK_MEMBER_REFUSED;
        }
        svk_print_open(members->extras, '{', true);
    }
    svk_print_key(members->extras, key);
    return SVK_MEMBER_EXTRA;
}

static void refuse_second_value(svk_pass *pass, const svk_field *field) {
    for (size_t i = 0; i < field->former_count; i++) {
        svk_text merged = field->former[i].text;
        if (field->former[i].value == SVK_MERGED_KEY) {
            svk_excerpt excerpt;
            (void)svk_invalid(pass, "a move gives it the key \"%s\", which already has a value",
                              svk_quote(&excerpt, merged.data, merged.length));
            (void)svk_in_field(pass, field);
            return;
        }
    }
    svk_set_repeated_key(pass->result, SAVEKIT_DAMAGED, field->key);
}

static svk_member_use take_field(svk_pass *pass, svk_members *members, svk_text key, size_t field) {
    const svk_node *record = members->record;
    if (field < members->first) {
        svk_refuse_key(pass, record, key);
        return SVK_MEMBER_REFUSED;
    }
    if (field == record->tag && members->tag_ahead) {
        members->tag_ahead = false;
        return SVK_MEMBER_SKIP;
    }
    if (svk_has_come(members, field)) {
        refuse_second_value(pass, &record->fields[field]);
        return SVK_MEMBER_REFUSED;
    }
    svk_mark_come(members, field);
    members->next = field + 1;
    return SVK_MEMBER_LOAD;
}

svk_member_use svk_members_take_key(svk_pass *pass, svk_members *members, svk_text key,
                                    size_t *field) {
    const svk_node *record = members->record;
    if (members->version_key && svk_json_is_reserved(key, members->version_key)) {
        return take_reserved(pass, members, key);
    }
    *field = members->next;
    if (svk_members_take_next(pass, members, key)) {
        return SVK_MEMBER_LOAD;
    }
    bool has_tag = record->tag != SVK_NONE && svk_has_come(members, record->tag);
    uint64_t tag = svk_tag_of(record, members->at);
    svk_key_match match = svk_match_key(pass->env, record, key, has_tag ? &tag : NULL, field);
    if (svk_in_summary(pass) && (*field == SVK_NONE || !record->fields[*field].summary)) {
        return SVK_MEMBER_SKIP;
    }
    if (match == SVK_KEY_EXTRA || match == SVK_KEY_UNKNOWN) {
        /* A step may have moved a marked element to where nothing is kept. */
        if ((pass->missing.splicing || pass->missing.sieves) && svk_text_is(key, SVK_KEPT_SUFFIX)) {
            return SVK_MEMBER_SKIP;
        }
        if (svk_is_kept_key(key) && !svk_meet_kept(pass)) {
            return SVK_MEMBER_REFUSED;
        }
    }
    if (pass->missing.sieves && match >= SVK_KEY_EXTRA && record->tag != SVK_NONE) {
        if (!has_tag) {
            return SVK_MEMBER_TAG_FIRST;
        }
        if (svk_is_unknown_variant(pass, record, members->at)) {
            return SVK_MEMBER_UNKNOWN;
        }
        /* As an extra, this would let the element return with values of an older version. */
        if (svk_text_is(key, SVK_MISSED_KEY)) {
            (void)svk_invalid(pass, "it missed some steps while its variant was unknown");
            return SVK_MEMBER_REFUSED;
        }
    }
    switch (match) {
    case SVK_KEY_FIELD:
        return take_field(pass, members, key, *field);
    case SVK_KEY_DROPPED:
        return SVK_MEMBER_SKIP;
    case SVK_KEY_EXTRA:
        return take_extra(pass, members, key);
    case SVK_KEY_NEEDS_TAG:
        return SVK_MEMBER_TAG_FIRST;
    case SVK_KEY_UNKNOWN:
        svk_refuse_key(pass, record, key);
        break;
    case SVK_KEY_OTHER_VARIANT:
        svk_refuse_variant(pass, record, &record->fields[*field]);
        break;
    }
    return SVK_MEMBER_REFUSED;
}

void svk_members_note_tag(svk_members *members, bool ahead) {
    svk_mark_come(members, members->record->tag);
    members->tag_ahead = ahead;
}

bool svk_members_put_extras(svk_pass *pass, svk_members *members) {
    const svk_node *record = members->record;
    svk_text text;
    if (!members->extras) {
        return true;
    }
    const svk_field *field = &record->fields[record->extras];
    svk_print_close(members->extras, '}');
    return svk_printer_take(members->extras, &text) && svk_check_extras(pass, record, text) &&
           svk_put_clean_text(pass, field->node, members->at + field->offset, text);
}
