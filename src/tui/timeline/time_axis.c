#include "tui/timeline/time_axis.h"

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

Period time_axis_period(const TimeAxis *axis, const Scene *scene) {
    return time_axis_is_zoomed(axis) ? axis->zoomed : (Period){0, whole_length(scene)};
}

static void show(TimeAxis *axis, const Scene *scene, Period period) {
    Nanos latest = whole_length(scene) - period.length;
    period.from = period.from > latest ? latest : period.from < 0 ? 0 : period.from;
    // Halving rounds down, so doubling may come back a little short of the whole.
    axis->zoomed = latest > period.length / 8 ? period : (Period){0};
}

void time_axis_zoom(TimeAxis *axis, const Scene *scene, bool in, Nanos around) {
    Period old = time_axis_period(axis, scene);
    Nanos length = in ? old.length / 2 : old.length * 2, before = around - old.from;
    if (length < MIN_LENGTH)
        return;
    before = before < 0 || before > old.length ? length / 2 : in ? before / 2 : before * 2;
    show(axis, scene, (Period){around - before, length});
}

void time_axis_pan(TimeAxis *axis, const Scene *scene, bool later) {
    Period period = time_axis_period(axis, scene);
    period.from += (later ? period.length : -period.length) / PAN_PARTS;
    show(axis, scene, period);
}

void time_axis_draw(Pen pen, Period period) {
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
