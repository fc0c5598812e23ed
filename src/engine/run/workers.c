#include "run/workers.h"

#include "base/ring.h"
#include "base/thread.h"
#include "base/vector.h"

#include <sched.h>
#include <utlist.h>

// A hand-over costs two wake-ups, which is about what reading this much JSON does.
enum { CHEAP_COST = 32 << 10 };

struct Workers {
    pthread_mutex_t lock; // guards `queue` and `closing`
    pthread_cond_t has_work;
    Job *queue;
    bool closing;
    Ring *finished;
    VECTOR(pthread_t) threads;
    size_t max_threads, unfinished;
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

void workers_do(Workers *workers, Job *job, size_t cost) {
    if (cost <= CHEAP_COST) {
        job->work(job);
        job->done(job);
        return;
    }
    if (++workers->unfinished > workers->threads.count &&
        workers->threads.count < workers->max_threads)
        VECTOR_PUSH(&workers->threads, thread_start(serve, workers));
    pthread_mutex_lock(&workers->lock);
    DL_APPEND(workers->queue, job);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->has_work);
}

void workers_collect(Workers *workers) {
    Job *job = NULL;
    if (workers->unfinished == 0)
        return;
    while (ring_pop(workers->finished, &job, 1)) {
        workers->unfinished--;
        job->done(job);
    }
}

int workers_descriptor(const Workers *workers) {
    return ring_bell(workers->finished).descriptor;
}
