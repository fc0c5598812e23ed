// Runs a plan on worker threads, and publishes what happens as events on a ring.
#pragma once

#include "record/feed.h"
#include "run/engine_options.h"

typedef struct Engine Engine;

// NULL where the options are unusable. What they point to must outlive the engine.
Engine *engine_new(const EngineOptions *options, Arena *arena, Error *error);
// Takes over the plan.
void engine_start(Engine *engine, Plan *plan);

// A task whose results or cookies another reads, and that has not given them.
typedef struct {
    Slice identity, name; // its graph_identity, and its own name
} LackingTask;

// Runs one task of the plan, and no other, in a new engine that has the lender's options and copies
// of its results and cookies. The lender hears only of a login that it renews, and must outlast it.
// Takes over the plan. NULL, with either `lacking` or the error set, where it cannot.
Engine *engine_start_beside(Engine *lender, Plan *plan, uint32_t task, LackingTask *lacking,
                            Arena *arena, Error *error);

// Call it once the last event has been read.
void engine_free(Engine *engine);

Ring *engine_events(const Engine *engine);

// Takes over the command. Reruns take effect in the order in which they were sent.
void engine_send(Engine *engine, RunCommand command);
// Holds new requests back while an output is behind. From one thread at a time.
void engine_throttle(Engine *engine, bool is_on);
// Cancels what is running, skips the rest, runs the clean-up tasks and closes the run. The signal
// counts only where a round was going on. Safe in a signal handler.
void engine_interrupt(Engine *engine, int signal);
