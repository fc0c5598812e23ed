#include "tui/phase_bar.h"

enum { EIGHTHS = 8 };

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
    return cell_symbol("█", ascii[phase]);
}

// The phase with the most of a stretch. Both it and `ends` are in eighths of a cell.
static Phase widest_phase(const int *ends, int from, int to) {
    Phase widest = PHASE_TOTAL;
    for (int phase = 0, most = 0; phase < PHASE_COUNT; phase++) {
        int end = ends[phase] < to ? ends[phase] : to;
        if (end - from > most) {
            most = end - from;
            widest = (Phase)phase;
        }
        from = end > from ? end : from;
    }
    return widest;
}

static void draw_cell(Pen *pen, const int *ends, int from) {
    static const char *const blocks[EIGHTHS] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int to = from + EIGHTHS;
    Phase first = widest_phase(ends, from, from + 1), widest = widest_phase(ends, from, to);
    if (cell_has_unicode() && ends[PHASE_TOTAL] < to)
        pen_repeat(pen, role_of_phase(widest), blocks[ends[PHASE_TOTAL] - from], 1);
    else if (cell_has_unicode() && ends[first] < to && pen->row != ROLE_SELECTED)
        pen_symbol_over(pen, role_of_phase(first),
                        role_of_phase(widest_phase(ends, ends[first], to)),
                        blocks[ends[first] - from]);
    else
        pen_repeat(pen, role_of_phase(widest), phase_bar_symbol(widest), 1);
}

void phase_bar_draw(Pen *pen, const PhaseParts *parts, Nanos full, int width) {
    int ends[PHASE_COUNT];
    Nanos sum = 0;
    Phase longest = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        sum += parts->lengths[phase];
        ends[phase] = (int)((sum < full ? (double)sum / (double)full : 1) * width * EIGHTHS + 0.5);
        longest = parts->lengths[phase] > parts->lengths[longest] ? phase : longest;
    }
    if (sum == 0 || width <= 0)
        return;
    for (Phase phase = longest; phase < PHASE_COUNT && ends[PHASE_TOTAL] == 0; phase++)
        ends[phase] = 1;
    for (int from = 0; from < ends[PHASE_TOTAL] && pen_room(pen) > 0; from += EIGHTHS)
        draw_cell(pen, ends, from);
}
