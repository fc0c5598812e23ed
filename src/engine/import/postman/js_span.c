#include "import/postman/js_span.h"

bool js_span_starts(JsSpan span, const char *choices) {
    return !js_span_empty(span) && js_token_in(span.at, choices);
}

// Past one token, or one pair of brackets.
static void skip(JsSpan *span) {
    span->at += span->at->to_partner + 1;
}

bool js_span_take(JsSpan *span, const char *choices) {
    bool starts = js_span_starts(*span, choices);
    if (starts)
        skip(span);
    return starts;
}

bool js_span_take_word(JsSpan *span, Slice *word) {
    if (js_span_empty(*span) || span->at->kind != JS_WORD)
        return false;
    *word = span->at++->text;
    return true;
}

bool js_span_take_all(JsSpan *span, const char *sequence) {
    const JsToken *at = span->at;
    for (Slice rest = slice_of(sequence); rest.data; at++)
        if (at == span->end || !slice_equal(at->text, slice_split(&rest, ' ')))
            return false;
    span->at = at;
    return true;
}

bool js_span_take_group(JsSpan *span, const char *bracket, JsSpan *inside) {
    const JsToken *opening = span->at;
    if (!js_span_take(span, bracket))
        return false;
    *inside = (JsSpan){opening + 1, span->at - 1};
    return true;
}

JsSpan js_span_take_item(JsSpan *span) {
    JsSpan item = *span;
    while (!js_span_empty(*span) && !js_span_starts(*span, ","))
        skip(span);
    item.end = span->at;
    js_span_take(span, ",");
    return item;
}

static bool semicolon_implied_before(const JsToken *token) {
    const JsToken *last = token - 1;
    bool complete = last->kind == JS_SYMBOL
                        ? js_token_in(last, ") ] } ++ --")
                        : !js_token_in(last, "var let const new typeof in instanceof");
    bool continues = token->kind == JS_SYMBOL ? !js_token_in(token, "++ -- !")
                                              : js_token_in(token, "in instanceof");
    return token->starts_line && complete && !continues;
}

static void skip_simple_statement(JsSpan *span) {
    while (!js_span_empty(*span) && !js_span_take(span, ";")) {
        skip(span);
        if (!js_span_empty(*span) && semicolon_implied_before(span->at))
            return;
    }
}

// Such as `else if (…)`, `function f(…)` or `label:`.
static bool take_head(JsSpan *span) {
    if (js_span_take(span, "else do try finally async"))
        return true;
    Slice name;
    if (js_span_take(span, "if for while switch catch with function")) {
        js_span_take_word(span, &name);
        js_span_take(span, "(");
        return true;
    }
    JsSpan label = *span;
    if (!js_span_take_word(&label, &name) || !js_span_take(&label, ":"))
        return false;
    *span = label;
    return true;
}

JsSpan js_span_take_statement(JsSpan *span) {
    JsSpan statement = *span;
    do {
        while (take_head(span))
            continue;
        if (js_span_take(span, "{"))
            js_span_take(span, ";");
        else
            skip_simple_statement(span);
    } while (js_span_starts(*span, "else catch finally"));
    statement.end = span->at;
    return statement;
}

bool js_span_is_function(JsSpan span, JsSpan *parameters, JsSpan *body) {
    Slice name;
    js_span_take(&span, "async");
    bool classic = js_span_take(&span, "function");
    *parameters = span;
    if (js_span_take_word(&span, &name))
        parameters->end = span.at;
    else if (!js_span_starts(span, "("))
        return false;
    js_span_take_group(&span, "(", parameters);
    if (!classic && !js_span_take(&span, "=>"))
        return false;
    *body = span;
    return js_span_take_group(&span, "{", body) ? js_span_empty(span) : !classic;
}

bool js_span_may_return(JsSpan span) {
    while (!js_span_empty(span)) {
        Slice name;
        if (js_span_starts(span, "return"))
            return true;
        if (js_span_take(&span, "function")) {
            js_span_take_word(&span, &name);
            js_span_take(&span, "(");
            js_span_take(&span, "{");
        } else if (js_span_take(&span, "=>")) {
            js_span_take(&span, "{");
        } else {
            span.at++;
        }
    }
    return false;
}

bool js_span_changes_name(JsSpan span) {
    Slice name;
    if (!js_span_take_word(&span, &name))
        return false;
    while (js_span_take(&span, "[") ||
           (js_span_take(&span, ". ?.") && js_span_take_word(&span, &name)))
        if (js_span_starts(span, "("))
            return slice_is_among(name, "sort reverse push pop shift unshift splice fill");
    return js_span_starts(span, "= += -= *= /= %= |= &= ^= &&= ||= ?\?= ++ --");
}

Slice js_span_source(JsSpan span) {
    Slice last = span.end[-1].text;
    return (Slice){span.at->text.data, (size_t)(last.data + last.len - span.at->text.data)};
}
