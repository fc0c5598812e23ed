#include "import/postman/js_expression.h"

#include "value/number.h"

// The names that a script can see: its own, and Postman's variables.

enum { MAX_BRANCHES = 32 };

// One assignment to a name.
typedef struct Local {
    JsTerm term;
    const Branch *branch;
    const struct Local *earlier;
} Local;

static const Branch *loop_of(const Branch *branch) {
    return branch ? branch->loop : NULL;
}

static bool is_inside(const Branch *inner, const Branch *outer) {
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

JsTerm script_scope_merge(ScriptScope *scope, const Branch *branch, JsTerm then, JsTerm otherwise) {
    JsTerm test = branch->loop ? UNTRANSLATED : branch->term;
    while ((branch = branch->outer))
        test = js_term_test(scope->arena, "$1 and $2", branch->term, test);
    return js_term_if(scope->arena, test, then, otherwise);
}

// As the code of `from` sees it. An inner loop cannot name the element of an outer one.
static JsTerm local_value(ScriptScope *scope, const Local *local, const Branch *from, int depth) {
    if (!local || depth == MAX_BRANCHES ||
        (local->term.reads & READS_ELEMENT && loop_of(local->branch) != loop_of(from)))
        return UNTRANSLATED;
    const Branch *branch = local->branch;
    if (is_inside(from, branch))
        return local->term;
    if (branch->other && is_inside(from, branch->outer))
        from = branch->other;
    return script_scope_merge(scope, branch, local->term,
                              local_value(scope, local->earlier, from, depth + 1));
}

static JsTerm read_name(ScriptScope *scope, Slice name) {
    const TableSlot *slot = table_find(&scope->locals, name);
    return slot && slot->constant ? local_value(scope, slot->constant, scope->branch, 0)
                                  : sandbox_global(name);
}

void script_scope_assign(ScriptScope *scope, Slice name, JsTerm term) {
    TableSlot *slot = table_find_or_add(&scope->locals, name);
    slot->constant =
        arena_duplicate(scope->arena, &(Local){term, scope->branch, slot->constant}, sizeof(Local));
}

void script_scope_declare(ScriptScope *scope, Slice name, JsTerm term, bool outlives_block) {
    TableSlot *slot = table_find_or_add(&scope->locals, name);
    VECTOR_PUSH(&scope->shadows, (Shadow){slot, slot->constant, outlives_block});
    script_scope_assign(scope, name, term);
}

void script_scope_leave(ScriptScope *scope, size_t mark, bool is_block) {
    for (size_t i = scope->shadows.count; i > mark; i--) {
        Shadow *shadow = &scope->shadows.items[i - 1];
        if (shadow->slot && !(is_block && shadow->outlives_block)) {
            shadow->slot->constant = shadow->hidden;
            shadow->slot = NULL;
        }
    }
}

static bool enter(ScriptScope *scope, JsTerm term, const Branch *other, bool is_loop) {
    const Branch *outer = scope->branch;
    size_t depth = outer ? outer->depth + 1 : 0;
    if (!js_term_is_value(term) || term.reads & READS_CHANCE || depth == MAX_BRANCHES)
        return false;
    Branch *branch = ARENA_NEW(scope->arena, Branch);
    *branch = (Branch){term, outer, is_loop ? branch : loop_of(outer), other, depth};
    scope->branch = branch;
    return true;
}

bool script_scope_branch(ScriptScope *scope, JsTerm test, const Branch *other) {
    return enter(scope, js_term_truth(scope->arena, test), other, false);
}

bool script_scope_loop(ScriptScope *scope, JsTerm list, JsSpan element) {
    Slice name;
    JsTerm it = js_term_name(TERM_ANY, list.reads | READS_ELEMENT, "it");
    if (!js_span_take_word(&element, &name) || !js_span_empty(element) ||
        !enter(scope, list, NULL, true))
        return false;
    script_scope_declare(scope, name, it, false);
    return true;
}

JsTerm script_scope_guard(ScriptScope *scope, JsTerm check) {
    Arena *arena = scope->arena;
    for (const Branch *at = scope->branch; at; at = at->outer)
        check = at->loop == at
                    ? js_term_test(arena, "$1 all (#2)", at->term, check)
                    : js_term_test(arena, "$1 or #2", js_term_not(arena, at->term), check);
    return check;
}

// Returns `term`, unless a plan cannot assert the check.
static JsTerm assume(ScriptScope *scope, JsTerm check, JsTerm term) {
    check = script_scope_guard(scope, check);
    VECTOR_PUSH(&scope->assumptions, check);
    return check.type ? term : UNTRANSLATED;
}

// The script throws unless this part of the response is there.
static JsTerm demand(ScriptScope *scope, JsTerm term) {
    JsTerm check = js_term_test(scope->arena, "$1 != nil", term, term);
    return term.reads & READS_RESPONSE ? assume(scope, check, term) : term;
}

JsTerm script_scope_member(ScriptScope *scope, JsTerm owner, JsTerm key) {
    if (js_term_is_literal(key, TERM_STRING))
        return sandbox_property(scope, owner, key.literal);
    // A plan counts a negative index from the end, where JavaScript finds nothing.
    JsTerm member = slice_starts_with(key.text, SLICE("-"))
                        ? UNTRANSLATED
                        : js_term_member(scope->arena, owner, key);
    if (key.literal.data || (key.type != TERM_ANY && key.type != TERM_NUMBER))
        return member;
    return assume(scope, js_term_test(scope->arena, "not ($1 is number and $1 < 0)", key, key),
                  member);
}

// What JavaScript and Postman give a script: globals, properties and functions.

JsTerm sandbox_global(Slice name) {
    enum { LONGEST_NAME = 256 };
    if (slice_is_among(name, "true false"))
        return (JsTerm){TERM_BOOLEAN, .text = name};
    if (slice_is(name, "null"))
        return JS_NULL;
    if (slice_is(name, "undefined"))
        return (JsTerm){.type = TERM_UNDEFINED};
    if (slice_is(name, "responseBody"))
        return JS_TEXT;
    if (slice_is_among(name, "responseTime pm.response.responseTime"))
        return JS_MILLISECONDS;
    if (slice_is_among(name, "pm.response.code responseCode.code"))
        return JS_STATUS;
    if (slice_is_among(name, "pm.response.status responseCode.name"))
        return (JsTerm){TERM_REASON, .reads = READS_RESPONSE};
    return name.len > LONGEST_NAME ? UNTRANSLATED : (JsTerm){TERM_SANDBOX, .text = name};
}

static Slice dotted(Arena *arena, JsTerm owner, Slice name) {
    return name.len ? arena_format(arena, "%.*s.%.*s", SLICE_ARG(owner.text), SLICE_ARG(name))
                    : owner.text;
}

JsTerm sandbox_property(ScriptScope *scope, JsTerm owner, Slice name) {
    Arena *arena = scope->arena;
    StoreScope from = slice_is(owner.text, "globals") ? SCOPE_GLOBAL : SCOPE_ENVIRONMENT;
    if (owner.type == TERM_SANDBOX && slice_is_among(owner.text, "environment globals"))
        return store_read_in(scope->store, from, name);
    if (owner.type == TERM_SANDBOX)
        return read_name(scope, dotted(arena, owner, name));
    if (slice_is(name, "length"))
        return js_term_length(arena, owner);
    return js_term_member(arena, owner, js_term_string(arena, name));
}

// A name that starts with a dot is a method of $1, with the argument $2. For a function both are
// the argument.
static const struct {
    const char *names;
    size_t arity;
    TermType type;
    const char *shape;
} calls[] = {
    {".has", 1, TERM_BOOLEAN, "$1 contains $2"},
    {".startsWith", 1, TERM_BOOLEAN, "$1 startsWith $2"},
    {".endsWith", 1, TERM_BOOLEAN, "$1 endsWith $2"},
    {".hasOwnProperty", 1, TERM_BOOLEAN, "has(#1, #2)"},
    {".split", 1, TERM_LIST, "split(#1, #2)"},
    {".join", 1, TERM_STRING, "join(#1, #2)"},
    {".toString", 0, TERM_STRING, "string(#1)"},
    {".toLowerCase", 0, TERM_STRING, "lower(#1)"},
    {".toUpperCase", 0, TERM_STRING, "upper(#1)"},
    {".trim", 0, TERM_STRING, "trim(#1)"},
    {"JSON.parse", 1, TERM_ANY, "json(#1)"},
    {"JSON.stringify String", 1, TERM_STRING, "string(#1)"},
    {"Number parseFloat", 1, TERM_NUMBER, "number(string(#1))"},
    {"parseInt", 1, TERM_NUMBER, "number(capture(string(#1), '^ *(-?\\d++)(?!x)'))"},
    {"Array.isArray", 1, TERM_BOOLEAN, "$1 is list"},
    {"Number.isInteger", 1, TERM_BOOLEAN, "$1 is integer"},
    {"Object.keys", 1, TERM_LIST, "keys(#1)"},
    {"Object.values", 1, TERM_LIST, "values(#1)"},
    {"btoa", 1, TERM_STRING, "base64(#1)"},
    {"atob", 1, TERM_STRING, "base64Decode(#1)"},
};

static const char *const getters[SCOPE_COUNT] = {
    [SCOPE_LOCAL] = "pm.variables.get",
    [SCOPE_ENVIRONMENT] = "pm.environment.get postman.getEnvironmentVariable",
    [SCOPE_COLLECTION] = "pm.collectionVariables.get",
    [SCOPE_GLOBAL] = "pm.globals.get postman.getGlobalVariable",
};

// With an empty `method`, the owner itself is called.
static JsTerm sandbox_call(ScriptScope *scope, JsTerm owner, Slice method, Arguments arguments) {
    Arena *arena = scope->arena;
    JsTerm first = arguments.count ? arguments.items[0] : owner;
    bool is_method = owner.type != TERM_SANDBOX;
    Slice path = dotted(arena, is_method ? (JsTerm){.text = SLICE("")} : owner, method);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].arity != arguments.count || !slice_is_among(path, calls[i].names))
            continue;
        JsTerm term =
            js_term_build(arena, calls[i].type, calls[i].shape, is_method ? owner : first, first);
        return slice_is(path, "JSON.parse") ? demand(scope, term) : term;
    }
    if (slice_is(path, "pm.response.json") && !arguments.count)
        return demand(scope, JS_JSON);
    if (slice_is(path, "pm.response.text"))
        return JS_TEXT;
    first = arguments.count == 1 ? first : UNTRANSLATED;
    if (owner.type == TERM_REGEX && slice_is(path, ".test"))
        return js_term_compare(arena, first, "matches", owner);
    if (slice_is(path, ".includes") && !js_term_is_collection(first))
        return js_term_includes(arena, owner, first);
    if (!js_term_is_literal(first, TERM_STRING))
        return UNTRANSLATED;
    for (StoreScope from = 0; from < SCOPE_COUNT; from++)
        if (slice_is_among(path, getters[from]))
            return store_read_in(scope->store, from, first.literal);
    if (slice_is_among(path, "pm.variables.replaceIn pm.environment.replaceIn"))
        return substitution_term(scope->store, first.literal);
    if (slice_is_among(path, "pm.response.headers.get postman.getResponseHeader"))
        return js_term_header(arena, first);
    if (slice_is_among(path, "pm.response.headers.has responseHeaders.hasOwnProperty"))
        return js_term_compare(arena, js_term_header(arena, first), "!=", JS_NULL);
    return UNTRANSLATED;
}

