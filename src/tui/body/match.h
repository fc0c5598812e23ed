// Matches of a search in a text that is shown a row at a time.
#pragma once

#include "tui/pen.h"

// The first match that starts at `from` or later, and the last that starts before `end`. Each is
// SLICE_NOT_FOUND where there is none.
size_t match_from(Slice text, Slice query, size_t from);
size_t match_before(Slice text, Slice query, size_t end);

// As pen_text for a `row` within the text, but it also marks matches that lie across its ends.
void match_draw_row(Pen *pen, Role role, Slice text, Slice row);
