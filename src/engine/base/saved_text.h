// The text of a file as editors and shells save it: UTF-8, or UTF-16 after a byte order mark.
#pragma once

#include "base/error.h"

// iconv's name for the UTF-16 that the bytes start as, or NULL.
const char *saved_text_utf16(Slice bytes);

// The text is UTF-8 and has no byte order mark. It borrows from `bytes` and the arena. Bytes that
// have no mark and are not UTF-8 are read in the code page, or stay as they are if that is NULL.
bool saved_text_decode_or(Slice bytes, const char *code_page, Arena *arena, Slice *text,
                          Error *error);
static inline bool saved_text_decode(Slice bytes, Arena *arena, Slice *text, Error *error) {
    return saved_text_decode_or(bytes, NULL, arena, text, error);
}
// The way back, with the encoding and the byte order mark that `original` has.
bool saved_text_encode(Slice text, Slice original, Arena *arena, Slice *bytes);
