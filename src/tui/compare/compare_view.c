#include "tui/compare/compare_view.h"

#include "tui/compare/comparison.h"
#include "tui/exchange/summary.h"

// How many exchanges of the same call and role come before it.
static size_t rank_of(const TaskRun *run, const Focus *focus) {
    size_t rank = 0;
    for (size_t i = scene_step_start(run, focus->step); i < focus->index; i++) {
        const Transcript *other = run->details->transcripts.items[i].transcript;
        rank += other->call == focus->transcript->call && other->role == focus->transcript->role;
    }
    return rank;
}

// The one with the same part in the same step, or else that step's last. NULL if it sent none.
static Transcript *find_counterpart(const TaskRun *run, const Focus *focus) {
    const TaskRun *previous = run->details->previous;
    if (!previous || !focus->transcript)
        return NULL;
    size_t first = scene_step_start(previous, focus->step);
    size_t end = scene_step_start(previous, focus->step + 1), rank = rank_of(run, focus);
    bool ends_poll = focus->is_judged && scene_step_mode(run, focus->step) == STEP_POLL;
    for (size_t i = first; i < end && !ends_poll; i++) {
        Transcript *other = previous->details->transcripts.items[i].transcript;
        if (other->call == focus->transcript->call && other->role == focus->transcript->role &&
            rank-- == 0)
            return other;
    }
    return first < end ? previous->details->transcripts.items[end - 1].transcript : NULL;
}

static Slice scrubbed(Comparison *comparison, Slice text,
                      void (*write)(Scrubber *scrubber, Buffer *out, Slice text)) {
    Buffer out = {0};
    write(comparison->scrubber, &out, text);
    return buffer_finish(&out, &comparison->arena);
}

static void add_text(Comparison *comparison, const char *label, Slice before, Slice after,
                     void (*write)(Scrubber *scrubber, Buffer *out, Slice text)) {
    Slice now = scrubbed(comparison, after, write);
    if (slice_equal(before, after))
        comparison_add(comparison,
                       (Change){.kind = CHANGE_SAME, .label = slice_of(label), .after = now});
    else
        comparison_add_pair(comparison, slice_of(label), scrubbed(comparison, before, write), now);
}

static Slice status_of(Comparison *comparison, const Transcript *transcript) {
    const Slice failure = transcript->failure.words;
    if (!transcript->outcome.came && failure.len)
        return failure;
    Buffer words = {0};
    Printer printer = {.out = &words, .scrubber = comparison->scrubber};
    summary_print_outcome(&printer, transcript);
    printer_free(&printer);
    buffer_format(&words, "%s%.*s", failure.len ? ", " : "", SLICE_ARG(failure));
    return buffer_finish(&words, &comparison->arena);
}

static Slice header_words(Comparison *comparison, const Field *header) {
    if (!header)
        return (Slice){0};
    Buffer out = {0};
    scrubber_write_header(comparison->scrubber, &out, *header);
    return buffer_finish(&out, &comparison->arena);
}

// Returns how many are the same.
static size_t add_headers(Comparison *comparison, Fields before, Fields after) {
    before = fields_sorted(before, FIELDS_WITHOUT_CASE, &comparison->arena);
    after = fields_sorted(after, FIELDS_WITHOUT_CASE, &comparison->arena);
    size_t same = 0;
    for (size_t i = 0, k = 0; i < before.count || k < after.count;) {
        int order = i == before.count ? 1
                    : k == after.count
                        ? -1
                        : slice_compare_caseless(before.items[i].name, after.items[k].name);
        Slice name = order < 0 ? before.items[i].name : after.items[k].name;
        const Field *left = order <= 0 ? &before.items[i++] : NULL;
        const Field *right = order >= 0 ? &after.items[k++] : NULL;
        if (left && right && slice_equal(left->value, right->value))
            same++;
        else
            comparison_add_pair(comparison, scrubbed(comparison, name, scrubber_write_text),
                                header_words(comparison, left), header_words(comparison, right));
    }
    return same;
}

static void add_header_part(Comparison *comparison, const char *name, Fields before, Fields after) {
    size_t heading = comparison->rows.count;
    comparison_say(comparison, CHANGE_HEADING, "%s", name);
    size_t same = add_headers(comparison, before, after);
    comparison->rows.items[heading].after =
        comparison->rows.count == heading + 1 ? SLICE("the same")
        : same ? arena_format(&comparison->arena, "%zu the same", same)
               : SLICE("");
}

