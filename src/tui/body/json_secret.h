// Hides secrets in a JSON body one value at a time, by the rules for the whole of it.
#pragma once

#include "secrets/scrubber.h"
#include "value/value.h"

// Appends a value as JSON, led by its key as the scrubber must see it, and returns the size of that
// lead. `key.data` is NULL for a value that has none.
size_t json_secret_write_source(Buffer *out, Slice key, Value value);

// Appends the value alone, scrubbed, until `out` has grown by about `enough`.
void json_secret_write(Scrubber *scrubber, Buffer *out, Slice key, Value value, size_t enough);

// Whether a known secret takes in some of the punctuation of valid JSON, as one that is itself a
// JSON document does. No single value shows such a secret.
bool json_secret_spans_values(Scrubber *scrubber, Slice json);

// Appends scrubbed JSON as it is copied: a string loses its quotes and escapes.
void json_secret_write_bare(Buffer *out, Slice json);
