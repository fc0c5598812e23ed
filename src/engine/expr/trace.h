// The lines of an explanation, while they are collected.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "expr/node.h"

// Where a value was found. Places are followed only while tracing; NULL is nowhere.
typedef struct {
    bool in_body;
    bool is_responses; // it is `responses`, or a selection from it
    bool reshaped;     // as in a Node
    int32_t response;  // the element of `responses` that holds it, or -1
    Name body;         // under which the body is read, such as `rows`
    const Path *path;  // in the body
    Slice key;         // the last on the way
    Value owner;       // the response that holds it, unless it came from a name of its own
    Value origin;      // of a slice or a `where`: the list that `path` leads to
} Place;

// Each of these takes NULL, and makes its result in the arena.
Place *place_copy(const Place *place, Arena *arena);
const Place *place_of_name(Name name, Arena *arena);
const Place *place_of_field(const Place *place, Value parent, Slice key, Arena *arena);
const Place *place_of_element(const Place *place, Value list, size_t index, Arena *arena);
// Of some of the list's elements.
const Place *place_of_selection(const Place *place, Value list, Arena *arena);
// Of a value made from the one at `place`.
const Place *place_of_result(const Place *place, Slice key, Arena *arena);
// Of a part of the value at `place`.
const Place *place_below(const Place *place, const Path *path, Arena *arena);

bool place_is_response(Value value);

// Writes what explanation.h describes, and returns true; or, for responses, headers and `reshaped`
// text, words about the value that cannot give a secret away, and returns false.
bool preview_write(Buffer *out, Value value, bool reshaped, Arena *arena);

// "id, status, total", for an object or a lazy value.
void preview_write_keys(Buffer *out, Value object, Arena *arena);

// The key of the Piece for a value that was found under `key`.
Slice preview_key(Value value, Slice key);

// How many elements, differences or keys are named before the rest are counted.
enum { TRACE_MAX_NAMED = 20 };

// Start with the two arenas set.
typedef struct {
    Arena *keep;       // for the lines
    Arena *scratch;    // lasts as long as the evaluation, and is never rewound past a call
    bool nested;       // it is about one element, and will become one line of another trace
    Slice element;     // the expression for that one
    bool wants_leaves; // a loop within it names its elements by their whole paths
    size_t leaf_count; // of such lines, which come first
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
// Adds what a nested trace says of its element, whose whole path then stands for `it`. The
// innermost elements lead, and the line that shows their `list` goes.
void trace_add_leaves(Trace *trace, const Trace *nested, const Node *list, const Place *place);
// "body.orders[217]": the expression for an element of `list`, which is at `place`.
Slice trace_element_path(const Trace *trace, const Node *list, size_t index, const Place *place);

// A line that counts what was not named, if anything: "… and 3 more differences".
void trace_count_rest(Trace *trace, size_t count, const char *one, const char *many);

// Its lines, in `keep`. It frees the trace.
Explanation trace_finish(Trace *trace, Outcome outcome);
void trace_free(Trace *trace);
