#include "run/step/flow_run.h"

#include "check/check.h"
#include "run/schedule/clean_up.h"
#include "run/step/renewal.h"

enum { SCRATCH_SIZE = 1024 };

static const Step *step_at(const TaskContext *task, uint32_t index) {
    return &task_context_task(task)->steps[index];
}

void flow_run_check_resources(const TaskContext *task, StepResult *result) {
    if (!task->stays || result->step + 1 < task_context_task(task)->step_count ||
        (result->state != STATE_PASSED && result->state != STATE_SKIPPED))
        return;
    for (const TaskResource *it = task->resources; it; it = it->next) {
        if (!it->has_unseen_fault)
            continue;
        result->state = STATE_ERRORED;
        result->error = arena_copy(&result->arena, it->fault);
    }
}

// Returns STATE_RUNNING if the task goes on, and otherwise the state in which it ends.
static State publish_result(TaskContext *task, StepResult *result) {
    flow_run_check_resources(task, result);
    const State state = result->state;
    saved_calls_discard(task->saved);
    renewal_route_step(task, result);
    return state == STATE_PASSED || state == STATE_SKIPPED ? STATE_RUNNING : state;
}

static FlowFrame *frame_new(FlowFrame *outer, uint32_t caller) {
    FlowFrame *frame = MEMORY_NEW(FlowFrame);
    frame->outer = outer;
    frame->caller = caller;
    return frame;
}

static void frame_free(FlowFrame *frame) {
    results_free(&frame->params);
    results_free(&frame->results);
    free(frame);
}

// An undo's values lie among the results of its task, and so last as long as those do.

static Value find_since(const Results *results, Slice name, size_t first) {
    for (size_t i = results->members.count; i-- > first;)
        if (slice_equal(results->members.items[i].key, name))
            return results->members.items[i].value;
    return (Value){0};
}

// What the step was to capture and did not must not be taken from an earlier step.
static Value value_for_undo(const TaskContext *task, const Step *step, const Reference *read,
                            size_t results_before) {
    if (read->name == NAME_PARAMS)
        return task->frame ? results_find(&task->frame->params, read->keys[0]) : (Value){0};
    const Results *results = task_context_results(task);
    return plan_step_captures(step, read->keys[0])
               ? find_since(results, read->keys[0], results_before)
               : results_find(results, read->keys[0]);
}

static void keep_for_undo(TaskContext *task, const Step *step, size_t results_before) {
    Arena arena = {0};
    const References reads = step->details->undo->reads;
    Value *kept = ARENA_ARRAY(&arena, Value, reads.count);
    for (size_t i = 0; i < reads.count; i++) {
        const Value entry[] = {value_boolean(reads.items[i].name == NAME_PARAMS),
                               value_string(reads.items[i].keys[0]),
                               value_for_undo(task, step, &reads.items[i], results_before)};
        kept[i] = value_list(ARENA_COPY_ARRAY(&arena, entry, COUNT_OF(entry)), COUNT_OF(entry));
    }
    results_add(task->renewed ? task->renewed : &task->generation->results[task->index],
                step->details->undo->key, value_list(kept, reads.count));
    arena_free(&arena);
}

void flow_run_begin(TaskContext *task) {
    if (!task_context_task(task)->details->undo)
        return;
    saved_calls_discard(task->saved);
    FlowFrame *frame = task->frame = frame_new(NULL, 0);
    const Value kept = clean_up_kept_for_undo(task->generation, task->index);
    for (size_t i = 0; i < kept.len; i++) {
        const Value *entry = kept.items[i].items;
        Results *into = entry[0].boolean ? &frame->params : &frame->results;
        results_add(into, arena_copy(&into->arena, value_text(entry[1])), entry[2]);
    }
}

void flow_run_end_step(TaskContext *task, const Step *step, size_t results_before) {
    if (task->leases)
        login_keep_step(task, (uint32_t)(step - step_at(task, 0)), results_before);
    if (!step->details->undo)
        return;
    Results *results = task_context_results(task);
    saved_calls_discard(task->saved);
    if (results->had_expected_code)
        keep_for_undo(task, step, results_before);
    results->had_expected_code = false;
}

// The steps of a flow that is not entered are skipped with their call, which alone says why.
static State skip_to(FlowRun *run, TaskContext *task, uint32_t index, StepResult *result) {
    for (; run->next_step < index; run->next_step++) {
        StepResult *inner = step_result_new(run->next_step);
        inner->state = STATE_SKIPPED;
        publish_result(task, inner);
    }
    result->state = STATE_SKIPPED;
    run->next_step++;
    return publish_result(task, result);
}

static State skip_for_want(FlowRun *run, TaskContext *task, uint32_t index,
                           const Reference *missing) {
    const Task *planned = task_context_task(task);
    StepResult *result = step_result_new(index);
    const bool is_other = missing->name == NAME_TASKS;
    result->error = arena_format(&result->arena, "%.*s was never captured by %.*s",
                                 SLICE_ARG(missing->keys[is_other ? 2 : 0]),
                                 SLICE_ARG(is_other ? missing->keys[0] : planned->name));
    run->skipped_for = CAUSE_NOT_MADE;
    return skip_to(run, task, index, result);
}

