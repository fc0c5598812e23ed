#include "plan/ordering.h"

#include "base/buffer.h"

enum { MAX_NAMES_SHOWN = 20 };

typedef struct {
    uint32_t depth; // from 1 while it is on the trail
    uint32_t targets_seen;
    bool done;
} Visit;

typedef struct {
    const Nodes *targets;
    Arena *arena;
    Visit *visits;
    Nodes trail, order;
    size_t looped_depth; // the trail is in no known loop below this depth
    const Loop *loops;
} Walk;

static void enter(Walk *walk, uint32_t node) {
    walk->trail.items[walk->trail.count++] = node;
    walk->visits[node].depth = (uint32_t)walk->trail.count;
}

static void leave(Walk *walk, uint32_t node) {
    walk->visits[node].done = true;
    walk->order.items[walk->order.count++] = node;
    if (walk->looped_depth > --walk->trail.count)
        walk->looped_depth = walk->trail.count;
}

static void close_loop(Walk *walk, size_t depth) {
    if (depth <= walk->looped_depth)
        return;
    size_t count = walk->trail.count - depth + 1;
    Loop *loop = ARENA_NEW(walk->arena, Loop);
    loop->nodes =
        (Nodes){ARENA_COPY_ARRAY(walk->arena, walk->trail.items + depth - 1, count), count};
    loop->next = walk->loops;
    walk->loops = loop;
    walk->looped_depth = walk->trail.count;
}

static void walk_from(Walk *walk, uint32_t start) {
    for (enter(walk, start); walk->trail.count;) {
        uint32_t node = walk->trail.items[walk->trail.count - 1];
        Visit *visit = &walk->visits[node];
        if (visit->targets_seen == walk->targets[node].count) {
            leave(walk, node);
            continue;
        }
        uint32_t target = walk->targets[node].items[visit->targets_seen++];
        if (walk->visits[target].depth == 0)
            enter(walk, target);
        else if (!walk->visits[target].done)
            close_loop(walk, walk->visits[target].depth);
    }
}

Ordering ordering_find(const Nodes *targets, size_t count, Arena *arena) {
    Walk walk = {.targets = targets,
                 .arena = arena,
                 .visits = ARENA_ARRAY(arena, Visit, count),
                 .trail.items = ARENA_ARRAY(arena, uint32_t, count),
                 .order.items = ARENA_ARRAY(arena, uint32_t, count)};
    for (uint32_t node = 0; node < count; node++) {
        if (!walk.visits[node].done)
            walk_from(&walk, node);
    }
    return (Ordering){walk.order.items, walk.loops};
}

const char *ordering_describe(const Loop *loop, const Slice *names, Arena *arena) {
    Buffer words = {0};
    for (size_t i = 0; i < loop->nodes.count && i < MAX_NAMES_SHOWN; i++)
        buffer_format(&words, "%.*s -> ", SLICE_ARG(names[loop->nodes.items[i]]));
    if (loop->nodes.count > MAX_NAMES_SHOWN)
        buffer_format(&words, "(%zu more) -> ", loop->nodes.count - MAX_NAMES_SHOWN);
    buffer_append(&words, names[loop->nodes.items[0]]);
    return buffer_finish(&words, arena).data;
}
