// usage: stopwatch PROGRAM [ARGUMENT...]
// Runs the program with its output discarded, prints its wall seconds, CPU seconds and peak KiB,
// and exits as it did. A process inherits the peak memory of the one that starts it, so that one
// must be as small as this.

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NOT_RUN = 127, SIGNAL_BASE = 128 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int count, char **arguments) {
    if (count < 2)
        return NOT_RUN;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

    double start = now();
    pid_t child = 0;
    int error = posix_spawn(&child, arguments[1], &files, NULL, arguments + 1, environ);
    if (error) {
        fprintf(stderr, "%s: %s\n", arguments[1], strerror(error));
        return NOT_RUN;
    }
    int status = 0;
    struct rusage usage;
    wait4(child, &status, 0, &usage);
    printf("%f %f %ld\n", now() - start, seconds(usage.ru_utime) + seconds(usage.ru_stime),
           usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_BASE + WTERMSIG(status);
}
