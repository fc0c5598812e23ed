#include "tui/graph/task_pane.h"

#include "report/step_text.h"
#include "tui/captured.h"
#include "tui/exchange/summary.h"
#include "tui/task_row.h"

// These three are of the selected task.
static uint32_t task_pane_index(const TaskPane *pane) {
    return pane->scene->tasks.selected.task;
}

static const GraphTask *task_pane_task(const TaskPane *pane) {
    return &pane->scene->record->graph->tasks[task_pane_index(pane)];
}

static const TaskRun *task_pane_run(const TaskPane *pane) {
    return &pane->scene->record->runs[task_pane_index(pane)];
}

enum { SOURCE_INDENT = LINE_INDENT + 2 };

typedef struct {
    PaneLines *content;
    Scene *scene;
    int width;
    bool is_brief;
} LineBuilder;

static void add(LineBuilder *builder, PaneLine line) {
    VECTOR_PUSH(&builder->content->lines, line);
}

// What the scene's printer holds, on as many lines as it takes.
static void add_printed(LineBuilder *builder, PaneLine line, int indent) {
    Slice rest = arena_copy(&builder->content->arena, scene_printed(builder->scene));
    while (rest.len) {
        line.text = cell_wrap_words(&rest, builder->width - indent);
        add(builder, line);
    }
}

static void add_neighbours(LineBuilder *builder, PaneLineKind kind, uint32_t count) {
    uint32_t each = builder->is_brief ? count : 1;
    for (uint32_t index = 0; index < count; index += each)
        add(builder, (PaneLine){.kind = kind, .index = index, .count = each});
}

// One that did not hold is never cut.
static void add_verdict(LineBuilder *builder, const StepResult *result, uint32_t index) {
    const Verdict *verdict = &result->verdicts[index];
    Printer *printer = scene_printer(builder->scene);
    if (verdict->kind != CHECK_ASSERT)
        buffer_format(printer->out, "%s ", step_text_check_name(verdict->kind));
    printer_text(printer, slice_trim(verdict->source));
    Slice rest = arena_copy(&builder->content->arena, scene_printed(builder->scene));
    PaneLine line = {.kind = LINE_VERDICT, .step = result->step, .index = index, .text = rest};
    if (verdict->explanation.outcome == OUTCOME_HELD || rest.len == 0) {
        add(builder, line);
        return;
    }
    for (; rest.len; line.kind = LINE_SOURCE) {
        line.text = cell_wrap_words(&rest, builder->width - SOURCE_INDENT);
        add(builder, line);
    }
}

static void add_verdicts(LineBuilder *builder, const StepResult *result) {
    const Verdict *culprit = step_result_first_failure(result);
    for (uint32_t i = 0; i < result->verdict_count; i++) {
        const Explanation *explanation = &result->verdicts[i].explanation;
        bool held = explanation->outcome == OUTCOME_HELD;
        if (&result->verdicts[i] == culprit)
            builder->content->key_start = builder->content->lines.count;
        if (!held || !builder->is_brief)
            add_verdict(builder, result, i);
        for (size_t line = 0; !held && line < explanation->line_count; line++) {
            step_text_print_explanation(scene_printer(builder->scene), &explanation->lines[line]);
            add_printed(builder, (PaneLine){.kind = LINE_VALUE, .step = result->step, .index = i},
                        LINE_VALUE_INDENT);
        }
        if (&result->verdicts[i] == culprit)
            builder->content->key_line = builder->content->lines.count - 1;
    }
}

static void add_error(LineBuilder *builder, const StepResult *result) {
    builder->content->key_start = builder->content->lines.count;
    printer_text(scene_printer(builder->scene), result->error);
    add_printed(builder, (PaneLine){.kind = LINE_ERROR, .step = result->step}, LINE_INDENT);
    builder->content->key_line = builder->content->lines.count - 1;
}

