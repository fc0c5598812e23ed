#include "cli/snapshot_writer.h"

#include "base/file.h"
#include "check/snapshot_text.h"
#include "cli/console.h"
#include "cli/output_file.h"
#include "openapi/deviations.h"
#include "record/coverage.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

typedef VECTOR(Slice) Texts;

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
    if (!output_file_find(arena_copy(arena, location).data, &file, arena, error))
        return false;
    return output_file_replace(&file, text) || error_set(error, arena, "%s", strerror(errno));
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

// Adds the texts that `seen` lacks. Returns whether there were any.
static bool add_new(Texts *list, Table *seen, const Slice *texts, size_t count) {
    const size_t before = list->count;
    for (size_t i = 0; i < count; i++)
        if (!table_find_or_add(seen, texts[i])->index++)
            VECTOR_PUSH(list, texts[i]);
    return list->count > before;
}

// Changes the file as it is now, since another shard or run may have written it meanwhile.
static bool merge_known(const KnownDeviations *known, const Drift *drift, Arena *arena,
                        Error *error) {
    KnownDeviations saved = {.location = known->location};
    Table listed = {0}, seen = {0};
    Texts folders = {0}, names = {0};
    Buffer text = {0};
    bool is_sound = deviations_read(&saved, &listed, arena, error);
    for (size_t i = 0; i < drift->gone.count; i++)
        table_find_or_add(&seen, drift->gone.items[i])->index++;
    add_new(&names, &seen, saved.names, saved.count);
    add_new(&folders, &seen, saved.folders, saved.folder_count);
    bool differs = names.count < saved.count;
    differs |= add_new(&names, &seen, drift->added.items, drift->added.count);
    differs |= names.count && add_new(&folders, &seen, known->folders, known->folder_count);
    if (is_sound && differs) {
        deviations_write(&text, folders.items, folders.count, names.items, names.count);
        is_sound = snapshot_writer_save(known->location, buffer_slice(&text), arena, error);
        if (is_sound)
            console_complain("wrote %s", known->location.data);
    }
    buffer_free(&text);
    VECTOR_FREE(&folders);
    VECTOR_FREE(&names);
    table_free(&listed);
    table_free(&seen);
    return is_sound;
}

static bool write_known(const Record *record, uint32_t contract) {
    const KnownDeviations *known = &record->graph->contracts.items[contract].known;
    if (!known->location.len)
        return true;
    Drift drift = coverage_drift(record, contract);
    Arena arena = {0};
    Error error = {0};
    for (size_t i = 0; i < drift.added.count; i++) {
        Buffer text = {0};
        scrubber_write_text(record->scrubber, &text, drift.added.items[i]);
        drift.added.items[i] = buffer_finish(&text, &arena);
    }
    // Shards on one machine take turns. The file itself is replaced, and so cannot hold the lock.
    const int folder = open(file_join(&arena, file_directory(known->location), SLICE(".")).data,
                            O_RDONLY | O_CLOEXEC);
    if (folder >= 0)
        flock(folder, LOCK_EX);
    const bool is_written = merge_known(known, &drift, &arena, &error);
    if (folder >= 0)
        close(folder);
    if (!is_written)
        console_complain("cannot write %s: %s", known->location.data, error.message.data);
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
    uint32_t *latest = record_latest_runs(record);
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
