#include "import/openapi/sample.h"

#include "base/buffer.h"
#include "base/vector.h"
#include "import/core/import_text.h"
#include "value/json.h"
#include "value/number.h"
#include "value/pattern.h"

#include <stdlib.h>

// A schema together with all else that holds of the same value: its `$ref`, its `allOf`, and one
// choice from each `oneOf` and `anyOf`.

static bool is_null_type(Value type) {
    return value_equal(type, value_string(SLICE("null")));
}

static bool add_layers(const OpenApiDocument *document, OpenApiPart schema, Shape *shape,
                       Error *error);

static bool add_choice(const OpenApiDocument *document, OpenApiPart choices, Shape *shape,
                       Error *error) {
    for (size_t i = 0; choices.value.kind == VALUE_LIST && i < choices.value.len; i++) {
        OpenApiPart choice = openapi_part_at(choices, i);
        if (is_null_type(openapi_part_field(choice, SLICE("type")).value))
            continue;
        shape->choice = (Slice){0};
        return add_layers(document, choice, shape, error);
    }
    return true;
}

static bool add_reference(const OpenApiDocument *document, OpenApiPart schema, Shape *shape,
                          Error *error) {
    Value reference = openapi_part_field(schema, SLICE("$ref")).value;
    if (reference.kind != VALUE_STRING)
        return true;
    if (!shape->choice.len)
        shape->choice = value_text(reference);
    return openapi_document_resolve(document, &schema, error) &&
           add_layers(document, schema, shape, error);
}

static bool add_layers(const OpenApiDocument *document, OpenApiPart schema, Shape *shape,
                       Error *error) {
    if (schema.value.kind != VALUE_OBJECT || shape->count == SHAPE_MAX_LAYERS)
        return true;
    for (size_t i = 0; i < shape->count; i++)
        if (shape->layers[i].value.members == schema.value.members)
            return true;
    shape->layers[shape->count++] = schema;
    bool added = add_reference(document, schema, shape, error);
    OpenApiPart all = openapi_part_field(schema, SLICE("allOf"));
    for (size_t i = 0; added && all.value.kind == VALUE_LIST && i < all.value.len; i++)
        added = add_layers(document, openapi_part_at(all, i), shape, error);
    return added &&
           add_choice(document, openapi_part_field(schema, SLICE("oneOf")), shape, error) &&
           add_choice(document, openapi_part_field(schema, SLICE("anyOf")), shape, error);
}

bool shape_read(const OpenApiDocument *document, OpenApiPart schema, Shape *shape, Error *error) {
    shape->count = 0;
    shape->choice = (Slice){0};
    return add_layers(document, schema, shape, error);
}

// From the first layer that has it.
static OpenApiPart shape_keyword(const Shape *shape, const char *name) {
    OpenApiPart found = {0};
    for (size_t i = 0; i < shape->count && !found.value.kind; i++)
        found = openapi_part_field(shape->layers[i], slice_of(name));
    return found;
}

Slice shape_type(const Shape *shape) {
    Value type = shape_keyword(shape, "type").value;
    if (type.kind == VALUE_LIST && type.len)
        type = type.items[type.len > 1 && is_null_type(type.items[0])];
    if (type.kind == VALUE_STRING)
        return value_text(type);
    if (shape_keyword(shape, "properties").value.kind)
        return SLICE("object");
    return shape_keyword(shape, "items").value.kind ? SLICE("array") : SLICE("");
}

static bool shape_requires(const Shape *shape, Slice property) {
    for (size_t i = 0; i < shape->count; i++) {
        Value names = openapi_part_field(shape->layers[i], SLICE("required")).value;
        for (size_t j = 0; names.kind == VALUE_LIST && j < names.len; j++)
            if (value_equal(names.items[j], value_string(property)))
                return true;
    }
    return false;
}

// Whether its values are the bytes of a file.
static bool shape_is_binary(const Shape *shape) {
    return value_equal(shape_keyword(shape, "format").value, value_string(SLICE("binary"))) ||
           (shape_keyword(shape, "contentMediaType").value.kind &&
            !shape_keyword(shape, "contentEncoding").value.kind);
}

// A number or a string that keeps to a schema's format and bounds.

enum { MAX_STRING_LENGTH = 1024 };

static const char *const formats[][2] = {
    {"date", "2024-01-31"},
    {"date-time", "2024-01-31T12:00:00Z"},
    {"time", "12:00:00Z"},
    {"duration", "P1D"},
    {"email", "user@example.com"},
    {"hostname", "example.com"},
    {"ipv4", "192.0.2.1"},
    {"ipv6", "2001:db8::1"},
    {"uri", "https://example.com/"},
    {"url", "https://example.com/"},
    {"uuid", "00000000-0000-4000-8000-000000000001"},
    {"byte", "c3RyaW5n"},
    {"json", "{}"},
};

