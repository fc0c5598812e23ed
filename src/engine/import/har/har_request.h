// A HAR entry as a step.
#pragma once

#include "import/import_plan.h"

ImportStep har_request_step(ImportPlan *plan, Value entry);
