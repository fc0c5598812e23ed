// The `grpc` key of a step, as loaded.
#pragma once

#include "kinds/grpc/descriptor.h"
#include "kinds/http/load/request_plan.h"

typedef struct {
    RequestPlan request; // the URL without the method, the headers, and the message as JSON
    Slice method_name;
    const ProtoMethod *method; // NULL where server reflection is to give it
} GrpcPlan;

extern const Section format_grpc;

// As StepKind's begin_file and load.
void *grpc_plan_begin_file(const Site *root, const Entry *entries);
void grpc_plan_load(const Entry *entry, const Context *context, Step *step);

// Whether a stream has `open`, and nothing else has.
bool grpc_plan_check_open(const ProtoMethod *method, bool opens, Arena *arena, Error *error);
// Reports what is known to be wrong with the `json` of a `send` to the step's stream.
void grpc_plan_check_sending(const GrpcPlan *plan, const Site *site, const BodyPlan *json);
