#include "http/poller.h"

#include "base/vector.h"

#include <limits.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { EVENTS_PER_WAIT = 256 };

typedef struct {
    uint32_t events; // what epoll has for it; 0 where it is not registered
    bool wanted;     // by libcurl
    bool kept;
    bool watched;
} Interest;

struct Poller {
    CURLM *multi;
    int epoll;
    Nanos timer;
    VECTOR(Interest) interests; // by descriptor
    struct epoll_event ready[EVENTS_PER_WAIT];
    int ready_count;
    int next_ready;
};

static Interest *interest_in(Poller *poller, int descriptor) {
    while (poller->interests.count <= (size_t)descriptor)
        VECTOR_PUSH(&poller->interests, (Interest){0});
    return &poller->interests.items[descriptor];
}

static void register_events(Poller *poller, int descriptor, uint32_t events) {
    Interest *interest = interest_in(poller, descriptor);
    if (interest->events == events)
        return;
    int operation = !events ? EPOLL_CTL_DEL : interest->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    struct epoll_event event = {.events = events, .data.fd = descriptor};
    epoll_ctl(poller->epoll, operation, descriptor, &event);
    interest->events = events;
}

static int on_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *assigned) {
    (void)easy;
    (void)assigned;
    Poller *poller = context;
    Interest *interest = interest_in(poller, socket);
    interest->wanted = what != CURL_POLL_REMOVE && what != CURL_POLL_NONE;
    if (interest->wanted)
        register_events(poller, socket,
                        (what & CURL_POLL_IN ? EPOLLIN : 0U) |
                            (what & CURL_POLL_OUT ? EPOLLOUT : 0U));
    else if (!interest->kept)
        register_events(poller, socket, 0);
    return 0;
}

static int on_timer(CURLM *multi, long milliseconds, void *context) {
    (void)multi;
    Poller *poller = context;
    if (milliseconds > 0)
        poller->timer = clock_now() + milliseconds * MILLISECOND;
    else
        poller->timer = milliseconds == 0 ? 0 : NANOS_NEVER;
    return 0;
}

Poller *poller_new(CURLM *multi) {
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0)
        return NULL;
    Poller *poller = MEMORY_NEW(Poller);
    poller->multi = multi;
    poller->epoll = epoll;
    poller->timer = NANOS_NEVER;
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, poller);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(multi, CURLMOPT_TIMERDATA, poller);
    return poller;
}

void poller_free(Poller *poller) {
    if (!poller)
        return;
    close(poller->epoll);
    VECTOR_FREE(&poller->interests);
    free(poller);
}

void poller_watch(Poller *poller, int descriptor) {
    interest_in(poller, descriptor)->watched = true;
    register_events(poller, descriptor, EPOLLIN);
}

void poller_keep(Poller *poller, int socket) {
    interest_in(poller, socket)->kept = true;
}

void poller_forget(Poller *poller, int socket) {
    register_events(poller, socket, 0);
    *interest_in(poller, socket) = (Interest){0};
}

static void act(const Poller *poller, curl_socket_t socket, int readiness) {
    int running = 0;
    curl_multi_socket_action(poller->multi, socket, readiness, &running);
}

bool poller_timer_is_due(const Poller *poller) {
    return poller->timer != NANOS_NEVER && poller->timer <= clock_now();
}

void poller_run_timer(Poller *poller) {
    if (!poller_timer_is_due(poller))
        return;
    poller->timer = NANOS_NEVER;
    act(poller, CURL_SOCKET_TIMEOUT, 0);
}

static int milliseconds_until(Nanos time) {
    if (time == NANOS_NEVER)
        return -1;
    Nanos left = time > 0 ? time - clock_now() : 0;
    if (left <= 0)
        return 0;
    return left / MILLISECOND < INT_MAX ? (int)(left / MILLISECOND) + 1 : INT_MAX;
}

void poller_wait(Poller *poller, Nanos until) {
    int timeout = milliseconds_until(poller->timer < until ? poller->timer : until);
    poller->ready_count = epoll_wait(poller->epoll, poller->ready, EVENTS_PER_WAIT, timeout);
    poller->next_ready = 0;
}

bool poller_run_next(Poller *poller) {
    if (poller->next_ready >= poller->ready_count)
        return false;
    struct epoll_event event = poller->ready[poller->next_ready++];
    const Interest *interest = interest_in(poller, event.data.fd);
    // An error is left for the read or write to find, which first yields the bytes that preceded
    // it.
    if (event.events & (EPOLLERR | EPOLLHUP))
        event.events |= interest->events;
    if (interest->wanted)
        act(poller, event.data.fd,
            (event.events & EPOLLIN ? CURL_CSELECT_IN : 0) |
                (event.events & EPOLLOUT ? CURL_CSELECT_OUT : 0));
    else if (!interest->watched)
        register_events(poller, event.data.fd, 0);
    return true;
}
