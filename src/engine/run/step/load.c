#include "run/step/load.h"

// A request may leave a hundredth of the step's length late, within these bounds.
#define LEAST_TOLERANCE (100 * MILLISECOND)
#define MOST_TOLERANCE SECOND

#define LEAST_INTERVAL (250 * MILLISECOND)
// The last interval takes all the answers that come later still.
enum { PLANNED_INTERVALS = 60, MAX_INTERVALS = 2 * PLANNED_INTERVALS };

// The outputs get so many of the calls that fail, of the first, of those that were the slowest so
// far, and of the rest at even times.
enum { KEPT_SUSPECTS = 1000, KEPT_FIRST = 100, KEPT_SLOWEST = 100, KEPT_SAMPLES = 500 };

// What has kept a request waiting since the step was last on time.
typedef enum { BLOCKER_MACHINE, BLOCKER_JOBS, BLOCKER_HOLD, BLOCKER_OUTPUT } Blocker;

struct Load {
    ActiveStep *step;
    LoadPlan plan;
    uint32_t max_in_flight, ended;
    Nanos began;       // its first request, plus the time that it has stood still; 0 before that
    Nanos asked_at;    // for the slot that it waits for
    bool stands_still; // since then, for a pause or a login
    Blocker blocker;
    Nanos span, late, slowest;
    StepResult *shortfall;

    Nanos interval;
    VECTOR(Latency) intervals;
    VECTOR(Nanos) times; // of the interval under way
    size_t unanswered;   // likewise

    VECTOR(uint32_t) kept;
    uint32_t kept_suspects, kept_slowest;
    bool has_kept_error;
    Nanos next_sample;
};

static Nanos within(Nanos time, Nanos least, Nanos most) {
    return time < least ? least : time > most ? most : time;
}

static Nanos tolerance(const Load *load) {
    return within(load->plan.length / 100, LEAST_TOLERANCE, MOST_TOLERANCE);
}

// Since the step began.
static Nanos due_time(const Load *load, uint32_t call) {
    return (Nanos)call * MINUTE / load->plan.per_minute;
}

static Nanos elapsed(const Load *load) {
    return (load->stands_still ? load->asked_at : clock_now()) - load->began;
}

static bool has_hold(const ActiveStep *step) {
    return task_context_task(step->task)->details->hold_count > 0;
}

Load *load_start(ActiveStep *step) {
    const LoadPlan plan = *step->planned->details->load;
    saved_calls_discard(step->task->saved);
    if (plan.concurrency > step->run->jobs) {
        Arena scratch = {0};
        step->fault = control_fault(
            step->index, "concurrency", plan.line,
            arena_format(&scratch, "%u requests at once need --jobs %u or more, and it is %zu",
                         plan.concurrency, plan.concurrency, step->run->jobs));
        arena_free(&scratch);
        return NULL;
    }
    Load *load = MEMORY_NEW(Load);
    *load = (Load){
        .step = step,
        .plan = plan,
        .max_in_flight = has_hold(step)     ? 1
                         : plan.concurrency ? plan.concurrency
                                            : UINT32_MAX,
        .interval = within(plan.length / PLANNED_INTERVALS, LEAST_INTERVAL, NANOS_NEVER),
    };
    step->samples = !step->task->renews;
    if (plan.concurrency)
        step->count = 0;
    active_step_ask(step, plan.concurrency ? load->max_in_flight : 1);
    return load;
}

void load_free(Load *load) {
    if (!load)
        return;
    step_result_free(load->shortfall);
    VECTOR_FREE(&load->intervals);
    VECTOR_FREE(&load->times);
    VECTOR_FREE(&load->kept);
    free(load);
}

static void close_interval(Load *load) {
    VECTOR_PUSH(&load->intervals,
                latency_measure(load->times.items, load->times.count, load->unanswered));
    load->times.count = load->unanswered = 0;
}

static void copy_intervals(const Load *load, StepResult *result) {
    result->figures->interval = load->interval;
    result->figures->interval_count = load->intervals.count;
    result->figures->intervals =
        ARENA_COPY_ARRAY(&result->arena, load->intervals.items, load->intervals.count);
}

