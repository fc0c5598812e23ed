#include "tui/body/text_rows.h"

#include "tui/body/match.h"
#include "tui/body/wrap.h"

// What is secret depends on all that precedes it, so each longer start is scrubbed afresh.
enum { GROWTH = 4 };

typedef struct {
    Rows rows;
    const Lens *lens;
    TypedBody body;
    Role role;
    uint64_t secrecy; // that `text` was made for
    Buffer scrubbed;
    Slice text;
    bool is_whole;
    Wrap wrap;
} TextRows;

static void scrub(TextRows *self, size_t enough) {
    Slice text = self->body.bytes;
    self->secrecy = lens_secrecy(self->lens);
    self->is_whole = true;
    if (self->lens->scrubber) {
        buffer_clear(&self->scrubbed);
        self->is_whole =
            scrubber_write_body(self->lens->scrubber, &self->scrubbed, self->body, enough);
        text = buffer_slice(&self->scrubbed);
    }
    self->text = text;
    wrap_free(&self->wrap);
}

// Makes `text` reach well past the offset, or to its end.
static void reach(TextRows *self, size_t offset) {
    bool is_near_end = offset >= self->body.bytes.len / GROWTH;
    if (self->secrecy != lens_secrecy(self->lens) ||
        (!self->is_whole && (offset > self->text.len || offset + WRAP_REACH > self->text.len)))
        scrub(self, is_near_end ? SIZE_MAX : offset * GROWTH + WRAP_REACH + WRAP_BLOCK);
}

static WrapRow row_at(TextRows *self, size_t offset) {
    reach(self, offset);
    return wrap_row_at(&self->wrap, self->text, self->lens->width, offset);
}

static Spot settle(Rows *rows, Spot spot) {
    return (Spot){.offset = row_at((TextRows *)rows, spot.offset).start};
}

static Spot edge(Rows *rows, SearchDirection direction) {
    return settle(rows, (Spot){.offset = direction == SEARCH_BACK ? SIZE_MAX : 0});
}

static bool step(Rows *rows, Spot *spot, SearchDirection direction) {
    TextRows *self = (TextRows *)rows;
    WrapRow row = row_at(self, spot->offset);
    if (direction == SEARCH_BACK ? row.start == 0 : row.next == self->text.len)
        return false;
    spot->offset = direction == SEARCH_BACK ? row_at(self, row.start - 1).start : row.next;
    return true;
}

static size_t find_from(TextRows *self, Slice query, size_t from) {
    size_t found = match_from(self->text, query, from);
    if (found != SLICE_NOT_FOUND || self->is_whole)
        return found;
    reach(self, SIZE_MAX);
    return match_from(self->text, query, from);
}

static bool find(Rows *rows, Spot *spot, Slice query, SearchDirection direction) {
    TextRows *self = (TextRows *)rows;
    WrapRow row = row_at(self, spot->offset);
    size_t found = direction == SEARCH_BACK
                       ? match_before(self->text, query, row.start)
                       : find_from(self, query, direction == SEARCH_ON ? row.next : row.start);
    if (found != SLICE_NOT_FOUND)
        spot->offset = row_at(self, found).start;
    return found != SLICE_NOT_FOUND;
}

static void draw(Rows *rows, Spot spot, Pen *pen) {
    TextRows *self = (TextRows *)rows;
    WrapRow row = row_at(self, spot.offset);
    match_draw_row(pen, self->role, self->text, row.shown);
}

static void free_rows(Rows *rows) {
    TextRows *self = (TextRows *)rows;
    buffer_free(&self->scrubbed);
    wrap_free(&self->wrap);
    free(self);
}

Rows *text_rows_new(const Lens *lens, TypedBody body, Role role) {
    static const RowsType type = {edge, settle, step, find, draw, free_rows};
    TextRows *self = MEMORY_NEW(TextRows);
    *self = (TextRows){.rows = {&type}, .lens = lens, .body = body, .role = role};
    return &self->rows;
}