static void add_poll(LineBuilder *builder, const StepResult *poll) {
    Scene *scene = builder->scene;
    bool withholds = scene_withholds(scene, scene->tasks.selected.task);
    for (uint32_t i = 0; i < poll->verdict_count; i++) {
        const Explanation *explanation = &poll->verdicts[i].explanation;
        if (explanation->outcome == OUTCOME_HELD)
            continue;
        printer_words(scene_printer(scene), "until ");
        printer_text(&scene->printer, slice_trim(poll->verdicts[i].source));
        add_printed(builder, (PaneLine){.kind = LINE_UNTIL, .step = poll->step}, SOURCE_INDENT);
        for (size_t line = 0; !withholds && line < explanation->line_count; line++) {
            step_text_print_explanation(scene_printer(scene), &explanation->lines[line]);
            add_printed(builder, (PaneLine){.kind = LINE_POLLED, .step = poll->step},
                        LINE_VALUE_INDENT);
        }
        builder->content->key_line = builder->content->lines.count - 1;
    }
}

static void add_results(LineBuilder *builder, const StepResult *result) {
    Scene *scene = builder->scene;
    Arena *arena = &builder->content->arena;
    for (size_t i = 0; i < result->result_count; i++) {
        captured_print(scene_printer(scene), &result->results[i],
                       scene_withholds(scene, scene->tasks.selected.task));
        add(builder, (PaneLine){.kind = LINE_RESULT,
                                .step = result->step,
                                .text = arena_copy(arena, scene_printed(scene))});
    }
}

// It is scrubbed and wrapped in each frame, so a long one is cut, at the end of a line.
static void add_written(LineBuilder *builder, uint32_t step, Slice text) {
    enum { MAX_SIZE = 16 << 10 };
    Slice shown = slice_take(text, MAX_SIZE);
    shown.len -= shown.len < text.len ? slice_after_last(shown, '\n').len : 0;
    Printer *printer = scene_printer(builder->scene);
    scrubber_write_known(printer->scrubber, printer->out, shown);
    printer_words(printer, shown.len < text.len ? "…" : "");
    Slice rest = arena_copy(&builder->content->arena, scene_printed(builder->scene));
    while (rest.len)
        for (Slice line = slice_split(&rest, '\n'); line.len;)
            add(builder, (PaneLine){.kind = LINE_WRITTEN,
                                    .step = step,
                                    .text = cell_wrap_words(&line, builder->width - LINE_INDENT)});
}

static void add_tags(LineBuilder *builder, const GraphTask *task) {
    Printer *printer = scene_printer(builder->scene);
    for (uint32_t i = 0; i < task->details->tag_count; i++) {
        printer_words(printer, i ? ", " : "");
        printer_text(printer, task->details->tags[i]);
    }
    add_printed(builder, (PaneLine){.kind = LINE_TAGS}, LINE_LABEL_WIDTH);
}

static void add_step(LineBuilder *builder, const TaskRun *run, uint32_t step) {
    PaneLines *content = builder->content;
    const StepResult *result = scene_step_result(run, step);
    if (!builder->is_brief)
        add(builder, (PaneLine){.kind = LINE_BLANK, .step = step});
    add(builder, (PaneLine){.kind = LINE_STEP, .step = step});
    if (run->now.state == STATE_RUNNING && step == run->details->steps.count)
        content->key_start = content->key_line = content->lines.count - 1;
    if (task_run_polling(run, step))
        add_poll(builder, run->details->poll);
    const GraphTask *task =
        &builder->scene->record->graph->tasks[builder->scene->tasks.selected.task];
    if (run->started_at < 0 && task->steps[step].details->text.len)
        add_written(builder, step, task->steps[step].details->text);
    if (!result || result->is_when)
        return;
    if (result->error.len)
        add_error(builder, result);
    add_verdicts(builder, result);
    add_results(builder, result);
}

