// Takes every credential out of an imported plan, and puts a secretRef in its place.
#pragma once

#include "import/core/import_plan.h"

// First those that their place gives away, and then the same values wherever else they stand.
void import_secrets_hide(ImportPlan *plan);
