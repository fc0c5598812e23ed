// One gRPC call on the wire, in bytes: a POST over HTTP/2, whose trailers give its status.
#pragma once

#include "base/vector.h"
#include "kinds/http/http.h"

typedef enum {
    GRPC_OK = 0,
    GRPC_NOT_FOUND = 5,
    GRPC_ALREADY_EXISTS = 6,
    GRPC_UNIMPLEMENTED = 12,
    GRPC_INTERNAL = 13,
    GRPC_UNAVAILABLE = 14,
} GrpcCode;

// Such as "NOT_FOUND". As in gRPC's libraries, a code that it does not define is "UNKNOWN".
const char *grpc_code_name(int code);

// Zeroed but for `ended` and the duplex's `sending`, `body` and `read`, it is ready.
typedef struct Rpc {
    void (*ended)(struct Rpc *rpc); // perhaps within rpc_start
    Duplex duplex;
    Call call; // its transcript has the HTTP exchange
    void *http;
    VECTOR(Field) trailers;
    // Once it has ended. The rest have a meaning only where there is no failure.
    Failure failure;
    int code;
    Slice message;
    Slice frames; // those that came, unless the duplex took them
} Rpc;

// Sends the frames, with the headers and the limit of `model`, which it keeps. `url` is copied.
void rpc_start(Rpc *rpc, void *http, Transcript *model, Slice url, Body frames, Nanos deadline);
// Ends one that is running, with FAILURE_CANCELLED.
void rpc_cancel(Rpc *rpc);
// For one that is not running. It can then start again.
void rpc_reset(Rpc *rpc);

static inline bool rpc_is_running(const Rpc *rpc) {
    return rpc->call.running != NULL;
}

// The name of the note with the status's message, and the label of the part with the trailers.
#define RPC_MESSAGE SLICE("message")
#define RPC_TRAILERS SLICE("trailers")

// Gives a step's transcript the failure, or the status, with a part for the headers and, if there
// are any, one for the trailers.
void rpc_describe(const Rpc *rpc, Transcript *into);
