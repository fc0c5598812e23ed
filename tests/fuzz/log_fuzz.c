// A log is refused, or gives text that is safe for a terminal and reports that are well formed.
#include "fuzz.h"
#include "scratch.h"

#include "base/text.h"
#include "log/log_merge.h"
#include "report/report.h"
#include "report/text_report.h"
#include "value/json.h"

static const ReportFormat *const formats[] = {&json_report, &har_report, &junit_report,
                                              &html_report, &tap_report};

static void require_safe(Slice text) {
    FUZZ_REQUIRE(text_is_utf8(text) && !slice_contains(text, SLICE("\x1b")));
}

static void write_report(Report *report, const Record *record, Arena *arena) {
    char *data = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&data, &len);
    FUZZ_REQUIRE(out && report_write(report, record, out));
    fclose(out);
    Slice text = {data, len};
    require_safe(text);
    const bool is_json = report->format == &json_report || report->format == &har_report;
    FUZZ_REQUIRE(!is_json || json_parse(text, arena, NULL, &(Error){0}));
    free(data);
}

static void report_on(const char *const *paths, size_t count, bool retains, Arena *arena) {
    Record *record = record_new();
    if (retains)
        record_retain(record, 256);
    TextReport text = text_report_make((TextOptions){VERBOSITY_VERBOSE, .latest_only = true});
    record_listen(record, &text.listener);
    Report *reports[COUNT_OF(formats)];
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        reports[i] = report_new(formats[i]);
        record_listen(record, &reports[i]->listener);
    }
    Error error = {0};
    if (log_merge(paths, count, record, &(Slice){0}, arena, &error) == LOG_READ) {
        require_safe(buffer_slice(&text.pending));
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            write_report(reports[i], record, arena);
    } else {
        fuzz_require_message(error.message);
    }
    record_free(record);
    text_report_free(&text);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        report_free(reports[i]);
}

// A NUL parts the logs of two shards.
void fuzz_one(Slice input, Arena *arena) {
    Slice second = input, first = slice_split(&second, '\0');
    const char *paths[2] = {scratch_write("-1.jsonl", first, arena).data};
    if (second.data)
        paths[1] = scratch_write("-2.jsonl", second, arena).data;
    report_on(paths, second.data ? 2 : 1, input.len % 2, arena);
}
