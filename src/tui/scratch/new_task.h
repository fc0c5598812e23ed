// A scratch request as one more task of a plan. It is sent from the same text that `w` writes.
#pragma once

#include "tui/run_control.h"
#include "tui/scratch/draft_step.h"

typedef struct {
    const Draft *draft;
    const DraftOrigin *origin;
    Slice location; // of the plan that is to have it
    int status;     // that it asserts, or 0
    RunControl *control;
    Feed *feed;         // whose lock guards the scrubber
    Scrubber *scrubber; // what it knows is kept out of the text
} NewTaskRequest;

typedef struct {
    PlanText plan_text; // with the credentials that were taken out as its variables
    uint64_t digest;    // of the file as it was
    Slice yaml;         // of the task alone
    Plan *plan;         // loaded from that text; the caller takes it over
    uint32_t index;     // of the task, there
} NewTask;

// With the record unlocked. All but the plan is in the arena.
bool new_task_make(const NewTaskRequest *request, Arena *arena, NewTask *task, Error *error);
