// An OpenAPI document, 3.0 or 3.1, as a plan with a task for each operation.
#pragma once

#include "import/import.h"

ImportReader openapi_import_read;
