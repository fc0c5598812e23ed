// Overrides that miss their mark, so that a run would test the wrong host.
#pragma once

#include "plan/load.h"

// Once every plan has been read.
void override_check(Load *load);
