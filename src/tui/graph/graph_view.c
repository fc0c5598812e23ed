// Screen 1: the task list with its edges, beside a pane about the selected task.
#include "tui/graph/boxes.h"
#include "tui/graph/lanes.h"
#include "tui/graph/task_pane.h"
#include "tui/task_row.h"

#include <math.h>

enum {
    SIDE_BY_SIDE_WIDTH = 110,
    MIN_PANE_WIDTH = 44,
    MIN_LIST_HEIGHT = 6,
    MIN_BOXES_HEIGHT = 12,
    MIN_PANE_HEIGHT = 6,
    STATE_WIDTH = sizeof "cancelled" - 1,
    BAR_WIDTH = 10,
    MIN_STATUS_WIDTH = 30,
    MAX_STATUS_WIDTH = 110,
    MAX_MEASURED_FAULTS = 200,
    MIN_NAME_WIDTH = 8,
    GAP = 2,
    // All of a row but its lanes, its name and its status.
    COLUMNS_WIDTH = TASK_ROW_MARKS_WIDTH + GAP + STATE_WIDTH + TASK_ROW_TIME_WIDTH + 2,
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
    Boxes boxes;
    Holders holders;
    TaskPane pane;
    PhaseSum *sums; // for each task
    Nanos longest;  // of the tasks that have ended
    uint64_t longest_version;
    int status_width; // of the longest reason so far
    uint64_t status_version;
    Rect list_area, pane_area;
} GraphView;

static Nanos longest_task(GraphView *graph) {
    const Record *record = graph->view.scene->record;
    if (graph->longest_version == record->version)
        return graph->longest;
    graph->longest_version = record->version;
    graph->longest = 0;
    for (const TaskRun *run = record->runs; run < record->runs + record->graph->task_count; run++)
        if (task_run_duration(run, 0) > graph->longest)
            graph->longest = task_run_duration(run, 0);
    return graph->longest;
}

// The longest task fills the bar. The others go by the square root, so that a quick one beside it
// still shows its phases.
static void draw_bar(GraphView *graph, Pen pen, uint32_t task) {
    const TaskRun *run = &graph->view.scene->record->runs[task];
    PhaseSum *sum = &graph->sums[task];
    for (; sum->count < run->details->transcripts.count; sum->count++)
        phase_parts_add(&sum->parts, run->details->transcripts.items[sum->count].transcript);
    double total = 0, took = (double)task_run_duration(run, 0);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        total += (double)sum->parts.lengths[phase];
    const double longest = (double)longest_task(graph);
    double share = sqrt((took > 1 ? took : 1) / (longest > 1 ? longest : 1));
    phase_bar_draw(&pen, &sum->parts, (Nanos)(total / share), BAR_WIDTH);
}

static void draw_details(GraphView *graph, Pen *pen, uint32_t task) {
    Scene *scene = graph->view.scene;
    State state = scene->record->runs[task].now.state;
    task_status_print(scene_printer(scene), scene, &graph->holders, task);
    // Why a task failed matters more than its phases.
    bool has_room = pen_room(pen) > BAR_WIDTH + graph->status_width;
    if (state == STATE_PASSED || (state == STATE_FAILED && has_room))
        draw_bar(graph, pen_column(pen, BAR_WIDTH + 1), task);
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
        lanes_draw(&graph->lanes, &pen, at, role_of_state(task_list_state(list, row.task)));
        pen_skip(&pen, 1);
    }
    // Names and reasons share what room there is, and either takes what the other leaves.
    int room = pen_room(&pen) - COLUMNS_WIDTH;
    int name_width = larger(room - graph->status_width, room * 2 / 5);
    name_width = larger(name_width, MIN_NAME_WIDTH);
    name_width = TASK_ROW_MARKS_WIDTH + smaller(list->name_width, name_width);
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
    task_row_draw_state(&state, run);
    task_row_draw_time(scene, &lit, row.task);
    pen_skip(&after, 1);
    draw_details(graph, &after, row.task);
}

static void draw_list(GraphView *graph) {
    Scene *scene = graph->view.scene;
    TaskList *list = &scene->tasks;
    Rect area = graph->list_area;
    relatives_follow(&graph->relatives, list, list->selected.task);
    scroll_fit(&list->scroll, list->rows.count, area.height);
    if (list->rows.count == 0)
        task_row_draw_none(area);
    for (int row = 0; row < area.height && list->scroll.top + (size_t)row < list->rows.count; row++)
        draw_row(graph, scene_pen(scene, area, row), list->scroll.top + (size_t)row);
}

