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

static JsTerm is_there(Arena *arena, JsTerm part) {
    return js_term_not(arena, js_term_equal(arena, part, JS_UNDEFINED));
}

static JsTerm response_check(ScriptScope *scope, Slice word, Call call) {
    Arena *arena = scope->arena;
    JsTerm first = call.parts[1], part = UNTRANSLATED;
    for (size_t i = 0; i < COUNT_OF(states) && !call.count; i++)
        if (slice_is_among(word, states[i][0]))
            return (JsTerm){TERM_BOOLEAN, BINDS_AS_LOGIC, READS_RESPONSE,
                            .text = slice_of(states[i][1])};
    if (slice_is_among(word, "status statusCode statusReason"))
        return js_term_equal(
            arena, first.type == TERM_STRING ? (JsTerm){.type = TERM_REASON} : JS_STATUS, first);
    if (slice_is_among(word, "body jsonBody") && first.type == TERM_OBJECT)
        return js_term_equal(arena, JS_JSON, first);
    if (slice_is(word, "body"))
        return js_term_compare(arena, JS_TEXT, first.type == TERM_REGEX ? "matches" : "==", first);
    if (slice_is_among(word, "header jsonBody"))
        part = slice_is(word, "header") ? js_term_header(arena, first)
                                        : js_expression_path(scope, JS_JSON, first);
    return call.count > 1 ? js_term_equal(arena, part, call.parts[2]) : is_there(arena, part);
}

typedef struct {
    ScriptScope *scope;
    JsTerm subject;
    bool negated, nested, partial, any, deep, of_length;
} Chain;

// Chai compares what is inside such a value by identity, or with `deep` as a whole.
static bool holds_collection(const Chain *chain, JsTerm value) {
    Slice inside = slice_skip(value.text, 1);
    return JS_IS_COLLECTION(value) && (slice_contains(inside, SLICE("{")) ||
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
    return JS_TEST(arena, "if(len(#1) < 0, nil, $1 is object and $2)", chain->subject, contains);
}

static JsTerm check_state(Arena *arena, JsTerm subject, Slice word) {
    if (slice_is_among(word, "true false"))
        return js_term_equal(arena, subject, (JsTerm){TERM_BOOLEAN, .text = word});
    if (slice_is_among(word, "null undefined"))
        return js_term_equal(arena, subject, slice_is(word, "null") ? JS_NULL : JS_UNDEFINED);
    if (slice_is_among(word, "exist exists"))
        return js_term_compare(arena, subject, "!=", JS_NULL);
    if (slice_is(word, "empty"))
        return js_term_compare(arena, JS_TERM(arena, TERM_NUMBER, "len(#1)", subject),
                               "==", JS_NUMERAL(SLICE("0")));
    return slice_is(word, "ok") ? js_term_truth(arena, subject) : UNTRANSLATED;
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
    return JS_TEST(arena, "$1 and $2", is_there(arena, chain->subject), among);
}

static JsTerm check_keys(const Chain *chain, JsSpan names) {
    Arena *arena = chain->scope->arena;
    JsSpan inside;
    if (js_span_match(&names, "[ $", &inside))
        names = inside;
    JsTerm all = UNTRANSLATED;
    size_t count = 0;
    for (; !js_span_empty(names); count++) {
        JsTerm name = js_expression(chain->scope, js_span_take_until(&names, ","));
        JsTerm has = JS_TEST(arena, "has(#1, #2)", chain->subject,
                             name.type == TERM_STRING ? name : UNTRANSLATED);
        all = count ? JS_TEST(arena, chain->any ? "#1 or #2" : "#1 and #2", all, has) : has;
    }
    if (chain->partial || chain->any)
        return all;
    const char *shape = arena_format(arena, "#1 and len(#2) == %zu", count).data;
    return JS_TEST(arena, shape, all, chain->subject);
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
    Call call = js_expression_call(chain->scope, chain->subject, inside);
    JsTerm first = call.parts[1], second = call.parts[2], measure = chain->subject;
    // `property` makes what it names the subject of the links after it.
    if (slice_is_among(word, "property ownProperty haveOwnProperty")) {
        chain->subject = (chain->nested ? js_expression_path
                                        : js_expression_member)(chain->scope, measure, first);
        JsTerm equal =
            (chain->deep ? js_term_equal : js_term_identical)(arena, chain->subject, second);
        equal.opposite = NULL; // which would hold where the owner is missing
        return call.count < 2 ? is_there(arena, chain->subject) : equal;
    }
    if (slice_is(word, "oneOf"))
        return check_one_of(chain, first);
    if (slice_is_among(word, "equal equals eq") && !chain->deep)
        return js_term_identical(arena, measure, first);
    if (slice_is_among(word, "equal equals eq eql eqls"))
        return js_term_equal(arena, measure, first);
    if (slice_is(word, "string"))
        return JS_TEST(arena, "lower(#1) is string and $1 contains $2", measure, first);
    if (slice_is_among(word, "include includes contain contains") && !chain->nested)
        return check_include(chain, first);
    Slice type = text_lower(first.literal, arena);
    if (slice_is_among(word, "a an") && slice_is_among(type, "string number boolean object array"))
        return JS_TEST(arena, "$1 is #2", measure,
                       JS_NAME(TERM_ANY, 0, slice_is(type, "array") ? "list" : type.data));
    if (chain->of_length || slice_is_among(word, "length lengthOf"))
        measure = js_term_length(arena, measure);
    if (slice_is(word, "within"))
        return JS_TEST(arena, "$1 and $2", js_term_compare(arena, measure, ">=", first),
                       js_term_compare(arena, measure, "<=", second));
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (slice_is_among(word, signs[i][0]) && !JS_IS_LITERAL(first, TERM_STRING))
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
        bool called = js_span_match(&links, "(", &inside);
        ends_in_check = called || !take_modifier(&chain, word);
        if (!ends_in_check)
            continue;
        JsTerm check = of_response
                           ? response_check(scope, word, js_expression_call(scope, subject, inside))
                       : called ? check_call(&chain, word, inside)
                                : check_state(scope->arena, chain.subject, word);
        check = chain.negated ? js_term_not(scope->arena, check) : check;
        if (!check.type)
            return false;
        VECTOR_PUSH(assertions, check);
    }
    return ends_in_check && js_span_empty(links);
}
