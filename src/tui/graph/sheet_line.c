#include "tui/graph/sheet_line.h"

#include "report/step_text.h"
#include "report/verdict_text.h"
#include "tui/exchange/exchange_label.h"
#include "tui/step_exchanges.h"
#include "tui/task_row.h"

#define NO_EXCHANGE SIZE_MAX

enum { MORE_WIDTH = sizeof " +100000 more" - 1, MIN_REQUEST_WIDTH = 16 };

GraphEdge sheet_line_neighbour(const TaskPane *pane, SheetKind side, uint32_t index) {
    const Outline *outline = &pane->scene->tasks.outline;
    if (side == SHEET_NEEDS)
        return graph_as_written(task_pane_task(pane))->needs[index];
    return (GraphEdge){
        .task = outline->dependants[outline->first_dependant[task_pane_index(pane)] + index]};
}

size_t sheet_line_exchange(const TaskRun *run, uint32_t step) {
    size_t first = step_exchanges_start(run, step), end = step_exchanges_start(run, step + 1);
    for (size_t i = end; i-- > first;)
        if (scene_is_judged(run, run->transcripts.items[i]))
            return i;
    return first < end ? end - 1 : NO_EXCHANGE;
}

static void draw_label(Pen *pen, const char *label, bool is_first) {
    Pen column = pen_column(pen, SHEET_LABEL_WIDTH);
    pen_words(&column, ROLE_MUTED, is_first ? label : "");
}

static void draw_neighbours(TaskPane *pane, Pen *pen, SheetLine line) {
    Scene *scene = pane->scene;
    draw_label(pen, line.kind == SHEET_NEEDS ? "needs" : "feeds", line.index == 0);
    for (uint32_t i = 0; i < line.count; i++) {
        GraphEdge edge = sheet_line_neighbour(pane, line.kind, line.index + i);
        Printer *printer = scene_printer(scene);
        task_status_print_name(printer, scene, task_pane_index(pane), edge.task);
        size_t name_size = printer->out->len;
        if (edge.results.len) {
            printer_words(printer, " (");
            printer_text(printer, edge.results);
            printer_words(printer, ")");
        }
        Slice words = scene_printed(scene);
        int room = pen_room(pen) - 2 - (i + 1 < line.count ? MORE_WIDTH : 0);
        if (i > 0 && cell_width(words, room) > room) {
            pen_format(pen, ROLE_MUTED, "+%u more", line.count - i);
            return;
        }
        pen_state(pen, task_list_state(&scene->tasks, edge.task));
        pen_skip(pen, 1);
        pen_text(pen, ROLE_TEXT, slice_take(words, name_size));
        pen_text(pen, ROLE_MUTED, slice_skip(words, name_size));
        pen_skip(pen, 2);
    }
}

static Slice without_origin(Slice url) {
    Slice rest = slice_skip(url, slice_find(url, SLICE("://")) + SLICE("://").len);
    size_t path = slice_find(rest, SLICE("/"));
    return path == SLICE_NOT_FOUND ? url : slice_skip(rest, path);
}

static void draw_answer(Scene *scene, Pen *pen, const Transcript *transcript, size_t count) {
    Printer *printer = scene_printer(scene);
    printer_words(printer, "  ");
    clock_write_measured(printer->out, transcript->timing.phases[PHASE_TOTAL]);
    if (count > 1)
        buffer_format(printer->out, "  %s%zu", cell_symbol("×", "x"), count);
    pen_text_right(pen, ROLE_MUTED, scene_printed(scene));
    Slice answer = exchange_label_status(scene, transcript);
    if (transcript->outcome.code &&
        cell_width(answer, pen_room(pen)) + MIN_REQUEST_WIDTH > pen_room(pen))
        answer = slice_split(&answer, ' ');
    pen_text_right(pen, role_of_status(transcript->outcome.code), answer);
    pen_last_column(pen, 2);
}