// The values that a script writes out.

static JsTerm string(Arena *arena, Slice inside) {
    return js_token_unescape(inside, arena, &inside) ? js_term_string(arena, inside) : UNTRANSLATED;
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
    // PCRE2's $ also matches before a last newline.
    Buffer out = {0};
    bool in_class = false;
    for (size_t at = 0, len; at < pattern.len; at += len) {
        char c = pattern.data[at];
        len = c == '\\' ? 2 : 1;
        in_class = c == '[' || (in_class && c != ']');
        bool is_end = c == '$' && !in_class && !slice_is(flags, "m");
        buffer_append(&out, is_end ? SLICE("\\z") : slice_take(slice_skip(pattern, at), len));
    }
    pattern = buffer_finish(&out, arena);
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

static JsTerm take_primary(ScriptScope *scope, JsSpan *span);

static JsTerm member(ScriptScope *scope, JsSpan item) {
    Slice word;
    JsTerm key = js_span_take_word(&item, &word) ? js_term_string(scope->arena, word)
                                                 : take_primary(scope, &item);
    if (!js_term_is_literal(key, TERM_STRING) || !js_span_take(&item, ":"))
        return UNTRANSLATED;
    return js_term_build(scope->arena, TERM_ANY, "#1: #2", key, js_expression(scope, item));
}

static JsTerm collection(ScriptScope *scope, TermType type, JsSpan items) {
    JsTerm all = js_term_name(TERM_ANY, 0, "");
    while (!js_span_empty(items) && all.type) {
        JsSpan item = js_span_take_item(&items);
        all = js_term_build(scope->arena, TERM_ANY, all.text.len ? "#1, #2" : "#2", all,
                            type == TERM_LIST ? js_expression(scope, item) : member(scope, item));
    }
    return js_term_call(scope->arena, type, type == TERM_LIST ? "[#1]" : "{#1}", all);
}

static JsTerm take_primary(ScriptScope *scope, JsSpan *span) {
    JsSpan inside;
    if (js_span_take_all(span, "new Date ( ) . getTime ( )") ||
        js_span_take_all(span, "Date . now ( )"))
        return js_term_name(TERM_NUMBER, READS_CHANCE, "(unix(now()) * 1000)");
    if (js_span_take_all(span, "new Date ( ) . toISOString ( )"))
        return store_read(scope->store, SLICE("$isoTimestamp"));
    if (js_span_take_group(span, "(", &inside))
        return js_expression(scope, inside);
    if (js_span_take_group(span, "[", &inside))
        return collection(scope, TERM_LIST, inside);
    if (js_span_take_group(span, "{", &inside))
        return collection(scope, TERM_OBJECT, inside);
    if (js_span_empty(*span) || span->at->kind == JS_SYMBOL)
        return UNTRANSLATED;
    const JsToken *token = span->at++;
    Slice text = token->text;
    if (token->kind == JS_WORD)
        return read_name(scope, text);
    if (token->kind == JS_NUMBER)
        return number_scan(text) == text.len ? js_term_number(text) : UNTRANSLATED;
    if (token->kind == JS_REGEX)
        return regex(scope->arena, text);
    text = (Slice){text.data + 1, text.len - 2};
    return token->text.data[0] == '`' ? template_string(scope, text) : string(scope->arena, text);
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

// `every` or `some`, with a function that only returns a value.
static JsTerm quantify(ScriptScope *scope, JsTerm list, Slice method, JsSpan function) {
    JsSpan element, body;
    const Branch *outer = scope->branch;
    size_t mark = scope->shadows.count;
    if (!js_span_is_function(function, &element, &body) ||
        (body.end != function.end && !js_span_take(&body, "return")) || js_span_empty(body) ||
        !script_scope_loop(scope, list, element))
        return UNTRANSLATED;
    body.end -= js_token_in(body.end - 1, ";");
    JsTerm test = js_term_truth(scope->arena, js_expression(scope, body));
    script_scope_leave(scope, mark, false);
    scope->branch = outer;
    test.reads &= ~(unsigned)READS_ELEMENT;
    return js_term_test(scope->arena, slice_is(method, "every") ? "$1 all (#2)" : "$1 any (#2)",
                        list, test);
}

JsTerm js_expression_access(ScriptScope *scope, JsTerm term, JsSpan *span) {
    while (term.type && js_span_starts(*span, ". ?. [ (")) {
        JsSpan inside;
        Slice name = {0};
        if ((term.owner || term.reads & READS_ELEMENT) && !js_span_starts(*span, "?."))
            term = demand(scope, term);
        if (js_span_take(span, ". ?.") && !js_span_take_word(span, &name))
            return UNTRANSLATED;
        if (js_span_take_group(span, "(", &inside))
            term = slice_is_among(name, "every some")
                       ? quantify(scope, term, name, inside)
                       : sandbox_call(scope, term, name, js_expression_arguments(scope, inside));
        else if (name.len)
            term = sandbox_property(scope, term, name);
        else if (js_span_take_group(span, "[", &inside))
            term = script_scope_member(scope, term, js_expression(scope, inside));
    }
    return term;
}

static JsTerm take_unary(ScriptScope *scope, JsSpan *span) {
    size_t negations = 0;
    while (js_span_take(span, "!"))
        negations++;
    bool is_minus = js_span_take(span, "-");
    JsTerm term = js_expression_access(scope, take_primary(scope, span), span);
    term = is_minus ? js_term_call(scope->arena, TERM_NUMBER, "-$1", term) : term;
    while (negations-- && term.type)
        term = js_term_not(scope->arena, term);
    return term;
}

// Beside a number, == reads a string as one.
static JsTerm loosely_equal(Arena *arena, JsTerm left, JsTerm right) {
    if (right.type == TERM_UNDEFINED || right.type == TERM_NULL)
        return js_term_compare(arena, left, "==", JS_NULL);
    JsTerm same = js_term_identical(arena, left, right);
    if (!same.type || (left.type == right.type && left.type != TERM_ANY))
        return same;
    const char *mixed = "($1 is number and $2 is string) or ($1 is string and $2 is number)";
    JsTerm numbers = js_term_test(arena, "number(string(#1)) == number(string(#2))", left, right);
    return js_term_if(arena, js_term_test(arena, mixed, left, right), numbers, same);
}

// `left && right` or `left || right`, whose value is one of the two.
static JsTerm choose(ScriptScope *scope, JsTerm left, bool is_and, JsTerm right) {
    Arena *arena = scope->arena;
    if (!is_and && js_term_is_collection(right)) {
        JsTerm either = js_term_build(arena, right.type, "default(#1, #2)", left, right);
        const char *check = right.type == TERM_LIST ? "$1 is list" : "$1 is object";
        return assume(scope, js_term_test(arena, check, either, either), either);
    }
    if (left.type == TERM_BOOLEAN && right.type == TERM_BOOLEAN)
        return js_term_test(arena, is_and ? "$1 and $2" : "$1 or $2", left, right);
    return js_term_if(arena, left, is_and ? right : left, is_and ? left : right);
}

static JsTerm combine(Arena *arena, JsTerm left, Slice sign, JsTerm right) {
    const char *text = arena_copy(arena, sign).data;
    if (slice_is_among(sign, "=== !== == !=")) {
        JsTerm equal = (sign.len == 3 ? js_term_identical : loosely_equal)(arena, left, right);
        return text[0] == '!' ? js_term_not(arena, equal) : equal;
    }
    if (slice_is_among(sign, "< <= > >="))
        return js_term_compare(arena, left, text, right);
    if (slice_is(sign, "+"))
        return js_term_add(arena, left, right);
    return js_term_build(arena, TERM_NUMBER, arena_format(arena, "$1 %s $2", text).data, left,
                         right);
}

static JsTerm take_binary(ScriptScope *scope, JsSpan *span, size_t level) {
    static const char *const levels[] = {"||", "&&", "=== !== == !=", "< <= > >=", "+ -", "* / %"};
    Arena *arena = scope->arena;
    if (level == COUNT_OF(levels))
        return take_unary(scope, span);
    JsTerm term = take_binary(scope, span, level + 1);
    while (term.type && js_span_take(span, levels[level])) {
        Slice sign = span->at[-1].text;
        const Branch *outer = scope->branch;
        bool is_logic = level < 2, is_and = level == 1;
        if (is_logic && !script_scope_branch(scope, is_and ? term : js_term_not(arena, term), NULL))
            return UNTRANSLATED;
        JsTerm right = take_binary(scope, span, level + 1);
        scope->branch = outer;
        term = is_logic ? choose(scope, term, is_and, right) : combine(arena, term, sign, right);
    }
    return term;
}

JsTerm js_expression(ScriptScope *scope, JsSpan span) {
    JsTerm term = take_binary(scope, &span, 0);
    return js_span_empty(span) ? term : UNTRANSLATED;
}
