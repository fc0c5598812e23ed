// A Postman environment, or its globals, as an env file for the plan of a collection.
#pragma once

#include "import/import.h"

bool environment_read(ImportPlan *plan, Value environment, Error *error);
