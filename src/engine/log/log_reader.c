#include "log/log_reader.h"

#include "base/file.h"
#include "base/text.h"
#include "log/log_format.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

enum { READ_SIZE = 128 << 10 };

// The lines of a log, from a file or a pipe, in as much memory as the longest takes.
typedef struct {
    int descriptor;
    Buffer bytes;
    iconv_t converter; // NULL unless the log is in UTF-16
    Buffer unconverted;
    size_t next;     // where the next line starts in `bytes`
    uint32_t number; // of the line last given, from 1
    bool at_end;     // no line break followed that line
    int failure;     // an errno; EFBIG for a line past the buffer's ceiling
} Source;

static Slice unread(const Source *source) {
    return slice_skip(buffer_slice(&source->bytes), source->next);
}

static void drop_start(Buffer *bytes, size_t count) {
    if (count == 0)
        return;
    bytes->len -= count;
    memmove(bytes->data, bytes->data + count, bytes->len);
}

// The start of a character that a read has split stays for the next.
static void convert(Source *source) {
    char *next = source->unconverted.data;
    size_t left = source->unconverted.len, size = 2 * left, room = size;
    char *end = buffer_reserve(&source->bytes, size);
    if (!end)
        source->failure = EFBIG;
    else if (iconv(source->converter, &next, &left, &end, &room) == (size_t)-1 && errno != EINVAL)
        source->failure = errno;
    source->bytes.len += size - room;
    drop_start(&source->unconverted, source->unconverted.len - left);
}

static bool read_more(Source *source) {
    if (source->failure)
        return false;
    drop_start(&source->bytes, source->next);
    source->next = 0;
    Buffer *bytes = source->converter ? &source->unconverted : &source->bytes;
    char *room = buffer_reserve(bytes, READ_SIZE);
    ssize_t count = room ? TEMP_FAILURE_RETRY(read(source->descriptor, room, READ_SIZE)) : -1;
    if (count < 0)
        source->failure = room ? errno : EFBIG;
    else
        bytes->len += (size_t)count;
    if (count > 0 && source->converter)
        convert(source);
    return count > 0;
}

// The first bytes, without waiting for a whole line. It finds the encoding.
static Slice peek(Source *source) {
    read_more(source);
    const char *encoding = saved_text_utf16(unread(source));
    if (encoding) {
        source->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)source->converter == -1)
            memory_exhausted();
        source->unconverted = source->bytes;
        source->bytes = (Buffer){0};
        convert(source);
    }
    return unread(source);
}

// The line lasts until the next call. False at the end, or on a failure.
static bool next_line(Source *source, Slice *line) {
    for (size_t searched = 0; !source->at_end;) {
        Slice rest = unread(source);
        const char *end = memchr(rest.data + searched, '\n', rest.len - searched);
        searched = rest.len;
        if (!end && read_more(source))
            continue;
        *line = end ? slice_take(rest, (size_t)(end - rest.data)) : unread(source);
        source->next += line->len + (end != NULL);
        source->at_end = !end;
        source->number++;
        return !source->failure;
    }
    return false;
}

static void close_source(Source *source) {
    if (source->descriptor >= 0)
        close(source->descriptor);
    if (source->converter)
        iconv_close(source->converter);
    buffer_free(&source->unconverted);
    buffer_free(&source->bytes);
}

typedef struct {
    State state;
    bool has_fault;     // a step did not pass
    uint32_t steps;     // that have ended
    uint32_t last_sent; // the step of its latest transcript
    uint32_t transcripts;
} ReplayedTask;

// Turns lines back into events.
typedef struct {
    EventSink *sink;
    const Graph *graph;
    ReplayedTask *tasks;
    Nanos latest;
    bool in_round;
    VECTOR(uint32_t) reruns; // held until their graph comes
    // What the next "step" line completes.
    StepResult *step;
    VECTOR(Verdict) verdicts;
    VECTOR(Transcript *) shown;
} Replay;

static void pass_on(Replay *replay, Event event) {
    replay->latest = event.at > replay->latest ? event.at : replay->latest;
    replay->sink->take(replay->sink, &event);
}

