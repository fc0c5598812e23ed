#include "import/postman/js_expression.h"

#include "import/postman/js_literal.h"

Arguments js_expression_arguments(ScriptScope *scope, JsSpan span) {
    Arguments arguments = {0};
    for (; !js_span_empty(span); arguments.count++) {
        JsSpan item = js_span_take_item(&span);
        if (arguments.count < SANDBOX_MAX_ARGUMENTS)
            arguments.items[arguments.count] = js_expression(scope, item);
    }
    return arguments;
}

static JsTerm take_primary(ScriptScope *scope, JsSpan *span) {
    JsSpan inside;
    Slice name;
    if (js_span_take_all(span, "new Date ( ) . getTime ( )"))
        return sandbox_call(scope, sandbox_global(SLICE("Date")), SLICE("now"), (Arguments){0});
    if (js_span_take_all(span, "new Date ( ) . toISOString ( )"))
        return store_read(scope->store, SLICE("$isoTimestamp"));
    if (js_span_take_group(span, "(", &inside))
        return js_expression(scope, inside);
    if (!js_span_take_word(span, &name))
        return js_literal_take(scope, span);
    const JsTerm *local = script_scope_find(scope, name);
    return local ? *local : sandbox_global(name);
}

static JsTerm take_access(ScriptScope *scope, JsSpan *span) {
    JsTerm term = take_primary(scope, span);
    while (term.type && js_span_starts(*span, ". ?. [ (")) {
        JsSpan inside;
        Slice name = {0};
        if (term.owner && !js_span_starts(*span, "?."))
            script_scope_demand(scope, term);
        if (js_span_take(span, ". ?.") && !js_span_take_word(span, &name))
            return UNTRANSLATED;
        if (js_span_take_group(span, "(", &inside))
            term = sandbox_call(scope, term, name, js_expression_arguments(scope, inside));
        else if (name.len)
            term = sandbox_property(scope->arena, term, name);
        else if (js_span_take_group(span, "[", &inside))
            term = script_scope_member(scope, term, js_expression(scope, inside));
    }
    return term;
}

static JsTerm take_unary(ScriptScope *scope, JsSpan *span) {
    if (js_span_take(span, "-")) {
        JsTerm term = take_access(scope, span);
        return js_term_build(scope->arena, TERM_NUMBER, BINDS_AS_SUM, "-$1", term, term);
    }
    size_t negations = 0;
    while (js_span_take(span, "!"))
        negations++;
    JsTerm term = take_access(scope, span);
    while (negations-- && term.type)
        term = js_term_not(scope->arena, term);
    return term;
}

static JsTerm loosely_equal(Arena *arena, JsTerm left, JsTerm right) {
    if (right.type == TERM_UNDEFINED)
        right = sandbox_global(SLICE("null"));
    return right.type == TERM_NULL ? js_term_compare(arena, left, "==", right)
                                   : js_term_identical(arena, left, right);
}

static JsTerm combine(Arena *arena, JsTerm left, Slice sign, JsTerm right) {
    const char *text = arena_copy(arena, sign).data;
    if (slice_is(sign, "||"))
        return left.type == TERM_BOOLEAN && right.type == TERM_BOOLEAN
                   ? js_term_build(arena, TERM_BOOLEAN, BINDS_AS_LOGIC, "$1 or $2", left, right)
                   : UNTRANSLATED;
    if (slice_is(sign, "&&"))
        return right.type == TERM_BOOLEAN ? js_term_and(arena, left, right) : UNTRANSLATED;
    if (slice_is_among(sign, "=== !== == !=")) {
        JsTerm equal = (sign.len == 3 ? js_term_identical : loosely_equal)(arena, left, right);
        return text[0] == '!' ? js_term_not(arena, equal) : equal;
    }
    if (slice_is_among(sign, "< <= > >="))
        return js_term_compare(arena, left, text, right);
    if (slice_is(sign, "+"))
        return js_term_add(arena, left, right);
    return js_term_build(arena, TERM_NUMBER, BINDS_AS_SUM,
                         arena_format(arena, "$1 %s $2", text).data, left, right);
}

static JsTerm take_binary(ScriptScope *scope, JsSpan *span, size_t level) {
    static const char *const levels[] = {"||", "&&", "=== !== == !=", "< <= > >=", "+ -", "* / %"};
    if (level == COUNT_OF(levels))
        return take_unary(scope, span);
    JsTerm term = take_binary(scope, span, level + 1);
    while (term.type && js_span_take(span, levels[level])) {
        Slice sign = span->at[-1].text;
        term = combine(scope->arena, term, sign, take_binary(scope, span, level + 1));
    }
    return term;
}

JsTerm js_expression(ScriptScope *scope, JsSpan span) {
    JsTerm term = take_binary(scope, &span, 0);
    return js_span_empty(span) ? term : UNTRANSLATED;
}
