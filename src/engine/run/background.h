// The commands that steps have left running, such as the server under test. Each belongs to one
// run of its task, and outlasts it. The workers' lock guards them.
#pragma once

#include "record/step_result.h"

typedef struct Background Background;
typedef struct Dispatcher Dispatcher;
typedef struct RunContext RunContext;
typedef struct TaskContext TaskContext;

// Takes on the command that this call of the task's step has left running, if it has.
void background_adopt(const TaskContext *task, uint32_t step, const Transcript *transcript);

// Puts the last lines of each before the call that a step which did not pass shows.
void background_show_beside(RunContext *run, StepResult *result);

// The dispatcher has a new table. Stops those whose task is gone, or is to run again.
void background_follow_table(Dispatcher *dispatcher);
void background_stop_of_task(RunContext *run, uint32_t task);

// Publishes new output, and makes an error of each that has ended.
void background_tend(Dispatcher *dispatcher);
// When that has next to be called.
Nanos background_next_due(const RunContext *run);
// Whether a call has just broken off, perhaps because one has crashed. The round must not end yet.
bool background_is_in_doubt(const RunContext *run);

// The workers have ended, and stopped them all.
void background_free_all(RunContext *run);
