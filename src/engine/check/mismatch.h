// Where a response departs from what its operation declares.
#pragma once

#include "expr/explanation.h"
#include "openapi/contract.h"
#include "record/answer.h"

// The part of a contract that a response answers to.
typedef struct {
    Contract *contract;
    uint32_t operation, response; // as contract_find_… give them
} Clause;

typedef struct {
    Arena arena; // holds the mismatch itself too
    Explanation explanation;
} Mismatch;

// NULL if there is none.
Mismatch *mismatch_find(Clause clause, const Answer *answer, Arena *scratch);
// Makes its lines say that they are about that element of `responses`.
void mismatch_place_in_repeat(Mismatch *mismatch, uint32_t element);
// Adds a line that counts the others like it.
void mismatch_count_others(Mismatch *mismatch, uint32_t others);
// Accepts NULL.
void mismatch_free(Mismatch *mismatch);
