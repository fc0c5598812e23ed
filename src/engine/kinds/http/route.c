#include "kinds/http/route.h"

#include "base/ip_address.h"

#include <idn2.h>
#include <stdlib.h>
#include <sys/un.h>

typedef struct {
    const char *name;
    const char *for_libcurl; // net/http lets a SOCKS proxy resolve names under either scheme
    unsigned default_port;
} Scheme;

static const Scheme schemes[] = {
    {"http", "http", 80},
    {"https", "https", 443},
    {"socks5", "socks5h", 1080},
    {"socks5h", "socks5h", 1080},
};

// The first of two variables that is set and not empty.
static const char *choose_variable(const char *upper, const char *lower, Slice *value) {
    const char *names[] = {upper, lower};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = getenv(names[i]);
        if (text && *text) {
            *value = slice_of(text);
            return names[i];
        }
    }
    return NULL;
}

static const Scheme *find_scheme(Slice name) {
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (slice_is_caseless(name, schemes[i].name))
            return &schemes[i];
    return NULL;
}

static const Proxy *parse_proxy(const char *variable, Slice value, Arena *arena) {
    Proxy *proxy = ARENA_NEW(arena, Proxy);
    proxy->variable = variable;

    Url url = {0};
    if (!url_split(value, &url))
        url_split(arena_format(arena, "http://%.*s", SLICE_ARG(value)), &url);
    const Scheme *scheme = find_scheme(url.scheme);
    if (!scheme || url.host.len == 0 || url_port(&url) == 0)
        return proxy;
    proxy->address = arena_format(arena, "%.*s:%u", SLICE_ARG(url.host),
                                  url.port.len ? url_port(&url) : scheme->default_port);
    proxy->url = arena_format(arena, "%s://%.*s%s%s", scheme->for_libcurl, SLICE_ARG(url.userinfo),
                              url.userinfo.len ? "@" : "", proxy->address.data)
                     .data;
    proxy->is_address = url_host_is_address(&url);
    proxy->is_https = url_is_https(&url);
    return proxy;
}

static const Proxy *read_proxy(const char *upper, const char *lower, Arena *arena) {
    Slice value = {0};
    const char *variable = choose_variable(upper, lower, &value);
    return variable ? parse_proxy(variable, value, arena) : NULL;
}

ProxyRules proxy_read_environment(Arena *arena) {
    ProxyRules rules = {
        .http = read_proxy("HTTP_PROXY", "http_proxy", arena),
        .https = read_proxy("HTTPS_PROXY", "https_proxy", arena),
    };
    choose_variable("NO_PROXY", "no_proxy", &rules.exceptions);
    return rules;
}

bool proxy_read(const CallOptions *options, Arena *storage, ProxyRules *rules, Arena *arena,
                Error *error) {
    enum { LONGEST_PATH = sizeof(struct sockaddr_un){0}.sun_path - 1 };
    if (options->unix_socket && options->proxy)
        return error_set(error, arena, "--unix-socket and --proxy contradict each other");
    if (options->unix_socket)
        return strlen(options->unix_socket) <= LONGEST_PATH ||
               error_set(
                   error, arena,
                   "--unix-socket %s: the path is over the limit of %d bytes; give a relative one",
                   options->unix_socket, LONGEST_PATH);
    if (!options->proxy) {
        *rules = proxy_read_environment(storage);
        return true;
    }
    const Proxy *proxy = parse_proxy("--proxy", slice_of(options->proxy), storage);
    *rules = (ProxyRules){proxy, proxy, .has_no_exceptions = true};
    return proxy->url || error_set(error, arena,
                                   "--proxy takes the URL of an http, https or socks5 proxy, such "
                                   "as http://localhost:8080");
}

// Takes a ":port" off the end of an entry. False if there is one, and it is another port.
static bool take_port(Slice *entry, uint16_t port) {
    const char *colon = memrchr(entry->data, ':', entry->len);
    IpAddress whole;
    if (!colon || ip_address_parse(*entry, &whole))
        return true;
    Slice digits = slice_skip(*entry, (size_t)(colon - entry->data) + 1);
    entry->len -= digits.len + 1;
    uint64_t number = 0;
    return digits.len == 0 || (slice_to_unsigned(digits, UINT16_MAX, &number) && number == port);
}

static bool covers_address(Slice entry, const IpAddress *host, uint16_t port) {
    IpAddress range;
    unsigned bits = IP_ADDRESS_BITS;
    return (ip_address_parse_range(entry, &range, &bits) ||
            (take_port(&entry, port) && ip_address_parse(entry, &range))) &&
           ip_address_in_range(host, &range, bits);
}

static bool is_below(Slice host, Slice domain) {
    return host.len > domain.len && host.data[host.len - domain.len - 1] == '.' &&
           slice_ends_with_caseless(host, domain);
}

