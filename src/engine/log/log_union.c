#include "log/log_union.h"

#include "base/table.h"
#include "log/log_soundness.h"

typedef struct {
    uint32_t ordinal, part, task;
} Appearance;

static int compare_appearances(const void *left, const void *right) {
    const Appearance *a = left, *b = right;
    if (a->ordinal != b->ordinal)
        return a->ordinal < b->ordinal ? -1 : 1;
    return (a->part > b->part) - (a->part < b->part);
}

static int badness(State state) {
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

static void unite_files(const LogPart *parts, size_t count, LogUnion *whole) {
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

static void unite_holds(const LogPart *parts, size_t count, LogUnion *whole) {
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

static GraphTask copy_task(GraphTask task, const PartPlaces *places, Arena *arena) {
    GraphEdge *needs = ARENA_ARRAY(arena, GraphEdge, task.need_count);
    for (uint32_t i = 0; i < task.need_count; i++)
        needs[i] = (GraphEdge){places->tasks[task.needs[i].task],
                               arena_copy(arena, task.needs[i].results)};
    uint32_t *holds = ARENA_ARRAY(arena, uint32_t, task.hold_count);
    for (uint32_t i = 0; i < task.hold_count; i++)
        holds[i] = places->holds[task.holds[i]];
    GraphStep *steps = ARENA_COPY_ARRAY(arena, task.steps, task.step_count);
    for (uint32_t i = 0; i < task.step_count; i++)
        steps[i].name = arena_copy(arena, steps[i].name);
    task.name = arena_copy(arena, task.name);
    task.row_path = task.row_line ? arena_copy(arena, task.row_path) : task.row_path;
    task.file = places->files[task.file];
    task.needs = needs;
    task.holds = holds;
    task.steps = steps;
    return task;
}

static Appearance *list_appearances(const LogPart *parts, size_t count, size_t total,
                                    Arena *arena) {
    Appearance *list = ARENA_ARRAY(arena, Appearance, total), *next = list;
    for (uint32_t part = 0; part < count; part++)
        for (uint32_t task = 0; task < parts[part].graph->task_count; task++)
            *next++ = (Appearance){parts[part].graph->tasks[task].ordinal, part, task};
    qsort(list, total, sizeof *list, compare_appearances);
    return list;
}

// Leaves the worst appearance of each task at the front of the list.
static bool choose_worst(const LogPart *parts, Appearance *list, size_t total, LogUnion *whole) {
    uint32_t *count = &whole->graph->task_count;
    Appearance before = {0};
    for (size_t i = 0; i < total; i++) {
        Appearance now = list[i];
        if (i == 0 || now.ordinal != before.ordinal)
            list[(*count)++] = now;
        else if (now.part == before.part ||
                 !slice_equal(parts[now.part].graph->tasks[now.task].name,
                              parts[before.part].graph->tasks[before.task].name))
            return false;
        Appearance *worst = &list[*count - 1];
        if (badness(parts[now.part].tasks[now.task].state) >
            badness(parts[worst->part].tasks[worst->task].state))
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

static bool unite_tasks(const LogPart *parts, size_t count, Arena *arena, LogUnion *whole) {
    Graph *graph = whole->graph;
    size_t total = 0;
    for (size_t part = 0; part < count; part++)
        total += parts[part].graph->task_count;
    Appearance *list = list_appearances(parts, count, total, arena);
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
    return log_soundness_check(graph);
}

static Graph *begin_graph(const LogPart *parts, size_t count) {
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

bool log_union_make(const LogPart *parts, size_t count, Arena *arena, LogUnion *whole) {
    *whole = (LogUnion){begin_graph(parts, count), .places = ARENA_ARRAY(arena, PartPlaces, count)};
    for (size_t part = 0; part < count; part++) {
        const Graph *graph = parts[part].graph;
        whole->places[part] = (PartPlaces){ARENA_ARRAY(arena, uint32_t, graph->task_count),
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
