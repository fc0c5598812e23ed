// A request as a curl command that sends the same bytes, quoted for a POSIX shell.
#pragma once

#include "record/transcript.h"
#include "secrets/scrubber.h"

// Each secret is a shell variable: one of this process's environment that holds it, or else a new
// name, which is also listed in `unset`. False for another kind of call than HTTP, and where the
// request's body is no longer kept.
bool report_curl_command_write(Buffer *out, const Transcript *transcript, Scrubber *scrubber,
                               Buffer *unset);
