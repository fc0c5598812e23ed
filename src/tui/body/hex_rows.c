
#include "tui/body/rows.h"

enum { OFFSET_WIDTH = 8, GROUP = 8, MOST_PER_ROW = 32, ROOMY_WIDTH = OFFSET_WIDTH + GROUP * 4 + 1 };
enum { FIRST_SCAN = 64 << 10, GROWTH = 4 };

typedef struct {
    Rows rows;
    const ViewSettings *settings;
    TypedBody body;
    uint64_t secrecy; // that `hidden` was made for
    uint8_t *hidden;  // a bit for each byte
    size_t scanned;   // the bytes that those bits are known for
} HexRows;

// After a byte's digits. Where a group would not fit otherwise, bytes stand in pairs.
static int gap_after(const HexRows *self, size_t column) {
    if (self->settings->width < ROOMY_WIDTH)
        return (int)(column % 2);
    return column % GROUP == GROUP - 1 ? 2 : 1;
}

static int digits_width(const HexRows *self, size_t count) {
    int width = 0;
    for (size_t column = 0; column < count; column++)
        width += 2 + gap_after(self, column);
    return width;
}

static size_t bytes_per_row(const HexRows *self) {
    size_t count = MOST_PER_ROW;
    while (count > 2 &&
           OFFSET_WIDTH + digits_width(self, count) + (int)count > self->settings->width)
        count /= 2;
    return count;
}

static void scan(HexRows *self, size_t limit) {
    const Masks *masks = scrubber_find_in_body(self->settings->scrubber, self->body, limit);
    memset(self->hidden, 0, limit / 8 + 1);
    for (size_t i = 0; i < masks->count; i++)
        for (size_t at = masks->items[i].start; at < masks->items[i].end && at < limit; at++)
            self->hidden[at / 8] |= (uint8_t)(1U << at % 8);
    self->scanned = limit;
    self->secrecy = secrets_version_of(self->settings);
}

static bool is_hidden(HexRows *self, size_t at) {
    if (!self->settings->scrubber)
        return false;
    if (self->secrecy != secrets_version_of(self->settings) || at >= self->scanned)
        scan(self, slice_take(self->body.bytes, at * GROWTH + FIRST_SCAN).len);
    return self->hidden[at / 8] >> at % 8 & 1;
}

static bool hides_any(HexRows *self, size_t start, size_t count) {
    for (size_t at = start; at < start + count; at++)
        if (is_hidden(self, at))
            return true;
    return false;
}

static Position settle(Rows *rows, Position position) {
    return (Position){.offset = position.offset - position.offset % bytes_per_row((HexRows *)rows)};
}

static Position edge(Rows *rows, SearchDirection direction) {
    size_t last = ((HexRows *)rows)->body.bytes.len - 1;
    return settle(rows, (Position){.offset = direction == SEARCH_BACK ? last : 0});
}

static bool step(Rows *rows, Position *position, SearchDirection direction) {
    if (position->offset == edge(rows, -direction).offset)
        return false;
    size_t count = bytes_per_row((HexRows *)rows);
    position->offset =
        direction == SEARCH_BACK ? position->offset - count : position->offset + count;
    return true;
}

static size_t find_shown(HexRows *self, Slice bytes, Slice query, size_t from) {
    size_t found = match_from(bytes, query, from);
    while (found != SLICE_NOT_FOUND && hides_any(self, found, query.len))
        found = match_from(bytes, query, found + 1);
    return found;
}

static size_t find_shown_before(HexRows *self, Slice query, size_t end) {
    do
        end = match_before(self->body.bytes, query, end);
    while (end != SLICE_NOT_FOUND && hides_any(self, end, query.len));
    return end;
}

static bool find(Rows *rows, Position *position, Slice query, SearchDirection direction) {
    HexRows *self = (HexRows *)rows;
    size_t from = position->offset + (direction == SEARCH_ON ? bytes_per_row(self) : 0);
    size_t found = direction == SEARCH_BACK ? find_shown_before(self, query, from)
                                            : find_shown(self, self->body.bytes, query, from);
    if (found != SLICE_NOT_FOUND)
        *position = settle(rows, (Position){.offset = found});
    return found != SLICE_NOT_FOUND;
}

static bool is_matched(HexRows *self, Slice query, size_t at) {
    Slice near = slice_take(self->body.bytes, at + query.len);
    return find_shown(self, near, query, at >= query.len ? at - query.len + 1 : 0) !=
           SLICE_NOT_FOUND;
}

static void draw_byte(HexRows *self, size_t at, Pen *digits, Pen *letters) {
    if (is_hidden(self, at)) {
        pen_words(digits, ROLE_SECRET, "**");
        pen_words(letters, ROLE_SECRET, "*");
        return;
    }
    unsigned char byte = (unsigned char)self->body.bytes.data[at];
    bool is_printable = byte >= ' ' && byte <= '~';
    Role role = is_matched(self, digits->search, at) ? ROLE_MATCH
                : is_printable                       ? ROLE_STRING
                : byte                               ? ROLE_TEXT
                                                     : ROLE_MUTED;
    pen_format(digits, role, "%02x", byte);
    pen_format(letters, role, "%c", is_printable ? byte : '.');
}

static void draw(Rows *rows, Position position, Pen *pen) {
    HexRows *self = (HexRows *)rows;
    size_t count = bytes_per_row(self);
    pen_format(pen, ROLE_MUTED, "%06zx  ", position.offset);
    Pen digits = pen_column(pen, digits_width(self, count));
    for (size_t i = 0; i < count && position.offset + i < self->body.bytes.len; i++) {
        draw_byte(self, position.offset + i, &digits, pen);
        pen_skip(&digits, gap_after(self, i));
    }
}

static void free_rows(Rows *rows) {
    free(((HexRows *)rows)->hidden);
    free(rows);
}

Rows *hex_rows_new(const ViewSettings *settings, TypedBody body) {
    static const RowsType type = {edge, settle, step, find, draw, free_rows};
    HexRows *self = MEMORY_NEW(HexRows);
    *self = (HexRows){.rows = {&type}, .settings = settings, .body = body};
    self->hidden = memory_alloc(body.bytes.len / 8 + 1);
    return &self->rows;
}
