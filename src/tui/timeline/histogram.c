#include "tui/timeline/histogram.h"

enum { MAX_BINS = 40, BIN_WIDTH = 2, EIGHTHS = 8, LABEL_WIDTH = 5, PEAK_WIDTH = 17 };

static bool repeats(const TaskRun *run, uint32_t step) {
    return step_mode_repeats(scene_step_mode(run, step));
}

static void take_new(Histogram *histogram, const TaskRun *run) {
    size_t before = histogram->times.count, end = scene_step_start(run, histogram->step + 1);
    for (; histogram->next < end; histogram->next++) {
        const Transcript *transcript = run->details->transcripts.items[histogram->next].transcript;
        if (transcript->role != ROLE_FINAL || !transcript->outcome.came)
            continue;
        Nanos time = transcript->timing.phases[PHASE_TOTAL];
        histogram->least = time < histogram->least ? time : histogram->least;
        VECTOR_PUSH(&histogram->times, time);
    }
    if (histogram->times.count == before)
        return;
    histogram->latency = latency_measure(histogram->times.items, histogram->times.count, 0);
}

bool histogram_follow(Histogram *histogram, const Scene *scene) {
    uint32_t task = scene->tasks.selected.task,
             step = (uint32_t)scene->record->runs[task].details->steps.count;
    const TaskRun *run = &scene->record->runs[task];
    size_t chosen = scene->chosen_task == task ? scene->chosen_exchange : SIZE_MAX;
    if (chosen < run->details->transcripts.count &&
        repeats(run, run->details->transcripts.items[chosen].step))
        step = run->details->transcripts.items[chosen].step;
    while (step > 0 && !repeats(run, step))
        step--;
    if (!repeats(run, step))
        return false;
    if (histogram->times.count == 0 || histogram->task != task || histogram->step != step) {
        histogram_free(histogram);
        memset(histogram, 0, sizeof *histogram);
        histogram->task = task;
        histogram->step = step;
        histogram->next = scene_step_start(run, step);
        histogram->least = NANOS_NEVER;
    }
    histogram->number = graph_step_number(&scene->record->graph->tasks[histogram->task], step);
    const StepResult *ended = scene_step_result(run, step);
    const StepResult *result = ended ? ended : run->details->poll;
    histogram->is_live = !ended;
    histogram->load = result && result->step == step && figures_are_of_load(result->figures) &&
                              result->figures->interval_count
                          ? result
                          : NULL;
    if (histogram->load)
        return true;
    take_new(histogram, run);
    return histogram->times.count > 0;
}

static void draw_latency(Pen *pen, const Latency *latency) {
    const struct {
        const char *name;
        Nanos time;
    } figures[] = {
        {"p50", latency->p50}, {"p95", latency->p95}, {"p99", latency->p99}, {"max", latency->max}};
    for (size_t i = 0; latency->responses && i < COUNT_OF(figures); i++) {
        pen_format(pen, ROLE_MUTED, "  %s ", figures[i].name);
        pen_duration(pen, ROLE_HEADING, figures[i].time);
    }
}

static void draw_figures(const Histogram *histogram, Pen pen) {
    size_t count = histogram->times.count;
    pen_format(&pen, ROLE_TEXT, "step %s, %zu response%s", histogram->number.text, count,
               count == 1 ? "" : "s");
    draw_latency(&pen, &histogram->latency);
}

static const char *block(int eighths) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {" ", "_", "_", ".", ".", ":", ":", "#", "#"};
    return cell_symbol(blocks[eighths], ascii[eighths]);
}

typedef enum { SERIES_RATE, SERIES_P50, SERIES_P95, SERIES_P99, SERIES_MAX, SERIES_COUNT } Series;

static int64_t series_value(const Latency *interval, Series series) {
    const int64_t values[SERIES_COUNT] = {interval->responses, interval->p50, interval->p95,
                                          interval->p99, interval->max};
    return values[series];
}

static void draw_rate(Pen *pen, uint32_t requests, Nanos span) {
    Buffer rate = {0};
    figures_write_rate(&rate, requests, span);
    buffer_append_text(&rate, "/s");
    pen_text(pen, ROLE_HEADING, buffer_slice(&rate));
    buffer_free(&rate);
}

