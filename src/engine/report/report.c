#include "report/report.h"

#include <time.h>

enum { FLUSH_SIZE = 64 << 10 };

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
        fwrite(text->data, 1, text->len - 1, report->out);
    text->data[0] = text->data[text->len - 1];
    text->len = 1;
}

bool report_write(Report *report, const Record *record, FILE *out) {
    if (!spool_is_whole(&report->spool))
        return false;
    Buffer text = {0};
    Printer printer = {.out = &text, .scrubber = record->scrubber};
    report->out = out;
    report->format->write(report, &printer, record);
    if (!report->spool.error)
        fwrite(text.data, 1, text.len, out);
    printer_free(&printer);
    buffer_free(&text);
    return spool_is_whole(&report->spool);
}

void report_read_entry(Report *report, const SpoolEntry *entry, Rescrub *rescrub, Buffer *out) {
    if (entry->serial >= report->early) {
        spool_read(&report->spool, entry, out);
        return;
    }
    buffer_clear(&report->scratch);
    spool_read(&report->spool, entry, &report->scratch);
    rescrub(report->late, out, buffer_slice(&report->scratch));
}

HeldExchanges *report_held(Report *report, uint32_t id) {
    while (report->held.count <= id)
        VECTOR_PUSH(&report->held, (HeldExchanges){0});
    return &report->held.items[id];
}

void report_release_held(HeldExchanges *held) {
    for (size_t i = 0; i < held->transcripts.count; i++)
        transcript_release(held->transcripts.items[i].transcript);
    VECTOR_FREE(&held->transcripts);
}

RunOutcome report_outcome(const Record *record) {
    const uint32_t *tasks = record->totals.tasks;
    if (!record->ended || record->is_unfinished || tasks[STATE_WAITING] || tasks[STATE_RUNNING])
        return RUN_UNFINISHED;
    if (record->signal)
        return RUN_INTERRUPTED;
    return record_passed(record) ? RUN_PASSED : RUN_FAILED;
}

static const struct {
    const char *name, *words;
} outcomes[] = {
    [RUN_PASSED] = {"passed", "the run passed"},
    [RUN_FAILED] = {"failed", "the run did not pass"},
    [RUN_INTERRUPTED] = {"interrupted", "the run was interrupted"},
    [RUN_UNFINISHED] = {"unfinished", "the run did not finish"},
};

const char *report_outcome_name(RunOutcome outcome) {
    return outcomes[outcome].name;
}

const char *report_outcome_words(RunOutcome outcome) {
    return outcomes[outcome].words;
}

Nanos report_task_duration(const TaskRun *run) {
    return run->started_at >= 0 && run->ended_at >= 0 ? run->ended_at - run->started_at : 0;
}

static void print_thousandths(Printer *printer, uint64_t count) {
    const char digits[] = {'.', (char)('0' + count / 100 % 10), (char)('0' + count / 10 % 10),
                           (char)('0' + count % 10)};
    buffer_append(printer->out, (Slice){digits, sizeof digits});
}

void report_print_duration(Printer *printer, Nanos duration, Nanos unit) {
    uint64_t thousandths = duration > 0 ? (uint64_t)(duration / (unit / 1000)) : 0;
    buffer_append_unsigned(printer->out, thousandths / 1000);
    print_thousandths(printer, thousandths);
}

void report_print_date(Printer *printer, Nanos wall) {
    time_t seconds = wall / SECOND;
    struct tm parts;
    char text[sizeof "2027-01-02T04:44:36"];
    size_t len = strftime(text, sizeof text, "%FT%T", gmtime_r(&seconds, &parts));
    buffer_append(printer->out, (Slice){text, len});
    print_thousandths(printer, (uint64_t)(wall / MILLISECOND));
    printer_words(printer, "Z");
}
