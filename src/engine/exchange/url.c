#include "exchange/url.h"

#include <arpa/inet.h>
#include <ctype.h>

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

Slice url_scheme_of(Slice reference) {
    for (size_t i = 0; i < reference.len; i++) {
        unsigned char c = (unsigned char)reference.data[i];
        if (c == ':')
            return slice_take(reference, i);
        bool may_follow = isdigit(c) || c == '+' || c == '-' || c == '.';
        if (c >= 0x80 || !(isalpha(c) || (i > 0 && may_follow)))
            break;
    }
    return SLICE("");
}

static void split_authority(Slice authority, Url *url) {
    const char *at = memrchr(authority.data, '@', authority.len);
    if (at) {
        url->userinfo = slice_take(authority, (size_t)(at - authority.data));
        authority = slice_skip(authority, url->userinfo.len + 1);
    }
    const char *bracket = memchr(authority.data, ']', authority.len);
    size_t address_len = bracket ? (size_t)(bracket - authority.data) : 0;
    url->port = slice_skip(authority, address_len);
    url->host = slice_take(authority, address_len + slice_split(&url->port, ':').len);
}

bool url_split(Slice text, Url *url) {
    *url = (Url){.scheme = url_scheme_of(text)};
    Slice rest = slice_skip(text, url->scheme.len);
    if (!url->scheme.len || !slice_starts_with(rest, SLICE("://")))
        return false;
    rest = slice_skip(rest, 3);
    url->query = slice_split(&rest, '#');
    Slice before_query = slice_split(&url->query, '?');
    Slice authority = slice_take(before_query, slice_find(before_query, SLICE("/")));
    url->path = slice_skip(before_query, authority.len);
    split_authority(authority, url);
    return true;
}

bool url_is_https(const Url *url) {
    return slice_equal_caseless(url->scheme, SLICE("https"));
}

Slice url_hostname(const Url *url) {
    Slice host = url->host;
    bool bracketed = slice_starts_with(host, SLICE("[")) && slice_ends_with(host, SLICE("]"));
    return bracketed ? (Slice){host.data + 1, host.len - 2} : host;
}

bool url_host_is_address(const Url *url) {
    Slice name = url_hostname(url);
    bool bracketed = name.len != url->host.len;
    if (bracketed)
        name = slice_take(name, slice_find(name, SLICE("%25"))); // a zone may follow
    char text[INET6_ADDRSTRLEN] = {0};
    if (!name.len || name.len >= sizeof text || memchr(name.data, '\0', name.len))
        return false;
    memcpy(text, name.data, name.len);
    struct in6_addr address;
    return inet_pton(bracketed ? AF_INET6 : AF_INET, text, &address) == 1;
}

uint16_t url_port(const Url *url) {
    if (!url->port.len)
        return url_is_https(url) ? HTTPS_PORT : HTTP_PORT;
    uint64_t port = 0;
    return slice_to_unsigned(url->port, UINT16_MAX, &port) ? (uint16_t)port : 0;
}
