#include "log/log_merge.h"

#include "base/table.h"
#include "log/log_format.h"

enum { MAX_NAMED_SHARDS = 10 };

typedef struct {
    size_t first_event; // of its latest run
    State state;
} ShardTask;

// One shard's log, held in memory until it is merged with the others.
typedef struct {
    EventSink sink;
    const char *path;
    Graph *graph;
    ShardTask *tasks;
    VECTOR(Event) events; // of its tasks, in the log's order; each is owned until it is passed on
    Event end;
    bool has_changed_graph;
} ShardLog;

// Where the tasks, files and holds of one part are in the whole.
typedef struct {
    uint32_t *tasks, *files, *holds;
} ShardPlaces;

// The graph of the whole run, put together from those of its shards.
typedef struct {
    Graph *graph;        // for the caller to free or hand on
    ShardPlaces *places; // for each part
    uint32_t *owners;    // for each task, the first part in which it has its worst state
} MergedGraph;

static bool has_same_shape(const Graph *a, const Graph *b) {
    if (a->fingerprint != b->fingerprint || a->task_count != b->task_count ||
        a->hold_count != b->hold_count)
        return false;
    for (uint32_t i = 0; i < a->task_count; i++)
        if (!slice_equal(a->tasks[i].name, b->tasks[i].name) ||
            a->tasks[i].step_count != b->tasks[i].step_count)
            return false;
    uint32_t *successors = graph_match(a, b);
    uint32_t same = 0;
    while (same < a->task_count && successors[same] == same)
        same++;
    free(successors);
    return same == a->task_count;
}

static void take_graph(ShardLog *part, Graph *graph) {
    if (part->graph) {
        part->has_changed_graph |= !has_same_shape(part->graph, graph);
        graph->wall_origin = part->graph->wall_origin;
    } else {
        part->tasks = MEMORY_ARRAY(ShardTask, graph->task_count);
    }
    graph_free(part->graph);
    part->graph = graph;
}

static void take(EventSink *sink, const Event *event) {
    ShardLog *part = (ShardLog *)sink;
    if (event->kind == EVENT_GRAPH) {
        take_graph(part, event->graph);
        return;
    }
    if (event->kind == EVENT_END)
        part->end = *event;
    else if (event->kind != EVENT_RERUN)
        VECTOR_PUSH(&part->events, *event);
    if (part->has_changed_graph)
        return;
    if (event->kind == EVENT_RERUN)
        part->tasks[event->task] = (ShardTask){part->events.count, STATE_WAITING};
    else if (event->kind == EVENT_TASK)
        part->tasks[event->task].state = event->change.state;
}

// The part must be freed whatever the outcome.
static LogOutcome read_part(ShardLog *part, const char *path, Arena *arena, Error *error) {
    *part = (ShardLog){.sink = {take}, .path = path};
    LogOutcome outcome = log_reader_replay(path, &part->sink, arena, error);
    if (outcome != LOG_READ || !part->has_changed_graph)
        return outcome;
    error_set(error, arena, "its plan changed during the run, so it cannot be merged");
    error->file = slice_of(path);
    return LOG_REFUSED;
}

static void free_part(ShardLog *part) {
    for (size_t i = 0; i < part->events.count; i++) {
        const Event *event = &part->events.items[i];
        if (event->kind == EVENT_TRANSCRIPT)
            transcript_release(event->sent.transcript);
        else if (event->kind == EVENT_STEP)
            step_result_free(event->step);
    }
    VECTOR_FREE(&part->events);
    free(part->tasks);
    graph_free(part->graph);
}

static bool check_pair(const ShardLog *first, const ShardLog *second, Arena *arena, Error *error) {
    const Graph *a = first->graph, *b = second->graph;
    const char *both = arena_format(arena, "%s and %s", first->path, second->path).data;
    if (a->fingerprint != b->fingerprint)
        return error_set(error, arena, "%s are logs of different plans, or of different tasks",
                         both);
    if ((a->run_id_is_given || b->run_id_is_given) && !slice_equal(a->run_id, b->run_id))
        return error_set(error, arena, "%s are logs of different runs, \"%.*s\" and \"%.*s\"", both,
                         SLICE_ARG(a->run_id), SLICE_ARG(b->run_id));
    if (a->shard.count != b->shard.count)
        return error_set(error, arena, "%s are logs of different runs, in %u and in %u shards",
                         both, a->shard.count, b->shard.count);
    if (a->shard.count == 1)
        return error_set(error, arena, "%s are each a whole run; only shards can be merged", both);
    return a->shard.index != b->shard.index ||
           error_set(error, arena, "%s are both shard %u/%u", both, a->shard.index, a->shard.count);
}

