// The `http` key of a step, as loaded.
#pragma once

#include "kinds/http/load/body_plan.h"
#include "kinds/http/redirect.h"

typedef struct AllowedOrigins AllowedOrigins;

// The plan's defaults are merged in.
typedef struct {
    Slice method;
    const Template *base_url; // goes before a `url` that starts with /; else NULL
    const Template *url;
    FieldPlans query, headers;
    const AllowedOrigins
        *origins;         // NULL where the load has seen that its default headers may all go
    const BodyPlan *body; // NULL for none
    RedirectMode follow_redirects;
    bool is_websocket; // so its URL may be ws or wss
} RequestPlan;

// A request while its file is being read.
typedef struct {
    RequestPlan *request;
    const Step *step;
    uint32_t task;
} RequestUse;

extern const Section format_http;

void request_plan_load(const Entry *entry, const Context *context, Step *step);
