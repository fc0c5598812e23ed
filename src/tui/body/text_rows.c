#include "tui/body/text_rows.h"

#include "base/system.h"
#include "base/text.h"
#include "tui/body/json_text.h"
#include "tui/body/markup_rows.h"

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

static size_t row_size(Slice line, int width, bool by_words) {
    size_t size = cell_fit(line, width).len;
    if (size == line.len)
        return size;
    const char *space = by_words ? memrchr(line.data + size / 2, ' ', size - size / 2) : NULL;
    if (space && line.data[size] != ' ')
        size = (size_t)(space - line.data) + 1;
    return size ? before_split_marker(line, size, width) : cell_first(line).size;
}

static void lay_out(Wrap *wrap, Slice text, int width, size_t offset) {
    Slice stretch = stretch_around(text, offset), rest = without_line_break(stretch);
    wrap->width = width;
    wrap->starts.count = 0;
    do {
        VECTOR_PUSH(&wrap->starts, (size_t)(rest.data - text.data));
        rest = slice_skip(rest, row_size(rest, width, wrap->by_words));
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

// What is secret depends on all that precedes it, so each longer start is scrubbed afresh.
enum { GROWTH = 4 };

// Up to this size, a text is scrubbed well within a frame; and this many secrets are copied.
enum { QUICK_SIZE = 1 << 20, MOST_COPIED_SECRETS = 5000 };

typedef struct ReadAhead ReadAhead;

typedef struct {
    Rows rows;
    const ViewSettings *settings;
    TypedBody body;
    TextForm form;
    Role role;
    uint64_t secrecy; // that `text` was made for
    Buffer scrubbed;
    Slice text;
    bool is_whole;
    Wrap wrap;
    MarkupRows *markup; // in place of `wrap`
    ReadAhead *ahead;
} TextRows;

// The same text, which its thread reads to the end with a copy of the scrubber.
struct ReadAhead {
    pthread_t thread;
    ViewSettings settings;
    TextRows whole;
    uint64_t secrecy; // that it is good for
};

static void forget_text(TextRows *self) {
    buffer_free(&self->scrubbed);
    wrap_free(&self->wrap);
    markup_rows_free(self->markup);
    self->markup = NULL;
}

// Waits for the thread, and takes its text unless the secrets have changed since it began.
static bool take_read_ahead(TextRows *self) {
    ReadAhead *ahead = self->ahead;
    pthread_join(ahead->thread, NULL);
    scrubber_free(ahead->settings.scrubber);
    bool is_good = ahead->secrecy == secrets_version_of(self->settings);
    forget_text(is_good ? self : &ahead->whole);
    if (is_good) {
        ahead->whole.settings = self->settings;
        ahead->whole.secrecy = ahead->secrecy;
        *self = ahead->whole;
    }
    self->ahead = NULL;
    free(ahead);
    return is_good;
}

static void scrub(TextRows *self, size_t enough) {
    if (self->ahead && enough > QUICK_SIZE && take_read_ahead(self))
        return;
    Scrubber *scrubber = self->settings->scrubber;
    self->secrecy = secrets_version_of(self->settings);
    forget_text(self);
    if (self->form == TEXT_SCALAR) {
        self->is_whole = json_text_scrub(scrubber, &self->scrubbed, self->body, enough);
        json_text_unquote(&self->scrubbed);
    } else {
        self->is_whole =
            !scrubber || scrubber_write_body(scrubber, &self->scrubbed, self->body, enough);
    }
    bool is_copy = scrubber || self->form == TEXT_SCALAR;
    self->text = is_copy ? buffer_slice(&self->scrubbed) : self->body.bytes;
    bool is_markup = self->form == TEXT_XML || self->form == TEXT_HTML;
    self->markup = is_markup ? markup_rows_new(self->text, self->form) : NULL;
}

static bool reaches(const TextRows *self, size_t offset) {
    return self->secrecy == secrets_version_of(self->settings) &&
           (self->is_whole || (offset <= self->text.len && offset + WRAP_REACH <= self->text.len));
}

// Makes `text` reach well past the offset, or to its end. Undoing escapes may leave it short.
static void reach(TextRows *self, size_t offset) {
    bool is_near_end = offset >= self->body.bytes.len / GROWTH;
    size_t enough = is_near_end ? SIZE_MAX : offset * GROWTH + WRAP_REACH + WRAP_BLOCK;
    for (; !reaches(self, offset); enough *= GROWTH)
        scrub(self, enough);
}

static WrapRow row_at(TextRows *self, size_t offset) {
    reach(self, offset);
    return self->markup ? markup_rows_at(self->markup, self->settings->width, offset)
                        : wrap_row_at(&self->wrap, self->text, self->settings->width, offset);
}

static Position settle(Rows *rows, Position position) {
    return (Position){.offset = row_at((TextRows *)rows, position.offset).start};
}

static Position edge(Rows *rows, SearchDirection direction) {
    return settle(rows, (Position){.offset = direction == SEARCH_BACK ? SIZE_MAX : 0});
}

static bool step(Rows *rows, Position *position, SearchDirection direction) {
    TextRows *self = (TextRows *)rows;
    WrapRow row = row_at(self, position->offset);
    if (direction == SEARCH_BACK ? row.start == 0 : row.next == self->text.len)
        return false;
    position->offset = direction == SEARCH_BACK ? row_at(self, row.start - 1).start : row.next;
    return true;
}

static size_t find_from(TextRows *self, Slice query, size_t from) {
    size_t found = match_from(self->text, query, from);
    if (found != SLICE_NOT_FOUND || self->is_whole)
        return found;
    reach(self, SIZE_MAX);
    return match_from(self->text, query, from);
}

static bool find(Rows *rows, Position *position, Slice query, SearchDirection direction) {
    TextRows *self = (TextRows *)rows;
    WrapRow row = row_at(self, position->offset);
    size_t found = direction == SEARCH_BACK
                       ? match_before(self->text, query, row.start)
                       : find_from(self, query, direction == SEARCH_ON ? row.next : row.start);
    if (found != SLICE_NOT_FOUND)
        position->offset = row_at(self, found).start;
    return found != SLICE_NOT_FOUND;
}

static void draw(Rows *rows, Position position, Pen *pen) {
    TextRows *self = (TextRows *)rows;
    WrapRow row = row_at(self, position.offset);
    if (self->markup)
        markup_rows_draw(self->markup, self->settings->width, row.start, pen);
    else
        match_draw_row(pen, self->role, self->text, row.shown);
}

static void free_rows(Rows *rows) {
    TextRows *self = (TextRows *)rows;
    if (self->ahead)
        take_read_ahead(self);
    forget_text(self);
    free(self);
}

Rows *text_rows_new(const ViewSettings *settings, TypedBody body, TextForm form, Role role) {
    static const RowsType type = {edge, settle, step, find, draw, free_rows};
    TextRows *self = MEMORY_NEW(TextRows);
    *self = (TextRows){.rows = {&type},
                       .settings = settings,
                       .body = body,
                       .form = form,
                       .role = role,
                       .wrap.by_words = form == TEXT_SCALAR};
    return &self->rows;
}

static void *read_to_end(void *text) {
    row_at(text, SIZE_MAX);
    return NULL;
}

void text_rows_read_ahead(Rows *rows) {
    TextRows *self = (TextRows *)rows;
    if (rows->type->free != free_rows || self->ahead || self->body.bytes.len <= QUICK_SIZE)
        return;
    Scrubber *scrubber = self->settings->scrubber;
    uint64_t secrecy = secrets_version_of(self->settings);
    if ((self->is_whole && self->secrecy == secrecy) ||
        (scrubber && scrubber_version(scrubber) > MOST_COPIED_SECRETS))
        return;
    ReadAhead *ahead = self->ahead = MEMORY_NEW(ReadAhead);
    *ahead =
        (ReadAhead){.settings = {scrubber ? scrubber_copy(scrubber) : NULL, self->settings->width},
                    .whole = {self->rows, &ahead->settings, self->body, self->form, self->role,
                              .wrap.by_words = self->wrap.by_words},
                    .secrecy = secrecy};
    ahead->thread = thread_start(read_to_end, &ahead->whole);
}
