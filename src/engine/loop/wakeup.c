#include "loop/wakeup.h"

#include "base/memory.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

Wakeup wakeup_open(void) {
    Wakeup wakeup = {eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (wakeup.descriptor < 0)
        memory_exhausted();
    return wakeup;
}

void wakeup_close(Wakeup wakeup) {
    close(wakeup.descriptor);
}

void wakeup_signal(Wakeup wakeup) {
    eventfd_write(wakeup.descriptor, 1);
}

bool wakeup_clear(Wakeup wakeup) {
    eventfd_t signals = 0;
    return eventfd_read(wakeup.descriptor, &signals) == 0;
}

bool wakeup_wait(Wakeup wakeup, int timeout_ms) {
    return wakeup_wait_any(&wakeup, 1, timeout_ms);
}

bool wakeup_wait_any(const Wakeup *wakeups, size_t count, int timeout_ms) {
    struct pollfd waits[WAKEUP_MAX_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        waits[i] = (struct pollfd){.fd = wakeups[i].descriptor, .events = POLLIN};
    return poll(waits, count, timeout_ms) > 0;
}
