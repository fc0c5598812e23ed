#include "expr_testing.h"
#include "temporary_file.h"

static const char *explained(World *world, const char *source) {
    Explanation explanation =
        expr_explain(world_compile(world, source), &world->evaluation, &world->arena);
    Buffer text = {0};
    for (size_t i = 0; i < explanation.line_count; i++) {
        buffer_append_text(&text, i ? "\n" : "");
        for (uint32_t j = 0; j < explanation.lines[i].piece_count; j++)
            buffer_append(&text, explanation.lines[i].pieces[j].text);
    }
    return buffer_finish(&text, &world->arena).data;
}

TEST(each_path_read_is_shown_once) {
    static const Case cases[] = {
        {"status == 503", "status = 200"},
        {"status == 200", "status = 200"},
        {"status < 100 or status > 299 or body.name == env.id", "status = 200\n"
                                                                "body.name = \"Zoë\"\n"
                                                                "env.id = \"a/b#c\""},
        {"false and status == 200", ""},
        {"len(body.tags) + 1 + 1 == 9", "body.tags = [\"a\",\"b\"]\n"
                                        "len(body.tags) = 2\n"
                                        "len(body.tags) + 1 + 1 = 4"},
        {"body.tags count 3", "body.tags = [\"a\",\"b\"]\n"
                              "body.tags has 2 elements"},
        {"responses count 3", "responses = [503 404 --- 200] (4 responses, by status)"},
        {"duration.dns < duration.total", "duration.dns = n/a\n"
                                          "duration.total = 3.5ms"},
        {"headers == nil", "headers = an object with content-type, set-cookie"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), explained);
}

TEST(what_is_absent_is_shown_with_what_is_there) {
    static const Case cases[] = {
        {"body.order.statsu != \"failed\"",
         "body.order.statsu is absent; body.order has id, status, total; did you mean \"status\"?"},
        {"body.order.usr.hash == nil",
         "body.order.usr is absent; body.order has id, status, total"},
        {"body.gone.id == 1", "body.gone.id is absent; body.gone is nil"},
        {"body.tags[0:3] count 3", "body.tags[0:3] is absent; body.tags has 2 elements"},
        {"responses[2].status == 200",
         "responses[2].status is absent; responses[2] got no response"},
        {"body.order.id-1 == 6", "body.order.id-1 is absent; body.order has id, status, total; "
                                 "subtraction needs a space on each side of the -"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), explained);
}

TEST(clashes_and_errors_give_their_cause) {
    static const Case cases[] = {
        {"status == \"200\"",
         "status = 200\n"
         "cannot compare a number with a string; convert one with number() or string()"},
        {"duration.total < 500",
         "duration.total = 3.5ms\n"
         "cannot compare a duration with a number; a duration has a unit, as in 250ms"},
        {"body.tags.length == 2", "body.tags = [\"a\",\"b\"]\n"
                                  "body.tags is a list, so it has no fields; its length is len(…)"},
        {"body.name", "body.name = \"Zoë\"\n"
                      "body.name is a string, not true or false"},
        {"lower(status) == \"\"", "status = 200\n"
                                  "lower() needs a string, but status is a number"},
        {"responses[1].body.x == 1",
         "the response body was not JSON (Content-Type \"text/plain\"), so body has no fields"},
        {"responses[0:2] all (it.body.a == 1)",
         "responses[0:2] = [503 404] (2 responses, by status)\n"
         "responses[0:2] element 1: the response body was not JSON (Content-Type \"text/plain\"), "
         "so body has no fields"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), explained);
}

TEST(a_loop_names_its_elements) {
    static const Case cases[] = {
        {"responses all (it.status == 200)",
         "responses = [503 404 --- 200] (4 responses, by status)\n"
         "responses element 0 fails: it.status = 503\n"
         "responses element 1 fails: it.status = 404\n"
         "responses element 2 fails: it.status is absent; it got no response"},
        {"[1, 2] none (it == env.qty)", "env.qty = 2\n"
                                        "[1, 2] element 1 matches: it = 2"},
        {"not ([1, 2] any (it > 0))", "[1, 2] element 0 matches: it = 1"},
        {"[[1], [2]] all (it all (it == 1))", "[[1], [2]][1][0] = 2"},
        {"[[[1, 2, 3]]] all (it all (it none (it > env.qty)))", "[[[1, 2, 3]]][0][0][2] = 3\n"
                                                                "env.qty = 2"},
        {"[[2]] all (it any (it == 1))",
         "[[2]] element 0 fails: it = [2]; it element 0 fails: it = 2"},
        {"[[{}]] all (it all (it.a == 1))", "[[{}]][0][0].a is absent; it has no keys"},
        {"[[2, 3, 4, 5]] all (it all (it == 1))", "[[2, 3, 4, 5]][0][0] = 2\n"
                                                  "[[2, 3, 4, 5]][0][1] = 3\n"
                                                  "[[2, 3, 4, 5]][0][2] = 4\n"
                                                  "[[2, 3, 4, 5]][0]: … and 1 more element"},
        {"[{\"a\": 1}] where (it.b > 0) count 0",
         "[{\"a\": 1}] element 0: it.b is absent; it has a\n"
         "where left out every element as absent or nil; for an optional key, write "
         "default(it.key, fallback)"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), explained);
}

