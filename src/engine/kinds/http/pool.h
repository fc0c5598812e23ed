// Keeps the connections to each origin within --jobs, over all workers. No more requests than that
// are in flight, so where a worker needs one more connection, another is idle, and is shut down.
#pragma once

#include "base/slice.h"
#include "loop/loop.h"

#include <curl/curl.h>
#include <netinet/in.h>
#include <stdatomic.h>

typedef struct Pool Pool;
typedef struct PoolOrigin PoolOrigin;

// One connection's place. A zeroed one is in no pool.
typedef struct PoolEntry {
    int socket;
    atomic_int users; // the requests that it carries, or POOL_EVICTED
    PoolOrigin *origin;
    struct PoolEntry *prev, *next;
} PoolEntry;

Pool *pool_new(size_t limit);
void pool_free(Pool *pool);

PoolOrigin *pool_find_origin(Pool *pool, Slice key);

// Reserves a place for a connection that is about to be opened.
void pool_reserve(PoolOrigin *origin);
// Gives that place to the entry, which is in use, or with NULL gives it up.
void pool_end_reservation(PoolOrigin *origin, PoolEntry *entry);

// For the thread that owns the entry. False if it has been shut down.
bool pool_use(PoolEntry *entry);

// A socket that libcurl has open. It does not say which one a request is about to use, so they are
// opened here and found again by their addresses.
typedef struct Connection {
    bool is_http1;    // it has carried an HTTP/1 response
    bool is_closed;   // but a request still points to it
    unsigned batched; // the requests that its socket holds back
    PoolEntry pooled;
    int local_port; // 0 until it is known
    int peer_port;
    char peer[INET6_ADDRSTRLEN];
    struct Connection *next; // in its bucket
} Connection;

typedef struct Connections Connections;

Connections *connections_new(Loop *loop);
void connections_free(Connections *connections);

// The socket, or -1 with errno set.
int connections_open(Connections *connections, const struct curl_sockaddr *address);
// For CURLOPT_CLOSESOCKETFUNCTION.
int connections_close(void *connections, curl_socket_t socket);

// Whether a request has used it. libcurl may close one that has not without telling us.
bool connections_has_connected(const Connections *connections, int socket);

// NULL if there is none.
Connection *connections_find(Connections *connections, int local_port, const char *peer,
                             int peer_port);
// Ends a use that pool_use began, until which the connection stays valid.
void connections_release(Connection *connection);

// Whether the server has closed it, or has spoken out of turn, as with a 408 to an idle client.
// libcurl has just polled it too, but takes a socket with bytes to read for alive. Nor can the loop
// tell, since those bytes may have come after its last wait. So each reuse pays for this poll, or a
// request that the server never saw would error as one that it may have acted on.
bool connections_is_stale(const Connection *connection);

// For a request that is about to share the connection with others. Those that start together then
// leave in one packet, which costs both ends far less than a packet each.
void connections_batch(Connections *connections, Connection *connection);
// Call it whenever libcurl returns.
void connections_send_batches(Connections *connections);
