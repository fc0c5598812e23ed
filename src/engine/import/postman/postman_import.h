// A Postman collection, 2.0 or 2.1, as a plan: a task for each request, in the collection's order.
#pragma once

#include "import/import.h"

ImportReader postman_import_read;
