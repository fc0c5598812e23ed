#include "log/log_writer.h"

#include "log/log_format.h"

// A later step may show that an earlier one held a secret. A file can be put right afterwards, so a
// step's lines wait only for its own end. Those for a pipe wait for the task's. Past these limits
// transcripts go out as they come.
enum { MAX_HELD_TRANSCRIPTS = 64, MAX_HELD_BYTES = 1 << 20 };
// Whether its bodies are kept whole is known only at a step's end, so they wait for that while all
// tasks together hold less than this.
enum { MAX_BYTES_AWAITING_VERDICTS = 32 << 20 };
// For the large bodies of failed steps, in one round. Half of it is only for their final calls.
enum { WHOLE_BODIES_BUDGET = 64 << 20 };
enum { DEFAULT_BODY_CAP = 64 << 10 };
enum { HAND_OVER_SIZE = 64 << 10 };

typedef struct {
    KeptTranscript sent;
    Nanos at;
    bool is_shown;
} HeldTranscript;

typedef struct {
    VECTOR(HeldTranscript) transcripts;
    size_t next, bytes;      // the first that is not written, and the size of all their bodies
    VECTOR(Nanos) step_ends; // of the latest steps, which are not written
} Held;

struct LogWriter {
    RecordListener listener;
    const Record *record;
    LogFile *file;
    LogCodec log;
    VECTOR(Held) held; // by the id of a task, which lasts through a change of the graph
    bool is_graph_due; // until the plan's secrets, which follow it, are known
    Nanos graph_at;
    bool can_rescrub;
    bool keeps_failures_whole;
    size_t held_bytes, whole_bytes; // of all tasks; and what is spent of that budget
    uint64_t secrets_version;
    uint64_t lines, early_lines; // so far, and before the scrubber last learnt something
};

static Held *held_of(LogWriter *writer, uint32_t task) {
    return &writer->held.items[writer->record->runs[task].id];
}

static void hand_over(LogWriter *writer) {
    log_file_append(writer->file, buffer_slice(&writer->log.out));
    buffer_clear(&writer->log.out);
}

static void note_secrets(LogWriter *writer) {
    uint64_t version = scrubber_version(writer->log.scrubber);
    if (version != writer->secrets_version)
        writer->early_lines = writer->lines;
    writer->secrets_version = version;
}

static void hide_late_secrets(LogWriter *writer) {
    note_secrets(writer);
    if (writer->can_rescrub && writer->early_lines)
        log_file_rescrub(writer->file, writer->early_lines, writer->log.scrubber);
    writer->early_lines = 0;
}

static void write_line(LogWriter *writer, LogLine line) {
    note_secrets(writer);
    log_format_write(&writer->log, line, writer->record);
    writer->lines++;
    if (writer->log.out.len >= HAND_OVER_SIZE)
        hand_over(writer);
}

static void write_graph(LogWriter *writer) {
    write_line(writer, (LogLine){writer->lines ? LINE_GRAPH : LINE_RUN, writer->graph_at,
                                 .graph = writer->record->graph});
    writer->is_graph_due = false;
}

static bool spend_on_whole_bodies(LogWriter *writer, HeldTranscript held) {
    size_t bytes = transcript_body_bytes(held.sent.transcript);
    size_t budget = held.is_shown ? WHOLE_BODIES_BUDGET : WHOLE_BODIES_BUDGET / 2;
    if (bytes <= DEFAULT_BODY_CAP || writer->whole_bytes + bytes > budget)
        return false;
    writer->whole_bytes += bytes;
    return true;
}

// Those up to the step of `result`, or with NULL, all.
static void write_held(LogWriter *writer, uint32_t task, const StepResult *result) {
    bool has_failed = result && (result->state == STATE_FAILED || result->state == STATE_ERRORED);
    size_t cap = writer->log.body_cap;
    Held *held = held_of(writer, task);
    for (; held->next < held->transcripts.count; held->next++) {
        HeldTranscript next = held->transcripts.items[held->next];
        if (result && next.sent.step > result->step)
            return;
        if (has_failed && writer->keeps_failures_whole && spend_on_whole_bodies(writer, next))
            writer->log.body_cap = WHOLE_BODIES_BUDGET;
        write_line(writer,
                   (LogLine){LINE_EXCHANGE, next.at, task, next.sent.step,
                             .is_shown = next.is_shown, .transcript = next.sent.transcript});
        writer->log.body_cap = cap;
        transcript_release(next.sent.transcript);
    }
    writer->held_bytes -= held->bytes;
    held->transcripts.count = held->next = held->bytes = 0;
}

