// Screen 3: a waterfall of the tasks on a time axis that zooms.
#include "tui/task_row.h"
#include "tui/timeline/histogram.h"
#include "tui/timeline/track.h"

// The part of the run that the waterfall shows. A zeroed one shows the whole run, and grows with
// it.
typedef struct {
    Period zoomed; // of no length unless it is zoomed in
} TimeAxis;

static inline bool time_axis_is_zoomed(const TimeAxis *axis) {
    return axis->zoomed.length > 0;
}

#define MIN_LENGTH (100 * MICROSECOND)

enum { MIN_TICK_GAP = 11, PAN_PARTS = 4 };

// The least of 1, 2, 5, 10, 20 and so on that is not below `least`.
static Nanos round_step(Nanos least) {
    Nanos power = 1;
    while (power * 5 < least)
        power *= 10;
    return power >= least ? power : power * 2 >= least ? power * 2 : power * 5;
}

// It grows in steps while the run goes on, so that the picture does not creep with every frame.
static Nanos whole_length(const Scene *scene) {
    Nanos length = scene->now > MIN_LENGTH ? scene->now : MIN_LENGTH;
    Nanos step = round_step(length / 4);
    return scene->record->ended ? length : (length / step + 1) * step;
}

static Period time_axis_period(const TimeAxis *axis, const Scene *scene) {
    return time_axis_is_zoomed(axis) ? axis->zoomed : (Period){0, whole_length(scene)};
}

static void show(TimeAxis *axis, const Scene *scene, Period period) {
    Nanos latest = whole_length(scene) - period.length;
    period.from = period.from > latest ? latest : period.from < 0 ? 0 : period.from;
    // Halving rounds down, so doubling may come back a little short of the whole.
    axis->zoomed = latest > period.length / 8 ? period : (Period){0};
}

// By a factor of two. The moment `around` stays where it is, or comes to the middle if out of view.
static void time_axis_zoom(TimeAxis *axis, const Scene *scene, bool in, Nanos around) {
    Period old = time_axis_period(axis, scene);
    Nanos length = in ? old.length / 2 : old.length * 2, before = around - old.from;
    if (length < MIN_LENGTH)
        return;
    before = before < 0 || before > old.length ? length / 2 : in ? before / 2 : before * 2;
    show(axis, scene, (Period){around - before, length});
}

// By a quarter of what is shown.
static void time_axis_pan(TimeAxis *axis, const Scene *scene, bool later) {
    Period period = time_axis_period(axis, scene);
    period.from += (later ? period.length : -period.length) / PAN_PARTS;
    show(axis, scene, period);
}

static void time_axis_draw(Pen pen, Period period) {
    int width = pen_room(&pen), start = pen.x;
    if (width <= 0)
        return;
    Nanos step = round_step(period.length * MIN_TICK_GAP / width);
    Buffer label = {0};
    for (Nanos tick = (period.from + step - 1) / step * step; tick < period.from + period.length;
         tick += step) {
        buffer_clear(&label);
        if (tick == 0)
            buffer_append_byte(&label, '0');
        else
            clock_write_exact(&label, tick);
        pen_skip(&pen, start + (int)((tick - period.from) * width / period.length) - pen.x);
        pen_repeat(&pen, ROLE_BORDER, cell_symbol("▏", "|"), 1);
        if ((int)label.len <= pen_room(&pen))
            pen_text(&pen, ROLE_MUTED, buffer_slice(&label));
    }
    buffer_free(&label);
}

enum {
    MIN_LIST_HEIGHT = 5,
    MIN_NAME_WIDTH = 8,
    STATE_WIDTH = sizeof "  cancelled" - 1,
    FULL_ROW_WIDTH = 60, // below it a row has no state word and no time
    MAX_WHY_LINES = 4,
};

typedef struct {
    View view;
    Track *tracks; // for each task
    uint32_t track_count;
    Histogram histogram;
    TimeAxis axis;
    Rect list_area, waterfall; // the second is the right-hand part of the first
    int name_width;
    bool has_drawn_local;
} TimelineView;

static void draw_track(TimelineView *timeline, Pen pen, uint32_t task, Period period) {
    const Scene *scene = timeline->view.scene;
    track_follow(&timeline->tracks[task], scene, &scene->record->runs[task]);
    track_draw(&timeline->tracks[task], &scene->record->runs[task], pen, period);
    timeline->has_drawn_local |= timeline->tracks[task].has_local;
}

