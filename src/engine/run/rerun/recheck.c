#include "run/rerun/recheck.h"

#include "check/check.h"

// About what a transcript takes beside its bodies.
enum { TRANSCRIPT_OVERHEAD = 1024 };

SavedCalls *saved_calls_new(size_t *budget_used) {
    SavedCalls *saved = MEMORY_NEW(SavedCalls);
    saved->budget_used = budget_used;
    return saved;
}

void saved_calls_discard(SavedCalls *saved) {
    if (!saved)
        return;
    for (size_t i = 0; i < saved->transcripts.count; i++)
        transcript_release(saved->transcripts.items[i]);
    VECTOR_FREE(&saved->transcripts);
    VECTOR_FREE(&saved->steps);
    arena_free(&saved->arena);
    *saved->budget_used -= saved->size;
    saved->size = 0;
    saved->is_discarded = true;
}

void saved_calls_free(SavedCalls *saved) {
    saved_calls_discard(saved);
    free(saved);
}

void saved_calls_add(SavedCalls *saved, Transcript *const *sent, size_t count) {
    for (size_t i = 0; saved && !saved->is_discarded && i < count; i++) {
        size_t size = TRANSCRIPT_OVERHEAD + transcript_body_bytes(sent[i]);
        VECTOR_PUSH(&saved->transcripts, transcript_compact(sent[i], true));
        saved->size += size;
        *saved->budget_used += size;
        if (*saved->budget_used > SAVED_CALLS_BUDGET)
            saved_calls_discard(saved);
    }
}

void saved_calls_keep_items(SavedCalls *saved, Value list) {
    if (saved && !saved->is_discarded)
        saved->items = value_copy(list, &saved->arena).items;
}

void saved_calls_end_step(SavedCalls *saved, size_t results_before, uint32_t retries, bool judged) {
    if (!saved || saved->is_discarded)
        return;
    if (judged)
        VECTOR_PUSH(&saved->steps, (SavedStep){saved->transcripts.count, results_before, retries});
    else
        saved_calls_discard(saved);
}

bool saved_calls_are_whole(const SavedCalls *saved, uint32_t step_count) {
    return saved && !saved->is_discarded && saved->steps.count == step_count;
}

typedef struct {
    Transcript *const *items;
    size_t count;
} Exchanges;

// Hands the step's calls to a checker, as they were when they ended.
static StepResult *recheck_step(Checker checker, Exchanges sent, const Value *items) {
    const Step *step = checker.step;
    VECTOR(Transcript *) hops = {0};
    Exchanges shown = {0}; // the first call that broke the contract, or else the last
    CheckedCall checked = {0};
    uint32_t calls = 0;
    for (size_t first = 0, i = 0; i < sent.count; i++) {
        Transcript *transcript = sent.items[i];
        if (transcript->role == ROLE_REDIRECT)
            VECTOR_PUSH(&hops, transcript);
        if (transcript->role != ROLE_FINAL)
            continue;
        Answer answer = {step_kind_answers(step->kind),
                         transcript,
                         hops.items,
                         hops.count,
                         .item = items ? &items[transcript->call] : NULL,
                         .accepts_cut = plan_accepts_cut(step)};
        if (!checker.visits.has_fault)
            shown = (Exchanges){sent.items + first, i + 1 - first};
        Arena scratch = {0};
        // Only its last answer decides a poll.
        if (checker.responses || i + 1 == sent.count)
            checked = checker_examine(&checker, &answer, SLICE(""), &scratch);
        if (checked.result && checked.result->state == STATE_WAITING)
            checker_give_up(&checker, &answer, checked.result);
        checker_add(&checker, &answer, &checked);
        arena_free(&scratch);
        calls++;
        first = i + 1;
        hops.count = 0;
    }
    VECTOR_FREE(&hops);
    StepResult *result = checked.result ? checked.result : step_result_new(checker.index);
    if (checker.responses)
        checker_judge_repeat(&checker, items, calls, result);
    result->calls = calls;
    checker_finish(&checker, &checked, shown.items, shown.count, result);
    return result;
}

// Other assertions may leave a repeat other responses to capture from.
static void publish_secrets(Publisher *publisher, const Step *step, const Results *captured) {
    for (size_t i = 0; i < step->capture_count; i++)
        publisher_capture(publisher, &step->captures[i],
                          results_find(captured, step->captures[i].name));
}

TaskChange recheck_task(Generation *generation, uint32_t task, const SavedCalls *saved,
                        Publisher *publisher) {
    const Task *planned = &generation->plan->tasks[task];
    const StepScope scope = step_scope_make(generation->plan, generation->results, task);
    size_t *visible_results = &generation->results[task].members.count;
    size_t all_results = *visible_results;
    TaskChange end = {.state = STATE_PASSED, .cause = CAUSE_RECHECKED};
    for (uint32_t step = 0; step < planned->step_count && end.state == STATE_PASSED; step++) {
        const SavedStep *saved_step = &saved->steps.items[step];
        size_t first = step ? saved_step[-1].exchange_end : 0;
        Exchanges sent = {saved->transcripts.items + first, saved_step->exchange_end - first};
        for (size_t i = 0; i < sent.count; i++)
            publisher_transcript_again(publisher, task, step, sent.items[i]);
        end.requests += planned->steps[step].kind->takes_slot ? (uint32_t)sent.count : 0;
        *visible_results = saved_step->results_before;
        Results captured = {0};
        StepResult *result =
            recheck_step(checker_start(scope, step, &captured, publisher->keep), sent,
                         planned->steps[step].details->over.expr ? saved->items : NULL);
        // Later steps have used what the others captured, so that stands.
        if (step + 1 == planned->step_count) {
            *visible_results = all_results;
            results_revise(&generation->results[task], saved_step->results_before, &captured,
                           !step_mode_repeats(result->mode));
            all_results = *visible_results;
        }
        if (step_mode_repeats(result->mode))
            publish_secrets(publisher, &planned->steps[step], &captured);
        results_free(&captured);
        result->retries = saved_step->retries;
        end.state = result->state;
        publisher_step(publisher, task, result);
    }
    *visible_results = all_results;
    return end;
}
