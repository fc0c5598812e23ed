// Gives a body the best form that a plan can say, and that loads.
#pragma once

#include "import/core/import_plan.h"

// Puts a missing value in the place of a multipart file, so that the request is not sent without
// it.
void import_upload_require(ImportPlan *plan, ImportStep *step, Slice field);

// Makes the body a value that a run must be given, for this reason.
void import_body_require(ImportPlan *plan, ImportStep *step, Slice reason);
// What cannot be kept, such as a file that is not there, becomes a TODO of the step.
void import_body_repair(ImportPlan *plan, ImportStep *step);

// Whether a plan can have this as a key.
bool import_body_is_key(const ImportPlan *plan, Slice key);
// Whether it can have all the keys of this value, at its depth.
bool import_body_is_writable(const ImportPlan *plan, Value value);
// As a query or a form's body, in the order given.
Slice import_body_encode(ImportPlan *plan, const ImportFields *fields);
// The Content-Type header without its parameters.
Slice import_body_media_type(const ImportStep *step);

// JSON, a form or else text, by the Content-Type of the step or of the defaults.
ImportBodyKind import_body_declared_kind(const ImportPlan *plan, const ImportStep *step);