typedef struct {
    Slice number; // empty where there is none
    bool exclusive;
} Bound;

static Slice number_keyword(const Shape *shape, const char *name) {
    Value value = shape_keyword(shape, name).value;
    return value.kind == VALUE_NUMBER ? value_text(value) : SLICE("");
}

// In 3.0 the exclusive keyword is a flag on the other; in 3.1 it is a number.
static Bound bound(const Shape *shape, const char *inclusive, const char *exclusive) {
    Value flag = shape_keyword(shape, exclusive).value;
    if (flag.kind == VALUE_NUMBER)
        return (Bound){value_text(flag), true};
    return (Bound){number_keyword(shape, inclusive), value_equal(flag, value_boolean(true))};
}

static bool is_ordered(Slice low, Slice high, bool strictly) {
    return !low.len || !high.len || number_compare(low, high) < (strictly ? 0 : 1);
}

// Empty if an operand is, or on a fault.
static Slice apply(Slice a, NumberOperation operation, Slice b, Arena *arena) {
    Slice result;
    Error error;
    return a.len && b.len && number_apply(operation, a, b, arena, &result, &error) ? result
                                                                                   : SLICE("");
}

static Slice multiple_near(Slice number, Slice step, Arena *arena) {
    return apply(number, NUMBER_SUBTRACT, apply(number, NUMBER_REMAINDER, step, arena), arena);
}

static Value sample_scalar_number(const Shape *shape, Arena *arena) {
    Bound low = bound(shape, "minimum", "exclusiveMinimum");
    Bound high = bound(shape, "maximum", "exclusiveMaximum");
    Slice step = number_keyword(shape, "multipleOf");
    step = step.len ? step : SLICE("1");
    Slice above = multiple_near(low.number, step, arena);
    Slice below = multiple_near(high.number, step, arena);
    Slice candidates[] = {
        step,
        above,
        apply(above, NUMBER_ADD, step, arena),
        below,
        apply(below, NUMBER_SUBTRACT, step, arena),
        apply(apply(low.number, NUMBER_ADD, high.number, arena), NUMBER_DIVIDE, SLICE("2"), arena),
    };
    for (const Slice *number = candidates; number < candidates + COUNT_OF(candidates); number++)
        if (number->len && is_ordered(low.number, *number, low.exclusive) &&
            is_ordered(*number, high.number, high.exclusive))
            return value_of_text(VALUE_NUMBER, *number);
    return value_of_text(VALUE_NUMBER, step);
}

// A keyword such as minItems, up to `max`.
static size_t sample_scalar_count(const Shape *shape, const char *keyword, size_t otherwise,
                                  size_t max) {
    uint64_t count;
    if (!slice_to_unsigned(number_keyword(shape, keyword), UINT64_MAX, &count))
        return otherwise;
    return count < max ? count : max;
}

static Value plain_string(const Shape *shape, Arena *arena) {
    Value format = shape_keyword(shape, "format").value;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (value_equal(format, value_string(slice_of(formats[i][0]))))
            return value_string(slice_of(formats[i][1]));
    size_t least = sample_scalar_count(shape, "minLength", 0, MAX_STRING_LENGTH);
    size_t most = sample_scalar_count(shape, "maxLength", MAX_STRING_LENGTH, MAX_STRING_LENGTH);
    Buffer text = {0};
    buffer_append_text(&text, "string");
    if (text.len < least)
        buffer_append_repeated(&text, 'x', least - text.len);
    return value_string(slice_take(buffer_finish(&text, arena), most));
}

// A run of digits or letters suits most patterns of ids and codes.
static Slice run_that_matches(const Shape *shape, const Pattern *pattern) {
    static const char *const runs[] = {"1111111111111111111111111111111111111111",
                                       "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
                                       "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"};
    size_t longest = strlen(runs[0]), least = sample_scalar_count(shape, "minLength", 1, SIZE_MAX);
    for (size_t len = least ? least : 1;
         len <= sample_scalar_count(shape, "maxLength", longest, longest); len++)
        for (size_t i = 0; i < COUNT_OF(runs); i++)
            if (pattern_match(pattern, (Slice){runs[i], len}, NULL) == PATTERN_MATCH)
                return (Slice){runs[i], len};
    return SLICE("");
}

