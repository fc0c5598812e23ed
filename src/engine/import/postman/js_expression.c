#include "import/postman/js_expression.h"

#include "value/number.h"

#include <stdio.h>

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
        test = JS_TEST(scope->arena, "$1 and $2", branch->term, test);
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
    enum { LONGEST_NAME = 256 };
    const TableSlot *slot = table_find(&scope->locals, name);
    if (slot && slot->constant)
        return local_value(scope, slot->constant, scope->branch, 0);
    const struct {
        const char *names;
        JsTerm term;
    } globals[] = {
        {"true false", {TERM_BOOLEAN, .text = name}},
        {"null", JS_NULL},
        {"undefined", JS_UNDEFINED},
        {"responseBody", JS_TEXT},
        {"responseTime pm.response.responseTime", JS_MILLISECONDS},
        {"pm.response.code responseCode.code", JS_STATUS},
        {"pm.response.status responseCode.name", {TERM_REASON, .reads = READS_RESPONSE}}};
    for (size_t i = 0; i < COUNT_OF(globals); i++)
        if (slice_is_among(name, globals[i].names))
            return globals[i].term;
    return name.len > LONGEST_NAME ? UNTRANSLATED : (JsTerm){TERM_SANDBOX, .text = name};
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

void script_scope_leave(ScriptScope *scope, const ScriptScope *before, bool is_block) {
    scope->branch = before->branch;
    for (size_t i = scope->shadows.count; i > before->shadows.count; i--) {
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
    if (!JS_IS_VALUE(term) || term.reads & READS_CHANCE || depth == MAX_BRANCHES)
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
    JsTerm it = JS_NAME(TERM_ANY, list.reads | READS_ELEMENT, "it");
    if (!js_span_take_word(&element, &name) || !js_span_empty(element) ||
        !enter(scope, list, NULL, true))
        return false;
    script_scope_declare(scope, name, it, false);
    return true;
}

JsTerm script_scope_guard(ScriptScope *scope, JsTerm check) {
    for (const Branch *at = scope->branch; at; at = at->outer)
        check = JS_TEST(scope->arena, at->loop == at ? "$1 all (#3)" : "$2 or #3", at->term,
                        js_term_not(scope->arena, at->term), check);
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
    return term.reads & READS_RESPONSE
               ? assume(scope, JS_TEST(scope->arena, "$1 != nil", term), term)
               : term;
}

StoreScope script_scope_of_call(Slice function, const char *verb) {
    static const char *const names[SCOPE_COUNT][2] = {{"variables", "-"},
                                                      {"environment", "Environment"},
                                                      {"collectionVariables", "-"},
                                                      {"globals", "Global"}};
    StoreScope scope = 0;
    for (char both[128]; scope < SCOPE_COUNT; scope++) {
        snprintf(both, sizeof both, "pm.%s.%s postman.%s%sVariable", names[scope][0], verb, verb,
                 names[scope][1]);
        if (slice_is_among(function, both))
            break;
    }
    return scope;
}

// The jar's cookie for this URL: what the response set, or else what the request sent.
static JsTerm cookie(ScriptScope *scope, JsTerm name) {
    Arena *arena = scope->arena;
    JsTerm set = js_term_member(arena, JS_NAME(TERM_OBJECT, READS_RESPONSE, "cookies"), name);
    const char *values =
        "if(has(cookies, #1), [$2.value] where (default($2.maxAge, 1) > 0 and ($2.maxAge != nil or "
        "default($2.expires, now()) >= now())), split(default(request.headers.cookie, ''), '; ') "
        "where (it startsWith $1 + '=') map (it[len(#1) + 1:]))";
    // One that is set for other URLs may or may not replace one for this.
    const char *applies =
        "not has(cookies, #1) or (capture(url, '//[^/]*([^?]*)') + '/' startsWith "
        "replace(default($2.path, '') + '/', '//', '/') and url contains default($2.domain, '/') "
        "and (not $2.secure or url matches '^https:|//(localhost|127\\.)'))";
    JsTerm found = JS_TERM(arena, TERM_LIST, values, name, set);
    return assume(scope, JS_TEST(arena, applies, name, set),
                  js_term_member(arena, found, JS_NUMERAL(SLICE("0"))));
}

static Slice dotted(Arena *arena, Slice owner, Slice name) {
    return arena_format(arena, "%.*s%s%.*s", SLICE_ARG(owner), name.len ? "." : "",
                        SLICE_ARG(name));
}

JsTerm js_expression_member(ScriptScope *scope, JsTerm owner, JsTerm key) {
    Arena *arena = scope->arena;
    if (owner.type == TERM_SANDBOX && JS_IS_LITERAL(key, TERM_STRING)) {
        StoreScope from = slice_is(owner.text, "globals") ? SCOPE_GLOBAL : SCOPE_ENVIRONMENT;
        if (slice_is_among(owner.text, "environment globals"))
            return store_read_in(scope->store, from, key.literal);
        return slice_is(owner.text, "pm.cookies.toObject()")
                   ? cookie(scope, key)
                   : read_name(scope, dotted(arena, owner.text, key.literal));
    }
    if (key.literal.data && slice_is(key.literal, "length"))
        return js_term_length(arena, owner);
    // A plan counts a negative index from the end, where JavaScript finds nothing.
    JsTerm member = slice_at(key.text, 0) == '-' ? UNTRANSLATED : js_term_member(arena, owner, key);
    if (key.literal.data || (key.type != TERM_ANY && key.type != TERM_NUMBER))
        return member;
    return assume(scope, JS_TEST(arena, "not ($1 is number and $1 < 0)", key), member);
}

// A name that starts with a dot is a method of $1. The arguments are $2 and $3.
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
    {".join", 1, TERM_STRING, "join($1 map (if(it is number, string(it / 1), it)), #2)"},
    {".substring", 2, TERM_STRING, "$1[min([max([#2, 0]), len(#1)]):min([max([#3, 0]), len(#1)])]"},
    {".toLowerCase", 0, TERM_STRING, "lower(#1)"},
    {".toUpperCase", 0, TERM_STRING, "upper(#1)"},
    {".trim", 0, TERM_STRING, "capture(#1, '(*UCP)(?s)^\\s*(.*?)\\s*\\z')"},
    {"JSON.parse", 1, TERM_ANY, "json(#2)"},
    {"JSON.stringify", 1, TERM_STRING, "string([#2])[1:-1]"},
    {"Number parseFloat", 1, TERM_NUMBER, "number(string(#2))"},
    {"parseInt", 1, TERM_NUMBER, "number(capture(string(#2), '^ *(-?\\d++)(?!x)'))"},
    {"Math.floor", 1, TERM_NUMBER, "round($2 - 0.49999999999999999999)"},
    {"Math.random", 0, TERM_NUMBER, "randomInt(0, 999999999) / 1e9"},
    {"Date.toISOString", 0, TERM_STRING, "formatTime(now(), \"%FT%T.%LZ\")"},
    {"Array.isArray _.isArray", 1, TERM_BOOLEAN, "$2 is list"},
    {"Number.isInteger", 1, TERM_BOOLEAN, "$2 is integer"},
    {"Object.keys", 1, TERM_LIST, "keys(#2)"},
    {"Object.values", 1, TERM_LIST, "values(#2)"},
    {"btoa", 1, TERM_STRING, "base64(capture(#2, '^([[:ascii:]]*)\\z'))"},
    {"atob", 1, TERM_STRING, "base64Decode(#2)"},
};

