// Which headers hold credentials.
#pragma once

#include "base/slice.h"

// How a header's value holds its credentials.
typedef enum {
    CREDENTIAL_NONE,
    CREDENTIAL_WHOLE,
    CREDENTIAL_AFTER_SCHEME,
    CREDENTIAL_COOKIES,
    CREDENTIAL_SET_COOKIE, // the one layout of a response's header
} CredentialLayout;

CredentialLayout credential_layout(Slice header_name);

// Authorization, Proxy-Authorization, Cookie, or a header for a key, such as X-Api-Key.
bool credential_is_header(Slice name);
