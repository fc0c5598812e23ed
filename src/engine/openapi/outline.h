// What a contract declares, by name only: all that coverage is measured against.
#pragma once

#include "base/arena.h"

typedef struct {
    Slice name;             // "GET /orders/{id}"
    const Slice *responses; // "200", "4XX", "default"
    uint32_t response_count;
} OperationOutline;

// Those that a plan accepts: see deviations.h.
typedef struct {
    Slice location; // of their file, NUL-terminated; empty where there is none, and in a log
    const Slice *names;
    uint32_t count;
    // Of the plans that use the file from outside its own folder, as seen from that. A log has
    // none.
    const Slice *folders;
    uint32_t folder_count;
    bool updates;    // the run accepts any other too, and writes the file
    bool is_partial; // the run leaves out tasks or plans that use it, so none can be told gone
} KnownDeviations;

typedef struct {
    Slice path; // as shown
    const OperationOutline *operations;
    uint32_t operation_count;
    KnownDeviations known;
} ContractOutline;

typedef struct {
    const ContractOutline *items;
    uint32_t count;
} ContractOutlines;

// A copy that borrows nothing.
ContractOutline outline_copy(const ContractOutline *outline, Arena *arena);
// Of its operations and responses, wherever the file is.
uint64_t outline_hash(const ContractOutline *outline, uint64_t seed);
