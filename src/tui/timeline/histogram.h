// How long the responses of a repeat took: as a histogram, or under `for`, over time.
#pragma once

#include "tui/scene.h"

// A zeroed one is ready.
typedef struct {
    uint32_t task, step;
    StepNumber number; // of that step
    size_t next;       // among the task's exchanges
    VECTOR(Nanos) times;
    Nanos least;
    Latency latency;
    const StepResult *load; // with the figures of a step that has `for`, until the next frame
    bool is_live;           // those are not its last
} Histogram;

// Takes the step of the open exchange if that repeats, and else the selected task's last that does.
// Returns whether there is one with a response.
bool histogram_follow(Histogram *histogram, const Scene *scene);
// A line of figures, the bars, and a line for their scale.
void histogram_draw(const Histogram *histogram, Rect area);
void histogram_free(Histogram *histogram);
