#include "testing.h"

#include "import/core/yaml_writer.h"
#include "import/curl/shell.h"
#include "report/shell_word.h"
#include "value/document.h"

enum { ROUNDS = 4000, MOST_PIECES = 7 };

static const char *const pieces[] = {
    "a",  "no",  "007", "1e3", "~", "null", " ", "  ", "\n",     "\n\n",   "\r",     "\t",
    ":",  ": ",  "#",   " #",  "-", "- ",   "?", "'",  "\"",     "\\",     "{",      "}",
    "[",  ",",   "&",   "*",   "!", "|",    ">", "<<", "%",      "@",      "`",      "$",
    "$(", "---", ".",   ";",   "^", "\x1b", "é", "😀",  "\u00a0", "\u2028", "\ufeff", "\xc2\x85"};

static Slice random_text(uint64_t *seed, Arena *arena) {
    Buffer text = {0};
    for (size_t count = random_below(seed, MOST_PIECES); count; count--)
        buffer_append_text(&text, pieces[random_below(seed, COUNT_OF(pieces))]);
    return buffer_finish(&text, arena);
}

TEST(any_string_reads_back_from_yaml_as_key_value_and_item_under_any_comment) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        ImportPlan plan = {0};
        Slice text = random_text(&seed, &plan.arena);
        Buffer yaml = {0};
        YamlWriter writer = {.plan = &plan, .out = &yaml};
        import_plan_comment(&plan, &plan.notes, random_text(&seed, &plan.arena));
        yaml_writer_any_key(&writer, text);
        yaml_writer_string(&writer, text);
        yaml_writer_notes(&writer, &plan.notes);
        yaml_writer_key(&writer, "list");
        yaml_writer_open(&writer);
        yaml_writer_dash(&writer);
        yaml_writer_string(&writer, text);
        Value root;
        Error error;
        if (!document_parse_yaml(buffer_slice(&yaml), &plan.arena, &root, &error) ||
            root.len != 2 || !value_equal(value_field(root, text, NULL), value_string(text)) ||
            !value_equal(root.members[1].value, value_list((Value[]){value_string(text)}, 1)))
            fail_msg("round %d:\n%.*s", round, SLICE_ARG(buffer_slice(&yaml)));
        buffer_free(&writer.scratch);
        buffer_free(&yaml);
        import_plan_free(&plan);
    }
}

static void write_double_quoted(Buffer *out, Slice text) {
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < text.len; i++) {
        buffer_append_text(out, strchr("\"\\$`", text.data[i]) ? "\\" : "");
        buffer_append_byte(out, text.data[i]);
    }
    buffer_append_byte(out, '"');
}

static void write_escaped(Buffer *out, Slice text, uint64_t *seed) {
    buffer_append_text(out, "$'");
    for (size_t i = 0; i < text.len; i++)
        buffer_format(out, random_below(seed, 2) ? "\\x%02x" : "\\%03o",
                      (unsigned char)text.data[i]);
    buffer_append_byte(out, '\'');
}

static void write_quoted(Buffer *out, Slice text, uint64_t *seed) {
    uint32_t style = random_below(seed, 3);
    // A shell drops the line ends that a substitution ends with.
    if (style == 0 && !slice_ends_with(text, SLICE("\n")))
        shell_word_write(out, text);
    else if (style == 1)
        write_double_quoted(out, text);
    else
        write_escaped(out, text, seed);
}

TEST(any_word_reads_back_from_any_mix_of_quotes) {
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        ImportPlan plan = {0};
        Slice first = random_text(&seed, &plan.arena), second = random_text(&seed, &plan.arena);
        Buffer script = {0};
        buffer_append_text(&script, "curl \\\n  ");
        write_quoted(&script, first, &seed);
        write_quoted(&script, second, &seed);
        buffer_append_text(&script, " last # comment\n");
        Error error;
        Shell shell = {.plan = &plan, .error = &error};
        if (!shell_read(&shell, buffer_slice(&script)) || shell.commands.count != 1 ||
            shell.commands.items[0].words.count != 2 ||
            !slice_equal(shell.commands.items[0].words.items[0],
                         import_text_join(&plan, first, second)))
            fail_msg("round %d:\n%.*s", round, SLICE_ARG(buffer_slice(&script)));
        buffer_free(&script);
        import_plan_free(&plan);
    }
}

TEST(any_script_is_read_or_refused_with_a_line) {
    static const char *const starts[] = {"curl ", "curl ^\"", "curl <<a ", "{ echo ", "curl \"${"};
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        ImportPlan plan = {0};
        Slice script = slice_of(starts[random_below(&seed, COUNT_OF(starts))]);
        for (int part = 0; part < 4; part++)
            script = import_text_join(&plan, script, random_text(&seed, &plan.arena));
        Error error = {0};
        if (!shell_read(&(Shell){.plan = &plan, .error = &error}, script))
            assert_true(error.message.len && error.line);
        import_plan_free(&plan);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_string_reads_back_from_yaml_as_key_value_and_item_under_any_comment),
        cmocka_unit_test(any_word_reads_back_from_any_mix_of_quotes),
        cmocka_unit_test(any_script_is_read_or_refused_with_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
