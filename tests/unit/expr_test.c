#include "expr_testing.h"

static void expect_all(World *world, const char *const *sources, size_t count, Outcome expected) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        Outcome outcome = world_test(world, sources[i]);
        if (outcome != expected)
            print_error("%s: outcome %d, expected %d\n", sources[i], outcome, expected);
        wrong += outcome != expected;
    }
    assert_int_equal(wrong, 0);
}

// Neither it nor its opposite holds.
static void expect_unknown(World *world, const char *const *sources, size_t count,
                           Outcome expected) {
    expect_all(world, sources, count, expected);
    for (size_t i = 0; i < count; i++) {
        const char *opposite = arena_format(&world->arena, "not (%s)", sources[i]).data;
        expect_all(world, &opposite, 1, expected);
    }
}

TEST(numbers_are_exact) {
    static const char *const sources[] = {
        "body.big != 9007199254740992",
        "0.1 + 0.2 == 0.3",
        "1.0 == 1e0",
        "1e-2 == 0.01",
        "1e999999 > 1e999998",
        "string(body.price) == \"1.10\"",
        "2 / 3 == 0.6666666666666666666666666666666667",
        "-7 % 3 == -1",
    };
    expect_all(*state, sources, COUNT_OF(sources), OUTCOME_HELD);
}

TEST(operators_bind_as_documented) {
    static const char *const sources[] = {
        "1 + 2 * 3 == 7",
        "(1 + 2) * 3 == 9",
        "10 - 2 - 3 == 5",
        "-body.order.id + 8 == 1",
        "true or false and false",
        "not status == 404 and !false",
        "false || true && true",
        "not (false and 1 / 0 == 1)",
        "true or 1 / 0 == 1",
        "body.items where (it.qty > 0) map (it.sku) == [\"a\", \"c\"]",
        "\"a\" in body.items map (it.sku)",
        "body.tags count 1 + 1",
        "\"a\" + \"\" + body.name + \"b\" + \"c\" == \"aZoëbc\"",
    };
    expect_all(*state, sources, COUNT_OF(sources), OUTCOME_HELD);
}

TEST(paths_reach_keys_indexes_and_slices) {
    static const char *const sources[] = {
        "tasks.create-order.results.id == body[\"order\"].id",
        "headers.content-type == headers[\"CONTENT-TYPE\"]",
        "body[\"or\" + \"der\"].id == 7",
        "body.tags[-1] == \"b\" and body.tags[1.0] == \"b\"",
        "body.tags[0:1] == [\"a\"] and body.tags[1:] == [\"b\"] and body.tags[:-1] == [\"a\"]",
        "body.tags[2:2] == []",
        "body.name[1:3] == \"oë\"",
        "bytes[0] == 123 and bytes[0:2] == '{\"'",
        "responses[0].body.b == 2 and response.status == 200",
        "responses[-1].body == body",
    };
    expect_all(*state, sources, COUNT_OF(sources), OUTCOME_HELD);
}

TEST(comparisons_hold) {
    static const char *const sources[] = {
        "{\"b\": [1, 2], \"a\": nil} == {\"a\": null, \"b\": [1.0, body.items[0].qty]}",
        "\"a\" < \"b\" and 2 <= 2 and 3 >= 2 and 1s > 999ms",
        "status in [200, 201] and not (status in [404, nil])",
        "\"oë\" in body.name and body.name startsWith \"Z\" and body.name endsWith \"ë\"",
        "body contains {\"order\": {\"id\": 7}, \"items\": [{\"qty\": 2}, {}, {\"sku\": \"c\"}]}",
        "not (body contains {\"tags\": []})",
        "headers contains {\"content-type\": \"application/json\"}",
        "body.name matches '^\\w+.$' and not (body.name matches \"^o\")",
        "body.tags all (it matches env.re)",
        "body.order is object and body.tags is list and body.gone is nil and response is object",
        "1.0 is integer and not (1.5 is integer) and not (body.gone is string)",
        "body.tags count >= 1 and body.tags count != 3",
        "body.empty all (false) and body.empty none (true) and not (body.empty any (true))",
        "body.items all (body.tags any (it == \"a\") and it.qty < 10)",
        "responses[0] != responses[3] and responses[0] in responses",
        "duration.total - duration.ttfb == 1.5ms and 2 * 1m == 120s and 1s / 4 == 250ms",
        "1s / 1ms == 1000 and -1s < 0s",
    };
    expect_all(*state, sources, COUNT_OF(sources), OUTCOME_HELD);
}

