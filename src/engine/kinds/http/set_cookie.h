// One Set-Cookie header, read by RFC 6265, 5.2.
#pragma once

#include "base/slice.h"

// The slices borrow from the header. An attribute that is missing or unusable has NULL `data`.
typedef struct {
    Slice name, value;
    Slice domain; // without a leading dot
    Slice path, same_site;
    bool secure, http_only;
    bool has_max_age, has_expires;
    int64_t max_age; // in seconds
    int64_t expires; // in seconds since the Unix epoch
} SetCookie;

// False where the header sets no cookie: it has no name, no =, or a control character.
bool set_cookie_parse(Slice header, SetCookie *cookie);
