#include "run/engine.h"

#include "base/system.h"
#include "run/background.h"
#include "run/loan.h"
#include "run/rerun/rerun.h"
#include "run/schedule/dispatcher.h"

// Sampling costs a quick request nothing, and is often enough for an eye.
#define PROGRESS_INTERVAL (50 * MILLISECOND)

struct Engine {
    Director director;
    EngineOptions options;
    Dispatcher dispatcher;
    Plan *first_plan;
    TaskTable first_table; // in place of that, beside another engine
    Rerun rerun;
    VECTOR(RunCommand) reruns; // behind that one
    Nanos *next_samples;       // for each worker; 0 while it has nothing to tell
    Ring *events;
    pthread_mutex_t commands_lock; // the sender must never wait for the workers
    VECTOR(RunCommand) commands;
    atomic_bool is_throttled;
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
    if (atomic_load(&engine->signal) == 0 || engine->is_closing)
        return;
    engine->is_closing = true;
    engine->round_signal = engine->dispatcher.is_in_round ? atomic_load(&engine->signal) : 0;
    drop_reruns(engine);
    dispatcher_wind_down(&engine->dispatcher, CAUSE_INTERRUPTED);
}

// Returns whether that has left something to dispatch.
static bool advance_reruns(Engine *engine) {
    if (!engine->rerun.is_under_way && engine->reruns.count) {
        RunCommand *queue = engine->reruns.items;
        engine->rerun = rerun_make(&engine->dispatcher, queue[0]);
        memmove(queue, queue + 1, --engine->reruns.count * sizeof *queue);
        dispatcher_dispatch(&engine->dispatcher);
    }
    if (!engine->rerun.is_under_way)
        return false;
    return rerun_advance(&engine->rerun, &engine->dispatcher);
}

// Whether the command would send a request that a save has just replaced.
static bool is_overtaken(Engine *engine, CommandKind kind) {
    if (kind != COMMAND_STEP && kind != COMMAND_CONTINUE)
        return false;
    while (advance_reruns(engine))
        continue;
    return engine->rerun.is_under_way && engine->dispatcher.context.cancelling > 0;
}

static void take_commands(Engine *engine) {
    pthread_mutex_lock(&engine->commands_lock);
    RunCommand *commands = engine->commands.items;
    size_t count = engine->commands.count;
    memset(&engine->commands, 0, sizeof engine->commands);
    pthread_mutex_unlock(&engine->commands_lock);
    for (size_t i = 0; i < count; i++) {
        if (command_reruns(commands[i].kind) && !engine->is_closing) {
            VECTOR_PUSH(&engine->reruns, commands[i]);
            continue;
        }
        if (!engine->is_closing && !is_overtaken(engine, commands[i].kind))
            dispatcher_obey(&engine->dispatcher, &commands[i]);
        command_free(&commands[i]);
    }
    free(commands);
}

// Returns when the worker's next sample is due. It comes after the dispatch, or a request that is
// about to get its slot would seem to wait for one.
static Nanos sample_progress(Engine *engine, const Worker *worker) {
    Nanos *next = &engine->next_samples[worker_number(worker)];
    if (!engine->dispatcher.is_in_round || !engine->options.keep.progress) {
        *next = 0;
        return NANOS_NEVER;
    }
    Nanos now = clock_now();
    if (*next && now >= *next)
        active_task_report_progress(&engine->dispatcher.context);
    if (now >= *next)
        *next = now + PROGRESS_INTERVAL;
    return *next;
}

// A rerun that waits for tasks to be cancelled starts none meanwhile: they would be in its way too.
// A run that is cut short waits as well, so that it tells of a task before its dependants.
static void move_on(Engine *engine) {
    Dispatcher *dispatcher = &engine->dispatcher;
    do {
        if (dispatcher->is_winding_down ? dispatcher->context.cancelling > 0
                                        : engine->rerun.is_under_way && !engine->rerun.is_cleaning)
            while (slots_admit_next(&dispatcher->context.slots))
                continue;
        else
            dispatcher_dispatch(dispatcher);
    } while (advance_reruns(engine));
    if (dispatcher->is_in_round && scheduler_is_idle(dispatcher->scheduler) &&
        !background_is_in_doubt(&dispatcher->context))
        dispatcher_end_round(dispatcher, engine->round_signal);
}

static Nanos earlier(Nanos a, Nanos b) {
    return a < b ? a : b;
}

