#include "tui/body/markup_rows.h"

#include "base/text.h"

// A longer line is broken, which bounds the work on one row.
enum { LONGEST_LINE = 8 << 10 };
// An end tag looks this far for its element, and closes those that were left open within it.
enum { MOST_LEFT_OPEN = 16 };
enum { INDENT = 2 };

typedef enum { ELEMENT_PLAIN, ELEMENT_VOID, ELEMENT_RAW, ELEMENT_ENDED_BY_SIBLING } ElementKind;

// The elements of HTML that are not plain.
static const char *const html_elements[] = {
    [ELEMENT_VOID] = "area base br col embed hr img input link meta source track wbr",
    [ELEMENT_RAW] = "script style textarea",
    [ELEMENT_ENDED_BY_SIBLING] = "li p dt dd tr td th option",
};

// A page has few names and many tags, so the kind of each is remembered.
enum { REMEMBERED_NAMES = 64 };

typedef struct {
    Slice name;
    ElementKind kind;
} KnownName;

// What a byte is within.
typedef enum {
    IN_TEXT,
    IN_TAG,
    IN_VALUE, // after the = of an attribute
    IN_SINGLE_QUOTES,
    IN_DOUBLE_QUOTES,
    IN_COMMENT, // or a declaration
    IN_RAW,     // CDATA, or a script
} Context;

// It lasts until the next one starts.
typedef struct {
    uint32_t start;
    uint16_t depth;
    uint8_t context; // at its start
} Line;

struct MarkupRows {
    Slice text;
    bool is_html;
    size_t read;        // the text before this has its lines
    VECTOR(Slice) open; // the names of the elements that are open there
    VECTOR(Line) lines;
    KnownName known[REMEMBERED_NAMES];
    size_t line; // that was last asked for, and that `wrap` is about
    Wrap wrap;
};

TextForm markup_rows_form(TypedBody body) {
    Slice rest = body.content_type, type = slice_trim(slice_split(&rest, ';'));
    Slice start = slice_trim(slice_take(text_skip_bom(body.bytes), LONGEST_LINE));
    if (slice_is_caseless(type, "text/html"))
        return TEXT_HTML;
    if (slice_ends_with_caseless(type, SLICE("/xml")) ||
        slice_ends_with_caseless(type, SLICE("+xml")) || slice_starts_with(start, SLICE("<?xml")))
        return TEXT_XML;
    return slice_starts_with_caseless(start, SLICE("<!doctype html")) ||
                   slice_starts_with_caseless(start, SLICE("<html"))
               ? TEXT_HTML
               : TEXT_PLAIN;
}

static bool starts_name(char c) {
    return ascii_is_letter(c) || c == '_' || c == ':' || c & 0x80;
}

static bool starts_tag(Slice text) {
    return slice_at(text, 0) == '<' && starts_name(slice_at(text, 1 + (slice_at(text, 1) == '/')));
}

static Slice name_of_tag(Slice tag) {
    const char *start = tag.data + 1 + (tag.data[1] == '/'), *end = start;
    while (end < tag.data + tag.len && (unsigned char)*end > ' ' && *end != '>' && *end != '/' &&
           *end != '<')
        end++;
    return (Slice){start, (size_t)(end - start)};
}

static size_t size_before(Slice text, size_t from, char stop) {
    const char *found = memchr(text.data + from, stop, text.len - from);
    return found ? (size_t)(found - text.data) : text.len;
}

static size_t size_through(Slice text, Slice end) {
    size_t found = slice_find(text, end);
    return found == SLICE_NOT_FOUND ? text.len : found + end.len;
}

// Takes bytes of one colour off a text that is not empty, and returns that colour.
static Role take_run(Slice *text, Context *context) {
    size_t size = 1;
    char first = text->data[0];
    Role role = ROLE_MUTED;
    if (*context == IN_COMMENT || *context == IN_RAW) {
        size = text->len;
        role = *context == IN_RAW ? ROLE_TEXT : ROLE_MUTED;
    } else if (*context == IN_SINGLE_QUOTES || *context == IN_DOUBLE_QUOTES) {
        size = size_before(*text, 0, *context == IN_SINGLE_QUOTES ? '\'' : '"') + 1;
        *context = size > text->len ? *context : IN_TAG;
        role = ROLE_STRING;
    } else if (starts_tag(*text)) {
        Slice name = name_of_tag(*text);
        size = (size_t)(name.data - text->data) + name.len;
        *context = IN_TAG;
        role = ROLE_KEY;
    } else if (*context == IN_TEXT) {
        size = size_before(*text, 1, '<');
        role = ROLE_TEXT;
    } else if (first == '>' || slice_starts_with(*text, SLICE("/>"))) {
        size += first == '/';
        *context = IN_TEXT;
        role = ROLE_KEY;
    } else if (*context == IN_VALUE && (first == '"' || first == '\'')) {
        *context = first == '"' ? IN_DOUBLE_QUOTES : IN_SINGLE_QUOTES;
        role = ROLE_STRING;
    } else if (first == '=') {
        *context = IN_VALUE;
    } else if (!ascii_is_space(first)) {
        // A «secret name» stays in one piece.
        size = slice_starts_with(*text, SLICE("«secret")) ? size_through(*text, SLICE("»")) : 1;
        while (size < text->len && !ascii_is_one_of(text->data[size], " \t\r\n=<>"))
            size++;
        role = *context == IN_VALUE ? ROLE_STRING : ROLE_NUMBER;
        *context = IN_TAG;
    }
    *text = slice_skip(*text, size);
    return role;
}

