// Format 1 of the event log: each type of line, with its fields. docs/event-log.md describes them.
#pragma once

#include "log/log_codec.h"
#include "record/record.h"

enum { LOG_FORMAT = 1 };

// From LINE_RERUN on they are about a task, and from LINE_EXCHANGE on about one of its steps.
typedef enum {
    LINE_UNKNOWN, // of a later release
    LINE_RUN,
    LINE_GRAPH,
    LINE_SUMMARY,
    LINE_RERUN,
    LINE_TASK,
    LINE_EXCHANGE,
    LINE_SHOWN,
    LINE_ASSERTION,
    LINE_STEP,
} LineType;

typedef struct {
    LineType type;
    Nanos at;
    uint32_t task, step;
    int signal;    // of a summary
    bool is_shown; // of an exchange
    union {
        Graph *graph; // the reader's to free, also after a fault
        TaskChange change;
        Transcript *transcript; // borrows from the line
        Verdict *verdict;
        StepResult *result; // all but its verdicts and the call that it shows
    };
} LogLine;

void log_format_write(LogCodec *log, LogLine line, const Record *record);
// Reads the line that the codec has parsed. What a verdict or a result points to goes into
// `step_arena`, or borrows from the line if that is NULL. An index into an earlier line's graph is
// the caller's to check.
LogLine log_format_read(LogCodec *log, Arena *step_arena);

// Whether a plan could have made the graph: it has no cycle, and each row stands with its join,
// which alone needs it.
bool log_format_is_valid_graph(const Graph *graph);

// The part of the format that is in log_transcript.c.
void log_format_transcript(LogCodec *log, Transcript *transcript);

// A table of words is a switch, so that the compiler asks for the word of a new value.
#define LOG_CASE(value, word)                                                                      \
    case value:                                                                                    \
        return word
