#include "exchange_testing.h"

static Upload upload_of(const char *field, const char *filename, Slice content) {
    Buffer bytes = {0};
    buffer_append(&bytes, content);
    return (Upload){slice_of(field),
                    slice_of(filename),
                    SLICE("text/plain"),
                    SLICE("dir/file"),
                    SLICE("abc"),
                    blob_adopt(&bytes),
                    .location = SLICE("plans/file")};
}

static void assert_refused(RequestDraft draft, const char *message) {
    Transcript *transcript = transcript_new("http");
    draft.url = SLICE("http://h/");
    Error error;
    assert_false(request_build(transcript, &draft, NULL, &error));
    assert_slice_equal(error.message, message);
    transcript_release(transcript);
}

static void assert_header_refused(Slice name, Slice value, const char *message) {
    assert_refused((RequestDraft){.headers = {&(Field){name, value}, 1}}, message);
}

TEST(headers_sort_without_case_and_repeats_keep_their_order) {
    Transcript *transcript =
        request_of((RequestDraft){0}, "X-b: 2\nx-B: 1\nb:   padded \nA: ", NULL);
    assert_request_headers(
        transcript, "A: \nAccept-Encoding: gzip\nb: padded\nUser-Agent: vero\nX-b: 2\nx-B: 1");
    assert_false(transcript_request(transcript)->has_body);
    transcript_release(transcript);
}

TEST(a_plan_replaces_or_removes_a_default_header) {
    RequestDraft draft = {.body_kind = BODY_JSON, .text = SLICE("null")};
    Transcript *transcript =
        request_of(draft, "user-agent: mine\nACCEPT-ENCODING\ncontent-type", NULL);
    assert_request_headers(transcript, "user-agent: mine");
    transcript_release(transcript);
}

