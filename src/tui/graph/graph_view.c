// Screen 1: the task list with its edges, beside a pane about the selected task.
#include "tui/graph/lanes.h"
#include "tui/graph/task_pane.h"
#include "tui/task_row.h"

#include <math.h>

// The ancestors and the dependants of one task, however far away. A zeroed one is ready.
typedef struct {
    bool *is_related; // for each task; the task itself counts
    uint32_t task;
} Relatives;

static void mark_all(Relatives *relatives, const TaskList *list, bool upstream) {
    const Outline *outline = &list->outline;
    VECTOR(uint32_t) pending = {0};
    VECTOR_PUSH(&pending, outline->head[relatives->task]);
    while (pending.count) {
        uint32_t task = pending.items[--pending.count], first = outline->first_dependant[task];
        const GraphTask *described = outline_edges(&list->record->graph->tasks[task]);
        uint32_t count =
            upstream ? described->need_count : outline->first_dependant[task + 1] - first;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t next = upstream ? described->needs[i].task : outline->dependants[first + i];
            if (!relatives->is_related[next])
                VECTOR_PUSH(&pending, next);
            relatives->is_related[next] = true;
        }
    }
    VECTOR_FREE(&pending);
}

static void relatives_free(Relatives *relatives) {
    free(relatives->is_related);
}

static void relatives_follow(Relatives *relatives, const TaskList *list, uint32_t task) {
    if (relatives->is_related && relatives->task == task)
        return;
    relatives_free(relatives);
    *relatives = (Relatives){MEMORY_ARRAY(bool, list->record->graph->task_count), task};
    relatives->is_related[list->outline.head[task]] = true;
    mark_all(relatives, list, true);
    mark_all(relatives, list, false);
}

static bool relatives_has(const Relatives *relatives, const TaskList *list, uint32_t task) {
    uint32_t head = list->outline.head[task];
    bool is_other_row =
        head != task && head != relatives->task && head == list->outline.head[relatives->task];
    return task == relatives->task || (relatives->is_related[head] && !is_other_row);
}

enum {
    SIDE_BY_SIDE_WIDTH = 110,
    MIN_LIST_HEIGHT = 6,
    MIN_PANE_HEIGHT = 9,
    STATE_WIDTH = sizeof "cancelled" - 1,
    BAR_WIDTH = 10,
    MIN_FAULT_WIDTH = 40,
    MIN_NAME_WIDTH = 8,
    GAP = 2,
};

// The phases of a task's first `count` exchanges.
typedef struct {
    PhaseParts parts;
    size_t count;
} PhaseSum;

typedef struct {
    View view;
    Lanes lanes;
    Relatives relatives;
    Holders holders;
    TaskPane pane;
    PhaseSum *sums; // for each task
    Nanos longest;  // of the tasks that have ended
    uint64_t longest_version;
    Rect list_area, pane_area;
} GraphView;

static Nanos longest_task(GraphView *graph) {
    const Record *record = graph->view.scene->record;
    if (graph->longest_version == record->version)
        return graph->longest;
    graph->longest_version = record->version;
    graph->longest = 0;
    for (const TaskRun *run = record->runs; run < record->runs + record->graph->task_count; run++)
        if (run->started_at >= 0 && run->ended_at - run->started_at > graph->longest)
            graph->longest = run->ended_at - run->started_at;
    return graph->longest;
}

// The longest task fills the bar. The others go by the square root, so that a quick one beside it
// still shows its phases.
static void draw_bar(GraphView *graph, Pen pen, uint32_t task) {
    const TaskRun *run = &graph->view.scene->record->runs[task];
    PhaseSum *sum = &graph->sums[task];
    for (; sum->count < run->transcripts.count; sum->count++)
        phase_bar_add(&sum->parts, run->transcripts.items[sum->count].transcript);
    double total = 0, took = (double)(run->ended_at - run->started_at);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        total += (double)sum->parts.lengths[phase];
    double share = sqrt(fmax(took, 1) / fmax((double)longest_task(graph), 1));
    phase_bar_draw(&pen, &sum->parts, (Nanos)(total / share), BAR_WIDTH);
}

