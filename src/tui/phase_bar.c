#include "tui/phase_bar.h"

void phase_bar_add(PhaseParts *parts, const Timing *timing) {
    Nanos rest = timing->phases[PHASE_TOTAL];
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Nanos length = timing->phases[phase] < rest ? timing->phases[phase] : rest;
        if (length > 0) {
            parts->lengths[phase] += length;
            rest -= length;
        }
    }
}

const char *phase_bar_symbol(Phase phase) {
    static const char *const ascii[PHASE_COUNT] = {"d", "c", "s", "=", "#"};
    // Less than a row high, so that the bars of neighbouring rows stay apart.
    return cell_symbol("▆", ascii[phase]);
}

// The phase with the most of a stretch of time.
static Phase widest_phase(const PhaseParts *parts, Nanos from, Nanos to) {
    Phase widest = PHASE_TOTAL;
    Nanos start = 0, most = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Nanos end = start + parts->lengths[phase];
        Nanos share = (end < to ? end : to) - (start > from ? start : from);
        if (share > most) {
            most = share;
            widest = phase;
        }
        start = end;
    }
    return widest;
}

void phase_bar_draw(Pen *pen, const PhaseParts *parts, Nanos full, int width) {
    Nanos sum = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        sum += parts->lengths[phase];
    if (sum == 0 || width <= 0)
        return;
    int cells = sum < full ? (int)((double)sum / (double)full * width + 0.5) : width;
    cells += cells == 0;
    for (int cell = 0; cell < cells; cell++) {
        Phase phase = widest_phase(parts, sum * cell / cells, sum * (cell + 1) / cells);
        pen_repeat(pen, role_of_phase(phase), phase_bar_symbol(phase), 1);
    }
}
