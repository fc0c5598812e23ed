// Where the credentials in a file's `defaults` may go.
#pragma once

#include "kinds/http/load/request_plan.h"
#include "plan/load/defaults.h"

typedef struct {
    const Template *url; // NULL if it is at fault
    Default source;
} DefaultUrl;

// `baseUrl` and `origins`.
typedef struct {
    bool has_base;
    DefaultUrl base;
    DefaultUrl *origins; // NULL if the key is not there
    size_t origin_count;
} DefaultUrls;

typedef struct OriginPlan OriginPlan;

// `included` has that of each of the file's includes.
OriginPlan *origin_plan_new(Source *source, const DefaultUrls *urls, bool has_headers,
                            OriginPlan *const *included, size_t included_count);
// For each request whose `url` may be more than a path.
void origin_plan_add(OriginPlan *plan, const Site *url, RequestUse use);
// Once the requests have their default headers: reports those that would take a credential to
// another origin, and gives `origins` to those of which only the run can tell.
void origin_plan_finish(OriginPlan *plan);

// In a run: whether a request for this URL may carry the credentials.
bool origin_plan_allows(const AllowedOrigins *origins, Slice url, const Evaluation *evaluation);
