// The graph's side pane: the selected task's neighbours, holds, steps and verdicts.
#pragma once

#include "tui/graph/task_status.h"

// What the pane says is a list of lines. Most are put into words only when drawn.
typedef enum {
    LINE_BLANK,
    LINE_STATUS,
    LINE_ROW,   // where it is written
    LINE_SUMS,  // of the rows of a join
    LINE_NEEDS, // `count` neighbours from the one at `index`
    LINE_FEEDS,
    LINE_HOLD,
    LINE_TAGS,
    LINE_MISSING, // a secret
    LINE_STEP,
    LINE_VERDICT,
    LINE_SOURCE, // the rest of a verdict that did not hold
    LINE_VALUE,  // of the verdict at `index`
    LINE_ERROR,
    LINE_WRITTEN, // of the YAML of a step that has not begun
    LINE_UNTIL,   // that is still false
    LINE_POLLED,  // a value that it read
    LINE_RESULT,
} PaneLineKind;

typedef struct {
    PaneLineKind kind;
    uint32_t step, index, count;
    Slice text; // of the kinds that wrap: a status, a verdict, a value and an error
} PaneLine;

enum { LINE_LABEL_WIDTH = 7, LINE_INDENT = 2, LINE_VALUE_INDENT = 6 };

// A zeroed one is empty.
typedef struct {
    VECTOR(PaneLine) lines;
    // The first and the last of those that say what went wrong first, or what goes on.
    size_t key_start, key_line;
    Arena arena;
} PaneLines;

// Zeroed but for `scene` and `holders`, it is ready.
typedef struct {
    Scene *scene;
    Holders *holders;
    PaneLines content;
    Scroll scroll;
    Rect lines;                // where they were last drawn
    bool has_focus, had_focus; // the second as of the last frame
} TaskPane;

// The rows that it asks for at that width, with its title.
int task_pane_height(TaskPane *pane, int width);
// The cursor is marked in the column before `area`.
void task_pane_draw(TaskPane *pane, Rect area);
void task_pane_free(TaskPane *pane);

// Moves the cursor. ACTION_OPEN goes to the neighbour under it; on a step it chooses that step's
// exchange, and is left to its general meaning. Returns whether it took the action.
bool task_pane_act(TaskPane *pane, Action action);
// Returns whether a click asks to open an exchange.
bool task_pane_mouse(TaskPane *pane, Input input);
// The plan's line that the cursor is about, or 0.
uint32_t task_pane_line(const TaskPane *pane);
