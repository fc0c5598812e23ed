// From a method and a path to an operation, in a time that does not grow with their number.
#pragma once

#include "base/table.h"

#define ROUTER_NO_MATCH UINT32_MAX
#define ROUTER_ANY_METHOD "*"

typedef struct Router Router;

// It lives as long as the arena.
Router *router_new(Arena *arena);

// The route is `prefix` and then `path`. Each is empty or starts with a slash, and may have a
// `{name}` in any segment. Of two routes that differ only in such names, the first counts.
// The method ROUTER_ANY_METHOD stands for all. With `spans`, router_find_spanning may find it.
void router_add(Router *router, const char *method, Slice prefix, Slice path, bool spans,
                uint32_t operation);

// From the left, a literal segment wins over a partly literal one, and that over a bare `{name}`.
// Only routes with the method take part.
uint32_t router_find(const Router *router, Slice method, Slice path, Arena *scratch);
// The same, where the route's last `{name}` takes the rest of a path that no method has.
uint32_t router_find_spanning(const Router *router, Slice method, Slice path, Arena *scratch);
