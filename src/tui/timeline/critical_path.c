#include "tui/timeline/critical_path.h"

#define NOBODY UINT32_MAX

// Goes back through the record's finished tasks once for the whole path.
typedef struct {
    CriticalPath *path;
    const Record *record;
    size_t finished; // those not yet passed
    Nanos longest_turn;
} Walk;

static uint32_t last_task(const Record *record) {
    uint32_t last = NOBODY;
    if (record->totals.tasks[STATE_RUNNING] == 0)
        return record->finished.count ? record->finished.items[record->finished.count - 1] : last;
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        if (record->runs[task].now.state == STATE_RUNNING &&
            (last == NOBODY || record->runs[task].started_at < record->runs[last].started_at))
            last = task;
    return last;
}

static Nanos length_of(const Record *record, uint32_t task) {
    return record->runs[task].ended_at - record->runs[task].started_at;
}

static uint32_t next_ended_by(Walk *walk, Nanos moment) {
    while (walk->finished > 0) {
        uint32_t task = walk->record->finished.items[--walk->finished];
        if (walk->record->runs[task].ended_at <= moment)
            return task;
    }
    return NOBODY;
}

static uint32_t shared_hold(const GraphTask *a, const GraphTask *b) {
    for (uint32_t i = 0; i < a->hold_count; i++)
        for (uint32_t j = 0; j < b->hold_count; j++)
            if (a->holds[i] == b->holds[j])
                return a->holds[i];
    return NOBODY;
}

static void count_hold_turn(Walk *walk, uint32_t hold, Nanos turn) {
    CriticalPath *path = walk->path;
    path->has_other_holds |= path->hold_turns > 0 && hold != path->hold;
    path->hold_turns += turn;
    if (turn >= walk->longest_turn) {
        walk->longest_turn = turn;
        path->hold = hold;
    }
}

static uint32_t gave_hold(Walk *walk, uint32_t task) {
    const GraphTask *tasks = walk->record->graph->tasks;
    for (;;) {
        uint32_t other = next_ended_by(walk, walk->record->runs[task].claimed_at);
        if (other == NOBODY)
            return NOBODY;
        uint32_t hold = shared_hold(&tasks[task], &tasks[other]);
        if (hold != NOBODY) {
            count_hold_turn(walk, hold, length_of(walk->record, other));
            return other;
        }
    }
}

static uint32_t gave_slot(Walk *walk, uint32_t task) {
    uint32_t other = next_ended_by(walk, walk->record->runs[task].started_at);
    if (other != NOBODY)
        walk->path->slot_turns += length_of(walk->record, other);
    return other;
}

static uint32_t last_need(const Record *record, uint32_t task) {
    const GraphTask *described = &record->graph->tasks[task];
    uint32_t last = NOBODY;
    for (uint32_t i = 0; i < described->need_count; i++) {
        uint32_t need = described->needs[i].task;
        if (record->graph->tasks[need].is_join)
            need = last_need(record, need);
        if (need != NOBODY && record->runs[need].started_at >= 0 &&
            (last == NOBODY || record->runs[need].ended_at > record->runs[last].ended_at))
            last = need;
    }
    return last;
}

// A task that did not wait for something has the same time before and after it.
static uint32_t waited_for(Walk *walk, uint32_t task) {
    const TaskRun *run = &walk->record->runs[task];
    if (run->started_at > run->claimed_at)
        return gave_slot(walk, task);
    return run->claimed_at > run->ready_at ? gave_hold(walk, task) : last_need(walk->record, task);
}

void critical_path_follow(CriticalPath *path, const Record *record) {
    if (path->version == record->version)
        return;
    critical_path_free(path);
    memset(path, 0, sizeof *path);
    path->is_on = MEMORY_ARRAY(bool, record->graph->task_count);
    path->version = record->version;
    Walk walk = {.path = path, .record = record, .finished = record->finished.count};
    for (uint32_t task = last_task(record); task != NOBODY && !path->is_on[task];
         task = waited_for(&walk, task)) {
        path->is_on[task] = true;
        VECTOR_PUSH(&path->tasks, task);
    }
}

void critical_path_free(CriticalPath *path) {
    free(path->is_on);
    VECTOR_FREE(&path->tasks);
}