static void forget_step(Replay *replay) {
    step_result_free(replay->step);
    replay->step = NULL;
    replay->verdicts.count = 0;
    while (replay->shown.count)
        transcript_release(replay->shown.items[--replay->shown.count]);
}

static void free_replay(Replay *replay) {
    forget_step(replay);
    VECTOR_FREE(&replay->verdicts);
    VECTOR_FREE(&replay->shown);
    VECTOR_FREE(&replay->reruns);
    free(replay->tasks);
}

// False where two tasks would become one.
static bool carry_tasks_over(const Replay *replay, const Graph *graph, ReplayedTask *tasks) {
    uint32_t *successors = graph_match(replay->graph, graph);
    bool *is_taken = MEMORY_ARRAY(bool, graph->task_count);
    bool are_distinct = true;
    for (uint32_t old = 0; old < replay->graph->task_count; old++) {
        uint32_t task = successors[old];
        if (task == GRAPH_NO_TASK)
            continue;
        are_distinct &= !is_taken[task];
        is_taken[task] = true;
        tasks[task] = replay->tasks[old];
    }
    free(is_taken);
    free(successors);
    return are_distinct;
}

static void take_graph(Replay *replay, LogCodec *log, const LogLine *line) {
    Graph *graph = line->graph;
    for (size_t i = 0; i < replay->reruns.count; i++)
        replay->tasks[replay->reruns.items[i]] = (ReplayedTask){0};
    ReplayedTask *tasks = MEMORY_ARRAY(ReplayedTask, graph->task_count);
    if (log->fault ||
        (replay->graph && !log_check(log, "tasks", carry_tasks_over(replay, graph, tasks)))) {
        free(tasks);
        graph_free(graph);
        return;
    }
    for (size_t i = 0; i < replay->reruns.count; i++)
        pass_on(replay,
                (Event){.kind = EVENT_RERUN, .task = replay->reruns.items[i], .at = line->at});
    replay->reruns.count = 0;
    free(replay->tasks);
    replay->tasks = tasks;
    replay->graph = graph;
    replay->in_round = true;
    pass_on(replay, (Event){.kind = EVENT_GRAPH, .at = line->at, .graph = graph});
}

static bool may_become(const ReplayedTask *task, State state) {
    if (state_is_final(task->state))
        return false;
    if (state == STATE_PASSED)
        return !task->has_fault;
    return state != STATE_WAITING || task->state == STATE_WAITING;
}

static void take_change(Replay *replay, LogCodec *log, const LogLine *line) {
    const Graph *graph = replay->graph;
    TaskChange change = line->change;
    log_check(log, "hold", change.wait != WAIT_HOLD || change.subject < graph->hold_count);
    log_check(log, "because",
              !cause_names_task(change.cause) || change.subject < graph->task_count);
    log_check(log, "state",
              may_become(&replay->tasks[line->task], change.state) &&
                  (state_is_final(change.state) || change.cause == CAUSE_NONE));
    log_check(log, "state",
              !graph->tasks[line->task].is_join || change.state == STATE_PASSED ||
                  change.state == STATE_SKIPPED);
    if (log->fault)
        return;
    replay->tasks[line->task].state = change.state;
    pass_on(replay, (Event){EVENT_TASK, line->task, line->at, .change = change});
}

static void take_exchange(Replay *replay, LogCodec *log, const LogLine *line) {
    ReplayedTask *task = &replay->tasks[line->task];
    if (!log_check(log, "step", line->step >= task->last_sent))
        return;
    Transcript *transcript = transcript_compact(line->transcript, true);
    if (line->is_shown)
        VECTOR_PUSH(&replay->shown, transcript_retain(transcript));
    task->last_sent = line->step;
    task->transcripts++;
    pass_on(replay,
            (Event){EVENT_TRANSCRIPT, line->task, line->at, .sent = {line->step, transcript}});
}

