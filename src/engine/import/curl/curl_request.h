// What one curl command asks for, and the step that sends the same.
#pragma once

#include "import/curl/curl_option.h"

typedef struct {
    ImportPlan *plan;
    const ShellCommand *command;
    ImportStep step;
    ImportFields implied; // headers that curl adds, unless -H names them
    ImportNames removed;  // by "-H Name:"
    Buffer query, cookies;
    Slice upload, target, user, aws;
    bool is_get, is_head, is_globless, keeps_dots, is_digest;
    bool is_reordered; // its parts are not in the order in which vero sends them
} CurlRequest;

// The arguments are those up to a --next. The step's URL is `url`, one of theirs.
ImportStep import_curl_request_make(ImportPlan *plan, const ShellCommand *command,
                                    const CurlArgument *arguments, size_t count, Slice url);

void import_curl_request_imply(CurlRequest *request, const char *name, Slice value);
// What curl reads for @path, where - is standard input. A missing value if it is not known.
Slice import_curl_request_read(CurlRequest *request, Slice path);
