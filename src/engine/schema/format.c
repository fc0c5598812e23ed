#include "schema/format.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/ip_address.h"
#include "value/number.h"

#include <ctype.h>

static inline bool is_word_or(char c, const char *marks) {
    return ascii_is_alnum(c) || ascii_is_one_of(c, marks);
}

static bool is_made_of(Slice text, const char *marks) {
    for (size_t i = 0; i < text.len; i++)
        if (!is_word_or(text.data[i], marks))
            return false;
    return true;
}

// In the shape, f stands for a hex digit.
static inline __attribute__((always_inline)) bool has_shape(Slice text, Slice shape) {
    if (text.len != shape.len)
        return false;
    // No branch depends on the text, since digits and letters follow no pattern in a UUID.
    bool fits = true;
#pragma GCC unroll 36
    for (size_t i = 0; i < shape.len; i++) {
        char c = text.data[i], wanted = shape.data[i];
        fits &= wanted == 'f' ? isxdigit((unsigned char)c) != 0 : c == wanted;
    }
    return fits;
}

static bool is_uuid(Slice text) {
    return has_shape(text, SLICE("ffffffff-ffff-ffff-ffff-ffffffffffff"));
}

// Takes off the two marks, if the text lies between them.
static bool unwrap(Slice *text, char open, char close) {
    if (text->len < 2 || text->data[0] != open || text->data[text->len - 1] != close)
        return false;
    *text = (Slice){text->data + 1, text->len - 2};
    return true;
}

static bool is_mailbox_name(Slice name) {
    if (unwrap(&name, '"', '"')) {
        bool escaped = false;
        for (size_t i = 0; i < name.len; i++) {
            unsigned char c = (unsigned char)name.data[i];
            if (c < ' ' || c > '~' || (c == '"' && !escaped))
                return false;
            escaped = c == '\\' && !escaped;
        }
        return !escaped;
    }
    while (name.data) {
        Slice atom = slice_split(&name, '.');
        if (!atom.len || !is_made_of(atom, "!#$%&'*+-/=?^_`{|}~"))
            return false;
    }
    return true;
}

static bool is_mail_domain(Slice domain) {
    if (unwrap(&domain, '[', ']'))
        return slice_starts_with_caseless(domain, SLICE("IPv6:"))
                   ? ip_address_is_v6(slice_skip(domain, 5))
                   : ip_address_is_v4(domain);
    while (domain.data) {
        Slice label = slice_split(&domain, '.');
        if (!label.len || !is_made_of(label, "-") || label.data[0] == '-' ||
            label.data[label.len - 1] == '-')
            return false;
    }
    return true;
}

// RFC 5321's Mailbox.
static bool is_email(Slice text) {
    const char *at = text.len ? memrchr(text.data, '@', text.len) : NULL;
    if (!at)
        return false;
    size_t name_length = (size_t)(at - text.data);
    return is_mailbox_name(slice_take(text, name_length)) &&
           is_mail_domain(slice_skip(text, name_length + 1));
}

#define URI_MARKS "-._~!$&'()*+,;="

static bool is_uri_part(Slice text, const char *marks) {
    for (size_t i = 0; i < text.len; i++)
        if (!is_word_or(text.data[i], marks) &&
            !has_shape(slice_take(slice_skip(text, i), 3), SLICE("%ff")))
            return false;
    return true;
}

static bool is_uri_host(Slice host) {
    if (!unwrap(&host, '[', ']'))
        return is_uri_part(host, URI_MARKS);
    return ip_address_is_v6(host);
}

static bool is_uri_authority(Slice authority) {
    if (slice_contains(authority, SLICE("@")) &&
        !is_uri_part(slice_split(&authority, '@'), URI_MARKS ":"))
        return false;
    size_t port = authority.len;
    while (port && ascii_is_digit(authority.data[port - 1]))
        port--;
    bool has_port = port && authority.data[port - 1] == ':';
    return is_uri_host(has_port ? slice_take(authority, port - 1) : authority);
}

// RFC 3986's URI. liburiparser recurses on each character, so a server's text is kept from it.
static bool is_uri(Slice text) {
    if (!text.len || !ascii_is_letter(text.data[0]) ||
        !is_made_of(slice_split(&text, ':'), "+-.") || !text.data)
        return false;
    Slice query = slice_split(&text, '#');
    Slice path = slice_split(&query, '?');
    if (slice_starts_with(path, SLICE("//"))) {
        path = slice_skip(path, 2);
        if (!is_uri_authority(slice_split(&path, '/')))
            return false;
    }
    return is_uri_part(path, "/:@" URI_MARKS) && is_uri_part(query, "/:@?" URI_MARKS) &&
           is_uri_part(text, "/:@?" URI_MARKS);
}

static bool is_int32(Slice number) {
    int64_t integer = 0;
    return number_to_int64(number, &integer) && integer >= INT32_MIN && integer <= INT32_MAX;
}

static bool is_int64(Slice number) {
    int64_t integer = 0;
    return number_to_int64(number, &integer);
}

static const Format formats[] = {
    {"date-time", VALUE_STRING, instant_is_date_time, "a date-time such as 2024-05-31T09:30:00Z"},
    {"date", VALUE_STRING, instant_is_date, "a date such as 2024-05-31"},
    {"time", VALUE_STRING, instant_is_time, "a time such as 09:30:00Z"},
    {"uuid", VALUE_STRING, is_uuid, "a UUID"},
    {"email", VALUE_STRING, is_email, "an email address"},
    {"uri", VALUE_STRING, is_uri, "a URI with a scheme"},
    {"ipv4", VALUE_STRING, ip_address_is_v4, "an IPv4 address"},
    {"ipv6", VALUE_STRING, ip_address_is_v6, "an IPv6 address"},
    {"int32", VALUE_NUMBER, is_int32, "a 32-bit integer"},
    {"int64", VALUE_NUMBER, is_int64, "a 64-bit integer"},
};

const Format *format_find(Slice name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (slice_is(name, formats[i].name))
            return &formats[i];
    return NULL;
}

const Format *format_find_alike(Slice name, Arena *arena) {
    const Slice folded = suggestion_fold(name, arena);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (slice_equal(folded, suggestion_fold(slice_of(formats[i].name), arena)))
            return &formats[i];
    return NULL;
}
