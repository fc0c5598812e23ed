// Which proxy a request goes through, by the rules of Go's net/http. libcurl's own differ.
#pragma once

#include "base/arena.h"
#include "kinds/http/url.h"

typedef struct {
    const char *variable; // that names it
    const char *url;      // for libcurl, with its credentials; NULL if the value is no proxy's URL
    Slice address;        // host:port, for messages
    bool is_address;      // its host needs no look-up
    bool is_https;
} Proxy;

typedef struct {
    const Proxy *http, *https; // NULL where there is none
    Slice exceptions;          // the value of NO_PROXY
} ProxyRules;

ProxyRules proxy_read_environment(Arena *arena);

// NULL where the request goes direct.
const Proxy *proxy_for(const ProxyRules *rules, const Url *url);
