// Hosts that are addresses. The behaviour tests cannot show them: loopback is always direct.
#include "testing.h"

#include "kinds/http/route.h"

typedef struct {
    const char *exceptions, *url;
    bool proxied;
} Case;

static void check(const Case *cases, size_t count) {
    const Proxy proxy = {0};
    for (size_t i = 0; i < count; i++) {
        ProxyRules rules = {.http = &proxy, .exceptions = slice_of(cases[i].exceptions)};
        Url url;
        assert_true(url_split(slice_of(cases[i].url), &url));
        if ((proxy_for(&rules, &url) != NULL) != cases[i].proxied)
            fail_msg("NO_PROXY=%s, %s", cases[i].exceptions, cases[i].url);
    }
}

static void no_proxy_takes_addresses_and_ranges(void **state) {
    (void)state;
    static const Case cases[] = {
        {"192.0.2.7", "http://192.0.2.7", false},
        {"192.0.2.7", "http://192.0.2.70", true},
        {"192.0.2.7:80", "http://192.0.2.7", false},
        {"192.0.2.7:81", "http://192.0.2.7", true},
        {"192.0.2.0/25", "http://192.0.2.127", false},
        {"192.0.2.0/25", "http://192.0.2.128", true},
        {"192.0.2.0/33", "http://192.0.2.0", true},
        {".2.7", "http://192.0.2.7", true},
        {"2001:db8::1", "http://[2001:db8:0::1]", false},
        {"[2001:db8::1]:80", "http://[2001:db8::1]", false},
        {"2001:db8::/32", "http://[2001:db8:5::1]", false},
        {"::/0", "http://192.0.2.7", true},
    };
    check(cases, COUNT_OF(cases));
}

static void all_of_loopback_is_direct(void **state) {
    (void)state;
    static const Case cases[] = {{"", "http://127.9.9.9", false}, {"", "http://[::1]", false}};
    check(cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_proxy_takes_addresses_and_ranges),
        cmocka_unit_test(all_of_loopback_is_direct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
