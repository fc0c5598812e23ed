#include "exchange_testing.h"

#include "kinds/http/cookie_jar.h"

#include <time.h>

static void assert_sent(const CookieJar *jar, const char *url, const char *expected) {
    Buffer header = {0};
    Transcript *request = transcript_new("http");
    request->target = slice_of(url);
    cookie_jar_write_header(jar, request, &header);
    transcript_release(request);
    assert_slice_equal(buffer_slice(&header), expected);
    buffer_free(&header);
}

// -1 where the date is not read.
static int64_t expires_of(const char *date) {
    Buffer header = {0};
    buffer_format(&header, "a=b; expires=%s", date);
    SetCookie cookie;
    assert_true(set_cookie_parse(buffer_slice(&header), &cookie));
    buffer_free(&header);
    return cookie.has_expires ? cookie.expires : -1;
}

TEST(reads_attributes_in_any_case_and_the_last_usable_one_wins) {
    SetCookie cookie;
    assert_true(set_cookie_parse(
        SLICE(" a = \"b=c\" ;PATH=/x; path=/y; Domain=.h.example; domain=; secure; Max-Age=-5; "
              "max-age=1x"),
        &cookie));
    assert_slice_equal(cookie.name, "a");
    assert_slice_equal(cookie.value, "\"b=c\"");
    assert_slice_equal(cookie.path, "/y");
    assert_slice_equal(cookie.domain, "h.example");
    assert_true(cookie.secure);
    assert_int_equal(cookie.max_age, -5);
}

TEST(ignores_a_header_that_sets_no_cookie) {
    const Slice headers[] = {SLICE(""), SLICE("a; b=c"), SLICE("=b"), SLICE("a=b\rc"),
                             SLICE("a=b\0")};
    SetCookie cookie;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        assert_false(set_cookie_parse(headers[i], &cookie));
}

TEST(any_time_reads_back_from_each_form_of_date) {
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        time_t instant = random_below(&seed, INT32_MAX);
        struct tm parts;
        gmtime_r(&instant, &parts);
        char dates[3][64];
        assert_true(strftime(dates[0], sizeof dates[0], "%a, %d %b %Y %T GMT", &parts));
        assert_true(strftime(dates[1], sizeof dates[1], "%A, %d-%b-%Y %T GMT", &parts));
        assert_true(strftime(dates[2], sizeof dates[2], "%a %b %e %T %Y", &parts));
        for (size_t i = 0; i < COUNT_OF(dates); i++)
            assert_int_equal(expires_of(dates[i]), instant);
    }
}

TEST(two_digit_years_start_at_1970_and_impossible_dates_are_ignored) {
    assert_int_equal(expires_of("Thu, 01-Jan-70 00:00:01 GMT"), 1);
    assert_int_equal(expires_of("Sat, 01-Jan-00 00:00:00 GMT"), 946684800);
    assert_int_equal(expires_of("31 Feb 2030 00:00:00"), -1);
    assert_int_equal(expires_of("1 Feb 2030 24:00:00"), -1);
    assert_int_equal(expires_of("1 Feb 2030"), -1);
}

TEST(a_cookie_goes_to_its_host_or_its_domain_only) {
    CookieJar *jar = cookie_jar_new();
    store_cookies(jar, "http://www.a.example/",
                  "Set-Cookie: host=1\nset-cookie: wide=1; Domain=A.example\n"
                  "Set-Cookie: other=1; Domain=b.example\nSet-Cookie: top=1; Domain=example");
    store_cookies(jar, "http://127.0.0.1/", "Set-Cookie: part=1; Domain=0.0.1\nSet-Cookie: ip=1");
    assert_sent(jar, "http://WWW.a.example:81", "host=1; wide=1");
    assert_sent(jar, "http://x.www.a.example/", "wide=1");
    assert_sent(jar, "http://a.example/", "wide=1");
    assert_sent(jar, "http://ba.example/", "");
    assert_sent(jar, "http://b.example/", "");
    assert_sent(jar, "http://127.0.0.1/", "ip=1");
    cookie_jar_free(jar);
}

TEST(no_cookie_is_shared_under_a_public_suffix) {
    CookieJar *jar = cookie_jar_new();
    store_cookies(jar, "http://www.shop.co.uk/",
                  "Set-Cookie: all=1; Domain=CO.uk\nSet-Cookie: shop=1; Domain=shop.co.uk");
    store_cookies(jar, "http://github.io/", "Set-Cookie: own=1; Domain=github.io");
    assert_sent(jar, "http://api.shop.co.uk/", "shop=1");
    assert_sent(jar, "http://other.co.uk/", "");
    assert_sent(jar, "http://github.io/", "own=1");
    assert_sent(jar, "http://someone.github.io/", "");
    cookie_jar_free(jar);
}