TEST(credentials_move_from_the_url_to_a_header_unless_the_plan_sets_one) {
    static const char *const cases[][3] = {
        {"http://me:p%40ss@h/", NO_DEFAULTS, "Authorization: Basic bWU6cEBzcw=="},
        {"http://me@h/", NO_DEFAULTS, "Authorization: Basic bWU6"},
        {"http://me:x@h/", NO_DEFAULTS "authorization: Bearer t", "authorization: Bearer t"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        RequestDraft draft = {.url = slice_of(cases[i][0])};
        Transcript *transcript = request_of(draft, cases[i][1], NULL);
        assert_slice_equal(transcript->target, "http://h/");
        assert_request_headers(transcript, cases[i][2]);
        transcript_release(transcript);
    }
}

TEST(refuses_headers_that_would_change_the_message) {
    const Slice values[] = {SLICE("a\rb"), SLICE("a\n"), SLICE("a\0b")};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_header_refused(SLICE("X"), values[i],
                              "header \"X\" has a CR, LF or NUL in its value");
    assert_header_refused(
        SLICE("X:\n"), SLICE("1"),
        "header \"X:\\n\" must be named with letters, digits and !#$%&'*+-.^_`|~ only");
    assert_header_refused(
        SLICE("content-LENGTH"), SLICE("1"),
        "header \"content-LENGTH\" cannot be set by a plan: vero sends the body's own length");
    assert_header_refused(
        SLICE("transfer-encoding"), SLICE("chunked"),
        "header \"transfer-encoding\" cannot be set by a plan: vero sends the body's own length");
    const Field hosts[] = {{SLICE("Host"), SLICE("a")}, {SLICE("host"), SLICE("b")}};
    assert_refused((RequestDraft){.headers = {hosts, 2}},
                   "header \"Host\" can have one value only");
}

TEST(a_file_body_shares_the_bytes_that_were_loaded) {
    Upload upload = upload_of("", "", SLICE("a\0b"));
    RequestDraft draft = {.body_kind = BODY_FILE, .uploads = &upload, .upload_count = 1};
    Transcript *transcript = request_of(draft, NO_DEFAULTS, NULL);
    assert_ptr_equal(transcript_request(transcript)->body.owner, upload.bytes);
    blob_release(upload.bytes);
    assert_request_headers(transcript, "Content-Type: application/octet-stream");
    assert_memory_equal(transcript_request(transcript)->body.bytes.data, "a\0b", 3);
    assert_int_equal(transcript_request(transcript)->files[0].size, 3);
    transcript_release(transcript);
}

#define BOUNDARY "vero-boundary-0000000000000000"

TEST(multipart_sends_sorted_fields_and_then_sorted_files) {
    Upload uploads[] = {upload_of("b", "é\"\r\n.txt", SLICE("second")),
                        upload_of("a", "1", SLICE("first"))};
    Field fields[] = {{SLICE("z"), SLICE("1")}, {SLICE("y\""), SLICE("")}};
    RequestDraft draft = {
        .body_kind = BODY_MULTIPART, .fields = {fields, 2}, .uploads = uploads, .upload_count = 2};
    Transcript *transcript = request_of(draft, NO_DEFAULTS "content-type: application/json", NULL);
    const Part *request = transcript_request(transcript);
    assert_request_headers(transcript, "Content-Type: multipart/form-data; boundary=" BOUNDARY);
    assert_slice_equal(request->body.bytes,
                       "--" BOUNDARY "\r\nContent-Disposition: form-data; name=\"y%22\"\r\n\r\n\r\n"
                       "--" BOUNDARY "\r\nContent-Disposition: form-data; name=\"z\"\r\n\r\n1\r\n"
                       "--" BOUNDARY
                       "\r\nContent-Disposition: form-data; name=\"a\"; filename=\"1\"\r\n"
                       "Content-Type: text/plain\r\n\r\nfirst\r\n"
                       "--" BOUNDARY "\r\nContent-Disposition: form-data; name=\"b\"; "
                       "filename=\"é%22%0D%0A.txt\"\r\nContent-Type: text/plain\r\n\r\nsecond\r\n"
                       "--" BOUNDARY "--\r\n");
    BodyFile last = request->files[1];
    assert_slice_equal(slice_take(slice_skip(request->body.bytes, last.offset), last.size),
                       "second");
    transcript_release(transcript);

    uploads[0].content_type = SLICE("a\r\nb");
    assert_refused(draft, "header \"Content-Type\" has a CR, LF or NUL in its value");
    blob_release(uploads[0].bytes);
    blob_release(uploads[1].bytes);
}

TEST(the_boundary_is_never_in_the_data) {
    Buffer data = {0};
    for (int round = 0; round < 4; round++) {
        Field field = {SLICE("f"), buffer_slice(&data)};
        RequestDraft draft = {.body_kind = BODY_MULTIPART, .fields = {&field, 1}};
        Transcript *transcript = request_of(draft, "", NULL);
        Slice boundary = fields_find(transcript_request(transcript)->fields, SLICE("Content-Type"));
        slice_split(&boundary, '=');
        assert_false(slice_contains(buffer_slice(&data), boundary));
        buffer_append(&data, boundary);
        transcript_release(transcript);
    }
    buffer_free(&data);
}

TEST(a_retry_keeps_the_plans_cookies_and_takes_the_jars_afresh) {
    CookieJar *jar = cookie_jar_new();
    store_cookies(jar, "http://a.example/", "Set-Cookie: s=old");
    RequestDraft draft = {.body_kind = BODY_TEXT, .text = SLICE("hi")};
    Transcript *first = request_of(draft, NO_DEFAULTS "D: 1\ncookie: a=1\ncookie: b=2\nB: 1", jar);
    assert_request_headers(first, "B: 1\nCookie: a=1; b=2; s=old\nD: 1");

    store_cookies(jar, "http://a.example/", "Set-Cookie: s=newer");
    Transcript *second = transcript_new("http");
    request_repeat(second, first, jar);
    transcript_release(first);
    assert_request_headers(second, "B: 1\nCookie: a=1; b=2; s=newer\nD: 1");
    assert_slice_equal(transcript_request(second)->body.bytes, "hi");
    transcript_release(second);
    cookie_jar_free(jar);
}

TEST(a_compact_copy_outlives_its_exchange_and_may_leave_the_bodies_out) {
    RequestDraft draft = {.body_kind = BODY_TEXT, .text = SLICE("ping")};
    Transcript *transcript = respond(request_of(draft, "", NULL), 201, "A: 1", SLICE("pong!"));
    Transcript *whole = transcript_compact(transcript, true),
               *bare = transcript_compact(transcript, false);
    transcript_release(transcript);
    assert_slice_equal(transcript_request(whole)->body.bytes, "ping");
    assert_slice_equal(transcript_response(whole)->body.bytes, "pong!");
    assert_slice_equal(transcript_response(bare)->body.bytes, "");
    assert_int_equal(transcript_response(bare)->body.size, 5);
    assert_slice_equal(bare->target, "http://a.example/");
    assert_slice_equal(fields_find(transcript_response(bare)->fields, SLICE("a")), "1");
    transcript_release(whole);
    transcript_release(bare);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_sort_without_case_and_repeats_keep_their_order),
        cmocka_unit_test(a_plan_replaces_or_removes_a_default_header),
        cmocka_unit_test(credentials_move_from_the_url_to_a_header_unless_the_plan_sets_one),
        cmocka_unit_test(refuses_headers_that_would_change_the_message),
        cmocka_unit_test(a_file_body_shares_the_bytes_that_were_loaded),
        cmocka_unit_test(multipart_sends_sorted_fields_and_then_sorted_files),
        cmocka_unit_test(the_boundary_is_never_in_the_data),
        cmocka_unit_test(a_retry_keeps_the_plans_cookies_and_takes_the_jars_afresh),
        cmocka_unit_test(a_compact_copy_outlives_its_exchange_and_may_leave_the_bodies_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
