#include "kinds/grpc/reflection.h"

#include "kinds/grpc/grpc_message.h"

#include <pthread.h>
#include <utlist.h>

// The field numbers of reflection.proto.
enum { ASK_FILE = 3, ASK_SYMBOL = 4, ASK_SERVICES = 7 };
enum { ANSWER_FILES = 4, ANSWER_SERVICES = 6, SERVICE_NAME = 1 };

// Each request asks for all the imports that are missing so far.
enum { MAX_REQUESTS = 32 };

#define TURN_PAUSE (2 * MILLISECOND)

typedef enum { SERVICE_UNKNOWN, SERVICE_ASKED, SERVICE_KNOWN } ServiceState;

typedef struct Service {
    _Atomic ServiceState state; // whoever moves it to SERVICE_ASKED has the types to itself
    ProtoSet types;
    struct Service *next;
} Service;

struct Reflected {
    const void *run;
    size_t members;
    Table by_url;
    Service *services;
    Arena arena;
    struct Reflected *next;
};

// It guards the list and all in it but the services themselves.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Reflected *runs;

Reflected *reflection_join(const void *run) {
    pthread_mutex_lock(&lock);
    Reflected *reflected = NULL;
    LL_SEARCH_SCALAR(runs, reflected, run, run);
    if (!reflected) {
        reflected = MEMORY_NEW(Reflected);
        reflected->run = run;
        LL_PREPEND(runs, reflected);
    }
    reflected->members++;
    pthread_mutex_unlock(&lock);
    return reflected;
}

void reflection_leave(Reflected *reflected) {
    pthread_mutex_lock(&lock);
    if (--reflected->members == 0) {
        LL_DELETE(runs, reflected);
        for (Service *service = reflected->services; service; service = service->next)
            proto_set_free(&service->types);
        table_free(&reflected->by_url);
        arena_free(&reflected->arena);
        free(reflected);
    }
    pthread_mutex_unlock(&lock);
}

static Service *find_service(Reflected *reflected, Slice url) {
    pthread_mutex_lock(&lock);
    TableSlot *slot = table_find(&reflected->by_url, url);
    if (!slot) {
        Service *service = ARENA_NEW(&reflected->arena, Service);
        LL_PREPEND(reflected->services, service);
        slot = table_add(&reflected->by_url, arena_copy(&reflected->arena, url));
        slot->pointer = service;
    }
    Service *service = slot->pointer;
    pthread_mutex_unlock(&lock);
    return service;
}

static Slice service_name(const Lookup *lookup) {
    Slice rest = lookup->method;
    return slice_split(&rest, '/');
}

// With its last slash.
static Slice base_url(const Lookup *lookup) {
    const Slice target = lookup->call->transcript->target;
    return slice_take(target, target.len - lookup->method.len);
}

static void fail(Lookup *lookup, Failure failure) {
    lookup->call->transcript->failure = failure;
    lookup->found(lookup, NULL);
}

static void find_method(Lookup *lookup) {
    Error error;
    const ProtoMethod *method = proto_set_find_method(&lookup->service->types, lookup->method,
                                                      &lookup->call->transcript->arena, &error);
    if (method)
        lookup->found(lookup, method);
    else
        fail(lookup, (Failure){FAILURE_TRANSFER, .words = error.message});
}

// A failure is not remembered: the server may be starting, or want another call's credentials.
static void give_up(Lookup *lookup, Failure failure) {
    Transcript *transcript = lookup->call->transcript;
    failure.words =
        arena_format(&transcript->arena, "server reflection: %.*s", SLICE_ARG(failure.words));
    rpc_reset(&lookup->rpc);
    proto_set_free(&lookup->service->types);
    lookup->service->state = SERVICE_UNKNOWN;
    fail(lookup, failure);
}

static void add_question(Buffer *frames, uint32_t number, Slice name) {
    const size_t start = frame_begin(frames);
    wire_write_bytes(frames, number, name);
    frame_end(frames, start);
}

static const char *version_of(const Lookup *lookup) {
    return lookup->is_alpha ? "v1alpha" : "v1";
}

static void ask(Lookup *lookup, Buffer *frames) {
    Transcript *transcript = lookup->call->transcript;
    const Slice url = arena_format(&transcript->arena,
                                   "%.*sgrpc.reflection.%s.ServerReflection/ServerReflectionInfo",
                                   SLICE_ARG(base_url(lookup)), version_of(lookup));
    rpc_reset(&lookup->rpc);
    lookup->requests++;
    rpc_start(&lookup->rpc, lookup->http, transcript, url, body_adopt(frames),
              lookup->call->deadline);
}

// The list of services is for "did you mean".
static void ask_for_service(Lookup *lookup) {
    Buffer frames = {0};
    add_question(&frames, ASK_SYMBOL, service_name(lookup));
    add_question(&frames, ASK_SERVICES, SLICE("*"));
    ask(lookup, &frames);
}

