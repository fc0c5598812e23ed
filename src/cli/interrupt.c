#include "cli/interrupt.h"

#include "cli/console.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static Engine *_Atomic target;

static void handle(int signal) {
    int saved = errno;
    Engine *engine = atomic_exchange(&target, NULL);
    if (!engine)
        _exit(EXIT_SIGNAL_BASE + signal);
    engine_interrupt(engine, signal);
    errno = saved;
}

void interrupt_send_to(Engine *engine) {
    atomic_store(&target, engine);
    const struct sigaction action = {.sa_handler = engine ? handle : SIG_DFL};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}
