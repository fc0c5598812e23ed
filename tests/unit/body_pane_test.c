#include "exchange_testing.h"

#include "tui/body/body_pane.h"
#include "tui/term/curses_library.h"
#include "tui/term/theme.h"

#define JSON "Content-Type: application/json"
#define TEXT "Content-Type: text/plain"

static Record record;
static Scene scene;
static BodyPane *pane;
static Buffer written;

static int open_pane(void **state __attribute__((unused))) {
    record = (Record){.scrubber = scrubber_new()};
    scrubber_add(record.scrubber, SLICE("pin"), SLICE("48151623"));
    scene = (Scene){.record = &record};
    pane = body_pane_new(&scene);
    return 0;
}

static int close_pane(void **state __attribute__((unused))) {
    body_pane_free(pane);
    scrubber_free(record.scrubber);
    buffer_free(&written);
    return 0;
}

static void show(Transcript *transcript) {
    body_pane_show(pane, transcript, transcript_response(transcript));
    transcript_release(transcript);
}

// The pane at its full height, with nothing after each row's last character.
static Slice drawn(int width) {
    int height = body_pane_height(pane, width, *curses.LINES);
    erase();
    body_pane_draw(pane, (Rect){0, 0, width, height}, true);
    buffer_clear(&written);
    for (int y = 0; y < height; y++) {
        char row[1024];
        mvinnstr(y, 0, row, sizeof row - 1);
        buffer_append_text(&written, row);
        while (slice_ends_with(buffer_slice(&written), SLICE(" ")))
            written.len--;
        buffer_append_byte(&written, '\n');
    }
    return buffer_slice(&written);
}

static Slice copied(Action what) {
    buffer_clear(&written);
    assert_true(body_pane_copy(pane, what, &written));
    return buffer_slice(&written);
}

static bool finds(const char *query) {
    scene.search = slice_of(query);
    bool is_found = body_pane_search(pane, SEARCH_BACK, true);
    assert_int_equal(body_pane_search(pane, SEARCH_ON, true), is_found);
    return is_found;
}

TEST(a_tree_hides_secrets_in_strings_numbers_previews_and_copies) {
    show(response_of(JSON, SLICE("{\"a\":{\"token\":\"opaque\",\"n\":48151623},"
                                 "\"s\":\"\\u00348151623\\n\"}")));
    assert_slice_equal(drawn(50), "Response body   application/json   59 B\n"
                                  ">▾ a                                        body.a\n"
                                  "     token: \"«secret»\"\n"
                                  "     n: «secret pin»\n"
                                  "   s: \"«secret pin»\\n\"\n");
    body_pane_act(pane, ACTION_LEFT);
    assert_slice_equal(drawn(60), "Response body   application/json   59 B\n"
                                  ">▸ a  {2}  token: \"«secret»\", n: «secret pin»         body.a\n"
                                  "   s: \"«secret pin»\\n\"\n");
    assert_false(finds("opaq"));
    assert_false(finds("1516"));
    scene.reveals = true;
    assert_slice_equal(copied(ACTION_COPY_VALUE),
                       "{\"token\":\"«secret»\",\"n\":\"«secret pin»\"}");
    assert_true(finds("opaq"));
    assert_slice_equal(copied(ACTION_COPY_PATH), "body.a.token");
    body_pane_act(pane, ACTION_LAST);
    assert_slice_equal(copied(ACTION_COPY_VALUE), "«secret pin»\n");
}

TEST(a_secret_that_is_json_itself_turns_the_tree_into_text) {
    show(response_of(JSON, SLICE("[{\"key\":\"abc\"}]")));
    assert_true(finds("abc"));
    scrubber_add(record.scrubber, SLICE("account"), SLICE("{\"key\":\"abc\"}"));
    assert_slice_equal(drawn(50), "Response body   application/json   15 B\n"
                                  " shown as text: a secret spans JSON values\n"
                                  ">[«secret account»]\n");
    assert_false(finds("abc"));
}

TEST(a_match_unfolds_a_long_string_at_its_row) {
    show(response_of(JSON, SLICE("{\"s\":\"one two three four five six seven eight\"}")));
    assert_slice_equal(drawn(24), "Response body     body.s\n"
                                  ">▸ s: \"one two three fo…\n");
    assert_true(finds("seven eight"));
    assert_slice_equal(drawn(24), "Response body     body.s\n"
                                  " ▾ s:\n"
                                  "     one two three four\n"
                                  ">    five six seven\n"
                                  "     eight\n");
}

