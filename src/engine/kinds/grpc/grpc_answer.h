// The end of a gRPC call as expressions see it.
#pragma once

#include "kinds/grpc/descriptor.h"
#include "record/answer.h"

extern AnswerType grpc_answers;

// Keeps the frames of a call that has one response, until its transcript is decoded. They must last
// as long as the transcript.
void grpc_answer_defer(Transcript *transcript, const ProtoMethod *method, Slice frames);
