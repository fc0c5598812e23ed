#include "kinds/http/cookie_jar.h"

#include "base/clock.h"
#include "base/ip_address.h"
#include "base/text.h"
#include "base/vector.h"
#include "kinds/http/url.h"

#include <libpsl.h>
#include <stdatomic.h>

// A longer Max-Age, over 30,000 years, counts as this one.
#define LONGEST_MAX_AGE ((int64_t)1 << 40)

static bool read_max_age(Slice text, int64_t *seconds) {
    const bool negative = slice_consume_one_of(&text, "-");
    const Slice digits = slice_consume_digits(&text);
    if (!digits.len || text.len)
        return false;
    uint64_t size = 0;
    if (!slice_to_unsigned(digits, LONGEST_MAX_AGE, &size))
        size = LONGEST_MAX_AGE;
    *seconds = negative ? -(int64_t)size : (int64_t)size;
    return true;
}

static void read_attribute(Slice name, Slice value, SetCookie *cookie) {
    if (slice_is_caseless(name, "Expires"))
        cookie->has_expires |= instant_parse_cookie_date(value, &cookie->expires);
    else if (slice_is_caseless(name, "Max-Age"))
        cookie->has_max_age |= read_max_age(value, &cookie->max_age);
    else if (slice_is_caseless(name, "Domain") && value.len)
        cookie->domain = slice_skip(value, slice_starts_with(value, SLICE(".")));
    else if (slice_is_caseless(name, "Path"))
        cookie->path = slice_starts_with(value, SLICE("/")) ? value : (Slice){0};
    else if (slice_is_caseless(name, "Secure"))
        cookie->secure = true;
    else if (slice_is_caseless(name, "HttpOnly"))
        cookie->http_only = true;
    else if (slice_is_caseless(name, "SameSite"))
        cookie->same_site = value;
}

static bool has_control_character(Slice text) {
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if ((c < ' ' && c != '\t') || c == 0x7f)
            return true;
    }
    return false;
}

bool set_cookie_parse(Slice header, SetCookie *cookie) {
    if (has_control_character(header))
        return false;
    Slice pair = slice_split(&header, ';');
    Slice name = slice_trim(slice_split(&pair, '='));
    if (!name.len || !pair.data)
        return false;
    *cookie = (SetCookie){.name = name, .value = slice_trim(pair)};
    while (header.len) {
        Slice attribute = slice_split(&header, ';');
        Slice attribute_name = slice_trim(slice_split(&attribute, '='));
        read_attribute(attribute_name, slice_trim(attribute), cookie);
    }
    return true;
}

// Immutable once it is on a page.
typedef struct {
    atomic_uint references;
    Slice name, value, domain, path;
    bool host_only, secure;
    Nanos expiry;    // on clock_wall()
    uint64_t serial; // rises with each cookie that is set
    uint64_t first;  // the serial of the first that had its name, domain and path
    char text[];     // holds the four slices
} Cookie;

enum { PAGE_COOKIES = 32 };

// A copy of a jar shares its pages, and a jar copies a shared page before it changes it.
typedef struct {
    atomic_uint references;
    Cookie *cookies[PAGE_COOKIES]; // NULL past the jar's count
} Page;

struct CookieJar {
    VECTOR(Page *) pages;
    size_t count, bytes;
    uint32_t dropped;
    uint64_t serial, edition;
};

CookieJar *cookie_jar_new(void) {
    return MEMORY_NEW(CookieJar);
}

static Cookie *hold_cookie(Cookie *cookie) {
    if (cookie)
        atomic_fetch_add(&cookie->references, 1);
    return cookie;
}

static void release_cookie(Cookie *cookie) {
    if (cookie && atomic_fetch_sub(&cookie->references, 1) == 1)
        free(cookie);
}

static void release_page(Page *page) {
    if (!page || atomic_fetch_sub(&page->references, 1) > 1)
        return;
    for (size_t i = 0; i < PAGE_COOKIES; i++)
        release_cookie(page->cookies[i]);
    free(page);
}

CookieJar *cookie_jar_copy(const CookieJar *jar) {
    CookieJar *copy = cookie_jar_new();
    *copy = (CookieJar){
        .count = jar->count, .bytes = jar->bytes, .serial = jar->serial, .edition = jar->edition};
    for (size_t i = 0; i < jar->pages.count; i++) {
        atomic_fetch_add(&jar->pages.items[i]->references, 1);
        VECTOR_PUSH(&copy->pages, jar->pages.items[i]);
    }
    return copy;
}

void cookie_jar_free(CookieJar *jar) {
    if (!jar)
        return;
    for (size_t i = 0; i < jar->pages.count; i++)
        release_page(jar->pages.items[i]);
    VECTOR_FREE(&jar->pages);
    free(jar);
}

uint32_t cookie_jar_take_dropped(CookieJar *jar) {
    uint32_t dropped = jar ? jar->dropped : 0;
    if (dropped)
        jar->dropped = 0;
    return dropped;
}

