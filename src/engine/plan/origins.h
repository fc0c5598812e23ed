// Where the credentials in a file's `defaults` may go.
#pragma once

#include "base/table.h"
#include "expr/template.h"

// Origins that are known at load, as target_origin writes them.
typedef struct OriginSet {
    Table own;
    const struct OriginSet *const *included;
    size_t included_count;
    uint64_t digest; // of all of them, in any order
} OriginSet;

// For a request whose origin shows only once it is rendered.
typedef struct {
    const OriginSet *known;
    // Those of `baseUrl` and `origins` that come from tasks which the request's task needs.
    const Template **late;
    size_t late_count;
} Origins;

// Lives as long as the arena.
OriginSet *origins_new_set(Arena *arena);
void origins_add(OriginSet *set, Slice origin);
bool origins_has(const OriginSet *set, Slice origin);

// Whether a request for this URL may carry the credentials.
bool origins_allow(const Origins *origins, Slice url, const Evaluation *evaluation);