// Of the selected task. A brief one has its neighbours on a line for each side, and leaves out the
// assertions that held.
static void list_lines(PaneLines *content, Scene *scene, Holders *holders, int width,
                       bool is_brief) {
    LineBuilder builder = {content, scene, width, is_brief};
    uint32_t task = scene->tasks.selected.task;
    const GraphTask *described = &scene->record->graph->tasks[task];
    const TaskRun *run = &scene->record->runs[task];
    const uint32_t *first_dependant = scene->tasks.outline.first_dependant;
    content->lines.count = content->key_start = content->key_line = 0;
    arena_free(&content->arena);
    if (described->is_join) {
        add(&builder, (PaneLine){.kind = LINE_SUMS});
    } else if (run->now.cause == CAUSE_NOT_RUN) {
        printer_text(scene_printer(scene), described->details->missing_secret);
        add_printed(&builder, (PaneLine){.kind = LINE_MISSING}, 0);
    } else if (run->now.state < STATE_PASSED || run->now.state > STATE_ERRORED) {
        Printer *printer = scene_printer(scene);
        printer_words(printer, state_name(run->now.state));
        printer_words(printer, run->now.state == STATE_WAITING ? " " : ": ");
        task_status_print(printer, scene, holders, task);
        add_printed(&builder, (PaneLine){.kind = LINE_STATUS}, 0);
    }
    if (run->details->steps.count && run->details->steps.items[0]->is_when)
        add_error(&builder, run->details->steps.items[0]);
    add_tags(&builder, described);
    if (described->row_line)
        add(&builder, (PaneLine){.kind = LINE_ROW});
    add_neighbours(&builder, LINE_NEEDS, graph_as_written(described)->need_count);
    add_neighbours(&builder, LINE_FEEDS, first_dependant[task + 1] - first_dependant[task]);
    for (uint32_t i = 0; i < described->details->hold_count; i++)
        add(&builder, (PaneLine){.kind = LINE_HOLD, .index = i});
    for (uint32_t step = 0; step < described->step_count; step++)
        add_step(&builder, run, step);
}

#define NO_EXCHANGE SIZE_MAX

enum { MORE_WIDTH = sizeof " +100000 more" - 1, MIN_REQUEST_WIDTH = 16 };

// `side` is LINE_NEEDS or LINE_FEEDS.
static GraphEdge neighbour_at(const TaskPane *pane, PaneLineKind side, uint32_t index) {
    const Outline *outline = &pane->scene->tasks.outline;
    if (side == LINE_NEEDS)
        return graph_as_written(task_pane_task(pane))->needs[index];
    return (GraphEdge){
        .task = outline->dependants[outline->first_dependant[task_pane_index(pane)] + index]};
}

static void draw_label(Pen *pen, const char *label, bool is_first) {
    Pen column = pen_column(pen, LINE_LABEL_WIDTH);
    pen_words(&column, ROLE_MUTED, is_first ? label : "");
}

static void draw_neighbours(TaskPane *pane, Pen *pen, PaneLine line) {
    Scene *scene = pane->scene;
    draw_label(pen, line.kind == LINE_NEEDS ? "needs" : "feeds", line.index == 0);
    for (uint32_t i = 0; i < line.count; i++) {
        GraphEdge edge = neighbour_at(pane, line.kind, line.index + i);
        Printer *printer = scene_printer(scene);
        task_status_print_name(printer, scene, task_pane_index(pane), edge.task);
        size_t name_size = printer->out->len;
        if (edge.results.len) {
            printer_words(printer, " (");
            captured_print_edge(printer, scene, edge);
            printer_words(printer, ")");
        }
        Slice words = scene_printed(scene);
        int room = pen_room(pen) - 2 - (i + 1 < line.count ? MORE_WIDTH : 0);
        if (i > 0 && cell_width(words, room) > room) {
            pen_format(pen, ROLE_MUTED, "+%u more", line.count - i);
            return;
        }
        task_row_draw_glyph(scene, pen, edge.task);
        pen_skip(pen, 1);
        pen_text(pen, ROLE_TEXT, slice_take(words, name_size));
        pen_text(pen, ROLE_MUTED, slice_skip(words, name_size));
        pen_skip(pen, 2);
    }
}

