#include "exchange_testing.h"

#include "check/response_list.h"
#include "kinds/http/response_value.h"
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

static Value whole(Transcript *transcript) {
    return answer_field(&(Answer){&http_answers, .transcript = transcript}, NAME_RESPONSE,
                        &transcript->arena);
}

static void add(ResponseList *list, Transcript *transcript) {
    response_list_add(list, &(Answer){&http_answers, .transcript = transcript}, false);
    transcript_release(transcript);
}

TEST(headers_match_without_case_and_repeats_are_joined) {
    Transcript *transcript = response_of("X-B: 2\nA: 0\nx-b: 1", SLICE(""));
    Arena *arena = &transcript->arena;
    Value headers = field(whole(transcript), "headers", arena);
    assert_json(headers, "{\"a\":\"0\",\"x-b\":\"2, 1\"}");
    assert_json(field(headers, "X-b", arena), "\"2, 1\"");
    assert_json(answer_header_values(&(Answer){&http_answers, .transcript = transcript},
                                     SLICE("X-b"), arena),
                "[\"2\",\"1\"]");
    transcript_release(transcript);
}

TEST(body_is_json_or_else_flagged) {
    static const char *const cases[][3] = {
        {JSON, "{\"a\": 1.10}", "{\"a\":1.10}"},
        {JSON, "", "null"},
        {"Content-Type: text/plain", "{}", "\"{}\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Transcript *transcript = response_of(cases[i][0], slice_of(cases[i][1]));
        Value body = field(whole(transcript), "body", &transcript->arena);
        assert_json(body, cases[i][2]);
        assert_int_equal((body.flags & VALUE_NOT_JSON) != 0, body.kind != VALUE_OBJECT);
        transcript_release(transcript);
    }
}

TEST(what_did_not_come_is_absent) {
    RequestDraft draft = {.body_kind = BODY_JSON, .text = SLICE("{\"a\":1}")};
    Transcript *transcript = request_of(draft, "", NULL);
    Arena *arena = &transcript->arena;
    static const char *const names[] = {"status", "headers", "body", "text", "size", "truncated"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(field(whole(transcript), names[i], arena).kind, VALUE_ABSENT);
    assert_json(field(field(whole(transcript), "request", arena), "body", arena), "{\"a\":1}");

    respond(transcript, 200, "", SLICE("par"))->failure.kind = FAILURE_TRANSFER;
    assert_json(field(whole(transcript), "status", arena), "200");
    assert_int_equal(field(whole(transcript), "text", arena).kind, VALUE_ABSENT);
    transcript_release(transcript);
}

TEST(a_list_gives_each_field_as_the_response_itself_did) {
    for (Name name = 0; name_text(name); name++) {
        Arena arena = {0};
        ResponseList *list = response_list_new(&http_answers, NAME_BIT(name));
        Transcript *hop = respond(request_of((RequestDraft){0}, "", NULL), 302, "", SLICE(""));
        Transcript *transcripts[] = {
            response_of(JSON "\nA: 1", SLICE("[1]")),
            response_of(JSON "\nA: 1", SLICE("[2]")),
            response_of(JSON "\nA: 1", SLICE("")),
            response_of("A: 2", SLICE("[3]")),
            request_of((RequestDraft){.url = SLICE("http://b.example/")}, "", NULL),
        };
        transcripts[1]->timing = (Timing){.phases = {1, 2, 3, 4, 5}, .reused = true};
        Value expected[COUNT_OF(transcripts)];
        for (size_t i = 0; i < COUNT_OF(transcripts); i++) {
            Answer answer = {&http_answers, .transcript = transcripts[i], .hops = &hop,
                             .hop_count = i == 1};
            expected[i] = value_copy(answer_field(&answer, name, &arena), &arena);
            response_list_add(list, &answer, false);
            transcript_release(transcripts[i]);
        }
        transcript_release(hop);
        Value responses = response_list_value(list);
        assert_int_equal(responses.len, COUNT_OF(transcripts));
        for (size_t i = 0; i < responses.len; i++)
            assert_true(
                value_equal(field(responses.items[i], name_text(name), &arena), expected[i]));
        response_list_free(list);
        arena_free(&arena);
    }
}

TEST(a_list_retains_a_large_body_and_holds_none_that_is_not_read) {
    Arena arena = {0};
    Transcript *transcript = response_of("", arena_format(&arena, "%010000d", 0));
    const char *bytes = transcript_response(transcript)->body.bytes.data;
    ResponseList *reading = response_list_new(&http_answers, NAME_BIT(name_find(SLICE("text"))));
    ResponseList *counting = response_list_new(&http_answers, names_with(FIELD_IS_CODE));
    add(reading, transcript_retain(transcript));
    add(counting, transcript);
    assert_ptr_equal(field(response_list_value(reading).items[0], "text", &arena).text, bytes);
    assert_memory_equal(bytes + 9999, "0", 1);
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
