#include "kinds/http/pool.h"

#include "base/memory.h"
#include "base/table.h"
#include "base/vector.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

enum { POOL_EVICTED = -1 };

struct Pool {
    pthread_mutex_t lock;
    size_t limit;
    Table origins;
};

struct PoolOrigin {
    Pool *pool;
    size_t count; // of its entries, and of the places that are reserved
    PoolEntry *entries;
};

Pool *pool_new(size_t limit) {
    Pool *pool = MEMORY_NEW(Pool);
    *pool = (Pool){PTHREAD_MUTEX_INITIALIZER, .limit = limit};
    return pool;
}

void pool_free(Pool *pool) {
    table_free(&pool->origins);
    free(pool);
}

PoolOrigin *pool_find_origin(Pool *pool, Slice key) {
    pthread_mutex_lock(&pool->lock);
    TableSlot *slot = table_find(&pool->origins, key);
    if (!slot) {
        slot = table_add(&pool->origins, arena_copy(&pool->origins.arena, key));
        slot->pointer =
            arena_duplicate(&pool->origins.arena, &(PoolOrigin){.pool = pool}, sizeof(PoolOrigin));
    }
    PoolOrigin *origin = slot->pointer;
    pthread_mutex_unlock(&pool->lock);
    return origin;
}

static void unlink_entry(PoolEntry *entry) {
    DL_DELETE(entry->origin->entries, entry);
    entry->origin->count--;
}

// Its owner finds it closed, as it would had the server closed it.
static void evict_one(PoolOrigin *origin) {
    for (PoolEntry *entry = origin->entries; entry; entry = entry->next) {
        if (atomic_compare_exchange_strong(&entry->users, &(int){0}, POOL_EVICTED)) {
            shutdown(entry->socket, SHUT_RDWR);
            unlink_entry(entry);
            return;
        }
    }
}

void pool_reserve(PoolOrigin *origin) {
    pthread_mutex_lock(&origin->pool->lock);
    if (++origin->count > origin->pool->limit)
        evict_one(origin);
    pthread_mutex_unlock(&origin->pool->lock);
}

void pool_end_reservation(PoolOrigin *origin, PoolEntry *entry) {
    pthread_mutex_lock(&origin->pool->lock);
    if (entry && !entry->origin) {
        entry->origin = origin;
        DL_APPEND(origin->entries, entry);
    } else {
        origin->count--;
    }
    pthread_mutex_unlock(&origin->pool->lock);
}

// Before its socket is closed.
static void pool_remove(PoolEntry *entry) {
    if (!entry->origin)
        return;
    Pool *pool = entry->origin->pool;
    pthread_mutex_lock(&pool->lock);
    if (entry->users != POOL_EVICTED)
        unlink_entry(entry);
    pthread_mutex_unlock(&pool->lock);
}

bool pool_use(PoolEntry *entry) {
    int users = entry->users;
    return users != POOL_EVICTED &&
           atomic_compare_exchange_strong(&entry->users, &users, users + 1);
}

enum { BUCKET_COUNT = 2039 };

// The first request of a batch waits for the others, and that counts towards its `ttfb`.
enum { MAX_BATCH = 8 };

struct Connections {
    Loop *loop;
    VECTOR(Connection *) by_socket;
    VECTOR(int) batching; // sockets, which may have closed since
    // By local port. A socket has none until it connects, so the extra bucket holds the new ones.
    Connection *buckets[BUCKET_COUNT + 1];
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} SocketAddress;

static int port_of(const SocketAddress *address) {
    return ntohs(address->any.sa_family == AF_INET6 ? address->v6.sin6_port : address->v4.sin_port);
}

static Connection **bucket_of(Connections *connections, int local_port) {
    return &connections->buckets[local_port > 0 ? local_port % BUCKET_COUNT : BUCKET_COUNT];
}

static void add_to_bucket(Connections *connections, Connection *connection) {
    Connection **bucket = bucket_of(connections, connection->local_port);
    connection->next = *bucket;
    *bucket = connection;
}

static void learn_local_ports(Connections *connections) {
    Connection *unknown = *bucket_of(connections, 0);
    *bucket_of(connections, 0) = NULL;
    while (unknown) {
        Connection *connection = unknown;
        unknown = connection->next;
        SocketAddress local = {0};
        socklen_t size = sizeof local;
        if (getsockname(connection->pooled.socket, &local.any, &size) == 0)
            connection->local_port = port_of(&local);
        add_to_bucket(connections, connection);
    }
}

