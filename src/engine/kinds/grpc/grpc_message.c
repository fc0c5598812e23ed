#include "kinds/grpc/grpc_message.h"

#include "kinds/grpc/proto_decode.h"
#include "kinds/grpc/proto_encode.h"
#include "kinds/http/decompressor.h"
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

// Each format has a signature, but for gRPC's "deflate", which is zlib's format.
static Coding coding_of_message(Slice bytes) {
    if (slice_starts_with(bytes, SLICE("\x1f\x8b")))
        return CODING_GZIP;
    return slice_starts_with(bytes, SLICE("\x28\xb5\x2f\xfd")) ? CODING_ZSTD : CODING_DEFLATE;
}

bool grpc_message_expand(Frame *frame, size_t max_body, Buffer *plain, Arena *arena, Error *error) {
    if (!frame->is_compressed)
        return true;
    plain->ceiling = max_body;
    const char *fault = coding_decompress(coding_of_message(frame->message), frame->message, plain);
    if (plain->overflowed)
        error_set(error, arena, "a message expands past the limit of %zu MiB; raise maxBody",
                  max_body >> 20);
    else if (fault)
        error_set(error, arena,
                  "cannot decompress the server's message as gzip, deflate or zstd: %s", fault);
    frame->message = buffer_slice(plain);
    return !fault && !plain->overflowed;
}

bool grpc_message_decode(const ProtoMethod *method, Frame frame, size_t max_body, Buffer *json,
                         Arena *arena, Error *error) {
    Buffer plain = {0};
    json->ceiling = max_body < BUFFER_DEFAULT_CEILING / JSON_GROWTH ? max_body * JSON_GROWTH : 0;
    const bool is_decoded =
        grpc_message_expand(&frame, max_body, &plain, arena, error) &&
        (proto_decode(method->set, method->output, frame.message, json, arena, error) ||
         error_set(error, arena, "cannot decode the server's message: %.*s",
                   SLICE_ARG(error->message)));
    buffer_free(&plain);
    return is_decoded;
}