TEST(hex_stars_out_a_secret_across_rows) {
    show(response_of("", SLICE("\0\1ab48151623\xff")));
    assert_slice_equal(drawn(42), "Response body   13 B\n"
                                  ">000000  00 01 61 62 ** ** ** **  ..ab****\n"
                                  " 000008  ** ** ** ** ff           ****.\n");
    assert_false(finds("b4"));
    assert_true(finds("ab"));
}

TEST(a_form_hides_its_secret_fields) {
    show(response_of("Content-Type: application/x-www-form-urlencoded",
                     SLICE("a=1&password=two words&b=2")));
    assert_slice_equal(drawn(22), "Response body   26 B\n"
                                  ">a=1&password=«secret»\n"
                                  " &b=2\n");
    assert_false(finds("words"));
}

TEST(a_body_that_is_not_all_there_says_why) {
    show(response_of(TEXT, SLICE("")));
    assert_slice_equal(drawn(50), "Response body   empty\n");

    Transcript *cut = response_of(JSON, SLICE("[4815"));
    cut->parts[1].truncated = cut->parts[1].decoded = true;
    cut->parts[1].wire_size = 2048;
    show(transcript_compact(cut, false));
    assert_slice_equal(drawn(60), "Response body   application/json   5 B (gzip 2.0 KiB)\n"
                                  " dropped to stay within the memory budget\n");
    show(cut);
    assert_slice_equal(drawn(60), "Response body   application/json   5 B (gzip 2.0 KiB)\n"
                                  " cut at this size, its step's maxBody\n"
                                  ">[\"«secret pin»\"\n");

    show(response_of(JSON, SLICE("[1,]")));
    assert_slice_equal(drawn(40), "Response body   application/json   4 B\n"
                                  " not valid JSON: expected a value at\n"
                                  " line 1, column 4\n"
                                  ">[1,]\n");
}

TEST(nothing_is_drawn_outside_the_pane_at_any_size) {
    const char *types[] = {JSON, TEXT, "", JSON, JSON};
    const Slice bodies[] = {SLICE("{\"日本\":[[\"long 日本語 \\u001b[2J text\"],{}],\"\":1}"),
                            SLICE("日本\x1b[2J\n\nx"), SLICE("\0abcdefghij"), SLICE("\"a string\""),
                            SLICE("[]")};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        show(response_of(types[i], bodies[i]));
        for (int turn = 0; turn < 300; turn++) {
            Rect area = {1, 1, (int)random_below(&seed, 30), (int)random_below(&seed, 6)};
            body_pane_act(pane, (Action)random_below(&seed, ACTION_BACK));
            body_pane_mouse(pane,
                            (Input){INPUT_CLICK + random_below(&seed, 3), .x = 1, .y = turn % 8});
            scene.search = turn % 2 ? SLICE("t") : SLICE("日本");
            body_pane_search(pane, (int)random_below(&seed, 3) - 1, turn % 5 == 0);
            erase();
            body_pane_draw(pane, area, true);
            for (int y = 0; y < 8; y++)
                for (int x = 0; x < 40; x++)
                    assert_true(rect_holds(area, x, y) || (mvinch(y, x) & A_CHARTEXT) == ' ');
        }
    }
}

#define PANE_TEST(name) cmocka_unit_test_setup_teardown(name, open_pane, close_pane)

int main(void) {
    setenv("LC_ALL", "C.UTF-8", 1);
    cell_use_locale();
    FILE *nowhere = fopen("/dev/null", "r+");
    if (!curses_open(&(Arena){0}, &(Error){0}))
        return 1;
    SCREEN *screen = newterm("vt100", nowhere, nowhere);
    resizeterm(24, 80);
    theme_use(NULL);
    const struct CMUnitTest tests[] = {
        PANE_TEST(a_tree_hides_secrets_in_strings_numbers_previews_and_copies),
        PANE_TEST(a_secret_that_is_json_itself_turns_the_tree_into_text),
        PANE_TEST(a_match_unfolds_a_long_string_at_its_row),
        PANE_TEST(hex_stars_out_a_secret_across_rows),
        PANE_TEST(a_form_hides_its_secret_fields),
        PANE_TEST(a_body_that_is_not_all_there_says_why),
        PANE_TEST(nothing_is_drawn_outside_the_pane_at_any_size),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    endwin();
    delscreen(screen);
    fclose(nowhere);
    return failures;
}
