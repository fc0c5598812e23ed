// The env files at hand, among which the explorer can switch.
#pragma once

#include "tui/run_control.h"

// First the files that were given, as one choice, then each that lies in the working directory,
// beside the plans or beside a given one, and last none at all.
EnvChoices env_files_find(Words operands, Words given, Arena *arena);

// "staging.env, secrets.env"
Slice env_files_name(Words files, Arena *arena);