TEST(functions_give_these_values) {
    static const char *const sources[] = {
        "len(body.name) == 3 and len(body.order) == 3 and len(body.tags) == 2 and len(responses) "
        "== 4",
        "has(body, \"gone\") and not has(body, \"went\") and has(headers, \"SET-COOKIE\")",
        "keys(body.order) == [\"id\", \"status\", \"total\"] and values(body.order) == [7, "
        "\"pending\", 2000]",
        "flatten([[1, [2]], 3, []]) == [1, [2], 3]",
        "sum([0.1, 0.2]) == 0.3 and sum([]) == 0 and sum([1s, 2ms]) == 1002ms",
        "min([3, 1e0, 2]) == 1 and max([\"a\", \"b\"]) == \"b\" and max([1s, 2m]) == 2m",
        "sorted([10, 9, -1]) == [-1, 9, 10] and sorted([2s, 1s]) == [1s, 2s]",
        "unique([1, 1.0, \"1\", {\"a\": 1}, {\"a\": 1}]) == [1, \"1\", {\"a\": 1}]",
        "abs(-1.5) == 1.5 and abs(-1s) == 1s and round(2.345, 2) == 2.35 and round(2.5) == 3",
        "percentile([15, 20, 35, 40, 50], 40) == 20 and percentile([15, 20, 35, 40, 50], 40.1) == "
        "35",
        "percentile([2s, 1s], 0) == 1s and percentile([2s, 1s], 100) == 2s",
        "number(\" 08 \") == 8 and number(\"-1.5e1\") == -15",
        "string([1, \"a\"]) == '[1,\"a\"]' and string(1.5s) == \"1.5s\" and json('{\"a\": "
        "[1]}').a[0] == 1",
        "upper(body.name) == \"ZOË\" and lower(\"ÄB\") == \"äb\" and lower(\"\") == \"\" and "
        "trim(\" a\\n\") == \"a\"",
        "split(\"a,,b,\", \",\") == [\"a\", \"\", \"b\", \"\"] and join([1, \"a\"], \", \") == "
        "\"1, a\"",
        "replace(\"aaa\", \"aa\", \"b\") == \"ba\"",
        "capture(\"id=42;\", 'id=(\\d+)') == \"42\" and capture(\"x\", '(\\d)') == nil",
        "default(body.no.such, 1) == 1 and default(body.gone, 1) == 1 and default(0, 1) == 0",
        "default(duration.dns, 0s) == 0s and raw(1) == 1",
        "headerValues(\"set-cookie\") == [\"a=1\", \"b=2\"]",
    };
    expect_all(*state, sources, COUNT_OF(sources), OUTCOME_HELD);
}

TEST(absent_equals_nil_where_its_parent_exists) {
    static const char *const sources[] = {
        "body.typo == nil and nil == body.typo and not (body.typo != nil) and body.typo is nil",
        "body.gone.key == nil and body.tags[2] == nil and body.tags[-3] == nil",
        "body.tags[0:3] == nil and body.tags[1e30] == nil",
        "body.typo in [nil, 1]",
        "body.gone != 1 and body.order != nil",
        "body.typo == 1 or true",
        "not (body.typo == 1 and false)",
        "body.items any (it.off == 5) and not (body.items all (it.off > 5))",
        "body.items where (it.off > 1) count 1",
    };
    expect_all(*state, sources, COUNT_OF(sources), OUTCOME_HELD);
}