static void hold_transcript(LogWriter *writer, const Event *event) {
    Held *held = held_of(writer, event->task);
    Transcript *transcript = transcript_retain(event->sent.transcript);
    VECTOR_PUSH(&held->transcripts,
                (HeldTranscript){{event->sent.step, transcript}, event->at, .is_shown = false});
    held->bytes += transcript_body_bytes(transcript);
    writer->held_bytes += transcript_body_bytes(transcript);
    bool awaits_verdict =
        writer->keeps_failures_whole && writer->held_bytes <= MAX_BYTES_AWAITING_VERDICTS;
    if (!record_awaits_secrets(writer->record, event->task) &&
        (held->transcripts.count > MAX_HELD_TRANSCRIPTS ||
         (held->bytes > MAX_HELD_BYTES && !awaits_verdict)))
        write_held(writer, event->task, NULL);
}

// Marks the step's call among the held transcripts. False, with none marked, unless it is all
// there.
static bool mark_shown(Held *held, const StepResult *result) {
    HeldTranscript *items = held->transcripts.items;
    size_t found = 0, end = held->next;
    for (; end < held->transcripts.count && found < result->shown_count; end++) {
        items[end].is_shown = items[end].sent.transcript == result->shown[found];
        found += items[end].is_shown;
    }
    for (size_t i = held->next; found < result->shown_count && i < end; i++)
        items[i].is_shown = false;
    return found == result->shown_count;
}

static void write_step(LogWriter *writer, uint32_t task, StepResult *result, Nanos at) {
    bool is_marked = mark_shown(held_of(writer, task), result);
    write_held(writer, task, result);
    for (size_t i = 0; !is_marked && i < result->shown_count; i++)
        write_line(writer,
                   (LogLine){LINE_SHOWN, at, task, result->step, .transcript = result->shown[i]});
    for (size_t i = 0; i < result->verdict_count; i++)
        write_line(writer, (LogLine){LINE_ASSERTION, at, task, result->step,
                                     .verdict = &result->verdicts[i]});
    write_line(writer, (LogLine){LINE_STEP, at, task, result->step, .result = result});
}

static void write_steps(LogWriter *writer, uint32_t task) {
    Held *held = held_of(writer, task);
    const TaskRun *run = &writer->record->runs[task];
    size_t first = run->details->steps.count - held->step_ends.count;
    for (size_t i = 0; i < held->step_ends.count; i++)
        write_step(writer, task, run->details->steps.items[first + i], held->step_ends.items[i]);
    held->step_ends.count = 0;
}

static void write_all_held(LogWriter *writer, uint32_t task) {
    Held *held = held_of(writer, task);
    write_steps(writer, task);
    write_held(writer, task, NULL);
    VECTOR_FREE(&held->transcripts);
    VECTOR_FREE(&held->step_ends);
}

static void note_graph(LogWriter *writer, const Event *event) {
    while (writer->held.count < writer->record->id_count)
        VECTOR_PUSH(&writer->held, (Held){0});
    writer->is_graph_due = true;
    writer->graph_at = event->at;
}

static void hear(RecordListener *listener, const Record *record, const Event *event) {
    LogWriter *writer = (LogWriter *)listener;
    (void)record;
    if (writer->is_graph_due && event->kind != EVENT_SECRET && event->kind != EVENT_GRAPH)
        write_graph(writer);
    switch (event->kind) {
    case EVENT_GRAPH:
        note_graph(writer, event);
        break;
    case EVENT_RERUN:
        write_line(writer, (LogLine){LINE_RERUN, event->at, .task = event->task});
        break;
    case EVENT_TASK:
        if (state_is_final(event->change.state))
            write_all_held(writer, event->task);
        write_line(writer, (LogLine){LINE_TASK, event->at, event->task, .change = event->change});
        break;
    case EVENT_TRANSCRIPT:
        hold_transcript(writer, event);
        break;
    case EVENT_STEP:
        VECTOR_PUSH(&held_of(writer, event->task)->step_ends, event->at);
        if (writer->can_rescrub)
            write_steps(writer, event->task);
        break;
    case EVENT_END:
        writer->whole_bytes = 0;
        hand_over(writer);
        hide_late_secrets(writer);
        write_line(writer, (LogLine){LINE_SUMMARY, event->at, .signal = event->signal});
        break;
    case EVENT_SECRET:
    case EVENT_PROGRESS:
    case EVENT_POLL:
    case EVENT_DEBUG:
        break;
    }
    if (writer->log.out.len)
        hand_over(writer);
}

LogWriter *log_writer_start(Record *record, int descriptor, size_t body_cap, LogBrake *brake) {
    LogWriter *writer = MEMORY_NEW(LogWriter);
    *writer = (LogWriter){.listener = {hear},
                          .record = record,
                          .file = log_file_start(descriptor, brake),
                          .log = {.scrubber = record->scrubber,
                                  .body_cap = body_cap == SIZE_MAX ? DEFAULT_BODY_CAP : body_cap},
                          .keeps_failures_whole = body_cap == SIZE_MAX,
                          .can_rescrub = log_file_can_rescrub(descriptor)};
    record_listen(record, &writer->listener);
    return writer;
}

int log_writer_finish(LogWriter *writer) {
    hide_late_secrets(writer);
    int failure = log_file_finish(writer->file);
    log_codec_free(&writer->log);
    VECTOR_FREE(&writer->held);
    free(writer);
    return failure;
}
