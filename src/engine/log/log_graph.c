#include "log/log_graph.h"

#include "log/log_contract.h"
#include "log/log_soundness.h"

// In the year 2116.
#define MAX_WALL_TIME ((uint64_t)1 << 62)

static void write_files(LogLine *line, const Graph *graph) {
    log_line_open(line, "files", '[');
    for (const GraphFile *file = graph->files; file < graph->files + graph->file_count; file++) {
        log_line_open(line, NULL, '{');
        log_line_bytes(line, "name", file->name);
        log_line_bytes(line, "path", file->path);
        log_line_bytes(line, "location", file->location);
        log_line_close(line, '}');
    }
    log_line_close(line, ']');
}

static void read_files(LogField list, Graph *graph) {
    Arena *arena = &graph->arena;
    graph->file_count = log_field_length(list);
    log_field_check(list, graph->file_count > 0);
    GraphFile *files = ARENA_ARRAY(arena, GraphFile, graph->file_count);
    for (uint32_t i = 0; i < graph->file_count; i++) {
        LogField file = log_field_item(list, i);
        files[i] = (GraphFile){.name = log_field_copy(log_field(file, "name"), arena),
                               .path = log_field_copy(log_field(file, "path"), arena),
                               .location = log_field_copy(log_field(file, "location"), arena)};
    }
    graph->files = files;
}

static void write_holds(LogLine *line, const Graph *graph) {
    log_line_open(line, "holds", '[');
    for (uint32_t i = 0; i < graph->hold_count; i++)
        log_line_text(line, NULL, graph->holds[i]);
    log_line_close(line, ']');
}

static void read_holds(LogField list, Graph *graph) {
    graph->hold_count = log_field_length(list);
    Slice *holds = ARENA_ARRAY(&graph->arena, Slice, graph->hold_count);
    for (uint32_t i = 0; i < graph->hold_count; i++)
        holds[i] = log_field_copy(log_field_item(list, i), &graph->arena);
    graph->holds = holds;
}

static void write_needs(LogLine *line, const GraphTask *task) {
    log_line_open(line, "needs", '[');
    for (uint32_t i = 0; i < task->need_count; i++) {
        log_line_open(line, NULL, '{');
        log_line_number(line, "task", task->needs[i].task);
        log_line_text(line, "results", task->needs[i].results);
        log_line_close(line, '}');
    }
    log_line_close(line, ']');
}

static void read_needs(LogField list, GraphTask *task, Graph *graph) {
    task->need_count = log_field_length(list);
    GraphEdge *needs = ARENA_ARRAY(&graph->arena, GraphEdge, task->need_count);
    for (uint32_t i = 0; i < task->need_count; i++) {
        LogField need = log_field_item(list, i);
        needs[i].task = log_field_index(log_field(need, "task"), graph->task_count);
        needs[i].results = log_field_copy(log_field(need, "results"), &graph->arena);
    }
    task->needs = needs;
}

static void write_task_holds(LogLine *line, const GraphTask *task) {
    log_line_open(line, "holds", '[');
    for (uint32_t i = 0; i < task->hold_count; i++)
        log_line_number(line, NULL, task->holds[i]);
    log_line_close(line, ']');
}

static void read_task_holds(LogField list, GraphTask *task, Graph *graph) {
    task->hold_count = log_field_length(list);
    uint32_t *holds = ARENA_ARRAY(&graph->arena, uint32_t, task->hold_count);
    for (uint32_t i = 0; i < task->hold_count; i++)
        holds[i] = log_field_index(log_field_item(list, i), graph->hold_count);
    task->holds = holds;
}

static void write_steps(LogLine *line, const GraphTask *task) {
    log_line_open(line, "steps", '[');
    for (uint32_t i = 0; i < task->step_count; i++) {
        log_line_open(line, NULL, '{');
        log_line_text(line, "name", task->steps[i].name);
        log_line_number(line, "line", task->steps[i].line);
        log_line_close(line, '}');
    }
    log_line_close(line, ']');
}

static void read_steps(LogField list, GraphTask *task, Arena *arena) {
    task->step_count = log_field_length(list);
    log_field_check(list, (task->step_count == 0) == task->is_join);
    GraphStep *steps = ARENA_ARRAY(arena, GraphStep, task->step_count);
    for (uint32_t i = 0; i < task->step_count; i++) {
        LogField step = log_field_item(list, i);
        steps[i].name = log_field_copy(log_field(step, "name"), arena);
        steps[i].line = log_field_count(log_field(step, "line"));
    }
    task->steps = steps;
}

