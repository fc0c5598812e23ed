// The keys that steer the run, and what a save does.
#pragma once

#include "tui/explorer_state.h"

// With the record locked: leaves the action's command for debugger_send, or says why there is none.
// Returns whether the action is one of those.
bool debugger_prepare(Explorer *explorer, Action action);
// Why the action can never work in this explorer, which then does not offer it; or NULL.
const char *debugger_rules_out(const Explorer *explorer, Action action);
// With the record locked: goes to a task that has newly stopped at a breakpoint.
void debugger_follow_stops(Explorer *explorer);

bool debugger_awaits_saves(const Explorer *explorer);

// These need the record unlocked, since a rerun loads the plans.
void debugger_send(Explorer *explorer);
void debugger_take_save(Explorer *explorer);
