#include "check/contract.h"

#include "check/check.h"
#include "expr/operators.h"
#include "kinds/http/decode.h"
#include "kinds/http/http_kind.h"
#include "kinds/http/open_stream.h"
#include "kinds/http/url.h"
#include "kinds/websocket/websocket_kind.h"
#include "openapi/deviations.h"
#include "openapi/expectation.h"
#include "value/json.h"
#include "value/path_pattern.h"

enum { STATUS_NO_CONTENT = 204, STATUS_NOT_MODIFIED = 304, STATUS_FIRST_FINAL = 200 };

// The part of a contract that a response answers to.
typedef struct {
    Contract *contract;
    uint32_t operation, response; // as contract_find_… give them
} Clause;

// Where a response departs from what its operation declares.
typedef struct {
    Arena arena; // holds the mismatch itself too
    Explanation explanation;
} Mismatch;

// The names of the deviations that were accepted, each once.
typedef struct {
    Arena arena;
    VECTOR(Slice) names;
    Table seen;
} Accepted;

static void accepted_add(Accepted **accepted, Slice name) {
    if (!*accepted)
        *accepted = MEMORY_ARRAY(Accepted, 1);
    if (table_find(&(*accepted)->seen, name))
        return;
    name = arena_copy(&(*accepted)->arena, name);
    table_add(&(*accepted)->seen, name);
    VECTOR_PUSH(&(*accepted)->names, name);
}

// Accepts NULL.
static void accepted_free(Accepted *accepted) {
    if (!accepted)
        return;
    table_free(&accepted->seen);
    VECTOR_FREE(&accepted->names);
    arena_free(&accepted->arena);
    free(accepted);
}

// The responses with one status from one operation, or those from one URL that matched none.
struct Visit {
    Clause clause;
    int status;
    uint32_t count, faults;
    Mismatch *first_fault;
    Accepted *accepted; // or NULL
    Buffer unmatched;   // the method and the URL without its query
};

typedef struct {
    Excuse excuse;
    Visit *visit;
    const Answer *answer;
    Trace trace;
    Outcome outcome;
    Slice label; // of the value that a schema is checking
} Inspection;

static const OperationOutline *operation_of(const Visit *visit) {
    return &contract_outline(visit->clause.contract)->operations[visit->clause.operation];
}

// Whether the plan accepts that deviation, which is then noted.
static bool accepts(Inspection *inspection, Slice path, const char *keyword) {
    Visit *visit = inspection->visit;
    Arena arena = {0};
    Slice name = deviation_name(operation_of(visit)->name, visit->status, path, keyword, &arena);
    bool is_accepted = contract_accepts(visit->clause.contract, name);
    if (is_accepted)
        accepted_add(&visit->accepted, name);
    arena_free(&arena);
    return is_accepted;
}

static bool covers(Excuse *excuse, const Path *path, const char *keyword) {
    Inspection *inspection = CONTAINER_OF(excuse, Inspection, excuse);
    Buffer pattern = {0}, text = {0};
    path_pattern_write(&pattern, path);
    buffer_append(&text, inspection->label);
    buffer_append(&text, slice_skip(buffer_slice(&pattern), strlen("body")));
    bool is_accepted = accepts(inspection, buffer_slice(&text), keyword);
    buffer_free(&pattern);
    buffer_free(&text);
    return is_accepted;
}

static Slice header_label(Slice name, Arena *arena) {
    return arena_format(arena, "headers[\"%.*s\"]", SLICE_ARG(name));
}

static void end_fault(Inspection *inspection) {
    trace_end_line(&inspection->trace, NULL);
}

static void reject_status(Inspection *inspection, const OperationOutline *operation) {
    Trace *trace = &inspection->trace;
    trace_words(trace, "status = ");
    trace_value(trace, value_integer(trace->scratch, inspection->answer->transcript->outcome.code),
                NULL);
    trace_words(trace, ": is not declared; the contract has");
    for (uint32_t i = 0; i < operation->response_count; i++)
        trace_words(trace, "%s %.*s", i ? "," : "", SLICE_ARG(operation->responses[i]));
    end_fault(inspection);
}

