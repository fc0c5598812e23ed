// From a value to a protobuf message, by protobuf's JSON mapping. Nothing is dropped or rounded to
// make it fit: an unknown field, or a value that its field cannot hold, is an error.
#pragma once

#include "kinds/grpc/descriptor.h"
#include "value/value.h"

// In a draft, this JSON stands for a value that is not known yet.
#define PROTO_GAP_JSON "\"\\u0000\""

// A key, or where that has NULL `data` an index.
typedef struct ProtoPlace {
    Slice key;
    size_t index;
    const struct ProtoPlace *inner;
} ProtoPlace;

// Errors are in the arena, and start with the place, as in "json.items[2].id: ".
bool proto_encode(const ProtoSet *set, const ProtoType *type, Value value, Buffer *out,
                  Arena *arena, Error *error);
// Checks all but the gaps. The error does not name the place, which is NULL for the whole.
bool proto_check_draft(const ProtoSet *set, const ProtoType *type, Value draft, Arena *arena,
                       const ProtoPlace **place, Error *error);
