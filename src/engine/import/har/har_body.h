// The `postData` of a HAR request.
#pragma once

#include "import/import_plan.h"

// The step has its headers already.
void har_body_read(ImportPlan *plan, ImportStep *step, Value request);
