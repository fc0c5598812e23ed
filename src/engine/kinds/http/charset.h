// From a body in the charset that its Content-Type names to UTF-8.
#pragma once

#include "base/fields.h"

// Empty where Content-Type names none.
Slice charset_of(Fields headers);

bool charset_reads_as_utf8(Slice body, Slice charset);

// The text has no byte order mark, and one for UTF-8 overrules the charset. UTF-8 is taken as it
// is; in any other charset, what is invalid becomes U+FFFD. False where the charset is unknown.
bool charset_decode(Slice bytes, Slice charset, Arena *arena, Slice *text);
