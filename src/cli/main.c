// Sets up the process, and finds and runs the command.
#include "base/memory.h"
#include "cli/console.h"
#include "cli/help.h"
#include "tui/term/terminal.h"

#include <cJSON.h>
#include <gmp.h>
#include <malloc.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_limited(unsigned resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static void tune_malloc(void) {
    // Touching fresh pages costs many times what reusing them does, so large bodies stay on the
    // heap.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))
        mallopt(M_ARENA_MAX, 1); // a thread's own heap would claim 64 MiB of the limit
    else
        mallopt(M_TOP_PAD, 64 << 20); // or a thread's heap grows by one system call for each page
}

static void *resize_for_gmp(void *block, size_t old_size, size_t size) {
    (void)old_size;
    return memory_resize(block, size);
}

static void *resize_for_openssl(void *block, size_t size, const char *file, int line) {
    (void)file;
    (void)line;
    if (size)
        return memory_resize(block, size);
    free(block);
    return NULL;
}

static void *alloc_for_openssl(size_t size, const char *file, int line) {
    return resize_for_openssl(NULL, size, file, line);
}

// Call it first. Libraries that would abort or misreport where memory runs out then end as vero's
// own code does.
static void allocator_set_up(void) {
    tune_malloc();
    mp_set_memory_functions(memory_alloc, resize_for_gmp, NULL);
    CRYPTO_set_mem_functions(alloc_for_openssl, resize_for_openssl, NULL);
}

static void exit_without_memory(void) {
    terminal_abandon();
    console_print_error(SLICE("vero: out of memory or descriptors\n"));
    _exit(EXIT_OWN_FAULT);
}

static int print_help(const Command *command, Arena *arena) {
    Buffer help = {0};
    if (command)
        help_write_command(&help, command, arena);
    else
        help_write_overview(&help);
    console_print(buffer_slice(&help));
    buffer_free(&help);
    return EXIT_PASSED;
}

static const Command *find_command(const char *name, Arena *arena) {
    Suggestion suggestion = {.typed = slice_of(name)};
    for (const Command *command = commands; command < commands + command_count; command++) {
        if (strcmp(name, command->name) == 0)
            return command;
        suggestion_offer(&suggestion, slice_of(command->name));
    }
    if (suggestion.best.len == 0 && name[0] != '-' && access(name, F_OK) == 0)
        console_complain("unknown command \"%s\"; to run that plan: vero run %s", name, name);
    else
        console_complain("unknown command \"%s\"%s", name,
                         suggestion.best.len ? suggestion_words(&suggestion, arena)
                                             : "; see vero --help");
    return NULL;
}

static bool takes_operands(const Command *command, size_t count) {
    Slice shown = slice_of(command->operands);
    size_t least = 0, most = 0;
    for (Slice rest = shown; rest.len; most++)
        least += slice_split(&rest, ' ').data[0] != '[';
    return count >= least && (count <= most || slice_contains(shown, SLICE("...")));
}

static int run_command(const Command *command, char *const *arguments, Arena *arena) {
    Options options = options_default();
    Error error;
    int status = EXIT_USAGE;
    if (!options_parse(arguments, command->flags, &options, arena, &error))
        console_complain_of(&error);
    else if (options.help)
        status = print_help(command, arena);
    else if (!takes_operands(command, options.operands.count))
        console_complain("usage: %s", help_usage(command, arena));
    else
        status = command->run(&options);
    options_free(&options);
    return status;
}

static int dispatch(char *const *arguments, Arena *arena) {
    if (!arguments[0]) {
        Buffer help = {0};
        help_write_overview(&help);
        console_print_error(buffer_finish(&help, arena));
        return EXIT_USAGE;
    }
    Slice first = slice_of(arguments[0]);
    if (slice_is(first, "--version")) {
        console_print(SLICE("vero " VERO_VERSION "\n"));
        return EXIT_PASSED;
    }
    bool wants_help = slice_is(first, "--help") || slice_is(first, "-h") || slice_is(first, "help");
    if (wants_help && !arguments[1])
        return print_help(NULL, arena);
    const Command *command = find_command(arguments[wants_help], arena);
    if (!command)
        return EXIT_USAGE;
    return wants_help ? print_help(command, arena) : run_command(command, arguments + 1, arena);
}

// The libraries' destructors only free memory, and take a fortieth of a short run. LeakSanitizer
// reports from among them.
static int finish(int status) {
#ifndef __SANITIZE_ADDRESS__
    fflush(NULL);
    _exit(status);
#endif
    return status;
}

int main(int count, char **arguments) {
    memory_on_exhaustion(exit_without_memory);
    cJSON_InitHooks(&(cJSON_Hooks){memory_alloc, free});
    allocator_set_up();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Arena arena = {0};
    int status = dispatch(arguments + (count > 0), &arena);
    arena_free(&arena);
    return finish(console_has_failed() && status < EXIT_SIGNAL_BASE ? EXIT_OWN_FAULT : status);
}
