// A file's `defaults`, and the steps that they apply to.
#pragma once

#include "plan/site.h"

// Sets up the defaults of `root`'s source. `map` is NULL if it has none of its own.
void defaults_read(const Site *root, const Site *map);

Nanos defaults_timeout(const Source *source);
// For the `url` of a task that starts with /. Reports that there is none, and returns NULL.
const Template *defaults_require_base_url(const Site *url, uint32_t task);
// For a `url` that may turn out to start with /. NULL if there is none, or it would need an edge.
const Template *defaults_offer_base_url(const Source *source, uint32_t task);
// For a request whose `url` may be more than a path, and so may leave the credentials' origins.
void defaults_check_origin(const Site *url, uint32_t task, RequestPlan *request);

// Once every task has been read: gives the steps their default headers and the tasks the edges
// that defaults bring, and releases what defaults_read took. A default that reads a task is left
// out of that task and its ancestors, so it cannot make a cycle.
void defaults_apply(Source *source);
