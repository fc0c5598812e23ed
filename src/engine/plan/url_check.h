// Refuses a URL that a template has made name more than its author meant, at load as in a run.
#pragma once

#include "plan/plan.h"

// The errors quote no value.
bool url_check_rendered(const TemplateUrl *url, Slice method, Arena *arena, Error *error);

// `texts` are what a field of `query` yielded.
bool url_check_query_field(const Template *field, Texts texts, Slice method, Arena *arena,
                           Error *error);