TEST(nothing_unknown_holds) {
    static const char *const sources[] = {
        "body.order.statsu != \"failed\"",
        "body.usr.hash == nil",
        "body.usr.hash is nil",
        "body.typo == body.other",
        "body.typo is string",
        "body.typo",
        "body.gone",
        "body.gone < 1",
        "body.gone contains \"a\"",
        "body.typo in []",
        "body.typo matches \"a\"",
        "body.typo count 0",
        "body.typo all (true)",
        "body.tags[0:3] all (true)",
        "status != \"200\"",
        "status in [\"200\"]",
        "duration.total < 500",
        "true < false",
        "body.order contains \"id\"",
        "body.order count 3",
        "status startsWith \"2\"",
        "len(body.typo) == nil",
        "-body.typo == nil",
        "body.typo + 1 == nil",
        "[body.typo] == [nil]",
        "max([]) == nil",
        "sum([1, nil]) == 1",
        "body.items all (it.off > 1)",
        "body.items where (it.typo == 1) count 0",
        "body.items where (it.sku == 1) count 0",
        "body.items where (it.off > 1 and it.sku > 1) count 0",
        "unique(body.items map (it.typo)) count 1",
        "default(status == \"200\", true)",
        "results == nil",
    };
    expect_unknown(*state, sources, COUNT_OF(sources), OUTCOME_FAILED);
}

TEST(a_likely_typo_is_never_taken_for_nil) {
    static const char *const sources[] = {
        "body.odrer == nil",
        "nil != body.odrer",
        "body.odrer is nil",
        "body[\"odrer\"] in [nil]",
        "default(body.odrer, 1) == 1",
        "default(body.odrer.id + 1, 1) == 1",
        "body.items all (it.skus == nil)",
        "body.items where (it.offs != nil) count 0",
        "body.items where (it.offs > 9 or it.qty == 9) count 1",
        "body.items map (default(it.offs, 0)) == [0, 0, 0]",
        "[responses[0]] none (it.stauts != nil)",
        "[responses[0]] none (it.reqest != nil)",
        "headers.set-cokie == nil",
        "headerValues(\"Set-Cokie\") count 0",
        "tasks.create-order.results.ID == nil",
        "link('</2>; rel=next', \"nxet\") == nil",
        "body contains {\"order\": {\"stauts\": \"pending\"}}",
    };
    expect_unknown(*state, sources, COUNT_OF(sources), OUTCOME_FAILED);
    static const char *const exact[] = {
        "not has(body, \"odrer\")",
        "not has(body, \"odrer\") or body.odrer == 1",
        "body.goen == nil",
        "body[\"od\" + \"rer\"] == nil",
        "not (body contains {\"ok\": false, \"odrer\": 1})",
        "headerValues(\"Location\") count 0",
    };
    expect_all(*state, exact, COUNT_OF(exact), OUTCOME_HELD);
}

static const char *verdict_beside(World *world, const char *keys) {
    Slice known = slice_of(keys), written = slice_split(&known, ' ');
    Slice source = arena_format(&world->arena, "{'%.*s': 1}['%.*s'] == nil", SLICE_ARG(known),
                                SLICE_ARG(written));
    return world_test(world, source.data) == OUTCOME_HELD ? "another key" : "typo";
}

TEST(a_typo_is_one_slip_of_the_hand) {
    static const Case cases[] = {
        {"erors errors", "typo"},
        {"error errors", "typo"},
        {"errors error", "typo"},
        {"errorz errors", "typo"},
        {"nxet next", "typo"},
        {"nxt next", "typo"},
        {"nect next", "typo"},
        {"ulr url", "typo"},
        {"ID id", "typo"},
        {"next_page nextPage", "typo"},
        {"lnie1 line1", "typo"},
        {"ip id", "another key"},
        {"uid id", "another key"},
        {"tax tag", "another key"},
        {"data date", "another key"},
        {"next text", "another key"},
        {"ctime mtime", "another key"},
        {"line2 line1", "another key"},
        {"address2 address", "another key"},
        {"address address2", "another key"},
        {"a12 a21", "another key"},
        {"deletedBy deletedAt", "another key"},
        {"_ -", "another key"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), verdict_beside);
}

TEST(absent_equals_only_a_nil_that_is_written_out) {
    static const char *const sources[] = {
        "body.owner == body.gone",
        "body.gone != body.owner",
        "body.owner == default(body.other, nil)",
        "body.owner in [body.gone]",
        "body.items map (default(it.off, nil)) contains body.owner",
        "body.tags[5] == body.gone",
        "capture('a', '(b)') == body.gone",
    };
    expect_unknown(*state, sources, COUNT_OF(sources), OUTCOME_FAILED);
    static const char *const written[] = {
        "body.owner == (null) and body.owner in [status, nil] and [nil] contains body.owner",
        "default(body.owner, nil) == body.gone and body.gone in [body.gone]",
    };
    expect_all(*state, written, COUNT_OF(written), OUTCOME_HELD);
}

