// What a request sends.
#pragma once

#include "import/postman/level.h"
#include "import/postman/store.h"

// A request is an object, or only its URL.
Value item_url_of(Value item);
// Into the step at hand.
void item_read(Store *store, const Level *level);
