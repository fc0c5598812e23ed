// Finds credentials in the text of an import. It looks further than a run's scrubber, into code
// and at the starts of well-known tokens, because a plan goes into version control.
#pragma once

#include "secrets/mask.h"
#include "secrets/secret_name.h"

// Masks the values of secret names in a query, JSON, XML or code, what follows "Bearer ", and
// tokens that start as well-known ones do.
// In code a comma, as between a function's arguments, may also stand between name and value.
void credential_search_find(Slice text, bool is_code, Masks *masks);

// The name that stands before a value at this offset; empty where it is no credential's.
Slice credential_search_name_before(Slice text, size_t offset);
