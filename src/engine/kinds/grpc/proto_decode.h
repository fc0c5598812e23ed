// From a protobuf message to JSON, by protobuf's mapping. A field that has no presence is there
// with its default value, and a 64-bit integer is a number.
#pragma once

#include "kinds/grpc/descriptor.h"

// Appends the JSON, up to the buffer's ceiling. The error is in the arena, and quotes no value.
bool proto_decode(const ProtoSet *set, const ProtoType *type, Slice message, Buffer *out,
                  Arena *arena, Error *error);