static void close_past_intervals(Load *load, Nanos now) {
    const size_t before = load->intervals.count;
    while (load->intervals.count + 1 < MAX_INTERVALS &&
           now >= (Nanos)(load->intervals.count + 1) * load->interval)
        close_interval(load);
    const ActiveStep *step = load->step;
    if (load->intervals.count == before || !step->run->publisher.keep.progress || !step->samples)
        return;
    StepResult *so_far = step_result_new(step->index);
    so_far->mode = step->planned->mode;
    so_far->calls = load->ended;
    so_far->figures = ARENA_NEW(&so_far->arena, Figures);
    so_far->figures->span = now;
    copy_intervals(load, so_far);
    publisher_figures(&step->run->publisher, step->task->latest_index, so_far);
}

// Enough for the rate if every response were as slow as the slowest so far.
static uint64_t jobs_needed(const Load *load) {
    const double needed = (double)load->slowest * load->plan.per_minute / (double)MINUTE;
    const uint64_t doubled = 2 * load->step->run->jobs;
    return needed < (double)doubled ? doubled : (uint64_t)needed + 1;
}

static void write_blocker(Buffer *out, const Load *load) {
    switch (load->blocker) {
    case BLOCKER_JOBS:
        buffer_format(out,
                      "every request slot of --jobs %zu was waiting for an answer; raise --jobs, "
                      "to %llu for a start, or lower the rate",
                      load->step->run->jobs, (unsigned long long)jobs_needed(load));
        break;
    case BLOCKER_HOLD:
        buffer_append_text(out, "a task with holds sends one request at a time; remove its holds, "
                                "or lower the rate");
        break;
    case BLOCKER_OUTPUT:
        buffer_append_text(out, "an output could not be written fast enough; write the log to a "
                                "faster place, or lower the rate");
        break;
    case BLOCKER_MACHINE:
        buffer_append_text(out, "vero got too little CPU time; run it on a machine that is less "
                                "busy, or lower the rate");
        break;
    }
}

static void stop_short(Load *load, const char *key, State state, Slice words) {
    load->shortfall = control_fault(load->step->index, key, load->plan.line, words);
    load->shortfall->state = state;
    active_step_stop_waiting(load->step);
}

// Stops the step if its next request is too late.
static bool is_on_time(Load *load, Nanos now) {
    const ActiveStep *step = load->step;
    const Nanos late = now - due_time(load, step->started);
    load->late = late > load->late ? late : load->late;
    if (late < tolerance(load))
        return true;
    Buffer words = {0};
    buffer_format(&words, "not kept, so the step stopped after %u of %u requests. The next was ",
                  step->started, step->count);
    clock_write_measured(&words, late);
    buffer_append_text(&words, " late (the limit is ");
    clock_write_measured(&words, tolerance(load));
    buffer_append_text(&words, "), because ");
    write_blocker(&words, load);
    stop_short(load, "rate", STATE_FAILED, buffer_slice(&words));
    buffer_free(&words);
    load->span = now;
    return false;
}

void load_send(Load *load, size_t slots) {
    ActiveStep *step = load->step;
    const Nanos now = clock_now();
    if (load->began == 0)
        load->began = now;
    else if (load->stands_still)
        load->began += now - load->asked_at;
    load->stands_still = false;
    if (load->plan.per_minute && !is_on_time(load, now - load->began)) {
        slots_release(&step->run->slots, step->waiter.slots);
        return;
    }
    const bool waited_for_server =
        load->plan.per_minute && (load->blocker == BLOCKER_JOBS || load->blocker == BLOCKER_HOLD);
    step->held_up = waited_for_server
                        ? within(now - load->began - due_time(load, step->started), 0, NANOS_NEVER)
                        : 0;
    // One by one, so that each may go to the worker that has a connection for it.
    for (; slots > 0; slots--)
        active_step_send(step, 1, step->planned->details->timeout);
    if (load->plan.per_minute)
        load->span = now - load->began + due_time(load, 1);
    load_pace(load);
}

// It goes before other steps, which have no schedule to keep.
static void ask_first(Load *load) {
    ActiveStep *step = load->step;
    if (!active_step_is_waiting(step)) {
        load->asked_at = clock_now();
        active_step_ask(step, 1);
        if (slots_is_waiting(&step->waiter)) {
            slots_leave(&step->run->slots, &step->waiter);
            slots_wait_first(&step->run->slots, &step->waiter);
        }
    }
    load->stands_still |=
        step->login_waiter.renewal || (step->run->slots.is_closed && !step->passes_pause);
}

