#include "tui/timeline/track.h"

#include "tui/task_row.h"

// Where a cell covers more spans than this, its first ones stand for it.
enum { MAX_SPANS_WEIGHED = 24, ONE_LINE_LEGEND_WIDTH = 140 };

static const struct {
    const char *label, *help, *words;
    const char *unicode, *ascii;
    Role role;
} kinds[SPAN_COUNT] = {
    [PHASE_DNS] = {"dns", "Resolving the host name", .words = "resolving host names"},
    [PHASE_CONNECT] = {"connect", "Connecting", .words = "connecting"},
    [PHASE_TLS] = {"tls", "The TLS handshake", .words = "in TLS handshakes"},
    [PHASE_TTFB] = {"ttfb", "Waiting for the first byte", .words = "waiting for first byte"},
    [PHASE_TOTAL] = {"transfer", "Receiving the rest", .words = "transferring"},
    [SPAN_LOCAL] = {"local", "A step with no connection", "in steps that make no connection", "═",
                    "o", ROLE_ACCENT},
    [SPAN_NEEDS] = {"needs", "Waiting for its needs", NULL, "·", ".", ROLE_WAITING},
    [SPAN_HOLD] = {"hold", "Waiting for a hold", NULL, "▒", "h", ROLE_WAITING},
    [SPAN_SLOT] = {"job slot", "Waiting for a job slot", NULL, "░", "_", ROLE_WAITING},
    [SPAN_RETRY_PAUSE] = {"retry pause", "A pause before a retry", "pausing before retries", "~",
                          "~", ROLE_ERRORED},
    [SPAN_POLL_PAUSE] = {"poll pause", "A pause between polls", "pausing between polls", "╌", ":",
                         ROLE_RUNNING},
    [SPAN_WORK] = {"other", "Between requests", "between requests", "─", "-", ROLE_MUTED},
    [SPAN_IN_FLIGHT] = {"in flight", "A request in flight", "on a request in flight", "»", ">",
                        ROLE_RUNNING},
};

static Nanos end_of(const Track *track) {
    return track->spans.count ? track->spans.items[track->spans.count - 1].end : track->start;
}

static Nanos start_of(const Track *track, size_t span) {
    return span ? track->spans.items[span - 1].end : track->start;
}

static void extend(Track *track, Span span) {
    if (span.end > end_of(track))
        VECTOR_PUSH(&track->spans, span);
}

static void cut_back(Track *track, Nanos to) {
    while (track->spans.count && start_of(track, track->spans.count - 1) >= to)
        track->spans.count--;
    if (track->spans.count && end_of(track) > to)
        track->spans.items[track->spans.count - 1].end = to;
}

static void add_waits(Track *track, const TaskRun *run, Nanos end) {
    const Nanos ends[] = {run->ready_at, run->claimed_at, run->started_at};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        extend(track,
               (Span){.end = ends[i] < 0 ? end : ends[i], .kind = (SpanKind)(SPAN_NEEDS + i)});
}

// What follows an exchange until one of `step` starts. Whether a step polls may not be known yet,
// so kind_of has the last word.
static SpanKind gap_after(const KeptTranscript *kept, uint32_t step) {
    if (!kept || kept->step != step ||
        (kept->transcript->role != ROLE_FINAL && kept->transcript->role != ROLE_RETRIED))
        return SPAN_WORK;
    return kept->transcript->role == ROLE_RETRIED ? SPAN_RETRY_PAUSE : SPAN_POLL_PAUSE;
}

static SpanKind kind_of(const TaskRun *run, Span span) {
    bool is_work = span.kind == SPAN_POLL_PAUSE && scene_step_mode(run, span.step) != STEP_POLL;
    return is_work ? SPAN_WORK : span.kind;
}

static void add_exchange(Track *track, const KeptTranscript *kept, const KeptTranscript *before) {
    const Timing *timing = &kept->transcript->timing;
    PhaseParts parts = {0};
    phase_parts_add(&parts, kept->transcript);
    extend(track, (Span){timing->started, kept->step, gap_after(before, kept->step)});
    cut_back(track, timing->started);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        extend(track, (Span){end_of(track) + parts.lengths[phase], kept->step, (SpanKind)phase});
    if (!timing->connects)
        extend(track, (Span){end_of(track) + timing->phases[PHASE_TOTAL], kept->step, SPAN_LOCAL});
    track->has_local |= !timing->connects;
}

static void add_present(Track *track, const TaskRun *run, Nanos end) {
    const KeptTranscript *last =
        track->transcripts ? &run->details->transcripts.items[track->transcripts - 1] : NULL;
    uint32_t step = last ? last->step : 0;
    bool step_goes_on = step >= run->details->steps.count;
    Span gap = {end, step, gap_after(last, step)};
    if (run->now.state == STATE_RUNNING && run->details->progress.doing == DOING_REQUEST) {
        bool was_pause = step_goes_on && kind_of(run, gap) != SPAN_WORK;
        extend(track, (Span){was_pause ? run->details->progress_at : 0, step, gap.kind});
        gap.kind =
            run->details->progress.activity == ACTIVITY_SLEEPING ? SPAN_LOCAL : SPAN_IN_FLIGHT;
        track->has_local |= gap.kind == SPAN_LOCAL;
    } else if (!step_goes_on && run->details->steps.items[step]->state == STATE_PASSED) {
        gap.kind = SPAN_WORK;
    }
    extend(track, gap);
}

