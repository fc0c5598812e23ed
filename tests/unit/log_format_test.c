#include "testing.h"

#include "log/log_format.h"

// Reads the fields of a transcript, and writes them again.
static void assert_rewritten(const char *fields, Scrubber *scrubber, const char *expected) {
    Arena arena = {0};
    LogCodec reader = {0}, writer = {.scrubber = scrubber, .body_cap = 100};
    assert_true(log_codec_parse(&reader, arena_format(&arena, "{%s}", fields)));
    Transcript transcript = {0};
    log_format_transcript(&reader, &transcript);
    assert_null(reader.fault);
    buffer_append_byte(&writer.out, '{');
    log_format_transcript(&writer, &transcript);
    assert_string_equal(arena_copy(&arena, buffer_slice(&writer.out)).data + 1, expected);
    log_codec_free(&reader);
    log_codec_free(&writer);
    arena_free(&arena);
}

// clang-format off
#define PART(word) "\"parts\":[{\"direction\":\"received\",\"at\":5,\"label\":\"out\"," \
    "\"fields\":[[\"k\",\"" word "\"]],\"body\":{\"size\":2,\"content\":{\"base64\":\"/wA=\"}}," \
    "\"wire_size\":9,\"decoded\":true,\"truncated\":true}],\"notes\":[[\"dir\",\"" word "\"]],"
#define COMMAND(word) "\"call\":1,\"role\":\"retried\",\"kind\":\"exec\",\"verb\":\"exec\"," \
    "\"target\":\"" word "\",\"outcome\":{\"code\":0,\"protocol\":\"exit\",\"reason\":\"" word \
    "\"}," PART(word) "\"timing\":{\"started\":1,\"total\":7,\"connects\":true}," \
    "\"failure\":{\"kind\":\"deadline\",\"activity\":\"reading\",\"message\":\"" word "\"}"
#define EXCHANGE "\"call\":0,\"role\":\"final\",\"request\":{\"method\":\"GET\",\"url\":\"/\"," \
    "\"headers\":[]},\"response\":{\"status\":200,\"protocol\":\"HTTP/1.1\",\"headers\":[]," \
    "\"wire_size\":0}," PART("v") "\"timing\":{\"started\":1,\"total\":7}"
// clang-format on

TEST(a_call_of_another_kind_comes_back_whole) {
    assert_rewritten(COMMAND("v"), NULL, COMMAND("v"));
}

TEST(so_do_the_notes_and_further_parts_of_an_http_call) {
    assert_rewritten(EXCHANGE, NULL, EXCHANGE);
}

TEST(a_secret_is_hidden_in_each_of_its_texts) {
    Scrubber *scrubber = scrubber_new();
    scrubber_add(scrubber, SLICE("k"), SLICE("opensesame"));
    assert_rewritten(COMMAND("opensesame"), scrubber, COMMAND("«secret k»"));
    scrubber_free(scrubber);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_of_another_kind_comes_back_whole),
        cmocka_unit_test(so_do_the_notes_and_further_parts_of_an_http_call),
        cmocka_unit_test(a_secret_is_hidden_in_each_of_its_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
