// `vero demo`: runs the installed examples against a vero-fixture that it starts.
#include "base/file.h"
#include "cli/commands.h"
#include "cli/console.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    pid_t id;
    Slice url;
} FixtureProcess;

static _Noreturn void become_fixture(const char *program, int output) {
    // In a group of its own, it is still there for the requests that follow a Ctrl-C.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    execl(program, program, "--port", "0", (char *)NULL);
    _exit(127);
}

// The URL that ends the fixture's first line, or an empty slice.
static Slice read_url(int input, Arena *arena) {
    char line[128];
    size_t len = 0;
    while (len < sizeof line && read(input, line + len, 1) == 1 && line[len] != '\n')
        len++;
    Slice text = {line, len};
    return arena_copy(arena, slice_skip(text, slice_find(text, SLICE("http://"))));
}

static void fixture_process_stop(const FixtureProcess *fixture) {
    if (fixture->id > 0) {
        kill(fixture->id, SIGTERM);
        waitpid(fixture->id, NULL, 0);
    }
}

// Returns once it is listening. It ends with this process at the latest.
static bool fixture_process_start(FixtureProcess *fixture, Arena *arena, Error *error) {
    const char *program = installation_path("bin/vero-fixture", arena).data;
    int pipe_ends[2];
    if (access(program, X_OK) != 0 || pipe2(pipe_ends, O_CLOEXEC) != 0)
        return error_set(error, arena, "cannot start %s: %s", program, strerror(errno));
    fixture->id = fork();
    if (fixture->id == 0)
        become_fixture(program, pipe_ends[1]);
    close(pipe_ends[1]);
    fixture->url = read_url(pipe_ends[0], arena);
    close(pipe_ends[0]);
    if (fixture->url.len)
        return true;
    fixture_process_stop(fixture);
    return error_set(error, arena, "%s did not start", program);
}

static const char showpiece[] = "shop";

static Slice without_extension(Slice name) {
    return slice_ends_with(name, SLICE(".yaml")) ? slice_take(name, name.len - 5) : name;
}

// An example is a plan, or a folder of plans with a local.env. NULL for any other name.
static const char *env_file_of(Slice folder, const char *name, Arena *arena) {
    const char *path = arena_format(arena, "%s/%s/local.env", folder.data, name).data;
    return access(path, F_OK) == 0 ? path : NULL;
}

static bool list_examples(Slice folder, Arena *arena, Arguments *names) {
    struct dirent **entries = NULL;
    int count = scandir(folder.data, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        Slice entry = slice_of(entries[i]->d_name), name = without_extension(entry);
        if (name.len < entry.len || env_file_of(folder, entry.data, arena))
            VECTOR_PUSH(names, arena_copy(arena, name).data);
        free(entries[i]);
    }
    free(entries);
    if (names->count == 0)
        console_complain("there are no examples in %s", folder.data);
    return names->count > 0;
}

// First, so that what the user gave wins.
static void put_first(Arguments *arguments, const char *argument) {
    VECTOR_PUSH(arguments, argument);
    memmove(&arguments->items[1], arguments->items, (arguments->count - 1) * sizeof argument);
    arguments->items[0] = argument;
}

static bool is_meant_to_pass(const char *name) {
    return !slice_starts_with(slice_of(name), SLICE("fail-")) && strcmp(name, "load-errors") != 0 &&
           strcmp(name, showpiece) != 0;
}

static const char *find_example(const Arguments *names, const char *typed, Arena *arena) {
    Slice path = slice_of(typed);
    if (slice_ends_with(path, SLICE("/")))
        path.len--;
    for (size_t i = 0; i < names->count; i++)
        if (slice_is(without_extension(file_name(path)), names->items[i]))
            return names->items[i];
    Buffer known = {0};
    for (size_t i = 0; i < names->count; i++)
        buffer_format(&known, "%s%s", i ? ", " : "", names->items[i]);
    console_complain("no example is named \"%s\"; there are %s", typed,
                     buffer_finish(&known, arena).data);
    return NULL;
}

static const char *open_example(Options *options, const char *name, Arena *arena) {
    const char *env_file = env_file_of(options->folder, name, arena);
    if (!env_file)
        return arena_format(arena, "%s.yaml", name).data;
    put_first(&options->env_files, env_file);
    return name;
}

// Replaces the operands with the paths of the examples that they name. With none, the explorer gets
// the showpiece, and the text output all that pass.
static bool choose_examples(Options *options, Arena *arena) {
    Arguments *operands = &options->operands, names = {0};
    options->folder = installation_path("share/vero/examples", arena);
    bool chosen = list_examples(options->folder, arena, &names);
    if (operands->count == 0 && console_can_explore(options))
        VECTOR_PUSH(operands, showpiece);
    if (operands->count == 0)
        for (size_t i = 0; i < names.count; i++)
            if (is_meant_to_pass(names.items[i]))
                VECTOR_PUSH(operands, names.items[i]);
    for (size_t i = 0; chosen && i < operands->count; i++) {
        const char *name = find_example(&names, operands->items[i], arena);
        chosen = name != NULL;
        if (chosen)
            operands->items[i] = open_example(options, name, arena);
    }
    VECTOR_FREE(&names);
    return chosen;
}

static int run_with_fixture(Options *options, Arena *arena) {
    FixtureProcess fixture = {.url = SLICE("")};
    Error error;
    if (!fixture_process_start(&fixture, arena, &error)) {
        console_complain_of(&error);
        return EXIT_OWN_FAULT;
    }
    put_first(&options->env, arena_format(arena, "baseUrl=%s", fixture.url.data).data);
    options->allow_exec = true; // the examples are vero's own
    int status = command_run(options);
    fixture_process_stop(&fixture);
    return status;
}

int command_demo(Options *options) {
    Arena arena = {0};
    int status = choose_examples(options, &arena) ? run_with_fixture(options, &arena) : EXIT_USAGE;
    arena_free(&arena);
    return status;
}