void track_follow(Track *track, const Scene *scene, const TaskRun *run) {
    Nanos end = task_row_end(scene, run);
    track->start = run->asked_at;
    track->spans.count = track->settled;
    if (track->settled == 0) {
        // Before the scheduler gets to it, a task without needs waits for none.
        if (scene->record->graph->tasks[run - scene->record->runs].need_count == 0)
            extend(track,
                   (Span){.end = run->ready_at < 0 ? end : run->ready_at, .kind = SPAN_WORK});
        add_waits(track, run, end);
    }
    if (run->started_at < 0)
        return;
    for (; track->transcripts < run->details->transcripts.count; track->transcripts++) {
        const KeptTranscript *kept = &run->details->transcripts.items[track->transcripts];
        add_exchange(track, kept, track->transcripts ? kept - 1 : NULL);
    }
    track->settled = track->spans.count;
    add_present(track, run, end);
}

void track_free(Track *track) {
    VECTOR_FREE(&track->spans);
}

static size_t first_ending_after(const Track *track, Nanos moment) {
    size_t low = 0, high = track->spans.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (track->spans.items[middle].end > moment)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// The longest among the kinds from `first` up to `end`, or SPAN_COUNT where none has any time.
static SpanKind longest(const Nanos *times, int first, int end) {
    SpanKind best = SPAN_COUNT;
    for (int kind = first; kind < end; kind++)
        if (times[kind] > (best == SPAN_COUNT ? 0 : times[best]))
            best = (SpanKind)kind;
    return best;
}

static void weigh(const Track *track, const TaskRun *run, Period period, size_t most,
                  Nanos *times) {
    Nanos at = period.from > track->start ? period.from : track->start;
    Nanos to = period.from + period.length;
    for (size_t i = first_ending_after(track, at); i < track->spans.count && at < to && most--;
         i++) {
        Span span = track->spans.items[i];
        times[kind_of(run, span)] += (span.end < to ? span.end : to) - at;
        at = span.end;
    }
}

void track_draw_span(Pen *pen, SpanKind kind, int width) {
    if (kind < SPAN_LOCAL)
        pen_repeat(pen, role_of_phase((Phase)kind), phase_bar_symbol((Phase)kind), width);
    else
        pen_repeat(pen, kinds[kind].role, cell_symbol(kinds[kind].unicode, kinds[kind].ascii),
                   width);
}

const char *track_span_help(SpanKind kind) {
    return kinds[kind].help;
}

void track_draw(const Track *track, const TaskRun *run, Pen pen, Period period) {
    Nanos width = pen_room(&pen);
    for (Nanos column = 0; column < width; column++) {
        Nanos from = period.length * column / width, times[SPAN_COUNT] = {0};
        Period cell = {period.from + from, period.length * (column + 1) / width - from};
        weigh(track, run, cell, MAX_SPANS_WEIGHED, times);
        SpanKind kind = longest(times, 0, SPAN_NEEDS);
        if (kind == SPAN_COUNT)
            kind = longest(times, SPAN_RETRY_PAUSE, SPAN_COUNT);
        if (kind == SPAN_COUNT)
            kind = longest(times, SPAN_NEEDS, SPAN_RETRY_PAUSE);
        if (kind == SPAN_COUNT)
            pen_skip(&pen, 1);
        else
            track_draw_span(&pen, kind, 1);
    }
}

// The track of a step with `for` has only a sample of its requests, so its gaps prove nothing.
static bool has_load(const TaskRun *run) {
    for (size_t i = 0; i < run->details->steps.count; i++)
        if (figures_are_of_load(run->details->steps.items[i]->figures))
            return true;
    return run->details->poll && figures_are_of_load(run->details->poll->figures);
}

const char *track_main_words(const Track *track, const TaskRun *run) {
    Nanos times[SPAN_COUNT] = {0};
    weigh(track, run, (Period){run->started_at, end_of(track) - run->started_at}, SIZE_MAX, times);
    SpanKind kind = longest(times, 0, SPAN_COUNT);
    if (kind == SPAN_WORK && has_load(run))
        return "sending its load";
    return kinds[kind == SPAN_COUNT ? SPAN_WORK : kind].words;
}

int track_legend_height(int width) {
    return width >= ONE_LINE_LEGEND_WIDTH ? 1 : 2;
}

void track_draw_legend(Rect area, bool with_local) {
    Pen pen = pen_at(area, 0);
    for (SpanKind kind = 0; kind < SPAN_COUNT; kind++) {
        if (kind == SPAN_NEEDS && area.height > 1)
            pen = pen_at(area, 1);
        if (pen_room(&pen) < (int)strlen(kinds[kind].label) + 2 ||
            (kind == SPAN_LOCAL && !with_local))
            continue;
        track_draw_span(&pen, kind, 1);
        pen_format(&pen, ROLE_MUTED, " %s", kinds[kind].label);
        pen_skip(&pen, 2);
    }
}
