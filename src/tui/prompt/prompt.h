// The `:` prompt: an expression, evaluated against the open exchange as it is typed.
#pragma once

#include "tui/explorer_state.h"

// These need the record locked.
void prompt_open(Explorer *explorer);
void prompt_type(Explorer *explorer, Key key);
// Returns whether there was a result on screen.
bool prompt_close(Explorer *explorer);
// Before each frame and after each key: asks about what is now typed and open.
void prompt_follow(Explorer *explorer);

// With the record unlocked, before each frame: gives a quick answer the time to be in it.
void prompt_settle(Prompt *prompt);
void prompt_free(Prompt *prompt);
