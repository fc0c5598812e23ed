#include "log/log_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "log/log_format.h"
#include "value/json.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// After a small write the thread rests, since a wake-up for each line would slow the run.
enum { SMALL_WRITE = 1 << 20, REST_NANOS = 1000000 };
enum { COPY_SIZE = 256 << 10 };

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

// Reads the log again from its start, with the secrets that are known now.
typedef struct {
    FILE *from;
    char *line;
    size_t capacity;
    uint64_t number;      // of the line in hand, from 1
    uint64_t first, last; // of the lines that may hold a secret
    int failure;          // an errno
    LogCodec log;
} Rereading;

// Empty at the end.
static Slice next_line(Rereading *work) {
    ssize_t len = getline(&work->line, &work->capacity, work->from);
    work->failure = len < 0 && !feof(work->from) ? errno : work->failure;
    work->number++;
    return (Slice){work->line, len > 0 ? (size_t)len : 0};
}

// Whether the line changes, and if so appends what it becomes. One that a failed write has cut
// becomes nothing.
static bool rescrub_line(Rereading *work, Slice text, Buffer *out) {
    if (work->number < work->first || work->number > work->last)
        return false;
    if (!log_codec_parse(&work->log, text))
        return true;
    LogLine line = log_format_read(&work->log, NULL);
    if (line.type == LINE_RUN || line.type == LINE_GRAPH)
        graph_free(line.graph);
    if (work->log.has_changed) {
        json_write(out, work->log.tree);
        buffer_append_byte(out, '\n');
    }
    return work->log.has_changed;
}

// Sets `first` to the first line that holds a secret, if any does.
static bool find_first(Rereading *work) {
    Buffer ignored = {0};
    bool is_found = false;
    for (Slice line; !is_found && work->number < work->last && (line = next_line(work)).len;)
        is_found = rescrub_line(work, line, &ignored);
    buffer_free(&ignored);
    work->first = work->number;
    return is_found;
}

static int copy_lines(Rereading *work, int to) {
    rewind(work->from);
    work->number = 0;
    Buffer out = {.ceiling = LOG_MAX_SIZE};
    bool is_written = true;
    for (Slice line; is_written && (line = next_line(work)).len;) {
        if (!rescrub_line(work, line, &out))
            buffer_append(&out, line);
        if (out.len >= COPY_SIZE) {
            is_written = file_write_all(to, buffer_slice(&out));
            buffer_clear(&out);
        }
    }
    int failure = is_written && file_write_all(to, buffer_slice(&out)) ? work->failure : errno;
    buffer_free(&out);
    return failure;
}

// Empty where the file has been removed.
static Slice path_of(int descriptor, Arena *arena) {
    return file_real_path(arena, arena_format(arena, "/proc/self/fd/%d", descriptor));
}

static Slice beside(Slice path, const char *name, Arena *arena) {
    return arena_format(arena, "%.*s/%s", SLICE_ARG(file_directory(path)), name);
}

static int replace(Rereading *work, int descriptor, Slice path, Arena *arena) {
    char *temporary = (char *)beside(path, ".vero-XXXXXX", arena).data;
    int copy = mkostemp(temporary, O_CLOEXEC);
    if (copy < 0)
        return errno;
    struct stat status;
    if (fstat(descriptor, &status) == 0)
        fchmod(copy, status.st_mode & ACCESSPERMS);
    int failure = copy_lines(work, copy);
    if (!failure && (rename(temporary, path.data) != 0 || dup3(copy, descriptor, O_CLOEXEC) < 0))
        failure = errno;
    if (failure)
        unlink(temporary);
    close(copy);
    return failure;
}

bool log_file_can_rescrub(int descriptor) {
    struct stat status, text;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > 0 ||
        (fstat(STDERR_FILENO, &text) == 0 && text.st_dev == status.st_dev &&
         text.st_ino == status.st_ino))
        return false;
    Arena arena = {0};
    Slice path = path_of(descriptor, &arena);
    bool is_possible = path.len && access(path.data, R_OK) == 0 &&
                       access(beside(path, ".", &arena).data, W_OK) == 0;
    arena_free(&arena);
    return is_possible;
}

static int rescrub(int descriptor, uint64_t line_count, Scrubber *scrubber) {
    Arena arena = {0};
    Slice path = path_of(descriptor, &arena);
    Rereading work = {path.len ? fopen(path.data, "re") : NULL, .last = line_count,
                      .log.scrubber = scrubber};
    int failure = path.len && !work.from ? errno : 0;
    if (work.from) {
        failure = find_first(&work) ? replace(&work, descriptor, path, &arena) : work.failure;
        fclose(work.from);
    }
    if (failure && ftruncate(descriptor, 0) != 0)
        failure = errno;
    free(work.line);
    log_codec_free(&work.log);
    arena_free(&arena);
    return failure;
}

void log_file_rescrub(LogFile *file, uint64_t line_count, Scrubber *scrubber) {
    pthread_mutex_lock(&file->lock);
    while (file->backlog)
        pthread_cond_wait(&file->drained, &file->lock);
    int failure = rescrub(file->descriptor, line_count, scrubber);
    file->failure = file->failure ? file->failure : failure;
    pthread_mutex_unlock(&file->lock);
}
