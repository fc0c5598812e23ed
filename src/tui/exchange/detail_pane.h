// The details of the open exchange in a pane: wrapped, with a cursor on one of them.
#pragma once

#include "tui/exchange/details.h"

// One line of the screen: a part of a detail's text.
typedef struct {
    size_t detail, start, len;
} DetailRow;

// A zeroed one is empty.
typedef struct {
    Details details;
    VECTOR(DetailRow) rows;
    int width; // that the rows were wrapped to, or 0
    size_t selected;
    size_t offset;    // of the cursor's row in the selected detail's text
    size_t top;       // row
    int height;       // when it was last drawn
    int whole_width;  // at which nothing wraps
    int reason_width; // at which the first line under the first failure does not
    size_t pinned;    // the failed verdict that is drawn over an edge of the window
    int pin_row, pin_height;
    bool is_wheeled; // the window may have left the cursor behind
} DetailPane;

void detail_pane_free(DetailPane *pane);

// As details_build. With `keeps_place` the cursor stays on its like, if there is one.
void detail_pane_show(DetailPane *pane, const Focus *focus, Scrubber *scrubber, bool withholds,
                      bool keeps_place);
const Detail *detail_pane_selected(const DetailPane *pane);

// False while the cursor is where a reader starts, and the area would cut what it shows there.
bool detail_pane_start_fits(const DetailPane *pane, Rect area);
// While no failed verdict is in the window, the nearest stays at its edge.
void detail_pane_draw(DetailPane *pane, const Scene *scene, Rect area, bool has_focus);
// For a screen without the pane: takes rows off the top for the failed verdict, if there is one.
void detail_pane_draw_failure(const DetailPane *pane, const Scene *scene, Rect *area);

// Returns whether the action is one that moves.
bool detail_pane_act(DetailPane *pane, Action action);
// `row` counts from the top of the pane. Returns whether it was a click on the selected detail.
bool detail_pane_mouse(DetailPane *pane, Key key, int row);
// As body_pane_search.
bool detail_pane_search(DetailPane *pane, Slice query, SearchDirection direction, bool from_edge);
