// Values for tests, written as JSON.
#pragma once

#include "scratch_arena.h"

#include "value/json.h"

static inline Value json(const char *text) {
    Value value = {0};
    Error error;
    if (!json_parse(slice_of(text), &arena, &value, &error))
        fail_msg("%s: %s", text, error.message.data);
    return value;
}

#define assert_json(value, expected) assert_writes((expected), json_write, (value))
