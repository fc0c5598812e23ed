// The lines of an explanation, while they are collected.
#pragma once

#include "base/vector.h"
#include "expr/node.h"
#include "expr/place.h"

// How many elements, differences or keys are named before the rest are counted.
enum { TRACE_MAX_NAMED = 20 };

// Start with the two arenas set.
typedef struct {
    Arena *keep;    // for the lines
    Arena *scratch; // lasts as long as the evaluation, and is never rewound past a call
    bool nested;    // it is about one element, and will become one line of another trace
    VECTOR(ExplanationLine) lines;
    VECTOR(Piece) pieces; // of the line being written
    bool overflowed;
} Trace;

// These add to the line being written.
__attribute__((format(printf, 2, 3))) void trace_words(Trace *trace, const char *format, ...);
// The node's source and " = ".
void trace_label(Trace *trace, const Node *node);
void trace_value(Trace *trace, Value value, const Place *place);
// The root's source, and the path from there.
void trace_path(Trace *trace, const Node *root, const Path *path);

// A line that is there already is dropped.
void trace_end_line(Trace *trace, const Place *place);
// Ends the line with all those of a nested trace.
void trace_end_line_with(Trace *trace, const Trace *nested, const Place *place);

// A line that counts what was not named, if anything: "… and 3 more differences".
void trace_count_rest(Trace *trace, size_t count, const char *one, const char *many);

void trace_free(Trace *trace);
