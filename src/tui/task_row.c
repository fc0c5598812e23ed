#include "tui/task_row.h"

#include "record/coverage.h"
#include "report/step_text.h"
#include "report/text_report.h"

void task_row_draw_glyph(const Scene *scene, Pen *pen, uint32_t task) {
    if (scene->record->runs[task].now.cause == CAUSE_NOT_RUN)
        pen_words(pen, ROLE_MUTED, cell_symbol("▫", "_"));
    else
        pen_state(pen, task_list_state(&scene->tasks, task));
}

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
        task_row_draw_glyph(scene, pen, row.task);
    pen_words(pen, ROLE_ACCENT, !row.is_heading && scene_is_marked(scene, row.task) ? "*" : " ");
    printer_text(scene_printer(scene),
                 row.is_heading ? graph->files[file].name : graph_own_name(graph, row.task));
    pen_name(pen, row.is_heading ? ROLE_HEADING : ROLE_TEXT, scene_printed(scene));
}

void task_row_draw_state(Pen *pen, const TaskRun *run) {
    if (run->now.cause == CAUSE_NOT_RUN)
        pen_words(pen, ROLE_MUTED, "not run");
    else
        pen_words(pen, role_of_state(run->now.state), state_name(run->now.state));
}

void task_row_draw_sums(const Scene *scene, Pen *pen, TaskRow group) {
    // The worst first, since the end may be cut off.
    static const State order[STATE_COUNT] = {STATE_FAILED,   STATE_ERRORED, STATE_RUNNING,
                                             STATE_WAITING,  STATE_PASSED,  STATE_SKIPPED,
                                             STATE_CANCELLED};
    const Outline *outline = &scene->tasks.outline;
    uint32_t counts[STATE_COUNT] = {0}, end = task_list_group_end(&scene->tasks, group);
    uint32_t not_run = 0, marked = 0;
    for (uint32_t at = outline->position[group.task]; at < end; at++) {
        TaskChange now = scene->record->runs[outline->order[at]].now;
        *(now.cause == CAUSE_NOT_RUN ? &not_run : &counts[now.state]) +=
            !scene->record->graph->tasks[outline->order[at]].is_join;
        marked += scene_is_marked(scene, outline->order[at]);
    }
    if (marked)
        pen_format(pen, ROLE_ACCENT, "%u marked  ", marked);
    for (const State *state = order; state < order + STATE_COUNT; state++) {
        if (counts[*state] == 0)
            continue;
        pen_format(pen, role_of_state(*state), "%u %s", counts[*state], state_name(*state));
        pen_skip(pen, 2);
    }
    if (not_run)
        pen_format(pen, ROLE_MUTED, "%u not run", not_run);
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
    clock_write_measured(&time, task_run_duration(run, scene->now));
    column.search = (Slice){0};
    pen_text_right(&column, ROLE_TEXT, buffer_slice(&time));
    buffer_free(&time);
}

void task_row_draw_none(Rect area) {
    Pen pen = pen_at(area, 0);
    pen_words(&pen, ROLE_MUTED, " No task matches the filter now. Esc shows them all.");
}

bool task_row_act(Scene *scene, Action action) {
    TaskList *list = &scene->tasks;
    if (action == ACTION_NEXT_CRITICAL || action == ACTION_PREVIOUS_CRITICAL) {
        critical_path_walk(scene, action == ACTION_NEXT_CRITICAL);
        return true;
    }
    if (action != ACTION_CRITICAL_PATH && (action != ACTION_BACK || !list->path))
        return false;
    critical_path_follow(scene);
    list->path = list->path ? NULL : &scene->critical_path;
    task_list_filter(list, list->filter);
    return true;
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
        text_report_print_task(&printer, record, row.task, false);
    else
        printer_text(&printer, task->name);
    printer_free(&printer);
    return true;
}

enum { MIN_METER = 8, MAX_METER = 20, MIN_TITLE = 16, GAP = 2 };

// What went well first and what is unfinished last, as the meter fills.
static const State shown_states[] = {STATE_PASSED,  STATE_FAILED,    STATE_ERRORED,
                                     STATE_SKIPPED, STATE_CANCELLED, STATE_RUNNING};

// Takes a part off the end of the line, if it fits whole and leaves `reserve` columns.
static void draw_last(Pen *pen, Role role, Slice text, int reserve) {
    int width = cell_width(text, pen_room(pen));
    if (width + GAP + reserve > pen_room(pen))
        return;
    pen_text_right(pen, role, text);
    pen_last_column(pen, GAP);
}

