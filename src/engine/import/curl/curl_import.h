// curl commands, as browsers copy them and documentation writes them, to a plan.
#pragma once

#include "import/import.h"

ImportReader import_curl_read;
