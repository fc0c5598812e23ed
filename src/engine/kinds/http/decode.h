// From the bytes that came to the body that a plan reads.
#pragma once

#include "record/transcript.h"
#include "value/value.h"

// Empty where Content-Type names none.
Slice charset_of(Fields headers);

// To UTF-8. The text has no byte order mark, and one for UTF-8 overrules the charset. UTF-8 is
// taken as it is; in any other charset, what is invalid becomes U+FFFD. False where the charset is
// unknown.
bool charset_decode(Slice bytes, Slice charset, Arena *arena, Slice *text);

// Whether it is a 206 with less than the whole, which can be neither decompressed nor parsed.
bool decode_is_partial(const Transcript *transcript);

// Whether the body is still in a Content-Encoding that is unknown, or that was cut. One that
// reads as UTF-8 is not, since some servers put a charset into that header.
bool decode_is_still_encoded(const Part *response);

// About how many bytes decode_compressed and decode_json will have to read.
size_t decode_cost(const Transcript *transcript);

// Each does nothing to a transcript that has failed, and gives a body that it cannot read a
// FAILURE_DECODE that begins "response `number`".
void decode_compressed(Transcript *transcript, size_t number);
// Validates a JSON body. Unless `tree` is NULL it also builds the value, in the arena.
void decode_json(Transcript *transcript, size_t number, Arena *arena, Value *tree);
