// The URL that curl would ask for.
#pragma once

#include "import/curl/curl_request.h"

// With its scheme, the request's query, and without dot segments or the escapes of globbing.
void import_curl_target_set(CurlRequest *request, Slice url);
