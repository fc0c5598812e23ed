#include "run/rerun/recheck.h"

#include "check/check.h"

// About what a transcript takes beside its bodies.
enum { TRANSCRIPT_OVERHEAD = 1024 };

Recording *recording_new(size_t *budget_used) {
    Recording *recording = MEMORY_NEW(Recording);
    recording->budget_used = budget_used;
    return recording;
}

void recording_spoil(Recording *recording) {
    if (!recording)
        return;
    for (size_t i = 0; i < recording->transcripts.count; i++)
        transcript_release(recording->transcripts.items[i]);
    VECTOR_FREE(&recording->transcripts);
    VECTOR_FREE(&recording->steps);
    arena_free(&recording->arena);
    *recording->budget_used -= recording->size;
    recording->size = 0;
    recording->is_spoilt = true;
}

void recording_free(Recording *recording) {
    recording_spoil(recording);
    free(recording);
}

void recording_add_call(Recording *recording, Transcript *const *sent, size_t count) {
    for (size_t i = 0; recording && !recording->is_spoilt && i < count; i++) {
        size_t size = TRANSCRIPT_OVERHEAD + transcript_body_bytes(sent[i]);
        VECTOR_PUSH(&recording->transcripts, transcript_compact(sent[i], true));
        recording->size += size;
        *recording->budget_used += size;
        if (*recording->budget_used > RECORDING_BUDGET)
            recording_spoil(recording);
    }
}

void recording_keep_items(Recording *recording, Value list) {
    if (recording && !recording->is_spoilt)
        recording->items = value_copy(list, &recording->arena).items;
}

void recording_end_step(Recording *recording, size_t results_before, uint32_t retries,
                        bool judged) {
    if (!recording || recording->is_spoilt)
        return;
    if (judged)
        VECTOR_PUSH(&recording->steps,
                    (RecordedStep){recording->transcripts.count, results_before, retries});
    else
        recording_spoil(recording);
}

bool recording_is_whole(const Recording *recording, uint32_t step_count) {
    return recording && !recording->is_spoilt && recording->steps.count == step_count;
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

TaskChange recheck_task(Generation *generation, uint32_t task, const Recording *recording,
                        Publisher *publisher) {
    const Task *planned = &generation->plan->tasks[task];
    const StepScope scope = step_scope_make(generation->plan, generation->results, task);
    size_t *visible_results = &generation->results[task].members.count;
    size_t all_results = *visible_results;
    TaskChange end = {.state = STATE_PASSED, .cause = CAUSE_RECHECKED};
    for (uint32_t step = 0; step < planned->step_count && end.state == STATE_PASSED; step++) {
        const RecordedStep *recorded = &recording->steps.items[step];
        Exchanges sent = {recording->transcripts.items + end.requests,
                          recorded->exchange_end - end.requests};
        for (size_t i = 0; i < sent.count; i++)
            publisher_transcript_again(publisher, task, step, sent.items[i]);
        end.requests += (uint32_t)sent.count;
        *visible_results = recorded->results_before;
        Results captured = {0};
        StepResult *result =
            recheck_step(checker_start(scope, step, &captured, publisher->keep), sent,
                         planned->steps[step].over.expr ? recording->items : NULL);
        // Later steps have used what the others captured, so that stands.
        if (step + 1 == planned->step_count) {
            *visible_results = all_results;
            results_revise(&generation->results[task], recorded->results_before, &captured,
                           !step_mode_repeats(result->mode));
            all_results = *visible_results;
        }
        if (step_mode_repeats(result->mode))
            publish_secrets(publisher, &planned->steps[step], &captured);
        results_free(&captured);
        result->retries = recorded->retries;
        end.state = result->state;
        publisher_step(publisher, task, result);
    }
    *visible_results = all_results;
    return end;
}
