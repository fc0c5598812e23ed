// The graph's side pane: the selected task's neighbours, holds, steps and verdicts.
#pragma once

#include "tui/graph/task_sheet.h"

// Zeroed but for `scene` and `holders`, it is ready.
typedef struct {
    Scene *scene;
    Holders *holders;
    TaskSheet sheet;
    Scroll scroll;
    Rect lines; // where they were last drawn
    bool has_focus;
} TaskPane;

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

// These three are of the selected task.
static inline uint32_t task_pane_index(const TaskPane *pane) {
    return pane->scene->tasks.selected.task;
}

static inline const GraphTask *task_pane_task(const TaskPane *pane) {
    return &pane->scene->record->graph->tasks[task_pane_index(pane)];
}

static inline const TaskRun *task_pane_run(const TaskPane *pane) {
    return &pane->scene->record->runs[task_pane_index(pane)];
}
