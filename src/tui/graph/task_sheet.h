// What the side pane says of a task, as a list of lines. Most are put into words only when drawn.
#pragma once

#include "tui/graph/task_status.h"

typedef enum {
    SHEET_BLANK,
    SHEET_STATUS,
    SHEET_ROW,   // where it is written
    SHEET_SUMS,  // of the rows of a join
    SHEET_NEEDS, // `count` neighbours from the one at `index`
    SHEET_FEEDS,
    SHEET_HOLD,
    SHEET_STEP,
    SHEET_VERDICT,
    SHEET_VALUE, // of the verdict at `index`
    SHEET_ERROR,
} SheetKind;

typedef struct {
    SheetKind kind;
    uint32_t step, index, count;
    Slice text; // of the kinds that wrap: a status, a value and an error
} SheetLine;

enum { SHEET_LABEL_WIDTH = 7, SHEET_INDENT = 2, SHEET_VALUE_INDENT = 6 };

// A zeroed one is empty.
typedef struct {
    VECTOR(SheetLine) lines;
    size_t key_line; // the last of those that say what went wrong first, or what goes on
    Arena arena;
} TaskSheet;

// Of the selected task. A brief one has its neighbours on a line for each side, and leaves out the
// assertions that held.
void task_sheet_fill(TaskSheet *sheet, Scene *scene, Holders *holders, int width, bool is_brief);
void task_sheet_free(TaskSheet *sheet);
