// What is known of each scheme://host:port that has been asked for.
#pragma once

#include "base/table.h"
#include "kinds/http/pool.h"
#include "kinds/http/proxy.h"
#include "record/transcript.h"

typedef struct {
    Slice address; // host:port
    Slice host;
    PoolOrigin *pooled;
    bool is_https;
    bool may_multiplex; // it is https, and its latest handshake, if any, settled on HTTP/2
    const Proxy *proxy; // NULL where requests go direct
    bool needs_lookup;  // what is connected to, be it the proxy, has a name
    Activity opening;   // how far its latest connection has come
    bool asked_for_certificate;
    size_t answers; // how many responses have begun
} Origin;

// Those of one worker. Zeroed but for the first two fields, it is empty.
typedef struct {
    ProxyRules proxies;
    Pool *pool;
    Table by_key;
    Buffer key;
    Arena arena;
} Origins;

Origin *origins_find(Origins *origins, const Url *url);
void origins_free(Origins *origins);