static void draw_answer(Scene *scene, Pen *pen, const Transcript *transcript, size_t count) {
    Printer *printer = scene_printer(scene);
    printer_words(printer, "  ");
    clock_write_measured(printer->out, transcript->timing.phases[PHASE_TOTAL]);
    if (count > 1)
        buffer_format(printer->out, "  %s%zu", cell_symbol("×", "x"), count);
    pen_text_right(pen, ROLE_MUTED, scene_printed(scene));
    Slice answer = summary_outcome(scene, transcript);
    if (transcript->outcome.code &&
        cell_width(answer, pen_room(pen)) + MIN_REQUEST_WIDTH > pen_room(pen))
        answer = slice_split(&answer, ' ');
    pen_text_right(pen, summary_outcome_role(transcript), answer);
    pen_last_column(pen, 2);
}

// A login that ran again for the step is none of its own exchanges.
static size_t count_exchanges(const TaskRun *run, uint32_t step) {
    enum { MOST_LOOKED_AT = 1000 }; // in each frame; a renewal among more changes little
    const size_t first = scene_step_start(run, step), end = scene_step_start(run, step + 1);
    size_t count = end - first;
    for (size_t i = first; end - first <= MOST_LOOKED_AT && i < end; i++)
        count -= run->details->transcripts.items[i].transcript->role == ROLE_RENEWAL;
    return count;
}

static void draw_step(TaskPane *pane, Pen *pen, uint32_t step) {
    Scene *scene = pane->scene;
    const TaskRun *run = task_pane_run(pane);
    size_t index = scene_shown_exchange(run, step);
    const StepResult *result = scene_step_result(run, step);
    bool has_ended = result && !result->is_when;
    bool has_begun =
        has_ended || (step == run->details->steps.count && run->now.state == STATE_RUNNING);
    pen_format(pen, has_begun ? ROLE_HEADING : ROLE_MUTED, "step %s",
               graph_step_number(task_pane_task(pane), step).text);
    const Transcript *transcript =
        index == NO_EXCHANGE ? NULL : run->details->transcripts.items[index].transcript;
    if (transcript)
        draw_answer(scene, pen, transcript, count_exchanges(run, step));
    else if (has_ended && result->state == STATE_SKIPPED)
        pen_text_right(pen, ROLE_MUTED, SLICE("  skipped"));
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
    const GraphStep *written = &task_pane_task(pane)->steps[step];
    const GraphStep *call = written->details->caller
                                ? &task_pane_task(pane)->steps[written->details->caller - 1]
                                : NULL;
    if (written->details->flow.len || call) {
        pen_words(pen, ROLE_MUTED, written->details->flow.len ? "  call " : "  in ");
        scene_draw_text(scene, pen, ROLE_MUTED,
                        written->details->flow.len ? written->details->flow : call->details->flow);
    }
    pen_skip(pen, 2);
    if (!transcript) {
        // Before a task has run, its steps follow as they are written.
        if (!written->details->flow.len && (run->started_at >= 0 || !written->details->text.len))
            scene_draw_text(scene, pen, ROLE_MUTED, written->details->title);
        return;
    }
    pen_text(pen, ROLE_TEXT, transcript->verb);
    pen_skip(pen, 1);
    bool withholds = scene_withholds(scene, task_pane_index(pane));
    pen_text(pen, ROLE_TEXT, summary_without_origin(summary_target(scene, transcript, withholds)));
}

static const Verdict *verdict_of(const TaskPane *pane, PaneLine line) {
    return &scene_step_result(task_pane_run(pane), line.step)->verdicts[line.index];
}

