// Postman has one cookie jar for a whole run, and vero one for each task.
#pragma once

#include "import/import_plan.h"

// Whether later requests seem to need this one's cookies: its script looks at cookies, or it is a
// POST to a path such as /login from whose response no variable is set.
bool cookie_session_starts(Value item, const ImportStep *step, Arena *arena);
