#include "tui/exchange/heading.h"

#include "report/task_text.h"
#include "tui/exchange/exchange_label.h"

enum { GAP = 2 };

static Pen pen_within_margins(const Scene *scene, Rect area, int row) {
    Pen pen = scene_pen(scene, area, row);
    pen_skip(&pen, 1);
    pen_last_column(&pen, 1);
    return pen;
}

// Against the end of the line, and over at most two thirds of it.
static void draw_right(Pen *pen, Role role, Slice text) {
    int most = pen_room(pen) * 2 / 3, width = cell_width(text, most);
    Pen column = pen_last_column(pen, width < most ? width : most);
    pen_text(&column, role, text);
    pen_last_column(pen, text.len ? GAP : 0);
}

static void draw_position(Scene *scene, const Focus *focus, Pen *pen) {
    Buffer words = {0};
    buffer_format(&words, "exchange %zu/%zu", focus->index + 1,
                  scene->record->runs[focus->task].transcripts.count);
    draw_right(pen, ROLE_MUTED, buffer_slice(&words));
    buffer_clear(&words);
    exchange_label_write_part(&words, &scene->record->runs[focus->task],
                              (KeptTranscript){focus->step, focus->transcript});
    draw_right(pen, ROLE_ACCENT, buffer_slice(&words));
    buffer_free(&words);
}

static void draw_owner(Scene *scene, const Focus *focus, Pen pen) {
    const GraphTask *task = &scene->record->graph->tasks[focus->task];
    State state =
        focus->result ? focus->result->state : task_list_state(&scene->tasks, focus->task);
    if (focus->transcript && !focus->is_unsent)
        draw_position(scene, focus, &pen);
    pen_state(&pen, state);
    pen_skip(&pen, 1);
    Printer *printer = scene_printer(scene);
    if (focus->count)
        task_text_print_step(printer, task, focus->step);
    else
        printer_text(printer, task->name);
    Pen name = pen;
    pen_last_column(&name, GAP + (int)strlen(state_name(state)));
    pen_text(&name, ROLE_HEADING, scene_printed(scene));
    pen_skip(&pen, name.x - pen.x + GAP);
    pen_words(&pen, role_of_state(state), state_name(state));
    if (focus->result && scene->record->runs[focus->task].now.state == STATE_RUNNING)
        pen_words(&pen, role_of_state(STATE_RUNNING), ", task still running");
    if (scene->record->runs[focus->task].is_stale)
        pen_words(&pen, ROLE_ERRORED, ", before the plan changed");
}

static void draw_request_line(Scene *scene, const Focus *focus, Pen pen, bool withholds) {
    const Transcript *transcript = focus->transcript;
    if (focus->is_unsent)
        draw_right(&pen, ROLE_ERRORED, SLICE("not sent yet"));
    else
        draw_right(&pen, role_of_status(transcript->outcome.code),
                   exchange_label_status(scene, transcript));
    Slice url = exchange_label_url(scene, transcript, withholds);
    if (transcript->outcome.code) {
        pen.end += pen_room(&pen) > 0; // one space parts the protocol from the status
        draw_right(&pen, ROLE_MUTED, transcript->outcome.protocol);
    }
    pen_text(&pen, ROLE_HEADING, transcript->verb);
    pen_skip(&pen, 1);
    pen_text(&pen, ROLE_TEXT, url);
}

void heading_draw(Scene *scene, const Focus *focus, Rect area, bool withholds) {
    draw_owner(scene, focus, pen_within_margins(scene, area, 0));
    if (focus->transcript)
        draw_request_line(scene, focus, pen_within_margins(scene, area, 1), withholds);
}
