#include "run/background.h"

#include "kinds/exec/exec_kind.h"
#include "run/schedule/dispatcher.h"

#include <utlist.h>

#define SHOW_INTERVAL (100 * MILLISECOND)
// A server that crashes loses its connections before anyone hears of its end.
#define TIME_TO_DIE (250 * MILLISECOND)

// A failure's block prints 2 KiB of a body, from its start.
enum { BESIDE_FAILURE_SIZE = 1536 };

struct Background {
    Process *process;
    Transcript *start; // of the call that started it, with the time on clock_now()
    Slice identity;    // of its task
    uint32_t task, step;
    size_t shown; // of what it has printed
    Nanos shown_at;
    Nanos in_doubt_until; // or 0
    bool is_mourned;      // its end has been reported
    Background *next;
};

void background_adopt(const TaskContext *task, uint32_t step, const Transcript *transcript) {
    const Task *planned = task_context_task(task);
    Process *process =
        planned->steps[step].kind == &exec_kind ? exec_kind_background(transcript) : NULL;
    if (!process)
        return;
    Background *it = MEMORY_NEW(Background);
    *it = (Background){process_retain(process), transcript_compact(transcript, true),
                       .task = task->latest_index, .step = step};
    it->start->part_count--; // its output, which is still empty
    it->identity = graph_identity(task->generation->plan->files[planned->file].path, planned->name,
                                  &it->start->arena);
    LL_APPEND(task->run->backgrounds, it);
}

static Transcript *describe(const Background *it, size_t max_output, bool with_input) {
    Transcript *transcript = transcript_compact(it->start, with_input);
    if (!with_input)
        transcript->part_count = 0;
    transcript->outcome.reason = SLICE("in the background");
    process_add_tail(it->process, max_output, transcript);
    if (!with_input && transcript->parts[0].body.size == 0)
        transcript->part_count = 0;
    return transcript;
}

void background_show_beside(RunContext *run, StepResult *result) {
    if (!run->backgrounds || (result->state != STATE_FAILED && result->state != STATE_ERRORED))
        return;
    VECTOR(Transcript *) shown = {0};
    const FailureKind failure =
        result->shown_count ? result->shown[result->shown_count - 1]->failure.kind : FAILURE_NONE;
    for (Background *it = run->backgrounds; it; it = it->next) {
        if (failure == FAILURE_CONNECT || failure == FAILURE_TRANSFER || failure == FAILURE_UNMET)
            it->in_doubt_until = clock_now() + TIME_TO_DIE;
        // A step that sent nothing did not fail because of a server, unless that has ended.
        if (result->shown_count == 0 && !it->is_mourned)
            continue;
        VECTOR_PUSH(&shown, describe(it, BESIDE_FAILURE_SIZE, false));
        publisher_received(&run->publisher, shown.items[shown.count - 1]);
    }
    for (size_t i = 0; i < result->shown_count; i++)
        VECTOR_PUSH(&shown, result->shown[i]);
    result->shown = ARENA_COPY_ARRAY(&result->arena, shown.items, shown.count);
    result->shown_count = shown.count;
    VECTOR_FREE(&shown);
}

void background_stop_of_task(RunContext *run, uint32_t task) {
    for (Background **link = &run->backgrounds; *link;) {
        Background *it = *link;
        if (it->task != task) {
            link = &it->next;
            continue;
        }
        *link = it->next;
        process_stop(it->process);
        process_release(it->process);
        transcript_release(it->start);
        free(it);
    }
}

static bool starts_afresh(const TaskTable *table, uint32_t task) {
    return table->states[task].cause == CAUSE_NOT_RUN ||
           (table->states[task].state == STATE_WAITING && !table->entries[task].rechecks);
}

void background_follow_table(Dispatcher *dispatcher) {
    for (Background *it = dispatcher->context.backgrounds; it; it = it->next) {
        it->task = task_table_find(&dispatcher->table, it->identity);
        if (it->task != GRAPH_NO_TASK && starts_afresh(&dispatcher->table, it->task))
            it->task = GRAPH_NO_TASK;
        it->shown = 0; // a task that is checked again publishes its first transcript again
    }
    background_stop_of_task(&dispatcher->context, GRAPH_NO_TASK);
}

