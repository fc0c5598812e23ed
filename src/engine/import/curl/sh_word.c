#include "import/curl/sh_word.h"

#include "import/curl/sh_script.h"
#include "import/curl/shell_escape.h"
#include "import/curl/shell_variable.h"

typedef struct {
    Shell *shell;
    ImportNames *words;
    Buffer text;
    bool is_quoted; // so it is a word even if it is empty
    bool is_assignment;
} Word;

// Text that was pasted from a page may have spaces after the mark, and a prompt on the next line.
// PowerShell's mark is a backtick.
static bool skip_continuation(Shell *shell) {
    Slice start = shell->rest;
    if (!shell_accept(shell, "\\") && !shell_accept(shell, "`"))
        return false;
    while (shell_is_at(shell, " \t\r"))
        shell_take(shell);
    if (shell->rest.len && !shell_accept(shell, "\n")) {
        shell->rest = start;
        return false;
    }
    if (slice_starts_with(slice_trim(slice_skip(shell->rest, 1)), SLICE("-")))
        shell_accept(shell, "> ");
    return true;
}

void sh_word_skip_blanks(Shell *shell) {
    while (shell_accept(shell, " ") || shell_accept(shell, "\t") || shell_accept(shell, "\r") ||
           shell_accept(shell, "\u00a0") || skip_continuation(shell))
        continue;
}

bool sh_word_is_next(const Shell *shell) {
    return shell->rest.len && !slice_starts_with(shell->rest, SLICE("\u00a0")) &&
           (!shell_is_at(shell, " \t\r\n;&|<>)") ||
            shell_variable_placeholder_len(shell->rest, "<>"));
}

static Slice take_until(Shell *shell, char end, const char *message) {
    Slice rest = shell->rest;
    Slice text = slice_split(&rest, end);
    if (rest.data)
        shell->rest = rest;
    else
        shell_fail(shell, message);
    return text;
}

static Slice source_since(const Shell *shell, const char *start) {
    return (Slice){start, (size_t)(shell->rest.data - start)};
}

static Slice read_braced(Shell *shell, const char *start) {
    Slice inside = take_until(shell, '}', "a ${ is never closed");
    Slice name = slice_take(inside, shell_name_len(inside));
    Slice form = slice_skip(inside, name.len);
    form = slice_skip(form, slice_starts_with(form, SLICE(":")));
    if (name.len && (name.len == inside.len || slice_starts_with(form, SLICE("?"))))
        return shell_variable_read(shell, name, (Slice){0});
    bool is_plain = name.len && slice_starts_with(form, SLICE("-"));
    for (size_t i = 0; i < form.len; i++)
        is_plain &= !strchr("$`\\\"'", form.data[i]);
    return is_plain ? shell_variable_read(shell, name, slice_skip(form, 1))
                    : shell_variable_unknown(shell, source_since(shell, start));
}

// At a $ or a backtick.
static Slice read_expansion(Shell *shell) {
    const char *start = shell->rest.data;
    if (shell_accept(shell, "${"))
        return read_braced(shell, start);
    Slice output = {0};
    if (shell_accept(shell, "$(")) {
        output = sh_script_substitute(shell);
    } else if (shell_take(shell) == '`') {
        take_until(shell, '`', "a ` is never closed");
    } else if (shell_is_at(shell, "0123456789@*#?$!")) {
        shell_take(shell);
    } else {
        Slice name = slice_take(shell->rest, shell_name_len(shell->rest));
        shell->rest = slice_skip(shell->rest, name.len);
        return name.len ? shell_variable_read(shell, name, (Slice){0}) : SLICE("$");
    }
    return output.data ? output : shell_variable_unknown(shell, source_since(shell, start));
}

static void read_expanding(Shell *shell, Buffer *out, const char *end) {
    while (shell->rest.len && !shell_is_at(shell, end)) {
        if (shell_is_at(shell, "$`")) {
            shell_expand(shell, out, read_expansion(shell));
        } else if (!shell_accept(shell, "\\\n")) {
            char byte = shell_take(shell);
            bool escapes = byte == '\\' && (shell_is_at(shell, "$`\\") || shell_is_at(shell, end));
            buffer_append_byte(out, (char)(escapes ? shell_take(shell) : byte));
        }
    }
}

static void read_escaping(Shell *shell, Buffer *out) {
    while (shell->rest.len && !shell_is_at(shell, "'")) {
        if (shell_is_at(shell, "\\"))
            shell->rest = shell_escape_read(out, shell->rest);
        else
            buffer_append_byte(out, shell_take(shell));
    }
}

static bool read_quoted(Shell *shell, Buffer *out) {
    if (!shell_is_at(shell, "'\"$"))
        return false;
    uint32_t line = shell_line(shell);
    if (shell_accept(shell, "'")) {
        buffer_append(out, take_until(shell, '\'', "a quote is never closed"));
        return true;
    }
    if (shell_accept(shell, "$'"))
        read_escaping(shell, out);
    else if (shell_accept(shell, "\"") || shell_accept(shell, "$\""))
        read_expanding(shell, out, "\"");
    else
        return false;
    if (!shell_take(shell) && !shell->has_failed) {
        shell_fail(shell, "a quote is never closed");
        shell->error->line = line;
    }
    return true;
}

static void end_word(Word *word) {
    ImportPlan *plan = word->shell->plan;
    if (word->text.len || word->is_quoted)
        IMPORT_PUSH(plan, word->words, arena_copy(&plan->arena, buffer_slice(&word->text)));
    buffer_clear(&word->text);
    word->is_quoted = false;
}

static void add_unquoted(Word *word, Slice value) {
    for (size_t i = 0; i < value.len && !word->shell->has_failed; i++) {
        if (!word->is_assignment && ascii_is_one_of(value.data[i], " \t\n"))
            end_word(word);
        else
            shell_expand(word->shell, &word->text, (Slice){&value.data[i], 1});
    }
}

static void read_bare(Word *word) {
    Shell *shell = word->shell;
    Slice placeholder = slice_take(shell->rest, shell_variable_placeholder_len(shell->rest, "<>"));
    if (placeholder.len) {
        buffer_append(&word->text, shell_variable_placeholder(shell->plan, placeholder));
        shell->rest = slice_skip(shell->rest, placeholder.len);
    } else if (!word->text.len && (shell_accept(shell, "‘") || shell_accept(shell, "“"))) {
        shell_fail(shell, "a shell does not read typographic quotes; replace them with ' or \"");
    } else if (shell_is_at(shell, "$`")) {
        add_unquoted(word, read_expansion(shell));
    } else {
        shell_accept(shell, "\\");
        buffer_append_byte(&word->text, shell_take(shell));
    }
}

void sh_word_read(Shell *shell, ImportNames *words) {
    size_t name_len = shell_name_len(shell->rest);
    bool may_assign = !words->count || slice_is(words->items[0], "export");
    Word word = {shell, words,
                 .is_assignment = may_assign && name_len &&
                                  slice_starts_with(slice_skip(shell->rest, name_len), SLICE("="))};
    Slice outer = shell->assigned;
    shell->assigned = slice_take(shell->rest, word.is_assignment ? name_len : 0);
    while (sh_word_is_next(shell)) {
        if (read_quoted(shell, &word.text))
            word.is_quoted = true;
        else if (!skip_continuation(shell))
            read_bare(&word);
    }
    end_word(&word);
    buffer_free(&word.text);
    shell->assigned = outer;
}

Slice sh_word_read_document(Shell *shell) {
    Buffer text = {0};
    read_expanding(shell, &text, "");
    return buffer_finish(&text, &shell->plan->arena);
}
