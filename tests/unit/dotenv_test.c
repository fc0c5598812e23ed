#include "testing.h"

#include "base/buffer.h"
#include "plan/env/override.h"

enum { ROUNDS = 3000, MAX_LEN = 24 };

static Slice random_text(uint64_t *seed, char text[MAX_LEN]) {
    static const char alphabet[] = "ab =#:\"'\\n\t\r\n\0";
    size_t len = random_below(seed, MAX_LEN);
    for (size_t i = 0; i < len; i++)
        text[i] = alphabet[random_below(seed, sizeof alphabet - 1)];
    return (Slice){text, len};
}

static void write_quoted(Buffer *out, Slice value) {
    buffer_append_byte(out, '"');
    for (const char *c = value.data; c < value.data + value.len; c++) {
        if (*c == '"' || *c == '\\' || *c == '\r')
            buffer_append_byte(out, '\\');
        buffer_append(out, *c == '\r' ? SLICE("r") : (Slice){c, 1});
    }
    buffer_append_byte(out, '"');
}

TEST(any_value_survives_double_quotes) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        char storage[MAX_LEN];
        Slice value = random_text(&seed, storage);
        Arena arena = {0};
        Buffer text = {0};
        buffer_append_text(&text, "a=");
        write_quoted(&text, value);
        buffer_append_text(&text, " # note\r\nb=1");
        Dotenv dotenv = {.rest = buffer_finish(&text, &arena)};
        DotenvEntry entry;
        assert_true(dotenv_next(&dotenv, &arena, &entry));
        assert_null(entry.fault);
        assert_true(slice_equal(entry.value, value));
        assert_true(dotenv_next(&dotenv, &arena, &entry));
        assert_slice_equal(entry.name, "b");
        assert_false(dotenv_next(&dotenv, &arena, &entry));
        arena_free(&arena);
    }
}

TEST(any_text_gives_named_entries_or_faults_on_rising_lines) {
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        char storage[MAX_LEN];
        Dotenv dotenv = {.rest = random_text(&seed, storage)};
        Arena arena = {0};
        uint32_t line = 0;
        for (DotenvEntry entry; dotenv_next(&dotenv, &arena, &entry); line = entry.line) {
            assert_in_range(entry.line, line + 1, MAX_LEN);
            assert_true(entry.fault || entry.name.len);
        }
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_value_survives_double_quotes),
        cmocka_unit_test(any_text_gives_named_entries_or_faults_on_rising_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
