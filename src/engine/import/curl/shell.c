#include "import/curl/shell.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "import/core/credential_search.h"
#include "import/core/import_text.h"
#include "import/curl/cmd_shell.h"
#include "import/curl/posix_shell.h"
#include "record/transcript.h"

#include <sys/stat.h>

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
    if (cmd_shell_is(shell->rest))
        cmd_shell_read(shell);
    else
        posix_shell_read(shell);
    table_free(&shell->variables);
    return !shell->has_failed;
}

// The backslash escapes of $'…' and of printf.

enum { OCTAL = 8, HEX = 16, HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALF_BITS = 10 };

static uint32_t take_number(Slice *rest, int radix, size_t most_digits) {
    uint32_t number = 0;
    for (size_t i = 0; i < most_digits && rest->len; i++) {
        int digit = encoding_hex_digit(rest->data[0]);
        if (digit < 0 || digit >= radix)
            break;
        number = number * (uint32_t)radix + (uint32_t)digit;
        *rest = slice_skip(*rest, 1);
    }
    return number;
}

// Browsers write a character beyond 16 bits as JavaScript holds it, in two halves.
static Slice read_character(Buffer *out, Slice rest, size_t most_digits) {
    uint32_t code = take_number(&rest, HEX, most_digits);
    if (code >> HALF_BITS == HIGH_HALF >> HALF_BITS && slice_starts_with(rest, SLICE("\\u"))) {
        Slice beyond = slice_skip(rest, 2);
        uint32_t low = take_number(&beyond, HEX, 4);
        if (low >> HALF_BITS == LOW_HALF >> HALF_BITS) {
            code = 0x10000 + ((code - HIGH_HALF) << HALF_BITS) + (low - LOW_HALF);
            rest = beyond;
        }
    }
    text_write_character(out, code);
    return rest;
}

Slice shell_escape_read(Buffer *out, Slice text) {
    static const char letters[] = "abeEfnrtv\\'\"?", meanings[] = "\a\b\033\033\f\n\r\t\v\\'\"?";
    char letter = (char)(text.len > 1 ? text.data[1] : 0);
    Slice rest = slice_skip(text, 2);
    bool has_digits = rest.len && encoding_hex_digit(rest.data[0]) >= 0;
    if (has_digits && (letter == 'u' || letter == 'U'))
        return read_character(out, rest, letter == 'u' ? 4 : 8);
    if (ascii_is_one_of(letter, letters)) {
        buffer_append_byte(out, meanings[strchr(letters, letter) - letters]);
    } else if (has_digits && letter == 'x') {
        buffer_append_byte(out, (char)take_number(&rest, HEX, 2));
    } else if (letter >= '0' && letter <= '7') {
        rest = slice_skip(text, 1);
        buffer_append_byte(out, (char)take_number(&rest, OCTAL, 3));
    } else if (letter == 'c' && rest.len && rest.data[0] != '\'') {
        buffer_append_byte(out, (char)(rest.data[0] & 0x1f));
        rest = slice_skip(rest, 1);
    } else {
        buffer_append_byte(out, '\\');
        rest = slice_skip(text, 1);
    }
    return rest;
}

// A script's variables, as the plan's env.

typedef struct {
    Slice value; // NULL data where it is set on a condition
    Slice text;  // once it has been read
} Variable;

static Variable *set(Shell *shell, Slice name, Slice value) {
    TableSlot *slot = table_find_or_add(&shell->variables, name);
    slot->pointer = ARENA_COPY_ARRAY(&shell->plan->arena, &(Variable){.value = value}, 1);
    return slot->pointer;
}

bool shell_variable_assign(Shell *shell, Slice word) {
    size_t len = shell_name_len(word);
    if (!len || len == word.len || word.data[len] != '=')
        return false;
    set(shell, slice_take(word, len),
        shell_is_conditional(shell) ? (Slice){0} : slice_skip(word, len + 1));
    return true;
}

// Such a value means the same to curl as a template does to vero, wherever it stands.
static bool is_one_thing(Slice name, Slice value) {
    bool is_url = slice_starts_with(value, SLICE("http")) && slice_contains(value, SLICE("://"));
    const char *marks = is_url ? "-._~:/" : secret_name_is(name) ? "-._~+/=" : "-._~";
    for (size_t i = 0; i < value.len; i++) {
        if (!ascii_is_alnum(value.data[i]) && !ascii_is_one_of(value.data[i], marks))
            return false;
    }
    return value.len && value.data[0] != '-';
}

Slice shell_variable_read(Shell *shell, Slice name, Slice otherwise) {
    const TableSlot *slot = table_find(&shell->variables, name);
    if (!slot && !otherwise.data)
        return import_env_external(shell->plan, name)->text;
    Variable *variable = slot ? slot->pointer : set(shell, name, otherwise);
    if (variable->text.data)
        return variable->text;
    if (!variable->value.data) {
        const ImportVariable *unknown = import_env_add(shell->plan, name, (Value){0});
        import_plan_todo(shell->plan, &shell->notes, "set %.*s; the script does so on a condition",
                         SLICE_ARG(unknown->secret_ref));
        variable->text = unknown->text;
    } else {
        variable->text =
            import_text_is_literal(shell->plan, variable->value) &&
                    is_one_thing(name, variable->value)
                ? import_env_add(shell->plan, name, value_string(variable->value))->text
                : variable->value;
    }
    return variable->text;
}

Slice shell_variable_unknown(Shell *shell, Slice source) {
    enum { LONGEST_QUOTE = 40 };
    Slice title = shell->assigned.len ? shell->assigned : SLICE("shell value");
    const ImportVariable *variable = import_env_add(shell->plan, title, (Value){0});
    // The arguments of a command may hold a password, in any form.
    size_t len = 0;
    while (len < source.len && len < LONGEST_QUOTE && !strchr(" \t\n", source.data[len]))
        len++;
    import_plan_todo(shell->plan, &shell->notes, "set %.*s to the value of %.*s%s on line %u",
                     SLICE_ARG(variable->secret_ref), SLICE_ARG(slice_take(source, len)),
                     len < source.len ? " …" : "", shell_line(shell));
    return variable->text;
}

size_t shell_variable_placeholder_len(Slice text, const char *brackets) {
    if (slice_at(text, 0) != brackets[0])
        return 0;
    size_t len = 1;
    while (ascii_is_alnum(slice_at(text, len)) || ascii_is_one_of(slice_at(text, len), "-_"))
        len++;
    return len > 1 && slice_at(text, len) == brackets[1] ? len + 1 : 0;
}

Slice shell_variable_placeholder(ImportPlan *plan, Slice placeholder) {
    TableSlot *slot = table_find_or_add(&plan->externals, arena_copy(&plan->arena, placeholder));
    if (!slot->pointer)
        slot->pointer = import_env_missing(plan, placeholder, "the command has %.*s in its place",
                                           SLICE_ARG(placeholder));
    return ((const ImportVariable *)slot->pointer)->text;
}

// What the programs of a script would do: curl is noted, echo, printf and cat give their output,
// and any other is a TODO.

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
