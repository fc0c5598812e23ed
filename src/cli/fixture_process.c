#include "cli/fixture_process.h"

#include "cli/installation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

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

bool fixture_process_start(FixtureProcess *fixture, Arena *arena, Error *error) {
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

void fixture_process_stop(const FixtureProcess *fixture) {
    if (fixture->id > 0) {
        kill(fixture->id, SIGTERM);
        waitpid(fixture->id, NULL, 0);
    }
}
