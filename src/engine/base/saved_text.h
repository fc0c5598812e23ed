// The text of a file as editors and shells save it: UTF-8, or UTF-16 after a byte order mark.
#pragma once

#include "base/error.h"

// iconv's name for the UTF-16 that the bytes start as, or NULL.
const char *saved_text_utf16(Slice bytes);

// The text is UTF-8 and has no byte order mark. It borrows from `bytes` and the arena. Only UTF-16
// is validated.
bool saved_text_decode(Slice bytes, Arena *arena, Slice *text, Error *error);
