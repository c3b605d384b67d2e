#include "window.h"

#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <stdio.h>

enum { FRAME_MILLISECONDS = 16, LONGEST_FRAME_MILLISECONDS = 100 };

typedef struct {
    SDL_Window *window;
    SDL_Surface *picture;
    Uint32 frame_began;
    bool closed;
} Loop;

static Press press_of(SDL_Keysym key) {
    /* Letters go by their label. The digits go by position, since some layouts need Shift. */
    static const SDL_Keycode labels[] = {
        [PRESS_UP] = SDLK_UP,         [PRESS_DOWN] = SDLK_DOWN,   [PRESS_ENTER] = SDLK_RETURN,
        [PRESS_ESCAPE] = SDLK_ESCAPE, [PRESS_SPACE] = SDLK_SPACE, [PRESS_F5] = SDLK_F5,
        [PRESS_F9] = SDLK_F9,         [PRESS_B] = SDLK_b,         [PRESS_L] = SDLK_l,
        [PRESS_N] = SDLK_n,           [PRESS_C] = SDLK_c,
    };
    if (key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_3) {
        return (Press)(PRESS_1 + (key.scancode - SDL_SCANCODE_1));
    }
    for (size_t press = 0; press < SDL_arraysize(labels); press++) {
        if (labels[press] == key.sym) {
            return (Press)press;
        }
    }
    return PRESS_NONE;
}

static Input read_input(Loop *loop) {
    Input input = {0};
    SDL_Event event;
    /* A second press stays in the queue for the next frame. */
    while (input.press == PRESS_NONE && SDL_PollEvent(&event)) {
        if (event.type == SDL_QUIT) {
            loop->closed = true;
        } else if (event.type == SDL_KEYDOWN && !event.key.repeat) {
            input.press = press_of(event.key.keysym);
        }
    }
    const Uint8 *held = SDL_GetKeyboardState(NULL);
    input.dx = held[SDL_SCANCODE_RIGHT] - held[SDL_SCANCODE_LEFT];
    input.dy = held[SDL_SCANCODE_DOWN] - held[SDL_SCANCODE_UP];

    Uint32 now = SDL_GetTicks();
    input.seconds = (float)SDL_min(now - loop->frame_began, LONGEST_FRAME_MILLISECONDS) / 1000;
    loop->frame_began = now;
    return input;
}

static void run_frames(Loop *loop, Frame *frame, void *game) {
    Canvas canvas = {loop->picture->pixels, loop->picture->w, loop->picture->h};
    loop->frame_began = SDL_GetTicks();
    while (!loop->closed) {
        frame(game, read_input(loop), &canvas);
        SDL_BlitSurface(loop->picture, NULL, SDL_GetWindowSurface(loop->window), NULL);
        SDL_UpdateWindowSurface(loop->window);
        Uint32 spent = SDL_GetTicks() - loop->frame_began;
        SDL_Delay(spent < FRAME_MILLISECONDS ? FRAME_MILLISECONDS - spent : 0);
    }
}

bool window_run(const char *title, int width, int height, Frame *frame, void *game) {
    Loop loop = {0};
    SDL_SetMainReady();
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        loop.window = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width,
                                       height, 0);
    }
    if (loop.window) {
        loop.picture = SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_RGB888);
    }
    bool opened = loop.picture != NULL;
    if (opened) {
        SDL_StopTextInput();
        run_frames(&loop, frame, game);
    } else {
        fprintf(stderr, "cannot open a window: %s\n", SDL_GetError());
    }
    SDL_FreeSurface(loop.picture);
    SDL_Quit();
    return opened;
}
