// Screen 4: every request of the run, a row each.
#include "tui/exchange/summary.h"
#include "tui/task_row.h"

typedef struct {
    View view;
    Rect titles, rows;          // when they were last drawn
    Pen sortables[ORDER_COUNT]; // where those columns were
} RequestsView;

enum {
    TIME_WIDTH = sizeof "v start" - 1,
    DURATION_WIDTH = sizeof " v duration" - 1,
    BYTES_WIDTH = sizeof " 100.5 KiB" - 1,
    STATUS_WIDTH = sizeof "status" - 1,
    WIDE_STATUS_WIDTH = 26,
    METHOD_WIDTH = sizeof "OPTIONS " - 1,
    BAR_WIDTH = 14,
    WIDE = 150,  // from here on a row has room for a reason phrase, a bar and a URL's origin
    NARROW = 70, // below it a row has no task and no start
    GAP = 2,
};

typedef struct {
    Pen mark, method, url, status, task, bar, sortables[ORDER_COUNT];
} Columns;

static Columns split_line(const Scene *scene, Pen pen, int width) {
    Columns columns = {.mark = pen_column(&pen, 2)};
    pen_last_column(&pen, 1);
    columns.sortables[ORDER_TIME] = pen_column(&pen, width < NARROW ? 0 : TIME_WIDTH);
    pen_skip(&pen, width < NARROW ? 0 : GAP);
    columns.bar = pen_last_column(&pen, width < WIDE ? 0 : BAR_WIDTH);
    columns.sortables[ORDER_SIZE] = pen_last_column(&pen, BYTES_WIDTH);
    columns.sortables[ORDER_DURATION] = pen_last_column(&pen, DURATION_WIDTH);
    columns.status = pen_last_column(&pen, width < WIDE ? STATUS_WIDTH : WIDE_STATUS_WIDTH);
    pen_last_column(&pen, 1);
    int most = width < NARROW ? 0 : pen_room(&pen) / 3;
    int names = scene->tasks.full_name_width + GAP;
    columns.task = pen_column(&pen, names + GAP < most ? names : most - GAP);
    pen_skip(&pen, most ? GAP : 0);
    columns.method = pen_column(&pen, METHOD_WIDTH);
    columns.url = pen;
    return columns;
}

static void draw_titles(RequestsView *self) {
    static const char *const names[ORDER_COUNT] = {"start", "duration", "size"};
    Scene *scene = self->view.scene;
    Columns columns = split_line(scene, pen_at(self->titles, 0), self->titles.width);
    memcpy(self->sortables, columns.sortables, sizeof self->sortables);
    pen_words(&columns.task, ROLE_MUTED, "task");
    pen_words(&columns.method, ROLE_MUTED, "request");
    pen_words(&columns.status, ROLE_MUTED, "status");
    for (RequestOrder order = 0; order < ORDER_COUNT; order++) {
        bool sorts = order == scene->requests.order;
        const char *arrow = order == ORDER_TIME ? cell_symbol("▴ ", "^ ") : cell_symbol("▾ ", "v ");
        buffer_format(scene_printer(scene)->out, "%s%s", sorts ? arrow : "", names[order]);
        pen_text_right(&columns.sortables[order], sorts ? ROLE_ACCENT : ROLE_MUTED,
                       scene_printed(scene));
    }
}

static void draw_measures(Scene *scene, Pen pens[ORDER_COUNT], const Transcript *transcript) {
    for (RequestOrder order = 0; order < ORDER_COUNT; order++) {
        Buffer *out = scene_printer(scene)->out;
        Nanos time = order == ORDER_TIME ? transcript->timing.started
                                         : transcript->timing.phases[PHASE_TOTAL];
        if (order == ORDER_SIZE)
            summary_write_size(out, request_size(transcript));
        else if (time >= 0)
            clock_write_measured(out, time);
        pens[order].search = (Slice){0};
        pen_text_right(&pens[order], order == scene->requests.order ? ROLE_TEXT : ROLE_MUTED,
                       scene_printed(scene));
    }
}

