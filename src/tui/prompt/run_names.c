#include "tui/prompt/run_names.h"

#include "base/table.h"

// An object in the making, in which the first member of a name counts.
typedef struct {
    VECTOR(Member) members;
    Table seen;
} Gathering;

static void gather(Gathering *gathering, Member member) {
    if (table_find(&gathering->seen, member.key))
        return;
    table_add(&gathering->seen, member.key);
    VECTOR_PUSH(&gathering->members, member);
}

static Value finish(Gathering *gathering, Arena *arena) {
    Value object = value_object(arena, gathering->members.items, gathering->members.count);
    VECTOR_FREE(&gathering->members);
    table_free(&gathering->seen);
    return object;
}

static void gather_all(Gathering *gathering, SharedValue *shared, Arena *arena) {
    Value object = shared_value_hold(shared, arena);
    for (uint32_t i = 0; i < object.len; i++)
        gather(gathering, object.members[i]);
}

static Value env_of(const GraphFile *file, Arena *arena) {
    Gathering env = {0};
    gather_all(&env, file->env, arena);
    for (uint32_t i = file->included_count; i-- > 0;)
        gather_all(&env, file->included_envs[i], arena);
    return finish(&env, arena);
}

static void gather_step(Gathering *gathering, const TaskRun *run, size_t step, Arena *arena) {
    const StepResult *result = scene_step_result(run, (uint32_t)step);
    gather_all(gathering, result ? result->captured : NULL, arena);
}

// As the step's assertions read them, and then those that it captured itself.
static Value results_at(const TaskRun *run, size_t step, Arena *arena) {
    Gathering results = {0};
    for (size_t earlier = step; earlier-- > 0;)
        gather_step(&results, run, earlier, arena);
    gather_step(&results, run, step, arena);
    return finish(&results, arena);
}

static Value all_results(const TaskRun *run, Arena *arena) {
    return results_at(run, run->steps.count, arena);
}

static Value list_across(const Value *rows, size_t row_count, Slice name, Arena *arena) {
    Value *items = ARENA_ARRAY(arena, Value, row_count);
    size_t count = 0;
    for (size_t i = 0; i < row_count; i++) {
        items[count] = value_field(rows[i], name, arena);
        count += items[count].kind != VALUE_ABSENT;
    }
    return value_list(items, count);
}

// Each result as a list, from the rows that have it.
static Value results_of_join(const Record *record, const GraphTask *join, Arena *arena) {
    size_t count = join->need_count;
    Value *rows = ARENA_ARRAY(arena, Value, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = all_results(&record->runs[join->needs[i].task], arena);
    Gathering lists = {0};
    for (const Value *row = rows; row < rows + count; row++) {
        for (uint32_t i = 0; i < row->len; i++) {
            Slice name = row->members[i].key;
            if (!table_find(&lists.seen, name))
                gather(&lists, (Member){name, list_across(rows, count, name, arena)});
        }
    }
    return finish(&lists, arena);
}

static void gather_task(Gathering *tasks, const Record *record, uint32_t task, Arena *arena) {
    const GraphTask *planned = &record->graph->tasks[task];
    Slice name = graph_own_name(record->graph, task);
    if (planned->row_line || table_find(&tasks->seen, name))
        return;
    Member results = {SLICE("results"), planned->is_join ? results_of_join(record, planned, arena)
                                                         : all_results(&record->runs[task], arena)};
    gather(tasks, (Member){arena_copy(arena, name), value_object(arena, &results, 1)});
}

// Those of its own plan, and those of other plans that they need, and so have included.
static Value tasks_seen_from(const Record *record, uint32_t file, Arena *arena) {
    const Graph *graph = record->graph;
    Gathering tasks = {0};
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (graph->tasks[task].file == file)
            gather_task(&tasks, record, task, arena);
    for (const GraphTask *task = graph->tasks; task < graph->tasks + graph->task_count; task++)
        for (uint32_t i = 0; task->file == file && i < task->need_count; i++)
            gather_task(&tasks, record, task->needs[i].task, arena);
    return finish(&tasks, arena);
}

void run_names_take(const Record *record, const Focus *focus, Value values[NAME_COUNT],
                    Arena *arena) {
    uint32_t file = record->graph->tasks[focus->task].file;
    Member id = {SLICE("id"), value_string(arena_copy(arena, record->graph->run_id))};
    values[NAME_RUN] = value_object(arena, &id, 1);
    if (!record->graph->files[file].env)
        return;
    values[NAME_ENV] = env_of(&record->graph->files[file], arena);
    values[NAME_RESULTS] = results_at(&record->runs[focus->task], focus->step, arena);
    values[NAME_ROW] = shared_value_hold(focus->result ? focus->result->row : NULL, arena);
    values[NAME_TASKS] = tasks_seen_from(record, file, arena);
}
