#include "kinds/http/connections.h"

#include "base/vector.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

enum { BUCKET_COUNT = 2039 };

struct Connections {
    Loop *loop;
    VECTOR(Connection *) by_socket;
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
    if (!pool_is_in_use(&connection->pooled))
        free(connection);
}

void connections_release(Connection *connection) {
    pool_release(&connection->pooled);
    if (connection->is_closed && !pool_is_in_use(&connection->pooled))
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

bool connections_is_spent(const Connection *connection) {
    struct pollfd probe = {
        .fd = connection->pooled.socket,
        .events = connection->is_http1 ? POLLRDHUP | POLLIN : POLLRDHUP,
    };
    return poll(&probe, 1, 0) > 0;
}
