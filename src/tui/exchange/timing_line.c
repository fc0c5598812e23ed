#include "tui/exchange/timing_line.h"

#include "report/exchange_text.h"
#include "tui/phase_bar.h"

enum { ONE_LINE_WIDTH = 120, MAX_BARS_WIDTH = 40, BAR_SLACK = 2 };

// The text output's line in parts.
typedef struct {
    Slice lengths[PHASE_COUNT]; // "0.2ms", "n/a"
    int width;                  // of those with their names
    Slice remark;               // "(new connection)"
} TimingWords;

static TimingWords split_words(Slice line) {
    TimingWords words = {.remark = line};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        slice_split(&words.remark, ' ');
        words.lengths[phase] = slice_split(&words.remark, ' ');
        words.remark = slice_skip(words.remark, 1);
    }
    words.width = (int)(line.len - words.remark.len);
    return words;
}

static void draw_bar(Pen *pen, Phase phase, Nanos length, Nanos total, int width) {
    PhaseParts alone = {0};
    alone.lengths[phase] = length;
    if (length > 0 && width > 0) {
        phase_bar_draw(pen, &alone, total, width);
        pen_skip(pen, 1);
    }
}

// The total has no bar: the others are drawn as shares of it.
static void draw_phases(Pen *pen, const TimingWords *words, const Timing *timing, int spare) {
    for (Phase phase = 0; phase < PHASE_TOTAL; phase++)
        spare -= timing->phases[phase] > 0 ? BAR_SLACK : 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Nanos length = timing->phases[phase];
        pen_format(pen, ROLE_MUTED, "%s ", phase_name(phase));
        if (phase != PHASE_TOTAL)
            draw_bar(pen, phase, length, timing->phases[PHASE_TOTAL],
                     spare < MAX_BARS_WIDTH ? spare : MAX_BARS_WIDTH);
        pen_text(pen, length == PHASE_NOT_APPLICABLE ? ROLE_MUTED : ROLE_TEXT,
                 words->lengths[phase]);
        pen_skip(pen, 2);
    }
}

void timing_line_draw(Scene *scene, const Transcript *transcript, Rect *area) {
    exchange_text_print_timing(scene_printer(scene), transcript);
    TimingWords words = split_words(scene_printed(scene));
    bool hit_deadline = transcript->failure.kind == FAILURE_DEADLINE;
    bool is_one_line = area->width >= ONE_LINE_WIDTH + (hit_deadline ? MAX_BARS_WIDTH : 0);
    Rect lines = rect_take_bottom(area, is_one_line ? 1 : 2);
    Pen first = pen_at(lines, 0), second = pen_at(lines, 1);
    pen_words(&first, ROLE_HEADING, " timing  ");
    pen_skip(&second, 1);
    Pen *phases = is_one_line ? &first : &second;
    int taken = words.width + (is_one_line ? (int)words.remark.len : 0);
    draw_phases(phases, &words, &transcript->timing, pen_room(phases) - taken);
    pen_text(&first, hit_deadline ? ROLE_ERRORED : ROLE_MUTED, words.remark);
}
