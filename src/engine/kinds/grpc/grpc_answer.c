#include "kinds/grpc/grpc_answer.h"

#include "expr/absence.h"
#include "kinds/grpc/grpc_message.h"
#include "kinds/grpc/rpc.h"
#include "kinds/http/response_value.h"
#include "value/json.h"

enum { CODE, MESSAGE, BODY, HEADERS, TRAILERS };

static const FieldDef fields[] = {
    [CODE] = {"code", FIELD_IS_CODE | FIELD_IS_SMALL},
    [MESSAGE] = {"message", 0},
    [BODY] = {"body", FIELD_IS_CONTENT | FIELD_IS_JSON | FIELD_MAY_BE_BOOLEAN},
    [HEADERS] = {"headers", FIELD_IS_HEADERS},
    [TRAILERS] = {"trailers", 0},
};

typedef struct {
    const ProtoMethod *method;
    Slice frames;
} Undecoded;

void grpc_answer_defer(Transcript *transcript, const ProtoMethod *method, Slice frames) {
    const Undecoded undecoded = {method, frames};
    transcript->kind_data = ARENA_COPY_ARRAY(&transcript->arena, &undecoded, 1);
}

static size_t decode_cost(const Transcript *transcript) {
    const Undecoded *undecoded = transcript->kind_data;
    return undecoded ? undecoded->frames.len : 0;
}

static void decode(Transcript *transcript, size_t number __attribute__((unused))) {
    const Undecoded *undecoded = transcript->kind_data;
    transcript->kind_data = NULL;
    if (!undecoded || (!undecoded->frames.len && transcript->outcome.code != GRPC_OK))
        return;
    Arena *arena = &transcript->arena;
    Slice rest = undecoded->frames;
    Frame frame;
    Buffer json = {0};
    Error error = {0};
    if (!frame_read(&rest, &frame) || rest.len) {
        error_set(&error, arena, "the method returns one message, and the server sent %s",
                  frame.message.data ? "more"
                  : rest.len         ? "only part of one"
                                     : "none");
    } else if (grpc_message_decode(undecoded->method, frame, transcript->max_body, &json, arena,
                                   &error)) {
        Part *response = &transcript->parts[transcript_response(transcript) - transcript->parts];
        response->has_body = true;
        response->body = json.len > TRANSCRIPT_SMALL_BODY ? body_adopt(&json)
                                                          : body_copy(buffer_slice(&json), arena);
    }
    if (error.message.len)
        transcript->failure = (Failure){FAILURE_DECODE, .words = error.message};
    buffer_free(&json);
}

static Value body_value(const Answer *answer, Arena *arena) {
    if (!is_absent(answer->body))
        return answer->body;
    const Slice json = transcript_response(answer->transcript)->body.bytes;
    Value tree = value_of_kind(VALUE_NIL);
    Error error;
    return !json.len || json_parse(json, arena, &tree, &error)
               ? tree
               : absence_with_cause(ABSENT_ERROR, "the message is not whole, or has a key twice");
}

static Value field_value(const Answer *answer, size_t index, Arena *arena) {
    const Transcript *transcript = answer->transcript;
    if (!transcript->outcome.protocol.len)
        return absence_with_cause(ABSENT_ERROR,
                                  "the stream has only been opened; read its messages "
                                  "with receive, and its end with grpcEnd");
    const Part *last = &transcript->parts[transcript->part_count - 1];
    const Slice message = fields_find(transcript->notes, RPC_MESSAGE);
    switch (index) {
    case CODE:
        return value_string(slice_of(grpc_code_name(transcript->outcome.code)));
    case MESSAGE:
        return value_string(message.data ? message : SLICE(""));
    case BODY:
        return body_value(answer, arena);
    case HEADERS:
        return response_value_of_headers(transcript_response(transcript)->fields, arena);
    default:
        return response_value_of_headers(
            slice_equal(last->label, RPC_TRAILERS) ? last->fields : (Fields){0}, arena);
    }
}

AnswerType grpc_answers = {
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .field = field_value,
    .decode_cost = decode_cost,
    .decompress = decode,
    .success = {1, "== \"OK\"", "a step that never reads code fails unless it is OK"},
    .conflict = GRPC_ALREADY_EXISTS,
    .retried_from = GRPC_INTERNAL,
    .retried_end = GRPC_UNAVAILABLE + 1,
};
