// How a request reaches its origin: through which proxy, and at which address. Proxies are chosen
// by the rules of Go's net/http, from which libcurl's own differ.
#pragma once

#include "base/table.h"
#include "kinds/http/http.h"
#include "kinds/http/pool.h"
#include "kinds/http/url.h"

typedef struct {
    const char *variable; // or the flag that names it
    const char *url;      // for libcurl, with its credentials; NULL if the value is no proxy's URL
    Slice address;        // host:port, for messages
    bool is_address;      // its host needs no look-up
    bool is_https;
} Proxy;

typedef struct {
    const Proxy *http, *https; // NULL where there is none
    Slice exceptions;          // the value of NO_PROXY
    bool has_no_exceptions;    // not even loopback
} ProxyRules;

ProxyRules proxy_read_environment(Arena *arena);

// Those of the environment, unless --proxy or --unix-socket overrules it. They are kept in
// `storage`, and errors in `arena`.
bool proxy_read(const CallOptions *options, Arena *storage, ProxyRules *rules, Arena *arena,
                Error *error);

// NULL where the request goes direct.
const Proxy *proxy_for(const ProxyRules *rules, const Url *url);

// What is known of a scheme://host:port that has been asked for.
typedef struct {
    Slice address; // host:port
    Slice host;
    PoolOrigin *pooled;
    bool is_https;
    HttpVersion version; // that the command line or the server demands
    bool may_multiplex;  // it is https, and its latest handshake, if any, settled on HTTP/2
    const Proxy *proxy;  // NULL where requests go direct
    bool needs_lookup;   // what is connected to, be it the proxy, has a name
    Activity opening;    // how far its latest connection has come
    bool asked_for_certificate;
    size_t answers; // how many responses have begun
} Origin;

// Those of one worker. Zeroed but for the first four fields, it is empty.
typedef struct {
    ProxyRules proxies;
    Pool *pool;
    const char *unix_socket; // or NULL
    HttpVersion version;
    Table by_key;
    Buffer key;
    Arena arena;
} Origins;

Origin *origins_find(Origins *origins, const Url *url);
void origins_free(Origins *origins);

// Checks each value of --resolve, which libcurl would ignore if it could not read it, and lists
// them in `storage` for CURLOPT_RESOLVE. Errors go in `arena`.
bool resolve_read(const CallOptions *options, Arena *storage, struct curl_slist **list,
                  Arena *arena, Error *error);
