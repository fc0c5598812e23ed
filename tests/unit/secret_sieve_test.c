// The sieve against the full search that it spares, on seeded input.
#include "testing.h"

#include "secrets/secret_place.h"
#include "secrets/secret_sieve.h"

static size_t draw(size_t count) {
    static uint64_t seed = 19;
    return random_below(&seed, (uint32_t)count);
}

#define ANY(choices) ((choices)[draw(COUNT_OF(choices))])

static const char harmless[] =
    "{\"author\":\"ada@example.com\",\"design\":\"passenger\",\"key\":\"asset-12345678\","
    "\"nextPageToken\":\"page-0002\",\"url\":\"https://example.com:8443/a?b=1\"}\n";

static bool has_place(Slice text) {
    Masks masks = {0};
    Unescaped scratch = {0};
    secret_place_find(text, PLACES_IN_TEXT, &scratch, &masks);
    const bool found = masks.count > 0;
    escape_free(&scratch);
    VECTOR_FREE(&masks);
    return found;
}

TEST(every_name_is_caught_in_every_place_at_every_offset) {
    static const char names[] =
        "token access_token JWT client-secret session_id SessionID client_assertion password2 "
        "X-Amz-Signature X-Goog-Signature oauth_signature passwd pwd passphrase pass_code userPass "
        "DB_PASS password_confirmation passwordConfirm api_key apiKeys secret.key accessKey csrf "
        "user[password] private_key Ocp-Apim-Subscription-Key licenseKey XSRF pass auth X-Auth sig "
        "signature Authorization cookie";
    static const char *const places[][2] = {{"\"", "\":\"0123456789\""},
                                            {"\\\"", "\\\":\\\"0123456789\\\""},
                                            {"/a?", "=0123456789"},
                                            {"%2Fa%3F", "%3D0123456789"},
                                            {"&quot;", "&quot;:&quot;0123456789&quot;"},
                                            {"<input value=0123456789 name=", ">"}};
    Buffer text = {0};
    for (Slice rest = slice_of(names); rest.len;) {
        const Slice name = slice_split(&rest, ' ');
        for (size_t round = 0; round < 100; round++) {
            const char *const *place = ANY(places);
            buffer_clear(&text);
            buffer_format(&text, "%*s%s%.*s%s%*s", (int)draw(70), "", place[0], SLICE_ARG(name),
                          place[1], (int)draw(2) * 40, "");
            assert_true(has_place(buffer_slice(&text)));
            if (!secret_sieve_catches(buffer_slice(&text)) ||
                !secret_sieve_catches_portably(buffer_slice(&text)))
                fail_msg("missed: %.*s", SLICE_ARG(buffer_slice(&text)));
        }
    }
    buffer_free(&text);
}

TEST(a_password_in_a_url_is_caught) {
    static const char *const urls[] = {"db://ada:0123456789@b", "\"db:\\/\\/ada:01234@56789@b\"",
                                       "to=db%3A%2F%2Fada%3A0123456789%40b"};
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        assert_true(has_place(slice_of(urls[i])));
        enum { ROOM = 100 };
        for (int before = 0; before <= ROOM; before++) {
            Buffer text = {0};
            buffer_format(&text, "%*s%s%*s", before, "", urls[i], ROOM - before, "");
            assert_true(secret_sieve_catches(buffer_slice(&text)));
            buffer_free(&text);
        }
    }
}

TEST(words_that_only_look_like_names_pass_through) {
    assert_false(has_place(slice_of(harmless)));
    assert_false(secret_sieve_catches(slice_of(harmless)));
    assert_false(secret_sieve_catches_portably(slice_of(harmless)));
    assert_false(secret_sieve_catches((Slice){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_is_caught_in_every_place_at_every_offset),
        cmocka_unit_test(a_password_in_a_url_is_caught),
        cmocka_unit_test(words_that_only_look_like_names_pass_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
