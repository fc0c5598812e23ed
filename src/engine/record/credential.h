// The credentials that a request carries in its headers.
#pragma once

#include "exchange/credential_layout.h"
#include "exchange/exchange.h"
#include "value/value.h"

// Those of one header that must also be hidden wherever else they appear, as a list of strings: a
// token without its scheme, a Basic password, each cookie's value. Empty for any other header.
Value credential_list(Field header, Arena *arena);

// Takes the next credential, which may be empty, off the front of a header's value.
Slice credential_next(CredentialLayout layout, Slice *rest);
