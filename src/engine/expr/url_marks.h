// What the values that were put into a text would do to it as a URL. Only whoever joins the text
// can tell "/orders/" + "" from "/orders/", so the string carries this to wherever it is requested.
#pragma once

#include "expr/expr.h"

// The worst comes last. Those before URL_FAULT_DOT_SEGMENT do no harm to a GET or a HEAD.
typedef enum {
    URL_FAULT_NONE,
    URL_FAULT_EMPTY_FILTER,
    URL_FAULT_DOTS_IN_PATH, // of a value that is a whole URL or path
    URL_FAULT_FRAGMENT,
    URL_FAULT_DOT_SEGMENT,
    URL_FAULT_EMPTY_SEGMENT,
} UrlFault;

// As in Value.url_marks. Zero for a text that was not joined.
typedef uint8_t UrlMarks;

// Longer text is seldom a URL, and is not worth reading at every +.
enum { URL_MARKS_MAX_TEXT = 16 << 10 };

typedef enum { URL_PIECE_LITERAL, URL_PIECE_VALUE, URL_PIECE_RAW } UrlPieceKind;

typedef struct {
    UrlPieceKind kind;
    size_t len;
    UrlMarks marks; // its own
} UrlPiece;

// What the value of this node is to the text that it joins.
UrlPiece url_marks_piece(const struct Node *node, Value value);

// The marks of `text`, which ends in `piece`, from those of what is before the piece.
UrlMarks url_marks_append(UrlMarks before, Slice text, UrlPiece piece);

// The marks of `text`, which the + of this node made of `left` and `right`.
UrlMarks url_marks_join(const struct Node *plus, Value left, Value right, Slice text);

// `part`, which was cut from the text `whole`, with the fault of that text if it may still hold it.
Value url_marks_cut(Value whole, Value part);

// The worst so far, and the worst if the text ends here.
UrlFault url_marks_fault(UrlMarks marks);
UrlFault url_marks_final_fault(UrlMarks marks, Slice text);
