#include "run/workers.h"

#include "base/ring.h"
#include "base/thread.h"
#include "base/vector.h"

#include <sched.h>
#include <utlist.h>

// A hand-over costs two wake-ups, which is about what reading this much JSON does.
enum { CHEAP_COST = 32 << 10 };

// A tree can be nine times the size of its JSON, so many cores must not mean many large bodies at
// once. No job counts for more than half, so that a long one does not hold up all the others.
enum { MAX_COST_AT_WORK = 16 << 20 };

struct Workers {
    pthread_mutex_t lock; // guards `queue` and `closing`
    pthread_cond_t has_work;
    Job *queue;
    bool closing;
    Ring *finished;
    VECTOR(pthread_t) threads;
    size_t max_threads, unfinished;
    Job *waiting; // for the cost at work to fall
    size_t cost_at_work;
};

Workers *workers_new(void) {
    Workers *workers = MEMORY_NEW(Workers);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->has_work, NULL);
    workers->finished = ring_new(sizeof(Job *));
    // One core is left to the engine's loop.
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    workers->max_threads = count > 1 ? (size_t)count - 1 : 1;
    return workers;
}

void workers_free(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->closing = true;
    pthread_cond_broadcast(&workers->has_work);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->threads.count; i++)
        pthread_join(workers->threads.items[i], NULL);
    VECTOR_FREE(&workers->threads);
    ring_free(workers->finished);
    pthread_cond_destroy(&workers->has_work);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

// NULL once the workers are closing.
static Job *take_job(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
    while (!workers->queue && !workers->closing)
        pthread_cond_wait(&workers->has_work, &workers->lock);
    Job *job = workers->queue;
    if (job)
        DL_DELETE(workers->queue, job);
    pthread_mutex_unlock(&workers->lock);
    return job;
}

static void *serve(void *argument) {
    Workers *workers = argument;
    for (Job *job = take_job(workers); job; job = take_job(workers)) {
        job->work(job);
        ring_push(workers->finished, &job);
    }
    return NULL;
}

static void hand_over(Workers *workers, Job *job) {
    workers->cost_at_work += job->cost;
    if (++workers->unfinished > workers->threads.count &&
        workers->threads.count < workers->max_threads)
        VECTOR_PUSH(&workers->threads, thread_start(serve, workers));
    pthread_mutex_lock(&workers->lock);
    DL_APPEND(workers->queue, job);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->has_work);
}

static void admit_waiting(Workers *workers) {
    while (workers->waiting && workers->cost_at_work + workers->waiting->cost <= MAX_COST_AT_WORK) {
        Job *job = workers->waiting;
        DL_DELETE(workers->waiting, job);
        hand_over(workers, job);
    }
}

void workers_do(Workers *workers, Job *job, size_t cost) {
    if (cost <= CHEAP_COST) {
        job->work(job);
        job->done(job);
        return;
    }
    job->cost = cost < MAX_COST_AT_WORK / 2 ? cost : MAX_COST_AT_WORK / 2;
    DL_APPEND(workers->waiting, job);
    admit_waiting(workers);
}

void workers_collect(Workers *workers) {
    Job *job = NULL;
    if (workers->unfinished == 0)
        return;
    while (ring_pop(workers->finished, &job, 1)) {
        workers->unfinished--;
        workers->cost_at_work -= job->cost;
        admit_waiting(workers);
        job->done(job);
    }
}

int workers_descriptor(const Workers *workers) {
    return ring_bell(workers->finished).descriptor;
}