TEST(unequal_collections_show_their_differences) {
    static const Case cases[] = {
        {"body.order == {\"id\": 8, \"status\": \"pending\"}",
         "body.order = {\"id\":7,\"status\":\"pending\",\"total\":2000}\n"
         "body.order.id differs: 7 vs 8\n"
         "body.order.total differs: 2000 vs absent"},
        {"[1, 2] map (it) == [1, 3]", "([1, 2] map (it))[1] differs: 2 vs 3"},
        {"body.order contains {\"id\": 8}",
         "body.order = {\"id\":7,\"status\":\"pending\",\"total\":2000}\n"
         "body.order.id differs: 7 vs 8"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), explained);
}

TEST(text_made_from_other_text_is_not_shown) {
    static const Case cases[] = {
        {"upper(env.id) == \"\"", "env.id = \"a/b#c\""},
        {"env.id[0:2] == \"\"", "env.id = \"a/b#c\"\n"
                                "env.id[0:2] = a string of length 2"},
        {"split(env.id, \"/\") any (it == \"a\")",
         "env.id = \"a/b#c\"\n"
         "split(env.id, \"/\") element 0 matches: it = a string of length 1"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), explained);
}

TEST(long_lists_are_counted_past_a_bound) {
    World *world = *state;
    for (int i = 0; i < 96; i++)
        world_respond(world, 429, "text/plain", "");
    Slice text = slice_of(explained(world, "responses[4:] all (it.status == 200)"));
    assert_true(slice_contains(text, SLICE("429 429 …] (96 responses, by status)\n")));
    assert_true(
        slice_ends_with(text, SLICE("element 19 fails: it.status = 429\n… and 76 more elements")));
    assert_string_equal(
        explained(world, "body.x == 1"),
        "the response body was not JSON (Content-Type \"text/plain\"), so body has no fields");
}

static void expect_place(World *world, const char *source, int32_t response, const char *path,
                         const char *key) {
    Explanation explanation =
        expr_explain(world_compile(world, source), &world->evaluation, &world->arena);
    const ExplanationLine *line = &explanation.lines[explanation.line_count - 1];
    Buffer text = {0};
    buffer_append_text(&text, line->in_body ? "body" : "");
    path_write(&text, line->path);
    assert_slice_equal(buffer_finish(&text, &world->arena), path);
    assert_int_equal(line->response, response);
    assert_slice_equal(line->pieces[line->piece_count - 1].key, key);
}

TEST(a_line_knows_where_its_value_is) {
    expect_place(*state, "body.items[-1].sku == ''", -1, "body.items[2].sku", "sku");
    expect_place(*state, "body.order.typo == 1", -1, "body.order", "");
    expect_place(*state, "body.items[1:] all (it.qty == 0)", -1, "body.items[2].qty", "qty");
    expect_place(*state, "responses where (it.status == 200) all (not it.body.ok)", 3, "body.ok",
                 "ok");
    expect_place(*state, "body.items map (it.sku) all (it == 'a')", -1, "", "sku");
    expect_place(*state, "headerValues('Set-Cookie') == nil", -1, "", "Set-Cookie");
}

TEST(a_schema_shows_each_violation) {
    World *world = *state;
    Slice path = temporary_file(
        ".json",
        SLICE("{\"required\": [\"sku\"], \"properties\": {\"id\": {\"type\": \"string\"}}}"));
    Slice source = arena_format(&arena, "body.items all (it matches schema '%s')", path.data);
    assert_int_equal(world_test(world, source.data), OUTCOME_HELD);
    source = arena_format(&arena, "body.order matches schema '%s'", path.data);
    assert_string_equal(explained(world, source.data),
                        "body.order = {\"id\":7,\"status\":\"pending\",\"total\":2000}\n"
                        "body.order: lacks the key \"sku\" (required)\n"
                        "body.order.id = 7: must be a string, not a number (type)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(each_path_read_is_shown_once),
        WORLD_TEST(what_is_absent_is_shown_with_what_is_there),
        WORLD_TEST(clashes_and_errors_give_their_cause),
        WORLD_TEST(a_loop_names_its_elements),
        WORLD_TEST(unequal_collections_show_their_differences),
        WORLD_TEST(text_made_from_other_text_is_not_shown),
        WORLD_TEST(long_lists_are_counted_past_a_bound),
        WORLD_TEST(a_line_knows_where_its_value_is),
        WORLD_TEST(a_schema_shows_each_violation),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
