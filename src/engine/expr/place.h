// Where a value was found. Places are followed only while tracing; NULL is nowhere.
#pragma once

#include "expr/name.h"
#include "value/path.h"

typedef struct {
    bool in_body;
    bool is_responses; // it is `responses`, or a selection from it
    bool reshaped;     // as in a Node
    int32_t response;  // the element of `responses` that holds it, or -1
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