TEST(longer_paths_go_first_and_secure_cookies_need_https) {
    CookieJar *jar = cookie_jar_new();
    store_cookies(
        jar, "https://h/api/login?next=/a/b",
        "Set-Cookie: root=1; Path=/\nSet-Cookie: api=1\nSet-Cookie: tls=1; Path=/; Secure");
    assert_sent(jar, "https://h/api/x", "api=1; root=1; tls=1");
    assert_sent(jar, "http://h/api", "api=1; root=1");
    assert_sent(jar, "http://h/apiary", "root=1");
    cookie_jar_free(jar);
}

TEST(a_cookie_is_replaced_in_place_and_removed_by_an_expiry_in_the_past) {
    CookieJar *jar = cookie_jar_new();
    store_cookies(jar, "http://h/",
                  "Set-Cookie: a=1\nSet-Cookie: b=1\nSet-Cookie: c=1\nSet-Cookie: d=1");
    store_cookies(jar, "http://h/",
                  "Set-Cookie: a=2; Max-Age=99999999999999999999; Expires=1 Jan 1999 0:0:0\n"
                  "Set-Cookie: b=; Max-Age=0\nSet-Cookie: c=; Expires=1 Jan 1601 0:0:0\n"
                  "Set-Cookie: e=; Expires=31 Dec 9999 23:59:59");
    assert_sent(jar, "http://h/", "a=2; d=1; e=");
    cookie_jar_free(jar);
}

TEST(a_full_jar_gives_up_its_oldest_cookies) {
    CookieJar *jar = cookie_jar_new();
    Arena arena = {0};
    for (int i = 0; i <= COOKIE_JAR_MAX_COOKIES; i++)
        store_cookies(jar, "http://h/", arena_format(&arena, "Set-Cookie: a=1; Path=/%d", i).data);
    assert_sent(jar, "http://h/0", "");
    assert_sent(jar, "http://h/1", "a=1");
    assert_int_equal(cookie_jar_take_dropped(jar), 1);

    Slice large =
        arena_format(&arena, "Set-Cookie: b=%0*d; Path=/b", COOKIE_JAR_MAX_BYTES - 100, 0);
    store_cookies(jar, "http://h/", large.data);
    assert_sent(jar, "http://h/900", "");
    assert_sent(jar, "http://h/1000", "a=1");
    arena_free(&arena);
    cookie_jar_free(jar);
}

TEST(a_jar_and_its_copy_change_apart) {
    CookieJar *jar = cookie_jar_new();
    Arena arena = {0};
    for (int i = 100; i < 200; i++)
        store_cookies(jar, "http://h/", arena_format(&arena, "Set-Cookie: a=1; Path=/%d", i).data);
    CookieJar *copy = cookie_jar_copy(jar);
    store_cookies(copy, "http://h/",
                  "Set-Cookie: a=2; Path=/100\nSet-Cookie: a=; Path=/150; Max-Age=0");
    store_cookies(jar, "http://h/", "Set-Cookie: b=1; Path=/199");
    assert_sent(jar, "http://h/100", "a=1");
    assert_sent(jar, "http://h/150", "a=1");
    assert_sent(jar, "http://h/199", "a=1; b=1");
    cookie_jar_free(jar);
    assert_sent(copy, "http://h/100", "a=2");
    assert_sent(copy, "http://h/150", "");
    assert_sent(copy, "http://h/199", "a=1");
    arena_free(&arena);
    cookie_jar_free(copy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_attributes_in_any_case_and_the_last_usable_one_wins),
        cmocka_unit_test(ignores_a_header_that_sets_no_cookie),
        cmocka_unit_test(any_time_reads_back_from_each_form_of_date),
        cmocka_unit_test(two_digit_years_start_at_1970_and_impossible_dates_are_ignored),
        cmocka_unit_test(a_cookie_goes_to_its_host_or_its_domain_only),
        cmocka_unit_test(no_cookie_is_shared_under_a_public_suffix),
        cmocka_unit_test(longer_paths_go_first_and_secure_cookies_need_https),
        cmocka_unit_test(a_cookie_is_replaced_in_place_and_removed_by_an_expiry_in_the_past),
        cmocka_unit_test(a_jar_and_its_copy_change_apart),
        cmocka_unit_test(a_full_jar_gives_up_its_oldest_cookies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
