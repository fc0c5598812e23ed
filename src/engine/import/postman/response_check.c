#include "import/postman/response_check.h"

#include "import/postman/js_expression.h"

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

JsTerm response_check_path(ScriptScope *scope, JsTerm root, JsTerm path) {
    Arena *arena = scope->arena;
    if (!js_term_is_literal(path, TERM_STRING) || !path.literal.len)
        return UNTRANSLATED;
    const char *dot = path.literal.data[0] == '[' ? "" : ".";
    JsSpan code;
    if (!js_token_scan(arena_format(arena, "root%s%.*s", dot, SLICE_ARG(path.literal)), arena,
                       &code))
        return UNTRANSLATED;
    size_t mark = scope->shadows.count;
    script_scope_declare(scope, SLICE("root"), root);
    JsTerm part = js_expression(scope, code);
    script_scope_leave(scope, mark);
    return part.owner ? part : UNTRANSLATED;
}

// That it is there, or that it equals the second argument.
static JsTerm check_part(Arena *arena, JsTerm part, Arguments arguments) {
    if (arguments.count > 1)
        return js_term_equal(arena, part, arguments.items[1]);
    return js_term_not(arena, js_term_equal(arena, part, sandbox_global(SLICE("undefined"))));
}

JsTerm response_check(ScriptScope *scope, Slice word, JsSpan inside) {
    Arena *arena = scope->arena;
    Arguments arguments = js_expression_arguments(scope, inside);
    JsTerm first = arguments.items[0];
    for (size_t i = 0; i < COUNT_OF(states) && !arguments.count; i++)
        if (slice_is_among(word, states[i][0]))
            return (JsTerm){TERM_BOOLEAN, BINDS_AS_LOGIC, READS_RESPONSE,
                            .text = slice_of(states[i][1])};
    if (slice_is_among(word, "status statusCode statusReason"))
        return js_term_equal(
            arena, first.type == TERM_STRING ? (JsTerm){.type = TERM_REASON} : js_term_status(),
            first);
    if (slice_is(word, "header"))
        return check_part(arena, js_term_header(arena, first), arguments);
    if (slice_is(word, "jsonBody") && first.type == TERM_STRING)
        return check_part(arena, response_check_path(scope, js_term_body(), first), arguments);
    if (slice_is_among(word, "body jsonBody") && first.type == TERM_OBJECT)
        return js_term_equal(arena, js_term_body(), first);
    if (slice_is(word, "body"))
        return js_term_compare(arena, js_term_text(),
                               first.type == TERM_REGEX ? "matches" : "==", first);
    return UNTRANSLATED;
}
