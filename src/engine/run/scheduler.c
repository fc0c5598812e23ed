// A task whose needs have passed joins the queue of each of its holds, all in one step, and may
// start once it heads them all. Every queue so agrees on who came first: there is no deadlock, and
// nobody is overtaken.
#include "run/scheduler.h"

#include "base/heap.h"
#include "run/task_order.h"

#include <utlist.h>

typedef struct Claim {
    uint32_t task;
    struct Claim *prev, *next;
} Claim;

typedef struct {
    TaskChange now;
    uint32_t open_needs;
    uint32_t claims_behind; // the queues that it does not head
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
    Claim **queues;             // one for each hold
    Heap runnable;              // by rank
    TaskQueue skipped, waiting; // not yet announced
    size_t free_jobs, unfinished;
    bool stopped;
};

static bool dequeue(TaskQueue *queue, uint32_t *task) {
    if (queue->next == queue->tasks.count) {
        queue->next = queue->tasks.count = 0;
        return false;
    }
    *task = queue->tasks.items[queue->next++];
    return true;
}

// Records what the task now waits for: a hold that another is ahead for, or else a job slot.
static void update_wait(Scheduler *scheduler, uint32_t task) {
    Node *node = &scheduler->nodes[task];
    if (node->claims_behind == 0) {
        node->now.wait = WAIT_SLOT;
        heap_push(&scheduler->runnable, (HeapEntry){.key = scheduler->order.rank[task]});
    } else {
        const uint32_t *hold = scheduler->plan->tasks[task].holds;
        while (scheduler->queues[*hold]->task == task)
            hold++;
        node->now.wait = WAIT_HOLD;
        node->now.subject = *hold;
    }
    VECTOR_PUSH(&scheduler->waiting.tasks, task);
}

static void claim_holds(Scheduler *scheduler, uint32_t task) {
    const Task *planned = &scheduler->plan->tasks[task];
    for (uint32_t i = 0; i < planned->hold_count; i++) {
        Claim *claim = ARENA_NEW(&scheduler->arena, Claim);
        claim->task = task;
        scheduler->nodes[task].claims_behind += scheduler->queues[planned->holds[i]] != NULL;
        DL_APPEND(scheduler->queues[planned->holds[i]], claim);
    }
    update_wait(scheduler, task);
}

static void release_holds(Scheduler *scheduler, uint32_t task) {
    const Task *planned = &scheduler->plan->tasks[task];
    for (uint32_t i = 0; i < planned->hold_count; i++) {
        Claim **queue = &scheduler->queues[planned->holds[i]];
        Claim *released = *queue;
        DL_DELETE(*queue, released);
        if (*queue) {
            scheduler->nodes[(*queue)->task].claims_behind--;
            update_wait(scheduler, (*queue)->task);
        }
    }
}

static void skip(Scheduler *scheduler, uint32_t task, Cause cause, uint32_t subject) {
    scheduler->nodes[task].now =
        (TaskChange){.state = STATE_SKIPPED, .cause = cause, .subject = subject};
    VECTOR_PUSH(&scheduler->skipped.tasks, task);
}

static void tell_dependants(Scheduler *scheduler, uint32_t task) {
    const TaskOrder *order = &scheduler->order;
    for (uint32_t i = order->first_dependant[task]; i < order->first_dependant[task + 1]; i++) {
        uint32_t dependant = order->dependants[i];
        Node *node = &scheduler->nodes[dependant];
        if (node->now.state != STATE_WAITING)
            continue;
        if (scheduler->nodes[task].now.state != STATE_PASSED)
            skip(scheduler, dependant, CAUSE_NEEDS, task);
        else if (--node->open_needs == 0)
            claim_holds(scheduler, dependant);
    }
}

Scheduler *scheduler_new(const Plan *plan, size_t jobs) {
    Scheduler *scheduler = MEMORY_NEW(Scheduler);
    scheduler->plan = plan;
    scheduler->order = task_order_make(plan, &scheduler->arena);
    scheduler->nodes = ARENA_ARRAY(&scheduler->arena, Node, plan->task_count);
    scheduler->queues = ARENA_ARRAY(&scheduler->arena, Claim *, plan->hold_count);
    scheduler->free_jobs = jobs;
    scheduler->unfinished = plan->task_count;
    for (uint32_t rank = 0; rank < plan->task_count; rank++) {
        uint32_t task = scheduler->order.by_rank[rank];
        scheduler->nodes[task].open_needs = plan->tasks[task].need_count;
        if (plan->tasks[task].need_count == 0)
            claim_holds(scheduler, task);
    }
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    VECTOR_FREE(&scheduler->runnable);
    VECTOR_FREE(&scheduler->skipped.tasks);
    VECTOR_FREE(&scheduler->waiting.tasks);
    arena_free(&scheduler->arena);
    free(scheduler);
}

static bool next_skip(Scheduler *scheduler, uint32_t *task) {
    if (!dequeue(&scheduler->skipped, task))
        return false;
    scheduler->unfinished--;
    return true;
}

static bool next_start(Scheduler *scheduler, uint32_t *task) {
    if (scheduler->stopped || scheduler->free_jobs == 0 || scheduler->runnable.count == 0)
        return false;
    *task = scheduler->order.by_rank[heap_remove(&scheduler->runnable, 0).key];
    scheduler->nodes[*task].now = (TaskChange){.state = STATE_RUNNING};
    scheduler->free_jobs--;
    return true;
}

static bool next_wait(Scheduler *scheduler, uint32_t *task) {
    while (dequeue(&scheduler->waiting, task))
        if (scheduler->nodes[*task].now.state == STATE_WAITING)
            return true;
    return false;
}

bool scheduler_next(Scheduler *scheduler, Decision *decision) {
    uint32_t task = 0;
    if (!next_skip(scheduler, &task) && !next_start(scheduler, &task) &&
        !next_wait(scheduler, &task))
        return false;
    *decision = (Decision){task, scheduler->nodes[task].now};
    return true;
}

void scheduler_finish(Scheduler *scheduler, uint32_t task, State state) {
    scheduler->nodes[task].now.state = state;
    scheduler->free_jobs++;
    scheduler->unfinished--;
    if (scheduler->stopped)
        return;
    release_holds(scheduler, task);
    size_t told = scheduler->skipped.tasks.count;
    tell_dependants(scheduler, task);
    while (told < scheduler->skipped.tasks.count)
        tell_dependants(scheduler, scheduler->skipped.tasks.items[told++]);
}

void scheduler_stop(Scheduler *scheduler, Cause cause, uint32_t subject) {
    if (scheduler->stopped)
        return;
    scheduler->stopped = true;
    for (uint32_t task = 0; task < scheduler->plan->task_count; task++)
        if (scheduler->nodes[task].now.state == STATE_WAITING)
            skip(scheduler, task, cause, subject);
}

bool scheduler_is_done(const Scheduler *scheduler) {
    return scheduler->unfinished == 0;
}
