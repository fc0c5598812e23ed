#include "log/log_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "log/log_rescrub.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

// After a small write the thread rests, since a wake-up for each line would slow the run.
enum { SMALL_WRITE = 1 << 20, REST_NANOS = 1000000 };

// The brake bounds the backlog. A ceiling would lose lines.
#define NO_CEILING (SIZE_MAX / 2)

struct LogFile {
    int descriptor;
    LogBrake *brake;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wanted, drained;
    Buffer waiting;
    size_t backlog; // what is waiting, and what is being written
    int failure;
    bool is_closing;
};

static void set_backlog(LogFile *file, size_t backlog) {
    bool is_over = backlog > LOG_FILE_MAX_BACKLOG;
    if (is_over != (file->backlog > LOG_FILE_MAX_BACKLOG))
        file->brake->apply(file->brake, is_over);
    file->backlog = backlog;
}

// Trades the batch that was written for the next, which is empty once the file is to be closed.
static void take_batch(LogFile *file, Buffer *batch, int failure) {
    pthread_mutex_lock(&file->lock);
    file->failure = failure ? failure : file->failure;
    set_backlog(file, file->backlog - batch->len);
    buffer_clear(batch);
    if (file->backlog == 0)
        pthread_cond_signal(&file->drained);
    while (file->waiting.len == 0 && !file->is_closing)
        pthread_cond_wait(&file->wanted, &file->lock);
    Buffer next = file->waiting;
    file->waiting = *batch;
    *batch = next;
    pthread_mutex_unlock(&file->lock);
}

static void *write_batches(void *argument) {
    LogFile *file = argument;
    Buffer batch = {.ceiling = NO_CEILING};
    int failure = 0;
    for (take_batch(file, &batch, 0); batch.len; take_batch(file, &batch, failure)) {
        if (!failure && !file_write_all(file->descriptor, buffer_slice(&batch)))
            failure = errno;
        if (batch.len < SMALL_WRITE)
            nanosleep(&(struct timespec){.tv_nsec = REST_NANOS}, NULL);
    }
    buffer_free(&batch);
    return NULL;
}

LogFile *log_file_start(int descriptor, LogBrake *brake) {
    LogFile *file = MEMORY_NEW(LogFile);
    *file = (LogFile){descriptor, brake, .waiting.ceiling = NO_CEILING};
    pthread_mutex_init(&file->lock, NULL);
    pthread_cond_init(&file->wanted, NULL);
    pthread_cond_init(&file->drained, NULL);
    file->thread = thread_start(write_batches, file);
    return file;
}

void log_file_append(LogFile *file, Slice bytes) {
    pthread_mutex_lock(&file->lock);
    if (!file->failure) {
        buffer_append(&file->waiting, bytes);
        set_backlog(file, file->backlog + bytes.len);
        pthread_cond_signal(&file->wanted);
    }
    pthread_mutex_unlock(&file->lock);
}

void log_file_rescrub(LogFile *file, uint64_t line_count, Scrubber *scrubber) {
    pthread_mutex_lock(&file->lock);
    while (file->backlog)
        pthread_cond_wait(&file->drained, &file->lock);
    int failure = log_rescrub(file->descriptor, line_count, scrubber);
    file->failure = file->failure ? file->failure : failure;
    pthread_mutex_unlock(&file->lock);
}

int log_file_finish(LogFile *file) {
    pthread_mutex_lock(&file->lock);
    file->is_closing = true;
    pthread_cond_signal(&file->wanted);
    pthread_mutex_unlock(&file->lock);
    pthread_join(file->thread, NULL);
    int failure = file->failure;
    if (close(file->descriptor) != 0 && !failure)
        failure = errno;
    pthread_cond_destroy(&file->wanted);
    pthread_cond_destroy(&file->drained);
    pthread_mutex_destroy(&file->lock);
    buffer_free(&file->waiting);
    free(file);
    return failure;
}
