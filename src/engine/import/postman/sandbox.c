#include "import/postman/sandbox.h"

#include "import/postman/substitution.h"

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

JsTerm sandbox_call(ScriptScope *scope, JsTerm owner, Slice method, Arguments arguments) {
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