static void draw_details(GraphView *graph, Pen *pen, uint32_t task) {
    Scene *scene = graph->view.scene;
    State state = scene->record->runs[task].now.state;
    // Why a task failed matters more than its phases.
    bool has_room = pen_room(pen) > BAR_WIDTH + MIN_FAULT_WIDTH;
    if (state == STATE_PASSED || (state == STATE_FAILED && has_room))
        draw_bar(graph, pen_column(pen, BAR_WIDTH + 1), task);
    task_status_print(scene_printer(scene), scene, &graph->holders, task);
    pen_text(pen,
             state == STATE_RUNNING || STATES_AT_FAULT & STATE_BIT(state) ? ROLE_TEXT : ROLE_MUTED,
             scene_printed(scene));
}

static void draw_row(GraphView *graph, Pen pen, size_t at) {
    Scene *scene = graph->view.scene;
    const TaskList *list = &scene->tasks;
    TaskRow row = list->rows.items[at];
    const TaskRun *run = &scene->record->runs[row.task];
    bool has_cursor = at == list->scroll.cursor;
    bool is_related = !row.is_heading && !list->selected.is_heading &&
                      relatives_has(&graph->relatives, list, row.task);
    pen_skip(&pen, 1);
    pen_last_column(&pen, 1);
    if (graph->lanes.cap > 0) {
        lanes_draw(&graph->lanes, &pen, at, is_related ? ROLE_ACCENT : ROLE_MUTED);
        pen_skip(&pen, 1);
    }
    int name_width = (pen_room(&pen) - STATE_WIDTH) * 2 / 5;
    name_width = name_width > MIN_NAME_WIDTH ? name_width : MIN_NAME_WIDTH;
    name_width =
        TASK_ROW_MARKS_WIDTH + (list->name_width < name_width ? list->name_width : name_width);
    // The highlight stops before the bar, which would lose its colours.
    Pen lit = pen_column(&pen, name_width + GAP + STATE_WIDTH + TASK_ROW_TIME_WIDTH + 1);
    Pen after = pen;
    if (has_cursor || is_related)
        pen_fill(&lit, has_cursor && !graph->pane.has_focus ? ROLE_SELECTED : ROLE_RELATED);
    Pen name = pen_column(&lit, name_width);
    task_row_draw_name(scene, &name, row, has_cursor);
    pen_skip(&lit, GAP);
    if (task_list_is_group(list, row)) {
        lit.end = after.end;
        pen_fill(&lit, lit.row);
        task_row_draw_sums(scene, &lit, row);
        return;
    }
    Pen state = pen_column(&lit, STATE_WIDTH);
    pen_words(&state, role_of_state(run->now.state), state_name(run->now.state));
    task_row_draw_time(scene, &lit, row.task);
    pen_skip(&after, 1);
    draw_details(graph, &after, row.task);
}

static void draw_list(GraphView *graph, int screen_width) {
    Scene *scene = graph->view.scene;
    TaskList *list = &scene->tasks;
    Rect area = graph->list_area;
    int cap = screen_width >= 120 ? 6 : screen_width >= 80 ? 3 : screen_width >= 40 ? 1 : 0;
    lanes_follow(&graph->lanes, list, cap);
    relatives_follow(&graph->relatives, list, list->selected.task);
    scroll_fit(&list->scroll, list->rows.count, area.height);
    if (list->rows.count == 0)
        task_row_draw_none(area);
    for (int row = 0; row < area.height && list->scroll.top + (size_t)row < list->rows.count; row++)
        draw_row(graph, scene_pen(scene, area, row), list->scroll.top + (size_t)row);
}