static void write_length(Buffer *out, Nanos length) {
    if (length == PHASE_NOT_APPLICABLE)
        buffer_append_text(out, "n/a");
    else
        clock_write_measured(out, length);
}

// Two timings always differ, so they are not marked as changes.
static void add_phase(Comparison *comparison, Phase phase, Nanos before, Nanos after) {
    if (before == PHASE_NOT_APPLICABLE && after == PHASE_NOT_APPLICABLE)
        return;
    Buffer words = {0};
    write_length(&words, before);
    buffer_format(&words, "  %s  ", cell_symbol("→", "->"));
    write_length(&words, after);
    if (before != PHASE_NOT_APPLICABLE && after != PHASE_NOT_APPLICABLE) {
        buffer_append_text(&words, after < before ? "   -" : "   +");
        write_length(&words, after < before ? before - after : after - before);
    }
    comparison_add(comparison, (Change){.kind = CHANGE_SAME,
                                        .label = slice_of(phase_name(phase)),
                                        .after = buffer_slice(&words)});
    buffer_free(&words);
}

// Listed parts are paired by their places. One that a run lacks counts as empty there.
static void add_parts(Comparison *comparison, const Transcript *before, const Transcript *after) {
    if (!scene_lists_parts(before) && !scene_lists_parts(after)) {
        for (int is_sent = 0; after->part_count && is_sent <= 1; is_sent++) {
            Direction direction = is_sent ? DIRECTION_SENT : DIRECTION_RECEIVED;
            const Part *old = transcript_first(before, direction),
                       *new = transcript_first(after, direction);
            comparison_add_bodies(comparison, before, old, after, new);
            add_header_part(comparison, is_sent ? "Request headers" : "Response headers",
                            old->fields, new->fields);
        }
        return;
    }
    for (size_t i = 0; i < before->part_count || i < after->part_count; i++) {
        const Part *known = i < after->part_count ? &after->parts[i] : &before->parts[i];
        const Part none = {.direction = known->direction, .label = known->label};
        const Part *old = i < before->part_count ? &before->parts[i] : &none,
                   *new = i < after->part_count ? known : &none;
        comparison_add_bodies(comparison, before, old, after, new);
        add_headers(comparison, old->fields, new->fields);
    }
}

static void add_transcripts(Comparison *comparison, const Transcript *before,
                            const Transcript *after) {
    if (!slice_equal(before->verb, after->verb))
        add_text(comparison, "method", before->verb, after->verb, scrubber_write_text);
    add_text(comparison, after->timing.connects ? "url" : "target", before->target, after->target,
             scrubber_write_url);
    add_text(comparison, after->timing.connects ? "status" : "outcome",
             status_of(comparison, before), status_of(comparison, after), scrubber_write_text);
    add_parts(comparison, before, after);
    comparison_say(comparison, CHANGE_HEADING, "Timing");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        add_phase(comparison, phase, before->timing.phases[phase], after->timing.phases[phase]);
}

enum { MARK_WIDTH = 3, MIN_LABEL_WIDTH = 24, GAP = 2 };

typedef struct {
    View view;
    Transcript *before, *after; // retained; with the next two, all that the rows are made from
    uint64_t scrubber_version;
    int width;
    Transcript *pinned; // or NULL
    Slice pinned_name;
    Comparison comparison;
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
    comparison_free(&self->comparison);
}

