#include "expr_testing.h"

static const char *described(World *world, const Error *error) {
    return arena_format(&world->arena, "%u: %.*s", error->column, SLICE_ARG(error->message)).data;
}

static const char *refusal(World *world, const char *source) {
    Error error;
    return expr_compile(world->compiler, slice_of(source), SLICE(""), &error)
               ? ""
               : described(world, &error);
}

TEST(usual_slips_get_their_column_and_cure) {
    static const Case cases[] = {
        {"", "1: the expression is empty"},
        {"status = 200", "8: \"=\" does not compare; write =="},
        {"\"é\" === \"é\"", "5: \"===\" is not an operator; write =="},
        {"status ==", "10: expected a value, found the end"},
        {"(status == 1", "13: expected \")\", found the end"},
        {"1 < status < 5",
         "12: comparisons do not chain; join them with and, as in 1 < x and x < 5"},
        {"status-1 == 199", "7: subtraction needs a space on each side of the -"},
        {"it.id == 1",
         "1: \"it\" has a meaning only in the parentheses after where, map, all, any or none"},
        {"stauts == 200", "1: unknown name \"stauts\"; did you mean \"status\"?"},
        {"body.state == pending", "15: unknown name \"pending\"; text needs quotes"},
        {"body all (qty > 0)", "11: unknown name \"qty\"; a key of the element is it.qty"},
        {"body all it > 0",
         "10: expected \"(\", found \"it\"; write xs all (…), with it as the element"},
        {"body is array", "9: expected a type, found \"array\"; the types are string, number, "
                          "integer, boolean, list, object, nil, null"},
        {"length(body) == 1", "1: unknown function \"length\"; did you mean \"len\"?"},
        {"has(body)", "1: has is given 1 argument; write has(object, \"key\")"},
        {"url startswith \"a\"",
         "5: expected an operator, found \"startswith\"; did you mean \"startsWith\"?"},
        {"status not in [1]", "8: not goes in front: not (x in xs)"},
        {"status in (1, 2)", "11: a list is written in square brackets, as in [1, 2]"},
        {"status == {{ env.code }}", "11: this is already an expression; leave out the {{ and }}"},
        {"body == {\"a\": 1, \"a\": 2}", "18: duplicate key \"a\""},
        {"body == 007", "9: a number has no leading zero; quote it if it is text"},
        {"duration.total < 2sec",
         "18: 2sec is neither a number nor a duration such as 250ms, 1.5s, 2m, 1h or 30d"},
        {"text == \"a", "9: this string has no closing quote"},
        {"text matches \"\\d\"", "14: a string in double quotes takes only JSON's escapes; write a "
                                 "regular expression in single quotes"},
        {"text matches 'a('", "17: bad regular expression: missing closing parenthesis"},
        {"capture(text, 'a') == nil",
         "15: the regular expression has no group; put the part to capture in parentheses"},
        {"body where (true)[0]",
         "18: to go on from the result of \"where\", put it in parentheses"},
        {"body matches schema \"no-such.json\"",
         "21: cannot read the schema no-such.json: no such file"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), refusal);
}

static void write_list(Buffer *out, const char *label, const Slice *lists, size_t count) {
    for (size_t i = 0; i < count; i++)
        buffer_format(out, "%s%s %.*s", out->len ? "; " : "", label, SLICE_ARG(lists[i]));
}

static const char *fields_read(World *world, const char *source) {
    NameSet fields = expr_facts(world_compile(world, source))->response_fields;
    if (fields == NAMES_OF_RESPONSE)
        return "all";
    // The codes of the other kinds of step go with `status`.
    fields &= ~names_with(FIELD_IS_CODE) | NAME_BIT(name_find(SLICE("status")));
    Buffer text = {0};
    for (Name name = 0; name < NAME_COUNT; name++) {
        if (fields & NAME_BIT(name))
            buffer_format(&text, "%s%s", text.len ? " " : "", name_text(name));
    }
    return buffer_finish(&text, &world->arena).data;
}

static const char *lint_facts(World *world, const char *source) {
    const ExprFacts *facts = expr_facts(world_compile(world, source));
    Buffer text = {0};
    write_list(&text, "picks", &facts->position_in_responses, facts->position_in_responses.len > 0);
    write_list(&text, "assumes", facts->lists_assumed, facts->assumed_count);
    write_list(&text, "counts", facts->lists_counted, facts->counted_count);
    write_list(&text, "never boolean:", &facts->source, facts->never_boolean);
    return buffer_finish(&text, &world->arena).data;
}

TEST(facts_name_every_field_that_may_be_read) {
    static const Case cases[] = {
        {"body.id == 1 and headerValues(\"a\") count 1", "headers body"},
        {"len(responses) == 2 and responses count 2", "status"},
        {"responses where (it.reused) map (it[\"body\"].id) count 1", "status body reused"},
        {"responses[1:][0].url == response.proto", "status proto url"},
        {"responses all (it.redirects all (it.url == \"\"))", "status redirects"},
        {"responses map (it) count 1", "all"},
        {"responses all (it[env.key] == 1)", "all"},
        {"unique(responses) count 1", "all"},
        {"default(env.x, responses[0]).body == 1", "all"},
        {"responses", "all"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), fields_read);
}

