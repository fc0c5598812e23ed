#include "value/path.h"

#include "value/json.h"

static bool is_name(Slice key) {
    for (size_t i = 0; i < key.len; i++) {
        char c = key.data[i];
        bool starts = ascii_is_letter(c) || c == '_';
        bool follows = ascii_is_digit(c) || (c == '-' && i + 1 < key.len);
        if (!starts && !(follows && i > 0))
            return false;
    }
    return key.len > 0;
}

void path_write(Buffer *out, const Path *path) {
    if (!path)
        return;
    path_write(out, path->parent);
    if (path->key.data && is_name(path->key)) {
        buffer_append_byte(out, '.');
        buffer_append(out, path->key);
        return;
    }
    buffer_append_byte(out, '[');
    if (path->key.data)
        json_write_string(out, path->key);
    else
        buffer_append_unsigned(out, path->index);
    buffer_append_byte(out, ']');
}

void path_write_pointer(Buffer *out, const Path *path) {
    if (!path)
        return;
    path_write_pointer(out, path->parent);
    buffer_append_byte(out, '/');
    if (!path->key.data) {
        buffer_append_unsigned(out, path->index);
        return;
    }
    for (size_t i = 0; i < path->key.len; i++) {
        char c = path->key.data[i];
        if (c == '~' || c == '/')
            buffer_append_text(out, c == '~' ? "~0" : "~1");
        else
            buffer_append_byte(out, c);
    }
}

const Path *path_copy(const Path *path, Arena *arena) {
    if (!path)
        return NULL;
    Path *copy = ARENA_NEW(arena, Path);
    copy->parent = path_copy(path->parent, arena);
    copy->index = path->index;
    if (path->key.data)
        copy->key = arena_copy(arena, path->key);
    return copy;
}

bool path_take_step(Slice *pointer, Arena *arena, Slice *step) {
    if (!slice_starts_with(*pointer, SLICE("/")))
        return false;
    Slice rest = slice_skip(*pointer, 1);
    Slice written = slice_split(&rest, '/');
    char *key = arena_alloc(arena, written.len);
    size_t len = 0;
    for (size_t i = 0; i < written.len; i++) {
        char c = written.data[i];
        if (c == '~') {
            if (++i == written.len || (written.data[i] != '0' && written.data[i] != '1'))
                return false;
            c = written.data[i] == '0' ? '~' : '/';
        }
        key[len++] = c;
    }
    *step = (Slice){key, len};
    *pointer = slice_skip(*pointer, written.len + 1);
    return true;
}

bool path_step_index(Slice step, size_t count, size_t *index) {
    uint64_t number = 0;
    if (count == 0 || !slice_to_unsigned(step, count - 1, &number) ||
        (step.len > 1 && step.data[0] == '0'))
        return false;
    *index = (size_t)number;
    return true;
}

Value path_follow_pointer(Value root, Slice pointer) {
    Arena scratch = {0};
    Slice step;
    while (path_take_step(&pointer, &scratch, &step)) {
        size_t index = 0;
        if (root.kind == VALUE_OBJECT)
            root = value_field(root, step, &scratch);
        else if (root.kind == VALUE_LIST && path_step_index(step, root.len, &index))
            root = root.items[index];
        else
            root = value_of_kind(VALUE_ABSENT);
    }
    arena_free(&scratch);
    return pointer.len ? value_of_kind(VALUE_ABSENT) : root;
}
