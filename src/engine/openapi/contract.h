// An OpenAPI document, ready to have responses held against it. Any thread may use it.
#pragma once

#include "openapi/expectation.h"
#include "openapi/outline.h"
#include "openapi/router.h"

#define CONTRACT_NONE UINT32_MAX

typedef struct Contract Contract;

// It lives as long as the arena. `shown` is the path as messages give it. With `may_defer`, the
// responses of a JSON file over CONTRACT_DEFER_SIZE are read and compiled on first use. NULL on a
// fault of the whole document, as for openapi_document_read. One in an operation is kept for
// contract_acquire.
Contract *contract_load(Slice path, Slice shown, bool may_defer, Arena *arena, Error *error);

// Reads the file of known deviations. It must come before any other thread has the contract.
bool contract_read_known(Contract *contract, KnownDeviations known, Error *error);
// For the loader to complete, once it has read all plans.
KnownDeviations *contract_known(Contract *contract);
// Whether a deviation of that name fails no step.
bool contract_accepts(const Contract *contract, Slice deviation);

const ContractOutline *contract_outline(const Contract *contract);

// The fault of a response, or NULL. It is known only where the contract was not allowed to defer.
const Error *contract_fault(const Contract *contract, uint32_t operation, uint32_t response);

// Each gives an index in the outline, or CONTRACT_NONE. The path is a request's, as sent.
uint32_t contract_find_operation(const Contract *contract, Slice method, Slice path,
                                 Arena *scratch);
// For a path that matched nothing: an operation whose last `{name}` takes several segments.
uint32_t contract_find_spanning(const Contract *contract, Slice method, Slice path, Arena *scratch);
// The status itself wins over its range, and that over `default`.
uint32_t contract_find_response(const Contract *contract, uint32_t operation, int status);

// NULL, with the error, where the response is broken. Otherwise the caller may
// use its schemas until it calls contract_release.
const Expectation *contract_acquire(Contract *contract, uint32_t operation, uint32_t response,
                                    Error *error);
void contract_release(Contract *contract);
