#include "tui/term/cell.h"

#include "base/text.h"
#include "value/json_string.h"

#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <unistr.h>

static bool has_unicode;

// The symbols of the wording that the explorer shares with the text output.
static const struct {
    ucs4_t character;
    const char *ascii;
} stand_ins[] = {{0xab, "<"}, {0xbb, ">"}, {0x203a, ">"}, {0x2026, "..."}, {0xd7, "x"}};

void cell_use_locale(void) {
    setlocale(LC_CTYPE, "");
    has_unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool cell_has_unicode(void) {
    return has_unicode;
}

static Cell spell(Slice ascii, size_t size, bool is_escape) {
    Cell cell = {
        .size = size, .width = (int)ascii.len, .is_escape = is_escape, .count = (int)ascii.len};
    for (size_t i = 0; i < ascii.len; i++)
        cell.shown[i] = (unsigned char)ascii.data[i];
    return cell;
}

Cell cell_first(Slice text) {
    if (text.data[0] >= ' ' && text.data[0] <= '~')
        return spell(slice_take(text, 1), 1, false);
    char escape[TEXT_MAX_ESCAPE];
    TextCharacter first = text_first_character(text, escape);
    if (first.escape_len)
        return spell((Slice){escape, first.escape_len}, first.size, true);
    int width = has_unicode ? wcwidth((wchar_t)first.code) : -1;
    if (width >= 0)
        return (Cell){
            .size = first.size, .width = width, .count = 1, .shown = {(wchar_t)first.code}};
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (stand_ins[i].character == first.code)
            return spell(slice_of(stand_ins[i].ascii), first.size, false);
    int len =
        snprintf(escape, sizeof escape, first.code > 0xffff ? "\\U%08x" : "\\u%04x", first.code);
    return spell((Slice){escape, (size_t)len}, first.size, true);
}

int cell_width(Slice text, int max) {
    int width = 0;
    while (text.len && width <= max) {
        Cell cell = cell_first(text);
        width += cell.width;
        text = slice_skip(text, cell.size);
    }
    return width;
}

Slice cell_fit(Slice text, int width) {
    size_t size = 0;
    while (size < text.len) {
        Cell cell = cell_first(slice_skip(text, size));
        width -= cell.width;
        if (width < 0)
            break;
        size += cell.size;
    }
    return slice_take(text, size);
}

Slice cell_wrap_words(Slice *rest, int width) {
    Slice line = cell_fit(*rest, width);
    const char *space = line.len < rest->len ? memrchr(line.data, ' ', line.len + 1) : NULL;
    if (space && space > line.data)
        line.len = (size_t)(space - line.data);
    else if (line.len == 0)
        line.len = cell_first(*rest).size;
    *rest = slice_skip(*rest, line.len + (space == line.data + line.len));
    return line;
}

static bool has_capital(Slice query) {
    for (size_t i = 0; i < query.len; i++)
        if (ascii_is_upper(query.data[i]))
            return true;
    return false;
}

static bool is_match(Slice candidate, Slice query) {
    return has_capital(query) ? slice_equal(candidate, query)
                              : slice_equal_caseless(candidate, query);
}

size_t search_find(Slice text, Slice query) {
    if (query.len == 0)
        return SLICE_NOT_FOUND;
    // Setting this bit folds the case of a letter, and only widens the test for any other byte.
    enum { LOWER = 0x20 };
    const signed char first = (signed char)(query.data[0] | LOWER),
                      last = (signed char)(query.data[query.len - 1] | LOWER);
    for (size_t at = 0; at + query.len <= text.len; at++) {
        while (at + query.len + sizeof(JsonBytes) <= text.len) {
            const size_t passed =
                json_bytes_first(((json_bytes_at(text.data + at) | LOWER) == first) &
                                 ((json_bytes_at(text.data + at + query.len - 1) | LOWER) == last));
            at += passed;
            if (passed < sizeof(JsonBytes))
                break;
        }
        if ((signed char)(text.data[at] | LOWER) == first &&
            (signed char)(text.data[at + query.len - 1] | LOWER) == last &&
            is_match((Slice){text.data + at, query.len}, query))
            return at;
    }
    return SLICE_NOT_FOUND;
}
