#include "kinds/listen/listener.h"

#include "base/memory.h"
#include "kinds/channel/channel.h"

#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <unistd.h>

enum { MOST_RUNS_PER_TURN = 16 };

typedef struct {
    Channel channel;
    Loop *loop;
    struct MHD_Daemon *daemon;
    int epoll; // the daemon's
    Watcher watcher;
    Timer resume;
    unsigned status;
    struct MHD_Response *reply, *refusal;
    size_t max_body;
    size_t arriving; // the bytes of all bodies that are not yet whole
    bool is_over;    // the channel is broken, or gone
} Listener;

// A request as it arrives.
typedef struct {
    char *target; // as it was sent
    Buffer body;
    bool has_head, is_answered;
} Arrival;

typedef VECTOR(Field) FieldList;

// libmicrohttpd waits for edges, and so misses a hang-up that came together with the last bytes.
// Shutting down what is closed already makes another edge.
static void notice_hang_up(struct MHD_Connection *connection) {
    const int socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) > 0)
        shutdown(socket, SHUT_RD);
}

static void *begin_request(void *listener __attribute__((unused)), const char *target,
                           struct MHD_Connection *connection) {
    notice_hang_up(connection);
    Arrival *arrival = MEMORY_NEW(Arrival);
    arrival->target = memory_copy_text(target ? target : "");
    return arrival;
}

static enum MHD_Result add_header(void *list, enum MHD_ValueKind kind __attribute__((unused)),
                                  const char *name, const char *value) {
    VECTOR_PUSH((FieldList *)list,
                (Field){slice_of(name), slice_trim(slice_of(value ? value : ""))});
    return MHD_YES;
}

static void deliver(Listener *listener, struct MHD_Connection *connection, const char *method,
                    const Arrival *arrival) {
    FieldList fields = {0};
    VECTOR_PUSH(&fields, (Field){MESSAGE_METHOD, slice_of(method)});
    VECTOR_PUSH(&fields, (Field){MESSAGE_TARGET, slice_of(arrival->target)});
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_header, &fields);
    const Part message = {.label = SLICE("request"),
                          .fields = {fields.items, fields.count},
                          .body.bytes = buffer_slice(&arrival->body)};
    listener->is_over = !channel_push(&listener->channel, &message);
    VECTOR_FREE(&fields);
}

static void add_to_body(Listener *listener, Arrival *arrival, Slice bytes) {
    if (bytes.len > listener->max_body - arrival->body.len) {
        listener->is_over = true;
        channel_break(&listener->channel,
                      "a request's body is over the limit of %zu MiB; raise "
                      "maxBody in the listen step",
                      listener->max_body >> 20);
    } else if (listener->arriving + bytes.len > CHANNEL_MAX_BYTES + listener->max_body) {
        listener->is_over = true;
        channel_break(&listener->channel, "over %d MiB of requests were arriving at once",
                      CHANNEL_MAX_BYTES >> 20);
    } else {
        buffer_append(&arrival->body, bytes);
        listener->arriving += bytes.len;
    }
}

// Called after the head, with each piece of the body, and at its end.
static enum MHD_Result on_progress(void *context, struct MHD_Connection *connection,
                                   const char *path __attribute__((unused)), const char *method,
                                   const char *version __attribute__((unused)), const char *piece,
                                   size_t *piece_size, void **state) {
    Listener *listener = context;
    Arrival *arrival = *state;
    if (!arrival->has_head || *piece_size) {
        if (*piece_size && !listener->is_over)
            add_to_body(listener, arrival, (Slice){piece, *piece_size});
        arrival->has_head = true;
        *piece_size = 0;
        notice_hang_up(connection);
        return MHD_YES;
    }
    arrival->is_answered = true;
    if (!listener->is_over)
        deliver(listener, connection, method, arrival);
    return listener->is_over
               ? MHD_queue_response(connection, MHD_HTTP_SERVICE_UNAVAILABLE, listener->refusal)
               : MHD_queue_response(connection, listener->status, listener->reply);
}

// One that never became a message must not pass for one that was never sent.
static void end_request(void *context, struct MHD_Connection *connection __attribute__((unused)),
                        void **state, enum MHD_RequestTerminationCode why __attribute__((unused))) {
    Listener *listener = context;
    Arrival *arrival = *state;
    if (!arrival)
        return;
    if (!arrival->is_answered && !listener->is_over) {
        listener->is_over = true;
        if (arrival->has_head)
            channel_break(&listener->channel,
                          "a request broke off or was malformed, after %zu bytes of its body",
                          arrival->body.len);
        else
            channel_break(&listener->channel,
                          "a request's headers broke off, were malformed, or were over %d KiB",
                          TRANSCRIPT_MAX_FIELDS >> 10);
    }
    listener->arriving -= arrival->body.len;
    buffer_free(&arrival->body);
    free(arrival->target);
    free(arrival);
    *state = NULL;
}