TEST(facts_serve_the_lint) {
    static const Case cases[] = {
        {"responses all (it.status == 200)", "assumes responses"},
        {"responses[0:3] all (it.status == 200)", "picks slice 0:3"},
        {"(responses where (it.reused))[3].status == 1",
         "picks index 3; counts responses where (it.reused)"},
        {"not (body none (it))", "counts body"},
        {"body map (it.id) none (it == 0) and len(body) > 0", "assumes body; counts body"},
        {"body where (it) count 1", "counts body where (it); counts body"},
        {"body where (it) count 0", "assumes body; counts body where (it)"},
        {"status + 1", "never boolean: status + 1"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), lint_facts);
}

TEST(facts_list_references_with_their_literal_keys) {
    const Expr *expr = world_compile(*state, "tasks['log-in'].results.token.a == env[run.id]");
    const ExprFacts *facts = expr_facts(expr);
    assert_int_equal(facts->names, NAME_BIT(NAME_TASKS) | NAME_BIT(NAME_ENV) | NAME_BIT(NAME_RUN));
    assert_int_equal(facts->reference_count, 3);
    assert_int_equal(facts->references[0].key_count, 3);
    assert_slice_equal(facts->references[0].keys[0], "log-in");
    assert_slice_equal(facts->references[0].keys[2], "token");
    assert_int_equal(facts->references[1].name, NAME_ENV);
    assert_int_equal(facts->references[1].key_count, 0);
    assert_ptr_equal(expr, world_compile(*state, facts->source.data));
}

static const char *rendered(World *world, const char *source, __typeof__(template_text) *render) {
    Error error;
    Slice text;
    const Template *template =
        template_compile(world->compiler, slice_of(source), SLICE(""), &error);
    if (!template || !render(template, &world->evaluation, &text, &error))
        return described(world, &error);
    return arena_copy(&world->arena, text).data;
}

static bool template_json(const Template *template, const Evaluation *evaluation, Slice *text,
                          Error *error) {
    Value value;
    if (!template_value(template, evaluation, &value, error))
        return false;
    Buffer json = {0};
    json_write(&json, value);
    *text = buffer_finish(&json, evaluation->arena);
    return true;
}

static const char *as_text(World *world, const char *source) {
    return rendered(world, source, template_text);
}

static bool url_text(const Template *template, const Evaluation *evaluation, Slice *text,
                     Error *error) {
    TemplateUrl url;
    bool is_rendered = template_url(template, evaluation, &url, error);
    *text = url.text;
    return is_rendered;
}

static const char *as_url(World *world, const char *source) {
    return rendered(world, source, url_text);
}

static const char *as_json(World *world, const char *source) {
    return rendered(world, source, template_json);
}

TEST(templates_give_text_or_a_cause) {
    static const Case cases[] = {
        {"", ""},
        {"a }} b", "a }} b"},
        {"{{body.price}}/{{ body.tags }} {{ body.ok }} {{ 1.5s }}", "1.10/[\"a\",\"b\"] true 1.5s"},
        {"{{ \"{{\" }} env.id {{ '}}' }}", "{{ env.id }}"},
        {"{\"a\":{{ {\"b\": {\"c\": 1}}}}}", "{\"a\":{\"b\":{\"c\":1}}}"},
        {"a{{ body.gone }}", "0: body.gone is nil, which cannot be written as text"},
        {"{{ default(body.a, \"\") + body.order.di }}",
         "0: body.order.di is absent; body.order has id, status, total"},
        {"{{ duration.dns }}", "0: duration.dns is n/a"},
        {"{{ body.items map (it.off) }}",
         "0: body.items element 2: it.off is absent; it has sku, qty"},
        {"é {{ evn.id }}", "6: unknown name \"evn\"; did you mean \"env\"?"},
        {"a {{ env.id }", "3: this {{ has no closing }}; to send the braces, write {{ \"{{\" }}"},
        {"{{ }}", "4: the expression is empty"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), as_text);
}

TEST(a_url_encodes_what_follows_its_path_or_query) {
    static const Case cases[] = {
        {"{{ env.base }}/x/{{ env.id }}-{{ \"a b\" }}", "http://h:1/x/a%2Fb%23c-a%20b"},
        {"{{ env.base }}?q={{ env.id }}", "http://h:1?q=a%2Fb%23c"},
        {"{{ env.base }}{{ \"/a/b\" }}/{{ raw(\"c/d\") }}", "http://h:1/a/b/c/d"},
        {"{{ \"http\" }}://{{ \"h:1\" }}/{{ \"h:1\" }}", "http://h:1/h%3A1"},
        {"/{{ env.id }}", "/a%2Fb%23c"},
    };
    expect_cases(*state, cases, COUNT_OF(cases), as_url);
}

TEST(a_lone_expression_keeps_its_type) {
    static const Case cases[] = {
        {"{{ env.qty }}", "2"},
        {"{{ body.gone }}", "null"},
        {"{{ string(env.qty) }}", "\"2\""},
        {" {{ env.qty }}", "\" 2\""},
    };
    expect_cases(*state, cases, COUNT_OF(cases), as_json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(usual_slips_get_their_column_and_cure),
        WORLD_TEST(facts_name_every_field_that_may_be_read),
        WORLD_TEST(facts_serve_the_lint),
        WORLD_TEST(facts_list_references_with_their_literal_keys),
        WORLD_TEST(templates_give_text_or_a_cause),
        WORLD_TEST(a_url_encodes_what_follows_its_path_or_query),
        WORLD_TEST(a_lone_expression_keeps_its_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
