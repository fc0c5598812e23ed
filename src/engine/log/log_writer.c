#include "log/log_writer.h"

#include "log/log_exchange.h"
#include "log/log_graph.h"
#include "log/log_rescrub.h"
#include "log/log_step.h"

// A later step may show that an earlier one held a secret. A file can be put right afterwards, so a
// step's lines wait only for its own end. Those for a pipe wait for the task's. Past these limits
// exchanges go out as they come.
enum { MAX_HELD_EXCHANGES = 64, MAX_HELD_BYTES = 1 << 20 };
enum { HAND_OVER_SIZE = 64 << 10 };

typedef struct {
    KeptTranscript sent;
    Nanos at;
    bool is_shown;
} HeldExchange;

typedef struct {
    VECTOR(HeldExchange) transcripts;
    size_t next, bytes;      // the first that is not written, and the size of all their bodies
    VECTOR(Nanos) step_ends; // of the latest steps, which are not written
} Held;

struct LogWriter {
    RecordListener listener;
    const Record *record;
    LogFile *file;
    LogLine line;
    size_t body_cap;
    VECTOR(Held) held; // by the id of a task, which lasts through a change of the graph
    bool owes_graph;   // until the plan's secrets, which follow it, are known
    Nanos graph_at;
    bool can_rescrub;
    uint64_t secrets_version;
    uint64_t lines, early_lines; // so far, and before the scrubber last learnt something
};

static Held *held_of(LogWriter *writer, uint32_t task) {
    return &writer->held.items[writer->record->runs[task].id];
}

static void hand_over(LogWriter *writer) {
    log_file_append(writer->file, buffer_slice(&writer->line.out));
    buffer_clear(&writer->line.out);
}

static void note_secrets(LogWriter *writer) {
    uint64_t version = scrubber_version(writer->line.scrubber);
    if (version != writer->secrets_version)
        writer->early_lines = writer->lines;
    writer->secrets_version = version;
}

static void hide_late_secrets(LogWriter *writer) {
    note_secrets(writer);
    if (writer->can_rescrub && writer->early_lines)
        log_file_rescrub(writer->file, writer->early_lines, writer->line.scrubber);
    writer->early_lines = 0;
}

static LogLine *begin_line(LogWriter *writer, const char *type) {
    note_secrets(writer);
    log_line_begin(&writer->line, type);
    return &writer->line;
}

static void end_line(LogWriter *writer) {
    log_line_end(&writer->line);
    writer->lines++;
    if (writer->line.out.len >= HAND_OVER_SIZE)
        hand_over(writer);
}

static LogLine *begin_task_line(LogWriter *writer, const char *type, uint32_t task, Nanos at) {
    LogLine *line = begin_line(writer, type);
    log_line_number(line, "at", (uint64_t)at);
    log_line_number(line, "task", task);
    log_line_bytes(line, "name", writer->record->graph->tasks[task].name);
    log_line_number(line, "run", writer->record->runs[task].number);
    return line;
}

static void write_graph(LogWriter *writer) {
    bool is_first = writer->lines == 0;
    LogLine *line = begin_line(writer, is_first ? "run" : "graph");
    if (is_first) {
        log_line_number(line, "format", LOG_FORMAT);
        log_line_bytes(line, "vero", SLICE(VERO_VERSION));
        log_line_number(line, "body_cap", writer->body_cap);
    }
    log_line_number(line, "at", (uint64_t)writer->graph_at);
    log_graph_write(line, writer->record);
    end_line(writer);
    writer->owes_graph = false;
}

static void write_exchange(LogWriter *writer, const char *type, uint32_t task, HeldExchange held) {
    LogLine *line = begin_task_line(writer, type, task, held.at);
    log_line_number(line, "step", held.sent.step + 1);
    log_line_flag(line, "shown", held.is_shown);
    log_exchange_write(line, held.sent.transcript, writer->body_cap);
    end_line(writer);
}

// Those of the steps up to `last_step`.
static void write_held(LogWriter *writer, uint32_t task, uint32_t last_step) {
    Held *held = held_of(writer, task);
    for (; held->next < held->transcripts.count; held->next++) {
        HeldExchange transcript = held->transcripts.items[held->next];
        if (transcript.sent.step > last_step)
            return;
        write_exchange(writer, "exchange", task, transcript);
        transcript_release(transcript.sent.transcript);
    }
    held->transcripts.count = held->next = held->bytes = 0;
}

static void hold_exchange(LogWriter *writer, const Event *event) {
    Held *held = held_of(writer, event->task);
    Transcript *transcript = transcript_retain(event->sent.transcript);
    VECTOR_PUSH(&held->transcripts,
                (HeldExchange){{event->sent.step, transcript}, event->at, .is_shown = false});
    held->bytes +=
        transcript_request(transcript)->body.size + transcript_response(transcript)->body.size;
    if (!record_awaits_secrets(writer->record, event->task) &&
        (held->transcripts.count > MAX_HELD_EXCHANGES || held->bytes > MAX_HELD_BYTES))
        write_held(writer, event->task, UINT32_MAX);
}

// Marks the step's call among the held exchanges. False, with none marked, unless it is all there.
static bool mark_shown(Held *held, const StepResult *result) {
    HeldExchange *items = held->transcripts.items;
    size_t found = 0, end = held->next;
    for (; end < held->transcripts.count && found < result->shown_count; end++) {
        items[end].is_shown = items[end].sent.transcript == result->shown[found];
        found += items[end].is_shown;
    }
    for (size_t i = held->next; found < result->shown_count && i < end; i++)
        items[i].is_shown = false;
    return found == result->shown_count;
}

