#include "openapi/outline.h"

static const Slice *copy_all(const Slice *texts, uint32_t count, Arena *arena) {
    Slice *copies = ARENA_ARRAY(arena, Slice, count);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = arena_copy(arena, texts[i]);
    return copies;
}

static OperationOutline copy_operation(OperationOutline operation, Arena *arena) {
    return (OperationOutline){arena_copy(arena, operation.name),
                              copy_all(operation.responses, operation.response_count, arena),
                              operation.response_count};
}

ContractOutline outline_copy(const ContractOutline *outline, Arena *arena) {
    OperationOutline *operations = ARENA_ARRAY(arena, OperationOutline, outline->operation_count);
    for (uint32_t i = 0; i < outline->operation_count; i++)
        operations[i] = copy_operation(outline->operations[i], arena);
    KnownDeviations known = outline->known;
    known.names = copy_all(known.names, known.count, arena);
    known.folders = copy_all(known.folders, known.folder_count, arena);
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
