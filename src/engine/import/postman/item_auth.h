// Postman's kinds of authorization.
#pragma once

#include "import/postman/store.h"

// Whether an item has one of its own, which may be "noauth", and so inherits none.
bool item_auth_is_set(Value auth);
// Into the step at hand, whose headers are set.
void item_auth(Store *store, Value auth);
