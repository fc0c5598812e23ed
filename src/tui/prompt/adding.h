// `a`: from the prompt's expression or the cursor to a new assertion in the plan file.
#pragma once

#include "tui/explorer_state.h"

// These need the record locked.
void adding_start(Explorer *explorer);
void adding_consider(Explorer *explorer, const Finding *finding);
// Enter confirms the line once it is shown, and any other key cancels.
void adding_answer(Explorer *explorer, Key key);

// With the record unlocked: tries the edit or writes it. Returns whether it did either.
bool adding_run(Explorer *explorer);
