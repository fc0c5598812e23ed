#include "import/postman/chai.h"

#include "base/text.h"

// The last word of `pm.response.to.have.status(200)` and the like, as an assertion.
static const char *const states[][2] = {
    {"ok", "status == 200"},
    {"accepted", "status == 202"},
    {"withoutContent", "status == 204"},
    {"badRequest", "status == 400"},
    {"unauthorized unauthorised", "status == 401"},
    {"forbidden", "status == 403"},
    {"notFound", "status == 404"},
    {"notAcceptable", "status == 406"},
    {"rateLimited", "status == 429"},
    {"info", "status < 200"},
    {"success", "status >= 200 and status < 300"},
    {"redirection", "status >= 300 and status < 400"},
    {"clientError", "status >= 400 and status < 500"},
    {"serverError", "status >= 500"},
    {"error", "status >= 400"},
    {"withBody body", "size.decoded > 0"},
    {"json jsonBody", "json(text) != nil"},
};

// The part of `root` that a string such as "items[0].id" names.
static JsTerm response_check_path(ScriptScope *scope, JsTerm root, JsTerm path) {
    Arena *arena = scope->arena;
    const char *dot = slice_at(path.literal, 0) == '[' ? "" : ".";
    JsSpan code;
    if (!js_token_scan(arena_format(arena, "%s%.*s", dot, SLICE_ARG(path.literal)), arena, &code))
        return UNTRANSLATED;
    JsTerm part = js_expression_access(scope, root, &code);
    return part.owner && js_span_empty(code) ? part : UNTRANSLATED;
}

// That it is there, or that it equals the second argument.
static JsTerm check_part(Arena *arena, JsTerm part, Arguments arguments) {
    if (arguments.count > 1)
        return js_term_equal(arena, part, arguments.items[1]);
    return js_term_not(arena, js_term_equal(arena, part, sandbox_global(SLICE("undefined"))));
}

static JsTerm response_check(ScriptScope *scope, Slice word, JsSpan inside) {
    Arena *arena = scope->arena;
    Arguments arguments = js_expression_arguments(scope, inside);
    JsTerm first = arguments.items[0];
    for (size_t i = 0; i < COUNT_OF(states) && !arguments.count; i++)
        if (slice_is_among(word, states[i][0]))
            return (JsTerm){TERM_BOOLEAN, BINDS_AS_LOGIC, READS_RESPONSE,
                            .text = slice_of(states[i][1])};
    if (slice_is_among(word, "status statusCode statusReason"))
        return js_term_equal(
            arena, first.type == TERM_STRING ? (JsTerm){.type = TERM_REASON} : JS_STATUS, first);
    if (slice_is(word, "header"))
        return check_part(arena, js_term_header(arena, first), arguments);
    if (slice_is(word, "jsonBody") && first.type == TERM_STRING)
        return check_part(arena, response_check_path(scope, JS_JSON, first), arguments);
    if (slice_is_among(word, "body jsonBody") && first.type == TERM_OBJECT)
        return js_term_equal(arena, JS_JSON, first);
    if (slice_is(word, "body"))
        return js_term_compare(arena, JS_TEXT, first.type == TERM_REGEX ? "matches" : "==", first);
    return UNTRANSLATED;
}

typedef struct {
    ScriptScope *scope;
    JsTerm subject;
    bool negated, nested, partial, any, deep, of_length;
} Chain;

static JsTerm check_equal(const Chain *chain, JsTerm value) {
    return (chain->deep ? js_term_equal : js_term_identical)(chain->scope->arena, chain->subject,
                                                             value);
}

// Chai compares what is inside such a value by identity, or with `deep` as a whole.
static bool holds_collection(const Chain *chain, JsTerm value) {
    Slice inside = slice_skip(value.text, 1);
    return js_term_is_collection(value) && (slice_contains(inside, SLICE("{")) ||
                                            (!chain->deep && slice_contains(inside, SLICE("["))));
}

// Without `deep`, no list includes a list or an object that the script writes out.
static JsTerm check_include(const Chain *chain, JsTerm part) {
    Arena *arena = chain->scope->arena;
    if (holds_collection(chain, part) || (!chain->deep && part.type == TERM_LIST))
        return UNTRANSLATED;
    JsTerm contains = chain->deep ? js_term_compare(arena, chain->subject, "contains", part)
                                  : js_term_includes(arena, chain->subject, part);
    if (chain->deep || part.type != TERM_OBJECT)
        return contains;
    return js_term_test(arena, "$1 is object and $2", chain->subject, contains);
}

static JsTerm check_state(const Chain *chain, Slice word) {
    Arena *arena = chain->scope->arena;
    if (slice_is_among(word, "true false null undefined"))
        return js_term_equal(arena, chain->subject, sandbox_global(word));
    if (slice_is_among(word, "exist exists"))
        return js_term_compare(arena, chain->subject, "!=", JS_NULL);
    if (slice_is(word, "empty"))
        return js_term_compare(arena, js_term_call(arena, TERM_NUMBER, "len(#1)", chain->subject),
                               "==", js_term_number(SLICE("0")));
    return slice_is(word, "ok") ? js_term_truth(arena, chain->subject) : UNTRANSLATED;
}

static JsTerm check_type(const Chain *chain, JsTerm name) {
    Arena *arena = chain->scope->arena;
    Slice type = text_lower(name.literal, arena);
    if (!slice_is_among(type, "string number boolean object array"))
        return UNTRANSLATED;
    type = slice_is(type, "array") ? SLICE("list") : type;
    return js_term_compare(arena, chain->subject, "is", (JsTerm){TERM_ANY, .text = type});
}

