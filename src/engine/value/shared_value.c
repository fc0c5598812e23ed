#include "value/shared_value.h"

#include "base/memory.h"

#include <stdatomic.h>

struct SharedValue {
    atomic_uint references;
    Value value;
    Arena arena;
};

static void release(void *resource) {
    SharedValue *shared = resource;
    if (atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    arena_free(&shared->arena);
    free(shared);
}

SharedValue *shared_value_new(Value value, Arena *holder) {
    SharedValue *shared = MEMORY_NEW(SharedValue);
    shared->value = value_copy(value, &shared->arena);
    shared_value_hold(shared, holder);
    return shared;
}

Value shared_value_hold(SharedValue *shared, Arena *holder) {
    if (!shared)
        return (Value){0};
    atomic_fetch_add(&shared->references, 1);
    arena_on_release(holder, release, shared);
    return shared->value;
}
