#include "tui/term/line_editor.h"

#include "base/text.h"

#include <unistr.h>

enum { MAX_LINE = 4096 };

static Slice before_cursor(const LineEditor *editor) {
    return slice_take(buffer_slice(&editor->text), editor->cursor);
}

static size_t previous(const LineEditor *editor) {
    return editor->cursor ? text_cut(before_cursor(editor), editor->cursor - 1).len : 0;
}

static size_t next(const LineEditor *editor) {
    Slice rest = slice_skip(buffer_slice(&editor->text), editor->cursor);
    return editor->cursor + (rest.len ? cell_first(rest).size : 0);
}

static size_t word_start(const LineEditor *editor) {
    size_t at = editor->cursor;
    while (at > 0 && editor->text.data[at - 1] == ' ')
        at--;
    while (at > 0 && editor->text.data[at - 1] != ' ')
        at--;
    return at;
}

static void replace(LineEditor *editor, size_t from, size_t to, Slice text) {
    if (editor->text.len - (to - from) + text.len > MAX_LINE)
        return;
    Buffer changed = {0};
    buffer_append(&changed, slice_take(buffer_slice(&editor->text), from));
    buffer_append(&changed, text);
    buffer_append(&changed, slice_skip(buffer_slice(&editor->text), to));
    buffer_free(&editor->text);
    editor->text = changed;
    editor->cursor = from + text.len;
}

static bool insert(LineEditor *editor, Key key) {
    uint8_t bytes[4];
    int len = key >= ' ' ? u8_uctomb(bytes, key, sizeof bytes) : 0;
    if (len > 0)
        replace(editor, editor->cursor, editor->cursor, (Slice){(const char *)bytes, (size_t)len});
    return len > 0;
}

bool line_editor_key(LineEditor *editor, Key key) {
    switch (key) {
    case INPUT_LEFT:
        editor->cursor = previous(editor);
        return true;
    case INPUT_RIGHT:
        editor->cursor = next(editor);
        return true;
    case INPUT_HOME:
    case INPUT_CONTROL('a'):
        editor->cursor = 0;
        return true;
    case INPUT_END:
    case INPUT_CONTROL('e'):
        editor->cursor = editor->text.len;
        return true;
    case INPUT_BACKSPACE:
        replace(editor, previous(editor), editor->cursor, SLICE(""));
        return true;
    case INPUT_DELETE:
        replace(editor, editor->cursor, next(editor), SLICE(""));
        return true;
    case INPUT_CONTROL('w'):
        replace(editor, word_start(editor), editor->cursor, SLICE(""));
        return true;
    case INPUT_CONTROL('u'):
        replace(editor, 0, editor->cursor, SLICE(""));
        return true;
    case INPUT_CONTROL('k'):
        replace(editor, editor->cursor, editor->text.len, SLICE(""));
        return true;
    default:
        return insert(editor, key);
    }
}

void line_editor_set(LineEditor *editor, Slice text) {
    replace(editor, 0, editor->text.len, text);
}

void line_editor_replace_to_cursor(LineEditor *editor, size_t from, Slice text) {
    replace(editor, from, editor->cursor, text);
}

int line_editor_draw(const LineEditor *editor, Pen *pen) {
    Slice before = before_cursor(editor);
    int width = cell_width(before, MAX_LINE * CELL_MAX_CHARACTERS);
    while (before.len && width >= pen_room(pen) - 1) {
        Cell cell = cell_first(before);
        width -= cell.width;
        before = slice_skip(before, cell.size);
    }
    int column = pen->x + width;
    pen_text(pen, ROLE_TEXT, slice_skip(buffer_slice(&editor->text), editor->cursor - before.len));
    return column;
}

void line_editor_free(LineEditor *editor) {
    buffer_free(&editor->text);
}
