#include "faults/machine.h"

#include "support/random.h"

#include <errno.h>

machine_state machine;

void machine_start(const disk *d) {
    machine = (machine_state){.disk = disk_copy(d)};
    machine.disk->seconds += 60;
}

disk *machine_stop(void) {
    assert_int_equal(machine.open_count, 0);
    return machine.disk;
}

void machine_record(void) {
    size_t count = machine.moment_count;
    if (machine.recording &&
        (!count || machine.moments[count - 1]->revision != machine.disk->revision)) {
        assert_true(count < COUNT_OF(machine.moments));
        machine.moments[machine.moment_count++] = disk_copy(machine.disk);
    }
}

const fault_kind *machine_enter(const char *name, unsigned traits) {
    machine_record();
    size_t number = machine.call_count++;
    if (number < COUNT_OF(machine.calls)) {
        machine.calls[number] = (machine_call){name, traits};
    }
    const fault_kind *fault = machine.fault;
    bool due =
        fault && (fault->persistent ? number >= machine.fault_at : number == machine.fault_at);
    return due && (traits & fault->traits) == fault->traits ? fault : NULL;
}

/* ---- Custom storage: each change is safe once its call returns. ---- */

static savekit_status status_of(const fault_kind *fault) {
    return !fault                   ? SAVEKIT_OK
           : fault->error == ENOSPC ? SAVEKIT_NO_SPACE
           : fault->error == ENOMEM ? SAVEKIT_NO_MEMORY
                                    : SAVEKIT_IO;
}

/* Starts a call on a file that must exist. */
static savekit_status reach_file(const char *call, const char *name, disk_node **file) {
    savekit_status status = status_of(machine_enter(call, 0));
    *file = disk_file(machine.disk, name);
    return status || *file ? status : SAVEKIT_EMPTY;
}

static savekit_status measure_stored(const char *name, uint64_t *size, void *user) {
    (void)user;
    disk_node *file = NULL;
    savekit_status status = reach_file("measure", name, &file);
    *size = status ? 0 : file->size;
    return status;
}

static savekit_status read_stored(const char *name, uint64_t offset, void *data, size_t size,
                                  void *user) {
    (void)user;
    disk_node *file = NULL;
    savekit_status status = reach_file("read", name, &file);
    if (!status) {
        assert_true(offset + size <= file->size);
        memcpy(data, file->data + offset, size);
    }
    return status;
}

static savekit_status write_stored(const char *name, const void *data, size_t size, void *user) {
    (void)user;
    const fault_kind *fault = machine_enter("write", CALL_TAKES_SPACE | CALL_OVERWRITES);
    if (!fault || fault->thirds) {
        disk *d = machine.disk;
        disk_path path = disk_save_path(name);
        int node = disk_add_node(d, false);
        d->nodes[node].former = disk_find(d, path.text);
        disk_change_names(d, "", path.text, node);
        disk_settle(d);
        disk_append(d, node, data, fault ? size * fault->thirds / 3 : size);
        machine_record();
        disk_settle(d);
    }
    return status_of(fault);
}

static savekit_status list_stored(savekit_name_visitor *visit, void *context, void *user) {
    (void)user;
    savekit_status status = status_of(machine_enter("list", 0));
    const disk_names *names = &machine.disk->visible;
    for (size_t i = 0; !status && i < names->count; i++) {
        const char *path = names->entries[i].path.text;
        if (strlen(path) > strlen(SAVES_FOLDER) && !visit(path + sizeof SAVES_FOLDER, context)) {
            break;
        }
    }
    return status;
}

/* With no `to`, it removes the file. */
static savekit_status rename_stored(const char *from, const char *to, void *user) {
    (void)user;
    disk_node *file = NULL;
    savekit_status status = reach_file(to ? "rename" : "remove", from, &file);
    if (!status) {
        disk_path target = to ? disk_save_path(to) : (disk_path){""};
        disk_change_names(machine.disk, disk_save_path(from).text, target.text,
                          (int)(file - machine.disk->nodes));
        disk_settle(machine.disk);
    }
    return status;
}

static savekit_status remove_stored(const char *name, void *user) {
    return rename_stored(name, NULL, user);
}

savekit_storage machine_storage(bool can_rename) {
    return (savekit_storage){.measure = measure_stored,
                             .read = read_stored,
                             .write = write_stored,
                             .list = list_stored,
                             .remove = remove_stored,
                             .rename = can_rename ? rename_stored : NULL};
}