// With an empty `method`, the owner itself is called.
static JsTerm invoke(ScriptScope *scope, Call call, Slice method) {
    Arena *arena = scope->arena;
    const JsTerm owner = call.parts[0], first = call.count == 1 ? call.parts[1] : UNTRANSLATED;
    Slice path = dotted(arena, owner.type == TERM_SANDBOX ? owner.text : SLICE(""), method);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].arity != call.count || !slice_is_among(path, calls[i].names))
            continue;
        JsTerm term = js_term_build(arena, calls[i].type, calls[i].shape, call.parts);
        term.reads |= owner.type == TERM_SANDBOX && !call.count ? READS_CHANCE : 0;
        if (owner.type == TERM_ANY && term.type == TERM_STRING && !slice_is(method, "join"))
            return assume(scope, JS_TEST(arena, "$1 is string", owner), term);
        return slice_is(path, "JSON.parse") ? demand(scope, term) : term;
    }
    // A plan draws all times as it starts, and names made of them must differ between requests.
    const size_t turn = scope->store->plan->tasks.count;
    if (slice_is_among(path, "Date.now Date.getTime"))
        return JS_NAME(
            TERM_NUMBER, READS_CHANCE,
            arena_format(arena, "(round((now() - fromUnix(0)) / 1ms) + %zu)", turn).data);
    if (slice_is_among(path, "pm.response.json pm.response.text") && !call.count)
        return slice_is(method, "json") ? demand(scope, JS_JSON) : JS_TEXT;
    if (slice_is(path, "pm.cookies.toObject") && !call.count)
        return JS_NAME(TERM_SANDBOX, 0, "pm.cookies.toObject()");
    if (slice_is(path, call.count ? "String" : ".toString"))
        return js_term_as_string(arena, call.count ? first : owner);
    if (slice_is(path, ".test"))
        return js_term_compare(arena, first, "matches", owner);
    if (slice_is(path, ".includes") && !JS_IS_COLLECTION(first))
        return js_term_includes(arena, owner, first);
    StoreScope from = script_scope_of_call(path, "get");
    JsTerm found = UNTRANSLATED;
    if (slice_is_among(path, "_.get _.has") && call.count == 2)
        found = js_expression_path(scope, call.parts[1], call.parts[2]);
    else if (!JS_IS_LITERAL(first, TERM_STRING))
        return UNTRANSLATED;
    else if (from != SCOPE_COUNT)
        return store_read_in(scope->store, from, first.literal);
    else if (slice_is_among(path, "pm.variables.replaceIn pm.environment.replaceIn"))
        return substitution_term(scope->store, first.literal);
    else if (slice_is_among(path, "pm.cookies.get pm.cookies.has"))
        found = cookie(scope, first);
    else if (slice_is_among(path, "pm.response.headers.get pm.response.headers.has") ||
             slice_is(path, "postman.getResponseHeader"))
        found = js_term_header(arena, first);
    return slice_is(method, "has") ? js_term_not(arena, js_term_equal(arena, found, JS_UNDEFINED))
                                   : found;
}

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

