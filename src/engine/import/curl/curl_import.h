// curl commands, as browsers copy them and documentation writes them, to a plan.
#pragma once

#include "import/core/import_plan.h"

ImportReader import_curl_read;
