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
    return poll(&(struct pollfd){.fd = bell.descriptor, .events = POLLIN}, 1, timeout_ms) > 0;
}