// PCRE2's $ also matches before a last newline, and its dot matches a carriage return.
static JsTerm regex(Arena *arena, Slice text) {
    const char *flags = strrchr(arena_copy(arena, text).data, '/');
    if (!flags || flags[strspn(flags, "/gimsu")])
        return UNTRANSLATED;
    Buffer out = {0};
    for (const char *flag = flags; (flag = strpbrk(flag, "ims")); flag++)
        buffer_format(&out, "(?%c)", *flag);
    bool in_class = false;
    for (const char *at = text.data + 1; at < text.data + text.len - strlen(flags); at++) {
        in_class = *at == '[' || (in_class && *at != ']');
        if (!in_class && ascii_is_one_of(*at, "$.") && !strchr(flags, *at == '$' ? 'm' : 's'))
            buffer_append_text(&out, *at == '$' ? "\\z" : "[^\\r\\n]");
        else
            buffer_append(&out, (Slice){at, 1 + (*at == '\\')});
        at += *at == '\\';
    }
    Slice pattern = buffer_finish(&out, arena);
    Slice quoted = slice_contains(pattern, SLICE("'"))
                       ? js_term_string(arena, pattern).text
                       : arena_format(arena, "'%.*s'", SLICE_ARG(pattern));
    return (JsTerm){TERM_REGEX, .text = quoted};
}

static JsTerm collection(ScriptScope *scope, TermType type, JsSpan items) {
    Arena *arena = scope->arena;
    JsTerm all = JS_NAME(TERM_ANY, 0, "");
    while (!js_span_empty(items) && all.type) {
        JsSpan item = js_span_take_until(&items, ",");
        JsTerm part = js_expression(scope, type == TERM_LIST ? item : (JsSpan){0});
        if (type == TERM_OBJECT && item.end - item.at > 2 && slice_is(item.at[1].text, ":")) {
            JsTerm key = item.at->kind == JS_STRING
                             ? js_expression(scope, (JsSpan){item.at, item.at + 1})
                             : js_term_string(arena, item.at->text);
            part = JS_TERM(arena, TERM_ANY, "#1: #2", key,
                           js_expression(scope, (JsSpan){item.at + 2, item.end}));
        }
        all = JS_TERM(arena, TERM_ANY, all.text.len ? "#1, #2" : "#2", all, part);
    }
    return JS_TERM(arena, type, type == TERM_LIST ? "[#1]" : "{#1}", all);
}

