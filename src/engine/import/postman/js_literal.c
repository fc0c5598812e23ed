#include "import/postman/js_literal.h"

#include "import/postman/js_expression.h"
#include "value/number.h"

static Slice inside_quotes(Slice text) {
    return (Slice){text.data + 1, text.len - 2};
}

static JsTerm string(Arena *arena, Slice inside) {
    Slice text;
    return js_token_unescape(inside, arena, &text) ? js_term_string(arena, text) : UNTRANSLATED;
}

// It ends at the first backtick, so what it holds has no template string of its own.
static JsTerm template_string(ScriptScope *scope, Slice rest) {
    Arena *arena = scope->arena;
    JsTerm sum = js_term_string(arena, SLICE(""));
    if (slice_contains(rest, SLICE("\\$")))
        return UNTRANSLATED;
    for (size_t at; (at = slice_find(rest, SLICE("${"))) != SLICE_NOT_FOUND;) {
        sum = js_term_add(arena, sum, string(arena, slice_take(rest, at)));
        rest = slice_skip(rest, at + 2);
        JsSpan code;
        if (!js_token_scan(slice_split(&rest, '}'), arena, &code) || !rest.data)
            return UNTRANSLATED;
        sum = js_term_add(arena, sum, js_expression(scope, code));
    }
    return js_term_add(arena, sum, string(arena, rest));
}

static JsTerm regex(Arena *arena, Slice text) {
    const char *slash = memrchr(text.data, '/', text.len);
    Slice pattern = {text.data + 1, (size_t)(slash - text.data) - 1};
    Slice flags = slice_skip(text, pattern.len + 2);
    if (slice_is_among(flags, "i gi ig m s"))
        pattern = arena_format(arena, "(?%c)%.*s", flags.len > 1 ? 'i' : flags.data[0],
                               SLICE_ARG(pattern));
    else if (flags.len && !slice_is_among(flags, "g u"))
        return UNTRANSLATED;
    Slice quoted = slice_contains(pattern, SLICE("'"))
                       ? js_term_string(arena, pattern).text
                       : arena_format(arena, "'%.*s'", SLICE_ARG(pattern));
    return (JsTerm){TERM_REGEX, .text = quoted};
}

static JsTerm member(ScriptScope *scope, JsSpan item) {
    Slice word;
    JsTerm key = js_span_take_word(&item, &word) ? js_term_string(scope->arena, word)
                                                 : js_literal_take(scope, &item);
    if (!js_term_is_literal(key, TERM_STRING) || !js_span_take(&item, ":"))
        return UNTRANSLATED;
    return js_term_build(scope->arena, TERM_ANY, BINDS_AS_NAME, "#1: #2", key,
                         js_expression(scope, item));
}

static JsTerm collection(ScriptScope *scope, TermType type, JsSpan items) {
    JsTerm all = js_term_name(TERM_ANY, 0, "");
    while (!js_span_empty(items) && all.type) {
        JsSpan item = js_span_take_item(&items);
        all = js_term_build(scope->arena, TERM_ANY, BINDS_AS_NAME, all.text.len ? "#1, #2" : "#2",
                            all,
                            type == TERM_LIST ? js_expression(scope, item) : member(scope, item));
    }
    return js_term_build(scope->arena, type, BINDS_AS_NAME, type == TERM_LIST ? "[#1]" : "{#1}",
                         all, js_term_name(TERM_ANY, 0, ""));
}

JsTerm js_literal_take(ScriptScope *scope, JsSpan *span) {
    JsSpan inside;
    if (js_span_take_group(span, "[", &inside))
        return collection(scope, TERM_LIST, inside);
    if (js_span_take_group(span, "{", &inside))
        return collection(scope, TERM_OBJECT, inside);
    if (js_span_empty(*span) || span->at->kind == JS_SYMBOL || span->at->kind == JS_WORD)
        return UNTRANSLATED;
    const JsToken *token = span->at++;
    Slice text = token->text;
    if (token->kind == JS_NUMBER)
        return number_scan(text) == text.len ? js_term_number(text) : UNTRANSLATED;
    if (token->kind == JS_REGEX)
        return regex(scope->arena, text);
    return text.data[0] == '`' ? template_string(scope, inside_quotes(text))
                               : string(scope->arena, inside_quotes(text));
}