typedef struct {
    uint32_t ordinal, part, task;
} TaskCopy;

static int compare_copies(const void *left, const void *right) {
    const TaskCopy *a = left, *b = right;
    if (a->ordinal != b->ordinal)
        return a->ordinal < b->ordinal ? -1 : 1;
    return (a->part > b->part) - (a->part < b->part);
}

static int severity(State state) {
    static const int ranks[STATE_COUNT] = {[STATE_SKIPPED] = 1,
                                           [STATE_WAITING] = 2,
                                           [STATE_CANCELLED] = 3,
                                           [STATE_FAILED] = 4,
                                           [STATE_ERRORED] = 5};
    return ranks[state];
}

// Whether the name is new. Either way `place` is then its own.
static bool place_name(Table *names, Slice name, uint32_t *count, uint32_t *place) {
    TableSlot *slot = table_find(names, name);
    bool is_new = !slot;
    if (is_new) {
        slot = table_add(names, name);
        slot->index = (*count)++;
    }
    *place = (uint32_t)slot->index;
    return is_new;
}

static void unite_files(const ShardLog *parts, size_t count, MergedGraph *whole) {
    Graph *graph = whole->graph;
    Table paths = {0};
    VECTOR(GraphFile) files = {0};
    for (size_t part = 0; part < count; part++) {
        for (uint32_t i = 0; i < parts[part].graph->file_count; i++) {
            GraphFile file = parts[part].graph->files[i];
            if (place_name(&paths, file.path, &graph->file_count, &whole->places[part].files[i]))
                VECTOR_PUSH(&files,
                            (GraphFile){arena_copy(&graph->arena, file.name),
                                        arena_copy(&graph->arena, file.path),
                                        .location = arena_copy(&graph->arena, file.location)});
        }
    }
    graph->files = ARENA_COPY_ARRAY(&graph->arena, files.items, files.count);
    VECTOR_FREE(&files);
    table_free(&paths);
}

static void unite_holds(const ShardLog *parts, size_t count, MergedGraph *whole) {
    Graph *graph = whole->graph;
    Table names = {0};
    VECTOR(Slice) holds = {0};
    for (size_t part = 0; part < count; part++) {
        for (uint32_t i = 0; i < parts[part].graph->hold_count; i++) {
            Slice name = parts[part].graph->holds[i];
            if (place_name(&names, name, &graph->hold_count, &whole->places[part].holds[i]))
                VECTOR_PUSH(&holds, arena_copy(&graph->arena, name));
        }
    }
    graph->holds = ARENA_COPY_ARRAY(&graph->arena, holds.items, holds.count);
    VECTOR_FREE(&holds);
    table_free(&names);
}

static GraphTask copy_task(GraphTask task, const ShardPlaces *places, Arena *arena) {
    GraphEdge *needs = ARENA_ARRAY(arena, GraphEdge, task.need_count);
    for (uint32_t i = 0; i < task.need_count; i++)
        needs[i] = (GraphEdge){places->tasks[task.needs[i].task],
                               arena_copy(arena, task.needs[i].results)};
    GraphTaskDetails *details = ARENA_COPY_ARRAY(arena, task.details, 1);
    uint32_t *holds = ARENA_ARRAY(arena, uint32_t, details->hold_count);
    for (uint32_t i = 0; i < details->hold_count; i++)
        holds[i] = places->holds[details->holds[i]];
    Slice *tags = ARENA_ARRAY(arena, Slice, details->tag_count);
    for (uint32_t i = 0; i < details->tag_count; i++)
        tags[i] = arena_copy(arena, details->tags[i]);
    details->holds = holds;
    details->tags = tags;
    details->row_path = task.row_line ? arena_copy(arena, details->row_path) : details->row_path;
    task.details = details;
    task.name = arena_copy(arena, task.name);
    task.file = places->files[task.file];
    task.needs = needs;
    task.steps = graph_copy_steps(&task, arena);
    return task;
}

static TaskCopy *list_copies(const ShardLog *parts, size_t count, size_t total, Arena *arena) {
    TaskCopy *list = ARENA_ARRAY(arena, TaskCopy, total), *next = list;
    for (uint32_t part = 0; part < count; part++)
        for (uint32_t task = 0; task < parts[part].graph->task_count; task++)
            *next++ = (TaskCopy){parts[part].graph->tasks[task].ordinal, part, task};
    qsort(list, total, sizeof *list, compare_copies);
    return list;
}

