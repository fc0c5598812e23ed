// The scope of the unit tests, for the targets of expressions and templates.
#pragma once

#include "../unit/expr_testing.h"
#include "fuzz.h"

// Leaves the source in `input`. What follows its first NUL becomes the body of the response.
static inline World *world_of_input(Slice *input, Arena *arena) {
    void *state;
    world_setup(&state);
    World *world = state;
    world->evaluation.now = 1800000000 * SECOND;
    Slice body = *input;
    *input = slice_split(&body, '\0');
    if (body.data) {
        const char *text = arena_copy(&world->arena, body).data;
        bool is_json = json_parse(slice_of(text), arena, NULL, &(Error){0});
        world_respond(world, 200, is_json ? "application/json" : "text/html", text);
    }
    return world;
}

// Whether two evaluations must agree.
static inline bool world_is_repeatable(Slice source) {
    return !slice_contains(source, SLICE("uuid")) && !slice_contains(source, SLICE("randomInt"));
}

static inline void world_require_json(Value value, Arena *arena) {
    Buffer text = {0};
    json_write(&text, value);
    FUZZ_REQUIRE(json_parse(buffer_finish(&text, arena), arena, NULL, &(Error){0}));
}
