// What stands below whichever screen is open.
#pragma once

#include "plan/problem.h"
#include "tui/scene.h"

// The errors and warnings of the latest load. A zeroed one is closed.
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
void load_panel_draw(const LoadPanel *panel, bool has_tasks, Rect *area);

struct Explorer;

// The tabs and useful keys, or a notice, a question or the search. Returns the cursor's column, or
// -1.
int footer_draw_bottom_line(struct Explorer *explorer, Rect line);

// Says why the run is not going on, if so, on a line that it takes off the bottom of the area.
void footer_draw_halt(Scene *scene, Rect *area);
