#include "exchange/set_cookie.h"

#include <time.h>

// A longer Max-Age, over 30,000 years, counts as this one.
#define LONGEST_MAX_AGE ((int64_t)1 << 40)

enum { UNSET = -1 };

typedef struct {
    int year, month, day, hour, minute, second;
} Date;

static size_t count_digits(Slice text) {
    size_t count = 0;
    while (count < text.len && text.data[count] >= '0' && text.data[count] <= '9')
        count++;
    return count;
}

// Reads the digits that start the text, if there are `fewest` to `most` of them.
static bool take_number(Slice *text, size_t fewest, size_t most, int *number) {
    size_t count = count_digits(*text);
    uint64_t digits = 0;
    if (count < fewest || count > most ||
        !slice_to_unsigned(slice_take(*text, count), INT32_MAX, &digits))
        return false;
    *number = (int)digits;
    *text = slice_skip(*text, count);
    return true;
}

static bool take_colon(Slice *text) {
    bool found = slice_starts_with(*text, SLICE(":"));
    *text = slice_skip(*text, 1);
    return found;
}

static bool read_time(Slice token, Date *date) {
    Date read = *date;
    if (!take_number(&token, 1, 2, &read.hour) || !take_colon(&token) ||
        !take_number(&token, 1, 2, &read.minute) || !take_colon(&token) ||
        !take_number(&token, 1, 2, &read.second))
        return false;
    *date = read;
    return true;
}

static bool read_month(Slice token, int *month) {
    static const char *const names[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                        "jul", "aug", "sep", "oct", "nov", "dec"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (slice_equal_caseless(slice_take(token, 3), slice_of(names[i]))) {
            *month = (int)i;
            return true;
        }
    }
    return false;
}

// A token is the first part of a date that it fits and that is still missing.
static void read_date_token(Slice token, Date *date) {
    bool is_read = (date->hour == UNSET && read_time(token, date)) ||
                   (date->day == UNSET && take_number(&token, 1, 2, &date->day)) ||
                   (date->month == UNSET && read_month(token, &date->month));
    if (!is_read && date->year == UNSET)
        take_number(&token, 2, 4, &date->year);
}

static bool is_date_delimiter(char c) {
    return c == '\t' || (c >= ' ' && c <= '/') || (c >= ';' && c <= '@') ||
           (c >= '[' && c <= '`') || (c >= '{' && c <= '~');
}

// RFC 6265, 5.1.1, which takes the many forms that servers write.
static bool read_date(Slice text, int64_t *seconds) {
    Date date = {UNSET, UNSET, UNSET, UNSET, UNSET, UNSET};
    while (text.len) {
        size_t len = 0;
        while (len < text.len && !is_date_delimiter(text.data[len]))
            len++;
        read_date_token(slice_take(text, len), &date);
        text = slice_skip(text, len + 1);
    }
    if (date.year != UNSET && date.year < 100)
        date.year += date.year >= 70 ? 1900 : 2000;
    if (date.year < 1601 || date.month == UNSET || date.day < 1 || date.hour == UNSET ||
        date.hour > 23 || date.minute > 59 || date.second > 59)
        return false;
    struct tm parts = {.tm_year = date.year - 1900,
                       .tm_mon = date.month,
                       .tm_mday = date.day,
                       .tm_hour = date.hour,
                       .tm_min = date.minute,
                       .tm_sec = date.second};
    time_t instant = timegm(&parts);
    if (parts.tm_mday != date.day) // timegm turns 31 February into a day of March
        return false;
    *seconds = instant;
    return true;
}

static bool read_max_age(Slice text, int64_t *seconds) {
    bool negative = slice_starts_with(text, SLICE("-"));
    Slice digits = slice_skip(text, negative);
    if (!digits.len || count_digits(digits) != digits.len)
        return false;
    uint64_t size = 0;
    if (!slice_to_unsigned(digits, LONGEST_MAX_AGE, &size))
        size = LONGEST_MAX_AGE;
    *seconds = negative ? -(int64_t)size : (int64_t)size;
    return true;
}

static void read_attribute(Slice name, Slice value, SetCookie *cookie) {
    if (slice_equal_caseless(name, SLICE("Expires")))
        cookie->has_expires |= read_date(value, &cookie->expires);
    else if (slice_equal_caseless(name, SLICE("Max-Age")))
        cookie->has_max_age |= read_max_age(value, &cookie->max_age);
    else if (slice_equal_caseless(name, SLICE("Domain")) && value.len)
        cookie->domain = slice_skip(value, slice_starts_with(value, SLICE(".")));
    else if (slice_equal_caseless(name, SLICE("Path")))
        cookie->path = slice_starts_with(value, SLICE("/")) ? value : (Slice){0};
    else if (slice_equal_caseless(name, SLICE("Secure")))
        cookie->secure = true;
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