static void draw_row(RequestsView *self, Pen pen, size_t row, Nanos slowest) {
    Scene *scene = self->view.scene;
    const Transcript *transcript = request_list_at(&scene->requests, row)->transcript;
    uint32_t task = scene->requests.rows.items[row].request.task;
    bool has_cursor = row == scene->requests.scroll.cursor, is_wide = self->rows.width >= WIDE;
    if (has_cursor)
        pen_fill(&pen, ROLE_SELECTED);
    Columns columns = split_line(scene, pen, self->rows.width);
    pen_words(&columns.mark, ROLE_ACCENT, has_cursor ? " >" : "");
    pen_state(&columns.task, scene->record->runs[task].now.state);
    pen_skip(&columns.task, 1);
    printer_text(scene_printer(scene), scene->record->graph->tasks[task].name);
    pen_name(&columns.task, ROLE_TEXT, scene_printed(scene));
    pen_text(&columns.method, ROLE_HEADING, transcript->verb);
    Slice url = summary_target(scene, transcript, scene_withholds(scene, task));
    pen_text(&columns.url, ROLE_TEXT, is_wide ? url : summary_without_origin(url));
    summary_draw_outcome(scene, &columns.status, transcript, is_wide);
    draw_measures(scene, columns.sortables, transcript);
    PhaseParts parts = {0};
    phase_parts_add(&parts, transcript);
    columns.bar.row = ROLE_TEXT; // the highlight would take the bar's colours
    pen_fill(&columns.bar, ROLE_TEXT);
    pen_skip(&columns.bar, GAP);
    if (is_wide)
        phase_bar_draw(&columns.bar, &parts, slowest, pen_room(&columns.bar));
}

static Nanos slowest_in_sight(const RequestList *list) {
    Nanos slowest = 1;
    for (int row = 0; row < list->scroll.height; row++) {
        const KeptTranscript *kept = request_list_at(list, list->scroll.top + (size_t)row);
        if (kept && kept->transcript->timing.phases[PHASE_TOTAL] > slowest)
            slowest = kept->transcript->timing.phases[PHASE_TOTAL];
    }
    return slowest;
}

static void draw(View *view, Rect area) {
    RequestsView *self = (RequestsView *)view;
    RequestList *list = &view->scene->requests;
    task_row_draw_header(view->scene, rect_take_top(&area, 1));
    self->titles = rect_take_top(&area, 1);
    self->rows = area;
    draw_titles(self);
    scroll_fit(&list->scroll, list->rows.count, area.height);
    Nanos slowest = slowest_in_sight(list);
    for (int row = 0; row < area.height; row++)
        if (request_list_at(list, list->scroll.top + (size_t)row))
            draw_row(self, scene_pen(view->scene, area, row), list->scroll.top + (size_t)row,
                     slowest);
    Pen pen = pen_at(area, 0);
    if (list->rows.count == 0 && !list->scan.is_busy)
        pen_words(&pen, ROLE_MUTED,
                  list->total ? " No request matches the filter." : " No request has ended yet.");
}

// Keys that act on the selected task or its exchange then act on this one.
static bool choose_request(Scene *scene) {
    RequestList *list = &scene->requests;
    if (!request_list_at(list, list->scroll.cursor))
        return false;
    FoundRequest request = list->rows.items[list->scroll.cursor].request;
    list->was_moved = true;
    task_list_select(&scene->tasks, request.task);
    scene_choose_exchange(scene, request.index);
    return true;
}

