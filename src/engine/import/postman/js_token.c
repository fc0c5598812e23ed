#include "import/postman/js_token.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/vector.h"
#include "value/json_string.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { JS_MAX_DEPTH = 64 };

// A group for each JsKind.
static const char token_pattern[] =
    "(?s)(\\s++|//[^\n]*+|/\\*.*?\\*/)|(\\d\\w*+(?:\\.\\w*+)?)|([\\w$\\x80-\\xff]++)"
    "|(\"(?:[^\"\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\n]++|\\\\.)*+'|`(?:[^`\\\\]++|\\\\.)*+`)"
    "|(/(?!\\*)(?:[^/[\\\\\n]++|\\\\.|\\[(?:[^]\\\\\n]++|\\\\.)*+])++/\\w*+)"
    "|([=!]==|\\.{3}|=>|\\?\\.|\\+\\+|--|(?:&&|\\|\\||\\?\\?|\\*\\*|<<|>>|[-+*%|&^=!<>]|/(?!\\*))=?"
    "|[^\"'`/])";

static bool is_among(const JsToken *token, const char *choices) {
    return slice_is_among(token->text, choices);
}

static bool ends_operand(const JsToken *token) {
    return token->kind == JS_SYMBOL
               ? is_among(token, ") ] } ++ --")
               : !is_among(token, "var let const new typeof in instanceof return case");
}

bool js_token_scan(Slice source, Arena *arena, JsSpan *span) {
    pcre2_code *pattern = pcre2_compile((PCRE2_SPTR)token_pattern, PCRE2_ZERO_TERMINATED,
                                        PCRE2_ANCHORED, &(int){0}, &(size_t){0}, NULL);
    pcre2_match_data *match = pcre2_match_data_create(JS_SYMBOL + 2, NULL);
    VECTOR(JsToken) tokens = {0};
    size_t open[JS_MAX_DEPTH], depth = 0;
    for (JsToken token = {.starts_line = true}; source.len;) {
        int groups = pcre2_match(pattern, (PCRE2_SPTR)source.data, source.len, 0, 0, match, NULL);
        if (groups < 2 || depth == JS_MAX_DEPTH)
            break;
        token.kind = (JsKind)(groups - 2);
        token.text = slice_take(source, pcre2_get_ovector_pointer(match)[1]);
        // After an operand, a slash divides.
        if (token.kind == JS_REGEX && tokens.count && ends_operand(&tokens.items[tokens.count - 1]))
            token = (JsToken){JS_SYMBOL, .text = slice_take(source, 1 + (source.data[1] == '='))};
        if (is_among(&token, ") ] }")) {
            JsToken *partner = depth ? &tokens.items[open[--depth]] : NULL;
            if (!partner || strchr("()[]{}", *partner->text.data)[1] != *source.data)
                break;
            partner->to_partner = tokens.count - open[depth];
        } else if (is_among(&token, "( [ {")) {
            open[depth++] = tokens.count;
        }
        if (token.kind)
            VECTOR_PUSH(&tokens, token);
        token.starts_line =
            !token.kind && (token.starts_line || slice_contains(token.text, SLICE("\n")));
        source = slice_skip(source, token.text.len);
    }
    span->at = ARENA_COPY_ARRAY(arena, tokens.items, tokens.count);
    span->end = tokens.count ? span->at + tokens.count : span->at;
    VECTOR_FREE(&tokens);
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    return !source.len && !depth;
}

bool js_token_unescape(Slice inside, Arena *arena, Slice *text) {
    Buffer out = {0};
    while (inside.len) {
        uint32_t character;
        size_t len = inside.data[0] == '\\' ? json_string_read_escape(inside, &character) : 0;
        if (len)
            text_write_character(&out, character);
        else if (inside.data[0] == '\\' && strchr("0123456789xuv\r\n", slice_at(inside, 1)))
            break;
        else
            buffer_append_byte(&out, inside.data[(len = 1 + (inside.data[0] == '\\')) - 1]);
        inside = slice_skip(inside, len);
    }
    *text = buffer_finish(&out, arena);
    return !inside.len && text_is_utf8(*text);
}

bool js_span_starts(JsSpan span, const char *choices) {
    return !js_span_empty(span) && is_among(span.at, choices);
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

bool js_span_match(JsSpan *span, const char *sequence, JsSpan *inside) {
    JsSpan rest = *span;
    for (Slice items = slice_of(sequence); items.data && !slice_is(items, "$"); skip(&rest)) {
        if (js_span_empty(rest) || !slice_equal(rest.at->text, slice_split(&items, ' ')))
            return false;
        if (rest.at->to_partner)
            *inside = (JsSpan){rest.at + 1, rest.at + rest.at->to_partner};
    }
    bool is_match = !strchr(sequence, '$') || js_span_empty(rest);
    *span = is_match ? rest : *span;
    return is_match;
}

JsSpan js_span_take_until(JsSpan *span, const char *choices) {
    JsSpan part = {span->at, span->at};
    for (; !js_span_empty(*span) && !js_span_take(span, choices); part.end = span->at)
        skip(span);
    return part;
}

static bool is_semicolon_implied(const JsToken *token) {
    bool continues =
        token->kind == JS_SYMBOL ? !is_among(token, "++ -- !") : is_among(token, "in instanceof");
    return token->starts_line && !continues &&
           (ends_operand(token - 1) || is_among(token - 1, "return"));
}

// Such as `else if (…)`, `function f(…)` or `label:`.
static bool take_head(JsSpan *span) {
    Slice name;
    if (js_span_take(span, "if for while switch catch with function")) {
        js_span_take_word(span, &name);
        js_span_take(span, "(");
        return true;
    }
    bool is_label =
        span->end - span->at > 1 && is_among(span->at + 1, ":") && !span->at->to_partner;
    span->at += is_label ? 2 : 0;
    return is_label || js_span_take(span, "else do try finally async");
}

JsSpan js_span_take_statement(JsSpan *span) {
    const JsToken *first = span->at;
    do {
        while (take_head(span))
            continue;
        bool has_ended = js_span_take(span, "{");
        while (!js_span_take(span, ";") && !has_ended && !js_span_empty(*span)) {
            skip(span);
            has_ended = !js_span_empty(*span) && is_semicolon_implied(span->at);
        }
    } while (js_span_starts(*span, "else catch finally"));
    return (JsSpan){first, span->at};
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
    js_span_match(&span, "(", parameters);
    if (!classic && !js_span_take(&span, "=>"))
        return false;
    *body = span;
    return js_span_match(&span, "{", body) ? js_span_empty(span) : !classic;
}

bool js_span_may_return(JsSpan span) {
    while (!js_span_empty(span) && !js_span_starts(span, "return")) {
        if (js_span_take(&span, "function"))
            js_span_take_until(&span, "{");
        else if (!js_span_match(&span, "=> {", &(JsSpan){0}))
            span.at++;
    }
    return !js_span_empty(span);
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
