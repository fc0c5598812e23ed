#include "tui/halt_line.h"

#include "tui/bottom_line.h"

void halt_line_draw(Scene *scene, Rect *area) {
    const Record *record = scene->record;
    if (!record->is_paused && !record->stopped && !record->held_back)
        return;
    Pen pen = pen_at(rect_take_bottom(area, 1), 0);
    pen_fill(&pen, ROLE_RELATED);
    pen_skip(&pen, 1);
    if (record->stopped) {
        printer_count(scene_printer(scene), record->stopped, "task is", "tasks are");
        pen_format(&pen, ROLE_ERRORED, "%.*s stopped at a breakpoint",
                   SLICE_ARG(scene_printed(scene)));
        bottom_line_draw_hint(&pen, ACTION_STEP);
        bottom_line_draw_hint(&pen, ACTION_CONTINUE);
        bottom_line_draw_hint(&pen, ACTION_CANCEL);
    } else if (record->is_paused) {
        pen_words(&pen, ROLE_ERRORED, "Paused: no request is sent");
        bottom_line_draw_hint(&pen, ACTION_PAUSE);
    } else {
        printer_count(scene_printer(scene), record->held_back, "clean-up task is",
                      "clean-up tasks are");
        pen_format(&pen, ROLE_ERRORED, "%.*s held back", SLICE_ARG(scene_printed(scene)));
        pen_words(&pen, ROLE_TEXT, " for reruns, until c, R or quit");
    }
}
