// A curl command's words, as options with their values.
#pragma once

#include "import/curl/curl_option.h"
#include "import/curl/shell.h"

typedef struct {
    OptionKind kind;
    Slice value;
} CurlArgument;

typedef IMPORT_LIST(CurlArgument) CurlArguments;

// Each option that is unknown or unsupported is a TODO of the command. That never quotes its value,
// which may be a password.
bool import_curl_arguments_read(ImportPlan *plan, ShellCommand *command, CurlArguments *arguments,
                                Error *error);