static void forget(Connections *connections, size_t socket) {
    Connection *connection = connections->by_socket.items[socket];
    if (!connection)
        return;
    Connection **link = bucket_of(connections, connection->local_port);
    while (*link != connection)
        link = &(*link)->next;
    *link = connection->next;
    connections->by_socket.items[socket] = NULL;
    pool_remove(&connection->pooled);
    connection->is_closed = true;
    if (connection->pooled.users <= 0)
        free(connection);
}

void connections_release(Connection *connection) {
    connection->pooled.users--;
    if (connection->is_closed && connection->pooled.users <= 0)
        free(connection);
}

bool connections_has_connected(const Connections *connections, int socket) {
    const Connection *connection =
        (size_t)socket < connections->by_socket.count ? connections->by_socket.items[socket] : NULL;
    return connection && connection->pooled.origin;
}

Connections *connections_new(Loop *loop) {
    Connections *connections = MEMORY_NEW(Connections);
    connections->loop = loop;
    return connections;
}

void connections_free(Connections *connections) {
    if (!connections)
        return;
    for (size_t i = 0; i < connections->by_socket.count; i++)
        forget(connections, i);
    VECTOR_FREE(&connections->by_socket);
    VECTOR_FREE(&connections->batching);
    free(connections);
}

int connections_open(Connections *connections, const struct curl_sockaddr *address) {
    int opened = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (opened < 0)
        return -1;
    SocketAddress peer = {0};
    memcpy(&peer, &address->addr, address->addrlen < sizeof peer ? address->addrlen : sizeof peer);
    Connection *connection = MEMORY_NEW(Connection);
    connection->pooled.socket = opened;
    connection->peer_port = port_of(&peer);
    if (address->family == AF_INET6)
        inet_ntop(AF_INET6, &peer.v6.sin6_addr, connection->peer, sizeof connection->peer);
    else
        inet_ntop(AF_INET, &peer.v4.sin_addr, connection->peer, sizeof connection->peer);

    while (connections->by_socket.count <= (size_t)opened)
        VECTOR_PUSH(&connections->by_socket, NULL);
    // libcurl 7.88 closes a socket that never connected without telling us.
    forget(connections, (size_t)opened);
    connections->by_socket.items[opened] = connection;
    add_to_bucket(connections, connection);
    return opened;
}

int connections_close(void *connections, curl_socket_t socket) {
    Connections *all = connections;
    forget(all, (size_t)socket);
    loop_watch(all->loop, socket, 0, NULL);
    return close(socket);
}

Connection *connections_find(Connections *connections, int local_port, const char *peer,
                             int peer_port) {
    learn_local_ports(connections);
    Connection *it = *bucket_of(connections, local_port);
    while (it && (it->local_port != local_port || it->peer_port != peer_port ||
                  strcmp(it->peer, peer) != 0))
        it = it->next;
    return it;
}

bool connections_is_stale(const Connection *connection) {
    if (connection->batched) // the poll for the first of them stands for all
        return false;
    struct pollfd probe = {
        .fd = connection->pooled.socket,
        .events = connection->is_http1 ? POLLRDHUP | POLLIN : POLLRDHUP,
    };
    return poll(&probe, 1, 0) > 0;
}

static void set_cork(const Connection *connection, int is_on) {
    setsockopt(connection->pooled.socket, IPPROTO_TCP, TCP_CORK, &is_on, sizeof is_on);
}

static void send_batch(Connection *connection) {
    if (!connection || !connection->batched)
        return;
    set_cork(connection, false);
    connection->batched = 0;
}

void connections_batch(Connections *connections, Connection *connection) {
    if (connection->batched == MAX_BATCH)
        send_batch(connection);
    if (connection->batched++)
        return;
    set_cork(connection, true);
    VECTOR_PUSH(&connections->batching, connection->pooled.socket);
}

void connections_send_batches(Connections *connections) {
    for (size_t i = 0; i < connections->batching.count; i++)
        send_batch(connections->by_socket.items[connections->batching.items[i]]);
    connections->batching.count = 0;
}
