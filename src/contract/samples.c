/* From a sample's value to a file in either format. */
#include "contract/samples.h"

#include "contract/changes.h"
#include "document/convert.h"

static bool print_plain_sample(const svk_model *release, int version, const svk_value *root,
                               svk_sink *sink, savekit_result *result) {
    svk_printer printer;
    bool printed = svk_printer_open(&printer, release->env, sink, result);
    if (printed) {
        svk_print_open(&printer, '{', true);
        svk_print_key(&printer, svk_text_of(release->plan.version_key));
        (void)svk_value_print(&(svk_value){SVK_VALUE_WHOLE, .bits = (uint64_t)version}, &printer);
        for (size_t i = 0; i < root->count; i++) {
            svk_print_key(&printer, svk_key_at(root, i));
            (void)svk_value_print(svk_member_at(root, i), &printer);
        }
        svk_print_close(&printer, '}');
        printed = svk_printer_flush(&printer);
    }
    svk_printer_close(&printer);
    return printed;
}

/* Makes up a sample, and writes it as JSON with no header. */
static bool write_plain_sample(const svk_model *release, svk_recipe recipe, svk_coverage *coverage,
                               svk_sink *sink, savekit_result *result) {
    svk_arena arena = {0};
    svk_value root;
    bool written = svk_sample_value(&release->plan, recipe, coverage, &arena, &root)
                       ? print_plain_sample(release, recipe.version, &root, sink, result)
                       : svk_no_memory(result);
    svk_arena_free(release->env, &arena);
    return written;
}

static bool write_binary_sample(const svk_model *release, svk_recipe recipe, svk_coverage *coverage,
                                svk_sink *sink, savekit_result *result) {
    svk_plan plan;
    svk_memory_sink plain = svk_memory_sink_make(release->env);
    bool written = false;
    if (svk_binary_plan_of(release, &plan, result) &&
        write_plain_sample(release, recipe, coverage, &plain.sink, result)) {
        svk_source source = svk_memory_source(plain.buffer.data, plain.buffer.size);
        written = svk_convert_to_binary(&source, &plan, NULL, sink, result);
    }
    svk_buffer_free(release->env, &plain.buffer);
    svk_plan_free(&plan);
    return written;
}

/* It goes by way of binary, which gives it the header and the spelling of a game's own save. */
static bool write_json_sample(const svk_model *release, svk_recipe recipe, svk_coverage *coverage,
                              svk_sink *sink, savekit_result *result) {
    svk_memory_sink binary = svk_memory_sink_make(release->env);
    bool written = false;
    if (write_binary_sample(release, recipe, coverage, &binary.sink, result)) {
        svk_source source = svk_memory_source(binary.buffer.data, binary.buffer.size);
        written = svk_convert_to_json(release->env, &source, sink, result);
    }
    svk_buffer_free(release->env, &binary.buffer);
    return written;
}

bool svk_sample_file(const svk_model *release, svk_recipe recipe, savekit_format format,
                     svk_coverage *coverage, svk_buffer *save, savekit_result *result) {
    svk_memory_sink file = svk_memory_sink_make(release->env);
    bool written = format == SAVEKIT_JSON
                       ? write_json_sample(release, recipe, coverage, &file.sink, result)
                       : write_binary_sample(release, recipe, coverage, &file.sink, result);
    if (!written || !file.sink.write(&file.sink, "", 1, result)) {
        svk_buffer_free(release->env, &file.buffer);
        return false;
    }
    *save = file.buffer;
    save->size--; /* The NUL is not part of the file. */
    return true;
}

/* Gives the plan's keys and names the spelling of an earlier version. */
static void respell_plan(svk_plan *plan, int version) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_node *node = svk_plan_node(plan, i);
        for (size_t j = 0; j < node->field_count; j++) {
            node->fields[j].key = svk_key_in_version(&node->fields[j], version);
        }
    }
    for (svk_names *names = plan->names; names; names = names->next) {
        for (size_t i = 0; i < names->count; i++) {
            names->rows[i].text =
                svk_name_in_version(plan->env, names, names->rows[i].value, version);
        }
    }
}

/* A version that was never exported is known from the next release, if only NULL steps lead there.
 */
static bool describes_version(const svk_model *release, int version) {
    const svk_steps *steps = &release->steps;
    savekit_result unused = {0};
    return svk_are_null_steps(steps, version, steps->version) &&
           svk_steps_reach(steps, version, &unused);
}

bool svk_sample_of_version(const svk_contract *contract, int version, savekit_format format,
                           svk_buffer *save, savekit_result *result) {
    for (size_t i = 0; i < svk_release_count(contract, NULL); i++) {
        svk_model release;
        bool good = svk_release_open(&release, contract, NULL, i, result);
        bool found = good && describes_version(&release, version);
        if (found) {
            respell_plan(&release.plan, version);
            good = svk_sample_file(&release, (svk_recipe){.version = version}, format,
                                   &(svk_coverage){0}, save, result);
        }
        svk_model_close(&release);
        if (found || !good) {
            return good;
        }
    }
    return svk_fail(result, SAVEKIT_EMPTY, "it does not describe version %d", version);
}
