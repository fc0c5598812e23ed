// An HTTP Archive, as browsers save it, to a plan.
#pragma once

#include "import/import.h"

ImportReader har_import_read;
