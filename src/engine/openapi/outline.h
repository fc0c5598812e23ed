// What a contract declares, by name only: all that coverage is measured against.
#pragma once

#include "base/arena.h"

typedef struct {
    Slice name;             // "GET /orders/{id}"
    const Slice *responses; // "200", "4XX", "default"
    uint32_t response_count;
} OperationOutline;

typedef struct {
    Slice path; // as shown
    const OperationOutline *operations;
    uint32_t operation_count;
} ContractOutline;

typedef struct {
    const ContractOutline *items;
    uint32_t count;
} ContractOutlines;

// A copy that borrows nothing.
ContractOutline outline_copy(const ContractOutline *outline, Arena *arena);
// Of its operations and responses, wherever the file is.
uint64_t outline_hash(const ContractOutline *outline, uint64_t seed);
