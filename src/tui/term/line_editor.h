// One line of text as it is typed, with a shell's editing keys.
#pragma once

#include "tui/term/terminal.h"

// A zeroed one is empty.
typedef struct {
    Buffer text;
    size_t cursor;
} LineEditor;

// Returns whether the key is one that edits or moves.
bool line_editor_key(LineEditor *editor, Key key);
void line_editor_set(LineEditor *editor, Slice text);
void line_editor_replace_to_cursor(LineEditor *editor, size_t from, Slice text);
// Draws the part around the cursor, and returns the cursor's column.
int line_editor_draw(const LineEditor *editor, Pen *pen);
void line_editor_free(LineEditor *editor);
