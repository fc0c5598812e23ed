#include "report/spool.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

enum { MEMORY_LIMIT = 4 << 20 };

void spool_free(Spool *spool) {
    VECTOR_FREE(&spool->entries);
    buffer_free(&spool->text);
    if (spool->file)
        fclose(spool->file);
}

// tmpfile() ignores TMPDIR, which is the cure for a small or read-only /tmp.
static FILE *open_temporary(void) {
    const char *folder = getenv("TMPDIR");
    Arena arena = {0};
    char *name =
        (char *)arena_format(&arena, "%s/vero-XXXXXX", folder && *folder ? folder : "/tmp").data;
    int descriptor = mkstemp(name);
    if (descriptor >= 0)
        unlink(name);
    arena_free(&arena);
    return descriptor < 0 ? NULL : fdopen(descriptor, "r+");
}

static void store(Spool *spool) {
    if (!spool->file && !spool->error)
        spool->file = open_temporary();
    if (!spool->error &&
        (!spool->file || !file_write_all(fileno(spool->file), buffer_slice(&spool->text))))
        spool->error = errno;
    spool->stored = spool->end;
    buffer_clear(&spool->text);
}

static void add_entry(Spool *spool, SpoolEntry entry) {
    entry.offset = spool->end;
    entry.size = (uint32_t)(spool->stored + spool->text.len - spool->end);
    VECTOR_PUSH(&spool->entries, entry);
    spool->end += entry.size;
    if (spool->text.overflowed)
        spool->error = EFBIG;
    if (spool->text.len >= MEMORY_LIMIT)
        store(spool);
}

void spool_commit(Spool *spool, const TaskRun *run, Nanos time) {
    add_entry(spool, (SpoolEntry){
                         .serial = spool->made++, .time = time, .id = run->id, .run = run->number});
}

static void drop_outdated(Spool *spool, const Record *record) {
    uint32_t *latest = MEMORY_ARRAY(uint32_t, record->id_count);
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        latest[record->runs[task].id] = record->runs[task].number;
    size_t kept = 0;
    for (size_t i = 0; i < spool->entries.count; i++) {
        SpoolEntry entry = spool->entries.items[i];
        if (entry.run == latest[entry.id])
            spool->entries.items[kept++] = entry;
    }
    spool->entries.count = kept;
    free(latest);
}

void spool_compact(Spool *spool, const Record *record) {
    drop_outdated(spool, record);
    uint64_t used = 0;
    for (size_t i = 0; i < spool->entries.count; i++)
        used += spool->entries.items[i].size;
    if (spool->error || used * 2 >= spool->end)
        return;
    Spool fresh = {.made = spool->made};
    for (size_t i = 0; i < spool->entries.count; i++) {
        spool_read(spool, &spool->entries.items[i], &fresh.text);
        add_entry(&fresh, spool->entries.items[i]);
    }
    fresh.error = fresh.error ? fresh.error : spool->error;
    spool_free(spool);
    *spool = fresh;
}

static int compare_times(const void *left, const void *right) {
    const SpoolEntry *a = left;
    const SpoolEntry *b = right;
    if (a->time != b->time)
        return a->time > b->time ? 1 : -1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void spool_settle(Spool *spool, const Record *record) {
    drop_outdated(spool, record);
    if (spool->entries.count)
        qsort(spool->entries.items, spool->entries.count, sizeof(SpoolEntry), compare_times);
}

const SpoolEntry **spool_index(Spool *spool, const Record *record) {
    drop_outdated(spool, record);
    const SpoolEntry **index = MEMORY_ARRAY(const SpoolEntry *, record->id_count);
    for (size_t i = 0; i < spool->entries.count; i++)
        index[spool->entries.items[i].id] = &spool->entries.items[i];
    return index;
}

void spool_read(Spool *spool, const SpoolEntry *entry, Buffer *out) {
    if (spool->error)
        return;
    if (entry->offset >= spool->stored) {
        Slice rest = slice_skip(buffer_slice(&spool->text), entry->offset - spool->stored);
        buffer_append(out, slice_take(rest, entry->size));
        return;
    }
    char *room = buffer_reserve(out, entry->size);
    if (room && pread(fileno(spool->file), room, entry->size, (off_t)entry->offset) == entry->size)
        out->len += entry->size;
    else
        spool->error = EIO;
}

bool spool_is_whole(const Spool *spool) {
    if (spool->error)
        errno = spool->error;
    return !spool->error;
}
