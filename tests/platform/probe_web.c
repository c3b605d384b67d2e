/* The library's calls, one by one, for web.py to make from a page. Each gives "STATUS: message". */
#include <emscripten.h>
#include <savekit.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int value;
    uint8_t *noise;
    size_t noise_size;
} State;

/* clang-format off */
SAVEKIT_STRUCT(State)
    SAVEKIT_FIELD(value),
    SAVEKIT_BLOB(noise, noise_size),
SAVEKIT_END
/* clang-format on */

static savekit *kit;
static savekit_result result;

static const char *outcome(void) {
    static char text[600];
    snprintf(text, sizeof text, "%s: %s", savekit_status_name(result.status), result.message);
    return text;
}

static void save(const char *slot, int value, size_t noise_size, bool in_background) {
    State state = {value, malloc(noise_size + 1), noise_size};
    for (size_t i = 0; i < noise_size; i++) {
        state.noise[i] = (uint8_t)(rand() >> 8);
    }
    (in_background ? savekit_save_background : savekit_save)(kit, slot, SAVEKIT_FROM(State, &state),
                                                             &result);
    free(state.noise);
}

static void load(const char *slot) {
    State state = {0};
    if (savekit_load(kit, slot, SAVEKIT_INTO(State, &state), &result) == SAVEKIT_OK) {
        snprintf(result.message, sizeof result.message, "%d", state.value);
        savekit_release(kit, SAVEKIT_INTO(State, &state));
    }
}

const char *probe(char call, const char *slot, int value, size_t noise_size);

EMSCRIPTEN_KEEPALIVE const char *probe(char call, const char *slot, int value, size_t noise_size) {
    savekit_config config = SAVEKIT_CONFIG(State, 1, "saves");
    config.format = SAVEKIT_BINARY;
    kit = kit ? kit : savekit_open(&config, &result);
    if (!kit) {
        return outcome();
    }
    if (call == 's' || call == 'b') {
        save(slot, value, noise_size, call == 'b');
    } else if (call == 'l') {
        load(slot);
    } else if (call == 'd') {
        savekit_delete(kit, slot, &result);
    } else if (!savekit_poll(kit, &result)) {
        return "";
    }
    return outcome();
}

/* Leaves in window.loadInMain what a game would get that loads first thing. */
int main(void) {
    char script[700];
    const char *text = probe('l', "slot", 0, 0);
    snprintf(script, sizeof script, "window.loadInMain = `%s`", text);
    emscripten_run_script(script);
    return 0;
}
