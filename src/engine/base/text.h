// UTF-8 text on its way to a person.
#pragma once

#include "base/buffer.h"

bool text_is_utf8(Slice bytes);
// Without a leading UTF-8 byte order mark.
Slice text_skip_bom(Slice bytes);
// At most `max` bytes, ending between two characters.
Slice text_cut(Slice text, size_t max);
// Terminal columns.
size_t text_width(Slice text);

// Appends `bytes` so that none acts on a terminal: control characters, marks that reorder text
// and invalid UTF-8 become \n, \r, \t, \x1b or \u202e.
void text_write_visible(Buffer *out, Slice bytes);

enum { TEXT_MAX_ESCAPE = 12 };

typedef struct {
    uint32_t code;
    size_t size;       // in bytes
    size_t escape_len; // 0 where it may be shown as it is
} TextCharacter;

// The first character of bytes that are not empty, with its escape by the rule above.
TextCharacter text_first_character(Slice bytes, char escape[TEXT_MAX_ESCAPE]);

// Appends the character in UTF-8, or U+FFFD for a code that is none.
void text_write_character(Buffer *out, uint32_t code);

// These change ASCII letters only, whatever the locale. The first two copy.
Slice text_lower(Slice text, Arena *arena);
Slice text_upper(Slice text, Arena *arena);
void text_lower_since(Buffer *text, size_t start);
