// The scripts that run around a request: the collection's, each folder's, and then its own.
#pragma once

#include "import/postman/level.h"
#include "import/postman/script.h"

// Into the step at hand. What is lost of an inherited script is quoted only at the first request.
void events_read(Store *store, Level *level, ScriptTime time);
