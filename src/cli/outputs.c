#include "cli/outputs.h"

#include "cli/console.h"
#include "cli/output_file.h"
#include "log/log_reader.h"
#include "log/log_writer.h"
#include "report/report.h"

#include <errno.h>

typedef struct {
    const char *flag, *path;    // as the user gave them
    const ReportFormat *format; // NULL for the event log, which is written as the run goes
    OutputFile file;
    Report *report;
} Output;

struct Outputs {
    Arena arena;
    VECTOR(Output) list;
    const Output *log; // among them, or NULL
    size_t body_cap;
    LogWriter *log_writer;
    int log_failure; // an errno
};

#define EACH_OUTPUT(output, outputs)                                                               \
    for (Output * (output) = (outputs)->list.items;                                                \
         (output) && (output) < (outputs)->list.items + (outputs)->list.count; (output)++)

static bool refuse(const Output *output, const char *cause) {
    console_complain("cannot write --%s %s: %s", output->flag, output->path, cause);
    return false;
}

static bool holds_output(const OutputFile *file, const ReportFormat *format) {
    const Slice opening = slice_of(format ? format->opening : "{\"type\":\"run\"");
    FILE *stream = file->kind == OUTPUT_OLD_FILE ? fopen(file->path.data, "re") : NULL;
    if (!stream)
        return false;
    char start[BUFSIZ];
    size_t len = fread(start, 1, opening.len, stream);
    fclose(stream);
    return slice_equal((Slice){start, len}, opening);
}

// As in `vero run --json *.json`, where the flag takes the first plan for its file.
static bool would_destroy(const Output *output) {
    return output->file.kind == OUTPUT_OLD_FILE && output->file.status.st_size > 0 &&
           !holds_output(&output->file, output->format);
}

static bool add(Outputs *outputs, Output output) {
    Error error;
    if (!output_file_find(output.path, &output.file, &outputs->arena, &error))
        return refuse(&output, error.message.data);
    EACH_OUTPUT(other, outputs) {
        if (output_file_collides(&output.file, &other->file))
            return refuse(&output,
                          arena_format(&outputs->arena, "--%s writes there too", other->flag).data);
    }
    VECTOR_PUSH(&outputs->list, output);
    return true;
}

typedef struct {
    Output items[6]; // with no path where the flag was not given
} Wanted;

static Wanted wanted_by(const Options *options) {
    return (Wanted){{
        {"events", options->events, .format = NULL},
        {"html", options->html, .format = &html_report},
        {"junit", options->junit, .format = &junit_report},
        {"tap", options->tap, .format = &tap_report},
        {"har", options->har, .format = &har_report},
        {"json", options->json, .format = &json_report},
    }};
}

static bool add_wanted(Outputs *outputs, const Options *options) {
    const Wanted wanted = wanted_by(options);
    for (size_t i = 0; i < COUNT_OF(wanted.items); i++) {
        if (wanted.items[i].path && !add(outputs, wanted.items[i]))
            return false;
    }
    return true;
}

static bool is_among(const OutputFile *file, const Arguments *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        if (output_file_overwrites(file, paths->items[i]))
            return true;
    }
    return false;
}

static bool is_log_of_passed_run(const char *path) {
    Arena arena = {0};
    Record *record = log_reader_load(path, &arena, &(Error){0});
    bool has_passed = record && record_passed(record);
    if (record)
        record_free(record);
    arena_free(&arena);
    return has_passed;
}

// The log of a run that did not pass cannot be mistaken for a pass, and --failed may yet read it.
static bool is_worth_keeping(const Output *output, const Options *options) {
    return is_among(&output->file, &options->failed_logs) ||
           (!output->format && !is_log_of_passed_run(output->path));
}

void outputs_remove_stale(const Options *options) {
    Wanted wanted = wanted_by(options);
    Arena arena = {0};
    for (Output *it = wanted.items; it < wanted.items + COUNT_OF(wanted.items); it++) {
        if (it->path && output_file_find(it->path, &it->file, &arena, &(Error){0}) &&
            holds_output(&it->file, it->format) && !is_worth_keeping(it, options))
            output_file_remove_old(&it->file);
    }
    arena_free(&arena);
}