static bool covers_name(Slice entry, Slice host, uint16_t port) {
    if (!take_port(&entry, port))
        return false;
    if (slice_starts_with(entry, SLICE("*.")))
        entry = slice_skip(entry, 1);
    bool only_below = slice_starts_with(entry, SLICE("."));

    Arena scratch = {0};
    Slice domain = arena_copy(&scratch, slice_skip(entry, only_below ? 1 : 0));
    char *ascii = NULL;
    if (idn2_to_ascii_8z(domain.data, &ascii, IDN2_NONTRANSITIONAL) == IDN2_OK)
        domain = slice_of(ascii);
    bool covers = domain.len > 0 &&
                  (is_below(host, domain) || (!only_below && slice_equal_caseless(host, domain)));
    idn2_free(ascii);
    arena_free(&scratch);
    return covers;
}

static bool goes_direct(Slice exceptions, Slice host, uint16_t port) {
    IpAddress address;
    bool is_address = ip_address_parse(host, &address);
    if (is_address ? ip_address_is_loopback(&address) : slice_is_caseless(host, "localhost"))
        return true;
    while (exceptions.data) {
        Slice entry = slice_trim(slice_split(&exceptions, ','));
        if (slice_is(entry, "*") ||
            (is_address ? covers_address(entry, &address, port) : covers_name(entry, host, port)))
            return true;
    }
    return false;
}

const Proxy *proxy_for(const ProxyRules *rules, const Url *url) {
    const Proxy *proxy = url_is_https(url) ? rules->https : rules->http;
    if (rules->has_no_exceptions)
        return proxy;
    return proxy && !goes_direct(rules->exceptions, url->host, url_port(url)) ? proxy : NULL;
}

static Origin *new_origin(Origins *origins, const Url *url) {
    Origin *origin = ARENA_NEW(&origins->arena, Origin);
    origin->address = arena_format(&origins->arena, "%.*s:%u", SLICE_ARG(url->host), url_port(url));
    origin->host = slice_take(origin->address, url->host.len);
    origin->pooled = pool_find_origin(origins->pool, buffer_slice(&origins->key));
    origin->is_https = url_is_https(url);
    origin->version = origins->version;
    origin->may_multiplex = origin->is_https && origin->version != HTTP_VERSION_1_1;
    origin->proxy = proxy_for(&origins->proxies, url);
    origin->needs_lookup = origin->proxy ? !origin->proxy->is_address
                                         : !origins->unix_socket && !url_host_is_address(url);
    origin->opening = ACTIVITY_CONNECTING;
    return origin;
}

Origin *origins_find(Origins *origins, const Url *url) {
    Buffer *key = &origins->key;
    buffer_clear(key);
    buffer_append(key, url->scheme);
    buffer_append_byte(key, ':');
    buffer_append(key, url->host);
    buffer_append_byte(key, ':');
    buffer_append(key, url->port);
    TableSlot *slot = table_find(&origins->by_key, buffer_slice(key));
    if (!slot) {
        slot = table_add(&origins->by_key, arena_copy(&origins->arena, buffer_slice(key)));
        slot->pointer = new_origin(origins, url);
    }
    return slot->pointer;
}

void origins_free(Origins *origins) {
    table_free(&origins->by_key);
    buffer_free(&origins->key);
    arena_free(&origins->arena);
}

static bool check_resolve(const char *value, Arena *arena, Error *error) {
    Slice rest = slice_of(value);
    Slice host = slice_split(&rest, ':');
    Slice port = slice_split(&rest, ':');
    if (host.len == 0 || host.data[0] == '-' || rest.len == 0)
        return error_set(error, arena,
                         "--resolve %s: expected HOST:PORT:ADDRESS, such as api.test:443:127.0.0.1",
                         value);
    uint64_t number = 0;
    if (!slice_to_unsigned(port, UINT16_MAX, &number) || number == 0)
        return error_set(error, arena, "--resolve %s: the port must be a number from 1 to 65535",
                         value);
    while (rest.data) {
        Slice text = slice_split(&rest, ',');
        IpAddress address;
        if (!ip_address_parse(text, &address))
            return error_set(error, arena, "--resolve %s: \"%.*s\" is not an IP address", value,
                             SLICE_ARG(text));
    }
    return true;
}

bool resolve_read(const CallOptions *options, Arena *storage, struct curl_slist **list,
                  Arena *arena, Error *error) {
    for (size_t i = 0; i < options->resolve_count; i++) {
        const char *value = options->resolve[i];
        if (!check_resolve(value, arena, error))
            return false;
        *list = ARENA_NEW(storage, struct curl_slist);
        (*list)->data = arena_duplicate(storage, value, strlen(value) + 1);
        list = &(*list)->next;
    }
    return true;
}