static void add_line(MarkupRows *markup, const char *start, Context context) {
    size_t depth = markup->open.count < UINT16_MAX ? markup->open.count : UINT16_MAX;
    // The first also holds the white space that precedes it.
    uint32_t offset = markup->lines.count ? (uint32_t)(start - markup->text.data) : 0;
    VECTOR_PUSH(&markup->lines, (Line){offset, (uint16_t)depth, (uint8_t)context});
}

static size_t space_size(Slice text) {
    size_t size = 0;
    while (size < text.len && ascii_is_space(text.data[size]))
        size++;
    return size;
}

// Gives the next `size` bytes a line for each of their own that is not blank.
static void add_lines(MarkupRows *markup, size_t size, Context context) {
    Slice rest = {markup->text.data + markup->read, size};
    markup->read += size;
    for (size_t space; (space = space_size(rest)) < rest.len;) {
        if (context == IN_RAW) // a script keeps its own indentation
            space -= slice_after_last(slice_take(rest, space), '\n').len;
        rest = slice_skip(rest, space);
        Slice line = rest.len > LONGEST_LINE ? text_cut(rest, LONGEST_LINE) : rest;
        line.len = size_before(line, 0, '\n');
        add_line(markup, line.data, context);
        rest = slice_skip(rest, line.len);
        while (rest.len && line.len)
            take_run(&line, &context);
    }
}

// A tag that is never closed ends where the next one starts.
static size_t tag_size(Slice rest, Slice name) {
    size_t at = (size_t)(name.data - rest.data) + name.len;
    for (char before = 0; at < rest.len && rest.data[at] != '<'; at++) {
        char c = rest.data[at];
        if (c == '>')
            return at + 1;
        if (before == '=' && (c == '"' || c == '\''))
            at = size_before(rest, at + 1, c);
        if (!ascii_is_space(c))
            before = c;
    }
    return at < rest.len ? at : rest.len;
}

static bool is_same_name(const MarkupRows *markup, Slice a, Slice b) {
    return markup->is_html ? slice_equal_caseless(a, b) : slice_equal(a, b);
}

static void close_element(MarkupRows *markup, Slice name, size_t reach) {
    for (size_t i = markup->open.count; i > 0 && markup->open.count - i < reach; i--) {
        if (is_same_name(markup, markup->open.items[i - 1], name)) {
            markup->open.count = i - 1;
            return;
        }
    }
}

static bool is_end_tag_of(const MarkupRows *markup, Slice text, Slice name) {
    return slice_at(text, 1) == '/' && starts_tag(text) &&
           is_same_name(markup, name_of_tag(text), name);
}

// Of <name>text</name> where that is one line, and else 0.
static size_t leaf_size(const MarkupRows *markup, Slice rest, Slice name, size_t start_tag) {
    rest = slice_take(rest, LONGEST_LINE);
    if (start_tag >= rest.len)
        return 0;
    size_t end = size_before(rest, start_tag, '<'), size = end + strlen("</>") + name.len;
    bool is_leaf = slice_at(rest, size - 1) == '>' &&
                   is_end_tag_of(markup, slice_skip(rest, end), name) &&
                   !memchr(rest.data, '\n', size);
    return is_leaf ? size : 0;
}

static ElementKind kind_of(MarkupRows *markup, Slice name) {
    if (!markup->is_html)
        return ELEMENT_PLAIN;
    size_t hash = (size_t)name.data[0] * 5 + (size_t)name.data[name.len - 1] + name.len;
    KnownName *known = &markup->known[hash % REMEMBERED_NAMES];
    if (!slice_equal(known->name, name)) {
        *known = (KnownName){name, ELEMENT_ENDED_BY_SIBLING};
        while (known->kind && !slice_is_among_caseless(name, html_elements[known->kind]))
            known->kind--;
    }
    return known->kind;
}

static void read_raw_text(MarkupRows *markup, Slice name) {
    Slice rest = slice_skip(markup->text, markup->read);
    size_t size = size_before(rest, 0, '<');
    while (size < rest.len && !is_end_tag_of(markup, slice_skip(rest, size), name))
        size = size_before(rest, size + 1, '<');
    add_lines(markup, size, IN_RAW);
}

