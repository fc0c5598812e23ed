// curl's -F and --form-string.
#pragma once

#include "import/curl/curl_request.h"

// Any other argument is passed over.
void import_curl_form_add(CurlRequest *request, CurlArgument argument);
void import_curl_form_finish(CurlRequest *request);
