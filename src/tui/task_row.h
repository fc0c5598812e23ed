// What the graph and the timeline both draw: the rows of the task list, and the header above them.
#pragma once

#include "tui/view.h"

enum { TASK_ROW_MARKS_WIDTH = 3, TASK_ROW_TIME_WIDTH = 7 };

// The cursor, the state's glyph and the name; for a group, its fold and its name.
void task_row_draw_name(Scene *scene, Pen *pen, TaskRow row, bool has_cursor);
// "7 passed  1 failed", of a plan or of the rows of a join.
void task_row_draw_sums(const Scene *scene, Pen *pen, TaskRow group);
// How long the task has run, if it has started. It takes TASK_ROW_TIME_WIDTH columns.
void task_row_draw_time(const Scene *scene, Pen *pen, uint32_t task);
// In place of the rows, where the filter leaves none.
void task_row_draw_none(Rect area);

// When a task that has started ended, or else the present.
Nanos task_row_end(const Scene *scene, const TaskRun *run);

// Filters by the critical path or walks it, and returns whether the action is one that does.
bool task_row_act(Scene *scene, Action action);
// As ViewType's `copy`. The value is the selected task's name or, if it is at fault, its block of
// the text output. The path is its place in its plan.
bool task_row_copy(View *view, Action what, Buffer *out);

// The top line: the plans, the progress and the counts.
void task_row_draw_header(Scene *scene, Rect line);

// Of its state, as task_list_state has it.
void task_row_draw_glyph(const Scene *scene, Pen *pen, uint32_t task);
// "passed", or "not run".
void task_row_draw_state(Pen *pen, const TaskRun *run);