// Sets `defect` where it finds none that matches the pattern.
static Value sample_scalar_string(const Shape *shape, Arena *arena, Slice *defect) {
    Value plain = plain_string(shape, arena), source = shape_keyword(shape, "pattern").value;
    if (source.kind != VALUE_STRING)
        return plain;
    Arena scratch = {0};
    const Pattern *pattern =
        pattern_compile(value_text(source), PATTERN_ECMA, &scratch, &(Error){0});
    Slice match = !pattern ? SLICE("")
                  : pattern_match(pattern, value_text(plain), NULL) == PATTERN_MATCH
                      ? value_text(plain)
                      : run_that_matches(shape, pattern);
    arena_free(&scratch);
    if (!match.len)
        *defect = arena_format(arena, "a string must match %.*s", SLICE_ARG(value_text(source)));
    return match.len ? value_string(match) : plain;
}

// Schemas refer to each other, so a value made from one could be of any size.
enum { MAX_DEPTH = 8, MAX_VALUES = 500, MAX_ITEMS = 20 };
// Down to here, an object that requires no property has them all.
enum { FULL_DEPTH = 2 };

typedef struct {
    StepBuilder *builder;
    SampleUse use; // with the name of the value at hand
    const OpenApiDocument *document;
    Arena *arena;
    Error *error;
    bool failed;
    size_t depth, objects_open, values;
    const Member *open[MAX_DEPTH]; // the `properties` of the objects being made
    Slice defect;
} Sampler;

typedef VECTOR(Member) Members;

static Value make(Sampler *sampler, const Shape *shape);

static bool read_shape(Sampler *sampler, OpenApiPart schema, Shape *shape) {
    sampler->failed =
        sampler->failed || !shape_read(sampler->document, schema, shape, sampler->error);
    return !sampler->failed;
}

static Value first_of(const Shape *shape, const char *keyword) {
    Value list = shape_keyword(shape, keyword).value;
    if (list.kind != VALUE_LIST || !list.len)
        return (Value){0};
    return list.items[list.len > 1 && list.items[0].kind == VALUE_NIL];
}

static Value example_of(const Shape *shape) {
    Value example = shape_keyword(shape, "example").value;
    return example.kind ? example : first_of(shape, "examples");
}

static Value given_value(const Shape *shape) {
    Value choices[] = {shape_keyword(shape, "const").value, example_of(shape),
                       shape_keyword(shape, "default").value, first_of(shape, "enum")};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].kind > VALUE_NIL)
            return choices[i];
    return (Value){0};
}

static Value make_list(Sampler *sampler, const Shape *shape) {
    OpenApiPart prefix = shape_keyword(shape, "prefixItems");
    size_t fixed = prefix.value.kind == VALUE_LIST ? prefix.value.len : 0;
    size_t count = sample_scalar_count(shape, "minItems", 0, MAX_ITEMS);
    count = count > fixed ? count : fixed ? fixed : sample_scalar_count(shape, "maxItems", 1, 1);
    Value *items = ARENA_ARRAY(sampler->arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        Shape item;
        if (read_shape(sampler,
                       i < fixed ? openapi_part_at(prefix, i) : shape_keyword(shape, "items"),
                       &item))
            items[i] = make(sampler, &item);
        if (!items[i].kind)
            return value_list(items, i);
    }
    if (count > 1 && shape_keyword(shape, "uniqueItems").value.kind)
        sampler->defect = SLICE("its items must differ");
    return value_list(items, count);
}

// The key of the mapping that names the chosen schema, or else that schema's own name.
static Value discriminator_value(const Shape *shape, Slice property) {
    Value discriminator = shape_keyword(shape, "discriminator").value;
    if (!shape->choice.len ||
        !value_equal(value_at(discriminator, "propertyName"), value_string(property)))
        return (Value){0};
    Slice name = slice_after_last(shape->choice, '/');
    Value mapping = value_at(discriminator, "mapping");
    for (size_t i = 0; mapping.kind == VALUE_OBJECT && i < mapping.len; i++)
        if (value_equal(mapping.members[i].value, value_string(shape->choice)) ||
            value_equal(mapping.members[i].value, value_string(name)))
            return value_string(mapping.members[i].key);
    return value_string(name);
}

static bool has_member(const Members *members, Slice key) {
    for (size_t i = 0; i < members->count; i++)
        if (slice_equal(members->items[i].key, key))
            return true;
    return false;
}

static Value make_property(Sampler *sampler, const Shape *owner, Slice name, OpenApiPart schema) {
    Shape shape;
    if (!read_shape(sampler, schema, &shape) ||
        value_equal(shape_keyword(&shape, "readOnly").value, value_boolean(true)))
        return (Value){0};
    Value tag = discriminator_value(owner, name);
    if (tag.kind && !given_value(&shape).kind)
        return tag;
    bool takes_all =
        sampler->objects_open <= FULL_DEPTH && !shape_keyword(owner, "required").value.kind;
    bool wanted = takes_all || example_of(&shape).kind || shape_requires(owner, name);
    Slice outer = sampler->use.name;
    sampler->use.name = name;
    Value value = wanted ? make(sampler, &shape) : (Value){0};
    sampler->use.name = outer;
    return value;
}

