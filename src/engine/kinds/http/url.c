#include "kinds/http/url.h"

#include "base/buffer.h"
#include "base/ip_address.h"

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

// Empty where the reference is relative.
static Slice scheme_of(Slice reference) {
    for (size_t i = 0; i < reference.len; i++) {
        char c = reference.data[i];
        if (c == ':')
            return slice_take(reference, i);
        bool may_follow = ascii_is_digit(c) || ascii_is_one_of(c, "+-.");
        if (!ascii_is_letter(c) && !(i > 0 && may_follow))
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
    *url = (Url){.scheme = scheme_of(text)};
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
    return slice_is_caseless(url->scheme, "https");
}

Slice url_hostname(const Url *url) {
    Slice host = url->host;
    bool bracketed = slice_starts_with(host, SLICE("[")) && slice_ends_with(host, SLICE("]"));
    return bracketed ? (Slice){host.data + 1, host.len - 2} : host;
}

bool url_host_is_address(const Url *url) {
    Slice name = url_hostname(url);
    if (name.len == url->host.len)
        return ip_address_is_v4(name);
    return ip_address_is_v6(slice_take(name, slice_find(name, SLICE("%25")))); // a zone may follow
}

uint16_t url_port(const Url *url) {
    if (!url->port.len)
        return url_is_https(url) ? HTTPS_PORT : HTTP_PORT;
    uint64_t port = 0;
    return slice_to_unsigned(url->port, UINT16_MAX, &port) ? (uint16_t)port : 0;
}

// Appends an absolute path less its "." and ".." segments.
static void write_without_dots(Buffer *out, Slice path) {
    size_t root = out->len;
    for (Slice rest = slice_skip(path, 1); path.len && rest.data;) {
        Slice segment = slice_split(&rest, '/');
        bool is_parent = slice_is(segment, "..");
        bool is_dots = is_parent || slice_is(segment, ".");
        while (is_parent && out->len > root && out->data[--out->len] != '/')
            continue;
        if (!is_dots || !rest.data)
            buffer_append_byte(out, '/');
        if (!is_dots)
            buffer_append(out, segment);
    }
}

// The reference with whatever it leaves out taken from the base.
static Slice complete(const Url *base, Slice reference, Arena *arena) {
    if (scheme_of(reference).len)
        return reference;
    Buffer text = {0};
    if (slice_starts_with(reference, SLICE("//"))) {
        buffer_format(&text, "%.*s:", SLICE_ARG(base->scheme));
    } else {
        Url kept = *base;
        if (reference.len && reference.data[0] != '#')
            kept.query = (Slice){0};
        if (slice_starts_with(reference, SLICE("/"))) {
            kept.path.len = 0;
        } else if (reference.len && reference.data[0] != '#' && reference.data[0] != '?') {
            kept.path = base->path.len ? base->path : SLICE("/");
            while (kept.path.data[kept.path.len - 1] != '/')
                kept.path.len--;
        }
        buffer_append(&text, url_join(&kept, arena));
    }
    buffer_append(&text, reference);
    return buffer_finish(&text, arena);
}

Slice url_resolve(const Url *base, Slice reference, Arena *arena) {
    Slice text = complete(base, reference, arena);
    Url url;
    if (!url_split(text, &url))
        return text;
    size_t path_start = (size_t)(url.path.data - text.data);
    Buffer resolved = {0};
    buffer_append(&resolved, slice_take(text, path_start));
    write_without_dots(&resolved, url.path);
    buffer_append(&resolved, slice_skip(text, path_start + url.path.len));
    return buffer_finish(&resolved, arena);
}

Slice url_join(const Url *url, Arena *arena) {
    const Slice parts[] = {
        url->scheme,
        SLICE("://"),
        url->host,
        slice_of(url->port.len ? ":" : ""),
        url->port,
        url->path,
        slice_of(url->query.data ? "?" : ""),
        url->query,
    };
    size_t len = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        len += parts[i].len;
    char *text = arena_alloc(arena, len + 1);
    char *end = text;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        end = parts[i].len ? mempcpy(end, parts[i].data, parts[i].len) : end;
    *end = '\0';
    return (Slice){text, len};
}