// For each task that is at fault, the exchange that its verdicts are about; else SIZE_MAX. Finding
// it may take a look at every response of a repeat, so that is not done for each row.
static size_t *find_culprits(const Record *record) {
    size_t *culprits = MEMORY_ARRAY(size_t, record->graph->task_count);
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        const TaskRun *run = &record->runs[task];
        const StepResult *last =
            STATES_AT_FAULT & STATE_BIT(run->now.state) ? task_run_last_step(run) : NULL;
        culprits[task] = last ? scene_shown_exchange(run, last->step) : SIZE_MAX;
    }
    return culprits;
}

static void find_failure(Scene *scene, bool forward) {
    RequestList *list = &scene->requests;
    size_t count = list->rows.count, stride = forward ? 1 : count - 1;
    size_t *culprits = find_culprits(scene->record);
    bool is_found = false;
    for (size_t tried = forward && !list->was_moved ? 0 : 1; count && tried <= count && !is_found;
         tried++) {
        size_t row = (list->scroll.cursor + tried * stride) % count;
        FoundRequest request = list->rows.items[row].request;
        is_found = request.index == culprits[request.task];
        list->scroll.cursor = is_found ? row : list->scroll.cursor;
    }
    free(culprits);
    list->was_moved |= is_found;
    if (!is_found)
        scene_notify(scene, ROLE_PASSED, "No listed request failed");
}

static bool is_general(Action action) {
    return action == ACTION_BACK || action == ACTION_SEARCH || action == ACTION_REQUESTS ||
           action == ACTION_PAUSE || action >= ACTION_REVEAL;
}

static bool act(View *view, Action action) {
    Scene *scene = view->scene;
    RequestList *list = &scene->requests;
    if (action == ACTION_SORT || action == ACTION_RIGHT || action == ACTION_LEFT) {
        request_list_sort(list, (list->order + (action == ACTION_LEFT ? ORDER_COUNT - 1 : 1)) %
                                    ORDER_COUNT);
    } else if (action == ACTION_NEXT_FAILURE || action == ACTION_PREVIOUS_FAILURE) {
        find_failure(scene, action == ACTION_NEXT_FAILURE);
    } else if (scroll_act(&list->scroll, action, list->rows.count)) {
        list->was_moved = true;
    } else if (action == ACTION_FILTER) {
        scene_notify(scene, ROLE_MUTED, "Here / filters by state, as in state:failed");
    } else {
        return !is_general(action) && !choose_request(scene) && action == ACTION_OPEN;
    }
    return true;
}

static Action mouse(View *view, Input input) {
    RequestsView *self = (RequestsView *)view;
    RequestList *list = &view->scene->requests;
    for (RequestOrder order = 0; order < ORDER_COUNT; order++)
        if (input.key == INPUT_CLICK && input.y == self->titles.y &&
            input.x >= self->sortables[order].x && input.x < self->sortables[order].end)
            request_list_sort(list, order);
    if (!rect_holds(self->rows, input.x, input.y))
        return ACTION_NONE;
    list->was_moved = true;
    return scroll_mouse(&list->scroll, input.key, input.y - self->rows.y, list->rows.count)
               ? ACTION_OPEN
               : ACTION_NONE;
}

static bool copy(View *view, Action what, Buffer *out) {
    const Transcript *transcript = scene_focus(view->scene).transcript;
    if (what != ACTION_COPY_VALUE)
        return task_row_copy(view, what, out);
    if (transcript)
        scrubber_write_url(view->scene->record->scrubber, out, transcript->target);
    return transcript != NULL;
}

static void free_view(View *view) {
    free(view);
}

View *requests_view_new(Scene *scene) {
    static const Action hints[] = {ACTION_OPEN,         ACTION_SORT,      ACTION_SEARCH,
                                   ACTION_NEXT_FAILURE, ACTION_COPY_CURL, ACTION_QUIT,
                                   ACTION_NONE};
    static const ViewType type = {
        .draw = draw, .act = act, .mouse = mouse, .copy = copy, .free = free_view, .hints = hints};
    RequestsView *self = MEMORY_NEW(RequestsView);
    self->view = (View){&type, scene};
    return &self->view;
}
