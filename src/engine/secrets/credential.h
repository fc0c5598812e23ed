// The credentials in a header's value.
#pragma once

#include "secrets/secret_name.h"

// Takes the next credential, which may be empty, off the front of a header's value.
Slice credential_next(CredentialLayout layout, Slice *rest);

// Authorization, Cookie, or any header of a request with a secret's name, such as X-Api-Key.
static inline bool credential_is_header(Slice name) {
    return secret_name_is(name);
}