static bool read_answers(Lookup *lookup, Arena *arena, Error *error) {
    ProtoSet *types = &lookup->service->types;
    Suggestion suggestion = {.typed = service_name(lookup)};
    Slice frames = lookup->rpc.frames;
    for (Frame frame; frame_read(&frames, &frame);) {
        Buffer plain = {0};
        const bool is_read =
            grpc_message_expand(&frame, lookup->call->transcript->max_body, &plain, arena, error);
        if (frame.is_compressed)
            frame.message = buffer_finish(&plain, arena);
        if (!is_read)
            return false;
        const Slice files = wire_find(frame.message, ANSWER_FILES, WIRE_BYTES).bytes;
        if (files.len && !proto_set_add_files(types, files))
            return error_set(error, arena, "the server sent a malformed descriptor");
        Slice services = wire_find(frame.message, ANSWER_SERVICES, WIRE_BYTES).bytes;
        for (WireField item; wire_read(&services, &item);) {
            const Slice name = wire_find(item.bytes, SERVICE_NAME, WIRE_BYTES).bytes;
            suggestion_offer(&suggestion, name);
            if (!suggestion.best.len && slice_equal(slice_after_last(name, '.'), suggestion.typed))
                suggestion.best = name;
        }
    }
    return types->files.count ||
           error_set(error, arena, "the server has no service %.*s%s", SLICE_ARG(suggestion.typed),
                     suggestion_words(&suggestion, arena));
}

// Some servers send a file's imports with it, and some only when they are asked.
static bool ask_for_imports(Lookup *lookup) {
    const ProtoSet *types = &lookup->service->types;
    Buffer frames = {0};
    Table asked = {0};
    for (; lookup->requests < MAX_REQUESTS && lookup->imports_asked < types->imports.count;
         lookup->imports_asked++) {
        const Slice name = types->imports.items[lookup->imports_asked];
        if (!table_find(&types->files, name) && !table_find(&asked, name)) {
            table_add(&asked, name);
            add_question(&frames, ASK_FILE, name);
        }
    }
    table_free(&asked);
    if (!frames.len)
        return false;
    ask(lookup, &frames);
    return true;
}

static Failure failure_of_code(const Rpc *rpc, Arena *arena) {
    if (rpc->code == GRPC_UNIMPLEMENTED)
        return (Failure){FAILURE_TRANSFER,
                         .words = SLICE("the server does not offer it; give the step its types "
                                        "with proto: FILE.proto")};
    return (Failure){rpc->code == GRPC_UNAVAILABLE ? FAILURE_CONNECT : FAILURE_TRANSFER,
                     .words = arena_format(arena, "the server answered %s%s%.*s",
                                           grpc_code_name(rpc->code), rpc->message.len ? ": " : "",
                                           SLICE_ARG(rpc->message))};
}

static void publish(Lookup *lookup) {
    Transcript *transcript = lookup->call->transcript;
    const uint32_t files = lookup->service->types.files.count;
    Buffer note = {0};
    buffer_format(&note, "%s gave %u file%s in %u request%s, ", version_of(lookup), files,
                  files == 1 ? "" : "s", lookup->requests, lookup->requests == 1 ? "" : "s");
    clock_write_measured(&note, clock_now() - transcript->timing.started);
    transcript_add_note(transcript, SLICE("server reflection"), buffer_slice(&note));
    buffer_free(&note);
    rpc_reset(&lookup->rpc);
    lookup->service->state = SERVICE_KNOWN;
    find_method(lookup);
}

static void answered(Rpc *rpc) {
    Lookup *lookup = CONTAINER_OF(rpc, Lookup, rpc);
    Arena *arena = &lookup->call->transcript->arena;
    Error error;
    // A gateway may answer 404 to the version that it does not route.
    const bool is_unknown = rpc->failure.kind == FAILURE_NONE
                                ? rpc->code == GRPC_UNIMPLEMENTED
                                : rpc->call.transcript->outcome.code == 404;
    if (is_unknown && lookup->requests == 1) {
        lookup->is_alpha = true;
        ask_for_service(lookup);
    } else if (rpc->failure.kind != FAILURE_NONE) {
        give_up(lookup, rpc->failure);
    } else if (rpc->code != GRPC_OK) {
        give_up(lookup, failure_of_code(rpc, arena));
    } else if (!read_answers(lookup, arena, &error)) {
        give_up(lookup, (Failure){FAILURE_TRANSFER, .words = error.message});
    } else if (!ask_for_imports(lookup)) {
        if (proto_set_link(&lookup->service->types, arena, &error))
            publish(lookup);
        else
            give_up(lookup, (Failure){FAILURE_TRANSFER, .words = error.message});
    }
}

// A call that finds another asking looks again soon, and takes over if that one has failed.
static void take_turn(Timer *timer) {
    Lookup *lookup = CONTAINER_OF(timer, Lookup, retry);
    ServiceState state = SERVICE_UNKNOWN;
    if (atomic_compare_exchange_strong(&lookup->service->state, &state, SERVICE_ASKED))
        ask_for_service(lookup);
    else if (state == SERVICE_KNOWN)
        find_method(lookup);
    else if (clock_now() < lookup->call->deadline)
        timers_set(loop_timers(lookup->loop), timer, clock_now() + TURN_PAUSE);
    else
        fail(lookup, (Failure){FAILURE_DEADLINE, ACTIVITY_WAITING,
                               SLICE("deadline exceeded waiting for server reflection")});
}

void reflection_start(Lookup *lookup) {
    lookup->service = find_service(lookup->reflected,
                                   slice_take(lookup->call->transcript->target,
                                              base_url(lookup).len + service_name(lookup).len));
    lookup->rpc.ended = answered;
    lookup->retry.fire = take_turn;
    take_turn(&lookup->retry);
}

void reflection_cancel(Lookup *lookup) {
    if (timers_cancel(loop_timers(lookup->loop), &lookup->retry))
        fail(lookup, (Failure){FAILURE_CANCELLED, ACTIVITY_WAITING,
                               SLICE("cancelled waiting for server reflection")});
    else
        rpc_cancel(&lookup->rpc);
}
