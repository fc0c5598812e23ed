// The open exchange against the same one of its task's previous run.
#include "tui/compare/exchange_contrast.h"
#include "tui/view.h"

enum { MARK_WIDTH = 3, MIN_LABEL_WIDTH = 24, GAP = 2 };

typedef struct {
    View view;
    Transcript *before, *after; // retained; with the next two, all that the rows are made from
    uint64_t scrubber_version;
    int width;
    Contrast contrast;
    Scroll scroll;
    Rect rows_area;
} CompareView;

static int label_width(int width) {
    return width / 4 > MIN_LABEL_WIDTH ? width / 4 : MIN_LABEL_WIDTH;
}

static void forget(CompareView *self) {
    transcript_release(self->before);
    transcript_release(self->after);
    self->before = self->after = NULL;
    contrast_free(&self->contrast);
}

// Returns why there are no rows, or NULL.
static const char *refresh(CompareView *self, int width) {
    const Scene *scene = self->view.scene;
    Focus focus = scene_focus(scene);
    const TaskRun *run = &scene->record->runs[focus.task];
    Transcript *before = exchange_contrast_counterpart(run, &focus);
    bool withholds = scene_withholds(scene, focus.task);
    if (!before || withholds) {
        forget(self);
        return !run->previous      ? "This task has no earlier run to compare with."
               : !focus.transcript ? "This run of the task has sent nothing."
               : !before           ? "The previous run sent nothing in this step."
                                   : "Held back until the task ends: it may hold a secret.";
    }
    if (before == self->before && focus.transcript == self->after && width == self->width &&
        scene_scrubber_version(scene) == self->scrubber_version)
        return NULL;
    forget(self);
    self->before = transcript_retain(before);
    self->after = transcript_retain(focus.transcript);
    self->width = width;
    self->scrubber_version = scene_scrubber_version(scene);
    self->contrast = (Contrast){.scrubber = scene_scrubber(scene),
                                .room = width - MARK_WIDTH - label_width(width) - 1};
    if (run->now.cause == CAUSE_RECHECKED)
        contrast_say(&self->contrast, CHANGE_NOTE,
                     "This run sent nothing: it checked the same "
                     "exchanges again.");
    exchange_contrast_add(&self->contrast, before, focus.transcript);
    return NULL;
}

static void draw_title(Scene *scene, Pen pen) {
    Focus focus = scene_focus(scene);
    const TaskRun *run = &scene->record->runs[focus.task];
    pen_fill(&pen, ROLE_BAR);
    pen_skip(&pen, 1);
    if (run->previous) {
        Pen runs = pen_last_column(&pen, (int)sizeof "run 100 x  ->  run 100 x");
        pen_format(&runs, ROLE_TEXT, "  run %u ", run->previous->number);
        pen_state(&runs, run->previous->now.state);
        pen_format(&runs, ROLE_TEXT, "  %s  run %u ", cell_symbol("→", "->"), run->number);
        pen_state(&runs, run->now.state);
    }
    printer_text(scene_printer(scene), scene->record->graph->tasks[focus.task].name);
    pen_text(&pen, ROLE_HEADING, scene_printed(scene));
    if (focus.count)
        pen_format(&pen, ROLE_MUTED, "  step %u, exchange %zu/%zu", focus.step + 1, focus.index + 1,
                   focus.count);
}

