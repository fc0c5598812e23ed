#include "loop/loop.h"

#include "loop/wakeup.h"

#include <limits.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { EVENTS_PER_WAIT = 256 };

// After each spin in vain, twice as many turns go without one, up to this many.
#define LONGEST_SPIN (50 * MICROSECOND)
enum { MOST_TURNS_UNSPUN = 256 };

// While timers fire for a time, one that is set anew goes behind all of them. Else libcurl's, which
// is always due under a flood, would keep a deadline from firing.
static _Thread_local struct {
    const Timers *timers;
    Nanos now;
} firing;

void timers_set(Timers *timers, Timer *timer, Nanos at) {
    timers_cancel(timers, timer);
    timer->is_set = true;
    if (firing.timers == timers && at <= firing.now)
        at = firing.now + 1;
    heap_push(&timers->heap, (HeapEntry){at, timer, &timer->position});
}

bool timers_cancel(Timers *timers, Timer *timer) {
    if (!timer->is_set)
        return false;
    heap_remove(&timers->heap, timer->position);
    timer->is_set = false;
    return true;
}

Nanos timers_next(const Timers *timers) {
    return timers->heap.count ? timers->heap.items[0].key : NANOS_NEVER;
}

static void fire_first(Timers *timers) {
    Timer *timer = heap_remove(&timers->heap, 0).item;
    timer->is_set = false;
    timer->fire(timer);
}

void timers_fire_due(Timers *timers, Nanos now) {
    firing.timers = now == TIMER_SOON ? NULL : timers;
    firing.now = now;
    for (size_t left = timers->heap.count; left > 0 && timers_next(timers) <= now; left--)
        fire_first(timers);
    firing.timers = NULL;
}

void timers_free(Timers *timers) {
    VECTOR_FREE(&timers->heap);
}

typedef struct {
    unsigned events;  // what epoll has for it; 0 where it is not registered
    Watcher *watcher; // NULL while it rests
} Interest;

struct Loop {
    Watcher woken;
    Wakeup wakeup;
    int epoll;
    Timers timers;
    VECTOR(Interest) interests; // by descriptor
    bool skips_wait, expects_answer;
    unsigned turns_unspun, turns_until_spin;
};

static void clear_wakeup(Watcher *watcher, int descriptor, unsigned events) {
    (void)descriptor;
    (void)events;
    wakeup_clear(CONTAINER_OF(watcher, Loop, woken)->wakeup);
}

Loop *loop_new(void) {
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0)
        return NULL;
    Loop *loop = MEMORY_NEW(Loop);
    *loop = (Loop){.woken = {clear_wakeup}, .wakeup = wakeup_open(), .epoll = epoll};
    loop_watch(loop, loop->wakeup.descriptor, LOOP_READ, &loop->woken);
    return loop;
}

void loop_free(Loop *loop) {
    close(loop->epoll);
    wakeup_close(loop->wakeup);
    timers_free(&loop->timers);
    VECTOR_FREE(&loop->interests);
    free(loop);
}

Timers *loop_timers(Loop *loop) {
    return &loop->timers;
}

static Interest *interest_in(Loop *loop, int descriptor) {
    while (loop->interests.count <= (size_t)descriptor)
        VECTOR_PUSH(&loop->interests, (Interest){0});
    return &loop->interests.items[descriptor];
}

void loop_watch(Loop *loop, int descriptor, unsigned events, Watcher *watcher) {
    Interest *interest = interest_in(loop, descriptor);
    interest->watcher = events ? watcher : NULL;
    if (interest->events == events)
        return;
    int operation = !events ? EPOLL_CTL_DEL : interest->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    struct epoll_event event = {.events = (events & LOOP_READ ? EPOLLIN : 0U) |
                                          (events & LOOP_WRITE ? EPOLLOUT : 0U),
                                .data.fd = descriptor};
    epoll_ctl(loop->epoll, operation, descriptor, &event);
    interest->events = events;
}

void loop_rest(Loop *loop, int descriptor) {
    interest_in(loop, descriptor)->watcher = NULL;
}

static int milliseconds_until(Nanos time) {
    if (time == NANOS_NEVER)
        return -1;
    Nanos left = time > 0 ? time - clock_now() : 0;
    if (left <= 0)
        return 0;
    return left / MILLISECOND < INT_MAX ? (int)(left / MILLISECOND) + 1 : INT_MAX;
}

static void dispatch(Loop *loop, struct epoll_event event) {
    const Interest *interest = interest_in(loop, event.data.fd);
    unsigned events = (event.events & EPOLLIN ? LOOP_READ : 0U) |
                      (event.events & EPOLLOUT ? LOOP_WRITE : 0U) |
                      (event.events & (EPOLLERR | EPOLLHUP) ? interest->events : 0U);
    if (interest->watcher)
        interest->watcher->ready(interest->watcher, event.data.fd, events);
    else
        loop_watch(loop, event.data.fd, 0, NULL);
}

// Returns how many events it has found.
static int spin(Loop *loop, struct epoll_event ready[EVENTS_PER_WAIT]) {
    if (loop->turns_until_spin) {
        loop->turns_until_spin--;
        return 0;
    }
    for (const Nanos end = clock_now() + LONGEST_SPIN; clock_now() < end;) {
        const int count = epoll_wait(loop->epoll, ready, EVENTS_PER_WAIT, 0);
        if (count > 0) {
            loop->turns_unspun /= 2;
            return count;
        }
    }
    if (loop->turns_unspun < MOST_TURNS_UNSPUN)
        loop->turns_unspun = loop->turns_unspun ? 2 * loop->turns_unspun : 1;
    loop->turns_until_spin = loop->turns_unspun;
    return 0;
}

void loop_turn(Loop *loop, Nanos until) {
    timers_fire_due(&loop->timers, TIMER_SOON);
    Nanos next = timers_next(&loop->timers);
    int timeout = loop->skips_wait ? 0 : milliseconds_until(next < until ? next : until);
    struct epoll_event ready[EVENTS_PER_WAIT];
    int count = timeout && loop->expects_answer ? spin(loop, ready) : 0;
    if (count == 0)
        count = epoll_wait(loop->epoll, ready, EVENTS_PER_WAIT, timeout);
    for (int i = 0; i < count; i++)
        dispatch(loop, ready[i]);
    timers_fire_due(&loop->timers, clock_now());
    loop->skips_wait = loop->expects_answer = false;
}

void loop_expect_answer(Loop *loop) {
    loop->expects_answer = true;
}

void loop_skip_wait(Loop *loop) {
    loop->skips_wait = true;
}

void loop_wake(const Loop *loop) {
    wakeup_signal(loop->wakeup);
}