// Takes the pane off the side of a wide area, and off the bottom of a narrow one.
static Rect take_pane(const GraphView *graph, Rect *area) {
    if (area->width >= SIDE_BY_SIDE_WIDTH) {
        Rect pane = rect_take_right(area, area->width * 2 / 5);
        pen_rule_down(rect_take_left(&pane, 1));
        return pane;
    }
    if (area->height < MIN_LIST_HEIGHT + MIN_PANE_HEIGHT)
        return (Rect){0};
    // By the whole graph, so that the rule stays put under folds and filters.
    const Graph *tasks = graph->view.scene->record->graph;
    int spare =
        area->height - (int)(tasks->task_count + (tasks->file_count > 1 ? tasks->file_count : 0));
    int least = area->height / 3 > MIN_PANE_HEIGHT ? area->height / 3 : MIN_PANE_HEIGHT;
    Rect pane = rect_take_bottom(area, spare > least ? spare : least);
    pen_rule_across(rect_take_top(&pane, 1));
    return pane;
}

static void draw(View *view, Rect area) {
    GraphView *graph = (GraphView *)view;
    int screen_width = area.width;
    task_row_draw_header(view->scene, rect_take_top(&area, 1));
    Rect pane = graph->pane_area = take_pane(graph, &area);
    graph->list_area = area;
    graph->pane.has_focus &= pane.height > 0 && !view->scene->tasks.selected.is_heading;
    draw_list(graph, screen_width);
    rect_take_left(&pane, 1);
    rect_take_right(&pane, 1);
    task_pane_draw(&graph->pane, pane);
}

static bool act(View *view, Action action) {
    TaskPane *pane = &((GraphView *)view)->pane;
    if (action == ACTION_NEXT_PANE || (pane->has_focus && action == ACTION_BACK)) {
        pane->has_focus = !pane->has_focus;
        return true;
    }
    if (action == ACTION_NEXT_FAILURE || action == ACTION_PREVIOUS_FAILURE ||
        action == ACTION_FILTER || action == ACTION_SEARCH)
        pane->has_focus = false;
    return pane->has_focus ? task_pane_act(pane, action)
                           : task_list_act(&view->scene->tasks, action);
}

static Action mouse(View *view, Input input) {
    GraphView *graph = (GraphView *)view;
    bool opens = false;
    if (rect_holds(graph->pane_area, input.x, input.y)) {
        opens = task_pane_mouse(&graph->pane, input);
    } else if (rect_holds(graph->list_area, input.x, input.y)) {
        graph->pane.has_focus = false;
        opens = task_list_mouse(&view->scene->tasks, input.key, input.y - graph->list_area.y);
    }
    return opens ? ACTION_EXCHANGE : ACTION_NONE;
}

static uint32_t line(View *view) {
    return task_pane_line(&((GraphView *)view)->pane);
}

static void free_view(View *view) {
    GraphView *graph = (GraphView *)view;
    lanes_free(&graph->lanes);
    relatives_free(&graph->relatives);
    task_status_free(&graph->holders);
    task_pane_free(&graph->pane);
    free(graph->sums);
    free(graph);
}

View *graph_view_new(Scene *scene) {
    static const Action hints[] = {
        ACTION_OPEN,   ACTION_NEXT_FAILURE, ACTION_RERUN_TASK, ACTION_EVALUATE, ACTION_SEARCH,
        ACTION_FILTER, ACTION_NEXT_PANE,    ACTION_EDIT,       ACTION_QUIT,     ACTION_NONE};
    static const ViewType type = {draw, act, mouse, NULL, task_row_copy, line, free_view, hints};
    GraphView *graph = MEMORY_NEW(GraphView);
    graph->view = (View){&type, scene};
    graph->pane = (TaskPane){.scene = scene, .holders = &graph->holders};
    graph->sums = MEMORY_ARRAY(PhaseSum, scene->record->graph->task_count);
    return &graph->view;
}
