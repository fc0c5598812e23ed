#include "kinds/http/url.h"

#include "base/buffer.h"
#include "base/encoding.h"
#include "base/ip_address.h"
#include "base/text.h"
#include "kinds/http/auth.h"

#include <idn2.h>
#include <uriparser/Uri.h>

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
    return slice_is_caseless(url->scheme, "https") || slice_is(url->scheme, "wss");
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

Slice url_host_header(const Url *url, Arena *arena) {
    if (url_port(url) == (url_is_https(url) ? HTTPS_PORT : HTTP_PORT))
        return url->host;
    return arena_format(arena, "%.*s:%u", SLICE_ARG(url->host), url_port(url));
}

Slice url_request_target(const Url *url, Arena *arena) {
    return arena_format(arena, "%s%.*s%s%.*s", url->path.len ? "" : "/", SLICE_ARG(url->path),
                        url->query.data ? "?" : "", SLICE_ARG(url->query));
}

// liburiparser refuses much that servers write, such as a space or a stray %. So it gets each
// segment percent-encoded, and its result is decoded once.
static bool parse_encoded(Slice text, Arena *arena, UriUriA *uri) {
    enum { LONGEST = 32 << 10 }; // it recurses on each character
    Slice scheme = scheme_of(text);
    Buffer encoded = {0};
    buffer_append(&encoded, slice_take(text, scheme.len ? scheme.len + 1 : 0));
    for (Slice rest = slice_skip(text, encoded.len); rest.len;) {
        encoding_write_percent(&encoded, slice_split(&rest, '/'), SPACE_AS_PERCENT);
        buffer_append_text(&encoded, rest.data ? "/" : "");
    }
    text = buffer_finish(&encoded, arena);
    return text.len <= LONGEST && uriParseSingleUriA(uri, text.data, NULL) == URI_SUCCESS;
}

Slice url_resolve(Slice base, Slice reference, Arena *arena) {
    Slice query = base, location = slice_split(&query, '?');
    Slice path = slice_take(reference, slice_find(reference, SLICE("#")));
    path = slice_take(path, slice_find(path, SLICE("?")));
    UriUriA from = {0}, relative = {0}, resolved = {0};
    int length = 0;
    if (parse_encoded(location, arena, &from) && parse_encoded(path, arena, &relative) &&
        uriAddBaseUriA(&resolved, &relative, &from) == URI_SUCCESS &&
        uriToStringCharsRequiredA(&resolved, &length) == URI_SUCCESS) {
        char *encoded = arena_alloc(arena, (size_t)length + 1);
        uriToStringA(encoded, &resolved, length + 1, NULL);
        // It writes a path that starts with // as /.//, which a server need not take for the same.
        char *dot = path.len ? strstr(encoded, "/.//") : NULL;
        if (dot)
            memmove(dot, dot + 2, strlen(dot + 1));
        Buffer url = {0};
        encoding_read_percent(&url, slice_of(encoded), SPACE_AS_PERCENT);
        if (!path.len && slice_at(reference, 0) != '?')
            buffer_append(&url, slice_skip(base, location.len));
        buffer_append(&url, slice_skip(reference, path.len));
        reference = buffer_finish(&url, arena);
    }
    uriFreeUriMembersA(&resolved);
    uriFreeUriMembersA(&relative);
    uriFreeUriMembersA(&from);
    return reference;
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

Slice form_encode(Fields fields, Arena *arena) {
    Fields sorted = fields_sorted(fields, FIELDS_BY_BYTES, arena);
    Buffer text = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        if (i)
            buffer_append_byte(&text, '&');
        encoding_write_percent(&text, sorted.items[i].name, SPACE_AS_PLUS);
        buffer_append_byte(&text, '=');
        encoding_write_percent(&text, sorted.items[i].value, SPACE_AS_PLUS);
    }
    return buffer_finish(&text, arena);
}

Fields form_decode(Slice text, Fields added, Arena *arena) {
    size_t most = added.count + 1;
    for (size_t i = 0; i < text.len; i++)
        most += text.data[i] == '&';
    Field *items = arena_alloc(arena, most * sizeof *items);
    size_t count = 0;
    while (text.len) {
        Slice pair = slice_split(&text, '&');
        if (!pair.len)
            continue;
        Slice name = slice_split(&pair, '=');
        items[count++] = (Field){encoding_decode_percent(name, SPACE_AS_PLUS, arena),
                                 encoding_decode_percent(pair, SPACE_AS_PLUS, arena)};
    }
    for (size_t i = 0; i < added.count; i++)
        items[count++] = added.items[i];
    return (Fields){items, count};
}