static Cookie *cookie_at(const CookieJar *jar, size_t index) {
    return jar->pages.items[index / PAGE_COOKIES]->cookies[index % PAGE_COOKIES];
}

// The cookie may be NULL.
static void set_at(CookieJar *jar, size_t index, Cookie *cookie) {
    if (index / PAGE_COOKIES == jar->pages.count)
        VECTOR_PUSH(&jar->pages, NULL);
    Page **page = &jar->pages.items[index / PAGE_COOKIES];
    if (!*page || atomic_load(&(*page)->references) > 1) {
        Page *own = MEMORY_NEW(Page);
        atomic_init(&own->references, 1);
        for (size_t i = 0; *page && i < PAGE_COOKIES; i++)
            own->cookies[i] = hold_cookie((*page)->cookies[i]);
        release_page(*page);
        *page = own;
    }
    Cookie *old = (*page)->cookies[index % PAGE_COOKIES];
    (*page)->cookies[index % PAGE_COOKIES] = hold_cookie(cookie);
    release_cookie(old);
}

static bool is_in_domain(const Url *url, Slice domain) {
    Slice host = url_hostname(url);
    if (host.len <= domain.len)
        return slice_equal_caseless(host, domain);
    size_t start = host.len - domain.len;

    return host.data[start - 1] == '.' && slice_equal_caseless(slice_skip(host, start), domain) &&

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

static Cookie *copy_cookie(const Cookie *model) {
    Cookie *cookie = memory_alloc(sizeof *cookie + size_of(model));
    *cookie = *model;
    Slice *parts[] = {&cookie->name, &cookie->value, &cookie->domain, &cookie->path};
    char *next = cookie->text;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i]->data = memcpy(next, parts[i]->data, parts[i]->len);
        next += parts[i]->len;
    }
    return cookie;
}

static void remove_at(CookieJar *jar, size_t index) {
    jar->bytes -= size_of(cookie_at(jar, index));
    jar->count--;
    set_at(jar, index, cookie_at(jar, jar->count));
    set_at(jar, jar->count, NULL);
}

// An expired cookie, or else the one that was set longest ago.
static size_t least_wanted(const CookieJar *jar, Nanos now) {
    size_t oldest = 0;
    for (size_t i = 0; i < jar->count; i++) {
        if (cookie_at(jar, i)->expiry <= now)
            return i;
        if (cookie_at(jar, i)->serial < cookie_at(jar, oldest)->serial)
            oldest = i;
    }
    return oldest;
}

static bool replaces(const Cookie *cookie, const Cookie *held) {
    return slice_equal(cookie->name, held->name) && slice_equal(cookie->path, held->path) &&
           slice_equal_caseless(cookie->domain, held->domain);
}

static void put(CookieJar *jar, Cookie *cookie, Nanos now) {
    cookie->first = cookie->serial = jar->serial++;
    for (size_t i = 0; i < jar->count; i++) {
        if (replaces(cookie, cookie_at(jar, i))) {
            cookie->first = cookie_at(jar, i)->first;
            remove_at(jar, i);
            break;
        }
    }
    if (cookie->expiry > now) {
        set_at(jar, jar->count++, copy_cookie(cookie));
        jar->bytes += size_of(cookie);
    }
    while (jar->count > COOKIE_JAR_MAX_COOKIES || jar->bytes > COOKIE_JAR_MAX_BYTES) {
        size_t index = least_wanted(jar, now);
        jar->dropped += cookie_at(jar, index)->expiry > now;
        remove_at(jar, index);
    }
}

void cookie_jar_refresh(CookieJar *jar, const CookieJar *renewed, uint64_t edition) {
    if (edition <= jar->edition)
        return;
    jar->edition = edition;
    Nanos now = clock_wall();
    for (size_t i = 0; i < renewed->count; i++) {
        // Other threads change its count of references, so it cannot be copied whole.
        const Cookie *from = cookie_at(renewed, i);
        put(jar,
            &(Cookie){0, from->name, from->value, from->domain, from->path, from->host_only,
                      from->secure, .expiry = from->expiry},
            now);
    }
}

// A domain such as "com" or "co.uk" is nobody's to share.
static bool is_public_suffix(Slice domain) {
    Arena scratch = {0};
    Slice name = slice_take(domain, domain.len - slice_ends_with(domain, SLICE(".")));
    bool is_public =
        psl_is_public_suffix(psl_builtin(), arena_copy(&scratch, text_lower(name, &scratch)).data);
    arena_free(&scratch);
    return is_public;
}

// Browsers and curl trust what never leaves the machine as they trust TLS.
static bool is_secure(const Url *url) {
    IpAddress address;
    return url_is_https(url) || is_in_domain(url, SLICE("localhost")) ||
           (ip_address_parse(url->host, &address) && ip_address_is_loopback(&address));
}

