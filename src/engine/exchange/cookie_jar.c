#include "exchange/cookie_jar.h"

#include "base/vector.h"
#include "exchange/set_cookie.h"
#include "exchange/url.h"

typedef struct {
    Slice name, value, domain, path;
    char *text; // holds those four
    bool host_only, secure;
    Nanos expiry;    // on clock_wall()
    uint64_t serial; // rises with each cookie that is set
} Cookie;

struct CookieJar {
    VECTOR(Cookie) cookies; // in the order they are sent: longer paths first, then older first
    size_t bytes;
    uint64_t serial;
};

CookieJar *cookie_jar_new(void) {
    return MEMORY_NEW(CookieJar);
}

void cookie_jar_free(CookieJar *jar) {
    if (!jar)
        return;
    for (size_t i = 0; i < jar->cookies.count; i++)
        free(jar->cookies.items[i].text);
    VECTOR_FREE(&jar->cookies);
    free(jar);
}

static bool is_in_domain(const Url *url, Slice domain) {
    Slice host = url_hostname(url);
    if (host.len <= domain.len)
        return slice_equal_caseless(host, domain);
    size_t start = host.len - domain.len;
    // A domain of one label, such as "com", is nobody's to share.
    return host.data[start - 1] == '.' && slice_equal_caseless(slice_skip(host, start), domain) &&
           slice_contains(slice_take(domain, domain.len - 1), SLICE(".")) &&
           !url_host_is_address(url);
}

static bool is_in_path(const Url *url, Slice path) {
    Slice asked = url->path.len ? url->path : SLICE("/");
    return slice_starts_with(asked, path) &&
           (asked.len == path.len || slice_ends_with(path, SLICE("/")) ||
            asked.data[path.len] == '/');
}

static Slice default_path(const Url *url) {
    const char *slash = url->path.len ? memrchr(url->path.data, '/', url->path.len) : NULL;
    size_t len = slash ? (size_t)(slash - url->path.data) : 0;
    return len ? slice_take(url->path, len) : SLICE("/");
}

static Nanos seconds_after(Nanos start, int64_t seconds) {
    if (seconds <= 0)
        return 0;
    return seconds > NANOS_NEVER / SECOND ? NANOS_NEVER : clock_after(start, seconds * SECOND);
}

static Nanos expiry_of(const SetCookie *set, Nanos now) {
    if (set->has_max_age)
        return seconds_after(now, set->max_age);
    return set->has_expires ? seconds_after(0, set->expires) : NANOS_NEVER;
}

static size_t size_of(const Cookie *cookie) {
    return cookie->name.len + cookie->value.len + cookie->domain.len + cookie->path.len;
}

static void own_text(Cookie *cookie) {
    Slice *parts[] = {&cookie->name, &cookie->value, &cookie->domain, &cookie->path};
    char *next = cookie->text = memory_alloc(size_of(cookie));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i]->data = memcpy(next, parts[i]->data, parts[i]->len);
        next += parts[i]->len;
    }
}

CookieJar *cookie_jar_copy(const CookieJar *jar) {
    CookieJar *copy = cookie_jar_new();
    *copy = (CookieJar){.bytes = jar->bytes, .serial = jar->serial};
    for (size_t i = 0; i < jar->cookies.count; i++) {
        Cookie cookie = jar->cookies.items[i];
        own_text(&cookie);
        VECTOR_PUSH(&copy->cookies, cookie);
    }
    return copy;
}

static void remove_at(CookieJar *jar, size_t index) {
    Cookie *cookie = &jar->cookies.items[index];
    jar->bytes -= size_of(cookie);
    free(cookie->text);
    memmove(cookie, cookie + 1, (--jar->cookies.count - index) * sizeof *cookie);
}

static void insert_at(CookieJar *jar, size_t index, Cookie cookie) {
    own_text(&cookie);
    cookie.serial = jar->serial++;
    jar->bytes += size_of(&cookie);
    VECTOR_PUSH(&jar->cookies, cookie);
    Cookie *place = &jar->cookies.items[index];
    memmove(place + 1, place, (jar->cookies.count - 1 - index) * sizeof *place);
    *place = cookie;
}

// An expired cookie, or else the one that was set longest ago.
static size_t least_wanted(const CookieJar *jar, Nanos now) {
    size_t oldest = 0;
    for (size_t i = 0; i < jar->cookies.count; i++) {
        if (jar->cookies.items[i].expiry <= now)
            return i;
        if (jar->cookies.items[i].serial < jar->cookies.items[oldest].serial)
            oldest = i;
    }
    return oldest;
}

static bool replaces(const Cookie *cookie, const Cookie *held) {
    return slice_equal(cookie->name, held->name) && slice_equal(cookie->path, held->path) &&
           slice_equal_caseless(cookie->domain, held->domain);
}

static void put(CookieJar *jar, Cookie cookie, Nanos now) {
    size_t index = 0;
    for (; index < jar->cookies.count; index++) {
        const Cookie *held = &jar->cookies.items[index];
        if (held->path.len < cookie.path.len)
            break;
        if (replaces(&cookie, held)) {
            remove_at(jar, index);
            break;
        }
    }
    if (cookie.expiry > now)
        insert_at(jar, index, cookie);
    while (jar->cookies.count &&
           (jar->cookies.count > COOKIE_JAR_MAX_COOKIES || jar->bytes > COOKIE_JAR_MAX_BYTES))
        remove_at(jar, least_wanted(jar, now));
}

static void store_one(CookieJar *jar, Slice header, const Url *url) {
    SetCookie set;
    if (!set_cookie_parse(header, &set) || (set.domain.len && !is_in_domain(url, set.domain)))
        return;
    Nanos now = clock_wall();
    Cookie cookie = {
        .name = set.name,
        .value = set.value,
        .domain = set.domain.len ? set.domain : url_hostname(url),
        .path = set.path.len ? set.path : default_path(url),
        .host_only = !set.domain.len,
        .secure = set.secure,
        .expiry = expiry_of(&set, now),
    };
    put(jar, cookie, now);
}

void cookie_jar_store(CookieJar *jar, const Exchange *exchange) {
    Url url;
    if (!url_split(exchange->request.url, &url))
        return;
    Fields headers = exchange->response.headers;
    for (size_t i = 0; i < headers.count; i++) {
        if (slice_is_caseless(headers.items[i].name, "Set-Cookie"))
            store_one(jar, headers.items[i].value, &url);
    }
}

static bool goes_to(const Cookie *cookie, const Url *url) {
    bool host_fits = cookie->host_only ? slice_equal_caseless(url_hostname(url), cookie->domain)
                                       : is_in_domain(url, cookie->domain);
    return host_fits && is_in_path(url, cookie->path) && (!cookie->secure || url_is_https(url));
}

void cookie_jar_write_header(const CookieJar *jar, Slice url, Buffer *out) {
    Url parts;
    if (!jar->cookies.count || !url_split(url, &parts))
        return;
    Nanos now = clock_wall();
    const char *separator = "";
    for (size_t i = 0; i < jar->cookies.count; i++) {
        const Cookie *cookie = &jar->cookies.items[i];
        if (cookie->expiry <= now || !goes_to(cookie, &parts))
            continue;
        buffer_append_text(out, separator);
        buffer_append(out, cookie->name);
        buffer_append_byte(out, '=');
        buffer_append(out, cookie->value);
        separator = "; ";
    }
}