static bool must_be_escaped(char c) {
    return (unsigned char)c <= ' ' || (unsigned char)c >= 0x7f;
}

static bool is_plain(Slice text) {
    for (size_t i = 0; i < text.len; i++) {
        if (must_be_escaped(text.data[i]))
            return false;
    }
    return true;
}

static Slice escape(Slice text, Arena *arena) {
    if (is_plain(text))
        return text;
    Buffer escaped = {0};
    for (size_t i = 0; i < text.len; i++) {
        if (must_be_escaped(text.data[i]))
            encoding_write_percent(&escaped, (Slice){&text.data[i], 1}, SPACE_AS_PERCENT);
        else
            buffer_append_byte(&escaped, text.data[i]);
    }
    return buffer_finish(&escaped, arena);
}

// Empty where the name has no ASCII form.
static Slice ascii_host(Slice host, Arena *arena) {
    if (is_plain(host))
        return host;
    char *converted = NULL;
    if (memchr(host.data, '\0', host.len) ||
        idn2_to_ascii_8z(arena_copy(arena, host).data, &converted,
                         IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK)
        return SLICE("");
    Slice ascii = arena_copy(arena, slice_of(converted));
    idn2_free(converted);
    return ascii;
}

static bool has_valid_host(const Url *url) {
    if (slice_starts_with(url->host, SLICE("[")))
        return url_host_is_address(url);
    for (size_t i = 0; i < url->host.len; i++) {
        if (!ascii_is_alnum(url->host.data[i]) && !ascii_is_one_of(url->host.data[i], "-._"))
            return false;
    }
    return url->host.len > 0;
}

static bool refuse(Slice text, const char *fault, Arena *arena, Error *error) {
    // In a URL that does not parse, a password could be anywhere before the last @.
    const char *at = text.len ? memrchr(text.data, '@', text.len) : NULL;
    Buffer shown = {0};
    buffer_append_text(&shown, at ? "…" : "");
    text_write_visible(&shown, at ? slice_skip(text, (size_t)(at - text.data)) : text);
    return error_set(error, arena, "url \"%s\" %s", buffer_finish(&shown, arena).data, fault);
}

bool target_parse(Slice text, Fields query, Arena *arena, Url *url, Error *error) {
    if (!url_split(text, url) || !url->host.len ||
        !(slice_is_caseless(url->scheme, "http") || slice_is_caseless(url->scheme, "https")))
        return refuse(text,
                      slice_starts_with(text, SLICE("ws:")) ||
                              slice_starts_with(text, SLICE("wss:"))
                          ? "must be http or https with a host; a websocket step opens a WebSocket"
                          : "must be http or https with a host",
                      arena, error);
    url->scheme = url_is_https(url) ? SLICE("https") : SLICE("http");
    url->host = ascii_host(url->host, arena);
    if (!has_valid_host(url))
        return refuse(text, "has a host that is neither a name nor an address", arena, error);
    if (!url_port(url))
        return refuse(text, "has a port that is not a number from 1 to 65535", arena, error);
    url->path = escape(url->path, arena);
    url->query = query.count ? form_encode(form_decode(url->query, query, arena), arena)
                             : escape(url->query, arena);
    return true;
}

bool target_from_websocket(Slice *text, Arena *arena, Error *error) {
    Url url;
    if (!url_split(*text, &url) || !url.host.len ||
        !slice_is_among_caseless(url.scheme, "ws wss http https"))
        return refuse(*text, "must be ws or wss with a host", arena, error);
    if (ascii_lower(text->data[0]) == 'w')
        *text = arena_format(arena, "http%.*s", SLICE_ARG(slice_skip(*text, strlen("ws"))));
    return true;
}

Slice target_authorization(const Url *url, Arena *arena) {
    if (!url->userinfo.len)
        return (Slice){0};
    Buffer credentials = {0};
    encoding_read_percent(&credentials, url->userinfo, SPACE_AS_PERCENT);
    if (!slice_contains(url->userinfo, SLICE(":")))
        buffer_append_byte(&credentials, ':');
    return auth_basic_header(buffer_finish(&credentials, arena), arena);
}

Slice target_origin(Slice text, Arena *arena) {
    Url url;
    if (slice_starts_with_caseless(text, SLICE("ws")))
        target_from_websocket(&text, arena, &(Error){0});
    if (!target_parse(text, (Fields){0}, arena, &url, &(Error){0}))
        return SLICE("");
    Url origin = {.scheme = url.scheme, .host = text_lower(url.host, arena)};
    if (url_port(&url) != url_port(&origin))
        origin.port = arena_format(arena, "%u", url_port(&url));
    return url_join(&origin, arena);
}
