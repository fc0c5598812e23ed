// XML or HTML as indented, coloured rows. The rows tile the text, which is never copied or changed,
// so a search and the scrubber see what the server sent. Any text can be laid out: it may be
// malformed, or cut anywhere.
#pragma once

#include "tui/body/text_rows.h"

typedef struct MarkupRows MarkupRows;

// By its media type, or where that says nothing, by how it starts. Else TEXT_PLAIN.
TextForm markup_rows_form(TypedBody body);

// It borrows the text, and reads only as far as it is asked about.
MarkupRows *markup_rows_new(Slice text, TextForm form);
// Accepts NULL.
void markup_rows_free(MarkupRows *markup);

// As wrap_row_at.
WrapRow markup_rows_at(MarkupRows *markup, int width, size_t offset);
void markup_rows_draw(MarkupRows *markup, int width, size_t offset, Pen *pen);
