// What the running tasks of one run share. All of it belongs to the engine's thread.
#pragma once

#include "check/results.h"
#include "http/http.h"
#include "run/gate.h"
#include "run/publisher.h"
#include "run/timers.h"
#include "run/workers.h"

typedef struct {
    const Plan *plan;
    size_t jobs;
    HttpClient *http;
    Gate gate;
    Timers timers;
    Workers *workers;
    Publisher publisher;
    Results *results;       // one for each task
    size_t held_body_bytes; // by the steps that are repeating
} RunContext;
