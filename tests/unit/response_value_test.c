#include "exchange_testing.h"

#include "kinds/http/response_list.h"
#include "value/json.h"

#define JSON "Content-Type: application/json"

static Value field(Value value, const char *key, Arena *arena) {
    return value_field(value, slice_of(key), arena);
}

static void assert_json(Value value, const char *expected) {
    assert_int_not_equal(value.kind, VALUE_ABSENT);
    Buffer text = {0};
    json_write(&text, value);
    assert_slice_equal(buffer_slice(&text), expected);
    buffer_free(&text);
}

static Value whole(Exchange *exchange) {
    return response_value_field(&(Answer){.exchange = exchange}, NAME_RESPONSE, &exchange->arena);
}

static void add(ResponseList *list, Exchange *exchange) {
    response_list_add(list, &(Answer){.exchange = exchange}, false);
    exchange_release(exchange);
}

TEST(headers_match_without_case_and_repeats_are_joined) {
    Exchange *exchange = response_of("X-B: 2\nA: 0\nx-b: 1", SLICE(""));
    Arena *arena = &exchange->arena;
    Value headers = field(whole(exchange), "headers", arena);
    assert_json(headers, "{\"a\":\"0\",\"x-b\":\"2, 1\"}");
    assert_json(field(headers, "X-b", arena), "\"2, 1\"");
    assert_json(response_value_header_list(&(Answer){.exchange = exchange}, SLICE("X-b"), arena),
                "[\"2\",\"1\"]");
    exchange_release(exchange);
}

TEST(body_is_json_or_else_flagged) {
    static const char *const cases[][3] = {
        {JSON, "{\"a\": 1.10}", "{\"a\":1.10}"},
        {JSON, "", "null"},
        {"Content-Type: text/plain", "{}", "\"{}\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Exchange *exchange = response_of(cases[i][0], slice_of(cases[i][1]));
        Value body = field(whole(exchange), "body", &exchange->arena);
        assert_json(body, cases[i][2]);
        assert_int_equal((body.flags & VALUE_NOT_JSON) != 0, body.kind != VALUE_OBJECT);
        exchange_release(exchange);
    }
}

TEST(what_did_not_come_is_absent) {
    RequestDraft draft = {.body_kind = BODY_JSON, .text = SLICE("{\"a\":1}")};
    Exchange *exchange = request_of(draft, "", NULL);
    Arena *arena = &exchange->arena;
    static const char *const names[] = {"status", "headers", "body", "text", "size", "truncated"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(field(whole(exchange), names[i], arena).kind, VALUE_ABSENT);
    assert_json(field(field(whole(exchange), "request", arena), "body", arena), "{\"a\":1}");

    respond(exchange, 200, "", SLICE("par"))->failure.kind = FAILURE_TRANSFER;
    assert_json(field(whole(exchange), "status", arena), "200");
    assert_int_equal(field(whole(exchange), "text", arena).kind, VALUE_ABSENT);
    exchange_release(exchange);
}

TEST(a_list_gives_each_field_as_the_response_itself_did) {
    for (Name name = 0; name < NAME_RESPONSE; name++) {
        Arena arena = {0};
        ResponseList *list = response_list_new(NAME_BIT(name));
        Exchange *hop = respond(request_of((RequestDraft){0}, "", NULL), 302, "", SLICE(""));
        Exchange *exchanges[] = {
            response_of(JSON "\nA: 1", SLICE("[1]")),
            response_of(JSON "\nA: 1", SLICE("[2]")),
            response_of(JSON "\nA: 1", SLICE("")),
            response_of("A: 2", SLICE("[3]")),
            request_of((RequestDraft){.url = SLICE("http://b.example/")}, "", NULL),
        };
        exchanges[1]->timing = (Timing){.phases = {1, 2, 3, 4, 5}, .reused = true};
        Value expected[COUNT_OF(exchanges)];
        for (size_t i = 0; i < COUNT_OF(exchanges); i++) {
            Answer answer = {.exchange = exchanges[i], .hops = &hop, .hop_count = i == 1};
            expected[i] = value_copy(response_value_field(&answer, name, &arena), &arena);
            response_list_add(list, &answer, false);
            exchange_release(exchanges[i]);
        }
        exchange_release(hop);
        Value responses = response_list_value(list);
        assert_int_equal(responses.len, COUNT_OF(exchanges));
        for (size_t i = 0; i < responses.len; i++)
            assert_true(
                value_equal(field(responses.items[i], name_text(name), &arena), expected[i]));
        response_list_free(list);
        arena_free(&arena);
    }
}

TEST(a_list_retains_a_large_body_and_holds_none_that_is_not_read) {
    Arena arena = {0};
    Exchange *exchange = response_of("", arena_format(&arena, "%010000d", 0));
    const char *bytes = exchange->response.body.bytes.data;
    ResponseList *reading = response_list_new(NAME_BIT(NAME_TEXT));
    ResponseList *counting = response_list_new(NAME_BIT(NAME_STATUS));
    add(reading, exchange_retain(exchange));
    add(counting, exchange);
    assert_ptr_equal(field(response_list_value(reading).items[0], "text", &arena).text, bytes);
    assert_int_equal(bytes[9999], '0');
    assert_int_equal(response_list_body_bytes(reading), 10000);
    assert_int_equal(response_list_body_bytes(counting), 0);
    response_list_free(reading);
    response_list_free(counting);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_match_without_case_and_repeats_are_joined),
        cmocka_unit_test(body_is_json_or_else_flagged),
        cmocka_unit_test(what_did_not_come_is_absent),
        cmocka_unit_test(a_list_gives_each_field_as_the_response_itself_did),
        cmocka_unit_test(a_list_retains_a_large_body_and_holds_none_that_is_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
