// Why a transfer gave no whole response, in words that a user can act on. They go in the arena of
// its transcript.
#pragma once

#include "kinds/http/transfer.h"

// libcurl ended it, and its response has been delivered as far as it came.
Failure failure_of_result(const Transfer *transfer, CURLcode result);
// The server turned it away at every start.
Failure failure_of_refusals(const Transfer *transfer);
// Its proxy's variable holds no usable URL.
Failure failure_of_proxy_setting(const Transfer *transfer);
// `kind` is FAILURE_DEADLINE or FAILURE_CANCELLED.
Failure failure_of_interruption(const Transfer *transfer, FailureKind kind);
