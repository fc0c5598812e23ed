#include "cli/commands.h"

const Command commands[] = {
    {"run", "PLAN...", "Run plans as one graph",
     FLAGS_LOAD | FLAGS_RUN | FLAGS_EXPLORER | FLAGS_TEXT | FLAGS_REPORTS, command_run},
    {"check", "PLAN...", "Load and lint plans; send nothing", FLAGS_LOAD | FLAGS_CHECK,
     command_check},
    {"open", "LOG...", "Open a recorded run in the explorer", FLAGS_EXPLORER | FLAGS_TEXT,
     command_open},
    {"report", "LOG...", "Write a recorded run's text and reports; merge shards",
     FLAGS_TEXT | FLAGS_REPORTS, command_report},
    {"demo", "[EXAMPLE...]", "Run the examples against a server of their own",
     FLAGS_LOAD | FLAGS_RUN | FLAGS_EXPLORER | FLAGS_TEXT | FLAGS_REPORTS, command_demo},
};

const size_t command_count = COUNT_OF(commands);
