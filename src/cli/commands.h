// The table of commands.
#pragma once

#include "cli/options.h"

typedef struct {
    const char *name;
    const char *operands; // as the usage line shows them; their number and completion follow
    const char *summary;
    FlagGroups flags;
    int (*run)(Options *options); // returns the exit status
} Command;

extern const Command commands[];
extern const size_t command_count;

int command_run(Options *options);
int command_explore(Options *options);
int command_open(Options *options);
int command_report(Options *options);
int command_demo(Options *options);
int command_import(Options *options);
int command_init(Options *options);
int command_completion(Options *options);
int command_manual(Options *options);
