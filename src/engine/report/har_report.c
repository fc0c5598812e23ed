#include "report/har_report.h"

#include "report/har_message.h"
#include "report/json_field.h"
#include "report/json_rescrub.h"

// In whole microseconds, so that the parts as written add up to the total as written.
static Nanos length_of(const Timing *timing, Phase phase) {
    Nanos length = timing->phases[phase];
    return length < 0 ? 0 : length - length % MICROSECOND;
}

static void print_phase(Printer *printer, const char *name, const Timing *timing, Phase phase,
                        Nanos extra) {
    json_field_duration(printer, name,
                        timing->phases[phase] < 0 ? -1 : length_of(timing, phase) + extra, "-1");
}

// HAR counts the handshake within `connect` too. Sending is part of ttfb, and so of `wait`.
static void print_timings(Printer *printer, const Timing *timing) {
    Nanos known = 0;
    for (Phase phase = 0; phase < PHASE_TOTAL; phase++)
        known += length_of(timing, phase);
    Nanos total = length_of(timing, PHASE_TOTAL);
    Nanos rest = total > known ? total - known : 0;
    bool answered = timing->phases[PHASE_TTFB] >= 0;
    json_field_duration(printer, "time", known + rest, "0");
    json_field(printer, "timings", "{\"blocked\":-1");
    print_phase(printer, "dns", timing, PHASE_DNS, 0);
    print_phase(printer, "connect", timing, PHASE_CONNECT, length_of(timing, PHASE_TLS));
    print_phase(printer, "ssl", timing, PHASE_TLS, 0);
    json_field(printer, "send", "0");
    json_field_duration(printer, "wait", answered ? length_of(timing, PHASE_TTFB) : rest, "0");
    json_field_duration(printer, "receive", answered ? rest : 0, "0");
    printer_words(printer, "}");
}

static void add_entry(Report *report, Printer *printer, const Record *record, uint32_t task,
                      KeptTranscript sent) {
    const Transcript *transcript = sent.transcript;
    Nanos started = clock_after(record->graph->wall_origin, transcript->timing.started);
    printer_words(printer, "{");
    json_field_date(printer, "startedDateTime", started);
    json_field_string(printer, "_task", record->graph->tasks[task].name);
    json_field_count(printer, "_step", sent.step + 1);
    json_field_count(printer, "_call", transcript->call + 1);
    json_field_word(printer, "_role", transcript_role_name(transcript->role));
    if (transcript->failure.kind != FAILURE_NONE)
        json_field_text(printer, "_error", transcript->failure.words);
    print_timings(printer, &transcript->timing);
    har_message_print_request(printer, transcript);
    har_message_print_response(printer, transcript);
    json_field(printer, "cache", "{}}");
    spool_commit(&report->spool, &record->runs[task], started);
}

static void hear(Report *report, Printer *printer, const Record *record, const Event *event) {
    bool ends = event->kind == EVENT_TASK && state_is_final(event->change.state);
    if (!ends && event->kind != EVENT_TRANSCRIPT && event->kind != EVENT_RERUN)
        return;
    HeldExchanges *held = report_held(report, record->runs[event->task].id);
    if (event->kind != EVENT_TRANSCRIPT) {
        for (size_t i = 0; ends && i < held->transcripts.count; i++)
            add_entry(report, printer, record, event->task, held->transcripts.items[i]);
        report_release_held(held);
    } else if (record_awaits_secrets(record, event->task)) {
        VECTOR_PUSH(&held->transcripts,
                    (KeptTranscript){event->sent.step, transcript_retain(event->sent.transcript)});
    } else {
        add_entry(report, printer, record, event->task,
                  (KeptTranscript){event->sent.step, event->sent.transcript});
    }
}

static void write_har(Report *report, Printer *printer, const Record *record) {
    RunOutcome outcome = report_outcome(record);
    printer_words(printer, har_report.opening);
    printer_words(printer, "\"" VERO_VERSION "\"}");
    json_field_word(printer, "comment", report_outcome_words(outcome));
    json_field_word(printer, "_outcome", report_outcome_name(outcome));
    json_field(printer, "entries", "[");
    spool_settle(&report->spool, record);
    for (size_t i = 0; i < report->spool.entries.count; i++) {
        json_field(printer, NULL, "\n");
        report_read_entry(report, &report->spool.entries.items[i], json_rescrub_har, printer->out);
        report_flush(report, printer);
    }
    printer_words(printer, "\n]}}\n");
}

const ReportFormat har_report = {
    {.transcripts = true},
    hear,
    write_har,
    "{\"log\":{\"version\":\"1.2\",\"creator\":{\"name\":\"vero\",\"version\":"};
