// Text as it is typed, with a shell's editing keys.
#pragma once

#include "tui/term/terminal.h"

enum { LINE_EDITOR_LARGEST = 8 << 20 };

// A zeroed one is empty.
typedef struct {
    Buffer text;
    size_t cursor;
    bool is_large; // it holds up to LINE_EDITOR_LARGEST, and not just a line's worth
} LineEditor;

// Returns whether the key is one that edits or moves.
bool line_editor_key(LineEditor *editor, Key key);
void line_editor_set(LineEditor *editor, Slice text);
// False, with nothing changed, if it would hold too much.
bool line_editor_replace_to_cursor(LineEditor *editor, size_t from, Slice text);
// In a text of several lines. False where there is none in that direction.
bool line_editor_move_line(LineEditor *editor, bool is_up);
// Draws the part around the cursor, and returns the cursor's column.
int line_editor_draw(const LineEditor *editor, Pen *pen);
int line_editor_draw_text(Slice line, size_t cursor, Pen *pen);
void line_editor_free(LineEditor *editor);
