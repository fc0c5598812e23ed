#include "run/engine.h"

#include "base/thread.h"
#include "run/active_task.h"
#include "run/scheduler.h"

#include <sys/eventfd.h>
#include <unistd.h>

struct Engine {
    TaskOwner owner;
    RunContext context;
    Scheduler *scheduler;
    ActiveTask **running; // one for each task; NULL where it is not
    bool fail_fast;
    Ring *events;
    pthread_t thread;
    int interrupt_descriptor, end_descriptor;
    atomic_int signal;
    bool interrupted;
};

static void end_task(TaskOwner *owner, uint32_t task, State state, uint32_t requests) {
    Engine *engine = (Engine *)owner;
    engine->running[task] = NULL;
    Cause cause = state == STATE_CANCELLED ? CAUSE_INTERRUPTED : CAUSE_NONE;
    publisher_task(&engine->context.publisher, task,
                   (TaskChange){.state = state, .cause = cause, .requests = requests});
    scheduler_finish(engine->scheduler, task, state);
    if (engine->fail_fast && state != STATE_PASSED)
        scheduler_stop(engine->scheduler, CAUSE_FAIL_FAST, task);
}

static void take_interrupt(Engine *engine) {
    eventfd_t ignored = 0;
    if (atomic_load(&engine->signal) == 0 ||
        eventfd_read(engine->interrupt_descriptor, &ignored) != 0 || engine->interrupted)
        return;
    engine->interrupted = true;
    scheduler_stop(engine->scheduler, CAUSE_INTERRUPTED, 0);
    for (uint32_t task = 0; task < engine->context.plan->task_count; task++)
        if (engine->running[task])
            active_task_cancel(engine->running[task]);
}

// Starts tasks and requests until neither the scheduler nor the gate lets more go.
static void dispatch(Engine *engine) {
    RunContext *context = &engine->context;
    do {
        Decision decision;
        while (scheduler_next(engine->scheduler, &decision)) {
            publisher_task(&context->publisher, decision.task, decision.change);
            if (decision.change.state == STATE_RUNNING)
                engine->running[decision.task] =
                    active_task_start(&engine->owner, context, decision.task);
        }
    } while (gate_admit_next(&context->gate));
}

static void *run(void *argument) {
    Engine *engine = argument;
    RunContext *context = &engine->context;
    publisher_plan(&context->publisher, context->plan);
    for (;;) {
        take_interrupt(engine);
        workers_collect(context->workers);
        for (HttpCall *call; (call = http_next_finished(context->http));)
            call_resume((Call *)call);
        timers_fire_due(&context->timers);
        dispatch(engine);
        if (scheduler_is_done(engine->scheduler))
            break;
        http_wait(context->http, timers_next(&context->timers));
    }
    publisher_end(&context->publisher, engine->interrupted ? atomic_load(&engine->signal) : 0);
    eventfd_write(engine->end_descriptor, 1);
    return NULL;
}

static int open_event_descriptor(void) {
    int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (descriptor < 0)
        memory_exhausted();
    return descriptor;
}

Engine *engine_new(const Plan *plan, const EngineOptions *options, Arena *arena, Error *error) {
    HttpClient *http = http_client_new(&options->http, arena, error);
    if (!http)
        return NULL;
    size_t jobs = options->http.max_in_flight;
    Engine *engine = MEMORY_NEW(Engine);
    engine->owner.task_ended = end_task;
    engine->scheduler = scheduler_new(plan, jobs);
    engine->running = MEMORY_ARRAY(ActiveTask *, plan->task_count);
    engine->fail_fast = options->fail_fast;
    engine->events = ring_new(sizeof(Event));
    engine->interrupt_descriptor = open_event_descriptor();
    engine->end_descriptor = open_event_descriptor();
    engine->context = (RunContext){
        .plan = plan,
        .jobs = jobs,
        .http = http,
        .gate.free_slots = jobs,
        .workers = workers_new(),
        .publisher = publisher_make(engine->events, options->keep),
        .results = MEMORY_ARRAY(Results, plan->task_count),
    };
    http_watch(http, engine->interrupt_descriptor);
    http_watch(http, workers_descriptor(engine->context.workers));
    return engine;
}

void engine_start(Engine *engine) {
    engine->thread = thread_start(run, engine);
}

void engine_free(Engine *engine) {
    RunContext *context = &engine->context;
    pthread_join(engine->thread, NULL);
    http_client_free(context->http);
    workers_free(context->workers);
    timers_free(&context->timers);
    publisher_free(&context->publisher);
    for (uint32_t task = 0; task < context->plan->task_count; task++)
        results_free(&context->results[task]);
    free(context->results);
    close(engine->interrupt_descriptor);
    close(engine->end_descriptor);
    ring_free(engine->events);
    scheduler_free(engine->scheduler);
    free(engine->running);
    free(engine);
}

Ring *engine_events(const Engine *engine) {
    return engine->events;
}

int engine_end_descriptor(const Engine *engine) {
    return engine->end_descriptor;
}

void engine_interrupt(Engine *engine, int signal) {
    atomic_store(&engine->signal, signal);
    eventfd_write(engine->interrupt_descriptor, 1);
}
