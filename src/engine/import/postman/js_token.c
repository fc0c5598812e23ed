#include "import/postman/js_token.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/vector.h"
#include "value/json_string.h"

enum { JS_MAX_DEPTH = 64 };

typedef struct {
    VECTOR(JsToken) tokens;
    size_t open[JS_MAX_DEPTH], depth;
} Scan;

bool js_token_in(const JsToken *token, const char *choices) {
    return slice_is_among(token->text, choices);
}

static bool is_word_byte(char c) {
    return ascii_is_alnum(c) || c == '_' || c == '$' || (unsigned char)c > 127;
}

static size_t word_end(Slice text, size_t at) {
    while (at < text.len && is_word_byte(text.data[at]))
        at++;
    return at;
}

// Of a string or a regular expression; 0 if it does not end.
static size_t quoted_length(Slice text) {
    char quote = text.data[0];
    bool in_class = false;
    for (size_t at = 1; at < text.len; at++) {
        char c = text.data[at];
        if (c == '\\')
            at++;
        else if (c == '\n' && quote != '`')
            return 0;
        else if (quote == '/' && (c == '[' || c == ']'))
            in_class = c == '[';
        else if (c == quote && !in_class)
            return quote == '/' ? word_end(text, at + 1) : at + 1;
    }
    return 0;
}

static size_t symbol_length(Slice text) {
    for (size_t len = 3; len > 1; len--)
        if (len <= text.len && slice_is_among(slice_take(text, len),
                                              "=== !== ... &&= ||= ?\?= == != <= >= => && || ?? ?. "
                                              "++ -- += -= *= /= %= |= &= ^= ** << >>"))
            return len;
    return 1;
}

// A slash divides after an operand, and starts a regular expression anywhere else.
static bool expects_operand(const Scan *scan) {
    if (!scan->tokens.count)
        return true;
    const JsToken *last = &scan->tokens.items[scan->tokens.count - 1];
    return last->kind == JS_SYMBOL ? !js_token_in(last, ") ] ++ --")
                                   : js_token_in(last, "return typeof case");
}

static JsToken first_token(const Scan *scan, Slice text) {
    char c = text.data[0];
    size_t end = word_end(text, 0);
    if (ascii_is_digit(c) && slice_at(text, end) == '.')
        end = word_end(text, end + 1);
    if (end)
        return (JsToken){ascii_is_digit(c) ? JS_NUMBER : JS_WORD, .text = slice_take(text, end)};
    if (c == '"' || c == '\'' || c == '`')
        return (JsToken){.kind = JS_STRING, .text = slice_take(text, quoted_length(text))};
    if (c == '/' && expects_operand(scan))
        return (JsToken){.kind = JS_REGEX, .text = slice_take(text, quoted_length(text))};
    return (JsToken){.kind = JS_SYMBOL, .text = slice_take(text, symbol_length(text))};
}

size_t js_token_comment_length(Slice text) {
    if (slice_starts_with(text, SLICE("//")))
        return slice_split(&text, '\n').len;
    if (!slice_starts_with(text, SLICE("/*")))
        return 0;
    size_t inside = slice_find(slice_skip(text, 2), SLICE("*/"));
    return inside == SLICE_NOT_FOUND ? inside : inside + 4;
}

static bool pair_bracket(Scan *scan, const JsToken *token) {
    if (js_token_in(token, "( [ {")) {
        if (scan->depth == JS_MAX_DEPTH)
            return false;
        scan->open[scan->depth++] = scan->tokens.count;
    } else if (js_token_in(token, ") ] }")) {
        if (!scan->depth)
            return false;
        size_t opening = scan->open[--scan->depth];
        JsToken *partner = &scan->tokens.items[opening];
        partner->to_partner = scan->tokens.count - opening;
        return strchr("()[]{}", partner->text.data[0])[1] == token->text.data[0];
    }
    return true;
}

static bool scan_all(Scan *scan, Slice rest) {
    bool starts_line = true;
    while (rest.len) {
        size_t gap = ascii_is_space(rest.data[0]) ? 1 : js_token_comment_length(rest);
        if (gap == SLICE_NOT_FOUND)
            return false;
        if (gap) {
            starts_line |= slice_contains(slice_take(rest, gap), SLICE("\n"));
            rest = slice_skip(rest, gap);
            continue;
        }
        JsToken token = first_token(scan, rest);
        token.starts_line = starts_line;
        if (!token.text.len || !pair_bracket(scan, &token))
            return false;
        VECTOR_PUSH(&scan->tokens, token);
        rest = slice_skip(rest, token.text.len);
        starts_line = false;
    }
    return scan->depth == 0;
}

bool js_token_scan(Slice source, Arena *arena, JsSpan *tokens) {
    Scan scan = {0};
    bool scanned = scan_all(&scan, source);
    const JsToken *kept = ARENA_COPY_ARRAY(arena, scan.tokens.items, scan.tokens.count);
    *tokens = (JsSpan){kept, kept + scan.tokens.count};
    VECTOR_FREE(&scan.tokens);
    return scanned;
}

// The length of the escape that starts the text; 0 for the numbered ones that JSON lacks.
static size_t write_escape(Buffer *out, Slice text) {
    uint32_t character;
    size_t len = json_string_read_escape(text, &character);
    if (len) {
        text_write_character(out, character);
        return len;
    }
    if (text.len < 2 || strchr("0123456789xuv\r\n", text.data[1]))
        return 0;
    buffer_append_byte(out, text.data[1]);
    return 2;
}

bool js_token_unescape(Slice inside, Arena *arena, Slice *text) {
    Buffer out = {0};
    size_t len = 1;
    for (; inside.len && len; inside = slice_skip(inside, len)) {
        len = 1;
        if (inside.data[0] == '\\')
            len = write_escape(&out, inside);
        else
            buffer_append_byte(&out, inside.data[0]);
    }
    *text = buffer_finish(&out, arena);
    return len && text_is_utf8(*text);
}

// Reading a run of JavaScript tokens from its front. A function that takes something moves the
// span past it, and leaves the span as it was if it returns false.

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
