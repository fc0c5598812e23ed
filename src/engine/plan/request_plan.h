// The `http` map of a step.
#pragma once

#include "plan/usage.h"

// The headers stay in the source's arena, until defaults_apply merges them into the plan's.
void request_plan_read(const Site *site, const Context *context, RequestPlan *request);

typedef enum { URL_WHOLE, URL_PATH, URL_EITHER } UrlForm;

// A URL, checked as far as it is known. With `form` NULL it must be whole.
const Template *request_plan_read_url(const Site *site, const Context *context, UrlForm *form);
