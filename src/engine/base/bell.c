#include "base/bell.h"

#include "base/memory.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

Bell bell_open(void) {
    Bell bell = {eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (bell.descriptor < 0)
        memory_exhausted();
    return bell;
}

void bell_close(Bell bell) {
    close(bell.descriptor);
}

void bell_ring(Bell bell) {
    eventfd_write(bell.descriptor, 1);
}

bool bell_clear(Bell bell) {
    eventfd_t rings = 0;
    return eventfd_read(bell.descriptor, &rings) == 0;
}

bool bell_wait(Bell bell, int timeout_ms) {
    return bell_wait_any(&bell, 1, timeout_ms);
}

bool bell_wait_any(const Bell *bells, size_t count, int timeout_ms) {
    struct pollfd waits[BELL_MAX_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        waits[i] = (struct pollfd){.fd = bells[i].descriptor, .events = POLLIN};
    return poll(waits, count, timeout_ms) > 0;
}