static void write_task(LogLine *line, const GraphTask *task, bool is_stale) {
    log_line_open(line, NULL, '{');
    log_line_bytes(line, "name", task->name);
    log_line_number(line, "file", task->file);
    log_line_number(line, "line", task->line);
    log_line_number(line, "ordinal", task->ordinal);
    log_line_fingerprint(line, "fingerprint", task->fingerprint);
    log_line_flag(line, "stale", is_stale);
    log_line_flag(line, "join", task->is_join);
    if (task->row_line) {
        log_line_bytes(line, "row_path", task->row_path);
        log_line_number(line, "row_line", task->row_line);
    }
    if (task->need_count)
        write_needs(line, task);
    if (task->hold_count)
        write_task_holds(line, task);
    write_steps(line, task);
    log_line_close(line, '}');
}

static void read_task(LogField fields, GraphTask *task, Graph *graph) {
    task->name = log_field_copy(log_field(fields, "name"), &graph->arena);
    task->file = log_field_index(log_field(fields, "file"), graph->file_count);
    task->line = log_field_count(log_field(fields, "line"));
    task->ordinal = log_field_count(log_field(fields, "ordinal"));
    task->fingerprint = log_field_fingerprint(log_field(fields, "fingerprint"));
    // The log has the task as it ran. A record sees that the plan has moved on by this difference.
    if (log_field_flag(log_field(fields, "stale")))
        task->fingerprint = ~task->fingerprint;
    task->is_join = log_field_flag(log_field(fields, "join"));
    task->row_line = log_field_count(log_field(fields, "row_line"));
    if (task->row_line)
        task->row_path = log_field_copy(log_field(fields, "row_path"), &graph->arena);
    read_needs(log_field(fields, "needs"), task, graph);
    read_task_holds(log_field(fields, "holds"), task, graph);
    read_steps(log_field(fields, "steps"), task, &graph->arena);
}

static void read_tasks(LogField list, Graph *graph) {
    graph->task_count = log_field_length(list);
    graph->tasks = ARENA_ARRAY(&graph->arena, GraphTask, graph->task_count);
    for (uint32_t i = 0; i < graph->task_count; i++)
        read_task(log_field_item(list, i), &graph->tasks[i], graph);
    if (!list.reading->fault)
        log_field_check(list, log_field_is_there(list) && log_soundness_check(graph));
}

void log_graph_write(LogLine *line, const Record *record) {
    const Graph *graph = record->graph;
    log_line_text(line, "run_id", graph->run_id);
    log_line_flag(line, "run_id_given", graph->run_id_is_given);
    log_line_number(line, "shard", graph->shard.index);
    log_line_number(line, "shards", graph->shard.count);
    log_line_fingerprint(line, "fingerprint", graph->fingerprint);
    log_line_number(line, "origin", (uint64_t)graph->wall_origin);
    write_files(line, graph);
    write_holds(line, graph);
    log_contract_write_outlines(line, graph->contracts);
    log_line_open(line, "tasks", '[');
    for (uint32_t i = 0; i < graph->task_count; i++)
        write_task(line, &graph->tasks[i], record->runs[i].is_stale);
    log_line_close(line, ']');
}

Graph *log_graph_read(LogField line) {
    Arena arena = {0};
    Graph *graph = ARENA_NEW(&arena, Graph);
    graph->arena = arena;
    graph->run_id = log_field_copy(log_field(line, "run_id"), &graph->arena);
    graph->run_id_is_given = log_field_flag(log_field(line, "run_id_given"));
    graph->shard.count = log_field_ordinal(log_field(line, "shards"), INT32_MAX) + 1;
    graph->shard.index = log_field_ordinal(log_field(line, "shard"), graph->shard.count) + 1;
    graph->fingerprint = log_field_fingerprint(log_field(line, "fingerprint"));
    graph->wall_origin = (Nanos)log_field_number(log_field(line, "origin"), MAX_WALL_TIME);
    read_files(log_field(line, "files"), graph);
    read_holds(log_field(line, "holds"), graph);
    graph->contracts = log_contract_read_outlines(line, &graph->arena);
    read_tasks(log_field(line, "tasks"), graph);
    if (!line.reading->fault)
        return graph;
    graph_free(graph);
    return NULL;
}
