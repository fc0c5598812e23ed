#include "cli/failed.h"

#include "cli/console.h"
#include "log/log_reader.h"
#include "plan/past_tasks.h"

typedef VECTOR(PastTask) PastTaskList;

static void add_not_passed(const Record *record, PastTaskList *list, Arena *arena) {
    const Graph *graph = record->graph;
    for (uint32_t task = 0; task < graph->task_count; task++) {
        const GraphFile *file = &graph->files[graph->tasks[task].file];
        if (record->runs[task].now.state != STATE_PASSED && !graph->tasks[task].is_join)
            VECTOR_PUSH(list, (PastTask){.plan = arena_copy(arena, file->name),
                                         .location = arena_copy(arena, file->location),
                                         .name = arena_copy(arena, graph_own_name(graph, task))});
    }
}

// Splitting one shard's failures again would leave most of them to no one.
static bool may_shard(const Options *options, const char *path, Shard logged) {
    if (!options->shard || logged.count <= options->failed_logs.count)
        return true;
    console_complain("%s is the log of shard %u/%u alone; leave out --shard, or pass --failed for "
                     "each shard's log",
                     path, logged.index, logged.count);
    return false;
}

static bool read_log(const Options *options, const char *path, PastTaskList *list, Arena *arena) {
    Error error = {0};
    Record *record = log_reader_load(path, arena, &error);
    if (!record) {
        console_complain_of(&error);
        return false;
    }
    add_not_passed(record, list, arena);
    bool is_usable = may_shard(options, path, record->graph->shard);
    record_free(record);
    return is_usable;
}

bool failed_read(Options *options, Arena *arena) {
    PastTaskList list = {0};
    bool is_read = true;
    for (size_t i = 0; is_read && i < options->failed_logs.count; i++)
        is_read = read_log(options, options->failed_logs.items[i], &list, arena);
    const PastTasks failed = {ARENA_COPY_ARRAY(arena, list.items, list.count), list.count};
    if (options->failed_logs.count)
        options->failed = ARENA_COPY_ARRAY(arena, &failed, 1);
    VECTOR_FREE(&list);
    return is_read;
}

bool failed_log_has_passed(const char *path) {
    Arena arena = {0};
    Record *record = log_reader_load(path, &arena, &(Error){0});
    bool has_passed = record && record_passed(record);
    if (record)
        record_free(record);
    arena_free(&arena);
    return has_passed;
}
