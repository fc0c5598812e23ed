#include "openapi/outline.h"

static OperationOutline copy_operation(OperationOutline operation, Arena *arena) {
    Slice *responses = ARENA_ARRAY(arena, Slice, operation.response_count);
    for (uint32_t i = 0; i < operation.response_count; i++)
        responses[i] = arena_copy(arena, operation.responses[i]);
    return (OperationOutline){arena_copy(arena, operation.name), responses,
                              operation.response_count};
}

ContractOutline outline_copy(const ContractOutline *outline, Arena *arena) {
    OperationOutline *operations = ARENA_ARRAY(arena, OperationOutline, outline->operation_count);
    for (uint32_t i = 0; i < outline->operation_count; i++)
        operations[i] = copy_operation(outline->operations[i], arena);
    KnownDeviations known = outline->known;
    Slice *names = ARENA_ARRAY(arena, Slice, known.count);
    for (uint32_t i = 0; i < known.count; i++)
        names[i] = arena_copy(arena, known.names[i]);
    known.names = names;
    known.location = arena_copy(arena, known.location);
    return (ContractOutline){arena_copy(arena, outline->path), operations, outline->operation_count,
                             known};
}

uint64_t outline_hash(const ContractOutline *outline, uint64_t seed) {
    for (uint32_t i = 0; i < outline->operation_count; i++) {
        const OperationOutline *operation = &outline->operations[i];
        seed = slice_hash(operation->name, seed);
        for (uint32_t k = 0; k < operation->response_count; k++)
            seed = slice_hash(operation->responses[k], seed);
    }
    return seed;
}
