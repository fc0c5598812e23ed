// The errors and warnings of the latest load, below whichever screen is open.
#pragma once

#include "plan/problem.h"
#include "tui/rect.h"

// A zeroed one is closed.
typedef struct {
    Buffer text; // a line for each problem
    bool has_errors;
    Buffer file; // of the first error, as seen from the working directory; may be empty
    uint32_t line;
} LoadPanel;

// With no problems it closes.
void load_panel_show(LoadPanel *panel, const Problems *problems);
void load_panel_close(LoadPanel *panel);

static inline bool load_panel_is_open(const LoadPanel *panel) {
    return panel->text.len > 0;
}

// Takes its rows off the bottom of the area.
void load_panel_draw(const LoadPanel *panel, Rect *area);