static void draw_step(TaskPane *pane, Pen *pen, uint32_t step) {
    Scene *scene = pane->scene;
    const TaskRun *run = task_pane_run(pane);
    size_t index = sheet_line_exchange(run, step);
    const StepResult *result = scene_step_result(run, step);
    bool has_ended = result && !result->is_when;
    bool has_begun = has_ended || (step == run->steps.count && run->now.state == STATE_RUNNING);
    pen_format(pen, has_begun ? ROLE_HEADING : ROLE_MUTED, "step %u", step + 1);
    const Transcript *transcript =
        index == NO_EXCHANGE ? NULL : run->transcripts.items[index].transcript;
    if (transcript)
        draw_answer(scene, pen, transcript,
                    step_exchanges_start(run, step + 1) - step_exchanges_start(run, step));
    else if (!has_ended)
        pen_text_right(pen, has_begun ? ROLE_RUNNING : ROLE_MUTED,
                       slice_of(has_begun                        ? "  running"
                                : state_is_final(run->now.state) ? "  not run"
                                                                 : ""));
    if (task_pane_task(pane)->steps[step].name.len) {
        printer_text(scene_printer(scene), task_pane_task(pane)->steps[step].name);
        pen_skip(pen, 1);
        pen_text(pen, has_begun ? ROLE_HEADING : ROLE_MUTED, scene_printed(scene));
    }
    if (!transcript)
        return;
    pen_skip(pen, 2);
    pen_text(pen, ROLE_TEXT, transcript->verb);
    pen_skip(pen, 1);
    bool withholds = scene_withholds(scene, task_pane_index(pane));
    pen_text(pen, ROLE_TEXT, without_origin(exchange_label_url(scene, transcript, withholds)));
}

const Verdict *sheet_line_verdict(const TaskPane *pane, SheetLine line) {
    return &scene_step_result(task_pane_run(pane), line.step)->verdicts[line.index];
}

static void draw_verdict(TaskPane *pane, Pen *pen, const Verdict *verdict) {
    State state = state_of_outcome(verdict->explanation.outcome);
    pen_skip(pen, SHEET_INDENT);
    pen_state(pen, state);
    pen_skip(pen, 1);
    if (verdict->kind != CHECK_ASSERT) {
        pen_words(pen, ROLE_MUTED, verdict_text_kind(verdict->kind));
        pen_skip(pen, 1);
    }
    printer_text(scene_printer(pane->scene), slice_trim(verdict->source));
    pen_text(pen, state == STATE_PASSED ? ROLE_TEXT : role_of_state(state),
             scene_printed(pane->scene));
}

void sheet_line_draw(TaskPane *pane, Pen *pen, SheetLine line) {
    switch (line.kind) {
    case SHEET_BLANK:
        break;
    case SHEET_STATUS:
    case SHEET_ERROR:
        pen_skip(pen, line.kind == SHEET_ERROR ? SHEET_INDENT : 0);
        pen_text(pen, role_of_state(task_pane_run(pane)->now.state), line.text);
        break;
    case SHEET_ROW:
        draw_label(pen, "row", true);
        step_text_print_place(scene_printer(pane->scene), task_pane_task(pane)->row_path,
                              task_pane_task(pane)->row_line);
        pen_text(pen, ROLE_TEXT, scene_printed(pane->scene));
        break;
    case SHEET_SUMS:
        draw_label(pen, "rows", true);
        task_row_draw_sums(pane->scene, pen, pane->scene->tasks.selected);
        break;
    case SHEET_NEEDS:
    case SHEET_FEEDS:
        draw_neighbours(pane, pen, line);
        break;
    case SHEET_HOLD:
        draw_label(pen, "holds", line.index == 0);
        task_status_print_hold(scene_printer(pane->scene), pane->scene, pane->holders,
                               task_pane_index(pane), task_pane_task(pane)->holds[line.index]);
        pen_text(pen, ROLE_TEXT, scene_printed(pane->scene));
        break;
    case SHEET_STEP:
        draw_step(pane, pen, line.step);
        break;
    case SHEET_VERDICT:
        draw_verdict(pane, pen, sheet_line_verdict(pane, line));
        break;
    case SHEET_VALUE:
        pen_skip(pen, SHEET_VALUE_INDENT);
        pen_text(pen, ROLE_TEXT, line.text);
        break;
    }
}
