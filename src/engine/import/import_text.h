// Templates inside literal text. A template stands in a text as a mark: lower-case letters and
// digits that are drawn at random, so that no input holds them. A text can therefore be joined,
// split, percent-encoded or parsed as JSON like any other bytes, and nothing needs escaping.
#pragma once

#include "import/import_plan.h"

typedef struct {
    Slice literal;
    Slice expression; // of the template that follows it; empty at the end of the text
} ImportPiece;

// The mark for {{ expression }}. Equal expressions get equal marks.
Slice import_text_template(ImportPlan *plan, Slice expression);
// Takes the next piece off the front.
ImportPiece import_text_next(const ImportPlan *plan, Slice *rest);
bool import_text_is_literal(const ImportPlan *plan, Slice text);
// The expression of a text that is one template and nothing else; otherwise empty.
Slice import_text_sole_expression(const ImportPlan *plan, Slice text);

// Passes each template through a function, such as "raw".
Slice import_text_wrap(ImportPlan *plan, Slice text, const char *function);
// The same with raw, for those of a URL that vero would otherwise percent-encode.
Slice import_text_raw_url(ImportPlan *plan, Slice url);
Slice import_text_join(ImportPlan *plan, Slice first, Slice second);

typedef enum { TEXT_IN_VALUE, TEXT_IN_URL, TEXT_IN_COMMENT } TextPlace;

// As a plan spells it. Outside a comment that is valid UTF-8 which renders to the text's bytes.
void import_text_write(Buffer *out, const ImportPlan *plan, Slice text, TextPlace place);
