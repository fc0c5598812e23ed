// The syntax of a POSIX shell: quotes, expansions, lists, pipes, redirections and here-documents.
#pragma once

#include "import/curl/shell.h"

void posix_shell_read(Shell *shell);
