// The keys of `defaults` that serve requests: `headers`, `auth`, `baseUrl` and `origins`.
#pragma once

#include "kinds/http/load/request_plan.h"
#include "kinds/http/load/url_plan.h"

enum { DEFAULT_HEADERS, DEFAULT_AUTH, DEFAULT_BASE_URL, DEFAULT_ORIGINS, DEFAULT_KEY_COUNT };
extern const FormatKey request_defaults_keys[DEFAULT_KEY_COUNT];

// As StepKind's begin_file.
void *request_defaults_read(const Site *root, const Entry *entries);
// A zeroed request to fill in: the draft, unless it must stay to get default headers.
RequestPlan *request_defaults_begin(Source *source, RequestPlan *draft);
// The same, once it is filled in, in the plan's arena. Equal requests may share one.
const RequestPlan *request_defaults_end(Source *source, RequestPlan *request);
// Gives a request its `base_url`, and has request_defaults_apply see to the rest.
void request_defaults_add(const Site *url, UrlForm form, RequestUse use);
// Gives the requests their default headers, and their tasks the edges that those bring. A default
// that reads a task is left out of that task and its ancestors, so it cannot make a cycle.
void request_defaults_apply(Source *source);
