// The URIs that name schemas, without their fragments. Results are in the arena.
#pragma once

#include "base/arena.h"

// Of an absolute, NUL-terminated path.
Slice uri_of_file(Slice path, Arena *arena);
// Normalised. False if `reference` is not a URI reference.
bool uri_resolve(Slice base, Slice reference, Arena *arena, Slice *uri);
// The path in a relative reference or a file: URI. False for one that names a host or a scheme.
bool uri_to_path(Slice reference, Arena *arena, Slice *path);
// The text itself where it has no escapes.
Slice uri_decode(Slice text, Arena *arena);
