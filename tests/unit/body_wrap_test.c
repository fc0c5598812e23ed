#include "testing.h"

#include "tui/body/rows.h"
#include "tui/body/text_rows.h"

#include <stdlib.h>

typedef struct {
    const char *bytes;
    int width; // -1 for a line break
} Letter;

static const Letter letters[] = {
    {"a", 1},    {" ", 1},  {"é", 1},    {"日", 2},  {"\xcc\x81", 0},
    {"\x1b", 4}, {"\t", 2}, {"\xff", 4}, {"\n", -1}, {"\r\n", -1},
};
enum { LINE_BREAKS = 2 };

typedef VECTOR(size_t) Starts;

// Makes a text a letter at a time, and notes where a typist would have begun each row.
static void type_text(uint64_t *seed, int width, Buffer *text, Starts *starts) {
    int column = 0;
    bool is_fresh = true;
    for (uint32_t left = 1 + random_below(seed, 120); left > 0; left--) {
        Letter letter = letters[random_below(seed, COUNT_OF(letters))];
        if (is_fresh || (letter.width >= 0 && column + letter.width > width)) {
            VECTOR_PUSH(starts, text->len);
            column = 0;
        }
        column += letter.width;
        is_fresh = letter.width < 0;
        buffer_append_text(text, letter.bytes);
    }
    VECTOR_PUSH(starts, text->len);
}

TEST(any_offset_gives_the_row_that_typing_from_the_start_would) {
    uint64_t seed = 3;
    for (int round = 0; round < 500; round++) {
        Buffer text = {0};
        Starts starts = {0};
        Wrap wrap = {0};
        int width = 1 + (int)random_below(&seed, 20);
        type_text(&seed, width, &text, &starts);
        for (int probe = 0; probe < 40; probe++) {
            size_t offset = random_below(&seed, (uint32_t)text.len), i = 0;
            while (starts.items[i + 1] <= offset)
                i++;
            WrapRow row = wrap_row_at(&wrap, buffer_slice(&text), width, offset);
            assert_int_equal(row.start, starts.items[i]);
            assert_int_equal(row.next, starts.items[i + 1]);
        }
        wrap_free(&wrap);
        VECTOR_FREE(&starts);
        buffer_free(&text);
    }
}

TEST(the_rows_of_huge_lines_tile_them_alike_from_either_end) {
    uint64_t seed = 5;
    Buffer text = {0};
    while (text.len < (size_t)WRAP_BLOCK * 12) {
        uint32_t kinds = COUNT_OF(letters) - (random_below(&seed, 8000) ? LINE_BREAKS : 0);
        buffer_append_text(&text, letters[random_below(&seed, kinds)].bytes);
    }
    Wrap wrap = {0};
    Starts starts = {0};
    for (size_t at = 0; at < text.len;) {
        WrapRow row = wrap_row_at(&wrap, buffer_slice(&text), 70, at);
        assert_int_equal(row.start, at);
        assert_in_range(cell_width(row.shown, 70), 0, 70);
        VECTOR_PUSH(&starts, at);
        at = row.next;
    }
    wrap_free(&wrap);
    for (size_t end = text.len; starts.count > 0; end = starts.items[--starts.count]) {
        WrapRow row = wrap_row_at(&wrap, buffer_slice(&text), 70, end - 1);
        assert_int_equal(row.start, starts.items[starts.count - 1]);
        assert_int_equal(row.next, end);
    }
    wrap_free(&wrap);
    VECTOR_FREE(&starts);
    buffer_free(&text);
}

TEST(a_marker_moves_whole_to_the_next_row) {
    Wrap wrap = {0};
    Slice text = SLICE("it is «secret key» here");
    assert_slice_equal(wrap_row_at(&wrap, text, 14, 0).shown, "it is ");
    assert_slice_equal(wrap_row_at(&wrap, text, 14, 6).shown, "«secret key» h");
    assert_slice_equal(wrap_row_at(&wrap, text, 10, 0).shown, "it is «sec");
    wrap_free(&wrap);
}

TEST(the_last_match_before_an_offset_may_reach_past_it) {
    assert_int_equal(match_before(SLICE("abab ab"), SLICE("ab"), 3), 2);
    assert_int_equal(match_before(SLICE("abab ab"), SLICE("ab"), 2), 0);
    assert_int_equal(match_before(SLICE("abab ab"), SLICE("ab"), 0), SLICE_NOT_FOUND);
}

TEST(a_secret_deep_in_a_text_is_found_only_while_it_is_unknown_or_revealed) {
    Buffer text = {0};
    buffer_append_repeated(&text, '.', (size_t)WRAP_REACH * 8 - 3);
    buffer_append_text(&text, "hunter2!");
    Scrubber *scrubber = scrubber_new();
    ViewSettings settings = {scrubber, 64};
    Rows *rows =
        text_rows_new(&settings, (TypedBody){.bytes = buffer_slice(&text)}, TEXT_PLAIN, ROLE_TEXT);
    Position position = {0};
    assert_true(rows->type->find(rows, &position, SLICE("hunter"), SEARCH_HERE));
    assert_int_equal(position.offset, WRAP_REACH * 8 - 64);
    scrubber_add(scrubber, SLICE("key"), SLICE("hunter2!"));
    assert_false(rows->type->find(rows, &(Position){0}, SLICE("hunter"), SEARCH_HERE));
    settings.scrubber = NULL;
    assert_true(rows->type->find(rows, &(Position){0}, SLICE("hunter"), SEARCH_HERE));
    rows->type->free(rows);
    scrubber_free(scrubber);
    buffer_free(&text);
}

int main(void) {
    setenv("LC_ALL", "C.UTF-8", 1);
    cell_use_locale();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_offset_gives_the_row_that_typing_from_the_start_would),
        cmocka_unit_test(the_rows_of_huge_lines_tile_them_alike_from_either_end),
        cmocka_unit_test(a_marker_moves_whole_to_the_next_row),
        cmocka_unit_test(the_last_match_before_an_offset_may_reach_past_it),
        cmocka_unit_test(a_secret_deep_in_a_text_is_found_only_while_it_is_unknown_or_revealed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
