// Tells credentials by their names. It knows more names than a run's scrubber, because a plan
// goes into version control.
#pragma once

#include "secrets/mask.h"

// Of a header, a field, a key or a variable: "X-Auth-Token", "api_key", "newPassword".
bool credential_name_is(Slice name);
// Whether a JSON number under such a name may be a credential, and not a flag or a count.
bool credential_name_fits_number(Slice number);

// Masks the values of such names in a query, JSON, XML or code, what follows "Bearer ", and
// tokens that start as well-known ones do.
// In code a comma, as between a function's arguments, may also stand between name and value.
void credential_name_find(Slice text, bool is_code, Masks *masks);

// The name that stands before a value at this offset; empty where it is no credential's.
Slice credential_name_before(Slice text, size_t offset);
