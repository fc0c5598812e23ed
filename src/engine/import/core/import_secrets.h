// Takes every credential out of an imported plan, and puts a secretRef in its place.
#pragma once

#include "import/core/import_plan.h"
#include "secrets/scrubber.h"

// First those that their place gives away, and then the same values wherever else they stand,
// along with those that `known` knows. That may be NULL.
void import_secrets_hide(ImportPlan *plan, Scrubber *known);
