#include "import/curl/posix_shell.h"

// The words of a POSIX shell: quotes, escapes and expansions.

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

// Skips spaces and line continuations.
static void sh_word_skip_blanks(Shell *shell) {
    while (shell_accept(shell, " ") || shell_accept(shell, "\t") || shell_accept(shell, "\r") ||
           shell_accept(shell, "\u00a0") || skip_continuation(shell))
        continue;
}

// Whether a word starts here.
static bool sh_word_is_next(const Shell *shell) {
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

static Slice sh_script_substitute(Shell *shell);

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

// PowerShell writes a quote within quotes as `". In sh that would begin a command with a quoted
// name, whose closing quote has no backtick before it, and which another backtick ends.
static bool is_at_powershell_quote(const Shell *shell) {
    if (!slice_starts_with(shell->rest, SLICE("`\"")))
        return false;
    Slice rest = slice_skip(shell->rest, 2);
    Slice line = slice_split(&rest, '\n');
    Slice quoted = slice_split(&line, '"');
    size_t backtick = slice_find(line, SLICE("`"));
    return slice_ends_with(quoted, SLICE("`")) || backtick == SLICE_NOT_FOUND ||
           !slice_trim(slice_skip(line, backtick + 1)).len;
}

static void read_expanding(Shell *shell, Buffer *out, const char *end) {
    bool is_powershell = false;
    while (shell->rest.len && !shell_is_at(shell, end)) {
        is_powershell = is_powershell || (*end == '"' && is_at_powershell_quote(shell));
        if (is_powershell && shell_accept(shell, "`")) {
            const char *letter =
                shell_is_at(shell, "nrt") ? strchr("n\nr\rt\t", shell_take(shell)) : NULL;
            buffer_append_byte(out, (char)(letter ? letter[1] : shell_take(shell)));
        } else if (is_powershell && shell_accept(shell, "\\")) {
            buffer_append_byte(out, '\\');
        } else if (shell_is_at(shell, "$`")) {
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

// Reads one, which adds none or several to `words` where an unquoted variable is empty or has
// spaces.
static void sh_word_read(Shell *shell, ImportNames *words) {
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

// Expands all that is left, as the body of a here-document.
static Slice sh_word_read_document(Shell *shell) {
    Buffer text = {0};
    read_expanding(shell, &text, "");
    return buffer_finish(&text, &shell->plan->arena);
}

// The commands of a POSIX shell: lists, pipes, groups, redirections and here-documents.

enum { DEEPEST = 32 };

static Slice read_list(Shell *shell, const char *end);

static Slice read_operand(Shell *shell) {
    ImportNames words = {0};
    sh_word_skip_blanks(shell);
    sh_word_read(shell, &words);
    return words.count ? words.items[0] : SLICE("");
}

static Slice take_document(Slice *rest, Slice end, bool trims_tabs, Arena *arena) {
    Buffer text = {0};
    while (rest->len) {
        Slice line = slice_take(*rest, slice_find(*rest, SLICE("\n")));
        *rest = slice_skip(*rest, line.len + 1);
        if (slice_equal(slice_trim(line), end))
            break;
        while (trims_tabs && slice_starts_with(line, SLICE("\t")))
            line = slice_skip(line, 1);
        buffer_append(&text, line);
        buffer_append_byte(&text, '\n');
    }
    return buffer_finish(&text, arena);
}

// The end of the command's line, past its continuations.
static size_t line_len(Slice text) {
    size_t len = 0;
    while (len < text.len && text.data[len] != '\n')
        len += text.data[len] == '\\' && len + 1 < text.len ? 2 : 1;
    return len;
}

static Slice expand_document(Shell *shell, Slice text) {
    Slice rest = shell->rest;
    uint32_t line = shell_line(shell);
    shell->rest = text;
    shell->counted = text.data;
    text = sh_word_read_document(shell);
    shell->rest = slice_skip(rest, shell->has_failed ? rest.len : 0);
    shell->counted = shell->rest.data;
    shell->line = line;
    return text;
}

// The document is read ahead of the rest of its command's line, which is then moved to its end.
static Slice read_document(Shell *shell) {
    bool trims_tabs = shell_accept(shell, "-");
    sh_word_skip_blanks(shell);
    bool is_literal = shell_is_at(shell, "'\"\\");
    Slice end = read_operand(shell);
    Slice line = slice_take(shell->rest, line_len(shell->rest) + 1);
    Slice beyond = slice_skip(shell->rest, line.len);
    Slice text = take_document(&beyond, end, trims_tabs, &shell->plan->arena);
    shell->rest = beyond;
    shell_line(shell);
    for (size_t i = 0; i < line.len; i++)
        shell->line -= line.data[i] == '\n';
    shell->counted = memmove((char *)beyond.data - line.len, line.data, line.len);
    shell->rest = (Slice){shell->counted, line.len + beyond.len};
    return is_literal ? text : expand_document(shell, text);
}

static bool read_redirection(Shell *shell, ShellStream *input) {
    Arena *arena = &shell->plan->arena;
    if (shell_accept(shell, "2>") || shell_accept(shell, "1>") || shell_accept(shell, "&>") ||
        shell_accept(shell, ">")) {
        shell->rest = slice_skip(shell->rest, shell_is_at(shell, ">&"));
        read_operand(shell);
    } else if (shell_accept(shell, "<<<")) {
        Slice word = read_operand(shell);
        *input = (ShellStream){.text = arena_format(arena, "%.*s\n", SLICE_ARG(word))};
    } else if (shell_accept(shell, "<<")) {
        *input = (ShellStream){.text = read_document(shell)};
    } else if (!sh_word_is_next(shell) && shell_accept(shell, "<")) {
        *input = (ShellStream){.path = read_operand(shell)};
    } else {
        return false;
    }
    return true;
}

static void skip_blank_lines(Shell *shell) {
    do
        sh_word_skip_blanks(shell);
    while (shell_accept(shell, "\n"));
}

// `name()` or `function name`
static bool skip_function_head(Shell *shell) {
    Slice start = shell->rest;
    bool has_keyword = shell_accept(shell, "function ");
    sh_word_skip_blanks(shell);
    while (shell_name_len(shell->rest) || shell_is_at(shell, "0123456789-:."))
        shell_take(shell);
    sh_word_skip_blanks(shell);
    if (shell_accept(shell, "()") || shell_accept(shell, "( )") || has_keyword)
        return true;
    shell->rest = start;
    return false;
}

// NULL unless one opens here. Elsewhere, a brace that ends its line may be pasted JSON.
static const char *open_group(Shell *shell) {
    bool is_conditional = shell_is_conditional(shell);
    if (shell_accept(shell, "{ ") || (is_conditional && shell_accept(shell, "{\n")))
        return "}";
    return is_conditional && shell_accept(shell, "(") ? ")" : NULL;
}

static void count_blocks(Shell *shell, const ImportNames *words) {
    for (size_t i = 0; i < words->count; i++) {
        if (slice_is_among(words->items[i], "if case for select while until"))
            shell->blocks++;
        else if (slice_is_among(words->items[i], "fi esac done"))
            shell->blocks -= shell->blocks > 0;
        else if (!slice_is_among(words->items[i], "$ % ! ( time do then else"))
            return;
    }
}

static ShellStream read_command(Shell *shell, ShellStream input) {
    const char *end = open_group(shell);
    if (end)
        return (ShellStream){.text = read_list(shell, end)};
    ShellCommand command = {.line = shell_line(shell)};
    for (; !shell_is_at(shell, "#"); sh_word_skip_blanks(shell)) {
        if (read_redirection(shell, &input))
            continue;
        if (!sh_word_is_next(shell))
            break;
        sh_word_read(shell, &command.words);
        if (shell_is_at(shell, "&") && shell_name_len(slice_skip(shell->rest, 1)))
            import_plan_todo(shell->plan, &shell->notes,
                             "an unquoted & ends the command on line %u; quote the URL",
                             shell_line(shell));
    }
    count_blocks(shell, &command.words);
    return shell_program_run(shell, &command, input);
}

static ShellStream read_pipeline(Shell *shell) {
    ShellStream stream = read_command(shell, (ShellStream){0});
    for (sh_word_skip_blanks(shell);
         !slice_starts_with(shell->rest, SLICE("||")) && shell_accept(shell, "|");) {
        skip_blank_lines(shell);
        stream = read_command(shell, stream);
    }
    return stream;
}

// A pipeline, with the operator after it. `is_conditional` passes from each to the next.
static ShellStream read_link(Shell *shell, bool *is_conditional) {
    if (skip_function_head(shell)) {
        *is_conditional = true;
        return (ShellStream){0};
    }
    shell->conditions += *is_conditional;
    ShellStream stream = read_pipeline(shell);
    if (shell_is_conditional(shell))
        stream = (ShellStream){0};
    shell->conditions -= *is_conditional;
    *is_conditional = shell_accept_condition(shell);
    return stream;
}

// Also the fences of a Markdown code block.
static bool skip_comment(Shell *shell) {
    if (!shell_is_at(shell, "#") && !slice_starts_with(shell->rest, SLICE("```")))
        return false;
    Slice line = slice_take(shell->rest, slice_find(shell->rest, SLICE("\n")));
    shell->rest = slice_skip(shell->rest, line.len);
    Slice words = slice_trim(slice_skip(line, 1));
    // A command or a setting that is commented out may hold a password, in any form.
    if (slice_starts_with(line, SLICE("# ")) && !slice_contains(words, SLICE("curl")) &&
        !slice_contains(line, SLICE(" -")) && !slice_contains(words, SLICE("=")) &&
        !slice_contains(words, SLICE(":")))
        import_plan_comment(shell->plan, &shell->notes, words);
    return true;
}

static bool skip_separators(Shell *shell, const char *end) {
    for (;;) {
        sh_word_skip_blanks(shell);
        if (!shell->rest.len || shell_is_at(shell, end))
            return false;
        if (shell_is_at(shell, "\n;&|)"))
            shell_take(shell);
        else if (!skip_comment(shell))
            return true;
    }
}

// Returns what its commands print; NULL data where that is not known.
static Slice read_list(Shell *shell, const char *end) {
    if (++shell->depth > DEEPEST)
        shell_fail(shell, "its commands are nested over the limit of 32 deep");
    Buffer out = {0};
    bool is_known = true, is_conditional = false;
    while (skip_separators(shell, end)) {
        Slice bytes = shell_program_bytes(shell->plan, read_link(shell, &is_conditional));
        is_known &= bytes.data != NULL;
        shell_expand(shell, &out, bytes);
    }
    if (!shell_take(shell))
        shell_fail(shell, *end == ')' ? "a ( is never closed" : "a { is never closed");
    shell->depth--;
    Slice text = buffer_finish(&out, &shell->plan->arena);
    return is_known ? text : (Slice){0};
}

// After a "$(": reads up to its end, and returns its value. NULL data where that is not known.
static Slice sh_script_substitute(Shell *shell) {
    Slice text = read_list(shell, ")");
    while (slice_ends_with(text, SLICE("\n")))
        text.len--;
    return text;
}

void posix_shell_read(Shell *shell) {
    // A here-document moves text, so the script must be a copy.
    shell->rest = arena_copy(&shell->plan->arena, shell->rest);
    shell->counted = shell->rest.data;
    for (bool is_conditional = false; skip_separators(shell, "");)
        read_link(shell, &is_conditional);
}
