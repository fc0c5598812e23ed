// Draws one line of the screen from left to right, and never past its end.
#pragma once

#include "record/phase_parts.h"
#include "tui/term/cell.h"
#include "tui/term/theme.h"

#include <stdbool.h>

static inline int smaller(int a, int b) {
    return a < b ? a : b;
}

static inline int larger(int a, int b) {
    return a > b ? a : b;
}

// A part of the screen.
typedef struct {
    int x, y, width, height;
} Rect;

// Each takes a part off one side of `rect`, at most all of it, and returns that part.
Rect rect_take_top(Rect *rect, int height);
Rect rect_take_bottom(Rect *rect, int height);
Rect rect_take_left(Rect *rect, int width);
Rect rect_take_right(Rect *rect, int width);
bool rect_holds(Rect rect, int x, int y);

typedef struct {
    int x, y, end;
    Role row;     // ROLE_TEXT, unless the line is filled
    Slice search; // occurrences in pen_text are marked
} Pen;

// On one row of a rectangle. Outside it, the pen has no room.
Pen pen_at(Rect rect, int row);
// Paints the rest of the line as a row of this role, such as ROLE_SELECTED, without moving.
void pen_fill(Pen *pen, Role row);

static inline int pen_room(const Pen *pen) {
    return pen->end - pen->x;
}

void pen_skip(Pen *pen, int width);
// A pen for the next `width` columns, which this one then skips.
Pen pen_column(Pen *pen, int width);
// A pen for the last `width` columns, which this one then lacks.
Pen pen_last_column(Pen *pen, int width);

// Text from a plan or a server, already scrubbed. It ends in an ellipsis where it does not fit, and
// costs no more than what is drawn. A «secret» marker gets its own role.
void pen_text(Pen *pen, Role role, Slice text);
// Names tend to differ at their ends, so one that is too long loses its middle.
void pen_name(Pen *pen, Role role, Slice name);
// The same, against the end of the line, which then ends before it.
void pen_text_right(Pen *pen, Role role, Slice text);
// vero's own words and symbols, which a search does not mark.
void pen_words(Pen *pen, Role role, const char *words);
__attribute__((format(printf, 3, 4))) void pen_format(Pen *pen, Role role, const char *format, ...);
void pen_repeat(Pen *pen, Role role, const char *symbol, int count);
// "0.5ms"
void pen_duration(Pen *pen, Role role, Nanos duration);
// The state's glyph, in its colour.
void pen_state(Pen *pen, State state);

// A vertical rule down the first column of a rectangle.
void pen_rule_down(Rect rect);
// A horizontal one along its first row.
void pen_rule_across(Rect rect);

// The phases of one or more exchanges as a bar, a colour each.

// `full` is the time that the whole of `width` stands for. Any time at all shows.
void phase_bar_draw(Pen *pen, const PhaseParts *parts, Nanos full, int width);

// A whole cell of one phase. Without colour or UTF-8 each has its own.
const char *phase_bar_symbol(Phase phase);
