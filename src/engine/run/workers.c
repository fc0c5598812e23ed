#include "run/workers.h"

#include "base/system.h"

#include <errno.h>
#include <utlist.h>

// A hand-over costs two wake-ups, which is about what reading this much JSON does.
enum { CHEAP_COST = 32 << 10 };

// A tree can be nine times the size of its JSON, so many cores must not mean many large bodies at
// once. No job counts for more than half, so that a long one does not hold up all the others.
enum { MAX_COST_AT_WORK = 16 << 20 };

// A worker is short of CPU if it was on one for this share of a window. It must also have ended so
// many calls, since a burst of handshakes is over before another worker could help.
#define LOAD_WINDOW (4 * MILLISECOND)
enum { BUSY_PERCENT = 85, BUSY_CALLS = 32 };

struct Worker {
    Workers *team;
    Loop *loop; // NULL until it has started
    pthread_t thread;
    void *clients[STEP_KIND_MAX];
    Job *own; // that it has posted itself

    // With the lock:
    Job *inbox;
    Job *checked; // by a checker, and so only waiting for their `done`
    bool is_woken;
    size_t calls;
    // The most calls that it has had at once, and so about how many connections it has. New calls
    // go where a seat is free, which is how requests in turn reuse a connection.
    size_t seats;
    size_t seats_to_shed; // as they fall free, so that a new worker gets them
    size_t calls_in_window;
    Nanos window_began, cpu_before_window;
};

struct Workers {
    pthread_mutex_t lock;
    Director *director;
    void *shared[STEP_KIND_MAX];
    size_t count, sharing; // how many there may be, and how many of those may be given calls
    size_t jobs, seats;
    bool is_over;

    // The checkers are the threads for costly jobs.
    pthread_cond_t has_costly_job;
    Job *costly;
    size_t cost_at_work, costly_count, max_checkers;
    VECTOR(pthread_t) checkers;

    Worker workers[];
};

static _Thread_local Worker *current;

Worker *workers_current(void) {
    return current;
}

size_t worker_number(const Worker *worker) {
    return (size_t)(worker - worker->team->workers);
}

// Kinds that have the same `open` share what it gives, and the first of them keeps it.
static size_t keeper_of_shared(const StepKind *kind) {
    size_t index = 0;
    while (step_kinds[index]->open != kind->open)
        index++;
    return index;
}

void *worker_client(Worker *worker, const StepKind *kind) {
    if (!kind->attach)
        return worker->loop;
    size_t index = 0;
    while (step_kinds[index] != kind)
        index++;
    if (!worker->clients[index])
        worker->clients[index] =
            kind->attach(worker->team->shared[keeper_of_shared(kind)], worker->loop);
    return worker->clients[index];
}

static void wake(Worker *worker) {
    if (worker != current && !worker->is_woken)
        loop_wake(worker->loop);
    worker->is_woken = true;
}

void worker_post(Worker *worker, Job *job) {
    job->worker = worker;
    DL_APPEND(worker->inbox, job);
    wake(worker);
}

void worker_withdraw(Job *job) {
    if (job->prev)
        DL_DELETE(job->worker->inbox, job);
    job->prev = NULL;
}

void worker_post_own(Worker *worker, Job *job) {
    job->worker = worker;
    DL_APPEND(worker->own, job);
    loop_skip_wait(worker->loop);
}

static Job *take_first(Job **jobs) {
    Job *job = *jobs;
    DL_DELETE(*jobs, job);
    job->prev = NULL;
    return job;
}

static size_t weight_of(const Job *job) {
    return job->cost < MAX_COST_AT_WORK / 2 ? job->cost : MAX_COST_AT_WORK / 2;
}

