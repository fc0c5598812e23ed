// What a `$ref` finds: a file or an `$id`, and then a JSON Pointer or an anchor. URIs are without
// their fragments.
#pragma once

#include "base/arena.h"
#include "schema/resource.h"

// Of an absolute, NUL-terminated path.
Slice uri_of_file(Slice path, Arena *arena);
// Normalised. False if `reference` is not a URI reference.
bool uri_resolve(Slice base, Slice reference, Arena *arena, Slice *uri);
// The path in a relative reference or a file: URI. False for one that names a host or a scheme.
bool uri_to_path(Slice reference, Arena *arena, Slice *path);
// The text itself where it has no escapes.
Slice uri_decode(Slice text, Arena *arena);

// The schema that a path and a fragment name, compiled or not.
Schema *reference_open(Resources *resources, Slice path, Slice fragment, Error *error);
// The same for a `$ref` that stands in `from`. A fault of the reference itself is given no place.
Schema *reference_follow(Resources *resources, Resource *from, Slice reference, Error *error);
// The value, of any kind, that a `$ref` with a JSON Pointer names. `*resource` is where the
// reference stands, and then where the value does. Absent on a fault, as for reference_follow.
Value reference_follow_value(Resources *resources, Resource **resource, Slice reference,
                             Error *error);
