// Bytes written for a POSIX shell, as text in which nothing acts on the shell or on a terminal.
#pragma once

#include "base/buffer.h"

// Whether the bytes can stand between quotes as they are.
bool shell_word_is_literal(Slice bytes);

// One word, quoted only if it needs to be. It cannot hold a NUL, or end with a line feed.
void shell_word_write(Buffer *out, Slice bytes);

// A printf command whose output is exactly these bytes, whatever they are.
void shell_word_write_printf(Buffer *out, Slice bytes);
