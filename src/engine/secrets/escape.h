// Takes one layer of escapes off a text, and leads from the result back to the source. What is not
// a valid escape stays as it is, so any text can be read.
#pragma once

#include "base/slice.h"
#include "secrets/mask.h"

typedef enum {
    ESCAPE_JSON, // and the other backslash escapes of programming languages
    ESCAPE_PERCENT,
    ESCAPE_HTML,
    ESCAPE_FORM, // percent-encoding with + for a space
    ESCAPE_COUNT,
} EscapeKind;

// The most bytes that one escape may have.
enum { ESCAPE_MAX_SIZE = 18 };

typedef struct {
    uint32_t start, source_start;
    uint8_t len, source_len;
} EscapeSite;

// A zeroed one is ready, and its memory serves one text after another.
typedef struct {
    Buffer text;
    VECTOR(EscapeSite) sites;
} Unescaped;

// False where the source has no escape of that kind; `into` is then of no use.
bool escape_undo(EscapeKind kind, Slice source, Unescaped *into);
// The part of the source that gave this part of the text.
Mask escape_trace(const Unescaped *unescaped, Mask mask);
void escape_free(Unescaped *unescaped);

// Whether the last bytes of a text are nothing, or could be an escape that lost its end.
bool escape_may_be_cut(Slice tail);