static void take_step(Replay *replay, LogCodec *log, const LogLine *line) {
    ReplayedTask *task = &replay->tasks[line->task];
    if (!log_check(log, "step", line->step == task->steps))
        return;
    StepResult *result = replay->step;
    line->result->arena = result->arena;
    *result = *line->result;
    result->step = line->step;
    result->verdict_count = replay->verdicts.count;
    result->verdicts =
        ARENA_COPY_ARRAY(&result->arena, replay->verdicts.items, replay->verdicts.count);
    step_result_show(result, replay->shown.items, replay->shown.count);
    replay->step = NULL;
    forget_step(replay);
    task->steps++;
    task->has_fault |= result->state != STATE_PASSED && result->state != STATE_SKIPPED;
    pass_on(replay, (Event){EVENT_STEP, line->task, line->at, .step = result});
}

static void take_summary(Replay *replay, LogCodec *log, const LogLine *line) {
    for (uint32_t task = 0; task < replay->graph->task_count; task++)
        if (!log_check(log, "type", replay->tasks[task].state != STATE_RUNNING))
            return;
    replay->in_round = false;
    pass_on(replay, (Event){.kind = EVENT_END, .at = line->at, .signal = line->signal});
}

static bool is_in_place(const Replay *replay, LineType type) {
    if (type == LINE_RUN || type == LINE_GRAPH || type == LINE_RERUN)
        return (type == LINE_RUN) == (replay->graph == NULL);
    return type == LINE_UNKNOWN || (replay->in_round && replay->reruns.count == 0);
}

static void check_indexes(const Replay *replay, LogCodec *log, const LogLine *line) {
    if (log_check(log, "task", line->task < replay->graph->task_count) &&
        line->type >= LINE_EXCHANGE) {
        log_check(log, "task", replay->tasks[line->task].state == STATE_RUNNING);
        log_check(log, "step", line->step < replay->graph->tasks[line->task].step_count);
    }
}

// Notes a fault in the codec, and then passes nothing on.
static void replay_line(Replay *replay, LogCodec *log) {
    if (!replay->step)
        replay->step = step_result_new(0);
    const LogLine line = log_format_read(log, &replay->step->arena);
    if (!is_in_place(replay, line.type))
        log->fault = "type";
    else if (line.type >= LINE_RERUN)
        check_indexes(replay, log, &line);
    if (line.type == LINE_RUN || line.type == LINE_GRAPH)
        take_graph(replay, log, &line);
    else if (log->fault)
        return;
    else if (line.type == LINE_SUMMARY)
        take_summary(replay, log, &line);
    else if (line.type == LINE_RERUN)
        VECTOR_PUSH(&replay->reruns, line.task);
    else if (line.type == LINE_TASK)
        take_change(replay, log, &line);
    else if (line.type == LINE_EXCHANGE)
        take_exchange(replay, log, &line);
    else if (line.type == LINE_SHOWN)
        VECTOR_PUSH(&replay->shown, transcript_compact(line.transcript, true));
    else if (line.type == LINE_ASSERTION)
        VECTOR_PUSH(&replay->verdicts, *line.verdict);
    else if (line.type == LINE_STEP)
        take_step(replay, log, &line);
}

// Ends the tasks and the round that the log left open.
static void break_off(Replay *replay) {
    for (uint32_t i = 0; replay->in_round && i < replay->graph->task_count; i++) {
        const ReplayedTask *task = &replay->tasks[i];
        TaskChange change = {.state =
                                 task->state == STATE_RUNNING ? STATE_CANCELLED : STATE_SKIPPED,
                             .cause = CAUSE_UNFINISHED,
                             .requests = task->transcripts};
        if (!state_is_final(task->state))
            pass_on(replay,
                    (Event){.kind = EVENT_TASK, .task = i, .at = replay->latest, .change = change});
    }
    pass_on(replay, (Event){.kind = EVENT_END, .at = replay->latest, .is_unfinished = true});
}

typedef struct {
    Source source;
    LogCodec log;
    Replay replay;
    bool ends_inside_line;
    Arena *arena;
    Error *error;
} Reader;

static bool refuse_as_no_log(Reader *reader) {
    return error_set(reader->error, reader->arena,
                     "not an event log; `vero run --events FILE` writes one");
}

