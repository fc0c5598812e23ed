// The channel of a grpc step with `open`: a call with a stream in either direction, or in both.
#pragma once

#include "kinds/grpc/descriptor.h"
#include "plan/step_kind.h"

typedef struct GrpcStream GrpcStream;

// `opened` is called once the request is under way, or has failed, and the call's transcript says
// which. The stream is then the task's, or freed.
GrpcStream *grpc_stream_new(const ProtoMethod *method, Loop *loop, void (*opened)(void *context),
                            void *context);
// Takes over the first frames, of which there may be none.
void grpc_stream_open(GrpcStream *stream, void *http, const Call *call, Buffer *frames);
// Before `opened` has been called.
void grpc_stream_cancel(GrpcStream *stream);
