// A Postman collection, 2.0 or 2.1, as a plan: a task for each request, in the collection's order.
#pragma once

#include "import/core/import_plan.h"

ImportReader postman_import_read;
// An environment or the globals, which become an env file.
bool postman_import_is_environment(Value root);
