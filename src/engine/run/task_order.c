#include "run/task_order.h"

#include "base/memory.h"

// Turns counts into running totals, so that each entry is where its group ends.
static void accumulate(uint32_t *counts, size_t length) {
    for (size_t i = 1; i < length; i++)
        counts[i] += counts[i - 1];
}

// For each task, how many tasks follow it on its longest chain. Walks up from the leaves.
static uint32_t *measure_chains(const Plan *plan, const uint32_t *dependant_counts) {
    uint32_t *lengths = MEMORY_ARRAY(uint32_t, plan->task_count);
    uint32_t *measured_dependants = MEMORY_ARRAY(uint32_t, plan->task_count);
    uint32_t *measured = MEMORY_ARRAY(uint32_t, plan->task_count);
    size_t count = 0;
    for (uint32_t task = 0; task < plan->task_count; task++)
        if (dependant_counts[task] == 0)
            measured[count++] = task;
    for (size_t i = 0; i < count; i++) {
        const Task *task = &plan->tasks[measured[i]];
        for (uint32_t edge = 0; edge < task->need_count; edge++) {
            uint32_t need = task->needs[edge].task;
            if (lengths[need] <= lengths[measured[i]])
                lengths[need] = lengths[measured[i]] + 1;
            if (++measured_dependants[need] == dependant_counts[need])
                measured[count++] = need;
        }
    }
    free(measured);
    free(measured_dependants);
    return lengths;
}

// A counting sort, which keeps plan order among equals.
static void rank_tasks(const uint32_t *lengths, uint32_t count, uint32_t *rank, uint32_t *by_rank) {
    uint32_t *ends = MEMORY_ARRAY(uint32_t, count);
    for (uint32_t task = 0; task < count; task++)
        ends[count - 1 - lengths[task]]++;
    accumulate(ends, count);
    for (uint32_t task = count; task-- > 0;) {
        rank[task] = --ends[count - 1 - lengths[task]];
        by_rank[rank[task]] = task;
    }
    free(ends);
}

TaskOrder task_order_make(const Plan *plan, Arena *arena) {
    uint32_t count = plan->task_count;
    uint32_t *first = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (uint32_t task = 0; task < count; task++)
        for (uint32_t edge = 0; edge < plan->tasks[task].need_count; edge++)
            first[plan->tasks[task].needs[edge].task]++;

    uint32_t *rank = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *by_rank = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *lengths = measure_chains(plan, first);
    rank_tasks(lengths, count, rank, by_rank);
    free(lengths);

    accumulate(first, count + 1);
    uint32_t *dependants = ARENA_ARRAY(arena, uint32_t, first[count]);
    for (uint32_t place = count; place-- > 0;) {
        const Task *task = &plan->tasks[by_rank[place]];
        for (uint32_t edge = 0; edge < task->need_count; edge++)
            dependants[--first[task->needs[edge].task]] = by_rank[place];
    }
    return (TaskOrder){by_rank, rank, first, dependants};
}
