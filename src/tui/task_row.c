#include "tui/task_row.h"

#include "report/step_text.h"
#include "report/task_text.h"

void task_row_draw_name(Scene *scene, Pen *pen, TaskRow row, bool has_cursor) {
    const Graph *graph = scene->record->graph;
    uint32_t file = graph->tasks[row.task].file;
    pen_words(pen, ROLE_ACCENT, has_cursor ? ">" : " ");
    if (!row.is_heading && graph->tasks[row.task].row_line)
        pen_skip(pen, TASK_LIST_INDENT);
    if (task_list_is_group(&scene->tasks, row))
        pen_words(pen, ROLE_ACCENT,
                  task_list_is_folded(&scene->tasks, row) ? cell_symbol("▸", "+")
                                                          : cell_symbol("▾", "-"));
    else
        pen_state(pen, scene->record->runs[row.task].now.state);
    pen_skip(pen, 1);
    printer_text(scene_printer(scene), row.is_heading ? graph->files[file].name
                                                      : task_list_name(&scene->tasks, row.task));
    pen_text(pen, row.is_heading ? ROLE_HEADING : ROLE_TEXT, scene_printed(scene));
}

void task_row_draw_sums(const Scene *scene, Pen *pen, TaskRow group) {
    // The worst first, since the end may be cut off.
    static const State order[STATE_COUNT] = {STATE_FAILED,   STATE_ERRORED, STATE_RUNNING,
                                             STATE_WAITING,  STATE_PASSED,  STATE_SKIPPED,
                                             STATE_CANCELLED};
    const Outline *outline = &scene->tasks.outline;
    uint32_t counts[STATE_COUNT] = {0}, end = task_list_group_end(&scene->tasks, group);
    for (uint32_t at = outline->position[group.task]; at < end; at++)
        counts[scene->record->runs[outline->order[at]].now.state] +=
            !scene->record->graph->tasks[outline->order[at]].is_join;
    for (const State *state = order; state < order + STATE_COUNT; state++) {
        if (counts[*state] == 0)
            continue;
        pen_format(pen, role_of_state(*state), "%u %s", counts[*state], state_name(*state));
        pen_skip(pen, 2);
    }
}

Nanos task_row_end(const Scene *scene, const TaskRun *run) {
    return run->ended_at >= 0 ? run->ended_at : scene->now;
}

void task_row_draw_time(const Scene *scene, Pen *pen, uint32_t task) {
    const TaskRun *run = &scene->record->runs[task];
    Pen column = pen_column(pen, TASK_ROW_TIME_WIDTH);
    if (run->started_at < 0 || pen_room(&column) < TASK_ROW_TIME_WIDTH)
        return;
    Buffer time = {0};
    clock_write_measured(&time, task_row_end(scene, run) - run->started_at);
    column.search = (Slice){0};
    pen_text_right(&column, ROLE_TEXT, buffer_slice(&time));
    buffer_free(&time);
}

void task_row_draw_none(Rect area) {
    Pen pen = pen_at(area, 0);
    pen_words(&pen, ROLE_MUTED, " No task is in this state now. Press f for the next filter.");
}

bool task_row_copy(View *view, Action what, Buffer *out) {
    const Record *record = view->scene->record;
    TaskRow row = view->scene->tasks.selected;
    const GraphTask *task = &record->graph->tasks[row.task];
    const GraphFile *file = &record->graph->files[task->file];
    Printer printer = {.out = out, .scrubber = record->scrubber};
    if (row.is_heading)
        printer_text(&printer, what == ACTION_COPY_PATH ? file->path : file->name);
    else if (what == ACTION_COPY_PATH)
        step_text_print_place(&printer, file->path, task->line);
    else if (STATES_AT_FAULT & STATE_BIT(record->runs[row.task].now.state))
        task_text_print(&printer, record, row.task, false);
    else
        printer_text(&printer, task->name);
    printer_free(&printer);
    return true;
}

bool task_row_search(View *view, SearchDirection direction) {
    return task_list_find_name(&view->scene->tasks, view->scene->search, direction);
}
