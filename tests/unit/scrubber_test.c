#include "testing.h"

#include "base/encoding.h"
#include "secrets/scrubber.h"
#include "secrets/secret_place.h"

#include <stdio.h>
#include <unistr.h>

static Scrubber *scrubber;
static Buffer out;

static int set_up(void **state __attribute__((unused))) {
    scrubber = scrubber_new();
    return 0;
}

static int tear_down(void **state __attribute__((unused))) {
    scrubber_free(scrubber);
    buffer_free(&out);
    return 0;
}

static bool add(const char *name, const char *value) {
    return scrubber_add(scrubber, slice_of(name), slice_of(value));
}

static Slice text(const char *source) {
    buffer_clear(&out);
    scrubber_write_text(scrubber, &out, slice_of(source));
    return buffer_slice(&out);
}

static Slice url(const char *source) {
    buffer_clear(&out);
    scrubber_write_url(scrubber, &out, slice_of(source));
    return buffer_slice(&out);
}

static Slice header(const char *name, const char *value) {
    buffer_clear(&out);
    scrubber_write_header(scrubber, &out, (Field){slice_of(name), slice_of(value)});
    return buffer_slice(&out);
}

static Slice value(const char *key, const char *json) {
    buffer_clear(&out);
    scrubber_write_value(scrubber, &out, slice_of(key), slice_of(json));
    return buffer_slice(&out);
}

static Slice typed_body(const char *type, const char *bytes, bool cut) {
    buffer_clear(&out);
    assert_true(scrubber_write_body(
        scrubber, &out, (TypedBody){slice_of(type), slice_of(bytes), .cut = cut}, SIZE_MAX));
    return buffer_slice(&out);
}

static Slice body(const char *bytes) {
    return typed_body("application/json", bytes, false);
}

static Slice cut_body(const char *bytes) {
    return typed_body("text/plain", bytes, true);
}

TEST(a_secret_is_shown_by_its_name) {
    add("key", "s3cr3t-value");
    assert_slice_equal(text("a s3cr3t-values3cr3t-value, s3cr3t-valu"),
                       "a «secret key»«secret key», s3cr3t-valu");
    assert_true(scrubber_finds(scrubber, SLICE(""), SLICE("x=s3cr3t%2Dvalue")));
    assert_false(scrubber_finds(scrubber, SLICE(""), SLICE("x=s3cr3t")));
    assert_true(scrubber_finds(scrubber, SLICE(""), SLICE("{\"password\":\"x\"}")));
}

TEST(a_secret_takes_its_first_name) {
    assert_true(add("", "abcdefgh"));
    assert_false(add("", "abcdefgh"));
    assert_slice_equal(text("abcdefgh"), "«secret»");
    assert_true(add("first", "abcdefgh"));
    assert_false(add("second", "abcdefgh"));
    assert_false(add("empty", ""));
    assert_slice_equal(text("abcdefgh"), "«secret first»");
}

TEST(overlapping_secrets_leave_no_part_of_either) {
    add("a", "onetwothree");
    add("b", "threefour");
    add("c", "onetwo");
    add("d", "zzzz");
    assert_slice_equal(text("<onetwothreefour>"), "<«secret a»«secret b»>");
    assert_slice_equal(text("<onetwothre>"), "<«secret c»thre>");
    assert_slice_equal(text("<zzzzzz>"), "<«secret d»>");
}

TEST(a_secret_is_hidden_in_a_key) {
    add("pin", "hunter2");
    assert_slice_equal(body("{\"hunter2\":1}"), "{\"«secret pin»\":1}");
    assert_slice_equal(value("", "{\"a-hunter2\":1}"), "{\"a-«secret pin»\":1}");
}

TEST(one_rule_tells_the_names_of_secrets) {
    const char *secret = "api_key apiKey secret authToken access-token SecretAccessKey private_key "
                         "X-Goog-Api-Key X-Vault-Token X-Amz-Signature password2 dbPass DB_PASS "
                         "user[password] password_confirmation Proxy-Authorization Cookie";
    const char *plain = "pageToken next_page_token tokens token_type compass COMPASS boardingPass "
                        "key author Set-Cookie WWW-Authenticate emailSignature id";
    for (Slice rest = slice_of(secret); rest.len;)
        assert_true(secret_name_is(slice_split(&rest, ' ')));
    for (Slice rest = slice_of(plain); rest.len;)
        assert_false(secret_name_is(slice_split(&rest, ' ')));
}

