// The body that curl would send: -d and its variants, --json, --url-query, -T and -F.
#pragma once

#include "import/curl/curl_request.h"

// Sets the step's body, or with -G the request's query.
void import_curl_data_gather(CurlRequest *request, const CurlArgument *arguments, size_t count);

// Any other argument is passed over.
void import_curl_form_add(CurlRequest *request, CurlArgument argument);
void import_curl_form_finish(CurlRequest *request);
