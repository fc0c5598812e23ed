#include "record/body_budget.h"

#include "record/record.h"

static size_t body_bytes(const Exchange *exchange) {
    return exchange->request.body.bytes.len + exchange->response.body.bytes.len;
}

static BodyWorth worth_of(const TaskRun *run) {
    return run->now.state == STATE_PASSED   ? WORTH_PASSED
           : state_is_final(run->now.state) ? WORTH_FAILED
                                            : WORTH_RUNNING;
}

static bool has_bodies(const TaskRun *run) {
    return run->bodies_dropped < run->exchanges.count;
}

static void enqueue(Record *record, uint32_t task) {
    VECTOR_PUSH(&record->budget.queues[worth_of(&record->runs[task])].tasks, task);
}

static void drop_oldest(BodyBudget *budget, TaskRun *run) {
    KeptExchange *kept = &run->exchanges.items[run->bodies_dropped++];
    Exchange *whole = kept->exchange;
    if (body_bytes(whole) == 0)
        return;
    budget->used -= body_bytes(whole);
    budget->dropped++;
    kept->exchange = exchange_compact(whole, false);
    exchange_release(whole);
}

static void drop_from(Record *record, BodyWorth worth) {
    BodyBudget *budget = &record->budget;
    size_t *next = &budget->queues[worth].next;
    while (budget->used > budget->limit && *next < budget->queues[worth].tasks.count) {
        TaskRun *run = &record->runs[budget->queues[worth].tasks.items[*next]];
        if (worth_of(run) == worth && has_bodies(run))
            drop_oldest(budget, run);
        else
            ++*next;
    }
}

void body_budget_add(Record *record, uint32_t task) {
    const TaskRun *run = &record->runs[task];
    record->budget.used += body_bytes(run->exchanges.items[run->exchanges.count - 1].exchange);
    if (run->bodies_dropped + 1 == run->exchanges.count)
        enqueue(record, task);
    for (BodyWorth worth = 0; worth < WORTH_COUNT; worth++)
        drop_from(record, worth);
}

void body_budget_task_ended(Record *record, uint32_t task) {
    if (has_bodies(&record->runs[task]))
        enqueue(record, task);
}

void body_budget_free(BodyBudget *budget) {
    for (BodyWorth worth = 0; worth < WORTH_COUNT; worth++)
        VECTOR_FREE(&budget->queues[worth].tasks);
}
