// A scope with a JSON body and a list of responses, for the tests of expressions and templates.
#pragma once

#include "testing.h"

#include "check/response_list.h"
#include "expr/template.h"
#include "kinds/http/response_value.h"
#include "value/json.h"

#include <stdlib.h>

static const char sample_body[] =
    "{\"order\":{\"id\":7,\"status\":\"pending\",\"total\":2000},\"name\":\"Zoë\",\"gone\":null,"
    "\"tags\":[\"a\",\"b\"],\"empty\":[],\"ok\":true,\"big\":9007199254740993,\"price\":1.10,"
    "\"items\":[{\"sku\":\"a\",\"qty\":2,\"off\":5},{\"sku\":\"b\",\"qty\":0,\"off\":null},"
    "{\"sku\":\"c\",\"qty\":9}]}";

typedef struct {
    Scope scope;
    Arena arena;
    ExprCompiler *compiler;
    Evaluation evaluation;
    Value names[NAME_COUNT];
    Transcript transcript;
    Answer answer;
    ResponseList *responses;
} World;

static inline Value world_lookup(const Scope *scope, Name name, Arena *arena) {
    const World *world = (const World *)scope;
    if (name == NAME_RESPONSES)
        return response_list_value(world->responses);
    return name > NAME_RESPONSE ? world->names[name] : answer_field(&world->answer, name, arena);
}

static inline Value world_header_values(const Scope *scope, Slice header, Arena *arena) {
    return answer_header_values(&((const World *)scope)->answer, header, arena);
}

// Makes this the response, and the last of `responses`. A status of 0 is no response.
static inline void world_respond(World *world, int status, const char *type, const char *body) {
    const Field headers[] = {{SLICE("Content-Type"), slice_of(type)},
                             {SLICE("Set-Cookie"), SLICE("a=1")},
                             {SLICE("Set-Cookie"), SLICE("b=2")}};
    const Part response = {
        .direction = DIRECTION_RECEIVED,
        .fields = {ARENA_COPY_ARRAY(&world->arena, headers, COUNT_OF(headers)), COUNT_OF(headers)},
        .body = {.bytes = slice_of(body), .size = strlen(body)}};
    world->transcript = (Transcript){
        .outcome = {.came = status != 0, .code = status},
        .parts = ARENA_COPY_ARRAY(&world->arena, &response, 1),
        .part_count = 1,
        .timing.phases = {PHASE_NOT_APPLICABLE, MILLISECOND, PHASE_NOT_APPLICABLE, 2 * MILLISECOND,
                          3500 * MICROSECOND},
    };
    world->answer = (Answer){&http_answers, .transcript = &world->transcript};
    response_list_add(world->responses, &world->answer, false);
}

static inline void world_define(World *world, Name name, const char *json) {
    Error error;
    assert_true(json_parse(slice_of(json), &world->arena, &world->names[name], &error));
}

static inline const Expr *world_compile(World *world, const char *source) {
    Error error;
    const Expr *expr = expr_compile(world->compiler, slice_of(source), SLICE(""), &error);
    if (!expr)
        fail_msg("%.200s: column %u: %.*s", source, error.column, SLICE_ARG(error.message));
    return expr;
}

// The outcome, which must be the same with and without tracing.
static inline Outcome world_test(World *world, const char *source) {
    const Expr *expr = world_compile(world, source);
    Outcome outcome = expr_test(expr, &world->evaluation);
    if (expr_explain(expr, &world->evaluation, &world->arena).outcome != outcome)
        fail_msg("%.200s: tracing changes the outcome", source);
    return outcome;
}

typedef struct {
    const char *source, *expected;
} Case;

static inline void expect_cases(World *world, const Case *cases, size_t count,
                                const char *(*describe)(World *, const char *)) {
    size_t wrong = 0;
    for (const Case *it = cases; it < cases + count; it++) {
        const char *actual = describe(world, it->source);
        if (strcmp(actual, it->expected) != 0) {
            print_error("%s\ngot:\n%s\nexpected:\n%s\n", it->source, actual, it->expected);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

// `responses` is a 503 with a JSON body, a 404 in plain text, no response, and a 200 with the
// sample body, which is also the response.
static inline int world_setup(void **state) {
    World *world = calloc(1, sizeof *world);
    assert_non_null(world);
    *state = world;
    world->scope = (Scope){.lookup = world_lookup, .header_values = world_header_values};
    world->compiler = expr_compiler_new(&world->arena);
    world->evaluation = (Evaluation){.scope = &world->scope, .arena = &world->arena};
    world->responses =
        response_list_new(&http_answers, NAMES_OF_RESPONSE & ~names_with(FIELD_IS_SENT));
    world_respond(world, 503, "application/json", "{\"a\":1,\"b\":2}");
    world_respond(world, 404, "text/plain", "nothing here");
    world_respond(world, 0, "", "");
    world_respond(world, 200, "application/json", sample_body);
    world_define(world, NAME_ENV,
                 "{\"base\":\"http://h:1\",\"id\":\"a/b#c\",\"qty\":2,\"re\":\"^[ab]$\"}");
    world_define(world, NAME_TASKS, "{\"create-order\":{\"results\":{\"id\":7}}}");
    return 0;
}

static inline int world_teardown(void **state) {
    World *world = *state;
    response_list_free(world->responses);
    expr_compiler_free(world->compiler);
    arena_free(&world->arena);
    free(world);
    return 0;
}

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, world_setup, world_teardown)
