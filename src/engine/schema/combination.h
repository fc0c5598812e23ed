// The keywords that apply other schemas to the same value: references, logic and conditions.
#pragma once

#include "schema/walk.h"

bool combination_check(Walk *walk, const Combination *combination, const Subject *subject);