// Returns why there are no rows, or NULL.
static const char *refresh(CompareView *self, int width) {
    const Scene *scene = self->view.scene;
    Focus focus = scene_focus(scene);
    const TaskRun *run = &scene->record->runs[focus.task];
    Transcript *before =
        self->pinned && focus.transcript ? self->pinned : find_counterpart(run, &focus);
    bool withholds = scene_withholds(scene, focus.task);
    if (!before || withholds) {
        forget(self);
        return !run->details->previous && !self->pinned
                   ? "This task has no earlier run to compare with."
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
    self->comparison = (Comparison){.scrubber = scene_scrubber(scene),
                                    .room = width - MARK_WIDTH - label_width(width) - 1};
    if (run->now.cause == CAUSE_RECHECKED)
        comparison_say(&self->comparison, CHANGE_NOTE,
                       "This run sent nothing: it checked the same "
                       "exchanges again.");
    add_transcripts(&self->comparison, before, focus.transcript);
    return NULL;
}

static void draw_title(const CompareView *self, Pen pen) {
    Scene *scene = self->view.scene;
    Focus focus = scene_focus(scene);
    const TaskRun *run = &scene->record->runs[focus.task];
    pen_fill(&pen, ROLE_BAR);
    pen_skip(&pen, 1);
    if (self->pinned) {
        pen_text_right(&pen, ROLE_TEXT, SLICE(" "));
        pen_text_right(&pen, ROLE_TEXT, self->pinned_name);
        pen_text_right(&pen, ROLE_MUTED, SLICE("  changes since "));
    } else if (run->details->previous) {
        Pen runs = pen_last_column(&pen, (int)sizeof "run 100 x  ->  run 100 x");
        pen_format(&runs, ROLE_TEXT, "  run %u ", run->details->previous->number);
        pen_state(&runs, run->details->previous->now.state);
        pen_format(&runs, ROLE_TEXT, "  %s  run %u ", cell_symbol("→", "->"), run->number);
        pen_state(&runs, run->now.state);
    }
    scene_draw_focus(scene, &pen);
}

static void draw_change(const Change *change, Pen pen, int width) {
    static const struct {
        const char *mark;
        Role role;
    } styles[] = {
        [CHANGE_HEADING] = {" ", ROLE_HEADING},  [CHANGE_NOTE] = {"   ", ROLE_MUTED},
        [CHANGE_SAME] = {"   ", ROLE_TEXT},      [CHANGE_ALTERED] = {" ~ ", ROLE_ERRORED},
        [CHANGE_REMOVED] = {" - ", ROLE_FAILED}, [CHANGE_ADDED] = {" + ", ROLE_PASSED},
    };
    Role role = styles[change->kind].role;
    int values_x = pen.x + MARK_WIDTH + label_width(width);
    pen_skip(&pen, change->label.data ? 0 : GAP);
    pen_words(&pen, role, styles[change->kind].mark);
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
    draw_title(self, pen_at(rect_take_top(&area, 1), 0));
    self->rows_area = area;
    const char *why_not = refresh(self, area.width);
    if (why_not) {
        Pen pen = pen_at(area, 1);
        pen_skip(&pen, MARK_WIDTH);
        pen_words(&pen, ROLE_TEXT, why_not);
        return;
    }
    size_t count = self->comparison.rows.count;
    scroll_fit(&self->scroll, count, area.height);
    for (size_t at = self->scroll.top; at < count && at < self->scroll.top + (size_t)area.height;
         at++) {
        Pen pen = scene_pen(view->scene, area, (int)(at - self->scroll.top));
        if (at == self->scroll.cursor)
            pen_fill(&pen, ROLE_SELECTED);
        draw_change(&self->comparison.rows.items[at], pen, area.width);
    }
}

static bool act(View *view, Action action) {
    CompareView *self = (CompareView *)view;
    return scroll_act(&self->scroll, action, self->comparison.rows.count);
}

static Action mouse(View *view, Input input) {
    CompareView *self = (CompareView *)view;
    scroll_mouse(&self->scroll, input.key, input.y - self->rows_area.y,
                 self->comparison.rows.count);
    return ACTION_NONE;
}

static bool search(View *view, SearchDirection direction) {
    CompareView *self = (CompareView *)view;
    size_t count = self->comparison.rows.count;
    Slice query = view->scene->search;
    size_t at = self->scroll.cursor + count + (size_t)direction;
    for (size_t tried = 0; tried < count; tried++, at += direction == SEARCH_BACK ? SIZE_MAX : 1) {
        const Change *row = &self->comparison.rows.items[at % count];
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
    if (what != ACTION_COPY_PATH || self->scroll.cursor >= self->comparison.rows.count)
        return false;
    Slice label = self->comparison.rows.items[self->scroll.cursor].label;
    if (slice_starts_with(label, SLICE("body")) || slice_starts_with(label, SLICE("request.")) ||
        slice_is(label, "status"))
        scrubber_write_text(view->scene->record->scrubber, out, label);
    return out->len > 0;
}

static void free_view(View *view) {
    forget((CompareView *)view);
    free(view);
}

void compare_view_pin(View *view, Transcript *before, Slice name) {
    CompareView *self = (CompareView *)view;
    self->pinned = before;
    self->pinned_name = name;
}

View *compare_view_new(Scene *scene) {
    static const Action hints[] = {ACTION_BACK, ACTION_NEXT_EXCHANGE, ACTION_RERUN_TASK,
                                   ACTION_SEARCH, ACTION_NONE};
    static const ViewType type = {draw, act, mouse, search, copy, NULL, free_view, hints};
    CompareView *self = MEMORY_NEW(CompareView);
    self->view = (View){&type, scene};
    return &self->view;
}
