// What the programs of a script would do: curl is noted, echo, printf and cat give their output,
// and any other is a TODO.
#pragma once

#include "import/curl/shell.h"

// Standard input or output. Where neither has data, it is not known.
typedef struct {
    Slice text, path;
    bool is_response; // it comes from curl, so what reads it only shows it
} ShellStream;

ShellStream shell_program_run(Shell *shell, const ShellCommand *command, ShellStream input);

// The stream's bytes, which are read now if they are a file's. NULL data where they are not known.
Slice shell_program_bytes(ImportPlan *plan, ShellStream stream);
