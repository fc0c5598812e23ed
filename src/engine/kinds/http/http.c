#include "kinds/http/http.h"

#include "kinds/http/cookie_jar.h"
#include "kinds/http/open_stream.h"
#include "kinds/http/route.h"
#include "kinds/http/transfer.h"

#include <sys/resource.h>
#include <utlist.h>

enum {
    SPARE_DESCRIPTORS = 32, // for the rest of the program
    WORKER_DESCRIPTORS = 4, // for a loop and a multi handle
    POOLED_ORIGINS = 8,     // so many can each keep a connection for every job
    SMALLEST_POOL = 256,
};

// CURLMOPT_QUICK_EXIT, without which newer libcurl ends only when its look-ups have. An older one
// has no such option and no such wait.
enum { MULTI_QUICK_EXIT = 21 };

typedef struct {
    Tls *tls;
    struct curl_slist *resolve;
    ProxyRules proxies;
    const char *unix_socket;
    HttpVersion version;
    Pool *pool;
    size_t pool_size; // for all clients together
    atomic_size_t client_count;
    Arena arena;
} HttpShared;

typedef struct {
    Network network;
    HttpShared *shared;
    CURLM *multi;
    Loop *loop;
    Watcher sockets;
    Timer timer;       // libcurl's
    bool is_due;       // it was last set for at once
    size_t pool_share; // the client count by which its part of the pool was sized
    VECTOR(Transfer *) idle;
    Transfer *in_flight;
} HttpClient;

// Raises the soft limit on descriptors, and finds how many connections the pool may then keep.
static bool size_pool(const CallOptions *options, size_t *pool, Arena *arena, Error *error) {
    size_t in_flight = options->jobs;
    *pool = in_flight * POOLED_ORIGINS > SMALLEST_POOL ? in_flight * POOLED_ORIGINS : SMALLEST_POOL;
    // A request in flight may hold two: for a look-up, or to try IPv4 beside IPv6.
    size_t others = 2 * in_flight + SPARE_DESCRIPTORS + options->workers * WORKER_DESCRIPTORS;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur >= *pool + others)
        return true;
    limit.rlim_cur = limit.rlim_max < *pool + others ? limit.rlim_max : *pool + others;
    if (limit.rlim_cur < in_flight + SPARE_DESCRIPTORS || setrlimit(RLIMIT_NOFILE, &limit) != 0)
        return error_set(error, arena,
                         "--jobs %zu needs %zu open files, and the limit is %ju; lower --jobs or "
                         "raise ulimit -n",
                         in_flight, in_flight + SPARE_DESCRIPTORS, (uintmax_t)limit.rlim_cur);
    *pool = limit.rlim_cur > others + in_flight ? limit.rlim_cur - others : in_flight;
    return true;
}

void *http_open(const CallOptions *options, Arena *arena, Error *error) {
    // Another TLS library would pass over the roots and the identity that tls_prepare sets.
    if (curl_global_sslset(CURLSSLBACKEND_OPENSSL, NULL, NULL) != CURLSSLSET_OK) {
        error_set(error, arena, "this libcurl is not built on OpenSSL (%s); install one that is",
                  curl_version());
        return NULL;
    }
    CURLcode started = curl_global_init_mem(CURL_GLOBAL_DEFAULT, memory_alloc, free, memory_resize,
                                            memory_copy_text, memory_zeroed);
    if (started != CURLE_OK) {
        error_set(error, arena, "libcurl cannot start: %s", curl_easy_strerror(started));
        return NULL;
    }
    HttpShared *shared = MEMORY_NEW(HttpShared);
    shared->pool = pool_new(options->jobs);
    shared->unix_socket = options->unix_socket;
    shared->version = options->http_version;
    if (proxy_read(options, &shared->arena, &shared->proxies, arena, error) &&
        resolve_read(options, &shared->arena, &shared->resolve, arena, error) &&
        size_pool(options, &shared->pool_size, arena, error))
        shared->tls = tls_new(options, arena, error);
    if (shared->tls)
        return shared;
    http_close(shared);
    return NULL;
}

void http_close(void *shared) {
    HttpShared *http = shared;
    tls_free(http->tls);
    pool_free(http->pool);
    arena_free(&http->arena);
    free(http);
    curl_global_cleanup();
}

static void end_call(Call *call) {
    call->running = NULL;
    if (call->jar)
        cookie_jar_store(call->jar, call->transcript);
    call->ended(call);
}

