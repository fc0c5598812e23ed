// A text, scrubbed and then wrapped. Only as much of it is scrubbed as has been looked at, and rows
// are found from anywhere in it, in either direction.
#pragma once

#include "base/vector.h"
#include "tui/body/rows.h"

// A row also ends at each multiple of this that no line break precedes within as many bytes. So a
// row is found without reading the whole of a huge line.
enum { WRAP_BLOCK = 32 << 10 };
// What follows an offset by more than this has no bearing on its row.
enum { WRAP_REACH = 3 * WRAP_BLOCK };

// The rows around the last one asked for. A zeroed one is empty.
typedef struct {
    bool by_words; // a row ends after a space, unless that wastes half of it
    int width;
    VECTOR(size_t) starts; // and lastly, where those rows end
} Wrap;

typedef struct {
    size_t start, next; // `next` is the text's length after the last row
    Slice shown;        // without its line break
} WrapRow;

// The row that holds an offset, or the last one. A «secret» marker is not split if a row can hold
// it, and a character that is wider than a row has one of its own.
WrapRow wrap_row_at(Wrap *wrap, Slice text, int width, size_t offset);
// Empties it, as it must be for another text.
void wrap_free(Wrap *wrap);

typedef enum {
    TEXT_PLAIN,
    TEXT_SCALAR, // of JSON: a string is shown as the lines that it stands for
    TEXT_XML,
    TEXT_HTML,
} TextForm;

// It borrows the body and the settings. Markup has its own roles.
Rows *text_rows_new(const ViewSettings *settings, TypedBody body, TextForm form, Role role);
// Has another thread scrub and lay out the whole of a large text, so that its end is ready before a
// key asks for it. It does nothing for other kinds of rows, or a second time.
void text_rows_read_ahead(Rows *rows);