// The width at which no name and no reason is cut.
static int list_width(GraphView *graph) {
    Scene *scene = graph->view.scene;
    const Record *record = scene->record;
    uint32_t left = graph->status_version == record->version ? 0 : MAX_MEASURED_FAULTS;
    graph->status_version = record->version;
    for (uint32_t task = 0; left > 0 && task < record->graph->task_count; task++) {
        TaskChange now = record->runs[task].now;
        if (!(STATES_AT_FAULT & STATE_BIT(now.state)) && now.cause != CAUSE_NEEDS)
            continue;
        task_status_print(scene_printer(scene), scene, &graph->holders, task);
        int width = cell_width(cell_fit(scene_printed(scene), MAX_STATUS_WIDTH), MAX_STATUS_WIDTH);
        graph->status_width = larger(graph->status_width, width);
        left--;
    }
    return 2 * graph->lanes.columns + scene->tasks.name_width + COLUMNS_WIDTH +
           graph->status_width + 2;
}

// By the whole graph, so that the rule stays put under folds and filters.
static int list_height(const GraphView *graph) {
    const Graph *tasks = graph->view.scene->record->graph;
    return (int)(tasks->task_count + (tasks->file_count > 1 ? tasks->file_count : 0));
}

// The pane gets the rows that those above leave, and more where a failure or the cursor needs them.
static Rect take_pane_below(GraphView *graph, Rect *area, int wanted_above, int least_above) {
    Scene *scene = graph->view.scene;
    least_above = smaller(least_above, wanted_above);
    if (area->height < least_above + MIN_PANE_HEIGHT)
        return (Rect){0};
    State state = scene->record->runs[scene->tasks.selected.task].now.state;
    bool is_read = graph->pane.has_focus || STATES_AT_FAULT & STATE_BIT(state);
    int most = smaller(area->height - least_above, is_read ? area->height : area->height / 3);
    int wanted = 1 + task_pane_height(&graph->pane, area->width - 2);
    wanted = larger(wanted, area->height / 4);
    int height = larger(smaller(wanted, most), MIN_PANE_HEIGHT);
    Rect pane = rect_take_bottom(area, larger(height, area->height - wanted_above - 1));
    pen_rule_across(rect_take_top(&pane, 1));
    return pane;
}

// The pane stands beside the list only where that cuts nothing in the list.
static Rect take_pane(GraphView *graph, Rect *area) {
    const GraphChoices *choices = &graph->view.scene->graph;
    int spare = area->width - larger(list_width(graph), area->width / 2);
    if (choices->is_zoomed)
        return rect_take_bottom(area, graph->pane.has_focus ? area->height : 0);
    if (choices->shows_boxes)
        return take_pane_below(graph, area, boxes_height(&graph->boxes), MIN_BOXES_HEIGHT);
    if (area->width < SIDE_BY_SIDE_WIDTH || spare < MIN_PANE_WIDTH)
        return take_pane_below(graph, area, list_height(graph), MIN_LIST_HEIGHT);
    Rect pane = rect_take_right(area, spare);
    pen_rule_down(rect_take_left(&pane, 1));
    return pane;
}

// The centre is remembered by its id, which outlasts a rerun.
static void follow_boxes(GraphView *graph) {
    Scene *scene = graph->view.scene;
    const Record *record = scene->record;
    uint32_t centre = boxes_centre(&graph->boxes);
    for (uint32_t task = 0; record->runs[centre].id != scene->graph.centre_id; task++) {
        if (task == record->graph->task_count) {
            centre = scene->tasks.selected.task;
            break;
        }
        centre = task;
    }
    boxes_follow(&graph->boxes, scene->tasks.outline.head[centre]);
    scene->graph.centre_id = record->runs[boxes_centre(&graph->boxes)].id;
}

static void draw(View *view, Rect area) {
    GraphView *graph = (GraphView *)view;
    Scene *scene = view->scene;
    int cap = area.width >= 120 ? 6 : area.width >= 80 ? 3 : area.width >= 40 ? 1 : 0;
    lanes_follow(&graph->lanes, &scene->tasks, cap);
    scene->graph.shows_boxes &= scene->tasks.rows.count > 0 && !scene->tasks.selected.is_heading;
    if (scene->graph.shows_boxes)
        follow_boxes(graph);
    task_row_draw_header(scene, rect_take_top(&area, 1));
    if (scene->graph.is_zoomed) {
        Pen pen = pen_at(rect_take_bottom(&area, 1), 0);
        pen_text_right(&pen, ROLE_ACCENT, SLICE(" zoomed: Z shows all panes "));
    }
    graph->pane.has_focus &= !scene->tasks.selected.is_heading;
    Rect pane = graph->pane_area = take_pane(graph, &area);
    graph->list_area = area;
    graph->pane.has_focus &= pane.height > 0;
    if (scene->graph.shows_boxes)
        boxes_draw(&graph->boxes, area, !graph->pane.has_focus);
    else if (area.height > 0)
        draw_list(graph);
    rect_take_left(&pane, 1);
    rect_take_right(&pane, 1);
    task_pane_draw(&graph->pane, pane);
}

