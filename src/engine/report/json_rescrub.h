// Hides secrets that became known later in JSON that a report has already made. Only the fields
// that hold text from a plan or a server are touched, and the result is JSON still.
#pragma once

#include "secrets/scrubber.h"

// An entry of a HAR.
void json_rescrub_har(Scrubber *scrubber, Buffer *out, Slice json);
// The `steps` of a task in the JSON report.
void json_rescrub_steps(Scrubber *scrubber, Buffer *out, Slice json);
