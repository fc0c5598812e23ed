#include "tui/graph/task_pane.h"

#include "report/step_text.h"
#include "report/verdict_text.h"
#include "tui/exchange/exchange_label.h"
#include "tui/step_exchanges.h"
#include "tui/task_row.h"

#define NO_EXCHANGE SIZE_MAX

enum { MORE_WIDTH = sizeof " +100000 more" - 1, MIN_REQUEST_WIDTH = 16 };

static uint32_t selected(const TaskPane *pane) {
    return pane->scene->tasks.selected.task;
}

static const GraphTask *task_of(const TaskPane *pane) {
    return &pane->scene->record->graph->tasks[selected(pane)];
}

static const TaskRun *run_of(const TaskPane *pane) {
    return &pane->scene->record->runs[selected(pane)];
}

static GraphEdge neighbour(const TaskPane *pane, SheetKind side, uint32_t index) {
    const Outline *outline = &pane->scene->tasks.outline;
    if (side == SHEET_NEEDS)
        return graph_as_written(task_of(pane))->needs[index];
    return (GraphEdge){.task =
                           outline->dependants[outline->first_dependant[selected(pane)] + index]};
}

// The one that the step's verdicts are about, or else its latest.
static size_t exchange_of_step(const TaskRun *run, uint32_t step) {
    size_t first = step_exchanges_start(run, step), end = step_exchanges_start(run, step + 1);
    for (size_t i = end; i-- > first;)
        if (scene_is_judged(run, run->exchanges.items[i]))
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
        GraphEdge edge = neighbour(pane, line.kind, line.index + i);
        Printer *printer = scene_printer(scene);
        task_status_print_name(printer, scene, selected(pane), edge.task);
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

static void draw_answer(Scene *scene, Pen *pen, const Exchange *exchange, size_t count) {
    const Response *response = &exchange->response;
    Printer *printer = scene_printer(scene);
    printer_words(printer, "  ");
    clock_write_measured(printer->out, exchange->timing.phases[PHASE_TOTAL]);
    if (count > 1)
        buffer_format(printer->out, "  %s%zu", cell_symbol("×", "x"), count);
    pen_text_right(pen, ROLE_MUTED, scene_printed(scene));
    Slice answer = exchange_label_status(scene, exchange);
    if (response->status && cell_width(answer, pen_room(pen)) + MIN_REQUEST_WIDTH > pen_room(pen))
        answer = slice_split(&answer, ' ');
    pen_text_right(pen, role_of_status(response->status), answer);
    pen_last_column(pen, 2);
}

static void draw_step(TaskPane *pane, Pen *pen, uint32_t step) {
    Scene *scene = pane->scene;
    const TaskRun *run = run_of(pane);
    size_t index = exchange_of_step(run, step);
    const StepResult *result = scene_step_result(run, step);
    bool has_ended = result && !result->is_when;
    bool has_begun = has_ended || (step == run->steps.count && run->now.state == STATE_RUNNING);
    pen_format(pen, has_begun ? ROLE_HEADING : ROLE_MUTED, "step %u", step + 1);
    const Exchange *exchange = index == NO_EXCHANGE ? NULL : run->exchanges.items[index].exchange;
    if (exchange)
        draw_answer(scene, pen, exchange,
                    step_exchanges_start(run, step + 1) - step_exchanges_start(run, step));
    else if (!has_ended)
        pen_text_right(pen, has_begun ? ROLE_RUNNING : ROLE_MUTED,
                       slice_of(has_begun                        ? "  running"
                                : state_is_final(run->now.state) ? "  not run"
                                                                 : ""));
    if (task_of(pane)->steps[step].name.len) {
        printer_text(scene_printer(scene), task_of(pane)->steps[step].name);
        pen_skip(pen, 1);
        pen_text(pen, has_begun ? ROLE_HEADING : ROLE_MUTED, scene_printed(scene));
    }
    if (!exchange)
        return;
    pen_skip(pen, 2);
    pen_text(pen, ROLE_TEXT, exchange->request.method);
    pen_skip(pen, 1);
    bool withholds = !scene->reveals && scene_awaits_secret(scene, selected(pane));
    pen_text(pen, ROLE_TEXT, without_origin(exchange_label_url(scene, exchange, withholds)));
}

static const Verdict *verdict_of(const TaskPane *pane, SheetLine line) {
    return &scene_step_result(run_of(pane), line.step)->verdicts[line.index];
}

static void draw_verdict(TaskPane *pane, Pen *pen, const Verdict *verdict) {
    Outcome outcome = verdict->explanation.outcome;
    State state = outcome == OUTCOME_HELD      ? STATE_PASSED
                  : outcome == OUTCOME_ERRORED ? STATE_ERRORED
                                               : STATE_FAILED;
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

static void draw_line(TaskPane *pane, Pen *pen, SheetLine line) {
    switch (line.kind) {
    case SHEET_BLANK:
        break;
    case SHEET_STATUS:
    case SHEET_ERROR:
        pen_skip(pen, line.kind == SHEET_ERROR ? SHEET_INDENT : 0);
        pen_text(pen, role_of_state(run_of(pane)->now.state), line.text);
        break;
    case SHEET_ROW:
        draw_label(pen, "row", true);
        step_text_print_place(scene_printer(pane->scene), task_of(pane)->row_path,
                              task_of(pane)->row_line);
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
                               selected(pane), task_of(pane)->holds[line.index]);
        pen_text(pen, ROLE_TEXT, scene_printed(pane->scene));
        break;
    case SHEET_STEP:
        draw_step(pane, pen, line.step);
        break;
    case SHEET_VERDICT:
        draw_verdict(pane, pen, verdict_of(pane, line));
        break;
    case SHEET_VALUE:
        pen_skip(pen, SHEET_VALUE_INDENT);
        pen_text(pen, ROLE_TEXT, line.text);
        break;
    }
}

static void draw_title(TaskPane *pane, Pen pen) {
    Scene *scene = pane->scene;
    const GraphTask *task = task_of(pane);
    const GraphFile *file = &scene->record->graph->files[task->file];
    bool is_heading = scene->tasks.selected.is_heading;
    printer_text(scene_printer(scene), is_heading ? file->name : task->name);
    pen_text(&pen, pane->has_focus ? ROLE_ACCENT : ROLE_HEADING, scene_printed(scene));
    pen_skip(&pen, 2);
    if (is_heading)
        printer_text(scene_printer(scene), file->path);
    else
        step_text_print_place(scene_printer(scene), file->path, task->line);
    // A long path loses its folders from the left.
    Slice place = scene_printed(scene);
    while (cell_width(place, pen_room(&pen)) > pen_room(&pen) && slice_contains(place, SLICE("/")))
        slice_split(&place, '/');
    pen_text_right(&pen, ROLE_MUTED, place);
}

static void fill(TaskPane *pane) {
    TaskSheet *sheet = &pane->sheet;
    Rect area = pane->lines;
    task_sheet_fill(sheet, pane->scene, pane->holders, area.width, false);
    if (!pane->has_focus && sheet->lines.count > (size_t)area.height)
        task_sheet_fill(sheet, pane->scene, pane->holders, area.width, true);
    if (pane->has_focus) {
        scroll_fit(&pane->scroll, sheet->lines.count, area.height);
        return;
    }
    size_t needed = sheet->key_line + 1, height = (size_t)area.height;
    pane->scroll = (Scroll){.top = needed > height ? needed - height : 0, .height = area.height};
}

void task_pane_draw(TaskPane *pane, Rect area) {
    Scene *scene = pane->scene;
    Rect title = rect_take_top(&area, 1);
    pane->lines = area;
    pane->sheet.lines.count = 0;
    if (scene->tasks.rows.count == 0)
        return;
    draw_title(pane, scene_pen(scene, title, 0));
    if (scene->tasks.selected.is_heading) {
        Pen pen = pen_at(area, 0);
        task_row_draw_sums(scene, &pen, scene->tasks.selected);
        return;
    }
    fill(pane);
    for (int row = 0; row < area.height; row++) {
        size_t at = pane->scroll.top + (size_t)row;
        if (at >= pane->sheet.lines.count)
            break;
        if (pane->has_focus && at == pane->scroll.cursor) {
            Pen margin = pen_at((Rect){area.x - 1, area.y, 1, area.height}, row);
            pen_words(&margin, ROLE_ACCENT, ">");
        }
        Pen pen = scene_pen(scene, area, row);
        if (pane->has_focus && at == pane->scroll.cursor)
            pen_fill(&pen, ROLE_SELECTED);
        draw_line(pane, &pen, pane->sheet.lines.items[at]);
    }
}

void task_pane_free(TaskPane *pane) {
    task_sheet_free(&pane->sheet);
}

static SheetLine line_at(const TaskPane *pane, size_t at) {
    return at < pane->sheet.lines.count ? pane->sheet.lines.items[at] : (SheetLine){0};
}

// Returns whether it went to another task.
static bool follow(TaskPane *pane, SheetLine line) {
    if (line.kind == SHEET_NEEDS || line.kind == SHEET_FEEDS) {
        task_list_select(&pane->scene->tasks, neighbour(pane, line.kind, line.index).task);
        pane->has_focus = false;
        return true;
    }
    if (line.kind >= SHEET_STEP)
        scene_choose_exchange(pane->scene, exchange_of_step(run_of(pane), line.step));
    return false;
}

bool task_pane_act(TaskPane *pane, Action action) {
    Scroll *scroll = &pane->scroll;
    size_t count = pane->sheet.lines.count;
    if (action == ACTION_OPEN)
        return follow(pane, line_at(pane, scroll->cursor));
    if (!scroll_act(scroll, action, count))
        return false;
    if (line_at(pane, scroll->cursor).kind == SHEET_BLANK)
        scroll_act(scroll, action == ACTION_UP ? ACTION_UP : ACTION_DOWN, count);
    return true;
}

bool task_pane_mouse(TaskPane *pane, Input input) {
    int row = input.y - pane->lines.y;
    if (input.key != INPUT_CLICK) {
        pane->has_focus = pane->sheet.lines.count > 0;
        scroll_mouse(&pane->scroll, input.key, row, pane->sheet.lines.count);
        return false;
    }
    SheetLine line = line_at(pane, pane->scroll.top + (size_t)row);
    if (line.count > 1) {
        pane->has_focus = true;
        return false;
    }
    return !follow(pane, line) && line.kind >= SHEET_STEP;
}

uint32_t task_pane_line(const TaskPane *pane) {
    SheetLine line = line_at(pane, pane->scroll.cursor);
    if (!pane->has_focus || line.kind < SHEET_STEP)
        return 0;
    bool is_verdict = line.kind == SHEET_VERDICT || line.kind == SHEET_VALUE;
    return is_verdict ? verdict_of(pane, line)->line : task_of(pane)->steps[line.step].line;
}