// The cookies that were passed over, each with its reason.
typedef struct {
    Buffer text;
    size_t count;
} Excuses;

enum { MOST_EXCUSES = 10, LONGEST_NAME_SHOWN = 100 };

static void excuse(Excuses *excuses, Slice name, const char *reason) {
    if (!reason || ++excuses->count > MOST_EXCUSES)
        return;
    buffer_append_text(&excuses->text, excuses->count > 1 ? "; " : "");
    buffer_append(&excuses->text, name.len > LONGEST_NAME_SHOWN ? SLICE("one") : name);
    buffer_append_byte(&excuses->text, ' ');
    buffer_append_text(&excuses->text, reason);
}

static void note_excuses(Excuses *excuses, Slice subject, Transcript *transcript) {
    if (excuses->count > MOST_EXCUSES)
        buffer_format(&excuses->text, "; and %zu more", excuses->count - MOST_EXCUSES);
    transcript_add_note(transcript, subject, buffer_slice(&excuses->text));
    buffer_free(&excuses->text);
}

// NULL where it is taken.
static const char *why_refused(const SetCookie *set, bool host_only, const Url *url) {
    if (set->domain.len && host_only && !slice_equal_caseless(url_hostname(url), set->domain))
        return "has a public suffix as its Domain";
    if (set->domain.len && !is_in_domain(url, set->domain))
        return "has a Domain that does not cover this host";
    bool is_bound = slice_starts_with_caseless(set->name, SLICE("__Host-"));
    if (is_bound && (!set->secure || set->domain.len || !slice_is(set->path, "/")))
        return "needs Secure, Path=/ and no Domain";
    if (!is_bound && !slice_starts_with_caseless(set->name, SLICE("__Secure-")))
        return NULL;
    if (!set->secure)
        return "needs Secure";
    return is_secure(url) ? NULL : "must be set over https";
}

static void store_one(CookieJar *jar, Slice header, const Url *url, Excuses *refused) {
    SetCookie set;
    if (!set_cookie_parse(header, &set)) {
        excuse(refused, SLICE("one"), "is not name=value, or has a control character");
        return;
    }
    bool host_only = !set.domain.len || is_public_suffix(set.domain);
    const char *reason = why_refused(&set, host_only, url);
    excuse(refused, set.name, reason);
    if (reason)
        return;
    Nanos now = clock_wall();
    Cookie cookie = {
        .name = set.name,
        .value = set.value,
        .domain = set.domain.len ? set.domain : url_hostname(url),
        .path = set.path.len ? set.path : default_path(url),
        .host_only = host_only,
        .secure = set.secure,
        .expiry = expiry_of(&set, now),
    };
    put(jar, &cookie, now);
}

void cookie_jar_store(CookieJar *jar, Transcript *transcript) {
    Url url;
    if (!url_split(transcript->target, &url))
        return;
    Fields headers = transcript_response(transcript)->fields;
    Excuses refused = {0};
    for (size_t i = 0; i < headers.count; i++) {
        if (slice_is_caseless(headers.items[i].name, "Set-Cookie"))
            store_one(jar, headers.items[i].value, &url, &refused);
    }
    note_excuses(&refused, SLICE("cookies refused"), transcript);
}

// NULL where it is sent.
static const char *why_held_back(const Cookie *cookie, const Url *url, Nanos now) {
    if (cookie->expiry <= now)
        return "has expired";
    if (!(cookie->host_only ? slice_equal_caseless(url_hostname(url), cookie->domain)
                            : is_in_domain(url, cookie->domain)))
        return "is for another host";
    if (!is_in_path(url, cookie->path))
        return "is for another path";
    return cookie->secure && !is_secure(url) ? "is Secure, and this is not https" : NULL;
}

// Longer paths first, and then older first.
static int compare_for_sending(const void *left, const void *right) {
    const Cookie *a = *(const Cookie *const *)left, *b = *(const Cookie *const *)right;
    if (a->path.len != b->path.len)
        return a->path.len > b->path.len ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

void cookie_jar_write_header(const CookieJar *jar, Transcript *transcript, Buffer *out) {
    Url parts;
    if (!jar->count || !url_split(transcript->target, &parts))
        return;
    Nanos now = clock_wall();
    const Cookie *sent[COOKIE_JAR_MAX_COOKIES];
    size_t count = 0;
    Excuses held_back = {0};
    for (size_t i = 0; i < jar->count; i++) {
        const Cookie *cookie = cookie_at(jar, i);
        const char *reason = why_held_back(cookie, &parts, now);
        excuse(&held_back, cookie->name, reason);
        if (!reason)
            sent[count++] = cookie;
    }
    note_excuses(&held_back, SLICE("cookies held back"), transcript);
    qsort((void *)sent, count, sizeof *sent, compare_for_sending);
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i ? "; " : "");
        buffer_append(out, sent[i]->name);
        buffer_append_byte(out, '=');
        buffer_append(out, sent[i]->value);
    }
}