TEST(a_search_for_something_computed_and_empty_is_unknown) {
    world_define(*state, NAME_ENV, "{\"version\":\"\",\"part\":{}}");
    static const char *const sources[] = {
        "text contains env.version",
        "env.version in bytes",
        "text startsWith env.version",
        "text endsWith trim(' ')",
        "text matches env.version",
        "body contains env.part",
        "default(text contains env.version, true)",
        "['', 'a'] where (text contains it) count 1",
    };
    expect_unknown(*state, sources, COUNT_OF(sources), OUTCOME_FAILED);
    static const char *const meant[] = {
        "text contains '' and text matches '' and body contains {}",
        "[''] contains env.version and not (env.version contains 'a')",
        "len(env.version) == 0 or text contains env.version",
    };
    expect_all(*state, meant, COUNT_OF(meant), OUTCOME_HELD);
}

TEST(a_phase_that_did_not_happen_is_not_applicable) {
    static const char *const sources[] = {
        "duration.dns < 1s",
        "duration.dns != nil",
        "duration.tls + duration.connect < 1s",
        "true and duration.tls == 0s",
        "responses where (it.duration.tls > 1s) count 0",
        "max(responses map (it.duration.dns)) < 1s",
    };
    expect_unknown(*state, sources, COUNT_OF(sources), OUTCOME_NOT_APPLICABLE);
}

TEST(what_cannot_be_evaluated_errors) {
    static const char *const sources[] = {
        "body.name.first == nil",     "body.tags.first == nil",
        "status.code == nil",         "body.order[0] == nil",
        "body.tags[0.5] == nil",      "body.name",
        "body.name or true",          "body.tags all (it)",
        "1 / 0 == 1 or true",         "body.typo == 1 / 0",
        "\"a\" + 1 == \"a1\"",        "1s + 1 == 1s",
        "200d * 1000 > 1s",           "len(status) == 3",
        "sum([\"a\"]) == 0",          "sorted([1, \"a\"]) == []",
        "number(\"1x\") == 1",        "json(\"{\") == nil",
        "percentile([1], 101) == 1",  "split(\"a\", \"\") == []",
        "\"a\" matches \"(\" + \"\"", "capture(\"a\", \"a\" + \"\") == nil",
        "default(1 / 0, 1) == 1",
    };
    expect_unknown(*state, sources, COUNT_OF(sources), OUTCOME_ERRORED);
}

static const char *repeated(World *world, const char *first, const char *part, size_t count,
                            const char *last) {
    Buffer text = {0};
    buffer_append_text(&text, first);
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&text, part);
    buffer_append_text(&text, last);
    return buffer_finish(&text, &world->arena).data;
}

TEST(a_long_chain_takes_no_stack) {
    World *world = *state;
    const char *const sources[] = {
        repeated(world, "0", " + 1", 100000, " == 100000"),
        repeated(world, "len('a'", " + 'a'", 100000, ") == 100001"),
        repeated(world, "default(body", ".a", 100000, ", true)"),
        repeated(world, "true", " and true", 100000, ""),
        repeated(world, "[1]", " map (it)", 100000, " count 1"),
    };
    expect_all(world, sources, COUNT_OF(sources), OUTCOME_HELD);
}

TEST(nesting_stops_at_its_limit) {
    World *world = *state;
    const char *const openers[] = {"(", "not not (", "[1] all (", "raw("};
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        size_t depth = i == 1 ? EXPR_MAX_DEPTH / 3 : EXPR_MAX_DEPTH;
        const char *inner = repeated(world, "true", ")", depth, "");
        assert_int_equal(world_test(world, repeated(world, "", openers[i], depth, inner)),
                         OUTCOME_HELD);
        Error error;
        Slice deeper = slice_of(repeated(world, "", openers[i], depth + 1, inner));
        assert_null(expr_compile(world->compiler, deeper, SLICE(""), &error));
        assert_slice_equal(error.message, "the expression is nested more than 256 levels deep");
    }
}

