#include "notice.h"

#include <stdio.h>

enum { FADE_SECONDS = 4, MARGIN = 10 };

static bool is_failure(savekit_status status) {
    return status != SAVEKIT_OK && status != SAVEKIT_PENDING && status != SAVEKIT_SUPERSEDED;
}

void notice_show(Notice *notice, const char *verb, const savekit_result *result) {
    notice->result = *result;
    notice->seconds_left = FADE_SECONDS;
    if (is_failure(result->status)) {
        snprintf(notice->text, sizeof notice->text, "%s", result->message);
    } else if (result->diverged) {
        snprintf(notice->text, sizeof notice->text,
                 "%s %s. A save that had gone further is kept as %s", verb, result->slot,
                 result->kept);
    } else {
        snprintf(notice->text, sizeof notice->text, "%s %s",
                 result->status == SAVEKIT_OK ? verb : "Saving", result->slot);
    }
}

void notice_update(Notice *notice, savekit *kit, float seconds) {
    savekit_result finished;
    while (savekit_poll(kit, &finished)) {
        /* Good news that nobody asked for must not hide bad news that may still be unread. */
        if (is_failure(finished.status) || !is_failure(notice->result.status)) {
            notice_show(notice, "Saved", &finished);
        }
    }
    if (!is_failure(notice->result.status)) {
        notice->seconds_left -= seconds;
    }
}

const char *notice_offer(const Notice *notice) {
    return notice->result.has_backup ? notice->result.slot : NULL;
}

static int draw_lines(const Notice *notice, Canvas *canvas, int y) {
    y = draw_text(canvas, MARGIN, y, is_failure(notice->result.status) ? RED : WHITE, notice->text);
    if (notice_offer(notice)) {
        y = draw_text(canvas, MARGIN, y, GOLD, "It has a good backup. Press B to load that.");
    }
    return y;
}

void notice_draw(const Notice *notice, Canvas *canvas, int bottom) {
    if (notice->seconds_left > 0) {
        Canvas ruler = {.width = canvas->width}; /* With no height, it only measures. */
        int height = draw_lines(notice, &ruler, MARGIN);
        draw_box(canvas, 0, bottom - height, canvas->width, height, INK);
        draw_lines(notice, canvas, bottom - height + MARGIN);
    }
}
