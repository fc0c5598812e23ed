#include "exchange_testing.h"

#include "kinds/http/url.h"

TEST(splits_every_part) {
    Url url;
    assert_true(url_split(SLICE("HTTPS://me:p@ss@[::1]:8443/a@b?q=/x?#f"), &url));
    assert_true(url_is_https(&url));
    assert_slice_equal(url.userinfo, "me:p@ss");
    assert_slice_equal(url_hostname(&url), "::1");
    assert_true(url_host_is_address(&url));
    assert_int_equal(url_port(&url), 8443);
    assert_slice_equal(url.path, "/a@b");
    assert_slice_equal(url.query, "q=/x?");

    assert_true(url_split(SLICE("http://a.example#@b.example"), &url));
    assert_slice_equal(url.host, "a.example");
    assert_false(url_host_is_address(&url));
    assert_int_equal(url_port(&url), 80);
    assert_null(url.query.data);
}

TEST(resolves_references_as_rfc_3986_does) {
    static const char *const cases[][2] = {
        {"g", "http://a/b/c/g"},
        {"./g/", "http://a/b/c/g/"},
        {"/g", "http://a/g"},
        {"//g", "http://g"},
        {"?y", "http://a/b/c/d;p?y"},
        {"#s", "http://a/b/c/d;p?q#s"},
        {".", "http://a/b/c/"},
        {"..", "http://a/b/"},
        {"../..", "http://a/"},
        {"../../../g", "http://a/g"},
        {"/./g", "http://a/g"},
        {"..g", "http://a/b/c/..g"},
        {"g//../h", "http://a/b/c/g/h"},
        {"g?y/../x", "http://a/b/c/g?y/../x"},
        {"https://x/a/../b", "https://x/b"},
        {"g:h", "g:h"},
        {"../..//g", "http://a//g"},
        {"../a b|%zz%2f[é]?{x}", "http://a/b/a b|%zz%2f[é]?{x}"},
        {"//U:P@[::1]:8/./X", "http://U:P@[::1]:8/X"},
    };
    Arena arena = {0};
    const Slice base = SLICE("http://a/b/c/d;p?q");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_slice_equal(url_resolve(base, slice_of(cases[i][0]), &arena), cases[i][1]);
    assert_slice_equal(url_resolve(SLICE("http://a:81"), SLICE("g"), &arena), "http://a:81/g");
    arena_free(&arena);
}

// The URL that is requested, or the error.
static Slice target_of(Slice text, const char *query, Arena *arena) {
    Url url;
    Error error;
    return target_parse(text, fields_of(query, arena), arena, &url, &error) ? url_join(&url, arena)
                                                                            : error.message;
}

TEST(encodes_only_what_cannot_be_sent) {
    static const char *const cases[][3] = {
        {"HTTP://h/a b/é?x=ü y#frag", "", "http://h/a%20b/%C3%A9?x=%C3%BC%20y"},
        {"http://h/../a/./%2f%zz?z=1&a[]=%2f&flag", "", "http://h/../a/./%2f%zz?z=1&a[]=%2f&flag"},
        {"http://h/a\r\nb?", "", "http://h/a%0D%0Ab?"},
        {"http://Bücher.example:/", "", "http://xn--bcher-kva.example/"},
        {"http://faß.example", "", "http://xn--fa-hia.example"},
        {"http://h/?z=%2f&&b=1+1&flag",
         "b: 0\nA: a b&c\ne: ", "http://h/?A=a+b%26c&b=1+1&b=0&e=&flag=&z=%2F"},
        {"http://h/?a=100%;b", "c: ~*", "http://h/?a=100%25%3Bb&c=~%2A"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_slice_equal(target_of(slice_of(cases[i][0]), cases[i][1], &arena), cases[i][2]);
    arena_free(&arena);
}

TEST(refuses_a_url_without_quoting_its_password) {
    static const char *const cases[][2] = {
        {"", "url \"\" must be http or https with a host"},
        {"file:///x", "url \"file:///x\" must be http or https with a host"},
        {"http:///x", "url \"http:///x\" must be http or https with a host"},
        {"h:80/x", "url \"h:80/x\" must be http or https with a host"},
        {"http://a b/", "url \"http://a b/\" has a host that is neither a name nor an address"},
        {"http://a℀b/", "url \"http://a℀b/\" has a host that is neither a name nor an address"},
        {"http://[h]/", "url \"http://[h]/\" has a host that is neither a name nor an address"},
        {"http://h:0", "url \"http://h:0\" has a port that is not a number from 1 to 65535"},
        {"http://h:65536",
         "url \"http://h:65536\" has a port that is not a number from 1 to 65535"},
        {"http://me:pa/ss@h", "url \"…@h\" has a port that is not a number from 1 to 65535"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_slice_equal(target_of(slice_of(cases[i][0]), "", &arena), cases[i][1]);
    arena_free(&arena);
}

static Slice random_text(uint64_t *seed, Arena *arena) {
    static const char *const pieces[] = {"a",  "1", "/", "/", ".",   "..", "?",
                                         "#",  "@", ":", "%", "%41", " ",  "é",
                                         "\n", "[", "]", "&", "=",   "+",  "\xff"};
    Buffer text = {0};
    for (uint32_t left = random_below(seed, 10); left; left--)
        buffer_append_text(&text, pieces[random_below(seed, COUNT_OF(pieces))]);
    return buffer_finish(&text, arena);
}

TEST(any_accepted_location_is_printable_ascii_and_encodes_to_itself) {
    uint64_t seed = 1;
    const Slice base = SLICE("http://a/b/c?q");
    size_t accepted = 0;
    for (int round = 0; round < 5000; round++) {
        Arena arena = {0};
        Slice url = target_of(url_resolve(base, random_text(&seed, &arena), &arena), "", &arena);
        if (slice_starts_with(url, SLICE("http://"))) {
            accepted++;
            for (size_t i = 0; i < url.len; i++)
                assert_in_range(url.data[i], '!', '~');
            assert_slice_equal(target_of(url, "", &arena), url.data);
        }
        arena_free(&arena);
    }
    assert_in_range(accepted, 4500, 5000);
}

TEST(any_form_reads_back_as_it_was_written) {
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        Arena arena = {0};
        Field items[3];
        for (size_t i = 0; i < COUNT_OF(items); i++) {
            items[i].name = random_text(&seed, &arena);
            items[i].value = random_text(&seed, &arena);
        }
        Fields fields = {items, COUNT_OF(items)};
        assert_true(fields_equal(form_decode(form_encode(fields, &arena), (Fields){0}, &arena),
                                 fields_sorted(fields, FIELDS_BY_BYTES, &arena)));
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_every_part),
        cmocka_unit_test(resolves_references_as_rfc_3986_does),
        cmocka_unit_test(encodes_only_what_cannot_be_sent),
        cmocka_unit_test(refuses_a_url_without_quoting_its_password),
        cmocka_unit_test(any_accepted_location_is_printable_ascii_and_encodes_to_itself),
        cmocka_unit_test(any_form_reads_back_as_it_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
