/* Finding a SAVEKIT_WAS that has gone away with its row.
 *
 * A release's former keys say what older saves have. So one of its samples, given such a key and
 * that older version, must load to the same state as it does with the release's own key. The steps
 * between the two versions are left out, since the sample already has the release's shape. */
#include "contract/trial.h"

#include "contract/changes.h"

#include <stdio.h>

/* A key or a name that ended with some version. */
typedef struct former_word {
    const char *type;
    svk_text old, now;
    bool is_name;
} former_word;

/* Which former words to give a plan in place of its current ones. */
typedef struct respelling {
    int version;      /* Those that ended with this version. */
    size_t only;      /* The position among those of the one to give, or SVK_NONE for all. */
    size_t count;     /* Set to how many there are. */
    former_word word; /* Set to the last that was given. */
} respelling;

static void respell_word(respelling *r, former_word word, svk_text *text) {
    if (r->only == r->count++ || r->only == SVK_NONE) {
        r->word = word;
        *text = word.old;
    }
}

static void respell_words(respelling *r, svk_plan *plan) {
    r->count = 0;
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        for (size_t j = 0; j < node->field_count; j++) {
            svk_field *field = &node->fields[j];
            svk_text now = field->key;
            for (size_t k = 0; k < field->former_count; k++) {
                if (field->former[k].until == r->version) {
                    respell_word(r,
                                 (former_word){node->type_name, field->former[k].text, now, false},
                                 &field->key);
                }
            }
        }
    }
    for (svk_names *names = plan->names; names; names = names->next) {
        for (size_t i = names->count; i < names->total; i++) {
            svk_text *now =
                &names->rows[svk_name_by_value(plan->env, names, names->rows[i].value)].text;
            if (names->rows[i].until == r->version) {
                respell_word(r, (former_word){names->type_name, names->rows[i].text, *now, true},
                             now);
            }
        }
    }
}

typedef enum respelled_fate {
    RESPELLED_SAME,
    RESPELLED_DIFFERS,
    RESPELLED_UNKNOWN /* The sample does not load as it is, or not alike twice. */
} respelled_fate;

static respelled_fate compare_spellings(svk_trial *trial, const svk_model *respelled,
                                        svk_recipe recipe, int first_version) {
    svk_watcher watcher = {.clamps = true, .first_version = first_version};
    svk_sample_load usual = {.release = &trial->release,
                             .recipe = recipe,
                             .format = SAVEKIT_BINARY,
                             .watcher = &watcher,
                             .wants_state = true};
    svk_sample_load again = usual;
    svk_sample_load old = usual;
    old.release = respelled;
    respelled_fate fate = RESPELLED_UNKNOWN;
    svk_sample_fate old_fate = svk_load_sample(trial, &usual) == SVK_SAMPLE_LOADS
                                   ? svk_load_sample(trial, &old)
                                   : SVK_SAMPLE_UNFIT;
    if (old_fate == SVK_SAMPLE_LOADS && svk_same_state(&usual, &old)) {
        fate = RESPELLED_SAME;
    } else if (old_fate != SVK_SAMPLE_UNFIT && svk_load_sample(trial, &again) == SVK_SAMPLE_LOADS &&
               svk_same_state(&usual, &again)) {
        fate = RESPELLED_DIFFERS;
    }
    svk_buffer_free(trial->model->env, &usual.state);
    svk_buffer_free(trial->model->env, &again.state);
    svk_buffer_free(trial->model->env, &old.state);
    return fate;
}

/* Whether a sample with the former words loads to another state than one with the release's own.
 * If so it is tried again with the earlier steps too, since one of those may rename them. */
static bool are_forgotten(svk_trial *trial, respelling *r) {
    savekit_result result = {0};
    svk_model respelled;
    bool forgotten = false;
    if (svk_release_open(&respelled, trial->exported, trial->area_type, trial->index, &result)) {
        respell_words(r, &respelled.plan);
    } else {
        trial->failed = true;
    }
    for (size_t i = 0; r->count && i < trial->coverage.rounds && !forgotten && !trial->failed;
         i++) {
        svk_recipe recipe = {.version = r->version, .round = i};
        forgotten = compare_spellings(trial, &respelled, recipe, trial->release.steps.version) ==
                        RESPELLED_DIFFERS &&
                    compare_spellings(trial, &respelled, recipe, 0) != RESPELLED_SAME;
    }
    svk_model_close(&respelled);
    return forgotten;
}

/* Whether today's tables say that the word ended before the version that was tried. Release 1.0 did
 * not export when a word ended, so that version may have been a wrong guess. */
static bool ended_earlier(const svk_plan *plan, const respelling *r) {
    for (const svk_names *names = plan->names; names; names = names->next) {
        size_t row = svk_match_name(plan->env, names, r->word.old);
        if (row != SVK_NONE && row >= names->count && names->rows[row].until < r->version) {
            return true;
        }
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        size_t field = svk_field_with_key(plan->env, node, r->word.old);
        for (size_t j = 0; field != SVK_NONE && j < node->fields[field].former_count; j++) {
            const svk_name *former = &node->fields[field].former[j];
            if (svk_text_equal(former->text, r->word.old) && former->until < r->version) {
                return true;
            }
        }
    }
    return false;
}

static void report_forgotten(svk_trial *trial, const respelling *r) {
    const former_word *word = &r->word;
    char path[sizeof trial->findings->result->path];
    (void)snprintf(path, sizeof path, "%s.%s", word->type, word->now.data);
    svk_trial_report(
        trial, SVK_WEIGHT_FORGOTTEN, path,
        "version %d has this as \"%s\", and no %s says so any more, so later steps and "
        "tables miss it; add savekit_register_move(kit, %d, SAVEKIT_TYPE(%s), \"%s\", "
        "\"%s\")",
        r->version, word->old.data, word->is_name ? "SAVEKIT_NAME_WAS" : "SAVEKIT_WAS", r->version,
        word->type, word->old.data, word->now.data);
}

void svk_try_renames(svk_trial *trial, int oldest) {
    int version = trial->release.steps.version;
    for (respelling r = {.version = oldest}; r.version < version && !trial->failed; r.version++) {
        r.only = SVK_NONE;
        size_t count = are_forgotten(trial, &r) ? r.count : 0;
        for (r.only = 0; r.only < count; r.only++) {
            if (are_forgotten(trial, &r) && !ended_earlier(&trial->today->plan, &r) &&
                !svk_is_declared_before(&trial->model->steps, version, r.word.old)) {
                report_forgotten(trial, &r);
            }
        }
    }
}