static void *serve_as_checker(void *argument) {
    Workers *team = argument;
    pthread_setname_np(pthread_self(), "checker");
    pthread_mutex_lock(&team->lock);
    while (!team->is_over) {
        if (!team->costly || team->cost_at_work + weight_of(team->costly) > MAX_COST_AT_WORK) {
            pthread_cond_wait(&team->has_costly_job, &team->lock);
            continue;
        }
        Job *job = take_first(&team->costly);
        team->cost_at_work += weight_of(job);
        if (team->costly)
            pthread_cond_signal(&team->has_costly_job);
        pthread_mutex_unlock(&team->lock);
        job->work(job);
        pthread_mutex_lock(&team->lock);
        team->cost_at_work -= weight_of(job);
        team->costly_count--;
        DL_APPEND(job->worker->checked, job);
        wake(job->worker);
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

static void hand_to_checker(Workers *team, Job *job) {
    pthread_mutex_lock(&team->lock);
    DL_APPEND(team->costly, job);
    if (++team->costly_count > team->checkers.count && team->checkers.count < team->max_checkers)
        VECTOR_PUSH(&team->checkers, thread_start(serve_as_checker, team));
    pthread_mutex_unlock(&team->lock);
    pthread_cond_signal(&team->has_costly_job);
}

static void work_on(Workers *team, Job **jobs, Job **worked) {
    while (*jobs) {
        Job *job = take_first(jobs);
        if (job->cost > CHEAP_COST) {
            hand_to_checker(team, job);
            continue;
        }
        if (job->done)
            DL_APPEND(*worked, job);
        if (job->work)
            job->work(job);
    }
}

static void watch_load(Worker *worker) {
    Workers *team = worker->team;
    if (team->sharing == team->count || worker->calls_in_window < BUSY_CALLS)
        return;
    Nanos now = clock_now(), length = now - worker->window_began;
    if (length < LOAD_WINDOW)
        return;
    Nanos cpu = clock_of_thread();
    if (worker->calls > 1 && (cpu - worker->cpu_before_window) * 100 > length * BUSY_PERCENT) {
        team->sharing++;
        worker->seats_to_shed = worker->seats / 2;
    }
    worker->calls_in_window = 0;
    worker->window_began = now;
    worker->cpu_before_window = cpu;
}

// Hands in what it has worked on, and takes what follows. False once the run is over.
static bool report(Worker *worker, Job **worked, Job **jobs, Nanos *until) {
    Workers *team = worker->team;
    pthread_mutex_lock(&team->lock);
    DL_CONCAT(*worked, worker->checked);
    worker->checked = NULL;
    while (*worked) {
        Job *job = take_first(worked);
        job->done(job);
    }
    if (!team->is_over)
        *until = team->director->direct(team->director, worker);
    watch_load(worker);
    if (worker->calls == 1 && team->sharing == 1)
        loop_expect_answer(worker->loop);
    *jobs = worker->inbox;
    worker->inbox = NULL;
    worker->is_woken = false;
    bool goes_on = !team->is_over;
    pthread_mutex_unlock(&team->lock);
    return goes_on;
}

static void *serve(void *argument) {
    Worker *worker = current = argument;
    pthread_setname_np(pthread_self(), "worker");
    worker->window_began = clock_now();
    Job *jobs = NULL, *worked = NULL;
    for (Nanos until = 0; report(worker, &worked, &jobs, &until);) {
        work_on(worker->team, &jobs, &worked);
        loop_turn(worker->loop, worked ? 0 : until);
        work_on(worker->team, &worker->own, &worked);
    }
    for (size_t kind = 0; step_kinds[kind]; kind++)
        if (worker->clients[kind])
            step_kinds[kind]->detach(worker->clients[kind]);
    return NULL;
}

static size_t free_seats(const Worker *worker, size_t wanted) {
    size_t seats = worker->seats - worker->calls;
    return seats < wanted ? seats : wanted;
}

// The one with the most seats free, or where none has any, with the fewest in all.
static Worker *choose(Workers *team, Worker *last, size_t calls) {
    Worker *best = last && free_seats(last, calls) >= free_seats(current, calls) ? last : current;
    for (size_t i = 0; i < team->sharing && free_seats(best, calls) < calls; i++) {
        Worker *other = &team->workers[i];
        if (free_seats(other, calls) > free_seats(best, calls) ||
            (free_seats(best, calls) == 0 && other->seats < best->seats))
            best = other;
    }
    return best;
}

static bool ensure_started(Worker *worker) {
    if (worker->loop)
        return true;
    worker->loop = loop_new();
    if (worker->loop)
        worker->thread = thread_start(serve, worker);
    return worker->loop != NULL;
}

static void take_seats(Worker *worker, size_t calls) {
    Workers *team = worker->team;
    size_t more = calls - free_seats(worker, calls);
    worker->calls += calls;
    worker->seats += more;
    team->seats += more;
    // The pool closes the connections that were kept for these.
    for (Worker *other = team->workers; team->seats > team->jobs; other++) {
        size_t lost = free_seats(other, team->seats - team->jobs);
        other->seats -= lost;
        team->seats -= lost;
    }
}

Worker *workers_assign(Workers *workers, Worker *last, size_t calls, bool must_stay) {
    Worker *worker = must_stay && last ? last : choose(workers, last, calls);
    if (!ensure_started(worker))
        worker = current;
    take_seats(worker, calls);
    return worker;
}

void worker_release(Worker *worker) {
    worker->calls--;
    worker->calls_in_window++;
    if (worker->seats_to_shed == 0)
        return;
    worker->seats_to_shed--;
    worker->seats--;
    worker->team->seats--;
}

static void close_kinds(Workers *workers) {
    for (size_t kind = 0; step_kinds[kind]; kind++)
        if (workers->shared[kind])
            step_kinds[kind]->close(workers->shared[kind]);
}

static bool open_kinds(Workers *workers, const CallOptions *options, Arena *arena, Error *error) {
    for (size_t kind = 0; step_kinds[kind]; kind++) {
        if (!step_kinds[kind]->open || keeper_of_shared(step_kinds[kind]) != kind)
            continue;
        workers->shared[kind] = step_kinds[kind]->open(options, arena, error);
        if (!workers->shared[kind])
            return false;
    }
    return true;
}

Workers *workers_new(const CallOptions *options, bool is_fixed, Director *director, Arena *arena,
                     Error *error) {
    Workers *workers = memory_zeroed(1, sizeof *workers + options->workers * sizeof(Worker));
    *workers = (Workers){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                         .director = director,
                         .count = options->workers,
                         .sharing = is_fixed ? options->workers : 1,
                         .jobs = options->jobs,
                         .has_costly_job = PTHREAD_COND_INITIALIZER,
                         .max_checkers = thread_count_cores()};
    for (size_t i = 0; i < workers->count; i++)
        workers->workers[i].team = workers;
    if (open_kinds(workers, options, arena, error)) {
        workers->workers[0].loop = loop_new();
        if (workers->workers[0].loop)
            return workers;
        error_set(error, arena, "cannot wait for sockets: %s", strerror(errno));
    }
    close_kinds(workers);
    free(workers);
    return NULL;
}

void workers_start(Workers *workers) {
    workers->workers[0].thread = thread_start(serve, &workers->workers[0]);
}

void workers_lock(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
}

void workers_unlock(Workers *workers) {
    pthread_mutex_unlock(&workers->lock);
}

void workers_wake(const Workers *workers) {
    loop_wake(workers->workers[0].loop);
}

void workers_stop(Workers *workers) {
    workers->is_over = true;
    pthread_cond_broadcast(&workers->has_costly_job);
    for (size_t i = 0; i < workers->count; i++)
        if (workers->workers[i].loop)
            wake(&workers->workers[i]);
}

void workers_free(Workers *workers) {
    for (size_t i = 0; i < workers->count; i++) {
        if (!workers->workers[i].loop)
            continue;
        pthread_join(workers->workers[i].thread, NULL);
        loop_free(workers->workers[i].loop);
    }
    for (size_t i = 0; i < workers->checkers.count; i++)
        pthread_join(workers->checkers.items[i], NULL);
    VECTOR_FREE(&workers->checkers);
    close_kinds(workers);
    free(workers);
}
