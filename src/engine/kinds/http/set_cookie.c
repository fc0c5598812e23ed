#include "kinds/http/set_cookie.h"

#include "base/instant.h"

// A longer Max-Age, over 30,000 years, counts as this one.
#define LONGEST_MAX_AGE ((int64_t)1 << 40)

static bool read_max_age(Slice text, int64_t *seconds) {
    bool negative = slice_starts_with(text, SLICE("-"));
    Slice digits = slice_skip(text, negative);
    for (size_t i = 0; i < digits.len; i++) {
        if (!ascii_is_digit(digits.data[i]))
            return false;
    }
    uint64_t size = 0;
    if (!slice_to_unsigned(digits, LONGEST_MAX_AGE, &size))
        size = LONGEST_MAX_AGE;
    *seconds = negative ? -(int64_t)size : (int64_t)size;
    return digits.len > 0;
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
