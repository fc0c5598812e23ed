// A sieve is a `responses all (…)` or `responses none (…)` that can be tried on each response as it
// arrives. One that passes every sieve of its step need not keep its body for them.
#pragma once

#include "expr/node.h"

bool sieve_is_one(const Node *node);