static void write_step(LogWriter *writer, uint32_t task, const StepResult *result, Nanos at) {
    bool is_marked = mark_shown(held_of(writer, task), result);
    write_held(writer, task, result->step);
    for (size_t i = 0; !is_marked && i < result->shown_count; i++)
        write_exchange(writer, "shown", task,
                       (HeldExchange){{result->step, result->shown[i]}, at, .is_shown = false});
    for (size_t i = 0; i < result->verdict_count; i++) {
        log_line_number(begin_task_line(writer, "assertion", task, at), "step", result->step + 1);
        log_step_write_verdict(&writer->line, &result->verdicts[i]);
        end_line(writer);
    }
    log_line_number(begin_task_line(writer, "step", task, at), "step", result->step + 1);
    log_step_write(&writer->line, result);
    end_line(writer);
}

static void write_steps(LogWriter *writer, uint32_t task) {
    Held *held = held_of(writer, task);
    const TaskRun *run = &writer->record->runs[task];
    size_t first = run->steps.count - held->step_ends.count;
    for (size_t i = 0; i < held->step_ends.count; i++)
        write_step(writer, task, run->steps.items[first + i], held->step_ends.items[i]);
    held->step_ends.count = 0;
}

static void write_work(LogWriter *writer, uint32_t task) {
    Held *held = held_of(writer, task);
    write_steps(writer, task);
    write_held(writer, task, UINT32_MAX);
    VECTOR_FREE(&held->transcripts);
    VECTOR_FREE(&held->step_ends);
}

static void write_change(LogWriter *writer, const Event *event) {
    TaskChange change = event->change;
    if (state_is_final(change.state))
        write_work(writer, event->task);
    LogLine *line = begin_task_line(writer, "task", event->task, event->at);
    log_line_flag(line, "join", writer->record->graph->tasks[event->task].is_join);
    log_line_name(line, "state", log_names_state, change.state);
    if (change.state == STATE_WAITING)
        log_line_name(line, "wait", log_names_wait, change.wait);
    if (change.state == STATE_WAITING && change.wait == WAIT_HOLD)
        log_line_number(line, "hold", change.subject);
    if (change.cause != CAUSE_NONE)
        log_line_name(line, "cause", log_names_cause, change.cause);
    if (cause_names_task(change.cause))
        log_line_number(line, "because", change.subject);
    log_line_count(line, "requests", change.requests);
    end_line(writer);
}

static void write_summary(LogWriter *writer, const Event *event) {
    const Record *record = writer->record;
    LogLine *line = begin_line(writer, "summary");
    log_line_number(line, "at", (uint64_t)event->at);
    log_line_count(line, "signal", (uint64_t)event->signal);
    log_line_number(line, "tasks", record->totals.all);
    for (State state = STATE_PASSED; state < STATE_COUNT; state++)
        log_line_number(line, state_name(state), record->totals.tasks[state]);
    log_line_number(line, "requests", record->totals.requests);
    end_line(writer);
}

static void note_graph(LogWriter *writer, const Event *event) {
    while (writer->held.count < writer->record->id_count)
        VECTOR_PUSH(&writer->held, (Held){0});
    writer->owes_graph = true;
    writer->graph_at = event->at;
}

static void hear(RecordListener *listener, const Record *record, const Event *event) {
    LogWriter *writer = (LogWriter *)listener;
    (void)record;
    if (writer->owes_graph && event->kind != EVENT_SECRET && event->kind != EVENT_GRAPH)
        write_graph(writer);
    switch (event->kind) {
    case EVENT_GRAPH:
        note_graph(writer, event);
        break;
    case EVENT_RERUN:
        begin_task_line(writer, "rerun", event->task, event->at);
        end_line(writer);
        break;
    case EVENT_TASK:
        write_change(writer, event);
        break;
    case EVENT_TRANSCRIPT:
        hold_exchange(writer, event);
        break;
    case EVENT_STEP:
        VECTOR_PUSH(&held_of(writer, event->task)->step_ends, event->at);
        if (writer->can_rescrub)
            write_steps(writer, event->task);
        break;
    case EVENT_END:
        hand_over(writer);
        hide_late_secrets(writer);
        write_summary(writer, event);
        break;
    case EVENT_SECRET:
    case EVENT_PROGRESS:
    case EVENT_DEBUG:
        break;
    }
    if (writer->line.out.len)
        hand_over(writer);
}

LogWriter *log_writer_start(Record *record, int descriptor, size_t body_cap, LogBrake *brake) {
    LogWriter *writer = MEMORY_NEW(LogWriter);
    *writer = (LogWriter){.listener = {hear},
                          .record = record,
                          .file = log_file_start(descriptor, brake),
                          .line.scrubber = record->scrubber,
                          .body_cap = body_cap,
                          .can_rescrub = log_rescrub_is_possible(descriptor)};
    record_listen(record, &writer->listener);
    return writer;
}

int log_writer_finish(LogWriter *writer) {
    hide_late_secrets(writer);
    int failure = log_file_finish(writer->file);
    log_line_free(&writer->line);
    VECTOR_FREE(&writer->held);
    free(writer);
    return failure;
}
