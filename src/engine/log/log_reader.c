#include "log/log_reader.h"

#include "base/text.h"
#include "log/log_source.h"
#include "value/json.h"

#include <errno.h>

// Holds the tree of a usual line.
enum { LINE_STORAGE_WORDS = 2048 };

typedef struct {
    LogSource source;
    LogReplay replay;
    bool ends_inside_line;
    Arena *arena;
    Error *error;
} Reader;

static bool refuse_as_no_log(Reader *reader) {
    return error_set(reader->error, reader->arena,
                     "not an event log; `vero run --events FILE` writes one");
}

static bool check_first_line(Reader *reader, LogField line) {
    uint64_t format = log_field_number(log_field(line, "format"), UINT64_MAX);
    if (format == 0 || !slice_is(log_field_text(log_field(line, "type")), "run"))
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

static bool read_tree(Reader *reader, Slice text, LogReading *reading) {
    LogField line = {reading, "type", {0}};
    bool is_first = !reader->replay.graph;
    Error ignored;
    if (!json_parse(text, &reading->arena, &line.value, &ignored)) {
        if (is_first && !starts_like_log(text, reader->source.at_end))
            return refuse_as_no_log(reader);
        reader->ends_inside_line = reader->source.at_end;
        return reader->ends_inside_line || refuse_line(reader, NULL);
    }
    if (is_first && !check_first_line(reader, line))
        return false;
    log_replay_line(&reader->replay, line);
    return !reading->fault || refuse_line(reader, reading->fault);
}

static bool read_line(Reader *reader, Slice text) {
    uint64_t storage[LINE_STORAGE_WORDS];
    LogReading reading = {.arena = arena_over(storage, sizeof storage)};
    bool is_read = read_tree(reader, text, &reading);
    arena_free(&reading.arena);
    return is_read;
}

static bool refuse_failure(Reader *reader) {
    int failure = reader->source.failure;
    return error_set(reader->error, reader->arena, "cannot read the log: %s",
                     failure == EFBIG ? "a line is over the limit of 1 GiB" : strerror(failure));
}

static bool read_lines(Reader *reader) {
    Slice start = slice_trim(text_skip_bom(log_source_peek(&reader->source)));
    if (start.len && start.data[0] != '{')
        return refuse_as_no_log(reader);
    for (Slice line; log_source_next(&reader->source, &line);) {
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
        return reader->ends_inside_line ? LOG_UNBEGUN : LOG_REFUSED;
    }
    if (reader->ends_inside_line || !log_replay_is_complete(&reader->replay))
        log_replay_break_off(&reader->replay);
    return LOG_READ;
}

LogOutcome log_reader_replay(const char *path, EventSink *sink, Arena *arena, Error *error) {
    Reader reader = {log_source_open(path), {.sink = sink}, .arena = arena, .error = error};
    LogOutcome outcome = read_log(&reader);
    if (outcome != LOG_READ)
        error->file = slice_of(path);
    log_replay_free(&reader.replay);
    log_source_close(&reader.source);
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