static void finish(HttpClient *client, Transfer *transfer) {
    timers_cancel(loop_timers(client->loop), &transfer->pause);
    timers_cancel(loop_timers(client->loop), &transfer->deadline);
    DL_DELETE(client->in_flight, transfer);
    VECTOR_PUSH(&client->idle, transfer);
    if (open_stream_is_wanted(transfer->call))
        open_stream_refuse(transfer->call);
    end_call(transfer->call);
}

static void begin_stream(Transfer *transfer) {
    HttpClient *client = CONTAINER_OF(transfer->network, HttpClient, network);
    Call *call = transfer->call;
    timers_cancel(loop_timers(client->loop), &transfer->deadline);
    transfer->call = open_stream_begin(call, client, http_cancel);
    end_call(call);
}

static void abandon(HttpClient *client, Transfer *transfer, FailureKind kind) {
    curl_multi_remove_handle(client->multi, transfer->easy);
    transfer_abandon(transfer, kind);
    finish(client, transfer);
}

static void hit_deadline(Timer *timer) {
    Transfer *transfer = CONTAINER_OF(timer, Transfer, deadline);
    abandon(CONTAINER_OF(transfer->network, HttpClient, network), transfer, FAILURE_DEADLINE);
}

// libcurl 8 would keep them waiting until the first response, so that a burst were no burst.
static void release_waiters(HttpClient *client) {
    client->network.found_http1 = false;
    for (Transfer *transfer = client->in_flight; transfer; transfer = transfer->next) {
        if (!transfer_waits_needlessly(transfer))
            continue;
        curl_multi_remove_handle(client->multi, transfer->easy);
        transfer_stop_waiting(transfer);
        curl_multi_add_handle(client->multi, transfer->easy);
    }
}

// The handle stays in the multi handle, or its socket would be lost.
static void hand_over(HttpClient *client, Transfer *transfer) {
    timers_cancel(loop_timers(client->loop), &transfer->deadline);
    DL_DELETE(client->in_flight, transfer);
    transfer->takeover->connected(transfer->takeover, transfer);
}

void http_disconnect(Transfer *transfer) {
    curl_multi_remove_handle(CONTAINER_OF(transfer->network, HttpClient, network)->multi,
                             transfer->easy);
}

static void end_pause(Timer *timer) {
    Transfer *transfer = CONTAINER_OF(timer, Transfer, pause);
    transfer_connect_again(transfer);
    curl_multi_add_handle(CONTAINER_OF(transfer->network, HttpClient, network)->multi,
                          transfer->easy);
}

static void conclude(HttpClient *client, Transfer *transfer, CURLcode result) {
    if (transfer->takeover && result == CURLE_OK) {
        hand_over(client, transfer);
        return;
    }
    curl_multi_remove_handle(client->multi, transfer->easy);
    if (transfer_met_full_backlog(transfer, result)) {
        transfer->pause.fire = end_pause;
        timers_set(loop_timers(client->loop), &transfer->pause, clock_now() + 2 * MILLISECOND);
    } else if (transfer_conclude(transfer, result)) {
        finish(client, transfer);
    } else {
        curl_multi_add_handle(client->multi, transfer->easy);
    }
}

static void run_libcurl(HttpClient *client, curl_socket_t socket, int readiness) {
    int left = 0;
    curl_multi_socket_action(client->multi, socket, readiness, &left);
    connections_send_batches(client->network.connections);
    for (const CURLMsg *ended = NULL; (ended = curl_multi_info_read(client->multi, &left));)
        conclude(client, transfer_of(ended->easy_handle), ended->data.result);
    // libcurl has its turn first, because a transfer that it ends keeps its handle.
    while (!LIST_EMPTY(&client->network.stopped) && !(client->timer.is_set && client->is_due))
        conclude(client, LIST_FIRST(&client->network.stopped), CURLE_HTTP2_STREAM);
    if (client->network.found_http1)
        release_waiters(client);
}

static void run_socket(Watcher *watcher, int socket, unsigned events) {
    run_libcurl(CONTAINER_OF(watcher, HttpClient, sockets), socket,
                (events & LOOP_READ ? CURL_CSELECT_IN : 0) |
                    (events & LOOP_WRITE ? CURL_CSELECT_OUT : 0));
}

static void run_timer(Timer *timer) {
    run_libcurl(CONTAINER_OF(timer, HttpClient, timer), CURL_SOCKET_TIMEOUT, 0);
}

