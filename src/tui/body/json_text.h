// JSON as text for a reader: with its secrets hidden, a string without its escapes, or indented.
#pragma once

#include "secrets/scrubber.h"

// Appends a value that stands under `key`, scrubbed, until `out` has grown by about `enough`.
void json_secret_write(Scrubber *scrubber, Buffer *out, Slice key, Value value, size_t enough);
// The same for one that is written already. Returns whether it reached the end.
bool json_text_scrub(Scrubber *scrubber, Buffer *out, TypedBody json, size_t enough);

// Whether no single value of valid JSON shows what must be hidden: a known secret takes in some of
// its punctuation, as one that is itself a JSON document does, or only its shape may be shown.
bool json_secret_spans_values(Scrubber *scrubber, TypedBody body);

// Appends scrubbed JSON as it is copied: a string loses its quotes and escapes.
void json_secret_write_bare(Buffer *out, Slice json);
// The same in place, for a scalar that may be cut.
void json_text_unquote(Buffer *scalar);

// Appends any body, scrubbed. If it is JSON it is indented, and only its white space changes.
void json_text_write_indented(Scrubber *scrubber, Buffer *out, TypedBody body);