// `property` makes what it names the subject of the links after it.
static JsTerm check_property(Chain *chain, Arguments arguments) {
    JsTerm owner = chain->subject, key = arguments.items[0];
    chain->subject = chain->nested ? response_check_path(chain->scope, owner, key)
                                   : script_scope_member(chain->scope, owner, key);
    if (arguments.count > 1)
        return check_equal(chain, arguments.items[1]);
    return check_part(chain->scope->arena, chain->subject, arguments);
}

static JsTerm check_one_of(const Chain *chain, JsTerm list) {
    Arena *arena = chain->scope->arena;
    if (chain->partial || holds_collection(chain, list))
        return UNTRANSLATED;
    JsTerm among = js_term_compare(arena, chain->subject, "in", list);
    if (!chain->deep && list.reads)
        among = js_term_if_scalar(arena, among, chain->subject);
    if (!chain->subject.owner || !slice_contains(list.text, SLICE("nil")))
        return among;
    return js_term_test(arena, "not $1 and $2", check_state(chain, SLICE("undefined")), among);
}

static JsTerm check_keys(const Chain *chain, JsSpan names) {
    Arena *arena = chain->scope->arena;
    JsSpan listed = names, inside;
    if (js_span_take_group(&listed, "[", &inside) && js_span_empty(listed))
        names = inside;
    JsTerm all = UNTRANSLATED;
    size_t count = 0;
    for (; !js_span_empty(names); count++) {
        JsTerm name = js_expression(chain->scope, js_span_take_item(&names));
        JsTerm has =
            name.type == TERM_STRING ? js_term_has(arena, chain->subject, name) : UNTRANSLATED;
        all = count ? js_term_test(arena, chain->any ? "#1 or #2" : "#1 and #2", all, has) : has;
    }
    if (chain->partial || chain->any)
        return all;
    const char *shape = arena_format(arena, "#1 and len(#2) == %zu", count).data;
    return js_term_test(arena, shape, all, chain->subject);
}

static JsTerm check_call(Chain *chain, Slice word, JsSpan inside) {
    static const char *const signs[][2] = {
        {"above gt greaterThan", ">"},          {"below lt lessThan", "<"},
        {"least gte greaterThanOrEqual", ">="}, {"most lte lessThanOrEqual", "<="},
        {"match matches", "matches"},           {"length lengthOf", "=="},
    };
    Arena *arena = chain->scope->arena;
    if (slice_is_among(word, "keys key"))
        return check_keys(chain, inside);
    Arguments arguments = js_expression_arguments(chain->scope, inside);
    JsTerm first = arguments.items[0], measure = chain->subject;
    if (chain->of_length || slice_is_among(word, "length lengthOf"))
        measure = js_term_length(arena, measure);
    if (slice_is_among(word, "property ownProperty haveOwnProperty"))
        return check_property(chain, arguments);
    if (chain->nested)
        return UNTRANSLATED;
    if (slice_is(word, "oneOf"))
        return check_one_of(chain, first);
    if (slice_is_among(word, "eql eqls"))
        return js_term_equal(arena, chain->subject, first);
    if (slice_is_among(word, "equal equals eq"))
        return check_equal(chain, first);
    if (slice_is_among(word, "include includes contain contains string"))
        return check_include(chain, first);
    if (slice_is_among(word, "a an"))
        return check_type(chain, first);
    if (slice_is(word, "within"))
        return js_term_test(arena, "$1 and $2", js_term_compare(arena, measure, ">=", first),
                            js_term_compare(arena, measure, "<=", arguments.items[1]));
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (slice_is_among(word, signs[i][0]))
            return js_term_compare(arena, measure, signs[i][1], first);
    return UNTRANSLATED;
}

// Whether the word only joins others, or changes what later ones mean.
static bool take_modifier(Chain *chain, Slice word) {
    chain->negated |= slice_is(word, "not");
    chain->nested |= slice_is(word, "nested");
    chain->deep |= slice_is(word, "deep");
    chain->any |= slice_is(word, "any");
    chain->partial |= slice_is_among(word, "include includes contain contains");
    chain->of_length |= slice_is_among(word, "length lengthOf");
    return slice_is_among(word,
                          "to be been is that which and has have with at of same but does still "
                          "also a an deep own all not nested any include includes contain "
                          "contains length lengthOf");
}

bool chai_translate(ScriptScope *scope, JsTerm subject, JsSpan links, Terms *assertions) {
    Chain chain = {.scope = scope, .subject = subject};
    bool of_response = subject.type == TERM_SANDBOX && slice_is(subject.text, "pm.response");
    bool ends_in_check = false;
    for (Slice word; js_span_take(&links, ".") && js_span_take_word(&links, &word);) {
        JsSpan inside = {0};
        bool called = js_span_take_group(&links, "(", &inside);
        ends_in_check = called || !take_modifier(&chain, word);
        if (!ends_in_check)
            continue;
        JsTerm check = of_response ? response_check(scope, word, inside)
                       : called    ? check_call(&chain, word, inside)
                                   : check_state(&chain, word);
        check = chain.negated ? js_term_not(scope->arena, check) : check;
        if (!check.type)
            return false;
        VECTOR_PUSH(assertions, check);
    }
    return ends_in_check && js_span_empty(links);
}
