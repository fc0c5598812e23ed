// The way from a value to one of its parts. A walk keeps each step on its stack; NULL is the root.
#pragma once

#include "base/buffer.h"
#include "value/value.h"

typedef struct Path {
    const struct Path *parent;
    Slice key; // `data` is NULL for a step into a list
    size_t index;
} Path;

// As an expression writes it after the root's name: `.items[2]["a b"]`.
void path_write(Buffer *out, const Path *path);
// As a JSON Pointer: `/items/2/a b`.
void path_write_pointer(Buffer *out, const Path *path);
// A copy that outlives the walk.
const Path *path_copy(const Path *path, Arena *arena);

// The part of `root` that a JSON Pointer names, or absent.
Value path_follow_pointer(Value root, Slice pointer);
// Takes the first step, unescaped, off a JSON Pointer. False if it does not start with one.
bool path_take_step(Slice *pointer, Arena *arena, Slice *step);
// False unless the step is an index below `count`.
bool path_step_index(Slice step, size_t count, size_t *index);
