// curl's -H, and the options that stand for a header.
#pragma once

#include "import/curl/curl_request.h"

// Any other argument is passed over.
void import_curl_headers_add(CurlRequest *request, CurlArgument argument);
// Adds those that curl implies, and leaves out those that vero adds by itself.
void import_curl_headers_finish(CurlRequest *request);
