#include "openapi/contract.h"

#include "base/vector.h"
#include "openapi/deviations.h"
#include "openapi/openapi_document.h"
#include "value/document.h"

#include <pthread.h>
#include <sys/stat.h>

typedef struct {
    uint16_t first, span; // of the statuses that it stands for
    bool is_prepared;     // it has its expectation, or else its fault
    OpenApiPart source;
    Expectation expectation;
    const Error *fault;
} DeclaredResponse;

typedef struct {
    const OperationOutline *outlines;
    DeclaredResponse *const *responses; // for each operation, as in its outline
    uint32_t count;
    Router *router;
} Operations;

// Reading JSON is so quick that compiling all of a larger document would take most of the time.
enum { CONTRACT_DEFER_SIZE = 2 << 20 };

// The operations under a document's `paths`, with their routes and the statuses that they declare.

enum { STATUS_DIGITS = 3, STATUS_CLASS = 100, STATUS_LIMIT = 1000 };

typedef struct {
    const OpenApiDocument *document;
    Arena *arena;
    Error *error;
    Router *router;
    VECTOR(OperationOutline) outlines;
    VECTOR(DeclaredResponse *) responses;
} Reading;

static bool is_extension(Slice key) {
    return slice_starts_with(key, SLICE("x-"));
}

static bool read_status(Slice key, DeclaredResponse *response) {
    response->span = STATUS_LIMIT;
    if (slice_is(key, "default"))
        return true;
    bool is_range = slice_equal_caseless(slice_skip(key, 1), SLICE("XX"));
    uint64_t number = 0;
    response->span = is_range ? STATUS_CLASS : 1;
    if (key.len != STATUS_DIGITS ||
        !slice_to_unsigned(is_range ? slice_take(key, 1) : key, STATUS_LIMIT, &number))
        return false;
    response->first = (uint16_t)(number * response->span);
    return response->first >= STATUS_CLASS;
}

static bool read_responses(Reading *reading, OpenApiPart map, Slice name) {
    if (!openapi_document_resolve(reading->document, &map, reading->error) ||
        !openapi_document_expect(reading->document, map, VALUE_OBJECT, "\"responses\"",
                                 reading->error))
        return false;
    DeclaredResponse *responses = ARENA_ARRAY(reading->arena, DeclaredResponse, map.value.len);
    Slice *keys = ARENA_ARRAY(reading->arena, Slice, map.value.len);
    uint32_t count = 0;
    for (size_t i = 0; i < map.value.len; i++) {
        keys[count] = map.value.members[i].key;
        if (is_extension(keys[count]))
            continue;
        responses[count].source = openapi_part_at(map, i);
        if (!read_status(keys[count], &responses[count]))
            return openapi_document_fail(
                reading->document, responses[count].source, reading->error,
                "\"%.*s\" is not a status, a range such as 2XX, or default",
                SLICE_ARG(keys[count]));
        count++;
    }
    VECTOR_PUSH(&reading->outlines, (OperationOutline){name, keys, count});
    VECTOR_PUSH(&reading->responses, responses);
    return true;
}

// Whatever it answers meets the error in hand.
static void add_broken(Reading *reading, Slice name) {
    static const Slice any[] = {{"default", sizeof "default" - 1}};
    DeclaredResponse *response = ARENA_NEW(reading->arena, DeclaredResponse);
    *response = (DeclaredResponse){
        .span = STATUS_LIMIT,
        .is_prepared = true,
        .fault = arena_duplicate(reading->arena, reading->error, sizeof *reading->error)};
    *reading->error = (Error){0};
    VECTOR_PUSH(&reading->outlines, (OperationOutline){name, any, 1});
    VECTOR_PUSH(&reading->responses, response);
}

// Returns the name of the operation, which must be the next to be added.
static Slice add_routes(Reading *reading, const char *method, Slice path, bool spans,
                        ServerPaths servers) {
    for (size_t i = 0; i < servers.count; i++)
        router_add(reading->router, method, servers.items[i], path, spans,
                   (uint32_t)reading->outlines.count);
    return arena_format(reading->arena, "%s %.*s", method, SLICE_ARG(path));
}

// Whether the owner declares that path parameter as something with no slash in it, such as a
// number.
static bool rules_out_slash(const Reading *reading, OpenApiPart owner, Slice name) {
    OpenApiPart list = openapi_part_field(owner, SLICE("parameters"));
    for (size_t i = 0; list.value.kind == VALUE_LIST && i < list.value.len; i++) {
        OpenApiPart parameter = openapi_part_at(list, i);
        if (!openapi_document_resolve(reading->document, &parameter, &(Error){0}) ||
            !slice_equal(value_text_or_empty(value_at(parameter.value, "name")), name))
            continue;
        OpenApiPart schema = openapi_part_field(parameter, SLICE("schema"));
        return openapi_document_resolve(reading->document, &schema, &(Error){0}) &&
               (slice_is_among(value_text_or_empty(value_at(schema.value, "type")),
                               "integer number boolean") ||
                slice_is(value_text_or_empty(value_at(schema.value, "format")), "uuid"));
    }
    return false;
}

