// curl's -F and --form-string.
#pragma once

#include "import/curl/curl_request.h"

// Any other argument is passed over.
void curl_form_add(CurlRequest *request, CurlArgument argument);
void curl_form_finish(CurlRequest *request);
