// One line of the task pane: what it refers to, and how it is drawn.
#pragma once

#include "tui/graph/task_pane.h"

void sheet_line_draw(TaskPane *pane, Pen *pen, SheetLine line);

// `side` is SHEET_NEEDS or SHEET_FEEDS.
GraphEdge sheet_line_neighbour(const TaskPane *pane, SheetKind side, uint32_t index);
// The exchange that the step's verdicts are about, or else its latest. SIZE_MAX if it has none.
size_t sheet_line_exchange(const TaskRun *run, uint32_t step);
const Verdict *sheet_line_verdict(const TaskPane *pane, SheetLine line);
