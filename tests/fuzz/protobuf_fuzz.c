// The input is a frame with a descriptor set, and then a message. What decodes is JSON.
#include "fuzz.h"

#include "kinds/grpc/proto_decode.h"
#include "kinds/grpc/proto_encode.h"
#include "value/json.h"

enum { MAX_TYPES = 64, MAX_JSON = 1 << 20 };

static void try_type(const ProtoSet *set, const ProtoType *type, Slice message, Arena *arena) {
    Buffer json = {.ceiling = MAX_JSON}, encoded = {0};
    Error error = {0};
    Value value;
    if (!proto_decode(set, type, message, &json, arena, &error)) {
        fuzz_require_message(error.message);
    } else if (!json_parse(buffer_slice(&json), arena, &value, &error)) {
        // Only a descriptor that protoc would refuse gives two fields one name.
        FUZZ_REQUIRE(slice_starts_with(error.message, SLICE("duplicate key")));
    } else if (proto_encode(set, type, value, &encoded, arena, &error)) {
        Slice rest = buffer_slice(&encoded);
        for (WireField field; wire_read(&rest, &field);)
            fuzz_read(field.bytes);
        buffer_clear(&json);
        if (!proto_decode(set, type, buffer_slice(&encoded), &json, arena, &error))
            fuzz_require_message(error.message);
    }
    buffer_free(&json);
    buffer_free(&encoded);
}

void fuzz_one(Slice input, Arena *arena) {
    Frame frame;
    ProtoSet set = {0};
    Error error = {0};
    if (frame_read(&input, &frame) && proto_set_add_files(&set, frame.message) &&
        proto_set_link(&set, arena, &error)) {
        for (size_t i = 0; i < set.types.count && i < MAX_TYPES; i++)
            if (set.types.items[i]->field_count)
                try_type(&set, set.types.items[i], input, arena);
    }
    proto_set_free(&set);
}
