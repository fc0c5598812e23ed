#include "import/postman/js_expression.h"

#include "value/number.h"

#include <stdlib.h>

// The names that a script can see: its own, and Postman's variables.

// NULL for a name that the script has not defined.
static const JsTerm *script_scope_find(const ScriptScope *scope, Slice name) {
    const TableSlot *slot = table_find(&scope->locals, name);
    return slot ? slot->constant : NULL;
}

void script_scope_assign(ScriptScope *scope, Slice name, JsTerm term) {
    table_find_or_add(&scope->locals, name)->constant =
        arena_duplicate(scope->arena, &term, sizeof term);
}

void script_scope_declare(ScriptScope *scope, Slice name, JsTerm term) {
    TableSlot *slot = table_find_or_add(&scope->locals, name);
    VECTOR_PUSH(&scope->shadows, (Shadow){slot, slot->constant});
    script_scope_assign(scope, name, term);
}

void script_scope_leave(ScriptScope *scope, size_t mark) {
    while (scope->shadows.count > mark) {
        Shadow shadow = scope->shadows.items[--scope->shadows.count];
        shadow.slot->constant = shadow.hidden;
    }
}

// The script throws unless this part of the response is there. Returns it.
static JsTerm script_scope_demand(ScriptScope *scope, JsTerm term) {
    JsTerm check = js_term_compare(scope->arena, term, "!=", js_term_name(TERM_NULL, 0, "nil"));
    if (term.reads & READS_RESPONSE)
        VECTOR_PUSH(&scope->assumptions, (Assumption){check, term.text});
    return term;
}

JsTerm script_scope_member(ScriptScope *scope, JsTerm owner, JsTerm key) {
    JsTerm member = js_term_member(scope->arena, owner, key);
    // Of the numbers with a minus in them, js_term_member takes only a list's last index.
    bool is_known =
        key.literal.data || (key.type == TERM_NUMBER && slice_contains(key.text, SLICE("-")));
    if (member.type && !is_known && (key.type == TERM_ANY || key.type == TERM_NUMBER))
        VECTOR_PUSH(
            &scope->assumptions,
            (Assumption){.check = js_term_build(scope->arena, TERM_BOOLEAN, BINDS_AS_COMPARISON,
                                                "not ($1 is number and $1 < 0)", key, key)});
    return member;
}

void script_scope_free(ScriptScope *scope) {
    VECTOR_FREE(&scope->assumptions);
    table_free(&scope->locals);
    VECTOR_FREE(&scope->shadows);
}

// What JavaScript and Postman give a script: globals, properties and functions.

JsTerm sandbox_global(Slice name) {
    if (slice_is_among(name, "true false"))
        return (JsTerm){TERM_BOOLEAN, .text = name};
    if (slice_is(name, "null"))
        return js_term_name(TERM_NULL, 0, "nil");
    if (slice_is(name, "undefined"))
        return (JsTerm){.type = TERM_UNDEFINED};
    if (slice_is(name, "responseBody"))
        return js_term_text();
    if (slice_is(name, "responseTime"))
        return js_term_milliseconds();
    return (JsTerm){TERM_SANDBOX, .text = name};
}

static Slice dotted(Arena *arena, JsTerm owner, Slice name) {
    return name.len ? arena_format(arena, "%.*s.%.*s", SLICE_ARG(owner.text), SLICE_ARG(name))
                    : owner.text;
}

static JsTerm sandbox_name(Slice path) {
    enum { LONGEST_NAME = 64 };
    if (slice_is_among(path, "pm.response.code responseCode.code"))
        return js_term_status();
    if (slice_is_among(path, "pm.response.status responseCode.name"))
        return (JsTerm){TERM_REASON, .reads = READS_RESPONSE};
    if (slice_is(path, "pm.response.responseTime"))
        return js_term_milliseconds();
    return path.len > LONGEST_NAME ? UNTRANSLATED : (JsTerm){TERM_SANDBOX, .text = path};
}

JsTerm sandbox_property(Arena *arena, JsTerm owner, Slice name) {
    if (owner.type == TERM_SANDBOX)
        return sandbox_name(dotted(arena, owner, name));
    if (slice_is(name, "length"))
        return js_term_length(arena, owner);
    return js_term_member(arena, owner, js_term_string(arena, name));
}

typedef struct {
    const char *names;
    size_t arity;
    TermType type;
    Binding binding;
    const char *shape;
} Translation;

// $1 is the owner, and $2 the argument.
static const Translation methods[] = {
    {"has", 1, TERM_BOOLEAN, BINDS_AS_COMPARISON, "$1 contains $2"},
    {"startsWith", 1, TERM_BOOLEAN, BINDS_AS_COMPARISON, "$1 startsWith $2"},
    {"endsWith", 1, TERM_BOOLEAN, BINDS_AS_COMPARISON, "$1 endsWith $2"},
    {"hasOwnProperty", 1, TERM_BOOLEAN, BINDS_AS_NAME, "has(#1, #2)"},
    {"split", 1, TERM_LIST, BINDS_AS_NAME, "split(#1, #2)"},
    {"join", 1, TERM_STRING, BINDS_AS_NAME, "join(#1, #2)"},
    {"toString", 0, TERM_STRING, BINDS_AS_NAME, "string(#1)"},
    {"toLowerCase", 0, TERM_STRING, BINDS_AS_NAME, "lower(#1)"},
    {"toUpperCase", 0, TERM_STRING, BINDS_AS_NAME, "upper(#1)"},
    {"trim", 0, TERM_STRING, BINDS_AS_NAME, "trim(#1)"},
};

