#include "kinds/exec/process.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utlist.h>

// A pipe holds no more than MAX_PIPE_SIZE, whatever the command sets.
enum { READ_SIZE = 64 << 10, MAX_PIPE_SIZE = 1 << 20 };

typedef struct {
    int pipe; // -1 once it is closed
    Buffer bytes;
    size_t printed;
    Nanos first_at;
} Output;

struct Process {
    Watcher watcher;
    ProcessPool *pool;
    ProcessOwner *owner; // until it has heard
    Process *prev, *next;
    atomic_uint references;
    bool is_background; // so both streams go to the first output, in the order of their writes
    Nanos started;
    pthread_mutex_t lock; // for all that follows
    Keeper keeper;
    Output outputs[2];
    bool is_stopping, has_ended;
    KeeperReport end;
    Nanos length;
};

static atomic_uint leaving;

static void keep_tail(Buffer *bytes) {
    if (bytes->len <= (size_t)4 * PROCESS_TAIL_SIZE)
        return;
    const size_t kept = (size_t)2 * PROCESS_TAIL_SIZE;
    memmove(bytes->data, bytes->data + bytes->len - kept, kept);
    bytes->len = kept;
}

// What passes the cap is read and dropped, so that the command still comes to its own end. Returns
// what read() did.
static ssize_t read_some(Process *process, Output *output) {
    char chunk[READ_SIZE];
    ssize_t size = output->pipe < 0 ? 0 : read(output->pipe, chunk, sizeof chunk);
    if (size <= 0)
        return size;
    if (output->printed == 0)
        output->first_at = clock_now() - process->started;
    output->printed += (size_t)size;
    buffer_append(&output->bytes, (Slice){chunk, (size_t)size});
    if (process->is_background)
        keep_tail(&output->bytes);
    return size;
}

static void catch_up(Process *process, Output *output) {
    for (size_t before = output->printed;
         output->printed - before < MAX_PIPE_SIZE && read_some(process, output) > 0;)
        continue;
}

static void close_output(Process *process, Output *output) {
    if (output->pipe < 0)
        return;
    loop_watch(process->pool->loop, output->pipe, 0, NULL);
    close(output->pipe);
    output->pipe = -1;
}

static void end(Process *process, KeeperReport report) {
    ProcessPool *pool = process->pool;
    pthread_mutex_lock(&process->lock);
    for (Output *it = process->outputs; it < process->outputs + COUNT_OF(process->outputs); it++) {
        catch_up(process, it);
        close_output(process, it);
    }
    process->has_ended = true;
    process->end = report;
    process->length = clock_now() - process->started;
    leaving -= process->is_background && process->is_stopping;
    pthread_mutex_unlock(&process->lock);
    DL_DELETE(pool->running, process);
    loop_watch(pool->loop, process->keeper.socket, 0, NULL);
    if (report.news == KEEPER_LOST)
        keeper_close(process->keeper);
    else
        VECTOR_PUSH(&pool->idle, process->keeper);
}

static void take_report(Process *process) {
    const KeeperReport report = keeper_read(process->keeper);
    ProcessOwner *owner = process->owner;
    process->owner = NULL;
    if (report.news != KEEPER_STARTED)
        end(process, report);
    if (owner)
        owner->heard(owner, report);
    if (report.news != KEEPER_STARTED)
        process_release(process);
}

static void ready(Watcher *watcher, int descriptor, unsigned events __attribute__((unused))) {
    Process *process = CONTAINER_OF(watcher, Process, watcher);
    if (descriptor == process->keeper.socket) {
        take_report(process);
        return;
    }
    Output *output = &process->outputs[descriptor != process->outputs[0].pipe];
    pthread_mutex_lock(&process->lock);
    if (read_some(process, output) == 0)
        close_output(process, output);
    pthread_mutex_unlock(&process->lock);
}

// A file in memory, so that a command which never reads it blocks no one.
static int open_input(Slice input) {
    if (input.len == 0)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    int file = memfd_create("stdin", MFD_CLOEXEC);
    if (file < 0 || (file_write_all(file, input) && lseek(file, 0, SEEK_SET) == 0))
        return file;
    close(file);
    return -1;
}

// Returns the command's end, or -1.
static int open_output(Process *process, Output *output) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    output->pipe = ends[0];
    fcntl(output->pipe, F_SETFL, O_NONBLOCK);
    loop_watch(process->pool->loop, output->pipe, LOOP_READ, &process->watcher);
    return ends[1];
}

static bool hand_to_keeper(Process *process, const Launch *launch, const int *streams) {
    ProcessPool *pool = process->pool;
    if (pool->idle.count)
        process->keeper = pool->idle.items[--pool->idle.count];
    else if (!keeper_open(&process->keeper))
        return false;
    if (keeper_run(process->keeper, launch, streams))
        return true;
    keeper_close(process->keeper);
    return false;
}

