// The parts of an absolute URL. Each is a slice of its text, with escapes as written.
#pragma once

#include "base/arena.h"

// A part that is not there has NULL `data`. The fragment is left out.
typedef struct {
    Slice scheme;
    Slice userinfo; // without its @
    Slice host;     // an IPv6 address keeps its brackets
    Slice port;     // without its colon
    Slice path;     // empty, or from its first slash
    Slice query;    // without its ?
} Url;

// False unless the text starts with a scheme and "://". It checks nothing else.
bool url_split(Slice text, Url *url);

bool url_is_https(const Url *url);
// The host without brackets.
Slice url_hostname(const Url *url);
// Whether the host is an IPv4 or IPv6 address, which needs no look-up.
bool url_host_is_address(const Url *url);
// The port as written, or else 443 for https and 80 for the rest. 0 if it is not 1 to 65535.
uint16_t url_port(const Url *url);

// The URL that a reference, such as a Location, names when it is read at `base`: RFC 3986, 5.2.
Slice url_resolve(const Url *base, Slice reference, Arena *arena);

// Writes the URL without its userinfo. NUL-terminated.
Slice url_join(const Url *url, Arena *arena);
