#include "faults/disk.h"

#include "base/checksum.h"
#include "support/random.h"

#include <stdio.h>

disk *disk_copy(const disk *original) {
    if (!original) {
        disk *empty = must_allocate(1, sizeof *empty);
        empty->seconds = 1700000000;
        (void)disk_add_node(empty, true);
        return empty;
    }
    disk *copy = must_copy(original, sizeof *original);
    for (int i = 0; i < copy->node_count; i++) {
        copy->nodes[i].data = must_copy(copy->nodes[i].data, copy->nodes[i].size);
    }
    return copy;
}

void disk_free(disk *d) {
    for (int i = 0; i < d->node_count; i++) {
        free(d->nodes[i].data);
    }
    free(d);
}

static disk_path path_from(const char *text) {
    disk_path path = {""};
    assert_true(strlen(text) < sizeof path.text);
    memcpy(path.text, text, strlen(text));
    return path;
}

disk_path disk_parent(const char *path) {
    disk_path parent = path_from(strchr(path, '/') ? path : "./");
    *strrchr(parent.text, '/') = '\0';
    return parent;
}

disk_path disk_save_path(const char *name) {
    disk_path path = {SAVES_FOLDER "/"};
    assert_true(sizeof SAVES_FOLDER + strlen(name) < sizeof path.text);
    memcpy(path.text + sizeof SAVES_FOLDER, name, strlen(name));
    return path;
}

static size_t position_of(const disk_names *names, const char *path) {
    size_t at = 0;
    while (at < names->count && strcmp(names->entries[at].path.text, path) != 0) {
        at++;
    }
    return at;
}

int disk_find(const disk *d, const char *path) {
    size_t at = position_of(&d->visible, path);
    return at < d->visible.count ? d->visible.entries[at].node : strcmp(path, ".") ? NO_NODE : 0;
}

int disk_add_node(disk *d, bool folder) {
    assert_true(d->node_count < (int)COUNT_OF(d->nodes));
    d->nodes[d->node_count] =
        (disk_node){.data = must_allocate(1, 1), .folder = folder, .former = NO_NODE};
    return d->node_count++;
}

void disk_append(disk *d, int node, const void *data, size_t size) {
    disk_node *file = &d->nodes[node];
    char *longer = realloc(file->data, file->size + size + 1);
    assert_non_null(longer);
    memcpy(longer + file->size, data, size);
    file->data = longer;
    file->size += size;
    file->unsynced = true;
    d->revision++;
}

static void apply_change(disk_names *names, const disk_change *change) {
    size_t at = position_of(names, change->from.text);
    if (at < names->count) {
        names->entries[at] = names->entries[--names->count];
    }
    if (*change->to.text) {
        at = position_of(names, change->to.text);
        assert_true(at < COUNT_OF(names->entries));
        names->count += at == names->count;
        names->entries[at].path = change->to;
        names->entries[at].node = change->node;
    }
}

void disk_change_names(disk *d, const char *from, const char *to, int node) {
    if (d->pending_count == COUNT_OF(d->pending)) {
        apply_change(&d->durable, &d->pending[0]);
        memmove(d->pending, d->pending + 1, --d->pending_count * sizeof *d->pending);
    }
    d->pending[d->pending_count] = (disk_change){path_from(from), path_from(to), node};
    apply_change(&d->visible, &d->pending[d->pending_count++]);
    d->revision++;
}

void disk_sync_file(disk *d, int node) {
    d->nodes[node].unsynced = d->nodes[node].doomed;
    d->revision++;
}

void disk_sync_folder(disk *d, const char *path) {
    size_t left = 0;
    for (size_t i = 0; i < d->pending_count; i++) {
        const disk_change *change = &d->pending[i];
        disk_path parent = disk_parent(*change->to.text ? change->to.text : change->from.text);
        if (strcmp(parent.text, path) == 0) {
            apply_change(&d->durable, change);
        } else {
            memmove(&d->pending[left++], change, sizeof *change);
        }
    }
    d->revision += left != d->pending_count;
    d->pending_count = left;
}

void disk_settle(disk *d) {
    d->durable = d->visible;
    d->pending_count = 0;
    for (int i = 0; i < d->node_count; i++) {
        d->nodes[i].unsynced = d->nodes[i].doomed = false;
    }
    d->revision++;
}

