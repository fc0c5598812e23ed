#include "exchange_testing.h"

#include "kinds/http/redirect.h"

typedef struct {
    Transcript *hops[REDIRECT_MAX_HOPS + 2];
    size_t count;
    const CookieJar *jar;
    Error error;
} Chain;

static bool holds_secret(const SecretFinder *finder, Slice content_type, Slice bytes) {
    (void)finder;
    (void)content_type;
    return slice_contains(bytes, SLICE("hunter2"));
}

static Chain chain_from(const char *method, const char *url, const char *headers,
                        const char *json) {
    RequestDraft draft = {.method = slice_of(method), .url = slice_of(url)};
    if (json) {
        draft.body_kind = BODY_JSON;
        draft.text = slice_of(json);
    }
    return (Chain){.hops = {request_of(draft, headers, NULL)}, .count = 1};
}

static Transcript *last(const Chain *chain) {
    return chain->hops[chain->count - 1];
}

static bool follow(Chain *chain, int status, const char *location) {
    Transcript *from = last(chain);
    respond(from, status, arena_format(&from->arena, "location: %s", location).data, SLICE(""));
    assert_true(redirect_is_offered(from));
    Transcript *next = transcript_new("http");
    bool followed = redirect_follow(next, chain->hops, chain->count, REDIRECTS_ON, chain->jar,
                                    &(SecretFinder){holds_secret}, &chain->error);
    chain->hops[chain->count++] = next;
    return followed;
}

static void chain_free(Chain *chain) {
    while (chain->count)
        transcript_release(chain->hops[--chain->count]);
}

TEST(only_five_statuses_with_a_location_are_followed) {
    Transcript *transcript = response_of("Location: /x", SLICE(""));
    Buffer followed = {0};
    for (int status = 100; status < 600; status++) {
        transcript->outcome.code = status;
        if (redirect_is_offered(transcript))
            buffer_format(&followed, "%d ", status);
    }
    assert_slice_equal(buffer_finish(&followed, &transcript->arena), "301 302 303 307 308 ");
    assert_false(redirect_is_offered(respond(transcript, 302, "", SLICE(""))));
    transcript_release(transcript);
}

TEST(a_303_or_a_moved_post_becomes_a_get_without_its_body) {
    static const struct {
        const char *method;
        int status;
        bool becomes_get;
    } cases[] = {{"POST", 301, true}, {"POST", 302, true},  {"PUT", 303, true},
                 {"PUT", 302, false}, {"POST", 307, false}, {"POST", 308, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Chain chain = chain_from(cases[i].method, "http://h/a/b", NO_DEFAULTS "X: 1", "[]");
        assert_true(follow(&chain, cases[i].status, "../c d#top"));
        Transcript *next = last(&chain);
        bool get = cases[i].becomes_get;
        assert_slice_equal(next->target, "http://h/c%20d");
        assert_slice_equal(next->verb, get ? "GET" : cases[i].method);
        assert_slice_equal(transcript_request(next)->body.bytes, get ? "" : "[]");
        assert_int_equal(transcript_request(next)->has_body, !get);
        assert_request_headers(next, get ? "X: 1" : "Content-Type: application/json\nX: 1");
        chain_free(&chain);
    }
}

#define PRIVATE "Authorization: a\nCookie: b=1\nHost: c\nX-Api-Key: d\nX-Key: is hunter2\n"

TEST(another_host_or_port_gets_no_credentials_and_they_stay_dropped) {
    static const char *const others[] = {"http://g/", "http://h:81/", "https://h:8443/",
                                         "//sub.h/"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        Chain chain = chain_from("GET", "http://h/", NO_DEFAULTS PRIVATE "Z: 1", NULL);
        assert_true(follow(&chain, 302, others[i]));
        assert_request_headers(last(&chain), "Z: 1");
        assert_true(follow(&chain, 302, "https://h/"));
        assert_request_headers(last(&chain), "Z: 1");
        chain_free(&chain);
    }
}

TEST(the_same_host_keeps_them_also_on_the_way_to_https) {
    Chain chain =
        chain_from("POST", "http://h/", NO_DEFAULTS PRIVATE "Content-Type\nZ: 1", "hunter2");
    assert_true(follow(&chain, 307, "http://H:80/"));
    assert_true(follow(&chain, 307, "https://h/"));
    assert_request_headers(last(&chain), PRIVATE "Z: 1");
    chain_free(&chain);
}

TEST(each_hop_gets_the_jars_cookies_for_its_own_url) {
    CookieJar *jar = cookie_jar_new();
    store_cookies(jar, "http://h/", "Set-Cookie: h=1; Path=/in");
    store_cookies(jar, "http://g/", "Set-Cookie: g=1");
    Chain chain = chain_from("GET", "http://h/", NO_DEFAULTS "Cookie: own=1", NULL);
    chain.jar = jar;
    static const char *const hops[][2] = {{"/in", "Cookie: own=1; h=1"},  {"/out", "Cookie: own=1"},
                                          {"http://g/", "Cookie: g=1"},   {"/again", "Cookie: g=1"},
                                          {"http://h/in", "Cookie: h=1"}, {"/out", ""}};
    for (size_t i = 0; i < COUNT_OF(hops); i++) {
        assert_true(follow(&chain, 303, hops[i][0]));
        assert_request_headers(last(&chain), hops[i][1]);
    }
    chain_free(&chain);
    cookie_jar_free(jar);
}

TEST(an_unsafe_or_unusable_hop_is_refused_in_words) {
    static const char *const cases[][2] = {
        {"http://me:pw@b.example/y", "redirect from https to http refused: "
                                     "POST https://a.example/x 307 to http://b.example/y"},
        {"https://b.example/y", "redirect to another host with a secret in the body refused: "
                                "POST https://a.example/x 307 to https://b.example/y"},
        {"app://done", "redirect refused: POST https://a.example/x 307: "
                       "url \"app://done\" must be http or https with a host"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Chain chain = chain_from("POST", "https://a.example/x", "", "\"hunter2\"");
        assert_false(follow(&chain, 307, cases[i][0]));
        assert_slice_equal(chain.error.message, cases[i][1]);
        chain_free(&chain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_five_statuses_with_a_location_are_followed),
        cmocka_unit_test(a_303_or_a_moved_post_becomes_a_get_without_its_body),
        cmocka_unit_test(another_host_or_port_gets_no_credentials_and_they_stay_dropped),
        cmocka_unit_test(the_same_host_keeps_them_also_on_the_way_to_https),
        cmocka_unit_test(each_hop_gets_the_jars_cookies_for_its_own_url),
        cmocka_unit_test(an_unsafe_or_unusable_hop_is_refused_in_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
