// The part of the run that the waterfall shows, and its scale.
#pragma once

#include "tui/timeline/track.h"

// A zeroed one shows the whole run, and grows with it.
typedef struct {
    Period zoomed; // of no length unless it is zoomed in
} TimeAxis;

Period time_axis_period(const TimeAxis *axis, const Scene *scene);

static inline bool time_axis_is_zoomed(const TimeAxis *axis) {
    return axis->zoomed.length > 0;
}

// By a factor of two. The moment `around` stays where it is, or comes to the middle if out of view.
void time_axis_zoom(TimeAxis *axis, const Scene *scene, bool in, Nanos around);
// By a quarter of what is shown.
void time_axis_pan(TimeAxis *axis, const Scene *scene, bool later);

void time_axis_draw(Pen pen, Period period);
