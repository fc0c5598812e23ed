// A request's URL: what is checked of it at load and in a run, and what a load can tell of its
// origin.
#pragma once

#include "kinds/http/load/field_plan.h"
#include "plan/load/site.h"
#include "plan/plan.h"

// Refuses a URL that a template has made name more than its author meant, at load as in a run.

typedef enum { URL_WHOLE, URL_PATH, URL_EITHER } UrlForm;

// Compiles a URL, and checks it as far as it is known. With no `form` it is a base, which must be
// whole and have no query.
const Template *url_plan_read(const Site *site, const Context *context, Slice method,
                              UrlForm *form);
// The same where it may also be ws or wss.
const Template *url_plan_read_websocket(const Site *site, const Context *context, UrlForm *form);
void url_plan_check_query(const Site *site, const Context *context, FieldPlans query, Slice method);

// The errors quote no value.
bool url_check_rendered(const TemplateUrl *url, Slice method, Arena *arena, Error *error);

// `texts` are what a field of `query` yielded.
bool url_check_query_field(const Template *field, Texts texts, Slice method, Arena *arena,
                           Error *error);

typedef struct {
    Slice origin; // empty for a path, and where there is no telling
    // Nothing that a response says can change it. Else it is the origin if the rest is a path.
    bool is_certain;
    const TemplatePart *settled_by; // the part whose literal text made it certain, or NULL
} Forecast;

// From env and run alone. The origin lives in the arena.
Forecast url_forecast(Source *source, const Template *url, Arena *arena);

// `row` counts from 1, and is 0 in a task without `each`. Returns whether to go on.
typedef bool ForecastVisitor(void *context, Forecast forecast, uint32_t row);

// For each request of the step that its rows and its repeat can tell apart before a run.
void url_forecast_each(Source *source, const Task *task, const Step *step, const Template *url,
                       ForecastVisitor *visit, void *context);
