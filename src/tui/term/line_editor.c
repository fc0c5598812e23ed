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

static size_t line_start(const LineEditor *editor) {
    return editor->cursor - slice_after_last(before_cursor(editor), '\n').len;
}

static size_t line_end(const LineEditor *editor) {
    Slice rest = slice_skip(buffer_slice(&editor->text), editor->cursor);
    return editor->cursor + slice_split(&rest, '\n').len;
}

static size_t word_start(const LineEditor *editor) {
    size_t at = editor->cursor;
    while (at > 0 && ascii_is_space(editor->text.data[at - 1]))
        at--;
    while (at > 0 && !ascii_is_space(editor->text.data[at - 1]))
        at--;
    return at;
}

static bool replace(LineEditor *editor, size_t from, size_t to, Slice text) {
    if (editor->text.len - (to - from) + text.len >
        (editor->is_large ? LINE_EDITOR_LARGEST : (size_t)MAX_LINE))
        return false;
    Buffer changed = {0};
    buffer_append(&changed, slice_take(buffer_slice(&editor->text), from));
    buffer_append(&changed, text);
    buffer_append(&changed, slice_skip(buffer_slice(&editor->text), to));
    buffer_free(&editor->text);
    editor->text = changed;
    editor->cursor = from + text.len;
    return true;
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
        editor->cursor = line_start(editor);
        return true;
    case INPUT_END:
    case INPUT_CONTROL('e'):
        editor->cursor = line_end(editor);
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
        replace(editor, line_start(editor), editor->cursor, SLICE(""));
        return true;
    case INPUT_CONTROL('k'):
        replace(editor, editor->cursor, line_end(editor), SLICE(""));
        return true;
    default:
        return insert(editor, key);
    }
}

void line_editor_set(LineEditor *editor, Slice text) {
    replace(editor, 0, editor->text.len, text);
}

bool line_editor_replace_to_cursor(LineEditor *editor, size_t from, Slice text) {
    return replace(editor, from, editor->cursor, text);
}

bool line_editor_move_line(LineEditor *editor, bool is_up) {
    size_t start = line_start(editor), end = line_end(editor), column = editor->cursor - start;
    if (is_up ? start == 0 : end == editor->text.len)
        return false;
    editor->cursor = is_up ? start - 1 : end + 1;
    start = line_start(editor);
    Slice line = {editor->text.data + start, line_end(editor) - start};
    editor->cursor = start + text_cut(line, column).len;
    return true;
}

int line_editor_draw_text(Slice line, size_t cursor, Pen *pen) {
    Slice before = slice_take(line, cursor);
    before = slice_skip(before, cursor > MAX_LINE ? text_cut(before, cursor - MAX_LINE).len : 0);
    int width = cell_width(before, 2 * MAX_LINE * CELL_MAX_CHARACTERS);
    while (before.len && width >= pen_room(pen) - 1) {
        Cell cell = cell_first(before);
        width -= cell.width;
        before = slice_skip(before, cell.size);
    }
    int column = pen->x + width;
    pen_text(pen, ROLE_TEXT, slice_skip(line, cursor - before.len));
    return column;
}

int line_editor_draw(const LineEditor *editor, Pen *pen) {
    return line_editor_draw_text(buffer_slice(&editor->text), editor->cursor, pen);
}

void line_editor_free(LineEditor *editor) {
    buffer_free(&editor->text);
}