// $1 is the argument.
static const Translation functions[] = {
    {"JSON.parse", 1, TERM_ANY, BINDS_AS_NAME, "json(#1)"},
    {"JSON.stringify String", 1, TERM_STRING, BINDS_AS_NAME, "string(#1)"},
    {"Number parseFloat parseInt", 1, TERM_NUMBER, BINDS_AS_NAME, "number(string(#1))"},
    {"Array.isArray", 1, TERM_BOOLEAN, BINDS_AS_COMPARISON, "$1 is list"},
    {"Number.isInteger", 1, TERM_BOOLEAN, BINDS_AS_COMPARISON, "$1 is integer"},
    {"Object.keys", 1, TERM_LIST, BINDS_AS_NAME, "keys(#1)"},
    {"Object.values", 1, TERM_LIST, BINDS_AS_NAME, "values(#1)"},
    {"btoa", 1, TERM_STRING, BINDS_AS_NAME, "base64(#1)"},
    {"atob", 1, TERM_STRING, BINDS_AS_NAME, "base64Decode(#1)"},
};

static JsTerm translate(Arena *arena, const Translation *table, size_t count, Slice name,
                        JsTerm first, Arguments arguments) {
    for (const Translation *row = table; row < table + count; row++)
        if (row->arity == arguments.count && slice_is_among(name, row->names))
            return js_term_build(arena, row->type, row->binding, row->shape, first,
                                 row->arity ? arguments.items[0] : first);
    return UNTRANSLATED;
}

static JsTerm call_without_arguments(ScriptScope *scope, Slice path) {
    if (slice_is(path, "pm.response.json"))
        return script_scope_demand(scope, js_term_body());
    if (slice_is(path, "pm.response.text"))
        return js_term_text();
    if (slice_is(path, "Date.now"))
        return (JsTerm){TERM_NUMBER, BINDS_AS_SUM, READS_CHANCE,
                        .text = SLICE("unix(now()) * 1000")};
    return UNTRANSLATED;
}

static const char *const getters[SCOPE_COUNT] = {
    [SCOPE_LOCAL] = "pm.variables.get",
    [SCOPE_ENVIRONMENT] = "pm.environment.get postman.getEnvironmentVariable",
    [SCOPE_COLLECTION] = "pm.collectionVariables.get",
    [SCOPE_GLOBAL] = "pm.globals.get postman.getGlobalVariable",
};

static JsTerm call_with_name(ScriptScope *scope, Slice path, JsTerm name) {
    Arena *arena = scope->arena;
    JsTerm cookies = js_term_name(TERM_OBJECT, READS_RESPONSE, "cookies");
    for (StoreScope from = 0; from < SCOPE_COUNT; from++)
        if (slice_is_among(path, getters[from]))
            return store_read_in(scope->store, from, name.literal);
    if (slice_is_among(path, "pm.variables.replaceIn pm.environment.replaceIn"))
        return substitution_term(scope->store, name.literal);
    if (slice_is_among(path, "pm.response.headers.get postman.getResponseHeader"))
        return js_term_header(arena, name);
    if (slice_is_among(path, "pm.response.headers.has responseHeaders.hasOwnProperty"))
        return js_term_compare(arena, js_term_header(arena, name),
                               "!=", sandbox_global(SLICE("null")));
    if (slice_is(path, "pm.cookies.has"))
        return js_term_has(arena, cookies, name);
    if (slice_is(path, "postman.getResponseCookie"))
        return js_term_member(arena, cookies, name);
    if (slice_is(path, "pm.cookies.get"))
        return sandbox_property(arena, js_term_member(arena, cookies, name), SLICE("value"));
    return UNTRANSLATED;
}

// With an empty `method`, the owner itself is called.
static JsTerm sandbox_call(ScriptScope *scope, JsTerm owner, Slice method, Arguments arguments) {
    Arena *arena = scope->arena;
    JsTerm first = arguments.items[0];
    if (owner.type == TERM_REGEX && slice_is(method, "test"))
        return js_term_compare(arena, first, "matches", owner);
    if (slice_is(method, "includes") && js_term_is_collection(first))
        return UNTRANSLATED;
    if (owner.type != TERM_SANDBOX && slice_is(method, "includes") && arguments.count == 1)
        return js_term_includes(arena, owner, first);
    if (owner.type != TERM_SANDBOX)
        return translate(arena, methods, COUNT_OF(methods), method, owner, arguments);
    Slice path = dotted(arena, owner, method);
    if (!arguments.count)
        return call_without_arguments(scope, path);
    if (slice_is(path, "JSON.parse") && slice_equal(first.text, js_term_text().text) && first.reads)
        return script_scope_demand(scope, js_term_body());
    JsTerm term = translate(arena, functions, COUNT_OF(functions), path, first, arguments);
    if (slice_is(path, "JSON.parse"))
        return script_scope_demand(scope, term);
    if (!term.type && arguments.count == 1 && js_term_is_literal(first, TERM_STRING))
        return call_with_name(scope, path, first);
    return term;
}

// The values that a script writes out.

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

static JsTerm js_literal_take(ScriptScope *scope, JsSpan *span);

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

// Takes a number, a string, a template string, a regular expression, an array or an object.
static JsTerm js_literal_take(ScriptScope *scope, JsSpan *span) {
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
