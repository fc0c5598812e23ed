// Bundles of tasks are dealt to the parts, the heaviest first and each to the lightest part. A
// bundle is a task that nothing needs, or pinned tasks that must stay together. Any other task runs
// wherever it is needed, so its weight is passed on, in equal shares, to the tasks that need it.
// Small bundles that need the same task are joined first, so that it runs in fewer parts.
#include "plan/select/shard.h"

#include "base/vector.h"
#include "plan/load/edge.h"
#include "plan/login_steps.h"
#include "plan/select/clean_up.h"
#include "plan/select/subset.h"

// Whole numbers, so that every machine comes to the same parts.
enum { REQUEST_WEIGHT = 1 << 16 };
// A part's fair share holds at least so many joined bundles, which leaves room to balance.
enum { JOINED_PER_PART = 8 };

typedef struct {
    uint32_t leader; // towards the first task of its bundle
    uint32_t dependant_count;
    uint32_t served; // a task of a bundle that needs it, or GRAPH_NO_TASK
    int64_t weight;
    int64_t bundle_weight; // of a leader
    bool is_pinned;        // it runs in one part only
} ShardTask;

typedef struct {
    uint32_t leader;
    int64_t weight;
} Bundle;

static uint32_t find_leader(ShardTask *shard_tasks, uint32_t task) {
    while (shard_tasks[task].leader != task) {
        shard_tasks[task].leader = shard_tasks[shard_tasks[task].leader].leader;
        task = shard_tasks[task].leader;
    }
    return task;
}

static void join(ShardTask *shard_tasks, uint32_t a, uint32_t b, int64_t max_weight) {
    a = find_leader(shard_tasks, a);
    b = find_leader(shard_tasks, b);
    int64_t weight = shard_tasks[a].bundle_weight + shard_tasks[b].bundle_weight;
    if (a == b || weight > max_weight)
        return;
    uint32_t first = a < b ? a : b, second = a < b ? b : a;
    shard_tasks[first].bundle_weight = weight;
    shard_tasks[second].bundle_weight = 0;
    shard_tasks[second].leader = first;
}

static void pin_together(ShardTask *shard_tasks, uint32_t a, uint32_t b) {
    shard_tasks[a].is_pinned = shard_tasks[b].is_pinned = true;
    join(shard_tasks, a, b, INT64_MAX);
}

static ShardTask *list_shard_tasks(const Plan *plan, Arena *arena) {
    ShardTask *shard_tasks = ARENA_ARRAY(arena, ShardTask, plan->task_count);
    for (uint32_t index = 0; index < plan->task_count; index++) {
        const Task *task = &plan->tasks[index];
        shard_tasks[index].leader = index;
        shard_tasks[index].served = GRAPH_NO_TASK;
        // The `max` of a `while` is a ceiling, and says little of what will be sent.
        for (const Step *step = task->steps; step < task->steps + task->step_count; step++)
            shard_tasks[index].weight +=
                (int64_t)(step->details->condition.expr ? 1 : step->details->count) *
                REQUEST_WEIGHT;
        for (uint32_t i = 0; i < task->need_count; i++)
            shard_tasks[task->needs[i].task].dependant_count++;
    }
    return shard_tasks;
}

static void pin_holders(const Plan *plan, ShardTask *shard_tasks, Arena *arena) {
    const Task **first_holders = ARENA_ARRAY(arena, const Task *, plan->hold_count);
    for (uint32_t index = 0; index < plan->task_count; index++) {
        const Task *task = &plan->tasks[index];
        for (uint32_t i = 0; i < task->details->hold_count; i++) {
            const Task **first = &first_holders[task->details->holds[i]];
            *first = *first ? *first : task;
            pin_together(shard_tasks, index, (uint32_t)(*first - plan->tasks));
        }
    }
}

static void pin_clean_ups(const Plan *plan, ShardTask *shard_tasks) {
    for (uint32_t index = 0; index < plan->task_count; index++) {
        const Task *task = &plan->tasks[index];
        if (!task->always)
            continue;
        for (const Edge *need = task->needs; need < task->needs + task->need_count; need++)
            if (clean_up_follows(task, need))
                pin_together(shard_tasks, index, need->task);
    }
}

static void pass_down(const Plan *plan, ShardTask *shard_tasks, const uint32_t *order) {
    for (const uint32_t *index = order; index < order + plan->task_count; index++) {
        const Task *task = &plan->tasks[*index];
        for (uint32_t i = 0; i < task->need_count; i++) {
            const ShardTask *need = &shard_tasks[task->needs[i].task];
            if (need->is_pinned)
                pin_together(shard_tasks, *index, task->needs[i].task);
            else
                shard_tasks[*index].weight += need->weight / need->dependant_count;
        }
    }
}