TEST(a_hidden_number_becomes_a_string) {
    add("pin", "4711");
    assert_slice_equal(body("{\"password\":1234,\"pass\":12,\"n\":[-947110.4711e2,true]}"),
                       "{\"password\":\"«secret»\",\"pass\":12,\"n\":[\"«secret pin»«secret "
                       "pin»\",true]}");
    assert_slice_equal(body("[\"{\\\"password\\\":1234}\",\"\\\\\",4711]"),
                       "[\"{\\\"password\\\":«secret»}\",\"\\\\\",\"«secret pin»\"]");
}

TEST(what_stands_below_a_secret_name_is_hidden_unless_it_describes) {
    assert_slice_equal(
        body("{\"token\":{\"value\":\"a\",\"expires_in\":3600,\"user\":{\"id\":\"b\",\"pwd\":\"c\"}"
             ",\"all\":[\"d\"],\"url\":\"/?sig=e\"},\"f\":\"g\"}"),
        "{\"token\":{\"value\":\"«secret»\",\"expires_in\":3600,\"user\":{\"id\":\"b\",\"pwd\":"
        "\"«secret»\"},\"all\":[\"«secret»\"],\"url\":\"/?sig=«secret»\"},\"f\":\"g\"}");
    assert_slice_equal(body("{\"password\":[\"is too short (8 at least)\",\"x\"]}"),
                       "{\"password\":[\"is too short (8 at least)\",\"«secret»\"]}");
    assert_slice_equal(body("<a:Password T=\"x\">y</a:Password> send <token> here"),
                       "<a:Password T=\"x\">«secret»</a:Password> send <token> here");
}

TEST(html_inputs_and_meta_tags_are_hidden_by_their_names) {
    static const char *const tags[][2] = {
        {"<input type=\"hidden\" name=\"csrf_token\" value=\"", "\">"},
        {"<input value=\"", "\" required name=\"user[password]\"/>"},
        {"<meta name=\"csrf-token\" content=\"", "\">"},
        {"<META\nCONTENT = '", "' title='a > b' NAME='_csrf'>"},
        {"<input name=authenticity_token value=", ">"},
        {"<input type=password name=pin value=\"", "\">"},
        {"{\"html\":\"<input name=\\\"csrf_token\\\" value=\\\"", "\\\">\"}"},
        {"<input name=\"csrf_token\" value=\"", ""}};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        char source[128], hidden[128];
        snprintf(source, sizeof source, "%sk3y+Value==%s", tags[i][0], tags[i][1]);
        snprintf(hidden, sizeof hidden, "%s«secret»%s", tags[i][0], tags[i][1]);
        assert_slice_equal(typed_body("text/html", source, false), hidden);
    }
    const char *plain = "<input name=\"token\"><input name=\"q\" value=\"a\"><input =><meta "
                        "name=\"csrf-param\" content=\"authenticity_token\">"
                        "<input type=\"submit\" name=\"reset_password\" value=\"Reset\"><input ";
    assert_slice_equal(typed_body("text/html", plain, false), plain);
}

