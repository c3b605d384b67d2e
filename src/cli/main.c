/* The savekit command: its arguments and its help. */
#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

typedef struct command {
    const char *name, *operands, *summary;
    int least, most; /* Operands. */
    int inputs;      /* How many of the operands are files to read. */
    outcome (*run)(const invocation *call);
} command;

static const command commands[] = {
    {"show", "FILE [PATH]", "Print a save, or one part of it, as JSON.", 1, 2, 1, run_show},
    {"info", "FILE", "Print the header, and which fields and areas take the space.", 1, 1, 1,
     run_info},
    {"verify", "FILE... [--schema FILE]",
     "Check that saves are whole and fit a schema, and say what is wrong and where.", 1, INT_MAX,
     INT_MAX, run_verify},
    {"salvage", "IN OUT [--schema FILE] [--version N]",
     "Write all that is intact in a damaged save as JSON, and say what is missing.", 2, 2, 1,
     run_salvage},
    {"list", "DIR", "List a folder's slots, backups and kept files.", 1, 1, 0, run_list},
    {"restore", "DIR SLOT [FILE]",
     "Make a file that list names, or the newest good backup, the slot's save.", 2, 3, 0,
     run_restore},
    {"diff", "A B [--id KEY]", "Print a line for each change, matching records by id.", 2, 2, 2,
     run_diff},
    {"convert", "IN OUT [--like FILE | --schema FILE]",
     "Turn binary into JSON, or JSON into binary like another save or a schema.", 2, 2, 1,
     run_convert},
    {"check", "OLD NEW", "Compare two exported schemas for changes that break saves.", 2, 2, 2,
     run_check},
};

static void print_help(const command *only) {
    if (!only) {
        puts("Usage: savekit COMMAND [ARGUMENTS]\n"
             "Look into, compare and repair a game's saves, without the game.\n");
    }
    for (size_t i = 0; i < SVK_COUNT(commands); i++) {
        if (!only || only == &commands[i]) {
            printf("%s savekit %s %s\n      %s\n", only ? "Usage:" : " ", commands[i].name,
                   commands[i].operands, commands[i].summary);
        }
    }
    puts("\nA file named - is standard input or output. A PATH looks like hero.bag[2].name\n"
         "or actors[id=7]. The exit status is 0 for success; 1 if diff, verify or check\n"
         "found something, or salvage lost something; and 2 for any other trouble.\n"
         "For a very large save, --limit-factor N makes the limits N times as high.\n"
         "See also --version, and savekit(1).");
}

static outcome misuse(const char *fault, const char *argument) {
    savekit_result result = {0};
    svk_excerpt excerpt;
    svk_set_failure(&result, SAVEKIT_MISUSE, "%s%s; try savekit --help", fault,
                    svk_quote(&excerpt, argument, strlen(argument)));
    return complain(&result, NULL);
}

static bool is_help(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

/* Where the value of the option that `argument` starts with goes, or NULL. */
static const char **option_value(const command *chosen, invocation *call, const char *argument) {
    svk_text name = {argument, strcspn(argument, "=")};
    if (svk_text_is(name, "--limit-factor")) {
        return &call->limit_factor;
    }
    if (chosen->run == run_convert && svk_text_is(name, "--like")) {
        return &call->like;
    }
    bool takes_schema =
        chosen->run == run_convert || chosen->run == run_verify || chosen->run == run_salvage;
    if (takes_schema && svk_text_is(name, "--schema")) {
        return &call->schema;
    }
    if (chosen->run == run_salvage && svk_text_is(name, "--version")) {
        return &call->version;
    }
    return chosen->run == run_diff && svk_text_is(name, "--id") ? &call->id : NULL;
}

static outcome run_checked(const command *chosen, const invocation *call) {
    if (call->count < chosen->least || call->count > chosen->most) {
        savekit_result result = {0};
        svk_set_failure(&result, SAVEKIT_MISUSE, "usage: savekit %s %s", chosen->name,
                        chosen->operands);
        return complain(&result, NULL);
    }
    if (call->like && call->schema) {
        return misuse("give --like or --schema, not both", "");
    }
    int piped = is_standard_stream(call->like) + is_standard_stream(call->schema);
    for (int i = 0; i < call->count && i < chosen->inputs; i++) {
        piped += is_standard_stream(call->operands[i]);
    }
    if (piped > 1) {
        return misuse("standard input can be read only once", "");
    }
    return chosen->run(call);
}

/* Never zero, and never past `most`. */
static uint64_t scaled(uint64_t limit, double factor, uint64_t most) {
    double product = (double)limit * factor;
    return product < (double)most ? (uint64_t)product + 1 : most;
}

/* The depth stays, since it guards the stack. False if `text` is not a positive number. */
static bool scale_limits(svk_env *env, const char *text) {
    char *end = NULL;
    double factor = strtod(text, &end);
    if (*end || !(factor > 0)) {
        return false;
    }
    savekit_limits *limits = &env->limits;
    limits->file_size = scaled(limits->file_size, factor, UINT64_MAX / 2);
    limits->memory = scaled(limits->memory, factor, SIZE_MAX / 2);
    limits->count = (uint32_t)scaled(limits->count, factor, UINT32_MAX);
    env->work_limit = scaled(env->work_limit, factor, UINT64_MAX / 2);
    return true;
}

/* Gathers the operands at the front of `arguments`. */
static outcome run_command(const command *chosen, int count, char **arguments) {
    svk_env env;
    svk_env_init(&env, NULL);
    invocation call = {.env = &env, .operands = arguments};
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        char *argument = arguments[i];
        const char **value = option_value(chosen, &call, argument);
        const char *equals = strchr(argument, '=');
        if (options_ended || argument[0] != '-' || !argument[1]) {
            arguments[call.count++] = argument;
        } else if (strcmp(argument, "--") == 0) {
            options_ended = true;
        } else if (is_help(argument)) {
            print_help(chosen);
            return OUTCOME_FINE;
        } else if (!value) {
            return misuse("unknown option ", argument);
        } else if (!equals && i + 1 == count) {
            return misuse("a value must follow ", argument);
        } else {
            *value = equals ? equals + 1 : arguments[++i];
        }
    }
    if (call.limit_factor && !scale_limits(&env, call.limit_factor)) {
        return misuse("--limit-factor needs a number above 0, not ", call.limit_factor);
    }
    svk_budget budget = svk_budget_for(&env, 0);
    env.budget = &budget;
    return run_checked(chosen, &call);
}

static outcome dispatch(int count, char **arguments) {
    if (count < 2) {
        return misuse("no command was given", "");
    }
    if (is_help(arguments[1]) || strcmp(arguments[1], "help") == 0) {
        print_help(NULL);
        return OUTCOME_FINE;
    }
    if (strcmp(arguments[1], "--version") == 0) {
        puts("savekit " RELEASE);
        return OUTCOME_FINE;
    }
    for (size_t i = 0; i < SVK_COUNT(commands); i++) {
        if (strcmp(arguments[1], commands[i].name) == 0) {
            return run_command(&commands[i], count - 2, arguments + 2);
        }
    }
    return misuse("unknown command ", arguments[1]);
}

int main(int count, char **arguments) {
    savekit_result result = {0};
    if (!console_start(&count, &arguments)) {
        (void)svk_no_memory(&result);
        return (int)complain(&result, NULL);
    }
    outcome ended = dispatch(count, arguments);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ended != OUTCOME_TROUBLE) {
        svk_set_failure(&result, SAVEKIT_IO, "cannot write the output: %s", strerror(errno));
        ended = complain(&result, NULL);
    }
    return (int)ended;
}