// Away from the centre, the key centres the boxes there.
static void toggle_boxes(GraphView *graph) {
    Scene *scene = graph->view.scene;
    if (scene->tasks.rows.count == 0)
        return;
    task_list_select(&scene->tasks, scene->tasks.selected.task);
    uint32_t id = scene->record->runs[scene->tasks.outline.head[scene->tasks.selected.task]].id;
    scene->graph.shows_boxes = !scene->graph.shows_boxes || scene->graph.centre_id != id;
    scene->graph.centre_id = id;
    graph->pane.has_focus = false;
}

// Undoes one thing, and returns whether there was one.
static bool go_back(GraphView *graph) {
    GraphChoices *choices = &graph->view.scene->graph;
    bool *open = choices->is_zoomed      ? &choices->is_zoomed
                 : graph->pane.has_focus ? &graph->pane.has_focus
                                         : &choices->shows_boxes;
    bool was_open = *open;
    *open = false;
    return was_open;
}

static bool act_in_pane(GraphView *graph, Action action) {
    Scene *scene = graph->view.scene;
    if (graph->pane.has_focus)
        return task_pane_act(&graph->pane, action);
    // The rows of `each` are only in the list.
    if (action == ACTION_OPEN && scene->graph.shows_boxes &&
        task_list_is_group(&scene->tasks, scene->tasks.selected)) {
        scene->graph.shows_boxes = false;
        action = ACTION_RIGHT;
    }
    return scene->graph.shows_boxes ? boxes_act(&graph->boxes, action)
                                    : task_list_act(&scene->tasks, action);
}

static bool act(View *view, Action action) {
    GraphView *graph = (GraphView *)view;
    switch (action) {
    case ACTION_NEXT_PANE:
        graph->pane.has_focus = !graph->pane.has_focus;
        return true;
    case ACTION_ZOOM_PANE:
        view->scene->graph.is_zoomed = !view->scene->graph.is_zoomed;
        return true;
    case ACTION_RELATIVES:
        toggle_boxes(graph);
        return true;
    case ACTION_BACK:
        return go_back(graph) || task_row_act(view->scene, action);
    case ACTION_NEXT_FAILURE:
    case ACTION_PREVIOUS_FAILURE:
    case ACTION_FILTER:
    case ACTION_CRITICAL_PATH:
    case ACTION_NEXT_CRITICAL:
    case ACTION_PREVIOUS_CRITICAL:
        graph->pane.has_focus = false;
        return task_row_act(view->scene, action);
    case ACTION_SEARCH:
        graph->pane.has_focus = view->scene->graph.shows_boxes = false;
        return false;
    default:
        return act_in_pane(graph, action);
    }
}

static Action mouse(View *view, Input input) {
    GraphView *graph = (GraphView *)view;
    bool opens = false;
    if (rect_holds(graph->pane_area, input.x, input.y)) {
        opens = task_pane_mouse(&graph->pane, input);
    } else if (rect_holds(graph->list_area, input.x, input.y)) {
        graph->pane.has_focus = false;
        if (view->scene->graph.shows_boxes)
            return boxes_mouse(&graph->boxes, input) ? ACTION_OPEN : ACTION_NONE;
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
    boxes_free(&graph->boxes);
    task_status_free(&graph->holders);
    task_pane_free(&graph->pane);
    free(graph->sums);
    free(graph);
}

View *graph_view_new(Scene *scene) {
    static const Action hints[] = {ACTION_OPEN,      ACTION_NEXT_FAILURE, ACTION_RERUN_TASK,
                                   ACTION_RELATIVES, ACTION_SEARCH,       ACTION_SCRATCH,
                                   ACTION_EVALUATE,  ACTION_FILTER,       ACTION_NEXT_PANE,
                                   ACTION_EDIT,      ACTION_QUIT,         ACTION_NONE};
    static const ViewType type = {draw, act, mouse, NULL, task_row_copy, line, free_view, hints};
    GraphView *graph = MEMORY_NEW(GraphView);
    graph->view = (View){&type, scene};
    graph->pane = (TaskPane){.scene = scene, .holders = &graph->holders};
    graph->boxes.scene = scene;
    graph->status_width = MIN_STATUS_WIDTH;
    graph->sums = MEMORY_ARRAY(PhaseSum, scene->record->graph->task_count);
    return &graph->view;
}
