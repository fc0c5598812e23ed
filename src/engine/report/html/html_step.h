// A step as the page reads it: `Step` in page/run.js.
#pragma once

#include "record/record.h"
#include "report/call_times.h"

// `used` is how many bytes the report has so far. The more that is, the less a step shows of its
// exchanges, so that a browser can still open the report of a large run.
void html_step_add(JsonNode object, const GraphTask *task, const StepResult *result,
                   const CallTimes *times, uint64_t used);