static void check_value(Inspection *inspection, const Schema *schema, Value value, Slice label,
                        const Place *place) {
    Trace *trace = &inspection->trace;
    Violations violations;
    inspection->label = label;
    bool has_known = contract_outline(inspection->visit->clause.contract)->known.location.len;
    SchemaResult result = schema_validate_except(
        schema, value, has_known ? &inspection->excuse : NULL, trace->scratch, &violations);
    if (result == SCHEMA_GAVE_UP)
        inspection->outcome = OUTCOME_ERRORED;
    if (result != SCHEMA_VALID)
        match_trace_violations(trace, &(Node){.text = label}, place, &violations);
}

static void check_header_value(Inspection *inspection, const DeclaredHeader *header, Value value) {
    Arena *scratch = inspection->trace.scratch;
    if (schema_validate(header->schema, value, scratch, NULL) != SCHEMA_VALID)
        check_value(inspection, header->schema, value, header_label(header->name, scratch),
                    &(Place){.key = header->name, .response = -1});
}

static void check_header(Inspection *inspection, const DeclaredHeader *header) {
    Arena *scratch = inspection->trace.scratch;
    const Value lines = answer_header_values(inspection->answer, header->name, scratch);
    if (!header_value_is_collection(header)) {
        for (uint32_t i = 0; i < lines.len; i++)
            check_header_value(inspection, header,
                               header_value_read(header, value_text(lines.items[i]), scratch));
    } else if (slice_is_caseless(header->name, "Set-Cookie")) {
        // Its commas separate nothing.
        check_header_value(inspection, header, lines);
    } else {
        Fields merged =
            fields_merged(transcript_response(inspection->answer->transcript)->fields, scratch);
        check_header_value(inspection, header,
                           header_value_read(header, fields_find(merged, header->name), scratch));
    }
}