static void draw_verdict(const TaskPane *pane, Pen *pen, PaneLine line) {
    State state = state_of_outcome(verdict_of(pane, line)->explanation.outcome);
    Pen margin = pen_column(pen, SOURCE_INDENT);
    pen_skip(&margin, LINE_INDENT);
    if (line.kind == LINE_VERDICT)
        pen_state(&margin, state);
    pen_text(pen, state == STATE_PASSED ? ROLE_TEXT : role_of_state(state), line.text);
}

static void draw_line(TaskPane *pane, Pen *pen, PaneLine line) {
    switch (line.kind) {
    case LINE_BLANK:
        break;
    case LINE_STATUS:
    case LINE_ERROR:
        pen_skip(pen, line.kind == LINE_ERROR ? LINE_INDENT : 0);
        pen_text(pen, role_of_state(task_pane_run(pane)->now.state), line.text);
        break;
    case LINE_TAGS:
        draw_label(pen, "tags", true);
        pen_text(pen, ROLE_TEXT, line.text);
        break;
    case LINE_MISSING:
        pen_text(pen, ROLE_ERRORED, line.text);
        break;
    case LINE_WRITTEN:
        pen_skip(pen, LINE_INDENT);
        pen_text(pen, ROLE_TEXT, line.text);
        break;
    case LINE_ROW:
        draw_label(pen, "row", true);
        step_text_print_place(scene_printer(pane->scene), task_pane_task(pane)->details->row_path,
                              task_pane_task(pane)->row_line);
        pen_text(pen, ROLE_TEXT, scene_printed(pane->scene));
        break;
    case LINE_SUMS:
        draw_label(pen, "rows", true);
        task_row_draw_sums(pane->scene, pen, pane->scene->tasks.selected);
        break;
    case LINE_NEEDS:
    case LINE_FEEDS:
        draw_neighbours(pane, pen, line);
        break;
    case LINE_HOLD:
        draw_label(pen, "holds", line.index == 0);
        task_status_print_hold(scene_printer(pane->scene), pane->scene, pane->holders,
                               task_pane_index(pane),
                               task_pane_task(pane)->details->holds[line.index]);
        pen_text(pen, ROLE_TEXT, scene_printed(pane->scene));
        break;
    case LINE_STEP:
        draw_step(pane, pen, line.step);
        break;
    case LINE_VERDICT:
    case LINE_SOURCE:
        draw_verdict(pane, pen, line);
        break;
    case LINE_UNTIL:
        pen_skip(pen, SOURCE_INDENT);
        pen_text(pen, ROLE_RUNNING, line.text);
        break;
    case LINE_RESULT:
        pen_skip(pen, LINE_INDENT);
        pen_words(pen, ROLE_ACCENT, cell_symbol("→ ", "> "));
        pen_text(pen, ROLE_TEXT, line.text);
        break;
    case LINE_POLLED:
    case LINE_VALUE:
        pen_skip(pen, LINE_VALUE_INDENT);
        pen_text(pen, ROLE_TEXT, line.text);
        break;
    }
}

static void draw_title(TaskPane *pane, Pen pen) {
    Scene *scene = pane->scene;
    const GraphTask *task = task_pane_task(pane);
    const GraphFile *file = &scene->record->graph->files[task->file];
    bool is_heading = scene->tasks.selected.is_heading;
    scene_draw_text(scene, &pen, pane->has_focus ? ROLE_ACCENT : ROLE_HEADING,
                    is_heading ? file->name : task->name);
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
    PaneLines *content = &pane->content;
    Rect area = pane->lines;
    list_lines(content, pane->scene, pane->holders, area.width, false);
    if (!pane->has_focus && content->lines.count > (size_t)area.height)
        list_lines(content, pane->scene, pane->holders, area.width, true);
    // It opens on the failure, which the lines that it gains would otherwise push out of sight.
    if (pane->has_focus && !pane->had_focus && content->key_line >= (size_t)area.height)
        pane->scroll = (Scroll){.cursor = content->key_start, .top = content->key_start};
    pane->had_focus = pane->has_focus;
    if (pane->has_focus) {
        scroll_fit(&pane->scroll, content->lines.count, area.height);
        return;
    }
    size_t needed = content->key_line + 1, height = (size_t)area.height;
    size_t top = needed > height ? needed - height : 0;
    pane->scroll =
        (Scroll){.top = top < content->key_start ? top : content->key_start, .height = area.height};
}

