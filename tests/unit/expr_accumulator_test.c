#include "expr_testing.h"

#include "expr/operators.h"

enum { PAGES = 40 };

// Early pages often lack a key, and late ones may have one of another type.
static const char *random_page(World *world, uint64_t *seed, int page) {
    static const char *const extras[] = {"",           ",\"opt\":null",  ",\"opt\":1",
                                         ",\"opt\":2", ",\"opt\":\"x\"", ",\"opts\":1"};
    uint32_t extra = random_below(seed, page < 3 ? 3 : page < 30 ? 4 : COUNT_OF(extras));
    uint32_t n = random_below(seed, 30);
    return arena_format(&world->arena, "{\"n\":%u,\"items\":%s%s}", n,
                        n % 3 ? n % 2 ? "[1.5,7]" : "[3]" : "[]", extras[extra])
        .data;
}

static const char *outcome(World *world, const Expr *expr, Accumulators *accumulators) {
    Arena scratch = {0};
    const Evaluation evaluation = {
        .scope = &world->scope, .arena = &scratch, .accumulators = accumulators};
    Value value;
    Error error;
    Buffer text = {0};
    if (expr_evaluate(expr, &evaluation, &value, &error))
        json_write(&text, value);
    else
        buffer_append(&text, error.message);
    arena_free(&scratch);
    return buffer_finish(&text, &world->arena).data;
}

static void start_anew(World *world) {
    response_list_free(world->responses);
    world->responses = response_list_new(&http_answers, names_with(FIELD_IS_JSON));
}

TEST(accumulators_change_no_result) {
    static const char *const sources[] = {
        "sum(responses map (len(it.body.items)))",
        "sum(flatten(responses map (it.body.items)))",
        "sum(responses map (it.body.n * 1s)) / 1s",
        "default(sum(responses map (default(it.body.opt, nil))), -1)",
        "max(flatten(responses map (it.body.items)))",
        "min(responses[2:] map (it.body.n))",
        "sum(responses[-2:] map (it.body.n))",
        "sum(responses[1:-1] map (it.body.n))",
        "sum(responses[:body.n] map (it.body.n))",
        "responses where (it.body.opt > 1) map (it.body.n)",
        "responses map (it.body.opt)",
        "responses map (it.body.n) where (it > body.n)",
        "responses map (it.body.n + len(responses))",
        "responses map (it.body.n + len(headerValues('set-cookie')) + env.qty)",
        "responses map ([it.body.n, upper(env.id), tasks.create-order.results])",
        "unique(responses map (it.body.n))",
        "body.n in responses[:-1] map (it.body.n)",
        "[1, 2] map (it in unique(responses map (it.body.n)))",
        "responses any (it.body.opt == 2)",
        "responses all (it.body.opt < 2 or it.body.n > 3)",
        "responses none (1 / it.body.n > 0.5)",
        "body.n < 20 or sum(responses map (it.body.n)) % 2 == 0",
    };
    World *world = *state;
    uint64_t seed = 3;
    for (size_t i = 0; i < 10 * COUNT_OF(sources); i++) {
        const Expr *expr = world_compile(world, sources[i % COUNT_OF(sources)]);
        Arena lasting = {0};
        Accumulators *accumulators = accumulators_new(expr, &lasting);
        start_anew(world);
        for (int page = 0; page < PAGES; page++) {
            world_respond(world, 200, "application/json", random_page(world, &seed, page));
            assert_string_equal(outcome(world, expr, accumulators), outcome(world, expr, NULL));
        }
        arena_free(&lasting);
    }
}

typedef struct {
    Lazy lazy;
    size_t *reads;
} Counter;

static Value count_read(const Lazy *lazy, Slice key, Arena *arena) {
    (void)key;
    return value_integer(arena, (int64_t)++ * ((const Counter *)lazy)->reads);
}

TEST(each_response_is_looked_at_once) {
    static const char *const sources[] = {
        "sum(responses map (env[string(it.status)])) > 0",
        "responses where (env[string(it.status)] > 0) count > 0",
        "responses all (env[string(it.status)] > 0)",
        "not (0 in unique(flatten(responses[0:] map ([env[string(it.status)]]))))",
    };
    static const LazyType type = {.field = count_read};
    World *world = *state;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        size_t reads = 0;
        const Counter counter = {{&type}, &reads};
        world->names[NAME_ENV] = value_lazy(&counter.lazy);
        const Expr *expr = world_compile(world, sources[i]);
        Arena lasting = {0};
        Accumulators *accumulators = accumulators_new(expr, &lasting);
        start_anew(world);
        for (int page = 0; page < PAGES; page++) {
            world_respond(world, 200, "application/json", "{}");
            assert_string_equal(outcome(world, expr, accumulators), "true");
        }
        assert_int_equal(reads, PAGES);
        arena_free(&lasting);
        world->names[NAME_ENV] = (Value){0};
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(accumulators_change_no_result),
        WORLD_TEST(each_response_is_looked_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
