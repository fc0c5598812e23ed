// An HTTP Archive, as browsers save it, to a plan.
#pragma once

#include "import/core/import_plan.h"

ImportReader har_import_read;
