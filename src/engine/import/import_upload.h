// The files and multipart bodies of an imported step.
#pragma once

#include "import/import_plan.h"

// Each file that cannot be read from the working directory becomes a TODO, with the line to
// put back. So does a part whose name a plan cannot have.
void import_upload_settle(ImportPlan *plan, ImportStep *step);