static void draw_row(TimelineView *timeline, int row, Period period) {
    Scene *scene = timeline->view.scene;
    size_t at = scene->tasks.scroll.top + (size_t)row;
    TaskRow shown = scene->tasks.rows.items[at];
    bool has_cursor = at == scene->tasks.scroll.cursor;
    Pen pen = scene_pen(scene, timeline->list_area, row);
    bool is_group = task_list_is_group(&scene->tasks, shown);
    Pen waterfall = pen_last_column(&pen, is_group ? 0 : timeline->waterfall.width);
    Pen mark = pen_last_column(&pen, is_group ? 0 : 3);
    if (has_cursor)
        pen_fill(&pen, ROLE_SELECTED);
    Pen name = pen_column(&pen, timeline->name_width);
    task_row_draw_name(scene, &name, shown, has_cursor);
    if (is_group) {
        pen_skip(&pen, 2);
        task_row_draw_sums(scene, &pen, shown);
        return;
    }
    Pen word = pen_column(&pen, STATE_WIDTH);
    pen_skip(&word, 2);
    task_row_draw_state(&word, &scene->record->runs[shown.task]);
    task_row_draw_time(scene, &pen, shown.task);
    pen_skip(&mark, 1);
    if (critical_path_has(&scene->critical_path, &scene->record->runs[shown.task]))
        pen_words(&mark, ROLE_CRITICAL, CRITICAL_PATH_MARK);
    draw_track(timeline, waterfall, shown.task, period);
}

static void draw_waterfall(TimelineView *timeline, Rect area) {
    Scene *scene = timeline->view.scene;
    TaskList *list = &scene->tasks;
    Period period = time_axis_period(&timeline->axis, scene);
    Pen axis = pen_at(rect_take_top(&area, area.height > 1), 0);
    timeline->name_width =
        TASK_ROW_MARKS_WIDTH + smaller(list->name_width, larger(area.width / 5, MIN_NAME_WIDTH));
    timeline->list_area = timeline->waterfall = area;
    rect_take_left(&timeline->waterfall,
                   timeline->name_width + 3 +
                       (area.width >= FULL_ROW_WIDTH ? STATE_WIDTH + TASK_ROW_TIME_WIDTH : 0));
    time_axis_draw(pen_last_column(&axis, timeline->waterfall.width), period);
    if (time_axis_is_zoomed(&timeline->axis)) {
        pen_words(&axis, ROLE_ACCENT, " zoomed to ");
        pen_duration(&axis, ROLE_ACCENT, period.length);
    }
    scroll_fit(&list->scroll, list->rows.count, area.height);
    if (list->rows.count == 0)
        task_row_draw_none(area);
    for (int row = 0; row < area.height && list->scroll.top + (size_t)row < list->rows.count; row++)
        draw_row(timeline, row, period);
}

// Takes rows off the bottom, if that leaves enough for the list.
static Rect take_spare(Rect *area, int height) {
    return rect_take_bottom(area, area->height - height >= MIN_LIST_HEIGHT ? height : 0);
}

static void draw_why(TimelineView *timeline, Rect *area) {
    Scene *scene = timeline->view.scene;
    critical_path_print(scene_printer(scene), scene, timeline->tracks);
    Slice rest = scene_printed(scene), lines[MAX_WHY_LINES];
    int count = 0;
    for (; rest.len && count < MAX_WHY_LINES; count++)
        lines[count] = count + 1 < MAX_WHY_LINES ? cell_wrap_words(&rest, area->width) : rest;
    Rect place = take_spare(area, count);
    for (int row = 0; row < count; row++) {
        Pen pen = pen_at(place, row);
        pen_text(&pen, ROLE_TEXT, lines[row]);
    }
}

