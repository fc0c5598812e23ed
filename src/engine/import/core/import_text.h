// Templates inside literal text, and the `env` variables that they read. A template stands in a
// text as a mark: lower-case letters and digits that are drawn at random, so that no input holds
// them. A text can therefore be joined, split, percent-encoded or parsed as JSON like any other
// bytes, and nothing needs escaping.
#pragma once

#include "import/core/import_plan.h"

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

// Its name is made of the words of `title`, and is unique. One with an absent value is read from
// the environment. It also becomes a secret if its name, or a place that reads it, says so.
ImportVariable *import_env_add(ImportPlan *plan, Slice title, Value value);
// One that a run must be given, since the source has no value for it. The words say what to give.
__attribute__((format(printf, 3, 4))) ImportVariable *
import_env_missing(ImportPlan *plan, Slice title, const char *format, ...);
// Makes it a secretRef, to a variable named after it, and so keeps its value out of the plan.
void import_env_hide(ImportPlan *plan, ImportVariable *variable);
// A secretRef to the environment's variable of exactly this name; the same one on each call.
ImportVariable *import_env_external(ImportPlan *plan, Slice name);

// The next variable that an expression reads, taken off its front. NULL at the end.
ImportVariable *import_env_next_read(const ImportPlan *plan, Slice *expression);
// The text with the value of each variable in place of its template, as far as they are known.
Slice import_env_expand(ImportPlan *plan, Slice text);
// Whether each of the text's templates is just a variable, and so may stand in `defaults`.
bool import_env_is_all_read(const ImportPlan *plan, Slice text);
// The variable that an expression such as `env.token` is; NULL for any other expression.
const ImportVariable *import_env_find(const ImportPlan *plan, Slice expression);
