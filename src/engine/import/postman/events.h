// The scripts that run around a request: the collection's, each folder's, and then its own.
#pragma once

#include "import/postman/level.h"
#include "import/postman/script.h"

// Into the step at hand. A TODO of an inherited script stands only at the first request.
void events_read(Store *store, Level *level, ScriptTime time);