TEST(each_style_of_escaping_is_seen_through) {
    add("p", "a b/é+\"😀&");
    const char *forms[] = {
        "a b\\/\\u00E9+\\\"\\ud83d\\ude00\\u0026",
        "a+b%2F%C3%A9%2B%22%F0%9F%98%80%26",
        "a%20b/%c3%a9+%22%f0%9f%98%80&",
        "a b&sol;&eacute;&#43;&quot;&#x1F600;&amp;",
        "a%2Bb%252F%25C3%25A9%252B%2522%25F0%259F%2598%2580%2526",
        "a b/\\xc3\\xa9+\"\\xf0\\x9f\\x98\\x80&",
        "a b/\\303\\251+\"\\U0001f600&",
        "YSBiL8OpKyLwn5iAJg==",
        "YSBiL8Op\r\nKyLwn5iAJg%3D%3D",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_slice_equal(text(forms[i]), "«secret p»");
}

TEST(a_secret_that_a_server_read_as_latin1_is_hidden) {
    add("p", "café-au-lait");
    assert_slice_equal(body("[\"caf\\u00c3\\u00a9-au-lait\"]"), "[\"«secret p»\"]");
}

TEST(credential_headers_keep_their_scheme_and_cookie_names) {
    assert_slice_equal(header("Authorization", "Bearer abc"), "Bearer «secret»");
    assert_slice_equal(header("proxy-authorization", "abc"), "«secret»");
    assert_slice_equal(header("X-API-Key", "a b"), "«secret»");
    assert_slice_equal(header("Cookie", "a=1; b=x=y; c=; d"),
                       "a=«secret»; b=«secret»; c=; «secret»");
    assert_slice_equal(header("Set-Cookie", "a=1; Expires=Wed, 21 Oct 2026; Path=/, b=2; Secure"),
                       "a=«secret»; Expires=Wed, 21 Oct 2026; Path=/, b=«secret»; Secure");
    assert_slice_equal(header("Accept", "a=1"), "a=1");
}

TEST(a_named_secret_wins_over_its_place) {
    add("pw", "hunter2-hunter2");
    add("", "YWRhOmh1bnRlcjItaHVudGVyMg==");
    assert_slice_equal(header("Authorization", "Basic YWRhOmh1bnRlcjItaHVudGVyMg=="),
                       "Basic «secret pw»");
    assert_slice_equal(body("{\"password\":\"hunter2-hunter2\"}"),
                       "{\"password\":\"«secret pw»\"}");
}

TEST(urls_lose_their_passwords_and_secret_fields_wherever_they_stand) {
    assert_slice_equal(url("http://ada:p@w@h:80/a:b@c?Access_Token=x&tokens=y&idToken="),
                       "http://ada:«secret»@h:80/a:b@c?Access_Token=«secret»&tokens=y&idToken=");
    assert_slice_equal(header("Location", "//ada:pw@h/#id_token=x&a=1"),
                       "//ada:«secret»@h/#id_token=«secret»&a=1");
    assert_slice_equal(text("GET http://u:pw@h?token=x 302 to http://h:8/"),
                       "GET http://u:«secret»@h?token=«secret» 302 to http://h:8/");
    assert_slice_equal(body("[\"http:\\/\\/u:pw@h?token=a\\/b\\u0026password=c\"]"),
                       "[\"http:\\/\\/u:«secret»@h?token=«secret»\\u0026password=«secret»\"]");
    assert_slice_equal(url("/?next=%2Fa%3Ftoken%3Dx&b=1"), "/?next=%2Fa%3Ftoken%3D«secret»&b=1");
    assert_slice_equal(body("<a href=\"?a=1&amp;token=x\">"),
                       "<a href=\"?a=1&amp;token=«secret»\">");
}

TEST(secret_keys_are_found_in_any_json) {
    assert_slice_equal(
        body("{\"Token\" : \"a\\\"b\\\\\",\"n\":\"v\",\"token\":7,\"my token\":\"x\"}"),
        "{\"Token\" : \"«secret»\",\"n\":\"v\",\"token\":7,\"my token\":\"«secret»\"}");
    assert_slice_equal(body("{oops \"client_secret\":\"cut sho"),
                       "{oops \"client_secret\":\"«secret»");
    assert_slice_equal(body("{\"d\":\"{\\\"password\\\":\\\"a\\\\\\\"b\\\",\\\"n\\\":1}\"}"),
                       "{\"d\":\"{\\\"password\\\":\\\"«secret»\\\",\\\"n\\\":1}\"}");
    assert_slice_equal(body("{\"pass\\u0077ord\":\"x\"}"), "{\"pass\\u0077ord\":\"«secret»\"}");
}

TEST(secret_fields_are_found_in_forms) {
    assert_slice_equal(typed_body("application/x-www-form-urlencoded", "password=a b&u=c", false),
                       "password=«secret»&u=c");
    assert_slice_equal(body("--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\nx\ny\r\n"
                            "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\nz\r\n--b--"),
                       "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\n«secret»\r\n"
                       "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\nz\r\n--b--");
}

TEST(a_value_is_hidden_by_the_key_it_was_found_under) {
    assert_slice_equal(value("refreshToken", "\"abc\""), "\"«secret»\"");
    assert_slice_equal(value("token", "42"), "42");
    assert_slice_equal(value("Set-Cookie", "[\"a=1; Secure\",\"b=2\"]"),
                       "[\"a=«secret»; Secure\",\"b=«secret»\"]");
    assert_slice_equal(value("headers", "{\"authorization\":\"Bearer x\",\"token\":\"cu…"),
                       "{\"authorization\":\"Bearer «secret»\",\"token\":\"«secret»…");
}

TEST(a_cut_body_leaks_no_start_of_a_secret) {
    add("t", "tok/en-0123456789");
    assert_slice_equal(cut_body("x tok/en-01"), "x «secret t»");
    assert_slice_equal(cut_body("x tok%2Fen%2"), "x «secret t»");
    assert_slice_equal(cut_body("x dG9rL2VuLTAx"), "x «secret t»");
    assert_slice_equal(cut_body("x tok"), "x tok");
    assert_slice_equal(body("x tok/en-01"), "x tok/en-01");
}

TEST(enough_stops_after_a_secret_and_counts_what_is_written) {
    add("t", "0123456789012345678901234567890123456789");
    TypedBody long_body = {.bytes = SLICE("ab 0123456789012345678901234567890123456789 and a "
                                          "good deal more text than anybody would care to read")};
    assert_false(scrubber_write_body(scrubber, &out, long_body, 5));
    assert_slice_equal(buffer_slice(&out), "ab «secret t»");
    buffer_clear(&out);
    assert_false(scrubber_write_body(scrubber, &out, long_body, 25));
    assert_slice_equal(buffer_slice(&out),
                       "ab «secret t» and a good deal more text than anybody would care to rea");
}

TEST(without_a_scrubber_nothing_is_hidden) {
    scrubber_write_header(NULL, &out, (Field){SLICE("Cookie"), SLICE("a=1 ")});
    scrubber_write_url(NULL, &out, SLICE("?token=2 "));
    scrubber_write_value(NULL, &out, SLICE("token"), SLICE("\"3\" "));
    assert_false(scrubber_write_body(NULL, &out, (TypedBody){.bytes = SLICE("token=45")}, 7));
    assert_slice_equal(buffer_slice(&out), "a=1 ?token=2 \"3\" token=4");
}

TEST(credentials_of_eight_bytes_are_listed) {
    SecretList list = {0};
    const Field headers[] = {{SLICE("authorization"), SLICE("Basic YWRhOmh1bnRlcjItaHVudGVyMg==")},
                             {SLICE("Cookie"), SLICE("a=1234567; b=\"12345678\"")},
                             {SLICE("Set-Cookie"), SLICE("a=s%3Aabcdefgh; Path=/somewhere")},
                             {SLICE("Accept"), SLICE("text/plain; charset=us-ascii")}};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        secret_list_add_header(&list, headers[i]);
    const char *wanted[] = {"YWRhOmh1bnRlcjItaHVudGVyMg==", "hunter2-hunter2", "12345678",
                            "s%3Aabcdefgh", "s:abcdefgh"};
    assert_int_equal(list.texts.count, COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_true(slice_is(list.texts.items[i], wanted[i]));
    secret_list_free(&list);
}

TEST(tokens_that_share_a_prefix_are_told_apart_as_they_are_added) {
    Arena arena = {0};
    for (unsigned i = 0; i < 3000; i++) {
        const char *token = arena_format(&arena, "eyJhbGciOiJIUzI1NiJ9.%x.end", i * 7919).data;
        assert_slice_equal(text(token), token);
        assert_true(add(i % 2 ? "odd" : "even", token));
        assert_slice_equal(text(token), i % 2 ? "«secret odd»" : "«secret even»");
    }
    assert_slice_equal(text("eyJhbGciOiJIUzI1NiJ9.0.end"), "«secret even»");
    arena_free(&arena);
}

typedef enum { AS_IS, AS_JSON, AS_PERCENT, AS_FORM, AS_HTML, ENCODING_COUNT } Encoding;

static void escape_character(Buffer *into, Slice bytes, ucs4_t c, Encoding encoding, bool style) {
    if (encoding == AS_JSON && style && strchr("\"\\/", bytes.data[0])) {
        buffer_format(into, "\\%c", bytes.data[0]);
    } else if (encoding == AS_JSON && c > 0xffff) {
        buffer_format(into, "\\u%04x\\u%04X", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
    } else if (encoding == AS_JSON) {
        buffer_format(into, "\\u%04x", c);
    } else if (encoding == AS_HTML && style && (c == '&' || c == '<')) {
        buffer_append_text(into, c == '&' ? "&amp;" : "&lt;");
    } else if (encoding == AS_HTML) {
        buffer_format(into, style ? "&#%u;" : "&#x%X;", c);
    } else if (encoding == AS_FORM && c == ' ') {
        buffer_append_byte(into, '+');
    } else {
        for (size_t i = 0; i < bytes.len; i++)
            buffer_format(into, style ? "%%%02x" : "%%%02X", (unsigned char)bytes.data[i]);
    }
}

// Escapes what the encoding must, and other characters at random.
static Slice encode_at_random(Slice plain, uint64_t *seed, Arena *arena) {
    static const char *const musts[ENCODING_COUNT] = {"", "\"\\", "%", "%+ ", "&"};
    Encoding encoding = random_below(seed, ENCODING_COUNT);
    Buffer encoded = {0};
    while (plain.len) {
        ucs4_t c = 0;
        Slice bytes =
            slice_take(plain, (size_t)u8_mbtouc(&c, (const uint8_t *)plain.data, plain.len));
        if (strchr(musts[encoding], bytes.data[0]) || (encoding && random_below(seed, 3) == 0))
            escape_character(&encoded, bytes, c, encoding, random_below(seed, 2));
        else
            buffer_append(&encoded, bytes);
        plain = slice_skip(plain, bytes.len);
    }
    return buffer_finish(&encoded, arena);
}

static Slice random_text(const char *const *parts, size_t part_count, size_t count, uint64_t *seed,
                         Arena *arena) {
    Buffer joined = {0};
    while (count--)
        buffer_append_text(&joined, parts[random_below(seed, (uint32_t)part_count)]);
    return buffer_finish(&joined, arena);
}

static Slice random_secret(uint64_t *seed, Arena *arena) {
    static const char *const parts[] = {"a", "Z", "7", " ", "+", "/", "\"",  "\\",    "%",
                                        "&", "<", "~", "?", "é", "😀", "%41", "&amp;", "\\n"};
    return random_text(parts, COUNT_OF(parts), 8 + random_below(seed, 20), seed, arena);
}

// What the scrubber leaves of a form that stands between two marks which no secret holds.
static Slice scrub_form(Slice form, uint64_t *seed, Arena *arena) {
    form = encode_at_random(encode_at_random(form, seed, arena), seed, arena);
    return text(arena_format(arena, "(%.*s)", SLICE_ARG(form)).data);
}

TEST(the_first_secrets_are_still_hidden_after_thousands) {
    enum { COUNT = 5000 };
    char secret[32];
    for (int i = 0; i < COUNT; i++) {
        snprintf(secret, sizeof secret, "%08d-key", i);
        add("", secret);
    }
    for (int i = 0; i < COUNT; i++) {
        snprintf(secret, sizeof secret, "%08d-key", i);
        assert_slice_equal(text(secret), "«secret»");
    }
}

TEST(no_escaped_form_of_a_secret_survives) {
    uint64_t seed = 1;
    Arena arena = {0};
    for (int round = 0; round < 3000; round++) {
        Slice secret = random_secret(&seed, &arena);
        scrubber_add(scrubber, SLICE("s"), secret);
        assert_slice_equal(scrub_form(secret, &seed, &arena), "(«secret s»)");
        arena_free(&arena);
    }
}

TEST(no_base64_form_of_a_secret_survives) {
    static const char *const kept_before[] = {"(«secret s»)", "(e«secret s»)", "(eH«secret s»)"};
    uint64_t seed = 2;
    Arena arena = {0};
    for (int round = 0; round < 3000; round++) {
        Slice secret = random_secret(&seed, &arena);
        scrubber_add(scrubber, SLICE("s"), secret);
        int shift = round % 3;
        Buffer base64 = {0};
        encoding_write_base64(&base64, arena_format(&arena, "%.*s%s", shift, "xx", secret.data));
        for (size_t i = 0; round % 2 && i < base64.len; i++) {
            if (base64.data[i] == '+' || base64.data[i] == '/')
                base64.data[i] = base64.data[i] == '+' ? '-' : '_';
        }
        Slice form = buffer_finish(&base64, &arena);
        assert_slice_equal(text(arena_format(&arena, "(%s)", form.data).data), kept_before[shift]);
        Slice escaped = scrub_form(form, &seed, &arena);
        assert_true(slice_ends_with(escaped, SLICE("«secret s»)")));
        arena_free(&arena);
    }
}

TEST(scrubbing_scraps_of_syntax_never_shows_a_secret) {
    static const char *const parts[] = {
        "\"",  "\\", ":",    "=",        "token",     "://",         "@",
        "&",   "%",  "%22",  "{",        ",",         "[",           "&#",
        "\\u", " ",  ";",    "?",        "\r\n",      "eH",          "/",
        "…",   "x",  "\\\"", "--",       "Cookie",    " hush-hush ", "form-data; name=",
        "}",   "]",  "1234", "</token>", "\"token\":"};
    uint64_t seed = 3;
    add("s", "hush-hush");
    Arena arena = {0};
    for (int round = 0; round < 20000; round++) {
        const char *scraps =
            random_text(parts, COUNT_OF(parts), random_below(&seed, 14), &seed, &arena).data;
        assert_false(slice_contains(text(scraps), SLICE("hush")));
        assert_false(slice_contains(header("Set-Cookie", scraps), SLICE("hush")));
        assert_false(slice_contains(cut_body(scraps), SLICE("hush")));
        assert_false(slice_contains(value("cookie", scraps), SLICE("hush")));
        assert_false(slice_contains(value("«secret»", scraps), SLICE("hush")));
        arena_free(&arena);
    }
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_secret_is_shown_by_its_name),
        CASE(a_secret_takes_its_first_name),
        CASE(overlapping_secrets_leave_no_part_of_either),
        CASE(a_secret_is_hidden_in_a_key),
        CASE(one_rule_tells_the_names_of_secrets),
        CASE(a_hidden_number_becomes_a_string),
        CASE(what_stands_below_a_secret_name_is_hidden_unless_it_describes),
        CASE(html_inputs_and_meta_tags_are_hidden_by_their_names),
        CASE(each_style_of_escaping_is_seen_through),
        CASE(a_secret_that_a_server_read_as_latin1_is_hidden),
        CASE(credential_headers_keep_their_scheme_and_cookie_names),
        CASE(a_named_secret_wins_over_its_place),
        CASE(urls_lose_their_passwords_and_secret_fields_wherever_they_stand),
        CASE(secret_keys_are_found_in_any_json),
        CASE(secret_fields_are_found_in_forms),
        CASE(a_value_is_hidden_by_the_key_it_was_found_under),
        CASE(a_cut_body_leaks_no_start_of_a_secret),
        CASE(enough_stops_after_a_secret_and_counts_what_is_written),
        CASE(without_a_scrubber_nothing_is_hidden),
        CASE(credentials_of_eight_bytes_are_listed),
        CASE(tokens_that_share_a_prefix_are_told_apart_as_they_are_added),
        CASE(the_first_secrets_are_still_hidden_after_thousands),
        CASE(no_escaped_form_of_a_secret_survives),
        CASE(no_base64_form_of_a_secret_survives),
        CASE(scrubbing_scraps_of_syntax_never_shows_a_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
