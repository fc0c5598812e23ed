// The values of --resolve, which libcurl would pass over in silence where it cannot read them.
#pragma once

#include "kinds/http/http.h"

#include <curl/curl.h>

// Checks each value, and lists them in `storage` for CURLOPT_RESOLVE. Errors go in `arena`.
bool resolve_read(const CallOptions *options, Arena *storage, struct curl_slist **list,
                  Arena *arena, Error *error);