static bool check_first_line(Reader *reader) {
    uint64_t format = log_number(&reader->log, "format", 0, UINT64_MAX);
    if (format == 0 || !slice_is(value_text_or_empty(value_at(reader->log.tree, "type")), "run"))
        return refuse_as_no_log(reader);
    return format <= LOG_FORMAT ||
           error_set(
               reader->error, reader->arena,
               "the log has format %llu, and this vero reads up to format %d; use a newer one",
               (unsigned long long)format, LOG_FORMAT);
}

static bool refuse_line(Reader *reader, const char *key) {
    if (!key)
        error_set(reader->error, reader->arena, "the log is damaged: this line is not JSON");
    else if (strcmp(key, "type") == 0)
        error_set(reader->error, reader->arena, "the log is damaged: this line is out of place");
    else
        error_set(reader->error, reader->arena, "the log is damaged: \"%s\" is wrong here", key);
    reader->error->line = reader->source.number;
    return false;
}

static bool starts_like_log(Slice text, bool may_be_cut) {
    const Slice start = SLICE("{\"type\":\"run\",");
    return slice_starts_with(text, start) || (may_be_cut && slice_starts_with(start, text));
}

static bool read_line(Reader *reader, Slice text) {
    bool is_first = !reader->replay.graph;
    if (!log_codec_parse(&reader->log, text)) {
        if (is_first && !starts_like_log(text, reader->source.at_end))
            return refuse_as_no_log(reader);
        reader->ends_inside_line = reader->source.at_end;
        return reader->ends_inside_line || refuse_line(reader, NULL);
    }
    if (is_first && !check_first_line(reader))
        return false;
    replay_line(&reader->replay, &reader->log);
    return !reader->log.fault || refuse_line(reader, reader->log.fault);
}

static bool refuse_failure(Reader *reader) {
    int failure = reader->source.failure;
    return error_set(reader->error, reader->arena, "cannot read the log: %s",
                     failure == EFBIG ? "a line is over the limit of 1 GiB" : strerror(failure));
}

static bool read_lines(Reader *reader) {
    Slice start = slice_trim(text_skip_bom(peek(&reader->source)));
    if (start.len && start.data[0] != '{')
        return refuse_as_no_log(reader);
    for (Slice line; next_line(&reader->source, &line);) {
        line = slice_trim(text_skip_bom(line));
        if (line.len && !read_line(reader, line))
            return false;
    }
    return !reader->source.failure || refuse_failure(reader);
}

static LogOutcome read_log(Reader *reader) {
    if (!read_lines(reader))
        return LOG_REFUSED;
    if (!reader->replay.graph) {
        error_set(reader->error, reader->arena, "%s",
                  reader->ends_inside_line
                      ? "the run did not finish: the log breaks off inside its first line"
                      : "not an event log: the file is empty");
        return reader->ends_inside_line ? LOG_CUT_AT_START : LOG_REFUSED;
    }
    if (reader->ends_inside_line || reader->replay.in_round || reader->replay.reruns.count)
        break_off(&reader->replay);
    return LOG_READ;
}

LogOutcome log_reader_replay(const char *path, EventSink *sink, Arena *arena, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    Reader reader = {{descriptor, .failure = descriptor < 0 ? errno : 0},
                     .replay.sink = sink,
                     .arena = arena,
                     .error = error};
    LogOutcome outcome = read_log(&reader);
    if (outcome != LOG_READ)
        error->file = slice_of(path);
    free_replay(&reader.replay);
    log_codec_free(&reader.log);
    close_source(&reader.source);
    return outcome;
}

typedef struct {
    EventSink sink;
    Record *record;
} RecordSink;

static void apply(EventSink *sink, const Event *event) {
    record_apply(((RecordSink *)sink)->record, event);
}

Record *log_reader_load(const char *path, Arena *arena, Error *error) {
    Record *record = record_new();
    RecordSink sink = {{apply}, record};
    if (log_reader_replay(path, &sink.sink, arena, error) == LOG_READ)
        return record;
    record_free(record);
    return NULL;
}
