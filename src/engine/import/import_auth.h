// The Authorization of an imported request.
#pragma once

#include "import/import_plan.h"

// Moves a URL's user and password into `auth`, unless that or a header is set. Returns the rest.
Slice import_auth_from_url(ImportPlan *plan, Slice url, const ImportFields *headers,
                           ImportAuth *auth);
// A header wins over `auth`, and a Bearer or Basic one becomes it. An `auth` that would not load
// becomes a TODO.
void import_auth_settle(ImportPlan *plan, ImportFields *headers, ImportAuth *auth,
                        ImportNotes *notes);
// Of "user:password".
ImportAuth import_auth_basic(Slice pair);
