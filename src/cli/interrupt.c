#include "cli/interrupt.h"

#include "cli/console.h"
#include "tui/terminal.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static Engine *target;
static Bell bell;
static volatile sig_atomic_t received;

static void handle(int signal) {
    // A terminal that closes may send its hang-up twice.
    if (received && signal == SIGHUP)
        return;
    if (received) {
        terminal_abandon();
        _exit(EXIT_SIGNAL_BASE + signal);
    }
    int saved = errno;
    received = signal;
    if (target)
        engine_interrupt(target, signal);
    bell_ring(bell);
    errno = saved;
}

static void handle_with(void (*handler)(int)) {
    const struct sigaction action = {.sa_handler = handler};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    // nohup asks for the hang-up to be ignored.
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

Bell interrupt_watch(Engine *engine) {
    target = engine;
    bell = bell_open();
    handle_with(handle);
    return bell;
}

int interrupt_stop_watching(void) {
    handle_with(SIG_DFL);
    bell_close(bell);
    return received;
}
