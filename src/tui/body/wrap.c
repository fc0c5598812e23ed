#include "tui/body/wrap.h"

#include "base/text.h"
#include "tui/cell.h"

static Slice without_line_break(Slice line) {
    if (slice_ends_with(line, SLICE("\n")))
        line.len -= slice_ends_with(line, SLICE("\r\n")) ? 2 : 1;
    return line;
}

// Where the row ends at a multiple of WRAP_BLOCK, or 0 if it goes on there.
static size_t forced_break(Slice text, size_t multiple) {
    if (multiple == 0 || multiple >= text.len ||
        memchr(text.data + multiple - WRAP_BLOCK, '\n', WRAP_BLOCK))
        return 0;
    bool line_ends = text.data[multiple] == '\n' || text.data[multiple] == '\r';
    return line_ends ? 0 : text_cut(text, multiple).len;
}

// The line that holds the offset, or its part between forced breaks.
static Slice stretch_around(Slice text, size_t offset) {
    size_t start = offset - slice_after_last(slice_take(text, offset), '\n').len, end = text.len;
    const char *after = memchr(text.data + offset, '\n', text.len - offset);
    if (after)
        end = (size_t)(after - text.data) + 1;
    if (end - start <= WRAP_BLOCK)
        return (Slice){text.data + start, end - start};
    size_t block = offset / WRAP_BLOCK;
    for (size_t i = block ? block - 1 : 0; i <= block + 2; i++) {
        size_t at = forced_break(text, i * WRAP_BLOCK);
        if (at > start && at <= offset)
            start = at;
        else if (at > offset && at < end)
            end = at;
    }
    return (Slice){text.data + start, end - start};
}

static size_t before_split_marker(Slice line, size_t size, int width) {
    const char *last = memrchr(line.data, "«"[1], size);
    if (!last || last - line.data < 2)
        return size;
    size_t start = (size_t)(last - line.data) - 1;
    Slice rest = slice_skip(line, start);
    if (!slice_starts_with(rest, SLICE("«secret")))
        return size;
    size_t close = slice_find(cell_fit(rest, width), SLICE("»"));
    return close != SLICE_NOT_FOUND && start + close >= size ? start : size;
}

static size_t row_size(Slice line, int width) {
    size_t size = cell_fit(line, width).len;
    if (size == line.len)
        return size;
    return size ? before_split_marker(line, size, width) : cell_first(line).size;
}

static void lay_out(Wrap *wrap, Slice text, int width, size_t offset) {
    Slice stretch = stretch_around(text, offset), rest = without_line_break(stretch);
    wrap->width = width;
    wrap->starts.count = 0;
    do {
        VECTOR_PUSH(&wrap->starts, (size_t)(rest.data - text.data));
        rest = slice_skip(rest, row_size(rest, width));
    } while (rest.len);
    VECTOR_PUSH(&wrap->starts, (size_t)(stretch.data - text.data) + stretch.len);
}

WrapRow wrap_row_at(Wrap *wrap, Slice text, int width, size_t offset) {
    if (text.len == 0)
        return (WrapRow){.shown = text};
    offset = offset < text.len ? offset : text.len - 1;
    if (wrap->width != width || wrap->starts.count == 0 || offset < wrap->starts.items[0] ||
        offset >= wrap->starts.items[wrap->starts.count - 1])
        lay_out(wrap, text, width, offset);
    const size_t *start = wrap->starts.items;
    while (start[1] <= offset)
        start++;
    Slice whole = {text.data + start[0], start[1] - start[0]};
    return (WrapRow){start[0], start[1], without_line_break(whole)};
}

void wrap_free(Wrap *wrap) {
    VECTOR_FREE(&wrap->starts);
}
