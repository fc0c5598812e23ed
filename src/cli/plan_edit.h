// Writes an assertion into a plan file of a session.
#pragma once

#include "cli/session.h"

// RunControl's `add_assertion`, for the control of a Session.
bool plan_edit_add_assertion(RunControl *control, const AssertionOrder *order, Arena *arena,
                             AssertionEdit *edit, Error *error);