static void add_properties(Sampler *sampler, const Shape *shape, OpenApiPart layer,
                           Members *members) {
    OpenApiPart properties = openapi_part_field(layer, SLICE("properties"));
    if (value_at(properties.value, "$ref").kind == VALUE_STRING &&
        !openapi_document_resolve(sampler->document, &properties, &(Error){0}))
        return;
    for (size_t i = 0; properties.value.kind == VALUE_OBJECT && i < properties.value.len; i++) {
        Slice name = properties.value.members[i].key;
        if (has_member(members, name))
            continue;
        Value value = make_property(sampler, shape, name, openapi_part_at(properties, i));
        if (value.kind)
            VECTOR_PUSH(members, (Member){name, value});
    }
}

static Value make_object(Sampler *sampler, const Shape *shape) {
    Value properties = shape_keyword(shape, "properties").value;
    const Member *identity = properties.kind == VALUE_OBJECT ? properties.members : NULL;
    for (size_t i = 0; identity && i < sampler->objects_open; i++)
        if (sampler->open[i] == identity)
            return (Value){0};
    Members members = {0};
    sampler->open[sampler->objects_open++] = identity;
    for (size_t i = 0; i < shape->count; i++)
        add_properties(sampler, shape, shape->layers[i], &members);
    sampler->objects_open--;
    Value object = value_object(sampler->arena, members.items, members.count);
    VECTOR_FREE(&members);
    return object;
}

static Value ask_for(Sampler *sampler, Value fitting, Slice rule) {
    ImportPlan *plan = sampler->builder->plan;
    if (!rule.len)
        rule = arena_format(sampler->arena, "give one such as %.*s",
                            SLICE_ARG(json_plain_text(fitting, sampler->arena)));
    Slice text =
        step_builder_missing(sampler->builder, sampler->use.name, sampler->use.place, rule);
    if (sampler->use.is_json && fitting.kind != VALUE_STRING)
        text = import_text_wrap(plan, import_text_wrap(plan, text, "string"), "json");
    return value_string(text);
}

static Value make_of_type(Sampler *sampler, const Shape *shape, Slice type) {
    if (slice_is(type, "object"))
        return make_object(sampler, shape);
    if (slice_is(type, "array"))
        return make_list(sampler, shape);
    if (slice_is(type, "integer") || slice_is(type, "number"))
        return ask_for(sampler, sample_scalar_number(shape, sampler->arena), SLICE(""));
    if (slice_is(type, "boolean"))
        return ask_for(sampler, value_boolean(true), SLICE(""));
    if (slice_is(type, "null"))
        return value_of_kind(VALUE_NIL);
    if (shape_is_binary(shape))
        return value_of_text(VALUE_BYTES, SLICE(""));
    Slice rule = {0};
    Value fitting = sample_scalar_string(shape, sampler->arena, &rule);
    return ask_for(sampler, fitting, rule);
}

static Value make(Sampler *sampler, const Shape *shape) {
    if (sampler->depth == MAX_DEPTH || sampler->values == MAX_VALUES) {
        sampler->defect = SLICE("its schema is too large to fill in");
        return (Value){0};
    }
    sampler->values++;
    Value value = given_value(shape);
    sampler->depth++;
    if (!value.kind)
        value = make_of_type(sampler, shape, shape_type(shape));
    sampler->depth--;
    return value;
}

static Value listed_example(Sampler *sampler, OpenApiPart examples) {
    for (size_t i = 0; examples.value.kind == VALUE_OBJECT && i < examples.value.len; i++) {
        OpenApiPart example = openapi_part_at(examples, i);
        sampler->failed = !openapi_document_resolve(sampler->document, &example, sampler->error);
        Value value = openapi_part_field(example, SLICE("value")).value;
        if (value.kind || sampler->failed)
            return value;
    }
    return (Value){0};
}

bool sample_make(StepBuilder *builder, OpenApiPart holder, SampleUse use, Value *value) {
    Sampler sampler = {builder, use, &builder->document, &builder->plan->arena,
                       .error = builder->error};
    *value = openapi_part_field(holder, SLICE("example")).value;
    if (value->kind <= VALUE_NIL)
        *value = listed_example(&sampler, openapi_part_field(holder, SLICE("examples")));
    OpenApiPart schema = openapi_part_field(holder, SLICE("schema"));
    Shape shape;
    if (!value->kind && schema.value.kind && read_shape(&sampler, schema, &shape))
        *value = make(&sampler, &shape);
    if (sampler.defect.len)
        import_plan_todo(builder->plan, &builder->step->notes,
                         "check %.*s, which has no example: %.*s", SLICE_ARG(use.name),
                         SLICE_ARG(sampler.defect));
    return !sampler.failed;
}
