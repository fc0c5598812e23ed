#include "kinds/sleep/sleep_kind.h"

#include "plan/format/section.h"

typedef struct {
    Timer timer;
    Call *call;
    bool passes_deadline;
} Sleep;

// The spec is the length. A default timeout is meant for requests, and would cut a long sleep
// short.
static void load(const Entry *entry, const Context *context __attribute__((unused)), Step *step) {
    step->spec = ARENA_COPY_ARRAY(entry->site.source->load->arena, &entry->number, 1);
    plan_step_draft(step)->timeout = NANOS_NEVER;
}

static Slice write_title(const Step *step, Buffer *target) {
    clock_write_exact(target, *(const Nanos *)step->spec);
    return SLICE("sleep");
}

static Nanos length_of(const Call *call) {
    return *(const Nanos *)call->spec;
}

static bool render(const Call *call, const Evaluation *evaluation __attribute__((unused)),
                   Transcript *into, Error *error __attribute__((unused))) {
    Buffer length = {0};
    clock_write_exact(&length, length_of(call));
    into->verb = SLICE("sleep");
    into->target = buffer_finish(&length, &into->arena);
    return true;
}

static void end(Call *call, FailureKind failure, const char *words) {
    Transcript *transcript = call->transcript;
    transcript->timing.phases[PHASE_TOTAL] = clock_now() - transcript->timing.started;
    transcript->outcome.came = failure == FAILURE_NONE;
    transcript->failure = (Failure){failure, ACTIVITY_SLEEPING, slice_of(words)};
    call->ended(call);
}

static void wake(Timer *timer) {
    const Sleep *sleep = CONTAINER_OF(timer, Sleep, timer);
    if (sleep->passes_deadline)
        end(sleep->call, FAILURE_DEADLINE, "deadline exceeded while sleeping");
    else
        end(sleep->call, FAILURE_NONE, "");
}

static void start(void *loop, Call *call) {
    Nanos now = call->transcript->timing.started = clock_now();
    Nanos until = clock_after(now, length_of(call));
    Sleep *sleep = call->running = ARENA_NEW(&call->transcript->arena, Sleep);
    *sleep = (Sleep){{.fire = wake}, call, until > call->deadline};
    timers_set(loop_timers(loop), &sleep->timer, sleep->passes_deadline ? call->deadline : until);
}

static void cancel(void *loop, Call *call) {
    timers_cancel(loop_timers(loop), &((Sleep *)call->running)->timer);
    end(call, FAILURE_CANCELLED, "cancelled while sleeping");
}

static Activity snapshot(const Call *call __attribute__((unused)),
                         Transcript *into __attribute__((unused))) {
    return ACTIVITY_SLEEPING;
}

const StepKind sleep_kind = {
    .key = &(const FormatKey){KEY("sleep", SHAPE_DURATION, "Waits this long, and sends nothing."),
                              .may_be_zero = true, .elsewhere = "pause"},
    .load = load,
    .write_title = write_title,
    .render = render,
    .start = start,
    .cancel = cancel,
    .snapshot = snapshot,
};
