// Names some parts of a body: a key at any depth, as `*_at`, or a way from the root, as
// `items[*].etag` or `body.id`.
#pragma once

#include "value/path.h"

typedef struct {
    enum { PATTERN_KEY_GLOB, PATTERN_KEY, PATTERN_ANY_INDEX, PATTERN_INDEX } kind;
    Slice key; // NUL-terminated
    uint64_t index;
} PatternStep;

typedef struct {
    Slice source;
    const PatternStep *steps;
    size_t count;
    bool is_rooted;
} PathPattern;

// The pattern lives in the arena. False if the text is none.
bool path_pattern_parse(Slice text, Arena *arena, PathPattern *pattern);
bool path_pattern_matches(const PathPattern *pattern, const Path *path);
// The pattern for this path in any element of its lists.
void path_pattern_write(Buffer *out, const Path *path);
