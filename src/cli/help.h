// The help and the manual page, made from the tables of commands and flags.
#pragma once

#include "cli/commands.h"

void help_write_overview(Buffer *out);
void help_write_command(Buffer *out, const Command *command, Arena *arena);
// Such as "vero run [FLAG...] PLAN...".
const char *help_usage(const Command *command, Arena *arena);
