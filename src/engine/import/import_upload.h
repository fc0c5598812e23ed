// The files and multipart bodies of an imported step.
#pragma once

#include "import/import_plan.h"

// Puts a missing value in the place of a multipart file, so that the request is not sent without
// it.
void import_upload_require(ImportPlan *plan, ImportStep *step, Slice field);

// Each file that cannot be read from the working directory becomes a missing value, with the line
// to put back. A part whose name a plan cannot have becomes a TODO.
void import_upload_settle(ImportPlan *plan, ImportStep *step);