static Nanos direct(Director *director, Worker *worker) {
    Engine *engine = (Engine *)director;
    Dispatcher *dispatcher = &engine->dispatcher;
    RunContext *run = &dispatcher->context;
    if (engine->first_plan)
        rerun_begin_first(dispatcher, engine->first_plan);
    else if (engine->first_table.generation)
        dispatcher_begin(dispatcher, engine->first_table);
    engine->first_plan = NULL;
    engine->first_table.generation = NULL;
    take_interrupt(engine);
    if (engine->options.stays_open)
        take_commands(engine);
    if (timers_next(&run->timers) != NANOS_NEVER)
        timers_fire_due(&run->timers, clock_now());
    step_call_unpark_all(run);
    bool is_ahead = publisher_is_ahead(&run->publisher);
    run->slots.is_throttled = (is_ahead || engine->is_throttled) && !engine->is_closing;
    background_tend(dispatcher);
    move_on(engine);
    if (!dispatcher->is_in_round && (engine->is_closing || !engine->options.stays_open)) {
        engine->is_closing = true;
        workers_stop(run->workers);
        ring_close(engine->events);
    }
    return earlier(earlier(timers_next(&run->timers), sample_progress(engine, worker)),
                   is_ahead ? clock_now() + MILLISECOND : background_next_due(run));
}

Engine *engine_new(const EngineOptions *options, Arena *arena, Error *error) {
    Engine *engine = MEMORY_NEW(Engine);
    CallOptions calls = options->calls;
    calls.workers = calls.workers ? calls.workers : thread_count_cores();
    calls.workers = calls.workers < calls.jobs ? calls.workers : calls.jobs;
    Workers *workers =
        workers_new(&calls, options->calls.workers > 0, &engine->director, arena, error);
    if (!workers) {
        free(engine);
        return NULL;
    }
    *engine = (Engine){.director = {direct},
                       .options = *options,
                       .dispatcher.options = &engine->options,
                       .next_samples = MEMORY_ARRAY(Nanos, calls.workers),
                       .events = ring_new(),
                       .commands_lock = PTHREAD_MUTEX_INITIALIZER};
    RunContext *run = &engine->dispatcher.context;
    *run = (RunContext){
        .jobs = calls.jobs,
        .slots.free = calls.jobs,
        .workers = workers,
        .publisher = publisher_make(engine->events, options->keep),
    };
    random_fill(&run->fingerprint_seed, sizeof run->fingerprint_seed);
    return engine;
}

void engine_start(Engine *engine, Plan *plan) {
    engine->first_plan = plan;
    workers_start(engine->dispatcher.context.workers);
}

Engine *engine_start_beside(Engine *lender, Plan *plan, uint32_t task, LackingTask *lacking,
                            Arena *arena, Error *error) {
    TaskTable table;
    task = loan_prepare(plan, task, &table);
    RunContext *lending = &lender->dispatcher.context;
    workers_lock(lending->workers);
    bool is_lent = loan_take(&table, task, &lender->dispatcher.table, lacking, arena);
    Logins logins = logins_borrow(lending);
    workers_unlock(lending->workers);
    EngineOptions options = {.calls = lender->options.calls, .keep = lender->options.keep};
    options.calls.workers = 1;
    Engine *engine = is_lent ? engine_new(&options, arena, error) : NULL;
    if (!engine) {
        logins_free(&logins);
        task_table_free(&table);
        return NULL;
    }
    engine->first_table = table;
    engine->dispatcher.context.logins = logins;
    workers_start(engine->dispatcher.context.workers);
    return engine;
}

void engine_free(Engine *engine) {
    RunContext *run = &engine->dispatcher.context;
    workers_free(run->workers);
    take_commands(engine);
    drop_reruns(engine);
    timers_free(&run->timers);
    background_free_all(run);
    logins_free(&run->logins);
    publisher_free(&run->publisher);
    scheduler_free(engine->dispatcher.scheduler);
    task_table_free(&engine->dispatcher.table);
    ring_free(engine->events);
    free(engine->next_samples);
    free(engine);
}

Ring *engine_events(const Engine *engine) {
    return engine->events;
}

void engine_send(Engine *engine, RunCommand command) {
    pthread_mutex_lock(&engine->commands_lock);
    VECTOR_PUSH(&engine->commands, command);
    pthread_mutex_unlock(&engine->commands_lock);
    workers_wake(engine->dispatcher.context.workers);
}

void engine_throttle(Engine *engine, bool is_on) {
    engine->is_throttled = is_on;
    workers_wake(engine->dispatcher.context.workers);
}

void engine_interrupt(Engine *engine, int signal) {
    engine->signal = signal;
    workers_wake(engine->dispatcher.context.workers);
}
