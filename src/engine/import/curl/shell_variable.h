// A script's variables, as the plan's env.
#pragma once

#include "import/curl/shell.h"

// Takes NAME=VALUE. False if the word is no assignment.
bool shell_variable_assign(Shell *shell, Slice word);
// The text that stands for it. One that the script does not set is a secretRef of that name, unless
// `otherwise` has data. A value that may be several words or a flag is given as it is.
Slice shell_variable_read(Shell *shell, Slice name, Slice otherwise);
// Stands for what the importer cannot work out, and leaves a TODO that quotes it.
Slice shell_variable_unknown(Shell *shell, Slice source);

// Of a name in these two brackets at the start of the text, as documentation writes <id>; or 0.
size_t shell_variable_placeholder_len(Slice text, const char *brackets);
// The value that a run must be given in its place; the same one on each call.
Slice shell_variable_placeholder(ImportPlan *plan, Slice placeholder);