static void check_headers(Inspection *inspection, const Expectation *expectation) {
    for (uint32_t i = 0; i < expectation->header_count; i++) {
        const DeclaredHeader *header = &expectation->headers[i];
        if (fields_find(transcript_response(inspection->answer->transcript)->fields, header->name)
                .data) {
            if (header->schema)
                check_header(inspection, header);
        } else if (header->is_required &&
                   !accepts(inspection, header_label(header->name, inspection->trace.scratch),
                            "required")) {
            trace_words(&inspection->trace, "headers: lacks \"%.*s\" (required)",
                        SLICE_ARG(header->name));
            end_fault(inspection);
        }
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

static void check_body(Inspection *inspection, const Schema *schema, Value body) {
    const Transcript *transcript = inspection->answer->transcript;
    bool is_tree = transcript->role != ROLE_REDIRECT &&
                   fields_declare_json(transcript_response(transcript)->fields);
    check_value(
        inspection, schema, body, SLICE("body"),
        place_of_name(name_find(slice_of(is_tree ? "body" : "text")), inspection->trace.scratch));
}

static void check_json(Inspection *inspection, const Schema *schema) {
    const Part *response = transcript_response(inspection->answer->transcript);
    Trace *trace = &inspection->trace;
    Value body = inspection->answer->body;
    Error error;
    if (decode_is_partial(inspection->answer->transcript))
        return;
    if (body.kind == VALUE_ABSENT && response->body.bytes.len) {
        Slice text;
        charset_decode(response->body.bytes, charset_of(response->fields), trace->scratch, &text);
        if (!json_parse(text, trace->scratch, &body, &error))
            body = (Value){0};
    }
    if (response->body.bytes.len && body.kind != VALUE_ABSENT) {
        check_body(inspection, schema, body);
        return;
    }
    if (accepts(inspection, SLICE("body"), response->body.bytes.len ? "json" : "empty"))
        return;
    if (!response->body.bytes.len) {
        trace_words(trace, "body: is empty, and the contract has a schema for it");
    } else if (fields_declare_json(response->fields)) {
        trace_words(trace, "body: is not valid JSON: %.*s", SLICE_ARG(error.message));
    } else {
        trace_words(trace,
                    "body: is not JSON, which its schema describes; if that is right, declare its "
                    "Content-Type under \"content\" with a schema for a string, or with none");
    }
    end_fault(inspection);
}

typedef enum { READ_AS_JSON, READ_AS_TEXT, READ_NOT } Reading;

static bool describes_data(const Schema *schema) {
    return schema_describes(schema, VALUE_OBJECT) || schema_describes(schema, VALUE_LIST) ||
           schema_describes(schema, VALUE_NUMBER) || schema_describes(schema, VALUE_BOOLEAN);
}

// A format with a structure of its own, such as XML, is let pass only where the contract names it.
static Reading choose_reading(const Media *media, const Part *response, Slice type) {
    if (fields_declare_json(response->fields))
        return READ_AS_JSON;
    if (schema_describes(media->schema, VALUE_STRING))
        return media_range_rank(SLICE("text/*"), type) ? READ_AS_TEXT : READ_NOT;
    bool is_unstructured = media_range_rank(SLICE("text/plain"), type) ||
                           media_range_rank(SLICE("text/html"), type) ||
                           media_range_rank(SLICE("text/json"), type);
    bool is_unnamed =
        slice_contains(media->range, SLICE("/*")) && !slice_contains(media->range, SLICE("+"));
    return (is_unstructured || is_unnamed) && describes_data(media->schema) ? READ_AS_JSON
                                                                            : READ_NOT;
}

static bool may_have_content(const Transcript *transcript) {
    int status = transcript->outcome.code;
    return status >= STATUS_FIRST_FINAL && status != STATUS_NO_CONTENT &&
           status != STATUS_NOT_MODIFIED && !slice_is(transcript->verb, "HEAD");
}

static void check_content(Inspection *inspection, const Expectation *expectation) {
    const Transcript *transcript = inspection->answer->transcript;
    if (!expectation->media_count || !may_have_content(transcript))
        return;
    Slice type = fields_find(transcript_response(transcript)->fields, SLICE("Content-Type"));
    const Media *media = type.data ? expectation_find_media(expectation, type) : NULL;
    // Another type, such as an error page's, is another deviation.
    if (!media &&
        !accepts(inspection, SLICE("headers[\"content-type\"]"),
                 type.len ? arena_copy(inspection->trace.scratch,
                                       slice_trim(slice_take(type, slice_find(type, SLICE(";")))))
                                .data
                          : "required"))
        reject_type(inspection, expectation, type);
    if (!media || !media->schema || transcript->failure.kind != FAILURE_NONE ||
        fields_find(transcript->notes, NOTE_STREAM).data)
        return;
    Reading reading = choose_reading(media, transcript_response(transcript), type);
    if (reading != READ_NOT && answer_refuses_body(inspection->answer)) {
        inspection->outcome = OUTCOME_ERRORED;
        trace_words(&inspection->trace,
                    "body: was cut at the %zu MiB cap, so its schema cannot be "
                    "checked; to accept that, assert truncated",
                    transcript_response(transcript)->body.size >> 20);
        end_fault(inspection);
    } else if (reading == READ_AS_JSON) {
        check_json(inspection, media->schema);
    } else if (reading == READ_AS_TEXT && !transcript_response(transcript)->truncated) {
        check_body(
            inspection, media->schema,
            answer_field(inspection->answer, name_find(SLICE("text")), inspection->trace.scratch));
    }
}

static void check_declared(Inspection *inspection, Clause clause) {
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
    check_content(inspection, expectation);
    contract_release(clause.contract);
}

// NULL if there is none.
static Mismatch *mismatch_find(Visit *visit, const Answer *answer, Arena *scratch) {
    Arena arena = {0};
    Inspection inspection = {
        {covers}, visit, answer, {.keep = &arena, .scratch = scratch}, .outcome = OUTCOME_FAILED};
    const Clause clause = visit->clause;
    const OperationOutline *operation = operation_of(visit);
    if (clause.response != CONTRACT_NONE)
        check_declared(&inspection, clause);
    else if (operation->response_count && !accepts(&inspection, SLICE("status"), "responses"))
        reject_status(&inspection, operation);
    if (inspection.trace.lines.count == 0)
        return NULL;
    Mismatch *mismatch = ARENA_NEW(&arena, Mismatch);
    mismatch->explanation = trace_finish(&inspection.trace, inspection.outcome);
    mismatch->arena = arena;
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

// Makes its lines say that they are about that element of `responses`.
static void mismatch_place_in_repeat(Mismatch *mismatch, uint32_t element) {
    ExplanationLine *lines = open_lines(mismatch);
    Slice words = arena_format(&mismatch->arena, "responses[%u]: ", element);
    for (size_t i = 0; i < mismatch->explanation.line_count; i++) {
        put_first(&lines[i], words, &mismatch->arena);
        lines[i].response = (int32_t)element;
    }
}

// Adds a line that counts the others like it.
static void mismatch_count_others(Mismatch *mismatch, uint32_t others) {
    ExplanationLine *line = &open_lines(mismatch)[mismatch->explanation.line_count++];
    line->response = -1;
    put_first(line,
              arena_format(&mismatch->arena, "… and %u more %s", others,
                           others == 1 ? "response" : "responses"),
              &mismatch->arena);
}

// Accepts NULL.
static void mismatch_free(Mismatch *mismatch) {
    if (mismatch)
        arena_free(&mismatch->arena);
}

// Past this many visits in a step, further URLs that match nothing are only counted.
enum { MAX_NAMED_UNMATCHED = 100 };

const PlanContract *contract_of_step(const Plan *plan, uint32_t task, const Step *step) {
    return step->details->skips_contract ||
                   (step->kind != &http_kind && step->kind != &websocket_kind)
               ? NULL
               : plan->files[plan->tasks[task].file].contract;
}

// Servers tend to serve a path with and without its final slash. One that redirects from the one to
// the other has not answered for the operation yet.
static uint32_t find_operation(const Contract *contract, const Transcript *transcript,
                               Arena *scratch) {
    Url url = {0};
    url_split(transcript->target, &url);
    uint32_t operation = contract_find_operation(contract, transcript->verb, url.path, scratch);
    if (operation != CONTRACT_NONE)
        return operation;
    Slice other = slice_ends_with(url.path, SLICE("/"))
                      ? slice_take(url.path, url.path.len - 1)
                      : arena_format(scratch, "%.*s/", SLICE_ARG(url.path));
    operation = contract_find_operation(contract, transcript->verb, other, scratch);
    if (operation == CONTRACT_NONE)
        return contract_find_spanning(contract, transcript->verb, url.path, scratch);
    return transcript->role == ROLE_REDIRECT ? CONTRACT_NONE : operation;
}

static Visit examine(Contract *contract, const Answer *answer, Arena *scratch) {
    const Transcript *transcript = answer->transcript;
    uint32_t operation = find_operation(contract, transcript, scratch);
    Visit visit = {.clause = {contract, operation, CONTRACT_NONE}, .count = 1};
    if (operation == CONTRACT_NONE) {
        buffer_append(&visit.unmatched, transcript->verb);
        buffer_append_byte(&visit.unmatched, ' ');
        buffer_append(&visit.unmatched,
                      slice_take(transcript->target, slice_find(transcript->target, SLICE("?"))));
        return visit;
    }
    visit.status = transcript->outcome.code;
    visit.clause.response = contract_find_response(contract, operation, visit.status);
    visit.first_fault = mismatch_find(&visit, answer, scratch);
    visit.faults = visit.first_fault != NULL;
    return visit;
}

Visits visits_of_call(const PlanContract *contract, const Answer *answer, Arena *scratch) {
    Visits visits = {.calls = 1};
    for (size_t i = 0; i <= answer->hop_count; i++) {
        bool is_hop = i < answer->hop_count;
        const Transcript *transcript = is_hop ? answer->hops[i] : answer->transcript;
        if (!transcript->outcome.came)
            continue;
        Visit visit = examine(contract->contract,
                              is_hop ? &(Answer){answer->type, .transcript = transcript,
                                                 .accepts_cut = answer->accepts_cut}
                                     : answer,
                              scratch);
        visits.has_fault |= visit.faults > 0;
        VECTOR_PUSH(&visits.list, visit);
    }
    return visits;
}

static Visit *find_alike(const Visits *visits, const Visit *visit) {
    for (size_t i = 0; i < visits->list.count; i++) {
        Visit *known = &visits->list.items[i];
        if (known->clause.operation == visit->clause.operation && known->status == visit->status &&
            slice_equal(buffer_slice(&known->unmatched), buffer_slice(&visit->unmatched)))
            return known;
    }
    return NULL;
}

static void add_visit(Visits *visits, Visit *visit) {
    Visit *known = find_alike(visits, visit);
    if (!known && visit->unmatched.len && visits->list.count >= MAX_NAMED_UNMATCHED) {
        buffer_free(&visit->unmatched);
        known = find_alike(visits, visit);
    }
    if (!known) {
        VECTOR_PUSH(&visits->list, *visit);
        return;
    }
    known->count += visit->count;
    known->faults += visit->faults;
    for (size_t i = 0; visit->accepted && i < visit->accepted->names.count; i++)
        accepted_add(&known->accepted, visit->accepted->names.items[i]);
    accepted_free(visit->accepted);
    if (known->first_fault)
        mismatch_free(visit->first_fault);
    else
        known->first_fault = visit->first_fault;
    buffer_free(&visit->unmatched);
}

void visits_add(Visits *visits, Visits *call, StepMode mode) {
    for (size_t i = 0; i < call->list.count; i++) {
        Visit *visit = &call->list.items[i];
        if (visit->first_fault && step_mode_repeats(mode))
            mismatch_place_in_repeat(visit->first_fault, visits->calls);
        add_visit(visits, visit);
    }
    visits->calls += call->calls;
    visits->has_fault |= call->has_fault;
    call->calls = 0;
    VECTOR_FREE(&call->list);
}

static ContractVisit summary_of(const Visit *visit, const PlanContract *contract, Arena *arena) {
    ContractVisit summary = {.contract = contract->number, .count = visit->count};
    summary.is_matched = visit->clause.operation != CONTRACT_NONE;
    summary.name = arena_copy(arena, summary.is_matched ? operation_of(visit)->name
                                                        : buffer_slice(&visit->unmatched));
    if (visit->clause.response != CONTRACT_NONE)
        summary.response =
            arena_copy(arena, operation_of(visit)->responses[visit->clause.response]);
    if (!visit->accepted)
        return summary;
    summary.deviation_count = (uint32_t)visit->accepted->names.count;
    Slice *names = ARENA_ARRAY(arena, Slice, summary.deviation_count);
    for (uint32_t i = 0; i < summary.deviation_count; i++)
        names[i] = arena_copy(arena, visit->accepted->names.items[i]);
    summary.deviations = names;
    return summary;
}

// The result takes over the visit's mismatch.
static Verdict verdict_of(Visit *visit, StepResult *result) {
    Verdict verdict = {.kind = CHECK_CONTRACT,
                       .source =
                           arena_format(&result->arena, "%.*s %d in %.*s",
                                        SLICE_ARG(operation_of(visit)->name), visit->status,
                                        SLICE_ARG(contract_outline(visit->clause.contract)->path))};
    Mismatch *mismatch = visit->first_fault;
    if (!mismatch)
        return verdict;
    visit->first_fault = NULL;
    arena_free_with(&mismatch->arena, &result->arena);
    if (visit->faults > 1)
        mismatch_count_others(mismatch, visit->faults - 1);
    verdict.explanation = mismatch->explanation;
    return verdict;
}

// Verdicts that held are left out of a step that passes, unless the run keeps those.
void contract_check(const Check *check) {
    const Checker *checker = check->checker;
    const size_t count = checker->visits.list.count;
    Visit *list = checker->visits.list.items;
    StepResult *result = check->result;
    if (count == 0)
        return;
    ContractVisit *summaries = ARENA_ARRAY(&result->arena, ContractVisit, count);
    for (size_t i = 0; i < count; i++)
        summaries[i] = summary_of(&list[i], checker->contract, &result->arena);
    result->visits = (ContractVisits){summaries, count};
    if (result->state == STATE_CANCELLED ||
        (result->state == STATE_PASSED && !checker->keep.passed_steps &&
         !checker->visits.has_fault))
        return;
    check_reserve(check, count);
    uint32_t number = 0;
    for (size_t i = 0; i < count; i++) {
        if (list[i].clause.operation == CONTRACT_NONE)
            continue;
        Verdict verdict = verdict_of(&list[i], result);
        verdict.number = ++number;
        verdict.line = check->step->line;
        check_add(check, verdict);
    }
}

void visits_free(Visits *visits) {
    for (size_t i = 0; i < visits->list.count; i++) {
        mismatch_free(visits->list.items[i].first_fault);
        accepted_free(visits->list.items[i].accepted);
        buffer_free(&visits->list.items[i].unmatched);
    }
    VECTOR_FREE(&visits->list);
}
