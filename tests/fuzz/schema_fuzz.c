// Reads the input as a JSON Schema and as an OpenAPI document. Stopping at the first violation
// agrees with collecting them all.
#include "fuzz.h"
#include "scratch.h"

#include "openapi/contract.h"
#include "value/document.h"
#include "value/json.h"

enum { MAX_INSTANCES = 32, MAX_RESPONSES = 8 };

typedef struct {
    Value items[MAX_INSTANCES];
    size_t count;
} Instances;

static void add_instance(Instances *instances, Value value) {
    if (instances->count < MAX_INSTANCES)
        instances->items[instances->count++] = value;
}

// The parts of the document are the instances, so that the fuzzer steers both.
static Instances instances_of(Slice path, Arena *arena) {
    static const char samples[] = "[null,true,1.5,\"é\",[1,1,\"a\"],{\"a\":1,\"id\":[{}]}]";
    Instances instances = {0};
    Value value;
    if (document_read(path, arena, &value, &(Error){0}))
        add_instance(&instances, value);
    FUZZ_REQUIRE(json_parse(slice_of(samples), arena, &value, &(Error){0}));
    add_instance(&instances, value);
    for (size_t i = 0; i < instances.count; i++) {
        Value whole = instances.items[i];
        for (size_t j = 0; whole.kind == VALUE_LIST && j < whole.len; j++)
            add_instance(&instances, whole.items[j]);
        for (size_t j = 0; whole.kind == VALUE_OBJECT && j < whole.len; j++)
            add_instance(&instances, whole.members[j].value);
    }
    return instances;
}

static void validate(const Schema *schema, const Instances *instances, Arena *arena) {
    for (size_t i = 0; i < instances->count; i++) {
        Violations violations = {0};
        SchemaResult thorough = schema_validate(schema, instances->items[i], arena, &violations);
        for (size_t j = 0; j < violations.count; j++)
            fuzz_require_message(violations.items[j].message);
        FUZZ_REQUIRE((thorough == SCHEMA_VALID) == (violations.count == 0));
        // Each instance would take as long to reach the limit.
        if (thorough == SCHEMA_GAVE_UP)
            return;
        FUZZ_REQUIRE(schema_validate(schema, instances->items[i], arena, NULL) == thorough);
    }
}

static void use_response(Contract *contract, uint32_t operation, uint32_t response,
                         const Instances *instances, Arena *arena) {
    Error error = {0};
    const Expectation *expectation = contract_acquire(contract, operation, response, &error);
    FUZZ_REQUIRE(expectation || error.message.len);
    if (!expectation)
        return;
    const Media *media = expectation_find_media(expectation, SLICE("application/json"));
    if (media && media->schema)
        validate(media->schema, instances, arena);
    contract_release(contract);
}

static void use_contract(Contract *contract, const Instances *instances, Arena *arena) {
    const ContractOutline *outline = contract_outline(contract);
    size_t used = 0;
    for (uint32_t i = 0; i < outline->operation_count; i++) {
        const OperationOutline *operation = &outline->operations[i];
        Slice path = operation->name, method = slice_split(&path, ' ');
        uint32_t found = contract_find_operation(contract, method, path, arena);
        FUZZ_REQUIRE(found == CONTRACT_NONE || found < outline->operation_count);
        found = contract_find_response(contract, i, 200);
        FUZZ_REQUIRE(found == CONTRACT_NONE || found < operation->response_count);
        for (uint32_t j = 0; j < operation->response_count && used++ < MAX_RESPONSES; j++)
            use_response(contract, i, j, instances, arena);
    }
}

void fuzz_one(Slice input, Arena *arena) {
    bool is_json = slice_starts_with(input, SLICE("{"));
    Slice path = scratch_write(is_json ? ".json" : ".yaml", input, arena);
    Instances instances = instances_of(path, arena);
    Error error = {0};
    const Schema *schema = schema_load(schema_library_new(arena), SLICE(""), path, &error);
    if (schema)
        validate(schema, &instances, arena);
    else
        fuzz_require_message(error.message);
    Contract *contract = contract_load(path, path, false, arena, &error);
    if (contract)
        use_contract(contract, &instances, arena);
    else
        fuzz_require_message(error.message);
}
