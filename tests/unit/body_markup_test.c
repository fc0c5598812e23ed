#include "testing.h"

#include "tui/body/json_text.h"
#include "tui/body/markup_rows.h"
#include "tui/term/curses_library.h"

static void expect_rows(const char *source, TextForm form, int width, const char *expected) {
    Slice text = slice_of(source);
    MarkupRows *markup = markup_rows_new(text, form);
    Buffer rows = {0};
    for (WrapRow row = {0}; row.next < text.len;) {
        row = markup_rows_at(markup, width, row.next);
        Pen pen = {.y = -1, .end = width};
        markup_rows_draw(markup, width, row.start, &pen);
        buffer_append_repeated(&rows, ' ', (size_t)(pen.x - cell_width(row.shown, width)));
        buffer_format(&rows, "%.*s|", SLICE_ARG(row.shown));
    }
    assert_slice_equal(buffer_slice(&rows), expected);
    buffer_free(&rows);
    markup_rows_free(markup);
}

TEST(elements_are_indented_whatever_space_they_came_with) {
    const char *rows = "<?xml?>|<a x='>'>|  <b>1 &lt; 2</b>|  <c/>|  <!-- <d> -->|</a>|";
    expect_rows("<?xml?><a x='>'><b>1 &lt; 2</b><c/><!-- <d> --></a>", TEXT_XML, 80, rows);
    expect_rows(" <?xml?>\n<a x='>'>\r\n\t<b>1 &lt; 2</b> <c/>\n\n<!-- <d> -->\n</a>\n", TEXT_XML,
                80, rows);
    expect_rows("<a><![CDATA[<b>]]></a>", TEXT_XML, 80, "<a>|  <![CDATA[<b>]]>|</a>|");
    expect_rows("<a><b>one two three</b></a>", TEXT_XML, 16,
                "<a>|  <b>one two |    three</b>|</a>|");
}

TEST(html_may_leave_elements_open) {
    expect_rows("<UL><li>a<br>b<li>c</ul><script>if (a<b)\n  c()</script>", TEXT_HTML, 80,
                "<UL>|  <li>|    a|    <br>|    b|  <li>|    c|</ul>|"
                "<script>|  if (a<b)|    c()|</script>|");
}

TEST(malformed_and_cut_markup_keeps_its_shape) {
    expect_rows("<a></z><b>1 < 2<c <d/></a><e f=\"g", TEXT_XML, 80,
                "<a>|  </z>|  <b>|    1 < 2|    <c|    <d/>|</a>|<e f=\"g|");
}

TEST(the_rows_of_any_text_tile_it_and_leave_out_only_white_space) {
    static const char *const parts[] = {
        "<a", "<b>",  "</b>", "</a>", ">",    "/",   "=\"", "\"",   "'",        " ",
        "\n", "\r\n", "日",   "\xff", "<!--", "-->", "<",   "text", "<script>", "<![CDATA["};
    for (uint64_t seed = 1; seed < 400; seed++) {
        uint64_t random = seed;
        Buffer source = {0};
        for (uint32_t i = random_below(&random, 40) + 1; i > 0; i--)
            buffer_append_text(&source, parts[random_below(&random, COUNT_OF(parts))]);
        buffer_append_repeated(&source, seed % 2 ? 'x' : ' ', seed % 97 ? 0 : 20000);
        Slice text = buffer_slice(&source);
        int width = (int)random_below(&random, 60) + 1;
        MarkupRows *markup = markup_rows_new(text, seed % 3 ? TEXT_HTML : TEXT_XML);
        for (size_t at = 0; at < text.len;) {
            WrapRow row = markup_rows_at(markup, width, at);
            assert_int_equal(row.start, at);
            assert_int_equal(markup_rows_at(markup, width, row.next - 1).start, at);
            assert_true(slice_equal(slice_trim((Slice){text.data + at, row.next - at}),
                                    slice_trim(row.shown)));
            markup_rows_draw(markup, width, at, &(Pen){.y = -1, .end = width});
            at = row.next;
        }
        markup_rows_free(markup);
        buffer_free(&source);
    }
}

static void expect_paged(const char *secret, const char *body, const char *expected) {
    Scrubber *scrubber = scrubber_new();
    scrubber_add(scrubber, SLICE("my key"), slice_of(secret));
    Buffer out = {0};
    json_text_write_indented(scrubber, &out, (TypedBody){.bytes = slice_of(body)});
    assert_slice_equal(buffer_slice(&out), expected);
    buffer_free(&out);
    scrubber_free(scrubber);
}

TEST(indenting_json_changes_only_its_white_space) {
    expect_paged("48151623", "{\"a\" :[1.50e+400,{ },[]], \"b\":\"\\\",{ \\u00e9\",\"c\":48151623}",
                 "{\n  \"a\": [\n    1.50e+400,\n    {},\n    []\n  ],\n"
                 "  \"b\": \"\\\",{ \\u00e9\",\n  \"c\": \"«secret my key»\"\n}\n");
    expect_paged("{\"a\":12345}", "[{\"a\":12345},1]", "[«secret my key»,1]");
    expect_paged("hunter-22", "[INFO] a, hunter-22", "[INFO] a, «secret my key»");
}

int main(void) {
    if (!curses_open(&(Arena){0}, &(Error){0}))
        return 1;
    setenv("LC_ALL", "C.UTF-8", 1);
    cell_use_locale();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_are_indented_whatever_space_they_came_with),
        cmocka_unit_test(html_may_leave_elements_open),
        cmocka_unit_test(malformed_and_cut_markup_keeps_its_shape),
        cmocka_unit_test(the_rows_of_any_text_tile_it_and_leave_out_only_white_space),
        cmocka_unit_test(indenting_json_changes_only_its_white_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
