#include "tui/timeline/histogram.h"

enum { MAX_BINS = 40, BIN_WIDTH = 2, EIGHTHS = 8 };

// Hoare's selection, which reorders the times. A sort would not fit in a frame.
static Nanos select_nth(Nanos *times, ptrdiff_t count, ptrdiff_t nth) {
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        Nanos pivot = times[low + (high - low) / 2];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (times[left] < pivot)
                left++;
            while (times[right] > pivot)
                right--;
            if (left <= right) {
                Nanos moved = times[left];
                times[left++] = times[right];
                times[right--] = moved;
            }
        }
        low = right < nth ? left : low;
        high = nth < left ? right : high;
    }
    return times[nth];
}

// By nearest rank, as percentile() in an assertion.
static Nanos percentile(Histogram *histogram, ptrdiff_t percent) {
    ptrdiff_t count = (ptrdiff_t)histogram->times.count;
    return select_nth(histogram->times.items, count, (count * percent + 99) / 100 - 1);
}

static bool repeats(const TaskRun *run, uint32_t step) {
    StepMode mode = scene_step_mode(run, step);
    return step_mode_repeats(mode);
}

static void take_new(Histogram *histogram, const TaskRun *run) {
    size_t before = histogram->times.count, end = scene_step_start(run, histogram->step + 1);
    for (; histogram->next < end; histogram->next++) {
        const Transcript *transcript = run->transcripts.items[histogram->next].transcript;
        if (transcript->role != ROLE_FINAL || !transcript->outcome.came)
            continue;
        Nanos time = transcript->timing.phases[PHASE_TOTAL];
        histogram->least = time < histogram->least ? time : histogram->least;
        histogram->most = time > histogram->most ? time : histogram->most;
        VECTOR_PUSH(&histogram->times, time);
    }
    if (histogram->times.count == before)
        return;
    histogram->p50 = percentile(histogram, 50);
    histogram->p95 = percentile(histogram, 95);
    histogram->p99 = percentile(histogram, 99);
}

bool histogram_follow(Histogram *histogram, const Scene *scene) {
    uint32_t task = scene->tasks.selected.task,
             step = (uint32_t)scene->record->runs[task].steps.count;
    const TaskRun *run = &scene->record->runs[task];
    size_t chosen = scene->chosen_task == task ? scene->chosen_exchange : SIZE_MAX;
    if (chosen < run->transcripts.count && repeats(run, run->transcripts.items[chosen].step))
        step = run->transcripts.items[chosen].step;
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
    take_new(histogram, run);
    return histogram->times.count > 0;
}

static void draw_figures(const Histogram *histogram, Pen pen) {
    const struct {
        const char *name;
        Nanos time;
    } figures[] = {{"p50", histogram->p50},
                   {"p95", histogram->p95},
                   {"p99", histogram->p99},
                   {"max", histogram->most}};
    size_t count = histogram->times.count;
    pen_format(&pen, ROLE_TEXT, "step %s, %zu response%s", histogram->number.text, count,
               count == 1 ? "" : "s");
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        pen_format(&pen, ROLE_MUTED, "   %s ", figures[i].name);
        pen_duration(&pen, ROLE_HEADING, figures[i].time);
    }
}

static void draw_bars(const size_t *counts, int bins, Rect area) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {" ", "_", "_", ".", ".", ":", ":", "#", "#"};
    size_t most = 1;
    for (int bin = 0; bin < bins; bin++)
        most = counts[bin] > most ? counts[bin] : most;
    for (int row = 0; row < area.height; row++) {
        Pen pen = pen_at(area, row);
        for (int bin = 0; bin < bins; bin++) {
            int height = (int)((counts[bin] * (size_t)area.height * EIGHTHS + most - 1) / most);
            int here = height - (area.height - 1 - row) * EIGHTHS;
            here = here < 0 ? 0 : here > EIGHTHS ? EIGHTHS : here;
            pen_repeat(&pen, ROLE_TTFB, cell_symbol(blocks[here], ascii[here]), BIN_WIDTH);
        }
    }
}

// The bars end at p99, and the last takes the rest, so that one straggler does not flatten them.
void histogram_draw(const Histogram *histogram, Rect area) {
    draw_figures(histogram, pen_at(rect_take_top(&area, 1), 0));
    int bins = area.width / BIN_WIDTH < MAX_BINS ? area.width / BIN_WIDTH : MAX_BINS;
    if (bins == 0 || area.height < 2)
        return;
    area.width = bins * BIN_WIDTH;
    size_t counts[MAX_BINS] = {0};
    Nanos range = histogram->p99 - histogram->least + 1;
    for (size_t i = 0; i < histogram->times.count; i++) {
        Nanos bin = (histogram->times.items[i] - histogram->least) * bins / range;
        counts[bin < bins ? bin : bins - 1]++;
    }
    Pen scale = pen_at(rect_take_bottom(&area, 1), 0);
    draw_bars(counts, bins, area);
    Buffer end = {0};
    buffer_append_byte(&end, ' ');
    clock_write_measured(&end, histogram->p99);
    buffer_append_text(&end, histogram->most > histogram->p99 ? "+" : "");
    pen_text_right(&scale, ROLE_MUTED, buffer_slice(&end));
    buffer_free(&end);
    pen_duration(&scale, ROLE_MUTED, histogram->least);
    pen_skip(&scale, 1);
    pen_repeat(&scale, ROLE_BORDER, cell_symbol("─", "-"), pen_room(&scale));
}

void histogram_free(Histogram *histogram) {
    VECTOR_FREE(&histogram->times);
}