// Returns the weight of all.
static int64_t weigh_bundles(ShardTask *shard_tasks, uint32_t count) {
    int64_t total = 0;
    for (uint32_t task = 0; task < count; task++) {
        if (!shard_tasks[task].is_pinned && shard_tasks[task].dependant_count)
            continue;
        shard_tasks[task].served = task;
        shard_tasks[find_leader(shard_tasks, task)].bundle_weight += shard_tasks[task].weight;
        total += shard_tasks[task].weight;
    }
    return total;
}

// Against the order, so that near relations are joined before distant ones.
static void join_relations(const Plan *plan, ShardTask *shard_tasks, const uint32_t *order,
                           int64_t max_weight) {
    for (uint32_t place = plan->task_count; place-- > 0;) {
        const Task *task = &plan->tasks[order[place]];
        uint32_t served = shard_tasks[order[place]].served;
        for (uint32_t i = 0; i < task->need_count; i++) {
            ShardTask *need = &shard_tasks[task->needs[i].task];
            if (need->served == GRAPH_NO_TASK)
                need->served = served;
            else
                join(shard_tasks, need->served, served, max_weight);
        }
    }
}

static int heaviest_first(const void *left, const void *right) {
    const Bundle *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->leader > b->leader) - (a->leader < b->leader);
}

// One for each task. Those that no task belongs to weigh nothing, and come last.
static Bundle *make_bundles(const ShardTask *shard_tasks, uint32_t count, Arena *arena) {
    Bundle *bundles = ARENA_ARRAY(arena, Bundle, count);
    for (uint32_t task = 0; task < count; task++)
        bundles[task] = (Bundle){task, shard_tasks[task].bundle_weight};
    qsort(bundles, count, sizeof *bundles, heaviest_first);
    return bundles;
}

// Marks the leaders of the bundles that fall to the shard. A part's item is `marks` or NULL.
static void deal(const Bundle *bundles, uint32_t count, Shard shard, bool *marks) {
    _Static_assert((int)SHARD_MAX_COUNT < (int)REQUEST_WEIGHT, "a part's number only breaks ties");
    Heap parts = {0};
    for (uint32_t part = 1; part <= shard.count; part++)
        heap_push(&parts, (HeapEntry){part, .item = part == shard.index ? marks : NULL});
    for (const Bundle *bundle = bundles; bundle < bundles + count && bundle->weight; bundle++) {
        HeapEntry lightest = heap_remove(&parts, 0);
        marks[bundle->leader] = lightest.item != NULL;
        lightest.key += bundle->weight;
        heap_push(&parts, lightest);
    }
    VECTOR_FREE(&parts);
}

// Each part has its own session of a login, and so its own logout, which must tie nothing together.
static Plan without_logouts(const Plan *plan, Arena *arena) {
    Task *tasks = ARENA_COPY_ARRAY(arena, plan->tasks, plan->task_count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        if (login_steps_is_logout(plan, &plan->tasks[task]))
            tasks[task].need_count = tasks[task].step_count = 0;
    Plan loose = *plan;
    loose.tasks = tasks;
    return loose;
}

bool *shard_members(const Plan *whole, Shard shard) {
    Arena arena = {0};
    const Plan loose = without_logouts(whole, &arena), *plan = &loose;
    ShardTask *shard_tasks = list_shard_tasks(plan, &arena);
    pin_holders(plan, shard_tasks, &arena);
    pin_clean_ups(plan, shard_tasks);
    const uint32_t *order = ordering_of_tasks(plan, &arena);
    pass_down(plan, shard_tasks, order);
    int64_t share = weigh_bundles(shard_tasks, plan->task_count) / shard.count;
    join_relations(plan, shard_tasks, order, share / JOINED_PER_PART);
    bool *marks = MEMORY_ARRAY(bool, plan->task_count);
    deal(make_bundles(shard_tasks, plan->task_count, &arena), plan->task_count, shard, marks);
    for (uint32_t task = 0; task < plan->task_count; task++)
        marks[task] = marks[find_leader(shard_tasks, task)];
    subset_add_needs(plan, marks);
    for (uint32_t task = 0; task < plan->task_count; task++)
        if (login_steps_is_logout(whole, &whole->tasks[task]))
            marks[task] = marks[whole->tasks[task].needs[0].task];
    arena_free(&arena);
    return marks;
}