void disk_make_folders(disk *d) {
    for (disk_path path = {SAVES_FOLDER}; disk_find(d, path.text) == NO_NODE;
         path = disk_parent(path.text)) {
        disk_change_names(d, "", path.text, disk_add_node(d, true));
    }
    disk_settle(d);
}

void disk_put(disk *d, const char *name, const void *data, size_t size) {
    int node = disk_add_node(d, false);
    disk_append(d, node, data, size);
    disk_change_names(d, "", disk_save_path(name).text, node);
    disk_make_folders(d);
}

disk_node *disk_file(disk *d, const char *name) {
    int node = disk_find(d, disk_save_path(name).text);
    return node == NO_NODE ? NULL : &d->nodes[node];
}

size_t disk_count_files(const disk *d, const char *part_of_name) {
    size_t count = 0;
    for (size_t i = 0; i < d->visible.count; i++) {
        count += strstr(d->visible.entries[i].path.text, part_of_name) != NULL;
    }
    return count;
}

uint64_t disk_fingerprint(const disk *d) {
    uint64_t sum = 1;
    for (size_t i = 0; i < d->visible.count; i++) {
        const char *path = d->visible.entries[i].path.text;
        const disk_node *node = &d->nodes[d->visible.entries[i].node];
        sum += XXH3_64bits_withSeed(node->data, node->size, XXH3_64bits(path, strlen(path)));
    }
    return sum;
}

/* What becomes of unsynced bytes, in thirds of the file: its length, and the part that keeps what
 * lay there before. */
typedef struct data_fate {
    size_t length, stale_from, stale_to;
} data_fate;

static const data_fate fates[] = {{3, 0, 0}, {0, 0, 0}, {2, 0, 0}, {3, 0, 3},
                                  {3, 0, 1}, {3, 1, 2}, {3, 2, 3}};

static void tear_file(const disk *before, disk_node *file, data_fate fate) {
    const disk_node *former = file->former == NO_NODE ? NULL : &before->nodes[file->former];
    for (size_t at = file->size * fate.stale_from / 3; at < file->size * fate.stale_to / 3; at++) {
        file->data[at] = former && at < former->size ? former->data[at] : '\0';
    }
    file->size = file->size * fate.length / 3;
}

static void drop_orphans(disk *d) {
    for (size_t at = 0; at < d->visible.count;) {
        disk_change removal = {.from = d->visible.entries[at++].path};
        if (disk_find(d, disk_parent(removal.from.text).text) == NO_NODE) {
            apply_change(&d->visible, &removal);
            at = 0;
        }
    }
}

static bool share_a_name(const disk_change *a, const disk_change *b) {
    const char *names[] = {a->from.text, a->to.text};
    bool shared = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        shared = shared || (*names[i] && (strcmp(names[i], b->from.text) == 0 ||
                                          strcmp(names[i], b->to.text) == 0));
    }
    return shared;
}

static void visit_each_fate(const disk *d, const disk_names *names, disk_visitor *visit,
                            void *context) {
    bool torn = true;
    for (size_t i = 0; torn && i < COUNT_OF(fates); i++) {
        disk *after = disk_copy(d);
        after->visible = *names;
        drop_orphans(after);
        torn = false;
        for (size_t at = 0; at < after->visible.count; at++) {
            disk_node *file = &after->nodes[after->visible.entries[at].node];
            if (file->unsynced) {
                tear_file(d, file, fates[i]);
                file->unsynced = false;
                torn = true;
            }
        }
        disk_settle(after);
        visit(after, context);
        disk_free(after);
    }
}

/* Decides the pending changes from `next` on. `lost` has a bit for each earlier one that is lost.
 */
static void visit_each_order(const disk *d, const disk_names *names, size_t next, uint32_t lost,
                             disk_visitor *visit, void *context) {
    if (next == d->pending_count) {
        visit_each_fate(d, names, visit, context);
        return;
    }
    visit_each_order(d, names, next + 1, lost | 1U << next, visit, context);
    for (size_t i = 0; i < next; i++) {
        if (lost >> i & 1 && share_a_name(&d->pending[i], &d->pending[next])) {
            return;
        }
    }
    disk_names changed = *names;
    apply_change(&changed, &d->pending[next]);
    visit_each_order(d, &changed, next + 1, lost, visit, context);
}

void disk_cut_power(const disk *d, disk_visitor *visit, void *context) {
    visit_each_order(d, &d->durable, 0, 0, visit, context);
}
