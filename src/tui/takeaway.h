// What leaves the explorer: to the clipboard, the editor or the pager.
#pragma once

#include "tui/explorer_state.h"

// Prepares the explorer's errand for a copy, ACTION_EDIT or ACTION_PAGER, or says why there is
// none.
void takeaway_prepare(Explorer *explorer, Action action);
// Runs any errand. The record must not be locked.
void takeaway_run(Explorer *explorer);