// Each has its own scale, from 0 to the peak that follows it. Where intervals share a cell, it
// shows the highest, in the colour of an error if any had a request without a response.
static void draw_series(const Figures *figures, Series series, Pen pen) {
    static const char *const names[SERIES_COUNT] = {"rate", "p50", "p95", "p99", "max"};
    const size_t count = figures->interval_count;
    const int room = pen_room(&pen) - LABEL_WIDTH - PEAK_WIDTH;
    if (room < 1)
        return;
    int64_t peak = 0;
    for (size_t i = 0; i < count; i++)
        if (series_value(&figures->intervals[i], series) > peak)
            peak = series_value(&figures->intervals[i], series);
    pen_format(&pen, ROLE_MUTED, "%-*s", LABEL_WIDTH, names[series]);
    const size_t per_cell = (count + (size_t)room - 1) / (size_t)room;
    for (size_t first = 0; first < count; first += per_cell) {
        int64_t highest = 0;
        bool has_unanswered = false;
        for (size_t i = first; i < first + per_cell && i < count; i++) {
            const int64_t value = series_value(&figures->intervals[i], series);
            highest = value > highest ? value : highest;
            has_unanswered |= figures->intervals[i].unanswered > 0;
        }
        const int height = highest ? (int)((highest * EIGHTHS + peak - 1) / peak) : has_unanswered;
        pen_repeat(&pen, has_unanswered ? role_of_state(STATE_ERRORED) : ROLE_TTFB, block(height),
                   count * BIN_WIDTH <= (size_t)room ? BIN_WIDTH : 1);
    }
    pen_format(&pen, ROLE_MUTED, " up to ");
    if (series == SERIES_RATE)
        draw_rate(&pen, (uint32_t)peak, figures->interval);
    else
        pen_duration(&pen, ROLE_HEADING, peak);
}

// While it runs, the figures are those of its latest interval.
static void draw_load(const Histogram *histogram, Rect area) {
    const Figures *figures = histogram->load->figures;
    const Latency *latest = &figures->intervals[figures->interval_count - 1];
    Pen pen = pen_at(rect_take_top(&area, 1), 0);
    pen_format(&pen, ROLE_TEXT, "step %s, %s ", histogram->number.text,
               histogram->is_live ? "now" : "in all");
    if (histogram->is_live)
        draw_rate(&pen, latest->responses, figures->interval);
    else
        draw_rate(&pen, histogram->load->calls, figures->span);
    draw_latency(&pen, histogram->is_live ? latest : &figures->latency);
    for (Series series = 0; series < SERIES_COUNT && area.height > 0; series++)
        if (series != SERIES_P99 || area.height > 1)
            draw_series(figures, series, pen_at(rect_take_top(&area, 1), 0));
    if (area.height == 0)
        return;
    pen = pen_at(area, 0);
    pen_format(&pen, ROLE_MUTED, "%*sfrom 0 to ", LABEL_WIDTH, "");
    pen_duration(&pen, ROLE_MUTED, figures->interval * (Nanos)figures->interval_count);
    pen_format(&pen, ROLE_MUTED, "; %u requests", histogram->load->calls);
    if (figures->latency.unanswered)
        pen_format(&pen, role_of_state(STATE_ERRORED), ", %u got no response",
                   figures->latency.unanswered);
}

static void draw_bars(const size_t *counts, int bins, Rect area) {
    size_t most = 1;
    for (int bin = 0; bin < bins; bin++)
        most = counts[bin] > most ? counts[bin] : most;
    for (int row = 0; row < area.height; row++) {
        Pen pen = pen_at(area, row);
        for (int bin = 0; bin < bins; bin++) {
            int height = (int)((counts[bin] * (size_t)area.height * EIGHTHS + most - 1) / most);
            int here = height - (area.height - 1 - row) * EIGHTHS;
            here = here < 0 ? 0 : here > EIGHTHS ? EIGHTHS : here;
            pen_repeat(&pen, ROLE_TTFB, block(here), BIN_WIDTH);
        }
    }
}

// The bars end at p99, and the last takes the rest, so that one straggler does not flatten them.
void histogram_draw(const Histogram *histogram, Rect area) {
    if (histogram->load) {
        draw_load(histogram, area);
        return;
    }
    draw_figures(histogram, pen_at(rect_take_top(&area, 1), 0));
    int bins = area.width / BIN_WIDTH < MAX_BINS ? area.width / BIN_WIDTH : MAX_BINS;
    if (bins == 0 || area.height < 2)
        return;
    area.width = bins * BIN_WIDTH;
    size_t counts[MAX_BINS] = {0};
    Nanos range = histogram->latency.p99 - histogram->least + 1;
    for (size_t i = 0; i < histogram->times.count; i++) {
        Nanos bin = (histogram->times.items[i] - histogram->least) * bins / range;
        counts[bin < bins ? bin : bins - 1]++;
    }
    Pen scale = pen_at(rect_take_bottom(&area, 1), 0);
    draw_bars(counts, bins, area);
    Buffer end = {0};
    buffer_append_byte(&end, ' ');
    clock_write_measured(&end, histogram->latency.p99);
    buffer_append_text(&end, histogram->latency.max > histogram->latency.p99 ? "+" : "");
    pen_text_right(&scale, ROLE_MUTED, buffer_slice(&end));
    buffer_free(&end);
    pen_duration(&scale, ROLE_MUTED, histogram->least);
    pen_skip(&scale, 1);
    pen_repeat(&scale, ROLE_BORDER, cell_symbol("─", "-"), pen_room(&scale));
}

void histogram_free(Histogram *histogram) {
    VECTOR_FREE(&histogram->times);
}