// A name that an earlier step captured too must not stand in for this step's.
static State skip_by_choice(FlowRun *run, TaskContext *task, uint32_t index) {
    const Step *step = step_at(task, index);
    const size_t results_before = task_context_results(task)->members.count;
    for (size_t i = 0; i < step->capture_count; i++)
        results_add(task_context_results(task), step->captures[i].name, (Value){0});
    login_keep_step(task, index, results_before);
    StepResult *result = step_result_new(index);
    result->error =
        arena_format(&result->arena, "when is false: %.*s",
                     SLICE_ARG(slice_trim(expr_facts(step->details->when.expr)->source)));
    run->skipped_for = CAUSE_WHEN;
    return skip_to(run, task, index, result);
}

// Steps end in order, so a fault at the start of a call is shown on the first step of its flow.
static State fail(const FlowRun *run, TaskContext *task, uint32_t index, Slice key, uint32_t line,
                  Slice cause) {
    StepResult *result = step_result_new(run->next_step);
    const Step *step = step_at(task, index);
    result->state = STATE_ERRORED;
    if (index == run->next_step) {
        result->error_line = line;
        result->error =
            arena_format(&result->arena, "%.*s: %.*s", SLICE_ARG(key), SLICE_ARG(cause));
    } else {
        result->error =
            arena_format(&result->arena, "%.*s, in the call of %.*s: %.*s", SLICE_ARG(key),
                         SLICE_ARG(step->details->call->flow), SLICE_ARG(cause));
    }
    return publish_result(task, result);
}

static Value value_read(const StepScope *scope, const Reference *read, Arena *arena) {
    Value value = scope->scope.lookup(&scope->scope, read->name, arena);
    for (size_t i = 0; i < (read->name == NAME_TASKS ? 3 : 1) && value.kind != VALUE_ABSENT; i++)
        value = value_field(value, read->keys[i], arena);
    return value;
}

// An absent value may meet an assertion, so a step that reads a missing result must not start.
static State check_reads(const FlowRun *run, TaskContext *task, uint32_t index,
                         const StepScope *scope, Arena *arena) {
    const bool is_undo = task_context_task(task)->details->undo != NULL;
    const References reads = step_at(task, index)->reads;
    if (!is_undo && !scope->plan->skips_steps)
        return STATE_RUNNING;
    for (const Reference *read = reads.items; read < reads.items + reads.count; read++) {
        if (read->name == NAME_ROW || read->is_optional ||
            (read->name == NAME_FLOW && !scope->returned) ||
            value_read(scope, read, arena).kind != VALUE_ABSENT)
            continue;
        const Slice name =
            read->name == NAME_TASKS
                ? arena_format(arena, "tasks.%.*s.results.%.*s", SLICE_ARG(read->keys[0]),
                               SLICE_ARG(read->keys[2]))
                : arena_format(arena, "%s.%.*s", name_text(read->name), SLICE_ARG(read->keys[0]));
        return fail(run, task, index, name, 0,
                    is_undo ? SLICE("it was never captured, so nothing is sent, and what the step "
                                    "made may be left on the server")
                            : SLICE("the step that captures it was skipped; give this step a when "
                                    "too, or read the result through default()"));
    }
    return STATE_RUNNING;
}

static State enter(const FlowRun *run, TaskContext *task, uint32_t index, Arena *arena) {
    const FlowCall *call = step_at(task, index)->details->call;
    const StepScope outside = task_context_scope(task);
    StepScope inside = outside;
    FlowFrame *frame = frame_new(task->frame, index + 1);
    inside.frame = frame;
    for (const Argument *it = call->arguments; it < call->arguments + call->argument_count; it++) {
        const Evaluation evaluation = {.scope = it->is_default ? &inside.scope : &outside.scope,
                                       .arena = arena};
        Value value;
        Error error = {0};
        if (!row_render(&it->value, &evaluation, &value, &error)) {
            frame_free(frame);
            return fail(run, task, index,
                        arena_format(arena, "parameter %.*s", SLICE_ARG(it->as.name)), 0,
                        error.message);
        }
        if (it->as.secrecy != SECRECY_NONE)
            value = secret_value_mark(value, SIZE_MAX, arena);
        publisher_capture(&task->run->publisher, &it->as, value);
        results_add(&frame->params, it->as.name, value);
    }
    login_settle_params(task, index, run->next_step, &frame->params);
    saved_calls_discard(task->saved);
    task->frame = frame;
    return STATE_RUNNING;
}

// Leaves the frame of the innermost call, and gives the scope of its calling step.
static StepScope leave(TaskContext *task) {
    const FlowFrame *frame = task->frame;
    task->frame = frame->outer;
    StepScope scope = task_context_scope(task);
    scope.returned = &frame->results;
    return scope;
}

