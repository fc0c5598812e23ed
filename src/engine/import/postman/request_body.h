// A request's body, in each of Postman's modes.
#pragma once

#include "import/postman/variables.h"

// Into the step at hand, whose headers are set. Adds the Content-Type that Postman would.
void item_body(Store *store, Value body);