static JsTerm take_primary(ScriptScope *scope, JsSpan *span) {
    JsSpan inside;
    if (js_span_match(span, "new Date (", &inside))
        return js_span_empty(inside) && js_span_starts(*span, ".") ? read_name(scope, SLICE("Date"))
                                                                   : UNTRANSLATED;
    if (js_span_match(span, "(", &inside))
        return js_expression(scope, inside);
    if (js_span_match(span, "[", &inside) || js_span_match(span, "{", &inside))
        return collection(scope, slice_is(inside.end->text, "]") ? TERM_LIST : TERM_OBJECT, inside);
    if (js_span_empty(*span) || span->at->kind == JS_SYMBOL)
        return UNTRANSLATED;
    const JsToken *token = span->at++;
    Slice text = token->text;
    if (token->kind == JS_WORD)
        return read_name(scope, text);
    if (token->kind == JS_NUMBER)
        return number_scan(text) == text.len ? JS_NUMERAL(text) : UNTRANSLATED;
    if (token->kind == JS_REGEX)
        return regex(scope->arena, text);
    text = (Slice){text.data + 1, text.len - 2};
    return token->text.data[0] == '`' ? template_string(scope, text) : string(scope->arena, text);
}

Call js_expression_call(ScriptScope *scope, JsTerm owner, JsSpan arguments) {
    Call call = {.parts = {owner}};
    while (!js_span_empty(arguments) && ++call.count < COUNT_OF(call.parts))
        call.parts[call.count] = js_expression(scope, js_span_take_until(&arguments, ","));
    return call;
}

// A method of a list, with a function that only returns a value.
static JsTerm iterate(ScriptScope *scope, JsTerm list, Slice method, JsSpan function) {
    Arena *arena = scope->arena;
    const ScriptScope before = *scope;
    JsSpan element, body;
    if (!js_span_is_function(function, &element, &body) ||
        (body.end != function.end && !js_span_take(&body, "return")) ||
        !script_scope_loop(scope, list, element))
        return UNTRANSLATED;
    JsTerm value = js_expression(scope, js_span_take_until(&body, ";"));
    script_scope_leave(scope, &before, false);
    JsTerm term = JS_TERM(arena, slice_is_among(method, "every some") ? TERM_BOOLEAN : TERM_LIST,
                          slice_is(method, "every")  ? "$1 all (#2)"
                          : slice_is(method, "some") ? "$1 any (not $3)"
                          : slice_is(method, "map")  ? "$1 map (#4)"
                                                     : "flatten($1 map (if(#3, [], [it])))",
                          list, js_term_truth(arena, value), js_term_not(arena, value), value);
    term.reads &= list.reads | ~(unsigned)READS_ELEMENT;
    return slice_is(method, "find") ? js_term_member(arena, term, JS_NUMERAL(SLICE("0"))) : term;
}

// Takes the keys, indexes and calls that follow `term`.
static JsTerm take_access(ScriptScope *scope, JsTerm term, JsSpan *span) {
    while (term.type && js_span_starts(*span, ". ?. [ (")) {
        JsSpan inside;
        Slice name = {0};
        if ((term.owner || term.reads & READS_ELEMENT) && !js_span_starts(*span, "?."))
            term = demand(scope, term);
        if (js_span_take(span, ". ?.") && !js_span_take_word(span, &name))
            return UNTRANSLATED;
        if (js_span_match(span, "(", &inside))
            term = slice_is_among(name, "every some map filter find")
                       ? iterate(scope, term, name, inside)
                       : invoke(scope, js_expression_call(scope, term, inside), name);
        else if (name.len || js_span_match(span, "[", &inside))
            term = js_expression_member(scope, term,
                                        name.len ? js_term_string(scope->arena, name)
                                                 : js_expression(scope, inside));
    }
    return term;
}

JsTerm js_expression_path(ScriptScope *scope, JsTerm root, JsTerm path) {
    Slice source = slice_at(path.literal, 0) == '[' ? path.literal
                                                    : dotted(scope->arena, SLICE(""), path.literal);
    JsSpan code;
    if (!source.len || !js_token_scan(source, scope->arena, &code))
        return UNTRANSLATED;
    JsTerm part = take_access(scope, root, &code);
    return part.owner && js_span_empty(code) ? part : UNTRANSLATED;
}

