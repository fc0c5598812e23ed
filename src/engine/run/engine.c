#include "run/engine.h"

#include "base/random.h"
#include "base/thread.h"
#include "run/rerun.h"
#include "run/steering.h"

// Sampling costs a quick request nothing, and is often enough for an eye.
#define PROGRESS_INTERVAL (50 * MILLISECOND)

struct Engine {
    EngineOptions options;
    Conductor conductor;
    Plan *first_plan;
    Rerun rerun;
    VECTOR(RunCommand) reruns; // behind that one
    Nanos next_sample;         // NANOS_NEVER between rounds
    Timer catching_up;
    Ring *events, *commands;
    pthread_t thread;
    Bell interrupt, throttle, end;
    atomic_bool is_throttled, throttle_has_rung;
    atomic_int signal;
    int round_signal; // that cut the last round short
    bool is_closing;
};

static void drop_reruns(Engine *engine) {
    if (engine->rerun.is_under_way)
        rerun_abandon(&engine->rerun);
    for (size_t i = 0; i < engine->reruns.count; i++)
        command_free(&engine->reruns.items[i]);
    VECTOR_FREE(&engine->reruns);
}

static void take_interrupt(Engine *engine) {
    if (atomic_load(&engine->signal) == 0 || !bell_clear(engine->interrupt) || engine->is_closing)
        return;
    engine->is_closing = true;
    engine->round_signal = engine->conductor.is_in_round ? atomic_load(&engine->signal) : 0;
    drop_reruns(engine);
    conductor_wind_down(&engine->conductor, CAUSE_INTERRUPTED);
}

static void only_wake(Timer *timer) {
    (void)timer;
}

static void take_throttle(Engine *engine) {
    if (atomic_exchange(&engine->throttle_has_rung, false))
        bell_clear(engine->throttle);
    RunContext *context = &engine->conductor.context;
    bool is_ahead = publisher_is_ahead(&context->publisher);
    context->gate.is_throttled =
        (is_ahead || atomic_load(&engine->is_throttled)) && !engine->is_closing;
    if (is_ahead && !engine->catching_up.is_set)
        timers_set(&context->timers, &engine->catching_up, clock_now() + MILLISECOND);
}

static void take_commands(Engine *engine) {
    for (RunCommand command; ring_pop(engine->commands, &command, 1);) {
        if (command_reruns(command.kind) && !engine->is_closing) {
            VECTOR_PUSH(&engine->reruns, command);
            continue;
        }
        if (!engine->is_closing)
            steering_obey(&engine->conductor, &command);
        command_free(&command);
    }
}

// Returns whether the run has moved to another load.
static bool advance_reruns(Engine *engine) {
    if (!engine->rerun.is_under_way && engine->reruns.count) {
        RunCommand *queue = engine->reruns.items;
        engine->rerun = rerun_make(&engine->conductor, queue[0]);
        memmove(queue, queue + 1, --engine->reruns.count * sizeof *queue);
        conductor_dispatch(&engine->conductor);
    }
    if (!engine->rerun.is_under_way)
        return false;
    rerun_advance(&engine->rerun, &engine->conductor);
    return !engine->rerun.is_under_way;
}

// After the dispatch, or a request that is about to get its slot would seem to wait for one.
static void sample_progress(Engine *engine) {
    const Roster *roster = &engine->conductor.roster;
    if (!engine->conductor.is_in_round || !engine->options.keep.progress) {
        engine->next_sample = NANOS_NEVER;
        return;
    }
    Nanos now = clock_now();
    if (engine->next_sample != NANOS_NEVER && now < engine->next_sample)
        return;
    bool is_due = engine->next_sample != NANOS_NEVER;
    engine->next_sample = now + PROGRESS_INTERVAL;
    for (uint32_t task = 0; is_due && task < roster_plan(roster)->task_count; task++)
        if (roster->entries[task].active)
            active_task_report_progress(roster->entries[task].active);
}

