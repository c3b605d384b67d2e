/* The window of a game in a web page: the canvas of page.html. */
#include "window.h"

#include <emscripten.h>
#include <emscripten/html5.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEFT, RIGHT, UP, DOWN, ARROW_COUNT };
enum { QUEUE_SIZE = 16 };

typedef struct {
    Frame *frame;
    void *game;
    Canvas canvas;
    double frame_began;
    bool held[ARROW_COUNT];
    Press queue[QUEUE_SIZE];
    unsigned queued, taken;
} Page;

/* clang-format off */
EM_JS(void, show_pixels, (const Color *pixels, int width, int height), {
    const context = Module['canvas'].getContext('2d');
    const image = context.createImageData(width, height);
    for (let i = 0; i < width * height; i++) {
        const color = HEAPU32[pixels / 4 + i];
        image.data[4 * i] = color >> 16 & 255;
        image.data[4 * i + 1] = color >> 8 & 255;
        image.data[4 * i + 2] = color & 255;
        image.data[4 * i + 3] = 255;
    }
    context.putImageData(image, 0, 0);
})
/* clang-format on */

static Press press_of(const char *code) {
    static const char *const codes[] = {
        [PRESS_UP] = "ArrowUp",    [PRESS_DOWN] = "ArrowDown", [PRESS_ENTER] = "Enter",
        [PRESS_ESCAPE] = "Escape", [PRESS_SPACE] = "Space",    [PRESS_1] = "Digit1",
        [PRESS_2] = "Digit2",      [PRESS_3] = "Digit3",       [PRESS_F5] = "F5",
        [PRESS_F9] = "F9",         [PRESS_B] = "KeyB",         [PRESS_L] = "KeyL",
        [PRESS_N] = "KeyN",        [PRESS_C] = "KeyC",
    };
    for (size_t press = 0; press < sizeof codes / sizeof codes[0]; press++) {
        if (codes[press] && strcmp(codes[press], code) == 0) {
            return (Press)press;
        }
    }
    return PRESS_NONE;
}

/* Returns whether the game took the key, so that F5 saves instead of reloading the page. */
static EM_BOOL on_key(int type, const EmscriptenKeyboardEvent *key, void *user) {
    static const char *const arrows[] = {"ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"};
    Page *page = user;
    bool down = type == EMSCRIPTEN_EVENT_KEYDOWN;
    if (down && (key->ctrlKey || key->metaKey || key->altKey)) {
        return false;
    }
    Press press = press_of(key->code);
    if (down && press != PRESS_NONE && !key->repeat && page->queued - page->taken < QUEUE_SIZE) {
        page->queue[page->queued++ % QUEUE_SIZE] = press;
    }
    for (int arrow = 0; arrow < ARROW_COUNT; arrow++) {
        if (strcmp(arrows[arrow], key->code) == 0) {
            page->held[arrow] = down;
            return true;
        }
    }
    return press != PRESS_NONE;
}

static EM_BOOL on_blur(int type, const EmscriptenFocusEvent *event, void *user) {
    (void)type;
    (void)event;
    Page *page = user;
    memset(page->held, 0, sizeof page->held);
    return false;
}

static void on_frame(void *user) {
    Page *page = user;
    double now = emscripten_get_now();
    Input input = {
        .seconds = (float)fmin((now - page->frame_began) / 1000, 0.1),
        .dx = page->held[RIGHT] - page->held[LEFT],
        .dy = page->held[DOWN] - page->held[UP],
        .press = page->taken != page->queued ? page->queue[page->taken++ % QUEUE_SIZE] : PRESS_NONE,
    };
    page->frame_began = now;
    page->frame(page->game, input, &page->canvas);
    show_pixels(page->canvas.pixels, page->canvas.width, page->canvas.height);
}

bool window_run(const char *title, int width, int height, Frame *frame, void *game) {
    static Page page;
    Color *pixels = calloc((size_t)width * (size_t)height, sizeof *pixels);
    if (!pixels) {
        fputs("cannot open a window: out of memory\n", stderr);
        return false;
    }
    page = (Page){frame, game, {pixels, width, height}, emscripten_get_now()};
    emscripten_set_window_title(title);
    emscripten_set_canvas_element_size("#canvas", width, height);
    emscripten_set_keydown_callback(EMSCRIPTEN_EVENT_TARGET_WINDOW, &page, false, on_key);
    emscripten_set_keyup_callback(EMSCRIPTEN_EVENT_TARGET_WINDOW, &page, false, on_key);
    emscripten_set_blur_callback(EMSCRIPTEN_EVENT_TARGET_WINDOW, &page, false, on_blur);
    emscripten_set_main_loop_arg(on_frame, &page, 0, true);
    return true;
}
