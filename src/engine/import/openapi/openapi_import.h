// An OpenAPI document, 3.0 or 3.1, as a plan with a task for each operation.
#pragma once

#include "import/core/import_plan.h"
#include "import/openapi/step_builder.h"

ImportReader openapi_import_read;
