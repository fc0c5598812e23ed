#include "cli/snapshot_writer.h"

#include "base/file.h"
#include "check/snapshot_text.h"
#include "cli/console.h"
#include "cli/output_file.h"
#include "openapi/deviations.h"
#include "record/coverage.h"

#include <errno.h>

typedef struct SnapshotUpdate {
    Arena arena; // holds the update itself too
    Slice location, run_id;
    Value snapshot;
    uint32_t id, number; // of its task, and of that task's run
} SnapshotUpdate;

static void hear(RecordListener *listener, const Record *record, const Event *event) {
    const bool has_passed = event->kind == EVENT_STEP && event->step->state == STATE_PASSED;
    const Verdict *verdict = has_passed ? snapshot_text_offered(event->step) : NULL;
    if (!verdict)
        return;
    Arena arena = {0};
    SnapshotUpdate *update = ARENA_NEW(&arena, SnapshotUpdate);
    update->location = arena_copy(&arena, verdict->source);
    update->run_id = arena_copy(&arena, record->graph->run_id);
    update->snapshot = shared_value_hold(event->step->snapshot, &arena);
    update->id = record->runs[event->task].id;
    update->number = record->runs[event->task].number;
    update->arena = arena;
    VECTOR_PUSH(&((SnapshotWriter *)listener)->updates, update);
}

SnapshotWriter snapshot_writer_make(void) {
    return (SnapshotWriter){.listener = {hear}};
}

static bool make_folder(Slice path, Arena *arena) {
    return !path.len || mkdir(arena_copy(arena, path).data, ACCESSPERMS) == 0 || errno == EEXIST;
}

bool snapshot_writer_save(Slice location, Slice text, Arena *arena, Error *error) {
    const Slice folder = file_directory(location);
    if (!make_folder(file_directory(folder), arena) || !make_folder(folder, arena))
        return error_set(error, arena, "its folder cannot be made: %s", strerror(errno));
    OutputFile file;
    OutputDraft draft;
    if (!output_file_find(arena_copy(arena, location).data, &file, arena, error))
        return false;
    return (output_file_begin(&file, &draft) &&
            output_file_finish(&file, &draft,
                               fwrite(text.data, 1, text.len, draft.stream) == text.len)) ||
           error_set(error, arena, "%s", strerror(errno));
}

static bool write_update(SnapshotUpdate *update, Scrubber *scrubber) {
    Buffer text = {0};
    Error error = {0};
    const char *fault = snapshot_text_write(&text, update->snapshot, update->run_id, scrubber);
    if (!fault &&
        !snapshot_writer_save(update->location, buffer_slice(&text), &update->arena, &error))
        fault = error.message.data;
    buffer_free(&text);
    if (fault)
        console_complain("cannot write %s: %s", update->location.data, fault);
    else
        console_complain("wrote %s", update->location.data);
    return !fault;
}

static bool write_known(const Record *record, uint32_t contract) {
    const Slice location = record->graph->contracts.items[contract].known.location;
    Drift drift = coverage_drift(record, contract);
    Arena arena = {0};
    Buffer text = {0};
    Error error = {0};
    for (size_t i = 0; i < drift.added.count; i++) {
        scrubber_write_text(record->scrubber, &text, drift.added.items[i]);
        VECTOR_PUSH(&drift.kept, arena_copy(&arena, buffer_slice(&text)));
        buffer_clear(&text);
    }
    deviations_write(&text, drift.kept.items, drift.kept.count);
    const bool differs = drift.added.count || drift.gone.count;
    const bool is_written =
        !differs || snapshot_writer_save(location, buffer_slice(&text), &arena, &error);
    if (!is_written)
        console_complain("cannot write %s: %s", location.data, error.message.data);
    else if (differs)
        console_complain("wrote %s", location.data);
    buffer_free(&text);
    arena_free(&arena);
    drift_free(&drift);
    return is_written;
}

bool snapshot_writer_flush(SnapshotWriter *writer, const Record *record) {
    if (!record->graph)
        return true;
    bool is_written = true;
    for (uint32_t i = 0; i < record->graph->contracts.count; i++)
        if (record->graph->contracts.items[i].known.updates)
            is_written &= write_known(record, i);
    if (!writer->updates.count)
        return is_written;
    uint32_t *latest = MEMORY_ARRAY(uint32_t, record->id_count);
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        latest[record->runs[task].id] = record->runs[task].number;
    for (size_t i = 0; i < writer->updates.count; i++) {
        SnapshotUpdate *update = writer->updates.items[i];
        if (latest[update->id] == update->number)
            is_written &= write_update(update, record->scrubber);
        Arena arena = update->arena;
        arena_free(&arena);
    }
    free(latest);
    VECTOR_FREE(&writer->updates);
    return is_written;
}
