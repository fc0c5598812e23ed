// curl's -d and its kin, --json, --url-query and -T.
#pragma once

#include "import/curl/curl_request.h"

// Sets the step's body, or with -G the request's query.
void import_curl_data_gather(CurlRequest *request, const CurlArgument *arguments, size_t count);
