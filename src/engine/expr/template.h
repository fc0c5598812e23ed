// Text with {{ expressions }} in it. What an expression yields is never rendered again.
#pragma once

#include "expr/url_marks.h"

typedef struct {
    Slice literal;
    const Expr *expr; // follows the literal; NULL in a last part that has none
} TemplatePart;

typedef struct {
    const TemplatePart *parts;
    size_t part_count;
} Template;

typedef struct {
    const Slice *items;
    size_t count;
} Texts;

typedef struct {
    Slice text;
    UrlFault fault;
    const Expr *culprit; // NULL where the fault is in literal text
} TemplateUrl;

// Lives in the compiler's arena. NULL on a fault, with its column in `source`.
const Template *template_compile(ExprCompiler *compiler, Slice source, Slice directory,
                                 Error *error);

// Whether it holds no expression, and then its text.
bool template_is_literal(const Template *template, Slice *text);
// Appends it as it is written, with its expressions in braces.
void template_write(Buffer *out, const Template *template);
// Whether it is exactly one call of raw().
bool template_is_raw(const Template *template);

// Results borrow from the template, the scope and the arena. Nil or an absent value in text fails.
bool template_text(const Template *template, const Evaluation *evaluation, Slice *text,
                   Error *error);
// As text, but an expression after a literal / of the path or a literal ? is percent-encoded as
// one component, unless it is a call of raw().
bool template_url(const Template *template, const Evaluation *evaluation, TemplateUrl *url,
                  Error *error);
// The values of a header or a field: one text, or one for each element where the template is
// exactly one expression and that yields a list. No text has NULL for its data.
bool template_texts(const Template *template, const Evaluation *evaluation, Texts *texts,
                    Error *error);
// A template that is exactly one expression takes that value's type; any other is a string.
bool template_value(const Template *template, const Evaluation *evaluation, Value *value,
                    Error *error);
