// A request's URL, which is a string or is given in parts.
#pragma once

#include "import/postman/store.h"

// As a text, with its path variables and its enabled query. Empty if there is none.
Slice item_url(Store *store, Value url);
