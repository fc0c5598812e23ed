// A method's messages, between the JSON that plans and outputs have and the frames on the wire.
#pragma once

#include "kinds/grpc/descriptor.h"

// Appends the frame of a request. Empty text stands for an empty message.
bool grpc_message_encode(const ProtoMethod *method, Slice json, Buffer *frames, Arena *arena,
                         Error *error);
// Undoes the compression of a frame that has one. Its message then lies in `plain`.
bool grpc_message_expand(Frame *frame, size_t max_body, Buffer *plain, Arena *arena, Error *error);
// Writes a response as JSON, which may be a few times `max_body`.
bool grpc_message_decode(const ProtoMethod *method, Frame frame, size_t max_body, Buffer *json,
                         Arena *arena, Error *error);
