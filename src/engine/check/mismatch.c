#include "check/mismatch.h"

#include "exchange/decode.h"
#include "exchange/response_value.h"
#include "expr/match.h"
#include "value/json.h"

enum { STATUS_NO_CONTENT = 204, STATUS_NOT_MODIFIED = 304, STATUS_FIRST_FINAL = 200 };

typedef struct {
    const Exchange *exchange;
    Trace trace;
    Outcome outcome;
} Inspection;

static void end_fault(Inspection *inspection) {
    trace_end_line(&inspection->trace, NULL);
}

static void reject_status(Inspection *inspection, const OperationOutline *operation) {
    Trace *trace = &inspection->trace;
    trace_words(trace, "status = ");
    trace_value(trace, value_integer(trace->scratch, inspection->exchange->response.status), NULL);
    trace_words(trace, ": is not declared; the contract has");
    for (uint32_t i = 0; i < operation->response_count; i++)
        trace_words(trace, "%s %.*s", i ? "," : "", SLICE_ARG(operation->responses[i]));
    end_fault(inspection);
}

static void check_headers(Inspection *inspection, const Expectation *expectation) {
    for (uint32_t i = 0; i < expectation->header_count; i++) {
        Slice name = expectation->required_headers[i];
        if (fields_find(inspection->exchange->response.headers, name).data)
            continue;
        trace_words(&inspection->trace, "headers: lacks \"%.*s\" (required)", SLICE_ARG(name));
        end_fault(inspection);
    }
}

static void reject_type(Inspection *inspection, const Expectation *expectation, Slice type) {
    Trace *trace = &inspection->trace;
    if (type.data) {
        trace_words(trace, "headers[\"content-type\"] = ");
        trace_value(trace, value_string(type), NULL);
        trace_words(trace, ": is not declared; the contract has");
    } else {
        trace_words(trace, "headers: lacks \"Content-Type\"; the contract has");
    }
    for (uint32_t i = 0; i < expectation->media_count; i++)
        trace_words(trace, "%s %.*s", i ? "," : "", SLICE_ARG(expectation->media[i].range));
    end_fault(inspection);
}

static void check_value(Inspection *inspection, const Schema *schema, Value body) {
    Trace *trace = &inspection->trace;
    Violations violations;
    SchemaResult result = schema_validate(schema, body, trace->scratch, &violations);
    if (result == SCHEMA_VALID)
        return;
    if (result == SCHEMA_GAVE_UP)
        inspection->outcome = OUTCOME_ERRORED;
    bool is_hop = inspection->exchange->role == ROLE_REDIRECT;
    match_trace_violations(trace, &(Node){.text = SLICE("body")},
                           place_of_name(is_hop ? NAME_TEXT : NAME_BODY, trace->scratch),
                           &violations);
}

static void check_json(Inspection *inspection, const Schema *schema, Value body) {
    Slice bytes = inspection->exchange->response.body.bytes;
    Error error;
    if (!bytes.len) {
        trace_words(&inspection->trace, "body: is empty, and the contract has a schema for it");
        end_fault(inspection);
    } else if (body.kind == VALUE_ABSENT &&
               !json_parse(bytes, inspection->trace.scratch, &body, &error)) {
        trace_words(&inspection->trace, "body: is not valid JSON: %.*s", SLICE_ARG(error.message));
        end_fault(inspection);
    } else {
        check_value(inspection, schema, body);
    }
}

static bool may_have_content(const Exchange *exchange) {
    int status = exchange->response.status;
    return status >= STATUS_FIRST_FINAL && status != STATUS_NO_CONTENT &&
           status != STATUS_NOT_MODIFIED && !slice_is(exchange->request.method, "HEAD");
}