static bool pace_concurrency(Load *load, Nanos now) {
    ActiveStep *step = load->step;
    if (now >= load->plan.length) {
        active_step_stop_waiting(step);
        return false;
    }
    if (step->started >= PLAN_MAX_LOAD) {
        stop_short(load, "for", STATE_ERRORED,
                   SLICE("the step reached the limit of 10,000,000 requests; shorten it"));
        return false;
    }
    if (step->started - load->ended < load->max_in_flight)
        ask_first(load);
    return true;
}

static bool pace_rate(Load *load, Nanos now) {
    ActiveStep *step = load->step;
    RunContext *run = step->run;
    if (step->started == step->count)
        return false;
    const Nanos due = due_time(load, step->started);
    if (now < due) {
        load->blocker = BLOCKER_MACHINE;
        timers_set(&run->timers, &step->wake, load->began + due);
        return true;
    }
    if (step->started - load->ended >= load->max_in_flight)
        load->blocker = BLOCKER_HOLD;
    else
        ask_first(load);
    if (load->stands_still)
        return true;
    if (!is_on_time(load, now))
        return false;
    if (run->slots.is_throttled)
        load->blocker = BLOCKER_OUTPUT;
    else if (run->slots.free == 0 && load->blocker != BLOCKER_HOLD)
        load->blocker = BLOCKER_JOBS;
    timers_set(&run->timers, &step->wake, load->began + due + tolerance(load));
    return true;
}

bool load_pace(Load *load) {
    ActiveStep *step = load->step;
    if (step->cancelled || step->fault || load->shortfall || load->began == 0)
        return false;
    const Nanos now = elapsed(load);
    close_past_intervals(load, now);
    const bool goes_on = load->plan.per_minute ? pace_rate(load, now) : pace_concurrency(load, now);
    step->cancelled |= goes_on && step->is_winding_down;
    return goes_on && !step->cancelled;
}

bool load_suspects(const StepCall *call) {
    const Answer answer = step_call_answer(call);
    return step_call_error(call).len || call->checked.visits.has_fault ||
           call->checked.fails_test ||
           code_rule_breaks(&answer.type->success, answer.transcript->outcome.code);
}

static bool is_worth_keeping(Load *load, const StepCall *call, Nanos total, Nanos now) {
    // The step's block shows the first error.
    if (step_call_error(call).len && !load->has_kept_error) {
        load->has_kept_error = true;
        load->kept_suspects++;
        return true;
    }
    if (load->kept_suspects < KEPT_SUSPECTS && load_suspects(call)) {
        load->kept_suspects++;
        return true;
    }
    if (load->ended < KEPT_FIRST)
        return true;
    if (total > load->slowest && load->kept_slowest < KEPT_SLOWEST) {
        load->kept_slowest++;
        return true;
    }
    if (now < load->next_sample || now > load->plan.length)
        return false;
    load->next_sample = now + load->plan.length / KEPT_SAMPLES + 1;
    return true;
}

bool load_count(Load *load, const StepCall *call) {
    const ActiveStep *step = load->step;
    const Transcript *final = step_call_final(call);
    if (!final) {
        load->ended++;
        return false;
    }
    const Nanos now = elapsed(load), total = final->timing.phases[PHASE_TOTAL];
    close_past_intervals(load, now);
    if (figures_is_answered(final))
        VECTOR_PUSH(&load->times, total);
    else
        load->unanswered++;
    const bool is_kept = is_worth_keeping(load, call, total, now);
    if (is_kept)
        VECTOR_PUSH(&load->kept, (uint32_t)response_list_count(step->checker.responses) - 1);
    for (size_t i = 0; is_kept && step->samples && i < call->sent.count; i++)
        publisher_transcript_again(&step->run->publisher, step->task->latest_index, step->index,
                                   call->sent.items[i]);
    load->slowest = total > load->slowest ? total : load->slowest;
    load->ended++;
    if (load->plan.concurrency)
        load->span = now;
    return is_kept;
}

void load_add_figures(Load *load, StepResult *result) {
    if (!result->figures)
        return;
    close_interval(load);
    copy_intervals(load, result);
    result->figures->span = load->span;
    result->figures->late = load->late;
    result->figures->kept = ARENA_COPY_ARRAY(&result->arena, load->kept.items, load->kept.count);
    result->figures->kept_count = load->kept.count;
}

const StepResult *load_shortfall(const Load *load) {
    return load->shortfall;
}