int task_pane_height(TaskPane *pane, int width) {
    if (pane->scene->tasks.rows.count == 0 || pane->scene->tasks.selected.is_heading)
        return 2;
    list_lines(&pane->content, pane->scene, pane->holders, width, !pane->has_focus);
    return 1 + (int)pane->content.lines.count;
}

void task_pane_draw(TaskPane *pane, Rect area) {
    Scene *scene = pane->scene;
    Rect title = rect_take_top(&area, 1);
    pane->lines = area;
    pane->content.lines.count = 0;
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
        if (at >= pane->content.lines.count)
            break;
        if (pane->has_focus && at == pane->scroll.cursor) {
            Pen margin = pen_at((Rect){area.x - 1, area.y, 1, area.height}, row);
            pen_words(&margin, ROLE_ACCENT, ">");
        }
        Pen pen = scene_pen(scene, area, row);
        if (pane->has_focus && at == pane->scroll.cursor)
            pen_fill(&pen, ROLE_SELECTED);
        draw_line(pane, &pen, pane->content.lines.items[at]);
    }
}

void task_pane_free(TaskPane *pane) {
    VECTOR_FREE(&pane->content.lines);
    arena_free(&pane->content.arena);
}

static PaneLine line_at(const TaskPane *pane, size_t at) {
    return at < pane->content.lines.count ? pane->content.lines.items[at] : (PaneLine){0};
}

// Returns whether it went to another task.
static bool follow(TaskPane *pane, PaneLine line) {
    if (line.kind == LINE_NEEDS || line.kind == LINE_FEEDS) {
        task_list_select(&pane->scene->tasks, neighbour_at(pane, line.kind, line.index).task);
        pane->has_focus = false;
        return true;
    }
    if (line.kind >= LINE_STEP)
        scene_choose_exchange(pane->scene, scene_shown_exchange(task_pane_run(pane), line.step));
    return false;
}

bool task_pane_act(TaskPane *pane, Action action) {
    Scroll *scroll = &pane->scroll;
    size_t count = pane->content.lines.count;
    if (action == ACTION_OPEN)
        return follow(pane, line_at(pane, scroll->cursor));
    if (!scroll_act(scroll, action, count))
        return false;
    if (line_at(pane, scroll->cursor).kind == LINE_BLANK)
        scroll_act(scroll, action == ACTION_UP ? ACTION_UP : ACTION_DOWN, count);
    return true;
}

bool task_pane_mouse(TaskPane *pane, Input input) {
    int row = input.y - pane->lines.y;
    if (input.key != INPUT_CLICK) {
        pane->has_focus = pane->content.lines.count > 0;
        scroll_mouse(&pane->scroll, input.key, row, pane->content.lines.count);
        return false;
    }
    PaneLine line = line_at(pane, pane->scroll.top + (size_t)row);
    if (line.count > 1) {
        pane->has_focus = true;
        return false;
    }
    return !follow(pane, line) && line.kind >= LINE_STEP;
}

uint32_t task_pane_line(const TaskPane *pane) {
    PaneLine line = line_at(pane, pane->scroll.cursor);
    if (!pane->has_focus || line.kind < LINE_STEP)
        return 0;
    // The line is one of the task's file, so a step of another file gives that of its call.
    const GraphTask *task = task_pane_task(pane);
    const GraphStep *step = &task->steps[line.step];
    if (line.kind >= LINE_VERDICT && line.kind <= LINE_VALUE && step->details->path.len == 0)
        return verdict_of(pane, line)->line;
    while (step->details->path.len && step->details->caller)
        step = &task->steps[step->details->caller - 1];
    return step->details->path.len ? task->line : step->line;
}
