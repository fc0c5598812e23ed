// What a load can tell of the origin that a URL's template will have.
#pragma once

#include "plan/site.h"

typedef struct {
    Slice origin; // empty for a path, and where there is no telling
    // Nothing that a response says can change it. Else it is the origin if the rest is a path.
    bool is_certain;
} Forecast;

// From env and run alone. The origin lives in the arena.
Forecast url_forecast(Source *source, const Template *url, Arena *arena);

// `row` counts from 1, and is 0 in a task without `each`. Returns whether to go on.
typedef bool ForecastVisitor(void *context, Forecast forecast, uint32_t row);

// For each request of the step that its rows and its repeat can tell apart before a run.
void url_forecast_each(Source *source, const Task *task, const Step *step, ForecastVisitor *visit,
                       void *context);
