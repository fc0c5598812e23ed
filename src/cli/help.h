// Help, made from the tables of commands and flags.
#pragma once

#include "cli/commands.h"

#define HELP_PURPOSE "vero runs YAML plans of HTTP requests and assertions as a dependency graph."

typedef struct {
    const char *codes, *meaning;
} HelpStatus;

// Ends with a row of NULLs.
extern const HelpStatus help_statuses[];

void help_write_overview(Buffer *out);
void help_write_command(Buffer *out, const Command *command, Arena *arena);
// Such as "vero run [FLAG...] PLAN...".
const char *help_usage(const Command *command, Arena *arena);