static bool spares(Outputs *outputs, Slice input) {
    EACH_OUTPUT(output, outputs) {
        const char *path = arena_copy(&outputs->arena, input).data;
        if (output_file_overwrites(&output->file, path))
            return refuse(output, arena_format(&outputs->arena, "it is the input %s", path).data);
    }
    return true;
}

// Only the event log may take the place of one.
static bool spares_failed_logs(const Outputs *outputs, const Arguments *logs) {
    EACH_OUTPUT(output, outputs) {
        if (output->format && is_among(&output->file, logs))
            return refuse(output, "it is the log that --failed reads");
    }
    return true;
}

static bool spares_all(Outputs *outputs, const Options *options, const Slice *inputs,
                       size_t input_count) {
    const char *named[] = {options->ca_cert, options->client_cert, options->client_key,
                           options->theme && strchr(options->theme, '/') ? options->theme : NULL};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (named[i] && !spares(outputs, slice_of(named[i])))
            return false;
    }
    for (size_t i = 0; i < input_count; i++) {
        if (!spares(outputs, inputs[i]))
            return false;
    }
    if (!spares_failed_logs(outputs, &options->failed_logs))
        return false;
    EACH_OUTPUT(output, outputs) {
        if (would_destroy(output))
            return refuse(output, "it holds something that this flag did not write; name another "
                                  "file after the flag, or delete this one");
    }
    return true;
}

Outputs *outputs_open(const Options *options, const Slice *inputs, size_t input_count) {
    if (options->events_body_cap != SIZE_MAX && !options->events) {
        console_complain("--events-body-cap needs --events");
        return NULL;
    }
    Outputs *outputs = MEMORY_NEW(Outputs);
    if (!add_wanted(outputs, options) || !spares_all(outputs, options, inputs, input_count)) {
        outputs_free(outputs);
        return NULL;
    }
    EACH_OUTPUT(output, outputs) {
        if (output->file.kind == OUTPUT_STDOUT)
            output_file_reserve_stdout();
        if (output->format)
            output->report = report_new(output->format);
        else
            outputs->log = output;
    }
    outputs->body_cap = options->events_body_cap;
    return outputs;
}

void outputs_free(Outputs *outputs) {
    if (!outputs)
        return;
    EACH_OUTPUT(output, outputs) {
        report_free(output->report);
    }
    VECTOR_FREE(&outputs->list);
    arena_free(&outputs->arena);
    free(outputs);
}

Keep outputs_keep(const Outputs *outputs, Keep keep) {
    EACH_OUTPUT(output, outputs) {
        Keep needs = output->format ? output->format->needs : LOG_WRITER_NEEDS;
        keep.passed_steps |= needs.passed_steps;
        keep.passed_calls |= needs.passed_calls;
        keep.passed_values |= needs.passed_values;
        keep.transcripts |= needs.transcripts;
    }
    return keep;
}

void outputs_begin(Outputs *outputs, Record *record) {
    EACH_OUTPUT(output, outputs) {
        if (!output->report)
            continue;
        output_file_remove_old(&output->file);
        record_listen(record, &output->report->listener);
    }
}

void outputs_start_log(Outputs *outputs, Record *record, LogBrake *brake) {
    if (!outputs->log)
        return;
    int descriptor = output_file_open(&outputs->log->file);
    if (descriptor < 0)
        outputs->log_failure = errno;
    else
        outputs->log_writer = log_writer_start(record, descriptor, outputs->body_cap, brake);
}

bool outputs_finish_log(Outputs *outputs) {
    if (outputs->log_writer)
        outputs->log_failure = log_writer_finish(outputs->log_writer);
    outputs->log_writer = NULL;
    return !outputs->log_failure || refuse(outputs->log, strerror(outputs->log_failure));
}

static bool write_report(const Output *output, const Record *record) {
    OutputDraft draft;
    if (!output_file_begin(&output->file, &draft))
        return false;
    bool whole = report_write(output->report, record, draft.stream);
    return output_file_finish(&output->file, &draft, whole);
}

bool outputs_write(Outputs *outputs, const Record *record) {
    bool written = true;
    EACH_OUTPUT(output, outputs) {
        if (!output->report || write_report(output, record))
            continue;
        const char *place = output->report->spool.error ? "temporary file in TMPDIR or /tmp: " : "";
        written =
            refuse(output, arena_format(&outputs->arena, "%s%s", place, strerror(errno)).data);
    }
    return written;
}
