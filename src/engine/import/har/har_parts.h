// A multipart body that a browser recorded as text.
#pragma once

#include "import/import_plan.h"

// Browsers leave the bytes of files out, so the text cannot be sent as it is. Where its files are
// empty, this makes the step's body a `multipart` whose files go by their names.
void har_parts_split(ImportPlan *plan, ImportStep *step);

// A recorded file, which is looked for in the working directory only, whatever its name says.
ImportUpload har_parts_upload(Slice field, Slice filename, Slice content_type);
