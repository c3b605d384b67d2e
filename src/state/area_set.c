#include "state/area_set.h"

#include "text/printer.h"

static svk_area *probe_areas(const svk_area_set *set, const char *name, svk_probe *probe) {
    *probe = svk_index_probe(&set->index, svk_hash(&set->env, name, strlen(name)));
    for (size_t item = 0; svk_index_next(&set->index, probe, &item);) {
        if (strcmp(svk_area_at(set, item)->name, name) == 0) {
            return svk_area_at(set, item);
        }
    }
    return NULL;
}

svk_area *svk_area_find(const svk_area_set *set, const char *name) {
    svk_probe probe;
    return set ? probe_areas(set, name, &probe) : NULL;
}

static void index_area(svk_area_set *set, size_t item) {
    svk_probe probe;
    if (!probe_areas(set, svk_area_at(set, item)->name, &probe)) {
        svk_index_add(&set->index, &probe, item);
    }
}

static void reindex_areas(svk_area_set *set) {
    memset(set->index.buckets, 0, (set->index.mask + 1) * sizeof(svk_bucket));
    set->index.count = 0;
    for (size_t i = 0; i < svk_area_count(set); i++) {
        index_area(set, i);
    }
}

svk_area *svk_area_add(const svk_env *env, void *at, svk_text name) {
    svk_area_set *set = svk_areas_at(at);
    if (!set) {
        set = svk_allocate_zeroed(env, 1, sizeof *set);
        if (!set) {
            return NULL;
        }
        set->env = *env;
        svk_store_pointer(at, set);
    }
    svk_area area = {.name = svk_copy_text(env, name.data, name.length)};
    if (!area.name || !svk_index_reserve(env, &set->index, 1) ||
        !svk_buffer_append(env, &set->areas, &area, sizeof area)) {
        svk_free(env, area.name);
        return NULL;
    }
    index_area(set, svk_area_count(set) - 1);
    return svk_area_at(set, svk_area_count(set) - 1);
}

static void free_area(const svk_env *env, svk_area *area) {
    svk_free(env, area->name);
    svk_free(env, area->type);
    svk_free(env, area->bytes);
}

void svk_area_remove(svk_area_set *set, svk_area *area) {
    set->bound = set->bound == area->name ? NULL : set->bound;
    free_area(&set->env, area);
    set->areas.size -= sizeof *area;
    memmove(area, area + 1, (size_t)(set->areas.data + set->areas.size - (char *)area));
    reindex_areas(set);
}

bool svk_area_rename(svk_area_set *set, svk_area *area, const char *name) {
    char *copy = svk_copy_text(&set->env, name, strlen(name));
    if (!copy) {
        return false;
    }
    set->bound = set->bound == area->name ? copy : set->bound;
    svk_free(&set->env, area->name);
    area->name = copy;
    reindex_areas(set);
    return true;
}

void svk_areas_free(const svk_env *env, void *at) {
    svk_area_set *set = svk_areas_at(at);
    if (!set) {
        return;
    }
    for (size_t i = 0; i < svk_area_count(set); i++) {
        free_area(env, svk_area_at(set, i));
    }
    svk_buffer_free(env, &set->areas);
    svk_index_free(env, &set->index);
    svk_free(env, set);
    svk_store_pointer(at, NULL);
}

static bool admit_label(svk_pass *pass, svk_text label) {
    if (memchr(label.data, 0, label.length)) {
        return svk_invalid(pass, "the name or type of an area holds a NUL");
    }
    return svk_charge(pass, label.length, 1);
}

svk_area *svk_put_area(svk_pass *pass, char *at, svk_text name) {
    if (!admit_label(pass, name) || !svk_charge(pass, 1, SVK_AREA_COST)) {
        return NULL;
    }
    svk_area *area = svk_area_add(svk_env_for_areas(pass), at, name);
    if (!area) {
        (void)svk_no_memory(pass->result);
        return NULL;
    }
    svk_area_set *set = svk_areas_at(at);
    area->rescued = pass->mode.relaxed;
    area->from_file = true;
    if (set->index.count < svk_area_count(set)) {
        svk_set_repeated_key(pass->result, SAVEKIT_DAMAGED, name);
        return NULL;
    }
    return area;
}

bool svk_put_area_type(svk_pass *pass, svk_area *area, svk_text type) {
    if (!admit_label(pass, type)) {
        return false;
    }
    area->type = svk_copy_text(svk_env_for_areas(pass), type.data, type.length);
    if (!area->type) {
        return svk_no_memory(pass->result);
    }
    return true;
}

char *svk_put_area_bytes(svk_pass *pass, svk_area *area, savekit_format format, uint64_t size) {
    if (!svk_charge(pass, size, 1)) {
        return NULL;
    }
    area->format = format;
    area->size = (size_t)size;
    area->bytes = svk_allocate(svk_env_for_areas(pass), area->size);
    if (!area->bytes) {
        (void)svk_no_memory(pass->result);
    }
    return area->bytes;
}

bool svk_put_area_json(svk_pass *pass, svk_area *area, svk_text text) {
    char *bytes = svk_put_area_bytes(pass, area, SAVEKIT_JSON, text.length);
    return bytes && memcpy(bytes, text.data, text.length);
}

static bool rewrite_area(svk_pass *pass, svk_area *area) {
    svk_printer printer;
    svk_text text;
    bool opened = svk_printer_open(&printer, pass->env, NULL, pass->result);
    printer.indent = SVK_AREA_INDENT;
    bool rewritten = opened && svk_print_json(&printer, (svk_text){area->bytes, area->size}) &&
                     svk_printer_take(&printer, &text);
    if (rewritten) {
        svk_free(svk_env_for_areas(pass), area->bytes);
        area->bytes = NULL;
        pass->memory -= area->size;
        rewritten = svk_put_area_json(pass, area, text);
    }
    svk_printer_close(&printer);
    return rewritten;
}

bool svk_check_area_json(svk_pass *pass, svk_area *area, bool tidy) {
    svk_source source = svk_memory_source(area->bytes, area->size);
    svk_scanner scanner;
    bool scanned =
        svk_scanner_open(&scanner, pass->env, &source, pass->result) && svk_scan_skip(&scanner);
    uint64_t end = svk_scan_offset(&scanner);
    svk_scanner_close(&scanner);
    if (!scanned) {
        pass->result->line = pass->result->column = 0; /* They would be taken for the file's. */
        return false;
    }
    if (area->bytes[0] != '{' || end != area->size) {
        return svk_fail(pass->result, SAVEKIT_DAMAGED, "the area is not one JSON object");
    }
    return !(tidy && scanner.lenient) || rewrite_area(pass, area);
}

bool svk_charge_area(svk_pass *pass, const svk_area *area) {
    return svk_charge(
        pass, (uint64_t)SVK_AREA_COST + strlen(area->name) + strlen(area->type) + area->size, 1);
}
