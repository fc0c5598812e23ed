// URLs: their parts, their queries, and the form in which they are requested.
#pragma once

#include "base/error.h"
#include "base/fields.h"

// Slices of its text, with escapes as written. A part that is not there has NULL `data`. The
// fragment is left out.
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

// Also true of wss.
bool url_is_https(const Url *url);
// The host without brackets.
Slice url_hostname(const Url *url);
// Whether the host is an IPv4 or IPv6 address, which needs no look-up.
bool url_host_is_address(const Url *url);
// The port as written, or else 443 for https and 80 for the rest. 0 if it is not 1 to 65535.
uint16_t url_port(const Url *url);

// As a request has them: the value of Host, and the path with its query.
Slice url_host_header(const Url *url, Arena *arena);
Slice url_request_target(const Url *url, Arena *arena);

// The URL that a reference, such as a Location, names when it is read at `base`: RFC 3986, 5.2.
// Nothing is escaped or normalised. The reference itself where its path is over 32 KiB.
Slice url_resolve(Slice base, Slice reference, Arena *arena);

// Writes the URL without its userinfo. NUL-terminated.
Slice url_join(const Url *url, Arena *arena);

// application/x-www-form-urlencoded, for a query or a body: sorted by name, with + for a space, and
// all but letters, digits and -._~ percent-encoded.
Slice form_encode(Fields fields, Arena *arena);
// The decoded pairs of `text`, followed by `added`. A name without = has an empty value.
Fields form_decode(Slice text, Fields added, Arena *arena);

// Checks the URL, converts a non-ASCII host, and percent-encodes spaces, control characters and
// non-ASCII text. Any `query` joins the URL's own pairs, and all are sorted and encoded anew. The
// parts borrow from `text` and the arena. An error never quotes the URL's credentials.
bool target_parse(Slice text, Fields query, Arena *arena, Url *url, Error *error);

// Turns a WebSocket's URL into that of its handshake: ws into http, and wss into https.
bool target_from_websocket(Slice *text, Arena *arena, Error *error);

// The Authorization value for the URL's credentials. `data` is NULL where it has none.
Slice target_authorization(const Url *url, Arena *arena);

// The scheme, host and port that a URL is requested from, in one spelling: "https://a.example".
// That of a WebSocket is its handshake's. Empty where target_parse refuses it.
Slice target_origin(Slice text, Arena *arena);
