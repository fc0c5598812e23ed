#include "report/report.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

enum { FLUSH_SIZE = 64 << 10, MEMORY_LIMIT = 4 << 20 };

static void spool_free(Spool *spool) {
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

void report_commit(Report *report, const TaskRun *run, Nanos time) {
    add_entry(&report->spool,
              (SpoolEntry){
                  .serial = report->spool.made++, .time = time, .id = run->id, .run = run->number});
}

static void read_entry(Spool *spool, const SpoolEntry *entry, Buffer *out) {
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

static void drop_outdated(Spool *spool, const Record *record) {
    uint32_t *latest = record_latest_runs(record);
    size_t kept = 0;
    for (size_t i = 0; i < spool->entries.count; i++) {
        SpoolEntry entry = spool->entries.items[i];
        if (entry.run == latest[entry.id])
            spool->entries.items[kept++] = entry;
    }
    spool->entries.count = kept;
    free(latest);
}

// Gives back the room of the runs that have been replaced, once that is most of it.
static void spool_compact(Spool *spool, const Record *record) {
    drop_outdated(spool, record);
    uint64_t used = 0;
    for (size_t i = 0; i < spool->entries.count; i++)
        used += spool->entries.items[i].size;
    if (spool->error || used * 2 >= spool->end)
        return;
    Spool fresh = {.made = spool->made};
    for (size_t i = 0; i < spool->entries.count; i++) {
        read_entry(spool, &spool->entries.items[i], &fresh.text);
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

void report_sort_entries(Report *report, const Record *record) {
    Spool *spool = &report->spool;
    drop_outdated(spool, record);
    if (spool->entries.count)
        qsort(spool->entries.items, spool->entries.count, sizeof(SpoolEntry), compare_times);
}

const SpoolEntry **report_index_entries(Report *report, const Record *record) {
    Spool *spool = &report->spool;
    drop_outdated(spool, record);
    const SpoolEntry **index = MEMORY_ARRAY(const SpoolEntry *, record->id_count);
    for (size_t i = 0; i < spool->entries.count; i++)
        index[spool->entries.items[i].id] = &spool->entries.items[i];
    return index;
}

// False, with errno set, if anything was lost.
static bool spool_is_whole(const Spool *spool) {
    if (spool->error)
        errno = spool->error;
    return !spool->error;
}

static void note_late_secret(Report *report, const Event *event) {
    if (report->spool.made == 0)
        return;
    scrubber_add(report->late, event->secret.name ? blob_bytes(event->secret.name) : (Slice){0},
                 blob_bytes(event->secret.value));
    report->early = report->spool.made;
}

static void hear(RecordListener *listener, const Record *record, const Event *event) {
    Report *report = (Report *)listener;
    if (event->kind == EVENT_GRAPH && record->graph_count == 1)
        report->started = record->graph->wall_origin;
    else if (event->kind == EVENT_GRAPH)
        spool_compact(&report->spool, record);
    else if (event->kind == EVENT_SECRET)
        note_late_secret(report, event);
    Printer printer = {&report->spool.text, record->scrubber, .scratch = report->scratch};
    report->format->hear(report, &printer, record, event);
    report->scratch = printer.scratch;
}

Report *report_new(const ReportFormat *format) {
    Report *report = MEMORY_NEW(Report);
    *report = (Report){.listener = {hear}, .format = format, .late = scrubber_new()};
    return report;
}

void report_free(Report *report) {
    if (!report)
        return;
    for (size_t id = 0; id < report->held.count; id++)
        report_release_held(&report->held.items[id]);
    VECTOR_FREE(&report->held);
    spool_free(&report->spool);
    scrubber_free(report->late);
    buffer_free(&report->scratch);
    free(report);
}

void report_flush(Report *report, Printer *printer) {
    Buffer *text = printer->out;
    if (text->len < FLUSH_SIZE)
        return;
    if (!ferror(report->out))
        fwrite(text->data, 1, text->len, report->out);
    text->len = 0;
}

bool report_write(Report *report, const Record *record, FILE *out) {
    if (!spool_is_whole(&report->spool))
        return false;
    Buffer text = {0};
    Printer printer = {.out = &text, .scrubber = record->scrubber};
    report->out = out;
    report->format->write(report, &printer, record);
    if (text.overflowed)
        report->spool.error = EFBIG;
    if (!report->spool.error)
        fwrite(text.data, 1, text.len, out);
    printer_free(&printer);
    buffer_free(&text);
    return spool_is_whole(&report->spool);
}

Slice report_read_entry(Report *report, const SpoolEntry *entry, Scrubber **late) {
    *late = entry->serial < report->early ? report->late : NULL;
    buffer_clear(&report->scratch);
    read_entry(&report->spool, entry, &report->scratch);
    return buffer_slice(&report->scratch);
}

HeldCalls *report_held(Report *report, uint32_t id) {
    while (report->held.count <= id)
        VECTOR_PUSH(&report->held, (HeldCalls){0});
    return &report->held.items[id];
}

void report_release_held(HeldCalls *held) {
    for (size_t i = 0; i < held->transcripts.count; i++)
        transcript_release(held->transcripts.items[i].transcript);
    VECTOR_FREE(&held->transcripts);
    VECTOR_FREE(&held->times);
}

RunOutcome report_outcome(const Record *record) {
    const uint32_t *tasks = record->totals.tasks;
    if (!record->ended || record->is_unfinished || tasks[STATE_WAITING] || tasks[STATE_RUNNING])
        return RUN_UNFINISHED;
    if (record->signal)
        return RUN_INTERRUPTED;
    if (record->totals.not_run == record->totals.all && record->graph->shard.count == 1)
        return RUN_NOT_RUN;
    return record_passed(record) ? RUN_PASSED : RUN_FAILED;
}

static const struct {
    const char *name, *words;
} outcomes[] = {
    [RUN_PASSED] = {"passed", "the run passed"},
    [RUN_FAILED] = {"failed", "the run did not pass"},
    [RUN_INTERRUPTED] = {"interrupted", "the run was interrupted"},
    [RUN_UNFINISHED] = {"unfinished", "the run did not finish"},
    [RUN_NOT_RUN] = {"not_run", "no task was run"},
};

const char *report_outcome_name(RunOutcome outcome) {
    return outcomes[outcome].name;
}

const char *report_outcome_words(RunOutcome outcome) {
    return outcomes[outcome].words;
}

Nanos report_task_duration(const TaskRun *run) {
    return task_run_duration(run, 0);
}