static void check_content(Inspection *inspection, const Expectation *expectation, Value body) {
    const Exchange *exchange = inspection->exchange;
    if (!expectation->media_count || !may_have_content(exchange))
        return;
    Slice type = fields_find(exchange->response.headers, SLICE("Content-Type"));
    const Media *media = type.data ? expectation_find_media(expectation, type) : NULL;
    if (!media)
        reject_type(inspection, expectation, type);
    if (!media || !media->schema || exchange->failure.kind != FAILURE_NONE)
        return;
    if (decode_is_json(exchange->response.headers))
        check_json(inspection, media->schema, body);
    else if (slice_equal_caseless(slice_split(&type, '/'), SLICE("text")) &&
             !exchange->response.truncated && expectation_describes_text(media))
        check_value(inspection, media->schema,
                    response_value_field(&(Answer){.exchange = exchange}, NAME_TEXT,
                                         inspection->trace.scratch));
}

static void check_declared(Inspection *inspection, Clause clause, Value body) {
    Error error;
    const Expectation *expectation =
        contract_acquire(clause.contract, clause.operation, clause.response, &error);
    if (!expectation) {
        inspection->outcome = OUTCOME_ERRORED;
        trace_words(&inspection->trace, "%.*s:%u: %.*s", SLICE_ARG(error.file), error.line,
                    SLICE_ARG(error.message));
        end_fault(inspection);
        return;
    }
    check_headers(inspection, expectation);
    check_content(inspection, expectation, body);
    contract_release(clause.contract);
}

Mismatch *mismatch_find(Clause clause, const Exchange *exchange, Value body, Arena *scratch) {
    Arena arena = {0};
    Inspection inspection = {exchange, {.keep = &arena, .scratch = scratch}, OUTCOME_FAILED};
    const OperationOutline *operation =
        &contract_outline(clause.contract)->operations[clause.operation];
    if (clause.response != CONTRACT_NONE)
        check_declared(&inspection, clause, body);
    else if (operation->response_count)
        reject_status(&inspection, operation);
    size_t count = inspection.trace.lines.count;
    if (count == 0)
        return NULL;
    Mismatch *mismatch = ARENA_NEW(&arena, Mismatch);
    mismatch->explanation = (Explanation){
        inspection.outcome, ARENA_COPY_ARRAY(&arena, inspection.trace.lines.items, count), count};
    mismatch->arena = arena;
    trace_free(&inspection.trace);
    return mismatch;
}

// With room for one more.
static ExplanationLine *open_lines(Mismatch *mismatch) {
    Explanation *explanation = &mismatch->explanation;
    ExplanationLine *lines =
        ARENA_ARRAY(&mismatch->arena, ExplanationLine, explanation->line_count + 1);
    memcpy(lines, explanation->lines, explanation->line_count * sizeof *lines);
    explanation->lines = lines;
    return lines;
}

static void put_first(ExplanationLine *line, Slice words, Arena *arena) {
    Piece *pieces = ARENA_ARRAY(arena, Piece, line->piece_count + 1);
    pieces[0] = (Piece){.kind = PIECE_WORDS, .text = words};
    for (uint32_t i = 0; i < line->piece_count; i++)
        pieces[i + 1] = line->pieces[i];
    line->pieces = pieces;
    line->piece_count++;
}

void mismatch_place_in_repeat(Mismatch *mismatch, uint32_t element) {
    ExplanationLine *lines = open_lines(mismatch);
    Slice words = arena_format(&mismatch->arena, "responses[%u]: ", element);
    for (size_t i = 0; i < mismatch->explanation.line_count; i++) {
        put_first(&lines[i], words, &mismatch->arena);
        lines[i].response = (int32_t)element;
    }
}

void mismatch_count_others(Mismatch *mismatch, uint32_t others) {
    ExplanationLine *line = &open_lines(mismatch)[mismatch->explanation.line_count++];
    line->response = -1;
    put_first(line,
              arena_format(&mismatch->arena, "… and %u more %s", others,
                           others == 1 ? "response" : "responses"),
              &mismatch->arena);
}

void mismatch_free(Mismatch *mismatch) {
    if (mismatch)
        arena_free(&mismatch->arena);
}
