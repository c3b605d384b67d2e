/* Loading every save in a folder, with every area, into nowhere. */
#include "contract/findings.h"
#include "slot/paths.h"
#include "state/area_set.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct svk_rehearsal {
    savekit *kit;
    svk_findings findings;
    svk_buffer names; /* char *, in `texts` */
    svk_arena texts;
    bool failed;
    const char *file; /* The one that is being loaded. */
} svk_rehearsal;

static bool has_ending(const char *name, const char *ending) {
    size_t length = strlen(name);
    return length > strlen(ending) && strcmp(name + length - strlen(ending), ending) == 0;
}

static bool note_past_save(const char *name, void *context) {
    svk_rehearsal *rehearsal = context;
    const svk_env *env = &rehearsal->kit->env;
    if (has_ending(name, ".json") || has_ending(name, ".sav")) {
        char *copy = svk_arena_text(env, &rehearsal->texts, name, strlen(name));
        rehearsal->failed = !copy || !svk_buffer_append(env, &rehearsal->names, &copy, sizeof copy);
    }
    return !rehearsal->failed;
}

static int order_past_saves(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* A save that loads only by skipping, keeping or replacing something has not come through whole. */
static bool loads_whole(svk_model *model, const svk_source *source, svk_staged_visitor *visit,
                        svk_rehearsal *rehearsal, savekit_result *problem) {
    if (!svk_document_rehearse(model, source, visit, rehearsal, problem)) {
        return false;
    }
    if (!problem->incomplete) {
        return true;
    }
    savekit_missing first = problem->missing[0];
    return svk_fail(problem, SAVEKIT_INVALID,
                    "it loads only by leaving out or replacing %s%s\"%s\"; rename that, have a "
                    "step remove it, or check with the mod that has it",
                    first.type, first.type[0] ? " " : "", first.name);
}

static void rehearse_area(svk_rehearsal *rehearsal, const svk_area *area) {
    svk_model *model = svk_model_of_area_type(&rehearsal->kit->model, area->type);
    savekit_result problem = {0};
    svk_source source = svk_memory_source(area->bytes, area->size);
    if (!model) {
        svk_set_failure(&problem, SAVEKIT_INVALID, "the kit has no area type \"%s\"", area->type);
    } else if (loads_whole(model, &source, NULL, rehearsal, &problem)) {
        return;
    }
    char subject[sizeof problem.message];
    (void)snprintf(subject, sizeof subject, "%s: area %s", rehearsal->file, area->name);
    svk_result_end(&problem, subject);
    svk_findings_add(&rehearsal->findings, &problem, 0);
}

static void rehearse_areas(const void *state, void *context) {
    svk_rehearsal *rehearsal = context;
    const svk_new_game *places = &rehearsal->kit->model.new_game;
    for (size_t i = 0; i < svk_root_part_count(places); i++) {
        svk_root_part place = svk_root_part_at(places, i);
        if (place.field->node->kind != SVK_AREAS) {
            continue;
        }
        const svk_area_set *set = svk_areas_at((const char *)state + place.offset);
        for (size_t j = 0; j < svk_area_count(set); j++) {
            rehearse_area(rehearsal, svk_area_at(set, j));
        }
    }
}

static void rehearse_file(svk_rehearsal *rehearsal, const svk_folder *folder, const char *name) {
    savekit_result problem = {0};
    svk_reader reader;
    rehearsal->file = name;
    if (!svk_reader_open(&reader, folder, name, &problem) ||
        !loads_whole(&rehearsal->kit->model, &reader.source, rehearse_areas, rehearsal, &problem)) {
        svk_result_end(&problem, name);
        svk_findings_add(&rehearsal->findings, &problem, 0);
    }
    svk_reader_close(&reader);
}

static bool rehearse_folder(svk_rehearsal *rehearsal, const char *path, savekit_result *result) {
    svk_folder folder = {svk_system_files(), path};
    if (!svk_folder_list(&folder, note_past_save, rehearsal, result)) {
        return false;
    }
    if (rehearsal->failed) {
        return svk_no_memory(result);
    }
    char **names = (char **)(void *)rehearsal->names.data;
    size_t count = rehearsal->names.size / sizeof *names;
    if (!count) {
        return svk_fail(result, SAVEKIT_EMPTY, "there is no *.json or *.sav file in such a folder");
    }
    qsort(names, count, sizeof *names, order_past_saves);
    for (size_t i = 0; i < count; i++) {
        rehearse_file(rehearsal, &folder, names[i]);
    }
    return true;
}

savekit_status savekit_check_saves(savekit *kit, const char *folder, savekit_reporter *report,
                                   void *user, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    svk_rehearsal rehearsal = {.kit = kit,
                               .findings = {.report = report, .user = user, .result = result}};
    if (!svk_can_check(kit, folder, result)) {
        return svk_findings_abandon(&rehearsal.findings, folder);
    }
    bool done = rehearse_folder(&rehearsal, folder, result);
    svk_buffer_free(&kit->env, &rehearsal.names);
    svk_arena_free(&kit->env, &rehearsal.texts);
    return done ? svk_findings_end(&rehearsal.findings)
                : svk_findings_abandon(&rehearsal.findings, folder);
}
