#include "log/log_part.h"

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

static void take_graph(LogPart *part, Graph *graph) {
    if (part->graph) {
        part->has_changed_graph |= !has_same_shape(part->graph, graph);
        graph->wall_origin = part->graph->wall_origin;
    } else {
        part->tasks = MEMORY_ARRAY(PartTask, graph->task_count);
    }
    graph_free(part->graph);
    part->graph = graph;
}

static void take(EventSink *sink, const Event *event) {
    LogPart *part = (LogPart *)sink;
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
        part->tasks[event->task] = (PartTask){part->events.count, STATE_WAITING};
    else if (event->kind == EVENT_TASK)
        part->tasks[event->task].state = event->change.state;
}

LogOutcome log_part_read(LogPart *part, const char *path, Arena *arena, Error *error) {
    *part = (LogPart){.sink = {take}, .path = path};
    LogOutcome outcome = log_reader_replay(path, &part->sink, arena, error);
    if (outcome != LOG_READ || !part->has_changed_graph)
        return outcome;
    error_set(error, arena, "its plan changed during the run, so it cannot be merged");
    error->file = slice_of(path);
    return LOG_REFUSED;
}

void log_part_free(LogPart *part) {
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

static bool check_pair(const LogPart *first, const LogPart *second, Arena *arena, Error *error) {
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

bool log_part_check_set(const LogPart *parts, size_t count, Arena *arena, Error *error) {
    for (size_t i = 1; i < count; i++)
        if (!check_pair(&parts[i - 1], &parts[i], arena, error))
            return false;
    return true;
}