static bool may_span(const Reading *reading, OpenApiPart item, OpenApiPart operation, Slice path) {
    Slice last = path;
    while (path.len)
        last = slice_split(&path, '/');
    if (!slice_starts_with(last, SLICE("{")) || slice_find(last, SLICE("}")) != last.len - 1)
        return false;
    Slice name = {last.data + 1, last.len - 2};
    return !rules_out_slash(reading, operation, name) && !rules_out_slash(reading, item, name);
}

static void read_operation(Reading *reading, OpenApiPart item, OpenApiPart operation,
                           const char *method, Slice path, ServerPaths servers) {
    bool is_sound = openapi_document_resolve(reading->document, &operation, reading->error) &&
                    openapi_document_expect(reading->document, operation, VALUE_OBJECT,
                                            "an operation", reading->error) &&
                    server_paths_read(reading->document, operation, &servers, reading->error);
    Slice name =
        add_routes(reading, method, path, may_span(reading, item, operation, path), servers);
    if (!is_sound ||
        !read_responses(reading, openapi_part_field(operation, SLICE("responses")), name))
        add_broken(reading, name);
}

// Leaves out the methods that `overriding` has.
static void read_methods(Reading *reading, OpenApiPart item, Value overriding, Slice path,
                         ServerPaths servers) {
    for (size_t i = 0; i < item.value.len; i++) {
        Slice key = item.value.members[i].key;
        const char *method = openapi_method(key);
        if (method && value_field(overriding, key, NULL).kind == VALUE_ABSENT)
            read_operation(reading, item, openapi_part_at(item, i), method, path, servers);
    }
}

// A path item alone may have more beside its `$ref`.
static void read_path(Reading *reading, OpenApiPart item, Slice path, ServerPaths servers) {
    const OpenApiDocument *document = reading->document;
    if (!slice_starts_with(path, SLICE("/")))
        path = arena_format(reading->arena, "/%.*s", SLICE_ARG(path));
    OpenApiPart target = item;
    if (!openapi_document_resolve(document, &target, reading->error) ||
        !openapi_document_expect(document, target, VALUE_OBJECT, "a path item", reading->error) ||
        !server_paths_read(document, target, &servers, reading->error) ||
        (target.place != item.place &&
         !server_paths_read(document, item, &servers, reading->error))) {
        add_broken(reading, add_routes(reading, ROUTER_ANY_METHOD, path, false, servers));
        return;
    }
    if (target.place != item.place)
        read_methods(reading, target, item.value, path, servers);
    read_methods(reading, item, (Value){0}, path, servers);
}

static bool read_paths(Reading *reading) {
    const OpenApiDocument *document = reading->document;
    ServerPaths servers = {&SLICE(""), 1};
    OpenApiPart paths = openapi_part_field(document->root, SLICE("paths"));
    if (!server_paths_read(document, document->root, &servers, reading->error) ||
        !openapi_document_resolve(document, &paths, reading->error) ||
        !openapi_document_expect(document, paths, VALUE_OBJECT, "\"paths\"", reading->error))
        return false;
    for (size_t i = 0; i < paths.value.len; i++) {
        Slice path = paths.value.members[i].key;
        if (!is_extension(path))
            read_path(reading, openapi_part_at(paths, i), path, servers);
    }
    return reading->outlines.count ||
           openapi_document_fail(
               document, paths, reading->error,
               "the document has no operations under \"paths\", so no response could be checked");
}

// Looks inside no response. All lives in the document's arena.
static bool operations_read(const OpenApiDocument *document, Operations *operations, Error *error) {
    Arena *arena = document->resources->arena;
    Reading reading = {document, arena, error, .router = router_new(arena)};
    bool is_read = read_paths(&reading);
    if (is_read)
        *operations =
            (Operations){ARENA_COPY_ARRAY(arena, reading.outlines.items, reading.outlines.count),
                         ARENA_COPY_ARRAY(arena, reading.responses.items, reading.responses.count),
                         (uint32_t)reading.outlines.count, reading.router};
    VECTOR_FREE(&reading.outlines);
    VECTOR_FREE(&reading.responses);
    return is_read;
}

struct Contract {
    Arena arena; // its own, since a deferred response is compiled on whichever thread needs it
    OpenApiDocument document;
    Operations operations;
    ContractOutline outline;
    Table known; // the names of deviations
    bool defers;
    pthread_rwlock_t lock; // compiling may add to what schemas in use can see
};

