// The `env` values of an imported plan that vero would refuse in a URL, such as an empty id.
#pragma once

#include "import/import_plan.h"

// Makes each that the step's URL or query has a missing value, so that the plan still loads.
void import_url_values_check(ImportPlan *plan, const ImportStep *step);
