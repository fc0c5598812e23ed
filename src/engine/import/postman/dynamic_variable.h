// Postman's variables that take a new value each time, such as $guid.
#pragma once

#include "import/postman/js_term.h"

// Untranslated for any other name, and for the made-up data that no expression gives.
JsTerm dynamic_variable(Slice name);