Process *process_start(ProcessPool *pool, const Launch *launch, Slice input, size_t max_output,
                       ProcessOwner *owner) {
    const Output output = {-1, .bytes.ceiling = launch->is_background ? 0 : max_output};
    Process *process = memory_alloc(sizeof *process);
    *process = (Process){.watcher = {ready},
                         .pool = pool,
                         .owner = owner,
                         .references = 1,
                         .is_background = launch->is_background,
                         .started = clock_now(),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .outputs = {output, output}};
    int streams[KEEPER_STREAMS] = {open_input(input), open_output(process, &process->outputs[0])};
    streams[2] = launch->is_background ? fcntl(streams[1], F_DUPFD_CLOEXEC, 0)
                                       : open_output(process, &process->outputs[1]);
    const bool has_started = streams[0] >= 0 && streams[1] >= 0 && streams[2] >= 0 &&
                             hand_to_keeper(process, launch, streams);
    const int failure = errno;
    for (size_t i = 0; i < KEEPER_STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    if (has_started) {
        DL_APPEND(pool->running, process);
        loop_watch(pool->loop, process->keeper.socket, LOOP_READ, &process->watcher);
        return process_retain(process);
    }
    close_output(process, &process->outputs[0]);
    close_output(process, &process->outputs[1]);
    process_release(process);
    errno = failure;
    return NULL;
}

Process *process_retain(Process *process) {
    process->references++;
    return process;
}

void process_release(Process *process) {
    if (!process || --process->references > 0)
        return;
    buffer_free(&process->outputs[0].bytes);
    buffer_free(&process->outputs[1].bytes);
    free(process);
}

void process_stop(Process *process) {
    pthread_mutex_lock(&process->lock);
    if (!process->has_ended && !process->is_stopping) {
        process->is_stopping = true;
        leaving += process->is_background;
        keeper_stop(process->keeper);
    }
    pthread_mutex_unlock(&process->lock);
}

bool process_any_is_leaving(void) {
    return leaving > 0;
}

void process_pool_drain(ProcessPool *pool) {
    for (Process *process = pool->running; process; process = process->next)
        process_stop(process);
    while (pool->running)
        loop_turn(pool->loop, NANOS_NEVER);
    for (size_t i = 0; i < pool->idle.count; i++)
        keeper_close(pool->idle.items[i]);
    VECTOR_FREE(&pool->idle);
}

static Part *add_part(const Output *output, Slice label, Transcript *into) {
    Part *part = transcript_add_part(into, DIRECTION_RECEIVED);
    part->label = label;
    part->has_body = true;
    part->at = output->first_at;
    part->wire_size = output->printed;
    return part;
}

// An empty stream is left out, unless both are empty.
void process_add_output(Process *process, Transcript *into) {
    const bool has_stderr = process->outputs[1].printed > 0;
    for (size_t i = has_stderr && !process->outputs[0].printed; i < 1U + has_stderr; i++) {
        Output *output = &process->outputs[i];
        Part *part = add_part(output, i ? OUTPUT_STDERR : OUTPUT_STDOUT, into);
        part->truncated = output->bytes.overflowed;
        part->body = process->has_ended ? body_adopt(&output->bytes)
                                        : body_so_far(buffer_slice(&output->bytes), &into->arena);
    }
}

size_t process_printed(Process *process) {
    pthread_mutex_lock(&process->lock);
    size_t printed = process->outputs[0].printed;
    pthread_mutex_unlock(&process->lock);
    return printed;
}

bool process_has_ended(Process *process) {
    pthread_mutex_lock(&process->lock);
    bool has_ended = process->has_ended;
    pthread_mutex_unlock(&process->lock);
    return has_ended;
}

// The rest of a line that was cut may be the rest of a secret, which no scrubber would know.
static Slice last_lines(Slice text, size_t max) {
    if (text.len <= max)
        return text;
    Slice rest = slice_skip(text, text.len - max - 1);
    slice_split(&rest, '\n');
    return rest.data ? rest : SLICE("");
}

void process_add_tail(Process *process, size_t max, Transcript *into) {
    pthread_mutex_lock(&process->lock);
    Output *output = &process->outputs[0];
    catch_up(process, output);
    const Slice tail = last_lines(buffer_slice(&output->bytes), max);
    Part *part = add_part(output, OUTPUT_BOTH, into);
    part->body = body_copy(tail, &into->arena);
    part->body.is_growing = !process->has_ended;
    if (tail.len < output->printed)
        transcript_add_note(
            into, SLICE("output"),
            arena_format(&into->arena, "the last %zu of %zu bytes", tail.len, output->printed));
    if (process->has_ended) {
        const bool has_code = process->end.news == KEEPER_ENDED && WIFEXITED(process->end.code);
        into->outcome = has_code ? (CallOutcome){true, WEXITSTATUS(process->end.code),
                                                 .protocol = SLICE("exit")}
                                 : (CallOutcome){.reason = SLICE("killed")};
        into->timing.phases[PHASE_TOTAL] = process->length;
    }
    pthread_mutex_unlock(&process->lock);
}

Slice process_end_words(Process *process, Arena *arena) {
    if (!process_has_ended(process))
        return SLICE("");
    const int status = process->end.code;
    if (process->end.news != KEEPER_ENDED)
        return SLICE("is out of vero's hands: it cannot be killed, or its command-keeper was");
    if (WIFEXITED(status))
        return arena_format(arena, "exited with code %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? arena_format(arena, "was killed by SIG%s", name)
                : arena_format(arena, "was killed by signal %d", WTERMSIG(status));
}