static void read_tag(MarkupRows *markup, Slice rest) {
    Slice name = name_of_tag(rest), tag = slice_take(rest, tag_size(rest, name));
    if (tag.data[1] == '/') {
        close_element(markup, name, MOST_LEFT_OPEN);
        add_lines(markup, tag.len, IN_TEXT);
        return;
    }
    ElementKind kind = kind_of(markup, name);
    // A new row also ends the last cell of the one before.
    if (kind == ELEMENT_ENDED_BY_SIBLING)
        close_element(markup, name, slice_is_caseless(name, "tr") ? 2 : 1);
    bool is_empty = tag.data[tag.len - 1] != '>' || tag.data[tag.len - 2] == '/';
    size_t leaf = is_empty ? 0 : leaf_size(markup, rest, name, tag.len);
    if (leaf) {
        add_line(markup, rest.data, IN_TEXT);
        markup->read += leaf;
        return;
    }
    add_lines(markup, tag.len, IN_TEXT);
    if (is_empty || kind == ELEMENT_VOID)
        return;
    VECTOR_PUSH(&markup->open, name);
    if (kind == ELEMENT_RAW)
        read_raw_text(markup, name);
}

static bool starts_declaration(Slice text) {
    return slice_at(text, 0) == '<' && ascii_is_one_of(slice_at(text, 1), "!?");
}

static size_t text_size(Slice rest) {
    size_t size = size_before(rest, 1, '<');
    while (size < rest.len && !starts_tag(slice_skip(rest, size)) &&
           !starts_declaration(slice_skip(rest, size)))
        size = size_before(rest, size + 1, '<');
    return size;
}

static void read_on(MarkupRows *markup) {
    Slice rest = slice_skip(markup->text, markup->read);
    if (starts_tag(rest))
        read_tag(markup, rest);
    else if (!starts_declaration(rest))
        add_lines(markup, text_size(rest), IN_TEXT);
    else if (slice_starts_with(rest, SLICE("<![CDATA[")))
        add_lines(markup, size_through(rest, SLICE("]]>")), IN_RAW);
    else if (slice_starts_with(rest, SLICE("<!--")))
        add_lines(markup, size_through(rest, SLICE("-->")), IN_COMMENT);
    else
        add_lines(markup, size_through(rest, SLICE(">")), IN_COMMENT);
}

// The index of the line that holds the offset.
static size_t find_line(MarkupRows *markup, size_t offset) {
    while (markup->read < markup->text.len &&
           (!markup->lines.count || markup->lines.items[markup->lines.count - 1].start <= offset))
        read_on(markup);
    if (markup->lines.count == 0)
        add_line(markup, markup->text.data, IN_TEXT);
    size_t low = 0, high = markup->lines.count;
    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        *(markup->lines.items[middle].start <= offset ? &low : &high) = middle;
    }
    return low;
}

typedef struct {
    WrapRow row;
    Slice line; // that it is a part of, without the white space around it
    Context context;
    int indent;
} PlacedRow;

static PlacedRow place_row(MarkupRows *markup, int width, size_t offset) {
    size_t index = find_line(markup, offset);
    const Line *line = &markup->lines.items[index];
    size_t end = index + 1 < markup->lines.count ? line[1].start : markup->text.len;
    Slice shown = slice_trim(slice_skip(slice_take(markup->text, end), line->start));
    size_t start = line->start;
    if (shown.len && index == 0)
        start = (size_t)(shown.data - markup->text.data);
    else if (shown.len)
        shown.len += (size_t)(shown.data - markup->text.data) - start;
    shown.data = markup->text.data + start;

    int most = width / 2 / INDENT, indent = (line->depth < most ? line->depth : most) * INDENT;
    int room = width - indent;
    int hanging = room > 2 * INDENT && cell_width(shown, room) > room ? INDENT : 0;
    if (markup->line != index)
        markup->wrap.starts.count = 0;
    markup->line = index;
    WrapRow row =
        wrap_row_at(&markup->wrap, shown, room - hanging, offset > start ? offset - start : 0);
    return (PlacedRow){{row.start ? start + row.start : line->start,
                        row.next < shown.len ? start + row.next : end, row.shown},
                       shown,
                       line->context,
                       indent + (row.start ? hanging : 0)};
}

WrapRow markup_rows_at(MarkupRows *markup, int width, size_t offset) {
    return place_row(markup, width, offset).row;
}

void markup_rows_draw(MarkupRows *markup, int width, size_t offset, Pen *pen) {
    PlacedRow placed = place_row(markup, width, offset);
    const char *at = placed.row.shown.data, *end = at + placed.row.shown.len;
    pen_skip(pen, placed.indent);
    for (Slice rest = placed.line; at < end;) {
        Role role = take_run(&rest, &placed.context);
        const char *stop = rest.data < end ? rest.data : end;
        if (stop > at) {
            match_draw_row(pen, role, markup->text, (Slice){at, (size_t)(stop - at)});
            at = stop;
        }
    }
}

MarkupRows *markup_rows_new(Slice text, TextForm form) {
    MarkupRows *markup = MEMORY_NEW(MarkupRows);
    *markup = (MarkupRows){.text = text, .is_html = form == TEXT_HTML, .wrap.by_words = true};
    return markup;
}

void markup_rows_free(MarkupRows *markup) {
    if (!markup)
        return;
    VECTOR_FREE(&markup->open);
    VECTOR_FREE(&markup->lines);
    wrap_free(&markup->wrap);
    free(markup);
}
