// Runs a plan on a thread of its own, and publishes what happens as events on a ring.
#pragma once

#include "base/ring.h"
#include "http/http.h"
#include "plan/plan.h"
#include "record/event.h"

typedef struct {
    HttpOptions http; // its max_in_flight is also how many tasks may run
    bool fail_fast;
    Keep keep;
} EngineOptions;

typedef struct Engine Engine;

// The plan must outlive the engine. NULL, with nothing sent, where the options are unusable.
Engine *engine_new(const Plan *plan, const EngineOptions *options, Arena *arena, Error *error);
void engine_start(Engine *engine);
// Call it once EVENT_END has been read.
void engine_free(Engine *engine);

// Of Event.
Ring *engine_events(const Engine *engine);
// It rings once EVENT_END is on the ring, so that a reader may rest between drains and yet not
// delay the exit.
Bell engine_end_bell(const Engine *engine);

// Cancels what is running and skips the rest. Safe in a signal handler.
void engine_interrupt(Engine *engine, int signal);
