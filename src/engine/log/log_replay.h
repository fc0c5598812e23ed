// Turns a log's lines back into events. It passes on only what a run could have published, so
// that whatever takes them may trust their order and their indexes.
#pragma once

#include "base/vector.h"
#include "log/log_field.h"
#include "record/event.h"

// The first member of whatever takes the events, and with each what it owns. A graph must last
// until the next has been taken.
typedef struct EventSink {
    void (*take)(struct EventSink *sink, const Event *event);
} EventSink;

typedef struct {
    State state;
    bool has_fault;     // a step did not pass
    uint32_t steps;     // that have ended
    uint32_t last_sent; // the step of its latest exchange
    uint32_t transcripts;
} ReplayedTask;

// Ready once `sink` is set, and the rest zeroed.
typedef struct {
    EventSink *sink;
    const Graph *graph;
    ReplayedTask *tasks;
    Nanos latest;
    bool in_round;
    VECTOR(uint32_t) reruns; // held until their graph comes
    // What the next "step" line completes.
    StepResult *step;
    VECTOR(Verdict) verdicts;
    VECTOR(Transcript *) shown;
} LogReplay;

void log_replay_free(LogReplay *replay);

// Notes a fault in the line's reading, and then passes nothing on. A type that it does not know is
// skipped.
void log_replay_line(LogReplay *replay, LogField line);

// Whether the last round has ended, and no other has begun.
bool log_replay_is_complete(const LogReplay *replay);
// Ends the tasks and the round that the log left open.
void log_replay_break_off(LogReplay *replay);
