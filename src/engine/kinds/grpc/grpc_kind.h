// The grpc step, which calls a method or opens its stream, and grpcEnd, which ends a stream.
#pragma once

#include "plan/step_kind.h"

extern const StepKind grpc_kind, grpc_end_kind;
