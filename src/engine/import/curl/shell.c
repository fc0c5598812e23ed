#include "import/curl/shell.h"

#include "import/curl/cmd_script.h"
#include "import/curl/sh_script.h"

enum { MOST_EXPANDED = 64 << 20 };

void shell_fail(Shell *shell, const char *message) {
    if (!shell->has_failed)
        *shell->error = (Error){.message = slice_of(message), .line = shell_line(shell)};
    shell->has_failed = true;
    shell->rest = slice_skip(shell->rest, shell->rest.len);
}

uint32_t shell_line(Shell *shell) {
    for (; shell->counted < shell->rest.data; shell->counted++)
        shell->line += *shell->counted == '\n';
    return shell->line;
}

bool shell_is_conditional(const Shell *shell) {
    return shell->blocks || shell->conditions;
}

bool shell_accept_condition(Shell *shell) {
    return shell_accept(shell, "||") || (shell_accept(shell, "&&") && shell->is_status_unknown);
}

bool shell_is_at(const Shell *shell, const char *bytes) {
    return shell->rest.len && ascii_is_one_of(shell->rest.data[0], bytes);
}

bool shell_accept(Shell *shell, const char *text) {
    bool is_next = slice_starts_with(shell->rest, slice_of(text));
    shell->rest = slice_skip(shell->rest, is_next ? strlen(text) : 0);
    return is_next;
}

char shell_take(Shell *shell) {
    char byte = (char)(shell->rest.len ? shell->rest.data[0] : 0);
    shell->rest = slice_skip(shell->rest, 1);
    return byte;
}

size_t shell_name_len(Slice text) {
    size_t len = 0;
    while (len < text.len && (text.data[len] == '_' || ascii_is_letter(text.data[len]) ||
                              (len && ascii_is_digit(text.data[len]))))
        len++;
    return len;
}

void shell_expand(Shell *shell, Buffer *out, Slice text) {
    shell->expanded += text.len;
    if (shell->expanded > MOST_EXPANDED)
        shell_fail(shell, "its variables and files are over the limit of 64 MiB");
    else
        buffer_append(out, text);
}

// A file with both kinds of line end has its CRs on purpose, in a body.
static Slice with_plain_line_ends(Slice text, Arena *arena) {
    char end = slice_contains(text, SLICE("\n")) ? '\n' : '\r';
    Buffer out = {0};
    for (Slice rest = text; rest.data;) {
        Slice line = slice_split(&rest, end);
        if (rest.data && end == '\n' && !slice_ends_with(line, SLICE("\r"))) {
            buffer_free(&out);
            return text;
        }
        buffer_append(&out, slice_take(line, line.len - slice_ends_with(line, SLICE("\r"))));
        buffer_append_text(&out, rest.data ? "\n" : "");
    }
    return buffer_finish(&out, arena);
}

bool shell_read(Shell *shell, Slice text) {
    shell->rest = with_plain_line_ends(text, &shell->plan->arena);
    shell->counted = shell->rest.data;
    shell->line = 1;
    if (cmd_script_is(shell->rest))
        cmd_script_read(shell);
    else
        sh_script_read(shell);
    table_free(&shell->variables);
    return !shell->has_failed;
}
