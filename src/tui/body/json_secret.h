// Hides secrets in a JSON body one value at a time, by the rules for the whole of it.
#pragma once

#include "secrets/scrubber.h"
#include "value/value.h"

// Appends a value that stands under `key`, scrubbed, until `out` has grown by about `enough`.
void json_secret_write(Scrubber *scrubber, Buffer *out, Slice key, Value value, size_t enough);

// Whether no single value of valid JSON shows what must be hidden: a known secret takes in some of
// its punctuation, as one that is itself a JSON document does, or only its shape may be shown.
bool json_secret_spans_values(Scrubber *scrubber, TypedBody body);

// Appends scrubbed JSON as it is copied: a string loses its quotes and escapes.
void json_secret_write_bare(Buffer *out, Slice json);