TEST(built_text_stops_at_its_limit) {
    World *world = *state;
    const char *arguments = repeated(world, ", 'a', '", "a", 10000, "')");
    const char *source = repeated(world, "len(replace(replace('a'", arguments, 2, ") > 0");
    assert_int_equal(world_test(world, source), OUTCOME_ERRORED);
}

typedef struct {
    Lazy lazy;
    size_t *reads;
} Counter;

static Value count_read(const Lazy *lazy, Slice key, Arena *arena) {
    ++*((const Counter *)lazy)->reads;
    Value field = {0};
    Error error;
    assert_true(json_parse(slice_is(key, "body") ? SLICE("{\"a\":1,\"b\":2}")
                                                 : SLICE("[1,2,3,4,5,6,7,8,9]"),
                           arena, &field, &error));
    return field;
}

static Value counter_keys(const Lazy *lazy, Arena *arena) {
    (void)lazy;
    return answer_type_keys(&http_answers, false, arena);
}

static size_t reads_of(World *world, const char *source) {
    static const LazyType type = {.field = count_read, .keys = counter_keys, .is_response = true};
    size_t reads = 0;
    Counter counter = {{&type}, &reads};
    Value items[] = {value_lazy(&counter.lazy), value_lazy(&counter.lazy),
                     value_lazy(&counter.lazy)};
    world->names[NAME_RUN] = items[0];
    world->names[NAME_RESULTS] = value_list(items, COUNT_OF(items));
    assert_int_equal(expr_test(world_compile(world, source), &world->evaluation), OUTCOME_HELD);
    world->names[NAME_RUN] = world->names[NAME_RESULTS] = (Value){0};
    return reads;
}

TEST(a_loop_builds_each_body_once_and_each_invariant_once) {
    assert_int_equal(reads_of(*state, "results all (it.body.a == 1 and it.body.b == 2)"), 3);
    assert_int_equal(reads_of(*state, "[1, 2, 9] all (it in unique(run.list))"), 1);
    assert_int_equal(reads_of(*state, "[0, 10] none (run.list contains it)"), 1);
    assert_int_equal(reads_of(*state, "[[1], [2, 3]] all (it all (it <= max(run.list)))"), 1);
}

// In the order in which `and` takes the least and `or` the greatest.
typedef enum { IS_FALSE, IS_UNKNOWN, IS_TRUE } Truth;

static Truth write_random_logic(Buffer *out, uint64_t *seed, int depth) {
    static const char *const leaves[] = {
        [IS_FALSE] = "status == 1", [IS_UNKNOWN] = "body.typo == 1", [IS_TRUE] = "body.ok"};
    uint32_t form = depth ? random_below(seed, 7) : 0;
    if (form == 0) {
        Truth leaf = (Truth)random_below(seed, 3);
        buffer_append_text(out, leaves[leaf]);
        return leaf;
    }
    static const char *const forms[][3] = {
        [1] = {"not (", ") and (", ")"},
        [2] = {"(", ") and (", ")"},
        [3] = {"[0, 1] all (it == 1 or (", ") and it == 0 and (", "))"},
        [4] = {"(", ") or (", ")"},
        [5] = {"[0, 1] any (it == 0 and (", ") or it == 1 and (", "))"},
        [6] = {"[0, 1] none (it == 0 and (", ") or it == 1 and (", "))"},
    };
    buffer_append_text(out, forms[form][0]);
    Truth a = write_random_logic(out, seed, depth - 1);
    buffer_append_text(out, forms[form][1]);
    Truth b = write_random_logic(out, seed, depth - 1);
    buffer_append_text(out, forms[form][2]);
    a = form == 1 ? IS_TRUE - a : a;
    Truth both = (form <= 3) == (a < b) ? a : b;
    return form == 6 ? IS_TRUE - both : both;
}

TEST(logic_has_three_values_as_in_sql) {
    World *world = *state;
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        Buffer text = {0};
        Truth truth = write_random_logic(&text, &seed, 4);
        const char *source = buffer_finish(&text, &world->arena).data;
        const char *opposite = arena_format(&world->arena, "not (%s)", source).data;
        expect_all(world, &source, 1, truth == IS_TRUE ? OUTCOME_HELD : OUTCOME_FAILED);
        expect_all(world, &opposite, 1, truth == IS_FALSE ? OUTCOME_HELD : OUTCOME_FAILED);
    }
}