// Leaves the worst copy of each task at the front of the list.
static bool choose_worst(const ShardLog *parts, TaskCopy *list, size_t total, MergedGraph *whole) {
    uint32_t *count = &whole->graph->task_count;
    TaskCopy before = {0};
    for (size_t i = 0; i < total; i++) {
        TaskCopy now = list[i];
        if (i == 0 || now.ordinal != before.ordinal)
            list[(*count)++] = now;
        else if (now.part == before.part ||
                 !slice_equal(parts[now.part].graph->tasks[now.task].name,
                              parts[before.part].graph->tasks[before.task].name))
            return false;
        TaskCopy *worst = &list[*count - 1];
        if (severity(parts[now.part].tasks[now.task].state) >
            severity(parts[worst->part].tasks[worst->task].state))
            *worst = now;
        whole->places[now.part].tasks[now.task] = *count - 1;
        before = now;
    }
    return true;
}

// In each shard a join needs only the rows that are there.
static void unite_rows(Graph *graph, uint32_t join) {
    uint32_t end = join + 1;
    while (end < graph->task_count && graph->tasks[end].row_line)
        end++;
    GraphEdge *needs = ARENA_ARRAY(&graph->arena, GraphEdge, end - join - 1);
    for (uint32_t row = join + 1; row < end; row++)
        needs[row - join - 1] = (GraphEdge){row, SLICE("")};
    graph->tasks[join].needs = needs;
    graph->tasks[join].need_count = end - join - 1;
}

static bool unite_tasks(const ShardLog *parts, size_t count, Arena *arena, MergedGraph *whole) {
    Graph *graph = whole->graph;
    size_t total = 0;
    for (size_t part = 0; part < count; part++)
        total += parts[part].graph->task_count;
    TaskCopy *list = list_copies(parts, count, total, arena);
    if (!choose_worst(parts, list, total, whole))
        return false;
    whole->owners = ARENA_ARRAY(arena, uint32_t, graph->task_count);
    graph->tasks = ARENA_ARRAY(&graph->arena, GraphTask, graph->task_count);
    for (uint32_t task = 0; task < graph->task_count; task++) {
        uint32_t part = whole->owners[task] = list[task].part;
        graph->tasks[task] = copy_task(parts[part].graph->tasks[list[task].task],
                                       &whole->places[part], &graph->arena);
    }
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (graph->tasks[task].is_join)
            unite_rows(graph, task);
    return log_format_is_valid_graph(graph);
}

static Graph *begin_graph(const ShardLog *parts, size_t count) {
    const Graph *first = parts[0].graph;
    Arena arena = {0};
    Graph *graph = ARENA_NEW(&arena, Graph);
    *graph = (Graph){.arena = arena,
                     .run_id_is_given = first->run_id_is_given,
                     .shard = {1, 1},
                     .fingerprint = first->fingerprint,
                     .wall_origin = first->wall_origin};
    graph->run_id = arena_copy(&graph->arena, first->run_id);
    ContractOutline *contracts =
        ARENA_ARRAY(&graph->arena, ContractOutline, first->contracts.count);
    for (uint32_t i = 0; i < first->contracts.count; i++)
        contracts[i] = outline_copy(&first->contracts.items[i], &graph->arena);
    graph->contracts = (ContractOutlines){contracts, first->contracts.count};
    for (size_t part = 1; part < count; part++)
        if (parts[part].graph->wall_origin < graph->wall_origin)
            graph->wall_origin = parts[part].graph->wall_origin;
    return graph;
}

// All but the graph is in the arena. False where the parts contradict each other.
static bool unite(const ShardLog *parts, size_t count, Arena *arena, MergedGraph *whole) {
    *whole =
        (MergedGraph){begin_graph(parts, count), .places = ARENA_ARRAY(arena, ShardPlaces, count)};
    for (size_t part = 0; part < count; part++) {
        const Graph *graph = parts[part].graph;
        whole->places[part] = (ShardPlaces){ARENA_ARRAY(arena, uint32_t, graph->task_count),
                                            ARENA_ARRAY(arena, uint32_t, graph->file_count),
                                            ARENA_ARRAY(arena, uint32_t, graph->hold_count)};
    }
    unite_files(parts, count, whole);
    unite_holds(parts, count, whole);
    if (unite_tasks(parts, count, arena, whole))
        return true;
    graph_free(whole->graph);
    return false;
}

// One event's place in the merged run.
typedef struct {
    Nanos at; // never before that of an earlier line of its log
    uint32_t part;
    size_t event;
} MergedEvent;

typedef VECTOR(MergedEvent) MergedEvents;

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
    uint32_t a = ((const ShardLog *)left)->graph->shard.index;
    uint32_t b = ((const ShardLog *)right)->graph->shard.index;
    return (a > b) - (a < b);
}

