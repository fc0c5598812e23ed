#include "log/log_merge.h"

#include "log/log_union.h"

enum { MAX_NAMED_SHARDS = 10 };

// One event's place in the merged run.
typedef struct {
    Nanos at; // never before that of an earlier line of its log
    uint32_t part;
    size_t event;
} Turn;

typedef VECTOR(Turn) Turns;

// `present` is in order.
static Slice name_missing(const uint32_t *present, size_t count, uint32_t all, Arena *arena) {
    size_t missing = all - count, named = 0;
    if (missing == 0)
        return SLICE("");
    Buffer words = {0};
    buffer_append_text(&words, missing == 1 ? "shard " : "shards ");
    for (uint32_t index = 1, next = 0; named < missing && named < MAX_NAMED_SHARDS; index++) {
        if (next < count && present[next] == index) {
            next++;
            continue;
        }
        named++;
        buffer_format(&words, "%s%u/%u",
                      named == 1         ? ""
                      : named == missing ? " and "
                                         : ", ",
                      index, all);
    }
    if (named < missing)
        buffer_format(&words, " and %zu more", missing - named);
    buffer_append_text(&words, missing == 1 ? " is missing" : " are missing");
    return buffer_finish(&words, arena);
}

static int compare_parts(const void *left, const void *right) {
    uint32_t a = ((const LogPart *)left)->graph->shard.index;
    uint32_t b = ((const LogPart *)right)->graph->shard.index;
    return (a > b) - (a < b);
}

static int compare_turns(const void *left, const void *right) {
    const Turn *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    if (a->part != b->part)
        return a->part < b->part ? -1 : 1;
    return (a->event > b->event) - (a->event < b->event);
}

static Nanos offset_of(const LogPart *part, const LogUnion *whole) {
    Nanos offset = part->graph->wall_origin - whole->graph->wall_origin;
    return offset < (Nanos)LOG_MAX_TIME ? offset : (Nanos)LOG_MAX_TIME;
}

static void add_turns(Turns *turns, const LogPart *parts, uint32_t index, const LogUnion *whole) {
    const LogPart *part = &parts[index];
    Nanos latest = 0;
    for (size_t i = 0; i < part->events.count; i++) {
        const Event *event = &part->events.items[i];
        latest = event->at > latest ? event->at : latest;
        if (i >= part->tasks[event->task].first_event &&
            whole->owners[whole->places[index].tasks[event->task]] == index)
            VECTOR_PUSH(turns, (Turn){latest + offset_of(part, whole), index, i});
    }
}

// Takes the event out of its part, and puts it in the terms of the whole run.
static Event take_event(LogPart *parts, Turn turn, const LogUnion *whole) {
    const PartPlaces *places = &whole->places[turn.part];
    Nanos offset = offset_of(&parts[turn.part], whole);
    Event *held = &parts[turn.part].events.items[turn.event];
    Event event = *held;
    *held = (Event){.kind = EVENT_END};
    event.task = places->tasks[event.task];
    event.at += offset;
    if (event.kind == EVENT_TRANSCRIPT)
        event.sent.transcript->timing.started += offset;
    else if (event.kind == EVENT_TASK && cause_names_task(event.change.cause))
        event.change.subject = places->tasks[event.change.subject];
    else if (event.kind == EVENT_TASK && event.change.wait == WAIT_HOLD)
        event.change.subject = places->holds[event.change.subject];
    return event;
}

static Event end_of(const LogPart *parts, size_t count, const LogUnion *whole) {
    Event end = {.kind = EVENT_END, .is_unfinished = count < parts[0].graph->shard.count};
    for (const LogPart *part = parts; part < parts + count; part++) {
        Nanos at = part->end.at + offset_of(part, whole);
        end.at = at > end.at ? at : end.at;
        end.signal = end.signal ? end.signal : part->end.signal;
        end.is_unfinished |= part->end.is_unfinished;
    }
    return end;
}

static void replay_union(LogPart *parts, size_t count, const LogUnion *whole, Record *record) {
    Turns turns = {0};
    for (uint32_t part = 0; part < count; part++)
        add_turns(&turns, parts, part, whole);
    if (turns.count)
        qsort(turns.items, turns.count, sizeof *turns.items, compare_turns);
    record_apply(record, &(Event){.kind = EVENT_GRAPH, .graph = whole->graph});
    for (size_t i = 0; i < turns.count; i++) {
        Event event = take_event(parts, turns.items[i], whole);
        record_apply(record, &event);
    }
    Event end = end_of(parts, count, whole);
    record_apply(record, &end);
    VECTOR_FREE(&turns);
}

static bool merge_parts(LogPart *parts, size_t count, Record *record, Slice *missing, Arena *arena,
                        Error *error) {
    qsort(parts, count, sizeof *parts, compare_parts);
    if (!log_part_check_set(parts, count, arena, error))
        return false;
    LogUnion whole;
    if (!log_union_make(parts, count, arena, &whole))
        return error_set(error, arena, "the logs cannot be merged: their graphs contradict");
    uint32_t *present = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        present[i] = parts[i].graph->shard.index;
    *missing = name_missing(present, count, parts[0].graph->shard.count, arena);
    replay_union(parts, count, &whole, record);
    return true;
}

static LogOutcome read_many(const char *const *paths, size_t count, Record *record, Slice *missing,
                            Arena *arena, Error *error) {
    LogPart *parts = MEMORY_ARRAY(LogPart, count);
    LogOutcome outcome = LOG_READ;
    for (size_t i = 0; i < count && outcome == LOG_READ; i++)
        outcome = log_part_read(&parts[i], paths[i], arena, error);
    if (outcome == LOG_READ && !merge_parts(parts, count, record, missing, arena, error))
        outcome = LOG_REFUSED;
    for (size_t i = 0; i < count; i++)
        log_part_free(&parts[i]);
    free(parts);
    return outcome;
}

typedef struct {
    EventSink sink;
    Record *record;
} LoneSink;

// One log needs no merging, so it is read in the memory of a line, with all its rounds.
static void apply_lone(EventSink *sink, const Event *event) {
    Record *record = ((LoneSink *)sink)->record;
    Event applied = *event;
    if (event->kind == EVENT_END)
        applied.is_unfinished |= record->graph->shard.count > 1;
    record_apply(record, &applied);
}

LogOutcome log_merge(const char *const *paths, size_t count, Record *record, Slice *missing,
                     Arena *arena, Error *error) {
    scrubber_switch_off(record->scrubber);
    *missing = SLICE("");
    if (count > 1)
        return read_many(paths, count, record, missing, arena, error);
    LoneSink lone = {{apply_lone}, record};
    LogOutcome outcome = log_reader_replay(paths[0], &lone.sink, arena, error);
    if (outcome == LOG_READ)
        *missing = name_missing(&record->graph->shard.index, 1, record->graph->shard.count, arena);
    return outcome;
}
