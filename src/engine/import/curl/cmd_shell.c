#include "import/curl/cmd_shell.h"

#include "base/encoding.h"

// Of %NAME% at the start of the text. The escapes of a URL, as in %C3%A9, are none.
static Slice variable_at(Slice text) {
    Slice name = slice_take(slice_skip(text, 1), shell_name_len(slice_skip(text, 1)));
    bool is_variable =
        name.len > 2 && text.data[0] == '%' &&
        slice_starts_with(slice_skip(text, name.len + 1), SLICE("%")) &&
        (encoding_hex_digit(name.data[0]) < 0 || encoding_hex_digit(name.data[1]) < 0);
    return is_variable ? name : SLICE("");
}

bool cmd_shell_is(Slice text) {
    Slice line = {0};
    while (text.len && !slice_starts_with(line, SLICE("curl")))
        line = slice_trim(slice_split(&text, '\n'));
    line = slice_take(line, slice_find(line, SLICE("'")));
    for (Slice rest = line; rest.len && !slice_ends_with(line, SLICE("\\"));
         rest = slice_skip(rest, 1)) {
        if (rest.data[0] == '%' && variable_at(rest).len)
            return true;
    }
    return slice_ends_with(line, SLICE(" ^")) || slice_contains(line, SLICE(" ^\""));
}

// cmd itself takes off the carets, and leaves the quotes to the program.
static Slice read_line(Shell *shell) {
    Buffer line = {0};
    for (bool is_quoted = false;
         shell->rest.len && !shell_is_at(shell, is_quoted ? "\n" : "\n&|");) {
        Slice name = shell_is_at(shell, "%") ? variable_at(shell->rest) : SLICE("");
        if (name.len) {
            shell_expand(shell, &line, shell_variable_read(shell, name, (Slice){0}));
            shell->rest = slice_skip(shell->rest, name.len + 2);
        } else if (!is_quoted && shell_accept(shell, "^")) {
            shell_accept(shell, "\r");
            shell_accept(shell, "\n");
            buffer_append(&line, slice_take(shell->rest, 1));
            shell_take(shell);
        } else {
            is_quoted ^= shell_is_at(shell, "\"");
            buffer_append_byte(&line, shell_take(shell));
        }
    }
    return slice_trim(buffer_finish(&line, &shell->plan->arena));
}

// A program halves backslashes only before a quote. Browsers, which write ^", double them all.
static Slice take_backslashes(Buffer *word, Slice rest, bool all_doubled) {
    size_t count = 0;
    while (count < rest.len && rest.data[count] == '\\')
        count++;
    rest = slice_skip(rest, count);
    bool is_before_quote = slice_starts_with(rest, SLICE("\""));
    buffer_append_repeated(word, '\\',
                           is_before_quote ? count / 2
                           : all_doubled   ? (count + 1) / 2
                                           : count);
    if (!is_before_quote || count % 2 == 0)
        return rest;
    buffer_append_byte(word, '"');
    return slice_skip(rest, 1);
}

static Slice take_word(Shell *shell, Slice *line, bool all_doubled) {
    Buffer word = {0};
    Slice rest = *line;
    for (bool is_quoted = false; rest.len && (is_quoted || !strchr(" \t", rest.data[0]));) {
        if (rest.data[0] == '\\') {
            rest = take_backslashes(&word, rest, all_doubled);
            continue;
        }
        bool is_pair = is_quoted && slice_starts_with(rest, SLICE("\"\""));
        if (rest.data[0] == '"' && !is_pair)
            is_quoted = !is_quoted;
        else
            buffer_append_byte(&word, rest.data[0]);
        rest = slice_skip(rest, is_pair ? 2 : 1);
    }
    *line = slice_trim(slice_skip(rest, 1));
    return buffer_finish(&word, &shell->plan->arena);
}

static void run_line(Shell *shell, ShellStream *stream) {
    ShellCommand command = {.line = shell_line(shell)};
    Slice source = shell->rest, line = read_line(shell);
    bool all_doubled =
        slice_contains(slice_take(source, source.len - shell->rest.len), SLICE(" ^\""));
    if (slice_starts_with(line, SLICE("@")) || slice_starts_with(line, SLICE("::")) ||
        slice_starts_with(line, SLICE("```")) || slice_starts_with_caseless(line, SLICE("rem ")))
        return;
    shell->blocks -= shell->blocks && slice_starts_with(line, SLICE(")"));
    shell->blocks += slice_ends_with(line, SLICE("("));
    if (slice_starts_with_caseless(line, SLICE("set "))) {
        line = slice_trim(slice_skip(line, 4));
        shell_variable_assign(
            shell, slice_starts_with(line, SLICE("\"")) ? take_word(shell, &line, false) : line);
        return;
    }
    while (line.len)
        IMPORT_PUSH(shell->plan, &command.words, take_word(shell, &line, all_doubled));
    *stream = (ShellStream){.is_response = shell_program_run(shell, &command, *stream).is_response};
}

void cmd_shell_read(Shell *shell) {
    bool is_conditional = false;
    for (ShellStream stream = {0}; shell->rest.len;) {
        shell->conditions += is_conditional;
        run_line(shell, &stream);
        shell->conditions -= is_conditional;
        if (!slice_starts_with(shell->rest, SLICE("||")) && shell_accept(shell, "|"))
            continue;
        stream = (ShellStream){0};
        is_conditional = shell_accept_condition(shell);
        if (shell_is_at(shell, "\n&"))
            shell_take(shell);
    }
}
