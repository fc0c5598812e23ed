// Every body of a run is searched for secrets, and nearly all have none. This rules those out at
// about the speed of a copy, by their want of a secret's name and of a URL's password.
#pragma once

#include "base/slice.h"

// False only where secret_place_find would find nothing.
bool secret_sieve_catches(Slice text);
// The same without vector instructions, which the tests compare it with.
bool secret_sieve_catches_portably(Slice text);
