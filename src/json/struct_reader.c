/* Reading objects into structs. Keys nearly always come as savekit wrote them, so each is compared
 * with the next field's before any is looked up. From the first surprise on, state/members.h
 * decides what each key means. */
#include "json/reading.h"

static bool read_field(svk_pass *pass, svk_scanner *s, const svk_members *members,
                       size_t position) {
    const svk_field *field = &members->record->fields[position];
    char *at = svk_place_field(pass, members->record, field, members->at);
    s->at += *s->at == ' ';
    if (!at || !svk_json_read(pass, s, field->node, at)) {
        return svk_in_field(pass, field);
    }
    return true;
}

/* From a member's value, goes on to the tag's: 1, or 0 if the object has none, or -1. */
static int seek_tag(svk_scanner *s, const svk_node *record) {
    for (;;) {
        svk_token key;
        int more = svk_scan_skip(s) ? svk_scan_next(s, '}', false) : -1;
        if (more <= 0) {
            return more;
        }
        if (!svk_scan_key(s, &key)) {
            return -1;
        }
        if (svk_field_with_key(s->env, record, key.text) == record->tag) {
            return 1;
        }
    }
}

/* A variant's key has come before the tag: looks ahead for that, and comes back. */
static SVK_NOINLINE bool read_tag_first(svk_pass *pass, svk_scanner *s, svk_members *members) {
    const svk_node *record = members->record;
    uint64_t start = svk_scan_offset(s);
    uint64_t earlier = svk_scan_hold(s);
    size_t depth = s->depth;
    int found = seek_tag(s, record);
    if (found < 0) {
        return false;
    }
    if (found ? !read_field(pass, s, members, record->tag)
              : !svk_fill_field(pass, record, record->tag, members->at)) {
        return svk_scan_at(s, start);
    }
    svk_members_note_tag(members, found);
    s->at = svk_scan_held(s, start);
    s->hold = earlier;
    s->depth = depth;
    return true;
}

/* Reads a member with any key. `*field` becomes the field that it filled, or SVK_NONE. */
static SVK_NOINLINE bool read_any_member(svk_pass *pass, svk_scanner *s, svk_members *members,
                                         size_t *field) {
    svk_token key;
    if (!svk_scan_key(s, &key)) {
        return false;
    }
    svk_member_use use = svk_members_take_key(pass, members, key.text, field);
    if (use == SVK_MEMBER_TAG_FIRST) {
        /* The token's text does not last, but the field that it led to has an equal key. */
        svk_text same = members->record->fields[*field].key;
        if (!read_tag_first(pass, s, members)) {
            return false;
        }
        use = svk_members_take_key(pass, members, same, field);
    }
    if (use == SVK_MEMBER_REFUSED) {
        return svk_scan_at(s, key.offset);
    }
    if (use == SVK_MEMBER_LOAD) {
        return read_field(pass, s, members, *field);
    }
    *field = SVK_NONE;
    return use == SVK_MEMBER_EXTRA ? svk_json_copy(s, members->extras) : svk_scan_skip(s);
}

/* The members from the scanner's place on. `fresh` says that none has been read yet. */
static bool read_any_members(svk_pass *pass, svk_scanner *s, svk_members *members, bool fresh) {
    size_t wanted = svk_in_summary(pass) ? 0 : SVK_NONE;
    for (size_t i = 0; wanted != SVK_NONE && i < members->record->field_count; i++) {
        wanted += members->record->fields[i].summary;
    }
    int more = wanted ? svk_json_next(s, '}', fresh) : 0;
    while (more > 0) {
        size_t field = SVK_NONE;
        if (!read_any_member(pass, s, members, &field)) {
            return false;
        }
        wanted -= field != SVK_NONE && wanted != SVK_NONE;
        more = wanted ? svk_json_next(s, '}', false) : 0;
    }
    return more == 0 && svk_finish_members(pass, members);
}

/* How far the shortcut got in an object. */
typedef struct struct_progress {
    size_t first, next; /* It has read the fields between these... */
    uint64_t lacking;   /* ...but for those of the first 64 that it passed over. */
    bool fresh;
} struct_progress;

static SVK_NOINLINE bool read_rest_of_struct(svk_pass *pass, svk_scanner *s, const svk_node *record,
                                             char *at, struct_progress progress) {
    svk_members members;
    bool read = svk_members_open(pass, &members, record, at, progress.first);
    if (read) {
        for (size_t i = progress.first; i < progress.next; i++) {
            svk_mark_come(&members, i);
        }
        members.seen[0] &= ~progress.lacking;
        members.next = progress.next;
        read = read_any_members(pass, s, &members, progress.fresh);
    }
    svk_members_close(pass, &members);
    return read;
}

