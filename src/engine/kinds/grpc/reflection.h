// Types from server reflection, v1 or v1alpha. A run asks an origin once for each service, on
// whichever worker first needs it.
#pragma once

#include "kinds/grpc/descriptor.h"
#include "kinds/grpc/rpc.h"

// What a run has been told so far.
typedef struct Reflected Reflected;

// Any address stands for the run. Its types last until each who has joined has left.
Reflected *reflection_join(const void *run);
void reflection_leave(Reflected *reflected);

// One call's search for its method.
typedef struct Lookup {
    // With NULL, the call's transcript has its failure. It may be called within reflection_start.
    void (*found)(struct Lookup *lookup, const ProtoMethod *method);
    Reflected *reflected;
    void *http;
    Loop *loop;
    const Call *call; // whose target ends with the method's name
    Slice method;
    // The rest starts zeroed.
    struct Service *service;
    Timer retry; // while another call is asking
    Rpc rpc;
    bool is_alpha;
    unsigned requests;
    size_t imports_asked;
} Lookup;

void reflection_start(Lookup *lookup);
// Ends it with FAILURE_CANCELLED.
void reflection_cancel(Lookup *lookup);
