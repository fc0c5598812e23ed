#include "cli/interrupt.h"

#include "cli/console.h"
#include "tui/term/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static Engine *target;
static Wakeup wakeup;
static volatile sig_atomic_t received;
static _Atomic Nanos first_received_at;

// One interruption may come as two signals: timeout(1) signals the process and then its group, and
// wrappers such as npm pass on a Ctrl-C that the terminal has sent to both.
static bool is_echo(const siginfo_t *signal, Nanos since_first) {
    bool was_typed = signal->si_code == SI_KERNEL;
    // A terminal that closes may send its hang-up twice.
    return signal->si_signo == SIGHUP || (!was_typed && since_first < 100 * MILLISECOND);
}

static void handle(int signal, siginfo_t *details, void *context __attribute__((unused))) {
    Nanos now = clock_now(), first = 0;
    if (!atomic_compare_exchange_strong(&first_received_at, &first, now)) {
        if (is_echo(details, now - first))
            return;
        terminal_abandon();
        _exit(EXIT_SIGNAL_BASE + signal);
    }
    int saved = errno;
    received = signal;
    if (target)
        engine_interrupt(target, signal);
    wakeup_signal(wakeup);
    errno = saved;
}

static void handle_with(struct sigaction action) {
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    // nohup asks for the hang-up to be ignored.
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

Wakeup interrupt_watch(Engine *engine) {
    target = engine;
    wakeup = wakeup_open();
    handle_with((struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO});
    return wakeup;
}

int interrupt_stop_watching(void) {
    // Once a signal has come, its echo may still be on its way.
    if (!received)
        handle_with((struct sigaction){.sa_handler = SIG_DFL});
    wakeup_close(wakeup);
    return received;
}
