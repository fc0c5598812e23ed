#include "base/system.h"

#include "base/memory.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

// Fixed, so that the limits on nesting hold whatever `ulimit -s` says.
enum { STACK_SIZE = 8 << 20 };

pthread_t thread_start(void *(*body)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, body, argument) != 0)
        memory_exhausted();
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

size_t thread_count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

void random_fill(void *bytes, size_t size) {
    if (getentropy(bytes, size) != 0)
        memory_exhausted();
}
