#include "value/path_pattern.h"

#include "value/json.h"

static bool take_glob(Slice *rest, Arena *arena, PatternStep *step) {
    *step = (PatternStep){PATTERN_KEY_GLOB,
                          .key = arena_copy(arena, slice_consume_until(rest, ".[], \""))};
    return step->key.len > 0;
}

// `rest` follows the opening bracket.
static bool take_brackets(Slice *rest, Arena *arena, PatternStep *step) {
    size_t len = 0;
    for (bool in_quotes = false; len < rest->len && (in_quotes || rest->data[len] != ']'); len++) {
        in_quotes ^= rest->data[len] == '"';
        len += rest->data[len] == '\\';
    }
    if (len >= rest->len)
        return false;
    const Slice inside = slice_take(*rest, len);
    *rest = slice_skip(*rest, len + 1);
    Value key;
    if (json_parse(inside, arena, &key, &(Error){0}) && key.kind == VALUE_STRING) {
        *step = (PatternStep){PATTERN_KEY, .key = arena_copy(arena, value_text(key))};
        return true;
    }
    *step = (PatternStep){.kind = slice_is(inside, "*") ? PATTERN_ANY_INDEX : PATTERN_INDEX};
    return step->kind == PATTERN_ANY_INDEX || slice_to_unsigned(inside, UINT32_MAX, &step->index);
}

bool path_pattern_parse(Slice text, Arena *arena, PathPattern *pattern) {
    size_t most = 1, count = 0;
    for (size_t i = 0; i < text.len; i++)
        most += ascii_is_one_of(text.data[i], ".[");
    PatternStep *steps = ARENA_ARRAY(arena, PatternStep, most);
    Slice rest = text;
    if (slice_at(rest, 0) != '[' && !take_glob(&rest, arena, &steps[count++]))
        return false;
    const bool is_rooted = rest.len > 0;
    if (is_rooted && count && slice_is(steps[0].key, "body"))
        count = 0;
    while (rest.len) {
        const char opening = rest.data[0];
        rest = slice_skip(rest, 1);
        if (!ascii_is_one_of(opening, ".[") ||
            !(opening == '.' ? take_glob : take_brackets)(&rest, arena, &steps[count++]))
            return false;
    }
    *pattern = (PathPattern){arena_copy(arena, text), steps, count, is_rooted};
    return true;
}

// fnmatch would follow the locale, and stop at a NUL in the key.
static bool fits_glob(Slice glob, Slice key) {
    Slice part = slice_split(&glob, '*');
    if (!glob.data || !slice_starts_with(key, part))
        return slice_equal(part, key);
    key = slice_skip(key, part.len);
    for (part = slice_split(&glob, '*'); glob.data; part = slice_split(&glob, '*')) {
        const size_t at = part.len ? slice_find(key, part) : 0;
        if (at == SLICE_NOT_FOUND)
            return false;
        key = slice_skip(key, at + part.len);
    }
    return slice_ends_with(key, part);
}

static bool fits(const PatternStep *step, const Path *path) {
    if (!path->key.data)
        return step->kind == PATTERN_ANY_INDEX ||
               (step->kind == PATTERN_INDEX && step->index == path->index);
    return step->kind == PATTERN_KEY
               ? slice_equal(step->key, path->key)
               : step->kind == PATTERN_KEY_GLOB && fits_glob(step->key, path->key);
}

bool path_pattern_matches(const PathPattern *pattern, const Path *path) {
    for (size_t i = pattern->count; i-- > 0; path = path->parent)
        if (!path || !fits(&pattern->steps[i], path))
            return false;
    return !pattern->is_rooted || !path;
}

void path_pattern_write(Buffer *out, const Path *path) {
    if (!path) {
        buffer_append_text(out, "body");
        return;
    }
    path_pattern_write(out, path->parent);
    if (path->key.data)
        path_write(out, &(Path){.key = path->key});
    else
        buffer_append_text(out, "[*]");
}