static void draw_change(const Change *change, Pen pen, int width) {
    static const struct {
        const char *mark;
        Role role;
    } looks[] = {
        [CHANGE_HEADING] = {" ", ROLE_HEADING},  [CHANGE_NOTE] = {"   ", ROLE_MUTED},
        [CHANGE_SAME] = {"   ", ROLE_TEXT},      [CHANGE_ALTERED] = {" ~ ", ROLE_ERRORED},
        [CHANGE_REMOVED] = {" - ", ROLE_FAILED}, [CHANGE_ADDED] = {" + ", ROLE_PASSED},
    };
    Role role = looks[change->kind].role;
    int values_x = pen.x + MARK_WIDTH + label_width(width);
    pen_skip(&pen, change->label.data ? 0 : GAP);
    pen_words(&pen, role, looks[change->kind].mark);
    if (change->label.data) {
        pen_text(&pen, role, change->label);
        pen_skip(&pen, values_x - pen.x > GAP ? values_x - pen.x : GAP);
    }
    if (change->before.data)
        pen_text(&pen, ROLE_FAILED, change->before);
    if (change->before.data && change->after.data)
        pen_format(&pen, ROLE_MUTED, "  %s  ", cell_symbol("→", "->"));
    if (change->after.data)
        pen_text(&pen, change->kind <= CHANGE_SAME ? ROLE_MUTED : ROLE_PASSED, change->after);
}

static void draw(View *view, Rect area) {
    CompareView *self = (CompareView *)view;
    draw_title(view->scene, pen_at(rect_take_top(&area, 1), 0));
    self->rows_area = area;
    const char *why_not = refresh(self, area.width);
    if (why_not) {
        Pen pen = pen_at(area, 1);
        pen_skip(&pen, MARK_WIDTH);
        pen_words(&pen, ROLE_TEXT, why_not);
        return;
    }
    size_t count = self->contrast.rows.count;
    scroll_fit(&self->scroll, count, area.height);
    for (size_t at = self->scroll.top; at < count && at < self->scroll.top + (size_t)area.height;
         at++) {
        Pen pen = scene_pen(view->scene, area, (int)(at - self->scroll.top));
        if (at == self->scroll.cursor)
            pen_fill(&pen, ROLE_SELECTED);
        draw_change(&self->contrast.rows.items[at], pen, area.width);
    }
}

static bool act(View *view, Action action) {
    CompareView *self = (CompareView *)view;
    return scroll_act(&self->scroll, action, self->contrast.rows.count);
}

static Action mouse(View *view, Input input) {
    CompareView *self = (CompareView *)view;
    scroll_mouse(&self->scroll, input.key, input.y - self->rows_area.y, self->contrast.rows.count);
    return ACTION_NONE;
}

static bool search(View *view, SearchDirection direction) {
    CompareView *self = (CompareView *)view;
    size_t count = self->contrast.rows.count;
    Slice query = view->scene->search;
    size_t at = self->scroll.cursor + count + (size_t)direction;
    for (size_t tried = 0; tried < count; tried++, at += direction == SEARCH_BACK ? SIZE_MAX : 1) {
        const Change *row = &self->contrast.rows.items[at % count];
        if (search_matches(row->label, query) || search_matches(row->before, query) ||
            search_matches(row->after, query)) {
            self->scroll.cursor = at % count;
            return true;
        }
    }
    return false;
}

// Its rows may be showing secrets, and hold only the start of a long value.
static bool copy(View *view, Action what, Buffer *out) {
    const CompareView *self = (CompareView *)view;
    if (what != ACTION_COPY_PATH || self->scroll.cursor >= self->contrast.rows.count)
        return false;
    Slice label = self->contrast.rows.items[self->scroll.cursor].label;
    if (slice_starts_with(label, SLICE("body")) || slice_starts_with(label, SLICE("request.")) ||
        slice_is(label, "status"))
        scrubber_write_text(view->scene->record->scrubber, out, label);
    return out->len > 0;
}

static void free_view(View *view) {
    forget((CompareView *)view);
    free(view);
}

View *compare_view_new(Scene *scene) {
    static const Action hints[] = {ACTION_BACK, ACTION_NEXT_EXCHANGE, ACTION_RERUN_TASK,
                                   ACTION_SEARCH, ACTION_NONE};
    static const ViewType type = {draw, act, mouse, search, copy, NULL, free_view, hints};
    CompareView *self = MEMORY_NEW(CompareView);
    self->view = (View){&type, scene};
    return &self->view;
}
