#include "kinds/sql/connection.h"

#include "base/system.h"
#include "loop/wakeup.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

enum { CLOSING_SECONDS = 2 };

// What stays with a session until it is closed, which may be after the run.
typedef struct {
    Arena arena;
    SqlUrl url;
    SqlSession *session;
    SqlQuery query;
    SqlResult result;
    pthread_t thread; // that connects, or runs a query
    Wakeup has_finished;
    bool has_thread, is_connected, is_querying;
} Link;

// Only its task's worker touches it.
typedef struct {
    TaskResource resource;
    Arena arena;
    Loop *loop;
    Link *link; // NULL once it is lost, since a new one would be outside the task's transaction
    Call *call; // in flight, or NULL
    Nanos sent_at;
    Timer deadline;
    Watcher thread_watcher, socket_watcher;
    int socket; // that is watched, or -1
} Connection;

// The threads that close links may outlive any engine.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t count;
} closing = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};

static void count_closing(bool begins) {
    pthread_mutex_lock(&closing.lock);
    closing.count = begins ? closing.count + 1 : closing.count - 1;
    pthread_cond_broadcast(&closing.changed);
    pthread_mutex_unlock(&closing.lock);
}

void *sql_open(const CallOptions *options __attribute__((unused)),
               Arena *arena __attribute__((unused)), Error *error __attribute__((unused))) {
    return &closing;
}

void sql_close(void *shared __attribute__((unused))) {
    const Nanos now = clock_wall();
    const struct timespec until = {now / SECOND + CLOSING_SECONDS, now % SECOND};
    pthread_mutex_lock(&closing.lock);
    while (closing.count && pthread_cond_timedwait(&closing.changed, &closing.lock, &until) == 0)
        continue;
    pthread_mutex_unlock(&closing.lock);
}

SqlQuery sql_query_copy(const SqlQuery *query, Arena *arena) {
    Value *params = ARENA_COPY_ARRAY(arena, query->params, query->param_count);
    for (size_t i = 0; i < query->param_count; i++)
        if (value_has_text(params[i]) || params[i].kind == VALUE_BYTES)
            params[i].text = arena_copy(arena, value_text(params[i])).data;
    return (SqlQuery){arena_copy(arena, query->text), params, query->param_count, NULL};
}

// On threads of their own.

static void *connect_or_run(void *argument) {
    Link *link = argument;
    if (link->is_connected)
        link->url.driver->run(link->session, &link->query);
    else
        link->url.driver->connect(link->session, &link->result);
    wakeup_signal(link->has_finished);
    return NULL;
}

static void *close_link(void *argument) {
    Link *link = argument;
    const SqlDriver *driver = link->url.driver;
    const bool is_awaited = link->is_connected;
    if (link->is_querying && driver->interrupt)
        driver->interrupt(link->session);
    if (link->has_thread)
        pthread_join(link->thread, NULL);
    driver->close(link->session);
    wakeup_close(link->has_finished);
    rows_free(&link->result);
    arena_free(&link->arena);
    free(link);
    if (is_awaited)
        count_closing(false);
    return NULL;
}

// On the task's worker.

static bool watch_socket(Connection *connection, SqlWait wait) {
    if (wait.events) {
        // A library closes its own descriptor when the connection breaks, before the watch ends.
        if (connection->socket < 0)
            connection->socket = fcntl(wait.descriptor, F_DUPFD_CLOEXEC, 0);
        if (connection->socket < 0)
            return false;
        loop_watch(connection->loop, connection->socket, wait.events, &connection->socket_watcher);
    } else if (connection->socket >= 0) {
        loop_rest(connection->loop, connection->socket);
    }
    return true;
}

static void abandon_link(Connection *connection) {
    Link *link = connection->link;
    if (!link)
        return;
    connection->link = NULL;
    if (connection->socket >= 0) {
        loop_watch(connection->loop, connection->socket, 0, NULL);
        close(connection->socket);
    }
    loop_watch(connection->loop, link->has_finished.descriptor, 0, NULL);
    link->session->is_abandoned = true;
    if (link->is_connected)
        count_closing(true);
    pthread_detach(thread_start(close_link, link));
}

static void close_connection(TaskResource *resource) {
    Connection *connection = CONTAINER_OF(resource, Connection, resource);
    abandon_link(connection);
    arena_free(&connection->arena);
    free(connection);
}

static Activity activity_of(const Connection *connection) {
    return connection->link && !connection->link->is_connected ? ACTIVITY_CONNECTING
                                                               : ACTIVITY_WAITING;
}

// With no failure, it takes the link's result.
static void end_call(Connection *connection, FailureKind failure, Slice words) {
    Call *call = connection->call;
    Transcript *transcript = call->transcript;
    const SqlRequest *request = transcript->kind_data;
    const Activity activity = activity_of(connection);
    Link *link = connection->link;
    connection->call = NULL;
    timers_cancel(loop_timers(connection->loop), &connection->deadline);
    transcript->timing.phases[PHASE_TOTAL] = clock_now() - transcript->timing.started;
    if (failure == FAILURE_NONE)
        rows_finish(&link->result, transcript);
    else
        transcript->failure = (Failure){failure, activity, arena_copy(&transcript->arena, words)};
    if (failure == FAILURE_TRANSFER)
        transcript->outcome = (CallOutcome){.came = true, .reason = SLICE("error")};

    if (request->is_alone)
        close_connection(&connection->resource);
    else if (activity == ACTIVITY_CONNECTING)
        call_drop(call, &connection->resource);
    else if (link && (link->is_querying || link->result.spoils_connection))
        abandon_link(connection);
    else if (link)
        rows_free(&link->result);
    call->ended(call);
}

