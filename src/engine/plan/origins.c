#include "plan/origins.h"

#include "kinds/http/target.h"

static void release_set(void *set) {
    table_free(&((OriginSet *)set)->own);
}

OriginSet *origins_new_set(Arena *arena) {
    OriginSet *set = ARENA_NEW(arena, OriginSet);
    arena_on_release(arena, release_set, set);
    return set;
}

void origins_add(OriginSet *set, Slice origin) {
    if (table_find(&set->own, origin))
        return;
    table_add(&set->own, arena_copy(&set->own.arena, origin));
    set->digest += slice_hash(origin, 0);
}

bool origins_has(const OriginSet *set, Slice origin) {
    bool has = table_find(&set->own, origin) != NULL;
    for (size_t i = 0; !has && i < set->included_count; i++)
        has = table_find(&set->included[i]->own, origin) != NULL;
    return has;
}

bool origins_allow(const Origins *origins, Slice url, const Evaluation *evaluation) {
    Slice origin = target_origin(url, evaluation->arena);
    if (origin.len == 0)
        return false;
    bool allows = origins_has(origins->known, origin);
    for (size_t i = 0; !allows && i < origins->late_count; i++) {
        Slice late = {0};
        allows = template_text(origins->late[i], evaluation, &late, &(Error){0}) &&
                 slice_equal(target_origin(late, evaluation->arena), origin);
    }
    return allows;
}
