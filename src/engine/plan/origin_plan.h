// Binds the credentials in a file's `defaults` to their origins.
#pragma once

#include "plan/default_set.h"

typedef struct OriginPlan OriginPlan;

// `included` has that of each of the file's includes. The set must outlive the result.
OriginPlan *origin_plan_new(Source *source, const DefaultSet *set, OriginPlan *const *included,
                            size_t included_count);

// For each request whose `url` may be more than a path.
void origin_plan_add(OriginPlan *plan, const Site *url, uint32_t task, RequestPlan *request);

// Once the requests have their default headers: reports those that would take a credential to
// another origin, and gives `origins` to those of which only the run can tell.
void origin_plan_finish(OriginPlan *plan);