static void end_query(Connection *connection) {
    Link *link = connection->link;
    link->is_querying = link->result.spoils_connection && !link->result.lost_connection;
    connection->call->transcript->timing.phases[PHASE_TTFB] = clock_now() - connection->sent_at;
    end_call(connection, rows_failed(&link->result) ? FAILURE_TRANSFER : FAILURE_NONE,
             link->result.error);
}

static void go_on(Connection *connection, SqlWait wait) {
    if (!watch_socket(connection, wait))
        end_call(connection, FAILURE_TRANSFER, SLICE("too many files are open; raise ulimit -n"));
    else if (!wait.events)
        end_query(connection);
}

static void start_thread(Link *link) {
    link->has_thread = true;
    link->thread = thread_start(connect_or_run, link);
}

static void send_query(Connection *connection) {
    Link *link = connection->link;
    const Transcript *transcript = connection->call->transcript;
    const SqlQuery *query = &((const SqlRequest *)transcript->kind_data)->query;
    const SqlDriver *driver = link->url.driver;
    // A thread may go on after the call has ended, and its transcript with it.
    link->query = driver->run ? sql_query_copy(query, &link->result.arena) : *query;
    link->query.result = &link->result;
    link->result.limit = transcript->max_body;
    link->is_querying = true;
    connection->sent_at = clock_now();
    if (driver->run)
        start_thread(link);
    else
        go_on(connection, driver->send(link->session, &link->query));
}

static void socket_is_ready(Watcher *watcher, int descriptor __attribute__((unused)),
                            unsigned events __attribute__((unused))) {
    Connection *connection = CONTAINER_OF(watcher, Connection, socket_watcher);
    Link *link = connection->link;
    go_on(connection, link->url.driver->receive(link->session, &link->query));
}

static void thread_has_finished(Watcher *watcher, int descriptor __attribute__((unused)),
                                unsigned events __attribute__((unused))) {
    Connection *connection = CONTAINER_OF(watcher, Connection, thread_watcher);
    Link *link = connection->link;
    if (!wakeup_clear(link->has_finished))
        return;
    pthread_join(link->thread, NULL);
    link->has_thread = false;
    Transcript *transcript = connection->call->transcript;
    if (link->is_connected) {
        end_query(connection);
    } else if (rows_failed(&link->result)) {
        end_call(connection, FAILURE_CONNECT, link->result.error);
    } else {
        link->is_connected = true;
        transcript->timing.phases[PHASE_CONNECT] = clock_now() - transcript->timing.started;
        send_query(connection);
    }
}

static void pass_deadline(Timer *timer) {
    Connection *connection = CONTAINER_OF(timer, Connection, deadline);
    end_call(connection, FAILURE_DEADLINE,
             activity_of(connection) == ACTIVITY_CONNECTING
                 ? SLICE("deadline exceeded connecting to the database")
                 : SLICE("deadline exceeded waiting for the database"));
}

static Connection *connection_new(Loop *loop, const SqlRequest *request, Nanos deadline) {
    Link *link = MEMORY_NEW(Link);
    sql_url_parse(request->url.text, request->directory, &link->arena, &link->url, &(Error){0});
    link->session = arena_zeroed(&link->arena, 1, link->url.driver->session_size);
    link->session->url = &link->url;
    link->session->connect_deadline = deadline;
    link->has_finished = wakeup_open();
    Connection *connection = MEMORY_NEW(Connection);
    *connection = (Connection){.resource = {.type = &closing, .close = close_connection},
                               .loop = loop,
                               .link = link,
                               .deadline.fire = pass_deadline,
                               .thread_watcher.ready = thread_has_finished,
                               .socket_watcher.ready = socket_is_ready,
                               .socket = -1};
    connection->resource.name = arena_copy(&connection->arena, request->url.key);
    loop_watch(loop, link->has_finished.descriptor, LOOP_READ, &connection->thread_watcher);
    return connection;
}

void sql_start(void *loop, Call *call) {
    const SqlRequest *request = call->transcript->kind_data;
    TaskResource *kept = request->is_alone ? NULL : call_find(call, &closing, request->url.key);
    Timing *timing = &call->transcript->timing;
    timing->started = clock_now();
    timing->connects = true;
    timing->reused = kept != NULL;
    Connection *connection = call->running = kept ? CONTAINER_OF(kept, Connection, resource)
                                                  : connection_new(loop, request, call->deadline);
    if (!kept && !request->is_alone)
        call_keep(call, &connection->resource);
    connection->call = call;
    timers_set(loop_timers(loop), &connection->deadline, call->deadline);
    if (!kept)
        start_thread(connection->link);
    else if (connection->link)
        send_query(connection);
    else
        end_call(connection, FAILURE_TRANSFER,
                 SLICE("an earlier query lost the task's connection, and any transaction with it"));
}

void sql_cancel(void *loop __attribute__((unused)), Call *call) {
    end_call(call->running, FAILURE_CANCELLED, SLICE("cancelled waiting for the database"));
}

Activity sql_snapshot(const Call *call, Transcript *into __attribute__((unused))) {
    return activity_of(call->running);
}
