// A step's templates to the request of an exchange.
#pragma once

#include "kinds/http/load/request_plan.h"
#include "kinds/http/redirect.h"

// `jar` may be NULL. False where nothing may be sent.
bool render_request(const Call *call, const Evaluation *evaluation, Transcript *transcript,
                    Error *error);

// Gives the draft its headers and its body, which may be NULL. All is in the evaluation's arena.
bool render_content(FieldPlans headers, const BodyPlan *body, const Evaluation *evaluation,
                    RequestDraft *draft, Error *error);
