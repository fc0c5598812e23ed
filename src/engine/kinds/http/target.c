#include "kinds/http/target.h"

#include "base/encoding.h"
#include "base/text.h"
#include "kinds/http/auth.h"
#include "kinds/http/form.h"

#include <idn2.h>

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
        !(url_is_https(url) || slice_is_caseless(url->scheme, "http")))
        return refuse(text, "must be http or https with a host", arena, error);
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
    if (!target_parse(text, (Fields){0}, arena, &url, &(Error){0}))
        return SLICE("");
    Url origin = {.scheme = url.scheme, .host = text_lower(url.host, arena)};
    if (url_port(&url) != url_port(&origin))
        origin.port = arena_format(arena, "%u", url_port(&url));
    return url_join(&origin, arena);
}
