#include "cli/commands.h"

const Command commands[] = {
    {"run", "PLAN...", "Run plans as one graph",
     FLAGS_LOAD | FLAGS_RUN | FLAGS_TEXT | FLAGS_REPORTS, command_run},
    {"check", "PLAN...", "Load and lint plans; send nothing", FLAGS_LOAD | FLAGS_CHECK,
     command_check},
    {"demo", "[EXAMPLE...]", "Run the examples against a server of their own",
     FLAGS_LOAD | FLAGS_RUN | FLAGS_TEXT | FLAGS_REPORTS, command_demo},
};

const size_t command_count = COUNT_OF(commands);
