#include "plan/select/undo_task.h"

#include "plan/select/subset.h"

enum { MAX_UNDO_TASKS = 1000000 };

typedef struct {
    uint32_t undo_count;
    uint32_t first_undo; // the place of the one that runs first
    uint32_t visitor;    // the last task whose search came by, plus 1
    VECTOR(uint32_t) dependants;
} Maker;

typedef struct {
    Plan *plan;
    Maker *makers;    // for each task of the plan
    uint32_t *places; // of those among `tasks`
    Task *tasks;
    VECTOR(Edge) edges; // of the undo at hand
} Expansion;

static uint32_t count_undos(const Task *task) {
    uint32_t count = 0;
    for (uint32_t i = 0; !task->is_left_out && i < task->step_count; i++)
        count += task->steps[i].details->undo != NULL;
    return count;
}

// Returns how many tasks there will be.
static size_t find_places(const Expansion *expansion) {
    const Plan *plan = expansion->plan;
    size_t count = 0;
    for (uint32_t first = 0, end = 0; first < plan->task_count; first = end) {
        end = first + 1 + (plan->tasks[first].is_join ? plan->tasks[first].need_count : 0);
        for (uint32_t task = first; task < end; task++)
            expansion->places[task] = (uint32_t)count++;
        for (uint32_t task = first; task < end; task++) {
            Maker *maker = &expansion->makers[task];
            maker->first_undo = (uint32_t)count;
            count += maker->undo_count = count_undos(&plan->tasks[task]);
        }
    }
    return count;
}

static void wait_for(Expansion *expansion, uint32_t place, EdgeKind kind) {
    VECTOR_PUSH(&expansion->edges, (Edge){place, kind, SLICE("")});
}

// A clean-up waits for all that is upstream of its needs. So it needs only the dependants that have
// none of their own, and the last undo of the nearest that have one.
static void wait_for_dependants(Expansion *expansion, uint32_t start) {
    VECTOR(uint32_t) pending = {0};
    VECTOR_PUSH(&pending, start);
    while (pending.count) {
        const Maker *from = &expansion->makers[pending.items[--pending.count]];
        for (size_t i = 0; i < from->dependants.count; i++) {
            const uint32_t task = from->dependants.items[i];
            Maker *maker = &expansion->makers[task];
            if (maker->visitor == start + 1)
                continue;
            maker->visitor = start + 1;
            if (maker->undo_count)
                wait_for(expansion, maker->first_undo + maker->undo_count - 1, EDGE_ORDER);
            else if (maker->dependants.count)
                VECTOR_PUSH(&pending, task);
            else
                wait_for(expansion, expansion->places[task], EDGE_ORDER);
        }
    }
    VECTOR_FREE(&pending);
}

// The rows share their join's dependants. All but the first wait for them through the first's undo,
// so that the edges are not the product of the two.
static void wait_as_row(Expansion *expansion, uint32_t row, uint32_t join) {
    if (row == join + 1)
        wait_for_dependants(expansion, join);
    else if (expansion->makers[join].dependants.count)
        wait_for(expansion, expansion->makers[join + 1].first_undo, EDGE_ORDER);
}

static uint32_t line_in_task(const Task *task, const Step *step) {
    while (step->caller)
        step = &task->steps[step->caller - 1];
    return step->line;
}

static Task undo_of(Expansion *expansion, const Task *task, const Step *step) {
    Arena *arena = &expansion->plan->arena;
    Task undo = *task;
    undo.name = arena_format(arena, "%.*s" UNDO_TASK_INFIX "%s", SLICE_ARG(task->name),
                             step->details->undo->key.data);
    undo.line = line_in_task(task, step);
    undo.needs = ARENA_COPY_ARRAY(arena, expansion->edges.items, expansion->edges.count);
    undo.need_count = (uint32_t)expansion->edges.count;
    undo.steps = step->details->undo->steps;
    undo.step_count = step->details->undo->step_count;
    undo.always = true;
    TaskDetails *details = plan_task_unshare(&undo, arena);
    details->rows = NULL;
    details->snapshots = NULL;
    details->when = (Assertion){0};
    details->undo = step->details->undo;
    return undo;
}

static void add_undos(Expansion *expansion, uint32_t index, uint32_t join) {
    const Task *task = &expansion->plan->tasks[index];
    const Maker *maker = &expansion->makers[index];
    uint32_t place = maker->first_undo;
    for (uint32_t step = task->step_count; maker->undo_count && step-- > 0;) {
        if (!task->steps[step].details->undo)
            continue;
        expansion->edges.count = 0;
        wait_for(expansion, expansion->places[index], EDGE_DATA);
        if (place > maker->first_undo)
            wait_for(expansion, place - 1, EDGE_ORDER);
        else if (task->details->rows)
            wait_as_row(expansion, index, join);
        else
            wait_for_dependants(expansion, index);
        expansion->tasks[place++] = undo_of(expansion, task, &task->steps[step]);
    }
}

static void expand_undos(Expansion *expansion, uint32_t count) {
    Plan *plan = expansion->plan;
    expansion->tasks = ARENA_ARRAY(&plan->arena, Task, count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        for (uint32_t i = 0; i < plan->tasks[task].need_count; i++)
            VECTOR_PUSH(&expansion->makers[plan->tasks[task].needs[i].task].dependants, task);
    for (uint32_t task = 0, join = 0; task < plan->task_count; task++) {
        const uint32_t place = expansion->places[task];
        expansion->tasks[place] = plan->tasks[task];
        subset_renumber(plan, &expansion->tasks[place], place, expansion->places);
        join = plan->tasks[task].is_join ? task : join;
        add_undos(expansion, task, join);
    }
    for (uint32_t task = 0; task < plan->task_count; task++)
        VECTOR_FREE(&expansion->makers[task].dependants);
    for (uint32_t task = 0; task < count; task++)
        expansion->tasks[task].ordinal = task;
    plan->tasks = expansion->tasks;
    plan->task_count = count;
}

bool undo_task_add_all(Plan *plan, Problems *problems) {
    Expansion expansion = {plan, MEMORY_ARRAY(Maker, plan->task_count),
                           .places = MEMORY_ARRAY(uint32_t, plan->task_count)};
    const size_t count = find_places(&expansion);
    const bool fits = count - plan->task_count <= MAX_UNDO_TASKS;
    if (fits && count > plan->task_count)
        expand_undos(&expansion, (uint32_t)count);
    VECTOR_FREE(&expansion.edges);
    free(expansion.makers);
    free(expansion.places);
    return fits || problems_refuse(problems, "with their rows, the tasks have more undos than the "
                                             "limit of 1,000,000; select fewer of them");
}