// Its times in words, its own run across the whole width, and the histogram of a repeat.
static void draw_selected(TimelineView *timeline, Rect *area) {
    Scene *scene = timeline->view.scene;
    uint32_t task = scene->tasks.selected.task;
    const TaskRun *run = &scene->record->runs[task];
    bool is_task =
        scene->tasks.rows.count && !task_list_is_group(&scene->tasks, scene->tasks.selected);
    if (is_task && histogram_follow(&timeline->histogram, scene)) {
        Rect place = take_spare(area, area->height >= 30 ? 8 : 5);
        histogram_draw(&timeline->histogram, place.height ? place : take_spare(area, 1));
    }
    Rect place = take_spare(area, 2);
    if (!is_task || place.height == 0)
        return;
    Pen pen = pen_at(place, 0);
    scene_draw_text(scene, &pen, ROLE_HEADING, scene->record->graph->tasks[task].name);
    pen_skip(&pen, 2);
    critical_path_print_task(scene_printer(scene), scene, run);
    pen_text(&pen, ROLE_TEXT, scene_printed(scene));
    if (run->started_at >= 0)
        draw_track(timeline, pen_at(place, 1), task,
                   (Period){run->started_at, task_row_end(scene, run) - run->started_at});
    pen_rule_across(take_spare(area, 1));
}

static void draw(View *view, Rect area) {
    TimelineView *timeline = (TimelineView *)view;
    task_row_draw_header(view->scene, rect_take_top(&area, 1));
    rect_take_left(&area, 1);
    rect_take_right(&area, 1);
    critical_path_follow(view->scene);
    draw_why(timeline, &area);
    pen_rule_across(take_spare(&area, 1));
    draw_selected(timeline, &area);
    Rect legend = take_spare(&area, track_legend_height(area.width));
    draw_waterfall(timeline, area);
    track_draw_legend(legend, timeline->has_drawn_local);
}

// The keys zoom in on where the selected task started.
static Nanos moment_of_selection(const Scene *scene) {
    const TaskRun *run = &scene->record->runs[scene->tasks.selected.task];
    return run->started_at >= 0 ? run->started_at : task_row_end(scene, run);
}

static bool act(View *view, Action action) {
    TimeAxis *axis = &((TimelineView *)view)->axis;
    Scene *scene = view->scene;
    if (action == ACTION_ZOOM_IN || action == ACTION_ZOOM_OUT)
        time_axis_zoom(axis, scene, action == ACTION_ZOOM_IN, moment_of_selection(scene));
    else if (time_axis_is_zoomed(axis) && (action == ACTION_LEFT || action == ACTION_RIGHT))
        time_axis_pan(axis, scene, action == ACTION_RIGHT);
    else if (time_axis_is_zoomed(axis) && action == ACTION_BACK)
        *axis = (TimeAxis){0};
    else
        return task_row_act(scene, action) || task_list_act(&scene->tasks, action);
    return true;
}

// The wheel zooms over the waterfall, and scrolls over the names.
static Action mouse(View *view, Input input) {
    TimelineView *timeline = (TimelineView *)view;
    Rect waterfall = timeline->waterfall;
    if (input.key != INPUT_CLICK && rect_holds(waterfall, input.x, input.y)) {
        Period period = time_axis_period(&timeline->axis, view->scene);
        time_axis_zoom(&timeline->axis, view->scene, input.key == INPUT_WHEEL_UP,
                       period.from + period.length * (input.x - waterfall.x) / waterfall.width);
    } else if (rect_holds(timeline->list_area, input.x, input.y) &&
               task_list_mouse(&view->scene->tasks, input.key, input.y - timeline->list_area.y)) {
        return ACTION_OPEN;
    }
    return ACTION_NONE;
}

static void free_view(View *view) {
    TimelineView *timeline = (TimelineView *)view;
    for (uint32_t task = 0; task < timeline->track_count; task++)
        track_free(&timeline->tracks[task]);
    free(timeline->tracks);
    histogram_free(&timeline->histogram);
    free(timeline);
}

View *timeline_view_new(Scene *scene) {
    static const Action hints[] = {ACTION_ZOOM_IN, ACTION_CRITICAL_PATH, ACTION_ZOOM_OUT,
                                   ACTION_OPEN,    ACTION_NEXT_FAILURE,  ACTION_SEARCH,
                                   ACTION_FILTER,  ACTION_QUIT,          ACTION_NONE};
    static const ViewType type = {draw, act, mouse, NULL, task_row_copy, NULL, free_view, hints};
    TimelineView *timeline = MEMORY_NEW(TimelineView);
    timeline->view = (View){&type, scene};
    timeline->track_count = scene->record->graph->task_count;
    timeline->tracks = MEMORY_ARRAY(Track, timeline->track_count);
    return &timeline->view;
}