static int compare_events(const void *left, const void *right) {
    const MergedEvent *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    if (a->part != b->part)
        return a->part < b->part ? -1 : 1;
    return (a->event > b->event) - (a->event < b->event);
}

static Nanos offset_of(const ShardLog *part, const MergedGraph *whole) {
    Nanos offset = part->graph->wall_origin - whole->graph->wall_origin;
    return offset < (Nanos)LOG_MAX_TIME ? offset : (Nanos)LOG_MAX_TIME;
}

static void add_events(MergedEvents *merged, const ShardLog *parts, uint32_t index,
                       const MergedGraph *whole) {
    const ShardLog *part = &parts[index];
    Nanos latest = 0;
    for (size_t i = 0; i < part->events.count; i++) {
        const Event *event = &part->events.items[i];
        latest = event->at > latest ? event->at : latest;
        if (i >= part->tasks[event->task].first_event &&
            whole->owners[whole->places[index].tasks[event->task]] == index)
            VECTOR_PUSH(merged, (MergedEvent){latest + offset_of(part, whole), index, i});
    }
}

// Takes the event out of its part, and puts it in the terms of the whole run.
static Event take_event(ShardLog *parts, MergedEvent next, const MergedGraph *whole) {
    const ShardPlaces *places = &whole->places[next.part];
    Nanos offset = offset_of(&parts[next.part], whole);
    Event *held = &parts[next.part].events.items[next.event];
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

static Event end_of(const ShardLog *parts, size_t count, const MergedGraph *whole) {
    Event end = {.kind = EVENT_END, .is_unfinished = count < parts[0].graph->shard.count};
    for (const ShardLog *part = parts; part < parts + count; part++) {
        Nanos at = part->end.at + offset_of(part, whole);
        end.at = at > end.at ? at : end.at;
        end.signal = end.signal ? end.signal : part->end.signal;
        end.is_unfinished |= part->end.is_unfinished;
    }
    return end;
}

static void replay_merged(ShardLog *parts, size_t count, const MergedGraph *whole, Record *record) {
    MergedEvents merged = {0};
    for (uint32_t part = 0; part < count; part++)
        add_events(&merged, parts, part, whole);
    if (merged.count)
        qsort(merged.items, merged.count, sizeof *merged.items, compare_events);
    record_apply(record, &(Event){.kind = EVENT_GRAPH, .graph = whole->graph});
    for (size_t i = 0; i < merged.count; i++) {
        Event event = take_event(parts, merged.items[i], whole);
        record_apply(record, &event);
    }
    Event end = end_of(parts, count, whole);
    record_apply(record, &end);
    VECTOR_FREE(&merged);
}

static bool merge_parts(ShardLog *parts, size_t count, Record *record, Slice *missing, Arena *arena,
                        Error *error) {
    qsort(parts, count, sizeof *parts, compare_parts);
    for (size_t i = 1; i < count; i++)
        if (!check_pair(&parts[i - 1], &parts[i], arena, error))
            return false;
    MergedGraph whole;
    if (!unite(parts, count, arena, &whole))
        return error_set(error, arena, "the logs cannot be merged: their graphs contradict");
    uint32_t *present = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        present[i] = parts[i].graph->shard.index;
    *missing = name_missing(present, count, parts[0].graph->shard.count, arena);
    replay_merged(parts, count, &whole, record);
    return true;
}

static LogOutcome read_many(const char *const *paths, size_t count, Record *record, Slice *missing,
                            Arena *arena, Error *error) {
    ShardLog *parts = MEMORY_ARRAY(ShardLog, count);
    LogOutcome outcome = LOG_READ;
    for (size_t i = 0; i < count && outcome == LOG_READ; i++)
        outcome = read_part(&parts[i], paths[i], arena, error);
    if (outcome == LOG_READ && !merge_parts(parts, count, record, missing, arena, error))
        outcome = LOG_REFUSED;
    for (size_t i = 0; i < count; i++)
        free_part(&parts[i]);
    free(parts);
    return outcome;
}

typedef struct {
    EventSink sink;
    Record *record;
} SingleSink;

// One log needs no merging, so it is read in the memory of a line, with all its rounds.
static void apply_single(EventSink *sink, const Event *event) {
    Record *record = ((SingleSink *)sink)->record;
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
    SingleSink single = {{apply_single}, record};
    LogOutcome outcome = log_reader_replay(paths[0], &single.sink, arena, error);
    if (outcome == LOG_READ)
        *missing = name_missing(&record->graph->shard.index, 1, record->graph->shard.count, arena);
    return outcome;
}
