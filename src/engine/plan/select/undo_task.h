// Each `undo` becomes a clean-up task of its own, whose edges say when it runs.
#pragma once

#include "plan/plan.h"

// Between the name of a task and the number of its step, in the name of that step's undo.
#define UNDO_TASK_INFIX ":undo-"

// Adds them after the tasks that they undo, and so after the last row of an `each`. Each waits for
// its task, for that task's dependants and their undos, and for the undos of its later steps. False
// if there are too many, which is reported.
bool undo_task_add_all(Plan *plan, Problems *problems);
