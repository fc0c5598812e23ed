#include "scratch_arena.h"

#include "value/pattern.h"

#include <pthread.h>

static const Pattern *compiled(const char *source, PatternDialect dialect) {
    Error error;
    const Pattern *pattern = pattern_compile(slice_of(source), dialect, &arena, &error);
    if (!pattern)
        fail_msg("%s: %s", source, error.message.data);
    return pattern;
}

// Often enough to pass from the interpreter to machine code.
static void assert_outcome(const char *source, PatternDialect dialect, const char *subject,
                           PatternResult expected) {
    const Pattern *pattern = compiled(source, dialect);
    for (int use = 0; use < 100; use++) {
        if (pattern_match(pattern, slice_of(subject), NULL) != expected)
            fail_msg("%s on \"%s\", use %d", source, subject, use);
    }
}

TEST(a_pattern_is_unanchored_and_reads_characters) {
    static const char *const cases[][2] = {
        {"b+", "abbc"},
        {"^.$", "😀"},
        {"", ""},
        {"^\\D$", "é"},
        {"^\\W$", "é"},
        {"^\\S+$", "日本"},
        {"^[^a]$", "é"},
        {"^[\\D]$", "😀"},
        {"ok", "\xff ok"},
        {"^a.b$", "a\xff"
                  "b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_outcome(cases[i][0], PATTERN_PCRE, cases[i][1], PATTERN_MATCH);
    assert_outcome("^b", PATTERN_PCRE, "ab", PATTERN_NO_MATCH);
}

TEST(ecma_patterns_read_as_javascript_reads_them) {
    static const char *const cases[][3] = {
        // A pattern, what it matches, and what it does not.
        {"^\\p{Letter}+$", "éß", "é1"},
        {"^\\P{gc=Decimal_Number}$", "a", "৪"},
        {"^\\p{Script=Greek}$", "α", "a"},
        {"^\\p{digit}$", "৪", "a"},
        {"^a$", "a", "a\n"},
        {"^\\d\\w$", "1a", "1é"},
        {"^\\s[\\s]$", "\u00a0\ufeff", "a "},
        {"^\\S[\\S]$", "é😀", "a\u2003"},
        {"^\\u00e9\\ud83d\\ude00$", "é😀", "é"},
        {"^[^]$", "\n", ""},
        {"^.$", "é", "\r"},
        {"^\\v$", "\v", "\n"},
        {"^\\\\s$", "\\s", " "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_outcome(cases[i][0], PATTERN_ECMA, cases[i][1], PATTERN_MATCH);
        assert_outcome(cases[i][0], PATTERN_ECMA, cases[i][2], PATTERN_NO_MATCH);
    }
}

TEST(the_first_group_is_returned_if_it_took_part) {
    const Pattern *pattern = compiled("(?:id=([^&]+)|none)(&)?", PATTERN_PCRE);
    assert_int_equal(pattern_group_count(pattern), 2);
    Slice group;
    assert_int_equal(pattern_match(pattern, SLICE("\xff id=4\xfe&id=5"), &group), PATTERN_MATCH);
    assert_slice_equal(group, "4\xfe");
    assert_int_equal(pattern_match(pattern, SLICE("none&"), &group), PATTERN_MATCH);
    assert_null(group.data);
}

TEST(a_fault_has_its_column_in_the_source) {
    Error error;
    assert_null(pattern_compile(SLICE("é\\s)"), PATTERN_PCRE, &arena, &error));
    assert_slice_equal(error.message, "unmatched closing parenthesis");
    uint32_t column = error.column;
    assert_in_range(column, 4, 5); // at the fault or just past it, by PCRE2's version
    assert_null(pattern_compile(SLICE("é\\s)"), PATTERN_ECMA, &arena, &error));
    assert_int_equal(error.column, column);
}

TEST(a_runaway_match_gives_up) {
    assert_int_equal(pattern_match(compiled("^(a+)+$", PATTERN_PCRE), nest("a", "!", "", 50), NULL),
                     PATTERN_GAVE_UP);
    assert_int_equal(
        pattern_match(compiled("(a|b)*\\d", PATTERN_PCRE), nest("a", "!", "", 20000), NULL),
        PATTERN_GAVE_UP);
}

TEST(a_match_can_span_the_largest_body) {
    Slice body = nest("abcdefg\n", "end", "", 1 << 20);
    static const char *const sources[] = {"(?s)^a.*?end$", "^(?:\\w+\\n)*end", "(x|y|end)$"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_int_equal(pattern_match(compiled(sources[i], PATTERN_PCRE), body, NULL),
                         PATTERN_MATCH);
}

typedef struct {
    const Pattern *pattern;
    pthread_t thread;
    int matches;
} Matcher;

static void *match_often(void *data) {
    Matcher *matcher = data;
    for (int use = 0; use < 1000; use++)
        matcher->matches +=
            pattern_match(matcher->pattern, slice_of(use % 2 ? "a1" : "ab"), NULL) == PATTERN_MATCH;
    return NULL;
}

TEST(threads_share_a_pattern) {
    const Pattern *pattern = compiled("a\\d", PATTERN_PCRE);
    Matcher matchers[4];
    for (size_t i = 0; i < COUNT_OF(matchers); i++) {
        matchers[i] = (Matcher){.pattern = pattern};
        assert_int_equal(pthread_create(&matchers[i].thread, NULL, match_often, &matchers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(matchers); i++) {
        pthread_join(matchers[i].thread, NULL);
        assert_int_equal(matchers[i].matches, 500);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_is_unanchored_and_reads_characters),
        cmocka_unit_test(ecma_patterns_read_as_javascript_reads_them),
        cmocka_unit_test(the_first_group_is_returned_if_it_took_part),
        cmocka_unit_test(a_fault_has_its_column_in_the_source),
        cmocka_unit_test(a_runaway_match_gives_up),
        cmocka_unit_test(a_match_can_span_the_largest_body),
        cmocka_unit_test(threads_share_a_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
