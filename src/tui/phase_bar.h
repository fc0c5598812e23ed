// The phases of one or more exchanges as a bar, a colour each.
#pragma once

#include "tui/pen.h"

// Lengths that add up: dns, connect, tls, ttfb, and under PHASE_TOTAL the rest of the total.
typedef struct {
    Nanos lengths[PHASE_COUNT];
} PhaseParts;

void phase_bar_add(PhaseParts *parts, const Timing *timing);

// `full` is the time that the whole of `width` stands for. Any time at all shows.
void phase_bar_draw(Pen *pen, const PhaseParts *parts, Nanos full, int width);

// A whole cell of one phase. Without UTF-8 each has its own.
const char *phase_bar_symbol(Phase phase);
