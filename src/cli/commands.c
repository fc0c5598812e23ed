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
    {"import", "curl|postman|har|openapi FILE", "Print a plan made from another tool's file", 0,
     command_import},
    {"demo", "[EXAMPLE...]", "Run the examples against a server of their own",
     FLAGS_LOAD | FLAGS_RUN | FLAGS_EXPLORER | FLAGS_TEXT | FLAGS_REPORTS, command_demo},
    {"init", "[PLAN]", "Write a starter plan, and its schema for editors", 0, command_init},
    {"schema", "", "Print the JSON Schema of plans", 0, command_schema},
    {"completion", "bash|zsh|fish", "Print a shell's completions", 0, command_completion},
    {"manual", "", "Print the manual page, in roff", 0, command_manual},
};

const size_t command_count = COUNT_OF(commands);