/* An older save's keys are in order too, but for those renamed, dropped and added since. This moves
 * `*key` past any dropped members, and gives the field's value or NULL. The scanner's place is the
 * end of the last member, before and after. */
static SVK_NOINLINE bool find_older_key(svk_scanner *s, const svk_node *record,
                                        const svk_field *field, const char **key,
                                        const char **value) {
    for (size_t i = 0; *key && i < record->dropped_count; i++) {
        const char *dropped = svk_quick_key(*key, record->dropped_quoted[i]);
        if (dropped) {
            s->at = dropped;
            if (!svk_scan_skip(s)) {
                return false;
            }
            *key = svk_quick_comma(s->at);
        }
    }
    *value = *key ? svk_quick_key(*key, field->quoted) : NULL;
    for (size_t i = 0; *key && !*value && i < field->former_count; i++) {
        *value = svk_quick_key(*key, field->former[i].quoted);
    }
    return true;
}

bool svk_json_read_struct(svk_pass *pass, svk_scanner *s, const svk_node *record, char *at,
                          size_t first) {
    uint64_t offset = 0;
    if (!svk_json_open(pass, s, '{', &offset)) {
        return false;
    }
    if (SVK_UNLIKELY(!svk_enter(pass))) {
        return svk_scan_at(s, offset);
    }
    SVK_ASSERT(!svk_in_root(pass));
    const svk_field *field = record->fields + first;
    const svk_field *end = record->fields + record->field_count;
    const char *stop = s->at;
    const char *key = svk_quick_space(stop);
    uint64_t lacking = 0;
    for (; field < end; field++) {
        /* Only a union's variants have the shortcut. */
        if (SVK_UNLIKELY(field->when_count) && !record->held.shortcut) {
            break;
        }
        if (SVK_UNLIKELY(field->when_count) && !svk_exists_under(field, svk_tag_of(record, at))) {
            continue;
        }
        const char *value = key ? svk_quick_key(key, field->quoted) : NULL;
        if (SVK_UNLIKELY(!value)) {
            /* Copies, so that the loop's own can stay in registers. */
            const char *next_key = key;
            const char *older = NULL;
            size_t position = (size_t)(field - record->fields);
            s->at = stop;
            if (key && !find_older_key(s, record, field, &next_key, &older)) {
                return false;
            }
            stop = s->at;
            key = next_key;
            value = older;
            if (!value && (position >= 64 || position == record->tag)) {
                break;
            }
            if (!value) {
                lacking |= UINT64_C(1) << position;
                continue;
            }
        }
        stop = svk_json_read_at(pass, s, field->node, at + field->offset, value);
        if (SVK_UNLIKELY(!stop)) {
            return svk_in_field(pass, field);
        }
        key = svk_quick_comma(stop);
    }
    const char *close = svk_quick_space(stop);
    s->at = stop;
    if (SVK_LIKELY(field == end && *close == '}')) {
        s->at = close + 1;
        s->depth--;
        for (; lacking; lacking &= lacking - 1) {
            if (!svk_fill_field(pass, record, svk_trailing_zeros(lacking), at)) {
                return svk_scan_at(s, offset);
            }
        }
    } else {
        struct_progress progress = {first, (size_t)(field - record->fields), lacking,
                                    svk_scan_offset(s) == offset + 1};
        if (!read_rest_of_struct(pass, s, record, at, progress)) {
            return svk_scan_at(s, offset);
        }
    }
    svk_leave(pass);
    return true;
}

bool svk_json_read_save(svk_pass *pass, svk_scanner *s, const svk_node *record, char *at,
                        const char *version_key) {
    svk_members members;
    uint64_t offset = 0;
    if (!svk_json_open(pass, s, '{', &offset) || !svk_enter(pass)) {
        return false;
    }
    bool opened = svk_members_open(pass, &members, record, at, 0);
    members.version_key = version_key;
    bool read = opened && read_any_members(pass, s, &members, true);
    svk_members_close(pass, &members);
    svk_leave(pass);
    return read && (pass->mode.summary || svk_scan_finish(s));
}

bool svk_json_read_root(svk_pass *pass, svk_scanner *scanner, const char *version_key, char *root) {
    const svk_node *node = svk_root_to_load(pass);
    return node->kind == SVK_UPGRADE ? svk_json_read_upgrade(pass, scanner, node, root, version_key)
                                     : svk_json_read_save(pass, scanner, node, root, version_key);
}