static uint32_t count_of(const Record *record, State state) {
    return record->totals.tasks[state] - (state == STATE_SKIPPED ? record->totals.not_run : 0);
}

static Slice count_words(const Record *record, State state, Arena *arena) {
    return arena_format(arena, "%u %s", count_of(record, state), state_name(state));
}

static Slice not_run_words(const Record *record, Arena *arena) {
    return arena_format(arena, "%u not run", record->totals.not_run);
}

static int counts_width(const Record *record, Arena *arena) {
    size_t width = record->totals.not_run ? not_run_words(record, arena).len + GAP : 0;
    for (size_t i = 0; i < COUNT_OF(shown_states); i++)
        if (count_of(record, shown_states[i]))
            width += count_words(record, shown_states[i], arena).len + GAP;
    return (int)width;
}

static void draw_counts(Pen *pen, const Record *record, Arena *arena) {
    if (record->totals.not_run)
        draw_last(pen, ROLE_MUTED, not_run_words(record, arena), 0);
    for (size_t i = COUNT_OF(shown_states); i-- > 0;) {
        State state = shown_states[i];
        if (count_of(record, state))
            draw_last(pen, role_of_state(state), count_words(record, state, arena), 0);
    }
}

static void draw_meter(Pen pen, const Record *record) {
    uint64_t width = (uint64_t)pen_room(&pen), sum = 0;
    int start = pen.x;
    for (size_t i = 0; state_is_final(shown_states[i]); i++) {
        sum += count_of(record, shown_states[i]);
        int cells = start + (int)(sum * width / record->totals.all) - pen.x;
        // One failure among thousands still shows.
        if (cells < 1 && i > 0 && count_of(record, shown_states[i]))
            cells = 1;
        pen_repeat(&pen, role_of_state(shown_states[i]), cell_symbol("█", "#"), cells);
    }
    pen_repeat(&pen, ROLE_BORDER, cell_symbol("░", "."), pen_room(&pen));
}

static Slice title_of(const Graph *graph, Arena *arena) {
    if (graph->file_count > 1)
        return arena_format(arena, "%u plans", graph->file_count);
    return slice_after_last(graph->files[0].path, '/');
}

static Slice filter_words(StateSet filter, Arena *arena) {
    State state = 0;
    while (!(filter & STATE_BIT(state)))
        state++;
    return arena_format(arena, "[only %s]", state_name(state));
}

// The parts go in from the right. Where room is short the meter goes first, then the requests.
void task_row_draw_header(Scene *scene, Rect line) {
    const Record *record = scene->record;
    const uint32_t *tasks = record->totals.tasks;
    Arena arena = {0};
    Pen pen = pen_at(line, 0);
    pen_fill(&pen, ROLE_BAR);
    pen_skip(&pen, 1);
    pen_last_column(&pen, 1);
    pen_words(&pen, ROLE_ACCENT, "vero");
    pen_skip(&pen, GAP);
    if (scene->tasks.filter != STATES_ALL) {
        pen_text(&pen, ROLE_MATCH, filter_words(scene->tasks.filter, &arena));
        pen_skip(&pen, GAP);
    }
    if (scene->tasks.path) {
        pen_words(&pen, ROLE_MATCH, "[critical path]");
        pen_skip(&pen, GAP);
    }
    uint32_t all = record->totals.all;
    printer_text(scene_printer(scene), title_of(record->graph, &arena));
    Slice title = arena_copy(&arena, scene_printed(scene));
    Slice done = arena_format(
        &arena, "%u/%u", all - tasks[STATE_WAITING] - tasks[STATE_RUNNING] - record->totals.not_run,
        all);
    int title_width = cell_width(title, pen_room(&pen));
    int reserve = counts_width(record, &arena) + (int)done.len + GAP;

    clock_write_measured(scene_printer(scene)->out, scene->now);
    draw_last(&pen, ROLE_HEADING, scene_printed(scene), reserve - GAP);
    printer_count(scene_printer(scene), record->requests, "request", "requests");
    draw_last(&pen, ROLE_MUTED, scene_printed(scene),
              reserve + (title_width < MIN_TITLE ? title_width : MIN_TITLE));
    if (record->ended && coverage_is_void(record))
        draw_last(&pen, role_of_state(STATE_FAILED), SLICE("nothing matched the contract"),
                  reserve);
    draw_counts(&pen, record, &arena);
    draw_last(&pen, ROLE_HEADING, done, 0);
    pen_text(&pen, ROLE_HEADING, title);
    pen_skip(&pen, GAP);
    if (pen_room(&pen) >= MIN_METER)
        draw_meter(pen_last_column(&pen, MAX_METER), record);
    arena_free(&arena);
}
