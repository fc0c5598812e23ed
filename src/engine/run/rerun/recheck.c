#include "run/rerun/recheck.h"

#include "check/check.h"
#include "check/findings.h"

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
        size_t size = TRANSCRIPT_OVERHEAD + transcript_request(sent[i])->body.size +
                      transcript_response(sent[i])->body.size;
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

// What a step's calls came to.
typedef struct {
    Exchanges last_call;
    Answer last_answer;
    ResponseList *responses; // NULL unless it repeats
    const Value *items;      // NULL unless it repeats over a list
    VECTOR(uint16_t) statuses;
    VECTOR(Transcript *) hops;
    const PlanContract *contract; // or NULL
    Findings findings;
    Exchanges first_mismatch; // the call
    uint32_t cut_bodies;
} Replay;

// Of a poll, only the last call counts.
static void hold_to_contract(Replay *replay, StepMode mode, bool is_last) {
    if (!replay->contract || (mode == STEP_POLL && !is_last))
        return;
    Arena scratch = {0};
    Findings call = findings_of_call(replay->contract, &replay->last_answer, &scratch);
    if (call.has_fault && !replay->findings.has_fault)
        replay->first_mismatch = replay->last_call;
    findings_add(&replay->findings, &call, mode);
    arena_free(&scratch);
}

static void replay_calls(Replay *replay, const Step *step, Exchanges sent) {
    size_t first = 0;
    for (size_t i = 0; i < sent.count; i++) {
        Transcript *transcript = sent.items[i];
        if (i == first)
            replay->hops.count = 0;
        if (transcript->role == ROLE_REDIRECT)
            VECTOR_PUSH(&replay->hops, transcript);
        if (transcript->role != ROLE_FINAL)
            continue;
        replay->last_call = (Exchanges){sent.items + first, i + 1 - first};
        replay->last_answer =
            (Answer){.type = step_kind_answers(step->kind),
                     .transcript = transcript,
                     .hops = replay->hops.items,
                     .hop_count = replay->hops.count,
                     .accepts_cut = plan_accepts_cut(step),
                     .item = replay->items ? &replay->items[transcript->call] : NULL};
        VECTOR_PUSH(&replay->statuses, (uint16_t)transcript->outcome.code);
        replay->cut_bodies += transcript_response(transcript)->truncated;
        if (replay->responses)
            response_list_add(replay->responses, &replay->last_answer, false);
        hold_to_contract(replay, step->mode, i + 1 == sent.count);
        first = i + 1;
    }
}

static void judge(const Replay *replay, const Step *step, StepScope scope, Keep keep,
                  StepResult *result, Results *captured) {
    Arena scratch = {0};
    Answer answer = replay->last_answer;
    if (!replay->responses)
        answer_build_body(&answer, step->response_fields, &scratch);
    scope.responses = replay->responses;
    scope.answer = replay->responses ? NULL : &answer;
    const Check check = {.step = step,
                         .scope = &scope,
                         .evaluation = {.scope = &scope.scope, .arena = &scratch},
                         .explain_held = keep.passed_values,
                         .result = result,
                         .results = captured};
    result->state = STATE_FAILED;
    if (check_until(&check))
        check_step(&check);
    else
        check_salvage(&check);
    arena_free(&scratch);
}

static void describe(const Replay *replay, Keep keep, StepResult *result) {
    result->calls = (uint32_t)replay->statuses.count;
    result->cut_bodies = replay->cut_bodies;
    Exchanges shown = replay->first_mismatch.count ? replay->first_mismatch : replay->last_call;
    result->shown_call = shown.items[0]->call;
    if (result->state != STATE_PASSED || keep.passed_calls)
        step_result_show(result, shown.items, shown.count);
    if (replay->items && keep.passed_values)
        result->items = shared_value_new(value_list(replay->items, result->calls), &result->arena);
    if (replay->responses) {
        result->status_count = replay->statuses.count;
        result->statuses =
            ARENA_COPY_ARRAY(&result->arena, replay->statuses.items, result->status_count);
    }
}

static StepResult *recheck_step(const Step *step, uint32_t index, Exchanges sent,
                                const Value *items, StepScope scope, Keep keep, Results *captured) {
    Replay replay = {.contract = findings_contract(scope.plan, scope.task, step),
                     .items = step->over.expr ? items : NULL};
    if (step_mode_repeats(step->mode))
        replay.responses = response_list_new(step_kind_answers(step->kind), step->response_fields);
    replay_calls(&replay, step, sent);
    StepResult *result = step_result_new(index);
    result->mode = step->mode;
    judge(&replay, step, scope, keep, result, captured);
    findings_conclude(&replay.findings, replay.contract, step, keep.passed_steps, result);
    describe(&replay, keep, result);
    response_list_free(replay.responses);
    VECTOR_FREE(&replay.statuses);
    VECTOR_FREE(&replay.hops);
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
        StepResult *result = recheck_step(&planned->steps[step], step, sent, recording->items,
                                          scope, publisher->keep, &captured);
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
