#include "run/schedule/scheduler.h"

#include "base/memory.h"
#include "base/vector.h"
#include "plan/select/clean_up.h"

#include <utlist.h>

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

// A task whose needs have passed joins the queue of each of its holds, all in one step, and may
// start once it heads them all. Every queue so agrees on who came first: there is no deadlock, and
// nobody is overtaken.

typedef struct Claim {
    uint32_t task;
    struct Claim *prev, *next;
} Claim;

typedef struct {
    TaskChange now;
    uint32_t unpassed_needs;
    // A task is settled once it and all its upstream tasks have ended. One that is skipped early
    // is not, and so a clean-up cannot overtake a task that is still running further up.
    uint32_t unsettled_needs;
    uint32_t claims_behind; // the queues that it does not head
    Effect effect;          // of it and its upstream, once it is settled
} Node;

typedef struct {
    VECTOR(uint32_t) tasks;
    size_t next;
} TaskQueue;

struct Scheduler {
    Arena arena;
    const Plan *plan;
    TaskOrder order;
    Node *nodes;
    Claim **claims; // for each task: one for each of its holds, while it is in their queues
    Claim **queues; // one for each hold
    // The ranks of the tasks that may start. Most come in order, and need no heap.
    TaskQueue in_order;
    Heap out_of_order;
    TaskQueue skipped, undecided, waiting; // not yet announced
    TaskQueue ended, settled;              // their dependants are not yet told
    size_t jobs, running;
};

static bool outlives_failure(const Task *task) {
    return task->always || task->is_join;
}

static bool dequeue(TaskQueue *queue, uint32_t *task) {
    if (queue->next == queue->tasks.count) {
        queue->next = queue->tasks.count = 0;
        return false;
    }
    *task = queue->tasks.items[queue->next++];
    return true;
}

bool scheduler_is_waiting(const Scheduler *scheduler, uint32_t task) {
    return scheduler->nodes[task].now.state == STATE_WAITING;
}

static bool is_empty(const TaskQueue *queue) {
    return queue->next == queue->tasks.count;
}

static void add_runnable(Scheduler *scheduler, uint32_t rank) {
    TaskQueue *queue = &scheduler->in_order;
    if (is_empty(queue) || queue->tasks.items[queue->tasks.count - 1] < rank)
        VECTOR_PUSH(&queue->tasks, rank);
    else
        heap_push(&scheduler->out_of_order, (HeapEntry){.key = rank});
}

static bool take_runnable(Scheduler *scheduler, uint32_t *rank) {
    TaskQueue *queue = &scheduler->in_order;
    Heap *heap = &scheduler->out_of_order;
    if (heap->count == 0 ||
        (!is_empty(queue) && queue->tasks.items[queue->next] < heap->items[0].key))
        return dequeue(queue, rank);
    *rank = (uint32_t)heap_remove(heap, 0).key;
    return true;
}

// Records what the task now waits for: a hold that another is ahead for, or else a job slot.
static void update_wait(Scheduler *scheduler, uint32_t task) {
    Node *node = &scheduler->nodes[task];
    if (!scheduler_is_waiting(scheduler, task))
        return;
    if (node->claims_behind == 0) {
        node->now.wait = WAIT_SLOT;
        add_runnable(scheduler, scheduler->order.rank[task]);
    } else {
        const uint32_t *hold = scheduler->plan->tasks[task].details->holds;
        while (scheduler->queues[*hold]->task == task)
            hold++;
        node->now.wait = WAIT_HOLD;
        node->now.subject = *hold;
    }
    VECTOR_PUSH(&scheduler->waiting.tasks, task);
}

void scheduler_admit(Scheduler *scheduler, uint32_t task) {
    const Task *planned = &scheduler->plan->tasks[task];
    Node *node = &scheduler->nodes[task];
    if (planned->details->hold_count)
        scheduler->claims[task] =
            ARENA_ARRAY(&scheduler->arena, Claim, planned->details->hold_count);
    for (uint32_t i = 0; i < planned->details->hold_count; i++) {
        Claim *claim = &scheduler->claims[task][i];
        claim->task = task;
        node->claims_behind += scheduler->queues[planned->details->holds[i]] != NULL;
        DL_APPEND(scheduler->queues[planned->details->holds[i]], claim);
    }
    update_wait(scheduler, task);
}

