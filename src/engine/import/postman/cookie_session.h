// Postman has one cookie jar for a whole run, and vero one for each task.
#pragma once

#include "import/import_plan.h"

// Whether any request of a collection or a folder has auth, or a credential in a header.
bool cookie_session_has_rival(Value item, Arena *arena);
// Whether later requests seem to need this one's cookies: its script looks at cookies, or it is a
// POST to a path such as /login, and nothing else could keep the caller logged in.
bool cookie_session_starts(Value item, const ImportStep *step, bool has_rival, Arena *arena);
