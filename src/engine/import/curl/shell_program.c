#include "import/curl/shell_program.h"

#include "base/file.h"
#include "import/curl/shell_escape.h"
#include "import/curl/shell_variable.h"
#include "record/transcript.h"

#include <sys/stat.h>

typedef struct {
    const Slice *items;
    size_t count;
} Words;

static Words after(Words words, size_t count) {
    return (Words){words.items + count, words.count - count};
}

static bool starts_with(Words words, const char *word) {
    return words.count && slice_is(words.items[0], word);
}

Slice shell_program_bytes(ImportPlan *plan, ShellStream stream) {
    struct stat status;
    // A pipe or a device could keep the import waiting.
    if (!stream.path.data || stat(arena_copy(&plan->arena, stream.path).data, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return stream.text;
    Buffer bytes = {0};
    if (file_read(stream.path, TRANSCRIPT_MAX_BODY, &bytes, &plan->arena, &(Error){0}))
        return buffer_finish(&bytes, &plan->arena);
    buffer_free(&bytes);
    return (Slice){0};
}

static ShellStream run_echo(Shell *shell, Words words) {
    bool ends_line = !starts_with(words, "-n");
    words = after(words, !ends_line);
    if (words.count && slice_starts_with(words.items[0], SLICE("-")))
        return (ShellStream){0};
    Buffer out = {0};
    for (size_t i = 0; i < words.count; i++) {
        buffer_append_text(&out, i ? " " : "");
        buffer_append(&out, words.items[i]);
    }
    buffer_append_text(&out, ends_line ? "\n" : "");
    return (ShellStream){.text = buffer_finish(&out, &shell->plan->arena)};
}

static ShellStream run_printf(Shell *shell, Words words) {
    words = after(words, starts_with(words, "--"));
    Buffer out = {0};
    size_t next = 1;
    bool is_known = words.count > 0;
    for (Slice format = is_known ? words.items[0] : SLICE(""); is_known && format.len;) {
        if (format.data[0] == '\\') {
            format = shell_escape_read(&out, format);
            continue;
        }
        bool is_directive = format.data[0] == '%';
        if (!is_directive || slice_starts_with(format, SLICE("%%")))
            buffer_append_byte(&out, format.data[0]);
        else if (slice_starts_with(format, SLICE("%s")) && next < words.count)
            buffer_append(&out, words.items[next++]);
        else
            is_known = false;
        format = slice_skip(format, is_directive ? 2 : 1);
    }
    Slice text = buffer_finish(&out, &shell->plan->arena);
    return (ShellStream){.text = is_known && next == words.count ? text : (Slice){0}};
}

static void note_curl(Shell *shell, Words words, uint32_t line, ShellStream input) {
    if (shell_is_conditional(shell)) {
        import_plan_todo(shell->plan, &shell->notes,
                         "the curl command on line %u may not run, and is left out", line);
        shell->has_left_out_curl = true;
        return;
    }
    ShellCommand curl = {
        .input = input.text, .input_path = input.path, .notes = shell->notes, .line = line};
    for (size_t i = 0; i < words.count; i++)
        IMPORT_PUSH(shell->plan, &curl.words, words.items[i]);
    IMPORT_PUSH(shell->plan, &shell->commands, curl);
    shell->notes = (ImportNotes){0};
}

static bool is_preamble(Slice word) {
    return slice_is_among(word, "$ % export sudo time do then else");
}

static Words skip_preamble(Shell *shell, Words words) {
    while (words.count &&
           (is_preamble(words.items[0]) || shell_variable_assign(shell, words.items[0])))
        words = after(words, 1);
    return words;
}

// Whether the program's status says something of the response that it reads.
static bool checks_input(Slice name, Words arguments) {
    for (size_t i = 0; slice_is(name, "jq") && i < arguments.count; i++)
        if (slice_is_among(arguments.items[i], "-e -er -re --exit-status"))
            return true;
    return slice_is_among(name, "grep egrep fgrep diff cmp");
}

ShellStream shell_program_run(Shell *shell, const ShellCommand *command, ShellStream input) {
    Words words = skip_preamble(shell, (Words){command->words.items, command->words.count});
    if (command->words.count)
        shell->is_status_unknown = shell_is_conditional(shell);
    if (!words.count || starts_with(words, "set"))
        return input;
    Slice name = file_name(words.items[0]);
    Words arguments = after(words, 1);
    if (slice_is_caseless(name, "curl") || slice_is_caseless(name, "curl.exe")) {
        note_curl(shell, arguments, command->line, input);
        return (ShellStream){.is_response = true};
    }
    if (input.is_response) {
        if (shell->commands.count && !shell_is_conditional(shell) && checks_input(name, arguments))
            shell->commands.items[shell->commands.count - 1].checker = name;
        shell->is_status_unknown = true;
        return input;
    }
    if (slice_is(name, "echo"))
        return run_echo(shell, arguments);
    if (slice_is(name, "printf"))
        return run_printf(shell, arguments);
    if (slice_is(name, "cat") && arguments.count <= 1)
        return arguments.count ? (ShellStream){.path = arguments.items[0]} : input;
    shell->is_status_unknown = true;
    if (slice_is(name, "exit") && !shell->depth && !shell_is_conditional(shell))
        shell->conditions++;
    if (!shell->depth)
        import_plan_todo(shell->plan, &shell->notes, "line %u is no curl command, and is left out",
                         command->line);
    return (ShellStream){0};
}
