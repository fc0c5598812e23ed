// The credentials that headers carry.
#pragma once

#include "base/fields.h"
#include "value/value.h"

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

// Those of one header that must also be hidden wherever else they appear, as a list of strings: a
// token without its scheme, a Basic password, each cookie's value. Empty for any other header.
Value credential_list(Field header, Arena *arena);

// Takes the next credential, which may be empty, off the front of a header's value.
Slice credential_next(CredentialLayout layout, Slice *rest);
