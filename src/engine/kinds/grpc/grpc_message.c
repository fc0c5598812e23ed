#include "kinds/grpc/grpc_message.h"

#include "kinds/grpc/proto_decode.h"
#include "kinds/grpc/proto_encode.h"
#include "value/json.h"

// Names and default values make JSON larger than its message, and with no bound of their own.
enum { JSON_GROWTH = 8, SCRATCH_WORDS = 256 };

bool grpc_message_encode(const ProtoMethod *method, Slice json, Buffer *frames, Arena *arena,
                         Error *error) {
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    const size_t before = frames->len, start = frame_begin(frames);
    Value value;
    const bool is_encoded =
        !json.len || (json_parse(json, &scratch, &value, error) &&
                      proto_encode(method->set, method->input, value, frames, &scratch, error));
    if (is_encoded) {
        frame_end(frames, start);
    } else {
        frames->len = before;
        error_set(error, arena, "cannot encode the message: %.*s", SLICE_ARG(error->message));
    }
    arena_free(&scratch);
    return is_encoded;
}

bool grpc_message_decode(const ProtoMethod *method, Frame frame, size_t max_body, Buffer *json,
                         Arena *arena, Error *error) {
    if (frame.is_compressed)
        return error_set(error, arena,
                         "the server compressed a message, which vero never asks for");
    json->ceiling = max_body < BUFFER_DEFAULT_CEILING / JSON_GROWTH ? max_body * JSON_GROWTH : 0;
    return proto_decode(method->set, method->output, frame.message, json, arena, error) ||
           error_set(error, arena, "cannot decode the server's message: %.*s",
                     SLICE_ARG(error->message));
}
