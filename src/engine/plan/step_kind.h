// A kind of step, as one table of operations. The engine knows a kind by nothing else.
#pragma once

#include "base/error.h"
#include "expr/expr.h"
#include "loop/loop.h"
#include "record/answer.h"
#include "secrets/secret_search.h"

#include <stdatomic.h>

typedef struct Context Context;
typedef struct CookieJar CookieJar;
typedef struct Entry Entry;
typedef struct FormatKey FormatKey;
typedef struct Site Site;
typedef struct Source Source;
typedef struct Step Step;

// In the order of --http-version's choices.
typedef enum { HTTP_VERSION_AUTO, HTTP_VERSION_1_1, HTTP_VERSION_2 } HttpVersion;

// What the command line says of how calls are made.
typedef struct {
    size_t jobs;    // at most so many are in flight, on all workers together
    size_t workers; // at most so many make them
    const char *ca_cert, *client_cert, *client_key; // paths, or NULL
    bool insecure_skip_verify;
    const char *const *resolve; // each HOST:PORT:ADDRESS
    size_t resolve_count;
    const char *proxy, *unix_socket; // or NULL
    HttpVersion http_version;
} CallOptions;

// What a task keeps open from step to step, such as a connection. The task then stays on one
// worker.
typedef struct TaskResource {
    const void *type; // any address that only its sort has
    Slice name;
    // On that worker and without the lock, however the task ends, and before its dependants start.
    void (*close)(struct TaskResource *resource);
    // It went wrong, and no step has seen that. The thread that ends the task's last step reads
    // the flag, and then the words, which do not change once it is set.
    atomic_bool has_unseen_fault;
    Slice fault;
    struct TaskResource *next;
} TaskResource;

// One call of a step, such as a request. Each retry and each hop starts it anew.
typedef struct Call {
    const void *spec;       // what the kind made of the step's YAML
    Transcript *transcript; // has what is to be sent; the kind fills in the rest
    Nanos deadline;         // on clock_now()
    NameSet fields;         // that may be read of it
    CookieJar *jar;         // the task's, or NULL
    const SecretFinder *secrets;
    Slice opens;              // the name under the step's `open`, or empty
    TaskResource **resources; // the task's, newest first; not for `render`
    // For a call that may be rendered twice, so that now() and uuid() give the same; else 0 and
    // NULL.
    Nanos now;
    Draws *draws;
    // The kind calls this once for each start, on the same thread, and may do so within `start`.
    void (*ended)(struct Call *call);
    void *running; // the kind's own, from the start to the end
} Call;

// These three are for a call that `opens`, or whose kind `keeps_resources`.
void call_keep(const Call *call, TaskResource *resource);
// NULL if the task has none.
TaskResource *call_find(const Call *call, const void *type, Slice name);
// Closes one before the task ends.
void call_drop(const Call *call, TaskResource *resource);

// An operation that may be NULL says so. Those that take a `client` run on its worker's thread.
typedef struct StepKind {
    const FormatKey *key; // in a step
    // What its key means under waitFor. NULL where it cannot be polled.
    const char *polling;
    // The keys that it adds to a file's `defaults`.
    const FormatKey *defaults;
    size_t default_count;
    AnswerType *answers; // what assertions read of a call; NULL where that is only `duration`
    bool takes_slot;     // a call is a request: it counts as one, and takes one of the --jobs slots
    bool has_body;       // `maxBody` applies, though it takes no slot
    bool keeps_resources;     // also without `open`
    bool can_open, must_open; // a channel
    bool can_send;            // through that
    bool must_be_read;        // since the step that opens it ends before the server has answered

    // Before a file's tasks are read: `entries` are as `defaults`. Returns what defaults_of gives
    // for this file from then on. Both may be NULL.
    void *(*begin_file)(const Site *root, const Entry *entries);
    void (*end_file)(Source *source);
    // Reads its key into the step's `spec`, and reports what is amiss. It may also set `writes`,
    // and a `timeout` in place of the default one.
    void (*load)(const Entry *entry, const Context *context, Step *step);
    // Appends the target of its spec as written, and returns the verb. May be NULL, and the kind's
    // key is then all of the step's title.
    Slice (*write_title)(const Step *step, Buffer *target);
    // For the warning on a step with no assertion: what it passes on, and what to add. It is NULL,
    // or returns NULL, where a step needs none.
    const char *(*passes_on)(const Step *step);

    // What its calls share in a run, on all threads. NULL, with an error that names the flag, where
    // an option is unusable. Both may be NULL.
    void *(*open)(const CallOptions *options, Arena *arena, Error *error);
    void (*close)(void *shared);
    // What they share on one worker. Both may be NULL, and the client is then the loop.
    void *(*attach)(void *shared, Loop *loop);
    void (*detach)(void *client);

    // Fills in what is to be sent. False where nothing may be. The evaluation's arena is scratch.
    bool (*render)(const Call *call, const Evaluation *evaluation, Transcript *into, Error *error);
    void (*start)(void *client, Call *call);
    // Ends a call that has started, with FAILURE_CANCELLED.
    void (*cancel)(void *client, Call *call);
    // What a call in flight is doing. `into` is a copy of its transcript, to which this adds what
    // has arrived so far. Each body is made by body_so_far, which bounds the copying.
    Activity (*snapshot)(const Call *call, Transcript *into);

    // For `retry`: fills in the same again. May be NULL where no call can fail.
    void (*repeat)(const Call *call, Transcript *into);
    // Whether what came asks for credentials that the call has kept back. May be NULL.
    bool (*is_challenged)(const Call *call);
    // Fills in the same again with them. False, with the reason, where it cannot.
    bool (*meet_challenge)(const Call *call, Transcript *into, Error *error);
    // Whether what came leads on to a hop, as a redirect does. May be NULL.
    bool (*leads_on)(const Call *call);
    // Fills in the hop after the last of `hops`. False, with the reason, where it is refused.
    bool (*follow)(const Call *call, Transcript *const *hops, size_t count, Transcript *into,
                   Error *error);
} StepKind;

static inline const AnswerType *step_kind_answers(const StepKind *kind) {
    return kind->answers ? kind->answers : &answer_type_bare;
}

enum { STEP_KIND_MAX = 16 };

// Every kind, ending with NULL.
extern const StepKind *const step_kinds[];

// The kind's `render`. The transcript keeps the secrets that its templates yield, and the error.
bool call_render(const StepKind *kind, const Call *call, const Scope *scope, Transcript *into,
                 Error *error);