static void release_holds(Scheduler *scheduler, uint32_t task) {
    const Task *planned = &scheduler->plan->tasks[task];
    Claim *claims = planned->details->hold_count ? scheduler->claims[task] : NULL;
    for (uint32_t i = 0; claims && i < planned->details->hold_count; i++) {
        Claim **queue = &scheduler->queues[planned->details->holds[i]];
        bool was_head = *queue == &claims[i];
        DL_DELETE(*queue, &claims[i]);
        if (was_head && *queue) {
            scheduler->nodes[(*queue)->task].claims_behind--;
            update_wait(scheduler, (*queue)->task);
        }
    }
}

static void make_ready(Scheduler *scheduler, uint32_t task) {
    const Task *planned = &scheduler->plan->tasks[task];
    if (outlives_failure(planned) || planned->details->when.expr || planned->is_left_out ||
        planned->details->missing_secret.len)
        VECTOR_PUSH(&scheduler->undecided.tasks, task);
    else
        scheduler_admit(scheduler, task);
}

static void end(Scheduler *scheduler, uint32_t task, TaskChange change) {
    scheduler->nodes[task].now = change;
    VECTOR_PUSH(&scheduler->ended.tasks, task);
    if (scheduler->nodes[task].unsettled_needs == 0)
        VECTOR_PUSH(&scheduler->settled.tasks, task);
}

static void skip(Scheduler *scheduler, uint32_t task, Cause cause, uint32_t subject) {
    end(scheduler, task, (TaskChange){.state = STATE_SKIPPED, .cause = cause, .subject = subject});
    VECTOR_PUSH(&scheduler->skipped.tasks, task);
}

static void tell_of_end(Scheduler *scheduler, uint32_t need, uint32_t task) {
    TaskChange ending = scheduler->nodes[need].now;
    const Task *planned = &scheduler->plan->tasks[task];
    if (!scheduler_is_waiting(scheduler, task) || outlives_failure(planned))
        return;
    if (cause_is_choice(ending.cause))
        skip(scheduler, task, ending.cause, ending.subject);
    else if (ending.state != STATE_PASSED)
        skip(scheduler, task, CAUSE_NEEDS, need);
    else if (--scheduler->nodes[task].unpassed_needs == 0)
        make_ready(scheduler, task);
}

static bool has_started(const Scheduler *scheduler, uint32_t task) {
    TaskChange now = scheduler->nodes[task].now;
    const Task *planned = &scheduler->plan->tasks[task];
    bool may_not_have = now.state == STATE_CANCELLED ||
                        (now.state == STATE_ERRORED &&
                         (planned->details->when.expr || planned->details->missing_secret.len));
    return may_not_have ? now.requests > 0 : now.state != STATE_SKIPPED;
}

Effect scheduler_upstream_effect(const Scheduler *scheduler, uint32_t task) {
    const Task *planned = &scheduler->plan->tasks[task];
    Effect effect = EFFECT_NONE;
    for (const Edge *need = planned->needs; need < planned->needs + planned->need_count; need++)
        if (planned->always ? clean_up_follows(planned, need) : need->kind != EDGE_SUPPORT)
            effect = effect_combine(effect, scheduler->nodes[need->task].effect);
    return effect;
}

// A writer that the user chose not to run may be the very one whose data a clean-up removes, so
// what was made further up does not count.
static Effect effect_of(const Scheduler *scheduler, uint32_t task) {
    const Task *planned = &scheduler->plan->tasks[task];
    TaskChange now = scheduler->nodes[task].now;
    Effect upstream = scheduler_upstream_effect(scheduler, task);
    bool writes = clean_up_writes(planned);
    if (cause_is_choice(now.cause) || now.cause == CAUSE_NOT_RUN)
        return writes ? EFFECT_UNMADE : upstream == EFFECT_READ ? EFFECT_NONE : upstream;
    Effect own = writes ? effect_combine(now.effect, EFFECT_UNMADE)
                 : !planned->is_join && has_started(scheduler, task) ? EFFECT_READ
                                                                     : EFFECT_NONE;
    return effect_combine(upstream, own);
}

static void tell_of_settling(Scheduler *scheduler, uint32_t task) {
    Node *node = &scheduler->nodes[task];
    if (--node->unsettled_needs > 0)
        return;
    if (state_is_final(node->now.state))
        VECTOR_PUSH(&scheduler->settled.tasks, task);
    else if (scheduler_is_waiting(scheduler, task) &&
             outlives_failure(&scheduler->plan->tasks[task]))
        make_ready(scheduler, task);
}

