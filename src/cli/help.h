// Help, made from the tables of commands and flags.
#pragma once

#include "cli/commands.h"

void help_write_overview(Buffer *out);
void help_write_command(Buffer *out, const Command *command);