static void write_random_source(Buffer *out, uint64_t *seed, int depth) {
    static const char *const values[] = {
        "body",         "body.items", "body.tags", "body.name", "body.gone", "body.typo",
        "it",           "it.qty",     "responses", "response",  "headers",   "duration",
        "duration.dns", "bytes",      "0",         "-1",        "2.5",       "1s",
        "''",           "'(a)'",      "nil",       "true",      "[]",        "{}"};
    // Each # stands for an operand.
    static const char *const forms[] = {"# == #",        "# < #",
                                        "# + #",         "# / #",
                                        "# in #",        "# contains #",
                                        "# matches #",   "# count #",
                                        "# is list",     "# and #",
                                        "not #",         "-#",
                                        "#[#]",          "#[#:#]",
                                        "#.body",        "[#, #]",
                                        "{'a': #}",      "# where (#)",
                                        "# map (#)",     "# all (#)",
                                        "# none (#)",    "len(#)",
                                        "unique(#)",     "sum(#)",
                                        "sorted(#)",     "flatten(#)",
                                        "values(#)",     "string(#)",
                                        "default(#, #)", "join(#, #)",
                                        "split(#, #)",   "capture(#, #)",
                                        "upper(#)",      "percentile(#, #)",
                                        "json(#)"};
    if (depth == 0 || random_below(seed, 4) == 0) {
        buffer_append_text(out, values[random_below(seed, COUNT_OF(values))]);
        return;
    }
    buffer_append_byte(out, '(');
    for (const char *c = forms[random_below(seed, COUNT_OF(forms))]; *c; c++) {
        if (*c == '#')
            write_random_source(out, seed, depth - 1);
        else
            buffer_append_byte(out, *c);
    }
    buffer_append_byte(out, ')');
}

TEST(any_source_is_refused_with_a_column_or_evaluates_alike_with_tracing) {
    World *world = *state;
    uint64_t seed = 2;
    size_t compiled = 0;
    for (int i = 0; i < 20000; i++) {
        Buffer text = {0};
        write_random_source(&text, &seed, 3);
        if (i % 4 == 0)
            text.data[random_below(&seed, (uint32_t)text.len)] =
                (char)(1 + random_below(&seed, 255));
        Slice source = buffer_finish(&text, &world->arena);
        Error error = {0};
        const Expr *expr = expr_compile(world->compiler, source, SLICE(""), &error);
        if (!expr) {
            assert_in_range(error.column, 1, source.len + 1);
            continue;
        }
        compiled++;
        Outcome outcome = world_test(world, source.data);
        Value value = {0};
        bool evaluated = expr_evaluate(expr, &world->evaluation, &value, &error);
        assert_int_equal(outcome == OUTCOME_HELD,
                         evaluated && value.kind == VALUE_BOOLEAN && value.boolean);
        assert_true(evaluated || !slice_contains(error.message, SLICE("(null)")));
    }
    assert_true(compiled > 10000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(numbers_are_exact),
        WORLD_TEST(operators_bind_as_documented),
        WORLD_TEST(paths_reach_keys_indexes_and_slices),
        WORLD_TEST(comparisons_hold),
        WORLD_TEST(functions_give_these_values),
        WORLD_TEST(absent_equals_nil_where_its_parent_exists),
        WORLD_TEST(nothing_unknown_holds),
        WORLD_TEST(a_likely_typo_is_never_taken_for_nil),
        WORLD_TEST(a_typo_is_one_slip_of_the_hand),
        WORLD_TEST(absent_equals_only_a_nil_that_is_written_out),
        WORLD_TEST(a_search_for_something_computed_and_empty_is_unknown),
        WORLD_TEST(a_phase_that_did_not_happen_is_not_applicable),
        WORLD_TEST(what_cannot_be_evaluated_errors),
        WORLD_TEST(a_long_chain_takes_no_stack),
        WORLD_TEST(nesting_stops_at_its_limit),
        WORLD_TEST(built_text_stops_at_its_limit),
        WORLD_TEST(a_loop_builds_each_body_once_and_each_invariant_once),
        WORLD_TEST(logic_has_three_values_as_in_sql),
        WORLD_TEST(any_source_is_refused_with_a_column_or_evaluates_alike_with_tracing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
