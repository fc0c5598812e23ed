#include "import/import_path.h"

#include "base/file.h"

// Real, and with one slash at its end.
static Slice folder_of(Slice path, Arena *arena) {
    Slice real = file_real_path(arena, file_join(arena, file_directory(path), SLICE(".")));
    return slice_is(real, "/") ? real : arena_format(arena, "%s/", real.data);
}

Slice import_path_from_plan(ImportPlan *plan, Slice file) {
    Arena *arena = &plan->arena;
    if (!plan->destination.len || slice_starts_with(file, SLICE("/")))
        return file;
    Slice from = folder_of(plan->destination, arena), to = folder_of(file, arena);
    size_t shared = 0;
    for (size_t i = 0; i < from.len && i < to.len && from.data[i] == to.data[i]; i++)
        shared = from.data[i] == '/' ? i + 1 : shared;
    Buffer path = {0};
    for (size_t i = shared; i < from.len; i++)
        buffer_append_text(&path, from.data[i] == '/' ? "../" : "");
    buffer_append(&path, slice_skip(to, shared));
    buffer_append(&path, file_name(file));
    return buffer_finish(&path, arena);
}