static int on_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *assigned) {
    (void)easy;
    (void)assigned;
    HttpClient *client = context;
    unsigned events = what == CURL_POLL_REMOVE ? 0
                                               : (what & CURL_POLL_IN ? LOOP_READ : 0U) |
                                                     (what & CURL_POLL_OUT ? LOOP_WRITE : 0U);
    if (!events && connections_has_connected(client->network.connections, socket))
        loop_rest(client->loop, socket);
    else
        loop_watch(client->loop, socket, events, &client->sockets);
    return 0;
}

static int on_timer(CURLM *multi, long milliseconds, void *context) {
    (void)multi;
    HttpClient *client = context;
    Timers *timers = loop_timers(client->loop);
    client->is_due = milliseconds == 0;
    if (milliseconds < 0)
        timers_cancel(timers, &client->timer);
    else
        timers_set(timers, &client->timer,
                   milliseconds ? clock_now() + milliseconds * MILLISECOND : TIMER_SOON);
    return 0;
}

void *http_attach(void *shared, Loop *loop) {
    HttpShared *http = shared;
    HttpClient *client = MEMORY_NEW(HttpClient);
    *client = (HttpClient){.network = {.stream_began = begin_stream,
                                       .connections = connections_new(loop),
                                       .tls = http->tls,
                                       .origins = {.proxies = http->proxies,
                                                   .pool = http->pool,
                                                   .unix_socket = http->unix_socket,
                                                   .version = http->version},
                                       .resolve = http->resolve},
                           .shared = http,
                           .multi = curl_multi_init(),
                           .loop = loop,
                           .sockets = {run_socket},
                           .timer = {.fire = run_timer}};
    if (!client->multi)
        memory_exhausted();
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    curl_multi_setopt(client->multi, (CURLMoption)MULTI_QUICK_EXIT, 1L);
    http->client_count++;
    return client;
}

void http_detach(void *client) {
    HttpClient *http = client;
    curl_multi_cleanup(http->multi);
    for (size_t i = 0; i < http->idle.count; i++)
        transfer_free(http->idle.items[i]);
    connections_free(http->network.connections);
    origins_free(&http->network.origins);
    VECTOR_FREE(&http->idle);
    free(http);
}

static void take_share_of_pool(HttpClient *client) {
    size_t count = client->shared->client_count;
    if (client->pool_share != count)
        curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS,
                          (long)((client->shared->pool_size + count - 1) / count));
    client->pool_share = count;
}

static void start(HttpClient *http, Call *call, Takeover *takeover, Duplex *duplex) {
    take_share_of_pool(http);
    Transfer *transfer =
        http->idle.count ? http->idle.items[--http->idle.count] : transfer_new(&http->network);
    call->running = transfer;
    transfer->takeover = takeover;
    transfer->duplex = duplex;
    DL_APPEND(http->in_flight, transfer);
    transfer->deadline.fire = hit_deadline;
    timers_set(loop_timers(http->loop), &transfer->deadline, call->deadline);
    if (!transfer_begin(transfer, call))
        finish(http, transfer);
    else if (call->deadline <= call->transcript->timing.started)
        abandon(http, transfer, FAILURE_DEADLINE);
    else
        curl_multi_add_handle(http->multi, transfer->easy);
}

void http_connect(void *client, Call *call, Takeover *takeover) {
    start(client, call, takeover, NULL);
}

void http_start_duplex(void *client, Call *call, Duplex *duplex) {
    start(client, call, NULL, duplex);
}

void http_resume(const Call *call) {
    const Transfer *transfer = call->running;
    curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
}

void http_lift_deadline(const Call *call) {
    Transfer *transfer = call->running;
    timers_cancel(loop_timers(CONTAINER_OF(transfer->network, HttpClient, network)->loop),
                  &transfer->deadline);
}

Activity http_measure(const Call *call, Timing *timing) {
    transfer_measure(call->running, timing);
    return transfer_activity(call->running);
}

void http_start(void *client, Call *call) {
    if (open_stream_is_wanted(call))
        open_stream_forget(call);
    http_connect(client, call, NULL);
}

void http_cancel(void *client, Call *call) {
    abandon(client, call->running, FAILURE_CANCELLED);
}

Activity http_snapshot(const Call *call, Transcript *into) {
    transfer_snapshot(call->running, into);
    return transfer_activity(call->running);
}