static StepResult *judge_call(TaskContext *task, uint32_t index, StepScope scope, Arena *arena) {
    const Step *step = step_at(task, index);
    Results *results = task_context_results(task);
    const size_t results_before = results->members.count;
    Checker checker = checker_start(scope, index, results, task->run->publisher.keep);
    Answer none = {.type = &answer_type_bare, .transcript = &(Transcript){0}};
    CheckedCall checked = checker_examine(&checker, &none, SLICE(""), arena);
    checker_finish(&checker, &checked, NULL, 0, checked.result);
    for (size_t i = 0; i < step->capture_count; i++)
        publisher_capture(&task->run->publisher, &step->captures[i],
                          find_since(results, step->captures[i].name, results_before));
    flow_run_end_step(task, step, results_before);
    return checked.result;
}

static State end_call(FlowRun *run, TaskContext *task, Arena *arena) {
    FlowFrame *frame = task->frame;
    const uint32_t index = run->next_step;
    const StepScope scope = leave(task);
    State state = check_reads(run, task, index, &scope, arena);
    if (state == STATE_RUNNING) {
        StepResult *result = judge_call(task, index, scope, arena);
        run->has_run |= result->verdict_count > 0;
        state = publish_result(task, result);
    }
    frame_free(frame);
    run->next_step++;
    return state;
}

// The undo of a step that a renewal leaves out must read the new token.
static bool replays(FlowRun *run, TaskContext *task, uint32_t index) {
    const size_t results_before = task_context_results(task)->members.count;
    if (!login_replay_step(task, index))
        return false;
    const Step *step = step_at(task, index);
    if (step->details->undo)
        keep_for_undo(task, step, results_before);
    run->next_step = index + 1;
    return true;
}

// Decides on the step, or the call, that comes next in the task's frame. STATE_WAITING means that
// it is a step which is to start.
static State decide(FlowRun *run, TaskContext *task, Arena *arena) {
    const uint32_t caller = task->frame ? task->frame->caller : 0;
    uint32_t index = run->next_step;
    if (index + 1 == caller)
        return end_call(run, task, arena);
    while (step_at(task, index)->caller != caller)
        index = step_at(task, index)->caller - 1;
    if (task->renews && replays(run, task, index))
        return STATE_RUNNING;
    const Task *planned = task_context_task(task);
    const Reference *missing = planned->always && !planned->details->undo
                                   ? clean_up_find_missing(task->generation, task->index, index)
                                   : NULL;
    if (missing)
        return skip_for_want(run, task, index, missing);
    const Step *step = step_at(task, index);
    const StepScope scope = task_context_scope(task);
    Value truth = value_boolean(true);
    Error error;
    if (step->details->when.expr &&
        !control_evaluate(step->details->when.expr, VALUE_BOOLEAN,
                          &(Evaluation){.scope = &scope.scope, .arena = arena}, &truth, &error))
        return fail(run, task, index, SLICE("when"), step->details->when.line, error.message);
    if (!truth.boolean)
        return skip_by_choice(run, task, index);
    if (check_reads(run, task, index, &scope, arena) != STATE_RUNNING)
        return STATE_ERRORED;
    return step->details->call ? enter(run, task, index, arena) : STATE_WAITING;
}

State flow_run_advance(FlowRun *run, TaskContext *task) {
    State state = STATE_RUNNING;
    while (state == STATE_RUNNING && run->next_step < task_context_task(task)->step_count) {
        _Alignas(ARENA_ALIGNMENT) char storage[SCRATCH_SIZE];
        Arena arena = arena_over(storage, sizeof storage);
        state = decide(run, task, &arena);
        arena_free(&arena);
    }
    if (state == STATE_RUNNING)
        return run->has_run ? STATE_PASSED : STATE_SKIPPED;
    run->has_run |= state == STATE_WAITING;
    return state == STATE_WAITING ? STATE_RUNNING : state;
}

// A result that reads nothing of the flow does not show that the flow made anything.
static void salvage(TaskContext *task, const Step *call, const StepScope *scope) {
    Arena arena = {0};
    for (const Capture *it = call->captures; it < call->captures + call->capture_count; it++) {
        Value value;
        if (!(expr_facts(it->expr)->names & NAME_BIT(NAME_FLOW)) ||
            !expr_evaluate(it->expr, &(Evaluation){.scope = &scope->scope, .arena = &arena}, &value,
                           &(Error){0}))
            continue;
        publisher_capture(&task->run->publisher, it, value);
        results_add(task_context_results(task), it->name, value);
    }
    arena_free(&arena);
}

void flow_run_end(TaskContext *task) {
    while (task->frame) {
        FlowFrame *frame = task->frame;
        const StepScope scope = leave(task);
        if (frame->caller)
            salvage(task, step_at(task, frame->caller - 1), &scope);
        frame_free(frame);
    }
}