// It runs until the reply has left, since the task may end with the request.
static void run(Listener *listener) {
    for (int runs = 0; runs < MOST_RUNS_PER_TURN; runs++) {
        MHD_UNSIGNED_LONG_LONG wait = 0;
        MHD_run(listener->daemon);
        if (MHD_get_timeout(listener->daemon, &wait) != MHD_YES || wait > 0)
            return;
    }
    timers_set(loop_timers(listener->loop), &listener->resume, TIMER_SOON);
}

static void on_ready(Watcher *watcher, int epoll __attribute__((unused)),
                     unsigned events __attribute__((unused))) {
    run(CONTAINER_OF(watcher, Listener, watcher));
}

static void resume(Timer *timer) {
    run(CONTAINER_OF(timer, Listener, resume));
}

static void destroy(Channel *channel) {
    Listener *listener = CONTAINER_OF(channel, Listener, channel);
    listener->is_over = true;
    timers_cancel(loop_timers(listener->loop), &listener->resume);
    loop_watch(listener->loop, listener->epoll, 0, NULL);
    MHD_stop_daemon(listener->daemon);
    MHD_destroy_response(listener->reply);
    MHD_destroy_response(listener->refusal);
    free(listener);
}

static struct MHD_Response *new_response(const Part *part) {
    struct MHD_Response *response = MHD_create_response_from_buffer(
        part->body.bytes.len, (void *)part->body.bytes.data, MHD_RESPMEM_MUST_COPY);
    if (!response)
        memory_exhausted();
    Arena scratch = {0};
    for (const Field *it = part->fields.items; it < part->fields.items + part->fields.count; it++)
        // It refuses an empty value, and HTTP ignores a space.
        MHD_add_response_header(response, arena_copy(&scratch, it->name).data,
                                it->value.len ? arena_copy(&scratch, it->value).data : " ");
    arena_free(&scratch);
    return response;
}

// -1, with errno set.
static int open_socket(Endpoint *endpoint) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v6 = {AF_INET6, htons(endpoint->port), .sin6_addr = endpoint->address}};
    const bool is_v4 = IN6_IS_ADDR_V4MAPPED(&endpoint->address);
    if (is_v4)
        address.v4 = (struct sockaddr_in){AF_INET, htons(endpoint->port),
                                          .sin_addr = {endpoint->address.s6_addr32[3]}};
    socklen_t size = is_v4 ? sizeof address.v4 : sizeof address.v6;
    const int opened = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (opened < 0)
        return -1;
    // A port that the last run used is free at once.
    setsockopt(opened, SOL_SOCKET, SO_REUSEADDR, &(int){endpoint->port != 0}, sizeof(int));
    if (bind(opened, &address.any, size) == 0 && listen(opened, SOMAXCONN) == 0 &&
        getsockname(opened, &address.any, &size) == 0) {
        endpoint->port = ntohs(is_v4 ? address.v4.sin_port : address.v6.sin6_port);
        return opened;
    }
    const int cause = errno;
    close(opened);
    errno = cause;
    return -1;
}

int listener_open(Endpoint *endpoint, const Call *call, Loop *loop) {
    static const ChannelOps operations = {.destroy = destroy};
    const int socket = open_socket(endpoint);
    if (socket < 0)
        return errno;
    Listener *listener = MEMORY_NEW(Listener);
    *listener = (Listener){.loop = loop,
                           .watcher = {on_ready},
                           .resume = {.fire = resume},
                           .status = endpoint->status,
                           .max_body = call->transcript->max_body};
    listener->daemon = MHD_start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, on_progress, listener, MHD_OPTION_LISTEN_SOCKET, socket,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)TRANSCRIPT_MAX_FIELDS,
        MHD_OPTION_URI_LOG_CALLBACK, begin_request, listener, MHD_OPTION_NOTIFY_COMPLETED,
        end_request, listener, MHD_OPTION_END);
    // It closes the socket itself where it cannot start, as for want of a descriptor.
    if (!listener->daemon) {
        free(listener);
        return EMFILE;
    }
    listener->epoll = MHD_get_daemon_info(listener->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    listener->reply = new_response(endpoint->reply);
    listener->refusal = new_response(&(Part){0});
    channel_open(&listener->channel, &operations, call);
    loop_watch(loop, listener->epoll, LOOP_READ, &listener->watcher);
    return 0;
}
