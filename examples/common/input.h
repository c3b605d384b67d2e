/* What the player did in one frame. */
#ifndef INPUT_H
#define INPUT_H

typedef enum {
    PRESS_NONE,
    PRESS_UP,
    PRESS_DOWN,
    PRESS_ENTER,
    PRESS_ESCAPE,
    PRESS_SPACE,
    PRESS_1,
    PRESS_2,
    PRESS_3,
    PRESS_F5,
    PRESS_F9,
    PRESS_B,
    PRESS_C,
    PRESS_L,
    PRESS_N
} Press;

typedef struct {
    float seconds; /* Since the last frame; a tenth of a second at most. */
    int dx, dy;    /* The arrows that are held: -1, 0 or 1. */
    Press press;   /* A key that went down. Holding it does not repeat it. */
} Input;

#endif
