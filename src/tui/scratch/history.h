// The scratch requests that were sent. Each has an engine and a record of its own, so no output of
// the run hears of it.
#pragma once

#include "run/engine.h"
#include "tui/scratch/draft_step.h"

enum { HISTORY_MOST_KEPT = 100 };

typedef struct {
    uint32_t number; // from 1
    Draft draft;
    DraftOrigin origin;
    Slice task;     // its name in the record
    Engine *engine; // until it has ended
    Record *record;
    Transcript *baseline; // that `d` compares it with, or NULL
    Slice baseline_name;
} SentRequest;

typedef struct {
    VECTOR(SentRequest *) list; // the oldest first
    Scrubber *scrubber;         // of all their records; a child of the run's
    uint32_t count;             // so far
} History;

// Takes over an engine that has started. The caller fills in what was sent.
SentRequest *history_add(History *history, Engine *engine);
// Fills the records with what has happened since. Returns whether a request is still in flight.
bool history_follow(History *history);
// Cancels those.
void history_free(History *history);

// Its own, which is not the only one of the record's graph.
uint32_t history_task(const SentRequest *sent);
// Its last exchange, or NULL.
Transcript *history_answer(const SentRequest *sent);
