#include "faults/session.h"

#include <errno.h>
#include <stdio.h>

void session_start(session *s, setting where, const disk *d) {
    machine_start(d);
    *s = (session){.setting = where,
                   .storage = machine_storage(where.ground != GROUND_TWO_COPIES),
                   .config = game_config(SAVES_FOLDER, where.format),
                   .length = 300};
    s->config.allocator = counted_allocator(&s->heap);
    count_jansson(&s->heap);
    machine.link_error = where.ground == GROUND_NO_LINKS ? EPERM : 0;
    if (where.ground >= GROUND_STORAGE) {
        disk_make_folders(machine.disk);
        s->config.storage = &s->storage;
    }
    session_reopen(s);
}

void session_reopen(session *s) {
    assert_int_equal(savekit_close(s->kit), SAVEKIT_OK);
    machine.disk->seconds++;
    s->kit = game_open(&s->config, &s->result);
    assert_non_null(s->kit);
}

disk *session_end(session *s) {
    assert_int_equal(savekit_close(s->kit), SAVEKIT_OK);
    assert_int_equal(s->heap.blocks, 0);
    count_jansson(NULL);
    return machine_stop();
}

void session_save(session *s, const char *slot, int first, int last) {
    for (int score = first; score <= last; score++) {
        assert_int_equal(game_save(s->kit, slot, score, s->length, &s->result), DONE);
    }
}

disk_path session_file(const session *s, const char *suffix) {
    disk_path name;
    (void)snprintf(name.text, sizeof name.text, "a.%s%s",
                   s->config.format == SAVEKIT_JSON ? "json" : "sav", suffix);
    return name;
}

void session_flip_bit(session *s, const char *suffix) {
    disk_path name = session_file(s, suffix);
    const disk_node *file = disk_file(machine.disk, name.text);
    assert_non_null(file);
    char *bytes = must_copy(file->data, file->size);
    bytes[file->size / 2] ^= 1;
    disk_put(machine.disk, name.text, bytes, file->size);
    free(bytes);
}

size_t disk_set_add(disk_set *set, const disk *d, bool *added) {
    if (!set->marks) {
        set->marks = must_allocate(DISK_SET_ROOM, sizeof *set->marks);
    }
    uint64_t mark = disk_fingerprint(d);
    size_t at = mark % DISK_SET_ROOM;
    while (set->marks[at] && set->marks[at] != mark) {
        at = (at + 1) % DISK_SET_ROOM;
    }
    *added = !set->marks[at];
    set->marks[at] = mark;
    set->count += *added;
    assert_true(set->count < DISK_SET_ROOM);
    return at;
}

static view look_at(setting where, const disk *d) {
    session s;
    session_start(&s, where, d);
    view seen = {{game_load(s.kit, "a", &s.result), game_load(s.kit, "b", &s.result)},
                 .rescue = FAILED(EMPTY)};
    savekit_entries list;
    assert_ok(savekit_list_backups(s.kit, NULL, &list, &s.result), &s.result);
    for (size_t i = 0; i < list.count; i++) {
        const savekit_entry *entry = &list.entries[i];
        if (entry->role == SAVEKIT_ROLE_RESCUE) {
            seen.rescue = game_load_rescue(s.kit, entry->slot, &s.result);
        } else if (entry->status == SAVEKIT_OK) {
            outcome score = game_load_backup(s.kit, entry->slot, entry->file, &s.result);
            /* Only JSON that is reported as edited may be other than it was saved. */
            assert_true(score != GARBLED || s.result.edited);
            seen.backups |= score > 0 && score != GARBLED ? (uint64_t)1 << score : 0;
        }
    }
    savekit_free(s.kit, list.entries);
    disk_free(session_end(&s));
    return seen;
}

/* Most faults leave one of a few disks. */
static disk_set viewed;
static view *views;

view view_of(setting where, const disk *d) {
    bool added = false;
    size_t at = disk_set_add(&viewed, d, &added);
    views = views ? views : must_allocate(DISK_SET_ROOM, sizeof *views);
    if (added) {
        views[at] = look_at(where, d);
    }
    return views[at];
}

void forget_views(void) {
    free(viewed.marks);
    free(views);
    viewed = (disk_set){0};
    views = NULL;
}
