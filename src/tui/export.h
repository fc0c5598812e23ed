// What leaves the explorer: to the clipboard, the editor or the pager.
#pragma once

#include "tui/explorer_state.h"

// Prepares the explorer's export for a copy, ACTION_EDIT or ACTION_PAGER, or says why there is
// none.
void export_prepare(Explorer *explorer, Action action);
// Runs any export. The record must not be locked.
void export_run(Explorer *explorer);
// Nor for this one, which returns the exit status of $EDITOR.
int export_open_editor(Slice path, uint32_t line);
