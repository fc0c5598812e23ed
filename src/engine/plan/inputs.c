#include "plan/inputs.h"

void inputs_note(InputLog *log, Slice path) {
    if (table_find(&log->seen, path))
        return;
    path = arena_copy(&log->seen.arena, path);
    table_add(&log->seen, path);
    VECTOR_PUSH(&log->paths, path);
}

static void note_read(FileObserver *observer, Slice path, Slice bytes) {
    (void)bytes;
    inputs_note(CONTAINER_OF(observer, InputLog, observer), path);
}

void inputs_start(InputLog *log) {
    *log = (InputLog){.observer = {note_read}};
    file_observe(&log->observer);
}

Inputs inputs_stop(InputLog *log, Arena *arena) {
    file_observe(NULL);
    Inputs inputs = inputs_copy((Inputs){log->paths.items, log->paths.count}, arena);
    VECTOR_FREE(&log->paths);
    table_free(&log->seen);
    return inputs;
}

Inputs inputs_copy(Inputs inputs, Arena *arena) {
    Slice *paths = ARENA_ARRAY(arena, Slice, inputs.count);
    for (size_t i = 0; i < inputs.count; i++)
        paths[i] = arena_copy(arena, inputs.items[i]);
    return (Inputs){paths, inputs.count};
}
