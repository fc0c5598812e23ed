#include "tui/term/pen.h"

#include "tui/term/curses_library.h"

static int within(int amount, int most) {
    return amount < 0 ? 0 : amount > most ? most : amount;
}

Rect rect_take_top(Rect *rect, int height) {
    Rect part = *rect;
    part.height = within(height, rect->height);
    rect->y += part.height;
    rect->height -= part.height;
    return part;
}

Rect rect_take_bottom(Rect *rect, int height) {
    Rect part = *rect;
    *rect = rect_take_top(&part, part.height - height);
    return part;
}

Rect rect_take_left(Rect *rect, int width) {
    Rect part = *rect;
    part.width = within(width, rect->width);
    rect->x += part.width;
    rect->width -= part.width;
    return part;
}

Rect rect_take_right(Rect *rect, int width) {
    Rect part = *rect;
    *rect = rect_take_left(&part, part.width - width);
    return part;
}

bool rect_holds(Rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

// Bounds the work on a text of nothing but combining marks, which takes no columns.
enum { MAX_BYTES_PER_COLUMN = 16 };

Pen pen_at(Rect rect, int row) {
    bool inside = row >= 0 && row < rect.height;
    return (Pen){.x = rect.x, .y = rect.y + row, .end = rect.x + (inside ? rect.width : 0)};
}

void pen_fill(Pen *pen, Role row) {
    pen->row = row;
    Pen rest = *pen;
    pen_repeat(&rest, ROLE_TEXT, " ", pen_room(pen));
}

void pen_skip(Pen *pen, int width) {
    pen->x += width < 0 ? 0 : width < pen_room(pen) ? width : pen_room(pen);
}

Pen pen_column(Pen *pen, int width) {
    Pen column = *pen;
    pen_skip(pen, width);
    column.end = pen->x;
    return column;
}

Pen pen_last_column(Pen *pen, int width) {
    Pen column = *pen;
    *pen = pen_column(&column, pen_room(pen) - width);
    return column;
}

// A mark is drawn only after a character of the same text, or it would change its neighbour's cell.
static void put(Pen *pen, const Cell *cell, int text_start) {
    if (cell->width > pen_room(pen))
        pen->end = pen->x;
    else if (cell->width > 0 || (pen->x > text_start && pen->x < *curses.COLS))
        curses.mvaddnwstr(pen->y, pen->x, cell->shown, cell->count);
    pen_skip(pen, cell->width);
}

static void put_all(Pen *pen, Slice text) {
    for (int start = pen->x; text.len && pen_room(pen) > 0;) {
        Cell cell = cell_first(text);
        put(pen, &cell, start);
        text = slice_skip(text, cell.size);
    }
}

static size_t marker_size(Slice text) {
    if (text.data[0] != "«"[0] || !slice_starts_with(text, SLICE("«secret")))
        return 0;
    size_t close = slice_find(text, SLICE("»"));
    return close == SLICE_NOT_FOUND ? text.len : close + sizeof "»" - 1;
}

// Draws the first `size` bytes. A match may run on into the rest.
static void put_marked(Pen *pen, Role role, Slice text, size_t size) {
    size_t match = search_find(text, pen->search), match_end = 0, marker_end = 0;
    Role selected = ROLE_COUNT;
    int start = pen->x;
    for (size_t at = 0; at < size;) {
        Slice rest = slice_skip(text, at);
        if (at >= match) {
            match_end = match + pen->search.len;
            size_t next = search_find(slice_skip(text, match_end), pen->search);
            match = next == SLICE_NOT_FOUND ? next : match_end + next;
        }
        if (at >= marker_end)
            marker_end = at + marker_size(rest);
        Cell cell = cell_first(rest);
        Role wanted = at < match_end    ? ROLE_MATCH
                      : at < marker_end ? ROLE_SECRET
                      : cell.is_escape  ? ROLE_LITERAL
                                        : role;
        if (wanted != selected)
            theme_select(selected = wanted, pen->row);
        put(pen, &cell, start);
        at += cell.size;
    }
}

void pen_text(Pen *pen, Role role, Slice text) {
    if (pen_room(pen) <= 0)
        return;
    Slice near = slice_take(text, (size_t)(pen_room(pen) + 1) * MAX_BYTES_PER_COLUMN);
    bool fits = cell_fit(near, pen_room(pen)).len == text.len;
    put_marked(pen, role, near, fits ? text.len : cell_fit(near, pen_room(pen) - 1).len);
    if (!fits) {
        theme_select(ROLE_MUTED, pen->row);
        put_all(pen, slice_of(cell_symbol("…", "~")));
        pen->x = pen->end;
    }
}

void pen_name(Pen *pen, Role role, Slice name) {
    enum { MIN_SPLIT_NAME = 7 };
    int room = pen_room(pen), width = cell_width(name, (int)name.len * CELL_MAX_CHARACTERS);
    if (width > room && room >= MIN_SPLIT_NAME) {
        Pen head = pen_column(pen, room - room / 2);
        pen_text(&head, role, name);
        while (name.len && width > pen_room(pen)) {
            Cell cell = cell_first(name);
            width -= cell.width;
            name = slice_skip(name, cell.size);
        }
    }
    pen_text(pen, role, name);
}

void pen_text_right(Pen *pen, Role role, Slice text) {
    Pen column = pen_last_column(pen, cell_width(text, pen_room(pen)));
    pen_text(&column, role, text);
}

static void put_unmarked(Pen *pen, Role role, Slice text) {
    Slice search = pen->search;
    pen->search = (Slice){0};
    pen_text(pen, role, text);
    pen->search = search;
}

void pen_words(Pen *pen, Role role, const char *words) {
    put_unmarked(pen, role, slice_of(words));
}

void pen_format(Pen *pen, Role role, const char *format, ...) {
    uint64_t storage[64];
    Arena arena = arena_over(storage, sizeof storage);
    va_list arguments;
    va_start(arguments, format);
    put_unmarked(pen, role, arena_vformat(&arena, format, arguments));
    va_end(arguments);
    arena_free(&arena);
}

void pen_repeat(Pen *pen, Role role, const char *symbol, int count) {
    theme_select(role, pen->row);
    for (int i = 0; i < count && pen_room(pen) > 0; i++)
        put_all(pen, slice_of(symbol));
}

void pen_duration(Pen *pen, Role role, Nanos duration) {
    Buffer text = {0};
    clock_write_measured(&text, duration);
    put_unmarked(pen, role, buffer_slice(&text));
    buffer_free(&text);
}

void pen_state(Pen *pen, State state) {
    static const char *const glyphs[STATE_COUNT][2] = {
        [STATE_WAITING] = {"·", "."},   [STATE_RUNNING] = {"◐", "*"}, [STATE_PASSED] = {"✓", "+"},
        [STATE_FAILED] = {"✗", "x"},    [STATE_ERRORED] = {"!", "!"}, [STATE_SKIPPED] = {"-", "-"},
        [STATE_CANCELLED] = {"⊘", "/"},
    };
    pen_words(pen, role_of_state(state), cell_symbol(glyphs[state][0], glyphs[state][1]));
}

void pen_rule_down(Rect rect) {
    for (int row = 0; row < rect.height; row++) {
        Pen pen = pen_at(rect, row);
        pen_words(&pen, ROLE_BORDER, cell_symbol("│", "|"));
    }
}

void pen_rule_across(Rect rect) {
    Pen pen = pen_at(rect, 0);
    pen_repeat(&pen, ROLE_BORDER, cell_symbol("─", "-"), rect.width);
}

const char *phase_bar_symbol(Phase phase) {
    static const char *const ascii[PHASE_COUNT] = {"d", "c", "s", "=", "#"};
    // Less than a row high, so that the bars of neighbouring rows stay apart.
    return theme_tells_phases_apart() ? cell_symbol("▆", ascii[phase]) : ascii[phase];
}

// The phase with the most of a stretch of time.
static Phase widest_phase(const PhaseParts *parts, Nanos from, Nanos to) {
    Phase widest = PHASE_TOTAL;
    Nanos start = 0, most = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Nanos end = start + parts->lengths[phase];
        Nanos share = (end < to ? end : to) - (start > from ? start : from);
        if (share > most) {
            most = share;
            widest = phase;
        }
        start = end;
    }
    return widest;
}

void phase_bar_draw(Pen *pen, const PhaseParts *parts, Nanos full, int width) {
    Nanos sum = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        sum += parts->lengths[phase];
    if (sum == 0 || width <= 0)
        return;
    int cells = sum < full ? (int)((double)sum / (double)full * width + 0.5) : width;
    cells += cells == 0;
    for (int cell = 0; cell < cells; cell++) {
        Phase phase = widest_phase(parts, sum * cell / cells, sum * (cell + 1) / cells);
        pen_repeat(pen, role_of_phase(phase), phase_bar_symbol(phase), 1);
    }
}
