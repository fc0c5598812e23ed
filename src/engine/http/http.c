#include "http/http.h"

#include "base/heap.h"
#include "http/resolve.h"
#include "http/transfer.h"

#include <errno.h>
#include <sys/resource.h>

enum {
    SPARE_DESCRIPTORS = 32, // for the rest of the program
    POOLED_ORIGINS = 8,     // so many can each keep a connection for every job
    SMALLEST_POOL = 256,
};

// CURLMOPT_QUICK_EXIT, without which newer libcurl ends only when its look-ups have. An older one
// has no such option and no such wait.
enum { MULTI_QUICK_EXIT = 21 };

struct HttpClient {
    CURLM *multi;
    Poller *poller;
    Network network;
    VECTOR(Transfer *) idle;
    Heap deadlines; // of the transfers in flight
    VECTOR(HttpCall *) finished;
    size_t handed_back; // of those that have finished
    Arena arena;
};

// Raises the soft limit on descriptors, and finds how many connections the pool may then keep.
static bool size_pool(size_t in_flight, size_t *pool, Arena *arena, Error *error) {
    *pool = in_flight * POOLED_ORIGINS > SMALLEST_POOL ? in_flight * POOLED_ORIGINS : SMALLEST_POOL;
    // A request in flight may hold two: for a look-up, or to try IPv4 beside IPv6.
    size_t others = 2 * in_flight + SPARE_DESCRIPTORS;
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

static bool set_up(HttpClient *client, const HttpOptions *options, Arena *arena, Error *error) {
    Network *network = &client->network;
    size_t pool = 0;
    if (!resolve_read(options, &client->arena, &network->resolve, arena, error) ||
        !size_pool(options->max_in_flight, &pool, arena, error))
        return false;
    network->tls = tls_new(options, arena, error);
    if (!network->tls)
        return false;
    client->multi = curl_multi_init();
    client->poller = client->multi ? poller_new(client->multi) : NULL;
    if (!client->poller)
        return error_set(error, arena, "cannot wait for sockets: %s", strerror(errno));
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)pool);
    curl_multi_setopt(client->multi, (CURLMoption)MULTI_QUICK_EXIT, 1L);
    network->connections = connections_new(client->poller);
    network->origins.proxies = proxy_read_environment(&client->arena);
    return true;
}

HttpClient *http_client_new(const HttpOptions *options, Arena *arena, Error *error) {
    CURLcode started = curl_global_init_mem(CURL_GLOBAL_DEFAULT, memory_alloc, free, memory_resize,
                                            memory_copy_text, memory_zeroed);
    if (started != CURLE_OK) {
        error_set(error, arena, "libcurl cannot start: %s", curl_easy_strerror(started));
        return NULL;
    }
    HttpClient *client = MEMORY_NEW(HttpClient);
    if (set_up(client, options, arena, error))
        return client;
    http_client_free(client);
    return NULL;
}

void http_client_free(HttpClient *client) {
    if (!client)
        return;
    curl_multi_cleanup(client->multi);
    for (size_t i = 0; i < client->idle.count; i++)
        transfer_free(client->idle.items[i]);
    connections_free(client->network.connections);
    tls_free(client->network.tls);
    origins_free(&client->network.origins);
    poller_free(client->poller);
    VECTOR_FREE(&client->idle);
    VECTOR_FREE(&client->deadlines);
    VECTOR_FREE(&client->finished);
    arena_free(&client->arena);
    free(client);
    curl_global_cleanup();
}

static void finish(HttpClient *client, Transfer *transfer) {
    heap_remove(&client->deadlines, transfer->position);
    transfer->call->transfer = NULL;
    VECTOR_PUSH(&client->finished, transfer->call);
    VECTOR_PUSH(&client->idle, transfer);
}

static void abandon(HttpClient *client, Transfer *transfer, FailureKind kind) {
    curl_multi_remove_handle(client->multi, transfer->easy);
    transfer_abandon(transfer, kind);
    finish(client, transfer);
}

void http_send(HttpClient *client, HttpCall *call) {
    Transfer *transfer = client->idle.count ? client->idle.items[--client->idle.count]
                                            : transfer_new(&client->network);
    call->transfer = transfer;
    heap_push(&client->deadlines, (HeapEntry){call->deadline, transfer, &transfer->position});
    if (!transfer_begin(transfer, call))
        finish(client, transfer);
    else if (call->deadline <= call->exchange->timing.started)
        abandon(client, transfer, FAILURE_DEADLINE);
    else
        curl_multi_add_handle(client->multi, transfer->easy);
}

void http_cancel(HttpClient *client, HttpCall *call) {
    if (call->transfer)
        abandon(client, call->transfer, FAILURE_CANCELLED);
}

Activity http_activity(const HttpCall *call) {
    return call->transfer ? transfer_activity(call->transfer) : ACTIVITY_READING;
}

// libcurl 8 would keep them waiting until the first response, so that a burst were no burst.
static void release_waiters(HttpClient *client) {
    client->network.found_http1 = false;
    for (size_t i = 0; i < client->deadlines.count; i++) {
        Transfer *transfer = client->deadlines.items[i].item;
        if (!transfer_waits_in_vain(transfer))
            continue;
        curl_multi_remove_handle(client->multi, transfer->easy);
        transfer_stop_waiting(transfer);
        curl_multi_add_handle(client->multi, transfer->easy);
    }
}

static void conclude(HttpClient *client, Transfer *transfer, CURLcode result) {
    curl_multi_remove_handle(client->multi, transfer->easy);
    if (transfer_conclude(transfer, result))
        finish(client, transfer);
    else
        curl_multi_add_handle(client->multi, transfer->easy);
}

static void collect_ended(HttpClient *client) {
    int more = 0;
    for (const CURLMsg *ended = NULL; (ended = curl_multi_info_read(client->multi, &more));)
        conclude(client, transfer_of(ended->easy_handle), ended->data.result);
    // libcurl has its turn first, because a transfer that it ends keeps its handle.
    while (!LIST_EMPTY(&client->network.stopped) && !poller_timer_is_due(client->poller))
        conclude(client, LIST_FIRST(&client->network.stopped), CURLE_HTTP2_STREAM);
    if (client->network.found_http1)
        release_waiters(client);
}

static Nanos next_deadline(const HttpClient *client) {
    return client->deadlines.count ? client->deadlines.items[0].key : NANOS_NEVER;
}

void http_wait(HttpClient *client, Nanos until) {
    poller_run_timer(client->poller);
    collect_ended(client);

    Nanos wake = next_deadline(client) < until ? next_deadline(client) : until;
    poller_wait(client->poller, client->handed_back < client->finished.count ? 0 : wake);
    while (poller_run_next(client->poller))
        collect_ended(client);

    for (Nanos now = clock_now(); next_deadline(client) <= now;)
        abandon(client, client->deadlines.items[0].item, FAILURE_DEADLINE);
}

HttpCall *http_next_finished(HttpClient *client) {
    if (client->handed_back < client->finished.count)
        return client->finished.items[client->handed_back++];
    client->finished.count = client->handed_back = 0;
    return NULL;
}

void http_watch(HttpClient *client, int descriptor) {
    poller_watch(client->poller, descriptor);
}
