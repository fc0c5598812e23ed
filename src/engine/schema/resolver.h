// What a `$ref` finds: a file or an `$id`, and then a JSON Pointer or an anchor.
#pragma once

#include "schema/resource.h"

// The schema that a path and a fragment name, compiled or not.
Schema *resolver_open(Resources *resources, Slice path, Slice fragment, Error *error);
// The same for a `$ref` that stands in `from`. A fault of the reference itself is given no place.
Schema *resolver_follow(Resources *resources, Resource *from, Slice reference, Error *error);
// The value, of any kind, that a `$ref` with a JSON Pointer names. `*resource` is where the
// reference stands, and then where the value does. Absent on a fault, as for resolver_follow.
Value resolver_follow_value(Resources *resources, Resource **resource, Slice reference,
                            Error *error);
