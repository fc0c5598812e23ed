#include "cli/console.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

static bool output_failed;

void console_print(Slice text) {
    if (output_failed || file_write_all(STDOUT_FILENO, text))
        return;
    output_failed = true;
    console_complain("cannot write to standard output: %s", strerror(errno));
}

int console_print_made(void (*make)(Buffer *out)) {
    Buffer text = {0};
    make(&text);
    console_print(buffer_slice(&text));
    buffer_free(&text);
    return EXIT_PASSED;
}

bool console_has_failed(void) {
    return output_failed;
}

void console_print_error(Slice text) {
    file_write_all(STDERR_FILENO, text);
}

void console_complain(const char *format, ...) {
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    Slice message = arena_vformat(&arena, format, arguments);
    va_end(arguments);
    Buffer line = {0};
    buffer_append_text(&line, "vero: ");
    text_write_visible(&line, message);
    buffer_append_byte(&line, '\n');
    console_print_error(buffer_slice(&line));
    buffer_free(&line);
    arena_free(&arena);
}

void console_complain_of(const Error *error) {
    if (error->file.len == 0)
        console_complain("%.*s", SLICE_ARG(error->message));
    else if (error->line == 0)
        console_complain("%.*s: %.*s", SLICE_ARG(error->file), SLICE_ARG(error->message));
    else
        console_complain("%.*s:%u: %.*s", SLICE_ARG(error->file), error->line,
                         SLICE_ARG(error->message));
}