static void tell_dependants(Scheduler *scheduler) {
    const TaskOrder *order = &scheduler->order;
    for (uint32_t task = 0; dequeue(&scheduler->ended, &task);) {
        release_holds(scheduler, task);
        for (uint32_t i = order->first_dependant[task]; i < order->first_dependant[task + 1]; i++)
            tell_of_end(scheduler, task, order->dependants[i]);
    }
    for (uint32_t task = 0; dequeue(&scheduler->settled, &task);) {
        scheduler->nodes[task].effect = effect_of(scheduler, task);
        for (uint32_t i = order->first_dependant[task]; i < order->first_dependant[task + 1]; i++)
            tell_of_settling(scheduler, order->dependants[i]);
    }
}

static void take_state(Scheduler *scheduler, uint32_t task, TaskChange state) {
    if (state_is_final(state.state)) {
        end(scheduler, task, state);
    } else if (state.state == STATE_RUNNING) {
        scheduler->nodes[task].now = state;
        scheduler->running++;
        scheduler_admit(scheduler, task);
    }
}

Scheduler *scheduler_new(const Plan *plan, size_t jobs, const TaskChange *states) {
    Scheduler *scheduler = MEMORY_NEW(Scheduler);
    scheduler->plan = plan;
    scheduler->order = task_order_make(plan, &scheduler->arena);
    scheduler->nodes = ARENA_ARRAY(&scheduler->arena, Node, plan->task_count);
    scheduler->claims =
        ARENA_ARRAY(&scheduler->arena, Claim *, plan->hold_count ? plan->task_count : 0);
    scheduler->queues = ARENA_ARRAY(&scheduler->arena, Claim *, plan->hold_count);
    scheduler->jobs = jobs;
    for (uint32_t task = 0; task < plan->task_count; task++) {
        Node *node = &scheduler->nodes[task];
        node->unpassed_needs = node->unsettled_needs = plan->tasks[task].need_count;
        if (states)
            take_state(scheduler, task, states[task]);
    }
    for (uint32_t rank = 0; rank < plan->task_count; rank++) {
        uint32_t task = scheduler->order.by_rank[rank];
        if (plan->tasks[task].need_count == 0 && scheduler_is_waiting(scheduler, task))
            make_ready(scheduler, task);
    }
    tell_dependants(scheduler);
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    VECTOR_FREE(&scheduler->out_of_order);
    TaskQueue *queues[] = {&scheduler->in_order, &scheduler->skipped, &scheduler->undecided,
                           &scheduler->waiting,  &scheduler->ended,   &scheduler->settled};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        VECTOR_FREE(&queues[i]->tasks);
    arena_free(&scheduler->arena);
    free(scheduler);
}

static bool next_start(Scheduler *scheduler, uint32_t *task) {
    for (uint32_t rank = 0;
         scheduler->running < scheduler->jobs && take_runnable(scheduler, &rank);) {
        *task = scheduler->order.by_rank[rank];
        if (!scheduler_is_waiting(scheduler, *task))
            continue;
        scheduler->nodes[*task].now = (TaskChange){.state = STATE_RUNNING};
        scheduler->running++;
        return true;
    }
    return false;
}

static bool next_waiting(const Scheduler *scheduler, TaskQueue *queue, uint32_t *task) {
    while (dequeue(queue, task))
        if (scheduler_is_waiting(scheduler, *task))
            return true;
    return false;
}

bool scheduler_next(Scheduler *scheduler, Decision *decision) {
    uint32_t task = 0;
    bool is_skip = dequeue(&scheduler->skipped, &task);
    bool needs_condition = !is_skip && next_waiting(scheduler, &scheduler->undecided, &task);
    if (!is_skip && !needs_condition && !next_start(scheduler, &task) &&
        !next_waiting(scheduler, &scheduler->waiting, &task))
        return false;
    *decision = (Decision){task, scheduler->nodes[task].now, needs_condition};
    return true;
}

void scheduler_finish(Scheduler *scheduler, uint32_t task, TaskChange change) {
    scheduler->running -= scheduler->nodes[task].now.state == STATE_RUNNING;
    end(scheduler, task, change);
    tell_dependants(scheduler);
}

void scheduler_stop(Scheduler *scheduler, Cause cause, uint32_t subject) {
    for (uint32_t task = 0; task < scheduler->plan->task_count; task++)
        if (scheduler_is_waiting(scheduler, task) &&
            !outlives_failure(&scheduler->plan->tasks[task]))
            skip(scheduler, task, cause, subject);
    tell_dependants(scheduler);
}

bool scheduler_is_idle(const Scheduler *scheduler) {
    return scheduler->running == 0;
}