static void take_news(RunContext *context) {
    workers_collect(context->workers);
    for (HttpCall *call; (call = http_next_finished(context->http));)
        call_resume((Call *)call);
    timers_fire_due(&context->timers);
    call_unpark_all(context);
}

// A rerun that waits for tasks to be cancelled starts none meanwhile: they would be in its way too.
static void move_on(Engine *engine) {
    Conductor *conductor = &engine->conductor;
    do {
        if (engine->rerun.is_under_way && !conductor->is_winding_down)
            while (gate_admit_next(&conductor->context.gate))
                continue;
        else
            conductor_dispatch(conductor);
    } while (advance_reruns(engine));
    if (conductor->is_in_round && scheduler_is_idle(conductor->scheduler))
        conductor_end_round(conductor, engine->round_signal);
}

static void *run(void *argument) {
    Engine *engine = argument;
    Conductor *conductor = &engine->conductor;
    RunContext *context = &conductor->context;
    rerun_begin_first(conductor, engine->first_plan);
    for (;;) {
        take_interrupt(engine);
        if (engine->options.stays_open)
            take_commands(engine);
        take_news(context);
        take_throttle(engine);
        move_on(engine);
        if (!conductor->is_in_round && (engine->is_closing || !engine->options.stays_open))
            break;
        sample_progress(engine);
        Nanos next_timer = timers_next(&context->timers);
        http_wait(context->http,
                  next_timer < engine->next_sample ? next_timer : engine->next_sample);
    }
    bell_ring(engine->end);
    return NULL;
}

Engine *engine_new(const EngineOptions *options, Arena *arena, Error *error) {
    HttpClient *http = http_client_new(&options->http, arena, error);
    if (!http)
        return NULL;
    size_t jobs = options->http.max_in_flight;
    Engine *engine = MEMORY_NEW(Engine);
    engine->options = *options;
    engine->next_sample = NANOS_NEVER;
    engine->catching_up.fire = only_wake;
    engine->events = ring_new(sizeof(Event));
    engine->commands = ring_new(sizeof(RunCommand));
    engine->interrupt = bell_open();
    engine->throttle = bell_open();
    engine->end = bell_open();
    engine->conductor.options = &engine->options;
    RunContext *context = &engine->conductor.context;
    *context = (RunContext){
        .jobs = jobs,
        .http = http,
        .gate.free_slots = jobs,
        .workers = workers_new(),
        .publisher = publisher_make(engine->events, options->keep),
    };
    random_fill(&context->fingerprint_seed, sizeof context->fingerprint_seed);
    http_watch(http, engine->interrupt.descriptor);
    http_watch(http, engine->throttle.descriptor);
    http_watch(http, ring_bell(engine->commands).descriptor);
    http_watch(http, workers_descriptor(context->workers));
    return engine;
}

void engine_start(Engine *engine, Plan *plan) {
    engine->first_plan = plan;
    engine->thread = thread_start(run, engine);
}

void engine_free(Engine *engine) {
    RunContext *context = &engine->conductor.context;
    pthread_join(engine->thread, NULL);
    take_commands(engine);
    drop_reruns(engine);
    http_client_free(context->http);
    workers_free(context->workers);
    timers_free(&context->timers);
    publisher_free(&context->publisher);
    scheduler_free(engine->conductor.scheduler);
    roster_free(&engine->conductor.roster);
    bell_close(engine->interrupt);
    bell_close(engine->throttle);
    bell_close(engine->end);
    ring_free(engine->events);
    ring_free(engine->commands);
    free(engine);
}

Ring *engine_events(const Engine *engine) {
    return engine->events;
}

Bell engine_end_bell(const Engine *engine) {
    return engine->end;
}

void engine_send(Engine *engine, RunCommand command) {
    ring_push(engine->commands, &command);
}

void engine_throttle(Engine *engine, bool is_on) {
    atomic_store(&engine->is_throttled, is_on);
    bell_ring(engine->throttle);
    atomic_store(&engine->throttle_has_rung, true);
}

void engine_interrupt(Engine *engine, int signal) {
    atomic_store(&engine->signal, signal);
    bell_ring(engine->interrupt);
}
