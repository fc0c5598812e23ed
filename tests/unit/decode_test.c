#include "exchange_testing.h"

#include "kinds/http/decode.h"

#define ZLIB_CONST
#include <zlib.h>

#define JSON "Content-Type: application/json"
#define GZIP "Content-Encoding: gzip"

static void append_member(Buffer *out, Slice text) {
    z_stream stream = {.next_in = (const unsigned char *)text.data, .avail_in = (uInt)text.len};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY),
                     Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text.len);
    stream.next_out = (unsigned char *)buffer_reserve(out, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->len += stream.total_out;
    deflateEnd(&stream);
}

static Transcript *decoded(const char *headers, Slice body) {
    Transcript *transcript = response_of(headers, body);
    decode_compressed(transcript, 1);
    decode_json(transcript, 1, NULL, NULL);
    return transcript;
}

static void assert_failure(const char *headers, Slice body, const char *words) {
    Transcript *transcript = decoded(headers, body);
    assert_slice_equal(transcript->failure.words, words);
    assert_int_equal(transcript->failure.kind, *words ? FAILURE_DECODE : FAILURE_NONE);
    transcript_release(transcript);
}

TEST(json_is_known_by_its_media_type_alone) {
    Arena arena = {0};
    assert_true(fields_declare_json(fields_of("content-type: Application/JSON ; a=b", &arena)));
    assert_true(fields_declare_json(fields_of("Content-Type: application/problem+json", &arena)));
    assert_false(fields_declare_json(fields_of("Content-Type: application/json-seq", &arena)));
    assert_false(fields_declare_json(fields_of("Content-Type: text/plain; a=b+json", &arena)));
    assert_false(fields_declare_json((Fields){0}));
    arena_free(&arena);
}

TEST(any_run_of_members_expands_to_their_texts) {
    uint64_t seed = 4;
    for (int round = 0; round < 100; round++) {
        Buffer text = {0}, wire = {0};
        for (uint32_t members = 1 + random_below(&seed, 3); members; members--) {
            size_t start = text.len;
            for (uint32_t runs = random_below(&seed, 20); runs; runs--) {
                char letter = (char)('a' + random_below(&seed, 26));
                buffer_append_repeated(&text, letter, random_below(&seed, 500));
            }
            append_member(&wire, slice_skip(buffer_slice(&text), start));
        }
        Transcript *transcript = decoded("content-encoding: GZIP", buffer_slice(&wire));
        assert_true(slice_equal(transcript_response(transcript)->body.bytes, buffer_slice(&text)));
        assert_int_equal(transcript_response(transcript)->wire_size, wire.len);
        assert_true(transcript_response(transcript)->decoded);
        transcript_release(transcript);
        buffer_free(&text);
        buffer_free(&wire);
    }
}

TEST(gzip_is_cut_one_byte_past_the_cap_and_not_at_it) {
    Buffer text = {0}, wire = {0};
    buffer_append_repeated(&text, '1', TRANSCRIPT_MAX_BODY);
    append_member(&wire, buffer_slice(&text));
    for (int extra = 0; extra <= 1; extra++) {
        Transcript *transcript = decoded(GZIP, buffer_slice(&wire));
        assert_int_equal(transcript_response(transcript)->body.bytes.len, TRANSCRIPT_MAX_BODY);
        assert_int_equal(transcript_response(transcript)->truncated, extra);
        assert_int_equal(transcript->failure.kind, FAILURE_NONE);
        transcript_release(transcript);
        append_member(&wire, SLICE("1"));
    }
    assert_failure(
        JSON "\n" GZIP, buffer_slice(&wire),
        "response 1: the JSON body was cut at the 8388608 byte cap and cannot be decoded");
    buffer_free(&text);
    buffer_free(&wire);
}

TEST(broken_gzip_is_an_error_and_an_empty_body_is_not) {
    Buffer wire = {0};
    append_member(&wire, SLICE("hello"));
    for (size_t len = 1; len < wire.len; len++)
        assert_failure(GZIP, slice_take(buffer_slice(&wire), len),
                       "response 1: the gzip body is broken: it ends too soon");
    buffer_append_text(&wire, "junk");
    assert_failure(GZIP, buffer_slice(&wire),
                   "response 1: the gzip body is broken: incorrect header check");
    wire.data[wire.len - 10] ^= 1;
    assert_failure(GZIP, buffer_slice(&wire),
                   "response 1: the gzip body is broken: incorrect data check");
    assert_failure(JSON "\n" GZIP, SLICE(""), "");
    buffer_free(&wire);
}

TEST(gzip_that_the_cap_cut_stays_compressed) {
    Transcript *transcript = response_of(GZIP, SLICE("\x1f\x8b"));
    transcript->parts[1].truncated = true;
    decode_compressed(transcript, 1);
    assert_false(transcript_response(transcript)->decoded);
    assert_int_equal(transcript->failure.kind, FAILURE_NONE);
    transcript_release(transcript);
}

TEST(json_that_cannot_be_read_says_why) {
    assert_failure(JSON, SLICE("{\"a\":1,\"a\":2}"),
                   "response 1 is not valid JSON: duplicate key \"a\" at $");
    assert_failure(JSON "\n" GZIP "\nContent-Encoding: br", SLICE("1"),
                   "response 1: the JSON body has Content-Encoding \"gzip, br\", which vero does "
                   "not decode");
    assert_failure(JSON "; Charset=\"klingon\"", SLICE("\"\xc3\xa9\""),
                   "response 1: the JSON body has charset \"klingon\", which vero does not decode");
}

TEST(labels_that_change_nothing_are_no_error) {
    assert_failure(JSON "; charset=ISO-8859-1", SLICE("\"ascii\""), "");
    assert_failure(JSON "; charset=UTF-8\nContent-Encoding: identity", SLICE("\xef\xbb\xbf\"é\""),
                   "");
    assert_failure("Content-Encoding: compress", SLICE("{"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_known_by_its_media_type_alone),
        cmocka_unit_test(any_run_of_members_expands_to_their_texts),
        cmocka_unit_test(gzip_is_cut_one_byte_past_the_cap_and_not_at_it),
        cmocka_unit_test(broken_gzip_is_an_error_and_an_empty_body_is_not),
        cmocka_unit_test(gzip_that_the_cap_cut_stays_compressed),
        cmocka_unit_test(json_that_cannot_be_read_says_why),
        cmocka_unit_test(labels_that_change_nothing_are_no_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