static void publish_output(Publisher *publisher, Background *it) {
    it->shown = process_printed(it->process);
    it->shown_at = clock_now();
    if (publisher->keep.progress)
        publisher_progress(publisher, it->task,
                           (Progress){.step = it->step,
                                      .doing = DOING_BACKGROUND,
                                      .snapshot = describe(it, PROCESS_TAIL_SIZE, true)});
}

// Its task had passed. That run is replaced by one in which the step has errored.
static void overturn(Dispatcher *dispatcher, const Background *it, Slice words) {
    Publisher *publisher = &dispatcher->context.publisher;
    dispatcher_reopen_task(dispatcher, it->task);
    for (uint32_t step = 0; step < it->step; step++) {
        StepResult *passed = step_result_new(step);
        passed->state = STATE_PASSED;
        publisher_step(publisher, it->task, passed);
    }
    Transcript *whole = describe(it, PROCESS_TAIL_SIZE, true);
    Transcript *last_lines = describe(it, BESIDE_FAILURE_SIZE, true);
    publisher_received(publisher, whole);
    publisher_transcript_again(publisher, it->task, it->step, whole);
    publisher_received(publisher, last_lines);
    StepResult *result = step_result_new(it->step);
    result->state = STATE_ERRORED;
    result->error = arena_copy(&result->arena, words);
    result->calls = 1;
    result->shown_call = 0;
    step_result_show(result, &last_lines, 1);
    publisher_step(publisher, it->task, result);
    transcript_release(whole);
    transcript_release(last_lines);
    dispatcher_overturn_task(dispatcher, it->task);
}

static void mourn(Dispatcher *dispatcher, Background *it) {
    const TaskEntry *entry = &dispatcher->table.entries[it->task];
    const State state = dispatcher->table.states[it->task].state;
    if (entry->active ? !active_task_planned_step(entry->active) : !state_is_final(state))
        return;
    it->is_mourned = true;
    publish_output(&dispatcher->context.publisher, it);
    // Its assertions would still hold of the saved calls.
    if (entry->saved)
        saved_calls_discard(entry->saved);
    Arena arena = {0};
    const Slice end = process_end_words(it->process, &arena);
    // One that ends well has most likely detached itself.
    const Slice words =
        arena_format(&arena, "the background command %s before the run ended; %s", end.data,
                     slice_ends_with(end, SLICE(" code 0"))
                         ? "a server must stay in the foreground until vero stops it"
                         : "its last output may say why");
    if (entry->active)
        active_task_fail(entry->active, words);
    else if (state == STATE_PASSED || state == STATE_SKIPPED)
        overturn(dispatcher, it, words);
    arena_free(&arena);
}

static Nanos output_due(const RunContext *run, const Background *it) {
    return run->publisher.keep.progress && it->shown != process_printed(it->process)
               ? it->shown_at + SHOW_INTERVAL
               : NANOS_NEVER;
}

void background_tend(Dispatcher *dispatcher) {
    RunContext *run = &dispatcher->context;
    for (Background *it = run->backgrounds; it; it = it->next) {
        if (!it->is_mourned && process_has_ended(it->process))
            mourn(dispatcher, it);
        if (it->is_mourned || clock_now() >= it->in_doubt_until)
            it->in_doubt_until = 0;
        if (clock_now() >= output_due(run, it))
            publish_output(&run->publisher, it);
    }
}

Nanos background_next_due(const RunContext *run) {
    Nanos due = NANOS_NEVER;
    for (const Background *it = run->backgrounds; it; it = it->next) {
        const Nanos output = output_due(run, it);
        due = output < due ? output : due;
        due = it->in_doubt_until && it->in_doubt_until < due ? it->in_doubt_until : due;
    }
    return due;
}

bool background_is_in_doubt(const RunContext *run) {
    for (const Background *it = run->backgrounds; it; it = it->next)
        if (it->in_doubt_until)
            return true;
    return false;
}

void background_free_all(RunContext *run) {
    while (run->backgrounds)
        background_stop_of_task(run, run->backgrounds->task);
}
