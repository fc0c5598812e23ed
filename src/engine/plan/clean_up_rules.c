#include "plan/clean_up_rules.h"

#include "base/vector.h"
#include "plan/need_order.h"
#include "plan/subset.h"

typedef VECTOR(Edge) EdgeList;

bool clean_up_rules_is_one(const Plan *plan, const Task *task) {
    return task->is_join ? plan->tasks[task->needs[0].task].always : task->always;
}

static bool comes_along(const Task *task, const bool *chosen) {
    bool reads = false, has_reads = true, has_needs = true;
    for (const Edge *need = task->needs; need < task->needs + task->need_count; need++) {
        reads |= need->results.len > 0;
        has_reads &= chosen[need->task] || need->results.len == 0;
        has_needs &= chosen[need->task];
    }
    return reads ? has_reads : has_needs;
}

// Returns whether it added a jar's giver, after which another clean-up may come along.
static bool add_clean_ups(const Plan *plan, const uint32_t *order, bool *chosen,
                          const bool *barred) {
    bool *givers = MEMORY_ARRAY(bool, plan->task_count);
    for (const uint32_t *index = order; index < order + plan->task_count; index++) {
        const Task *task = &plan->tasks[*index];
        if (chosen[*index] || barred[*index] || !clean_up_rules_is_one(plan, task) ||
            !comes_along(task, chosen))
            continue;
        chosen[*index] = true;
        uint32_t giver = 0;
        if (plan_find_jar_giver(plan, task, &giver))
            givers[giver] = !chosen[giver];
    }
    bool has_givers = memchr(givers, true, plan->task_count) != NULL;
    subset_add_needs(plan, givers);
    for (uint32_t task = 0; task < plan->task_count; task++)
        chosen[task] |= givers[task];
    free(givers);
    return has_givers;
}

// `visitors` has, for each task, the last one whose search came by it.
static void add_unvisited(EdgeList *edges, const Task *from, const Task *visitor,
                          const Task **visitors) {
    for (const Edge *need = from->needs; need < from->needs + from->need_count; need++) {
        if (visitors[need->task] != visitor)
            VECTOR_PUSH(edges, (Edge){need->task, from == visitor ? need->results : SLICE("")});
        visitors[need->task] = visitor;
    }
}

static void bypass_unchosen(Plan *plan, Task *task, const bool *chosen, const Task **visitors) {
    EdgeList edges = {0};
    add_unvisited(&edges, task, task, visitors);
    uint32_t kept = 0;
    for (size_t i = 0; i < edges.count; i++) {
        Edge edge = edges.items[i];
        if (chosen[edge.task])
            edges.items[kept++] = edge;
        else
            add_unvisited(&edges, &plan->tasks[edge.task], task, visitors);
    }
    task->needs = ARENA_COPY_ARRAY(&plan->arena, edges.items, kept);
    task->need_count = kept;
    VECTOR_FREE(&edges);
}

void clean_up_rules_bring_along(Plan *plan, bool *chosen, const bool *barred) {
    Arena arena = {0};
    const uint32_t *order = need_order_make(plan, &arena);
    while (add_clean_ups(plan, order, chosen, barred))
        continue;
    Task *tasks = ARENA_COPY_ARRAY(&plan->arena, plan->tasks, plan->task_count);
    const Task **visitors = ARENA_ARRAY(&arena, const Task *, plan->task_count);
    const Task *last = NULL;
    for (Task *task = tasks; task < tasks + plan->task_count; task++) {
        if (!chosen[task - tasks] || !task->always)
            continue;
        if (last && task->rows && task->rows == last->rows) {
            task->needs = last->needs;
            task->need_count = last->need_count;
        } else {
            bypass_unchosen(plan, task, chosen, visitors);
        }
        last = task;
    }
    plan->tasks = tasks;
    arena_free(&arena);
}

static bool is_credential(const Task *task, Slice name) {
    task += task->is_join; // its rows have the steps
    for (const Step *step = task->steps; step < task->steps + task->step_count; step++)
        for (size_t i = 0; i < step->capture_count; i++)
            if (step->captures[i].secrecy != SECRECY_NONE &&
                slice_equal(step->captures[i].name, name))
                return true;
    return false;
}

static bool carries_data(const Plan *plan, const Edge *need) {
    for (Slice names = need->results; names.len;)
        if (!is_credential(&plan->tasks[need->task], slice_trim(slice_split(&names, ','))))
            return true;
    return false;
}

bool clean_up_rules_only_logs_in(const Plan *plan, const Task *task, const Edge *need) {
    uint32_t giver = 0;
    bool gives_jar = plan_find_jar_giver(plan, task, &giver) && giver == need->task;
    return (gives_jar || need->results.len) && !carries_data(plan, need);
}

bool clean_up_rules_reads_data(const Plan *plan, const Task *task) {
    for (uint32_t i = 0; i < task->need_count; i++)
        if (carries_data(plan, &task->needs[i]))
            return true;
    return false;
}
