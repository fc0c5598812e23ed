// What a request sends: its method, URL, headers and authorization.
#pragma once

#include "import/postman/collection.h"
#include "import/postman/variables.h"

// A request is an object, or only its URL.
Value item_url_of(Value item);
// Into the step at hand.
void item_read(Store *store, const Level *level);
