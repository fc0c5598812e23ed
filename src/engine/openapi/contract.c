#include "openapi/contract.h"

#include "openapi/operations.h"
#include "value/document.h"

#include <pthread.h>
#include <sys/stat.h>

struct Contract {
    Arena arena; // its own, since a deferred response is compiled on whichever thread needs it
    OpenApiDocument document;
    Operations operations;
    ContractOutline outline;
    bool defers;
    pthread_rwlock_t lock; // compiling may add to what schemas in use can see
};

static void free_contract(void *resource) {
    Contract *contract = resource;
    pthread_rwlock_destroy(&contract->lock);
    arena_free(&contract->arena);
}

static void prepare(Contract *contract, DeclaredResponse *response) {
    Error error = {0};
    if (!expectation_read(&contract->document, response->source, &response->expectation, &error))
        response->fault = arena_duplicate(&contract->arena, &error, sizeof error);
    response->is_prepared = true;
}

static bool prepare_all(Contract *contract, Error *error) {
    for (uint32_t i = 0; i < contract->outline.operation_count; i++) {
        for (uint32_t k = 0; k < contract->outline.operations[i].response_count; k++) {
            DeclaredResponse *response = &contract->operations.responses[i][k];
            prepare(contract, response);
            if (response->fault) {
                *error = *response->fault;
                return false;
            }
        }
    }
    return true;
}

static bool is_large_json(Slice path) {
    struct stat status;
    return document_is_json(path) && stat(path.data, &status) == 0 &&
           status.st_size > CONTRACT_DEFER_SIZE;
}

Contract *contract_load(Slice path, Slice shown, bool may_defer, Arena *arena, Error *error) {
    Contract *contract = ARENA_NEW(arena, Contract);
    pthread_rwlock_init(&contract->lock, NULL);
    arena_on_release(arena, free_contract, contract);
    if (!openapi_document_read(path, &contract->arena, &contract->document, error) ||
        !operations_read(&contract->document, &contract->operations, error))
        return NULL;
    contract->outline = (ContractOutline){arena_copy(arena, shown), contract->operations.outlines,
                                          contract->operations.count};
    contract->defers = may_defer && is_large_json(arena_copy(arena, path));
    return contract->defers || prepare_all(contract, error) ? contract : NULL;
}

const ContractOutline *contract_outline(const Contract *contract) {
    return &contract->outline;
}

uint32_t contract_find_operation(const Contract *contract, Slice method, Slice path,
                                 Arena *scratch) {
    uint32_t operation = router_find(contract->operations.router, method, path, scratch);
    return operation == ROUTER_NO_MATCH ? CONTRACT_NONE : operation;
}

uint32_t contract_find_response(const Contract *contract, uint32_t operation, int status) {
    const DeclaredResponse *responses = contract->operations.responses[operation];
    uint32_t best = CONTRACT_NONE;
    for (uint32_t i = 0; i < contract->outline.operations[operation].response_count; i++)
        if (status >= responses[i].first && status - responses[i].first < responses[i].span &&
            (best == CONTRACT_NONE || responses[i].span < responses[best].span))
            best = i;
    return best;
}

static void lock_prepared(Contract *contract, DeclaredResponse *response) {
    pthread_rwlock_rdlock(&contract->lock);
    if (response->is_prepared)
        return;
    pthread_rwlock_unlock(&contract->lock);
    pthread_rwlock_wrlock(&contract->lock);
    if (!response->is_prepared)
        prepare(contract, response);
    pthread_rwlock_unlock(&contract->lock);
    pthread_rwlock_rdlock(&contract->lock);
}

const Expectation *contract_acquire(Contract *contract, uint32_t operation, uint32_t response,
                                    Error *error) {
    DeclaredResponse *declared = &contract->operations.responses[operation][response];
    if (contract->defers)
        lock_prepared(contract, declared);
    if (!declared->fault)
        return &declared->expectation;
    *error = *declared->fault;
    contract_release(contract);
    return NULL;
}

void contract_release(Contract *contract) {
    if (contract->defers)
        pthread_rwlock_unlock(&contract->lock);
}
