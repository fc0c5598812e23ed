#include "run/engine.h"

#include "base/thread.h"
#include "run/active_task.h"
#include "run/scheduler.h"

// Sampling costs a quick request nothing, and is often enough for an eye.
#define PROGRESS_INTERVAL (50 * MILLISECOND)

struct Engine {
    TaskOwner owner;
    RunContext context;
    Scheduler *scheduler;
    ActiveTask **running; // one for each task; NULL where it is not
    Timer sampler;
    bool fail_fast;
    Ring *events;
    pthread_t thread;
    Bell interrupt, end;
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
    if (atomic_load(&engine->signal) == 0 || !bell_clear(engine->interrupt) || engine->interrupted)
        return;
    engine->interrupted = true;
    scheduler_stop(engine->scheduler, CAUSE_INTERRUPTED, 0);
    for (uint32_t task = 0; task < engine->context.plan->task_count; task++)
        if (engine->running[task])
            active_task_cancel(engine->running[task]);
}

static void sample_progress(Timer *timer) {
    Engine *engine = CONTAINER_OF(timer, Engine, sampler);
    for (uint32_t task = 0; task < engine->context.plan->task_count; task++)
        if (engine->running[task])
            active_task_report_progress(engine->running[task]);
    timers_set(&engine->context.timers, timer, clock_now() + PROGRESS_INTERVAL);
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
    engine->sampler.fire = sample_progress;
    if (context->publisher.keep.progress)
        timers_set(&context->timers, &engine->sampler, clock_now() + PROGRESS_INTERVAL);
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
    bell_ring(engine->end);
    return NULL;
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
    engine->interrupt = bell_open();
    engine->end = bell_open();
    engine->context = (RunContext){
        .plan = plan,
        .jobs = jobs,
        .http = http,
        .gate.free_slots = jobs,
        .workers = workers_new(),
        .publisher = publisher_make(engine->events, options->keep),
        .results = MEMORY_ARRAY(Results, plan->task_count),
    };
    http_watch(http, engine->interrupt.descriptor);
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
    bell_close(engine->interrupt);
    bell_close(engine->end);
    ring_free(engine->events);
    scheduler_free(engine->scheduler);
    free(engine->running);
    free(engine);
}

Ring *engine_events(const Engine *engine) {
    return engine->events;
}

Bell engine_end_bell(const Engine *engine) {
    return engine->end;
}

void engine_interrupt(Engine *engine, int signal) {
    atomic_store(&engine->signal, signal);
    bell_ring(engine->interrupt);
}