static void free_contract(void *resource) {
    Contract *contract = resource;
    pthread_rwlock_destroy(&contract->lock);
    table_free(&contract->known);
    arena_free(&contract->arena);
}

static void prepare(Contract *contract, DeclaredResponse *response) {
    Error error = {0};
    if (!expectation_read(&contract->document, response->source, &response->expectation, &error))
        response->fault = arena_duplicate(&contract->arena, &error, sizeof error);
    response->is_prepared = true;
}

// Finding the line of a fault reads the file again, so a run leaves the rest for later.
static void prepare_all(Contract *contract, bool may_defer) {
    for (uint32_t i = 0; !contract->defers && i < contract->outline.operation_count; i++) {
        for (uint32_t k = 0; k < contract->outline.operations[i].response_count; k++) {
            DeclaredResponse *response = &contract->operations.responses[i][k];
            if (!response->is_prepared)
                prepare(contract, response);
            contract->defers |= may_defer && response->fault;
        }
    }
}

static bool is_large_json(Slice path) {
    struct stat status;
    return document_is_json(path) && stat(path.data, &status) == 0 &&
           status.st_size > CONTRACT_DEFER_SIZE;
}

Contract *contract_load(Slice path, Slice shown, bool may_defer, Arena *arena, Error *error) {
    Contract *contract = ARENA_NEW(arena, Contract);
    pthread_rwlock_init(&contract->lock, NULL);
    arena_on_release(arena, free_contract, contract);
    if (!openapi_document_read(path, &contract->arena, &contract->document, error) ||
        !operations_read(&contract->document, &contract->operations, error))
        return NULL;
    contract->outline = (ContractOutline){.path = arena_copy(arena, shown),
                                          .operations = contract->operations.outlines,
                                          .operation_count = contract->operations.count};
    contract->defers = may_defer && is_large_json(arena_copy(arena, path));
    prepare_all(contract, may_defer);
    return contract;
}

const Error *contract_fault(const Contract *contract, uint32_t operation, uint32_t response) {
    return contract->operations.responses[operation][response].fault;
}

bool contract_read_known(Contract *contract, KnownDeviations known, Error *error) {
    known.location = arena_copy(&contract->arena, known.location);
    contract->outline.known = known;
    return deviations_read(&contract->outline.known, &contract->known, &contract->arena, error);
}

KnownDeviations *contract_known(Contract *contract) {
    return &contract->outline.known;
}

bool contract_accepts(const Contract *contract, Slice deviation) {
    return contract->outline.known.updates || table_find(&contract->known, deviation);
}

const ContractOutline *contract_outline(const Contract *contract) {
    return &contract->outline;
}

uint32_t contract_find_operation(const Contract *contract, Slice method, Slice path,
                                 Arena *scratch) {
    uint32_t operation = router_find(contract->operations.router, method, path, scratch);
    return operation == ROUTER_NO_MATCH ? CONTRACT_NONE : operation;
}

uint32_t contract_find_spanning(const Contract *contract, Slice method, Slice path,
                                Arena *scratch) {
    uint32_t operation = router_find_spanning(contract->operations.router, method, path, scratch);
    return operation == ROUTER_NO_MATCH ? CONTRACT_NONE : operation;
}

uint32_t contract_find_response(const Contract *contract, uint32_t operation, int status) {
    const DeclaredResponse *responses = contract->operations.responses[operation];
    uint32_t best = CONTRACT_NONE;
    for (uint32_t i = 0; i < contract->outline.operations[operation].response_count; i++)
        if (status >= responses[i].first && status - responses[i].first < responses[i].span &&
            (best == CONTRACT_NONE || responses[i].span < responses[best].span))
            best = i;
    return best;
}

static void lock_prepared(Contract *contract, DeclaredResponse *response) {
    pthread_rwlock_rdlock(&contract->lock);
    if (response->is_prepared)
        return;
    pthread_rwlock_unlock(&contract->lock);
    pthread_rwlock_wrlock(&contract->lock);
    if (!response->is_prepared)
        prepare(contract, response);
    pthread_rwlock_unlock(&contract->lock);
    pthread_rwlock_rdlock(&contract->lock);
}

const Expectation *contract_acquire(Contract *contract, uint32_t operation, uint32_t response,
                                    Error *error) {
    DeclaredResponse *declared = &contract->operations.responses[operation][response];
    if (contract->defers)
        lock_prepared(contract, declared);
    if (!declared->fault)
        return &declared->expectation;
    *error = *declared->fault;
    contract_release(contract);
    return NULL;
}

void contract_release(Contract *contract) {
    if (contract->defers)
        pthread_rwlock_unlock(&contract->lock);
}