static JsTerm take_unary(ScriptScope *scope, JsSpan *span) {
    Arena *arena = scope->arena;
    const JsToken *first = span->at;
    while (js_span_take(span, "! - typeof"))
        continue;
    const JsToken *sign = span->at;
    JsTerm term = take_access(scope, take_primary(scope, span), span);
    while (sign != first && term.type)
        term = slice_is((--sign)->text, "!") ? js_term_not(arena, term)
               : slice_is(sign->text, "-")
                   ? JS_TERM(arena, TERM_NUMBER, "-$1", term)
                   : (JsTerm){TERM_TYPE_OF, .owner = arena_duplicate(arena, &term, sizeof term)};
    return term;
}

// Beside a number, == reads a string as one.
static JsTerm loosely_equal(Arena *arena, JsTerm left, JsTerm right) {
    if (right.type == TERM_UNDEFINED || right.type == TERM_NULL)
        return js_term_compare(arena, left, "==", JS_NULL);
    JsTerm same = js_term_identical(arena, left, right);
    if (!same.type || !JS_IS_VALUE(left) || (left.type == right.type && left.type != TERM_ANY))
        return same;
    const char *mixed = "($1 is number and $2 is string) or ($1 is string and $2 is number)";
    JsTerm numbers = JS_TEST(arena, "number(string(#1)) == number(string(#2))", left, right);
    return js_term_if(arena, JS_TEST(arena, mixed, left, right), numbers, same);
}

// `left && right` or `left || right`, whose value is one of the two.
static JsTerm choose(ScriptScope *scope, JsTerm left, bool is_and, JsTerm right) {
    Arena *arena = scope->arena;
    if (!is_and && JS_IS_COLLECTION(right)) {
        JsTerm either = JS_TERM(arena, right.type, "default(#1, #2)", left, right);
        const char *check = right.type == TERM_LIST ? "$1 is list" : "$1 is object";
        return assume(scope, JS_TEST(arena, check, either, either), either);
    }
    if (left.type == TERM_BOOLEAN && right.type == TERM_BOOLEAN)
        return JS_TEST(arena, is_and ? "$1 and $2" : "$1 or $2", left, right);
    return js_term_if(arena, left, is_and ? right : left, is_and ? left : right);
}

static JsTerm combine(Arena *arena, JsTerm left, Slice sign, JsTerm right) {
    const char *text = arena_copy(arena, sign).data;
    if (slice_is_among(sign, "=== !== == !=")) {
        JsTerm equal = (sign.len == 3 ? js_term_identical : loosely_equal)(arena, left, right);
        // In a list, a value that is absent or of another type is unequal, and not unknown.
        if (sign.len == 3 && left.type == TERM_ANY && right.type > TERM_NULL && equal.type)
            equal = JS_TEST(arena, "[default(#1, nil)] == [#2]", left, right);
        return text[0] == '!' ? js_term_not(arena, equal) : equal;
    }
    if (slice_is_among(sign, "< <= > >="))
        return js_term_compare(arena, left, text, right);
    if (slice_is(sign, "in"))
        return JS_TEST(arena, "has(#2, #1)", left, right);
    if (slice_is(sign, "+"))
        return js_term_add(arena, left, right);
    return JS_TERM(arena, TERM_NUMBER, arena_format(arena, "$1 %s $2", text).data, left, right);
}

static JsTerm take_binary(ScriptScope *scope, JsSpan *span, size_t level) {
    static const char *const levels[] = {
        "||", "&&", "=== !== == !=", "< <= > >= in", "+ -", "* / %"};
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
    JsTerm term = take_binary(scope, &span, 0), sides[2] = {0};
    if (!js_span_take(&span, "?"))
        return js_span_empty(span) ? term : UNTRANSLATED;
    const Branch *outer = scope->branch;
    for (int i = 0;
         i < 2 && script_scope_branch(scope, i ? js_term_not(scope->arena, term) : term, NULL);
         i++) {
        sides[i] = js_expression(scope, i ? span : js_span_take_until(&span, ":"));
        scope->branch = outer;
    }
    return js_term_if(scope->arena, term, sides[0], sides[1]);
}
