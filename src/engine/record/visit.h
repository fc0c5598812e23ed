// What a step's requests reached of a contract. It goes by names, which outlast an edit of the
// file.
#pragma once

#include "base/slice.h"

typedef struct {
    uint32_t contract; // among the graph's
    uint32_t count;    // of requests
    bool is_matched;
    Slice name;     // the operation's; else a method and a URL, or empty for those only counted
    Slice response; // the declared one that the status fell under, or empty
} ContractVisit;

typedef struct {
    const ContractVisit *items;
    size_t count;
} ContractVisits;
