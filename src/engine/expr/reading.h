// What a trace says of the values that an expression reads, and of those that it cannot.
#pragma once

#include "expr/evaluator.h"

// After each step: shows the value where it ends a path or a calculation.
void reading_note(Trace *trace, const Node *node, Cursor *cursor);

// `body.id = 7`
void reading_show(Trace *trace, const Node *node, const Cursor *cursor);

// The gap for a key or a position that the subject of `node` lacks.
Value reading_missing_key(Evaluator *evaluator, const Node *node, const Cursor *parent, Slice key);
Value reading_missing_position(Trace *trace, const Node *node, const Cursor *parent, size_t length);

// The error for a key or a position of a subject that has none.
Value reading_no_parts(Evaluator *evaluator, const Node *node, const Cursor *parent, bool by_key);

// Says that a body was not JSON, if that is why it is a string.
void reading_note_not_json(Evaluator *evaluator, const Cursor *cursor);
