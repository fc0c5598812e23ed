// A value as an explanation shows it.
#pragma once

#include "base/buffer.h"
#include "value/value.h"

// Writes what explanation.h describes, and returns true; or, for responses, headers and `reshaped`
// text, words about the value that cannot give a secret away, and returns false.
bool preview_write(Buffer *out, Value value, bool reshaped, Arena *arena);

// "id, status, total", for an object or a lazy value.
void preview_write_keys(Buffer *out, Value object, Arena *arena);

// The key of the Piece for a value that was found under `key`.
Slice preview_key(Value value, Slice key);
