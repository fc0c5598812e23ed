#include "import/openapi/sample.h"

#include "base/vector.h"
#include "import/import_text.h"
#include "import/openapi/sample_scalar.h"
#include "value/json.h"

#include <stdlib.h>

// Schemas refer to each other, so a value made from one could be of any size.
enum { MAX_DEPTH = 8, MAX_VALUES = 500, MAX_ITEMS = 20 };
// Down to here, an object that requires no property has them all.
enum { FULL_DEPTH = 2 };

typedef struct {
    Draft *draft;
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
    ImportPlan *plan = sampler->draft->plan;
    if (!rule.len)
        rule = arena_format(sampler->arena, "give one such as %.*s",
                            SLICE_ARG(json_plain_text(fitting, sampler->arena)));
    Slice text = draft_missing(sampler->draft, sampler->use.name, sampler->use.place, rule);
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

bool sample_make(Draft *draft, OpenApiPart holder, SampleUse use, Value *value) {
    Sampler sampler = {draft, use, &draft->document, &draft->plan->arena, .error = draft->error};
    *value = openapi_part_field(holder, SLICE("example")).value;
    if (value->kind <= VALUE_NIL)
        *value = listed_example(&sampler, openapi_part_field(holder, SLICE("examples")));
    OpenApiPart schema = openapi_part_field(holder, SLICE("schema"));
    Shape shape;
    if (!value->kind && schema.value.kind && read_shape(&sampler, schema, &shape))
        *value = make(&sampler, &shape);
    if (sampler.defect.len)
        import_plan_todo(draft->plan, &draft->step->notes, "check %.*s, which has no example: %.*s",
                         SLICE_ARG(use.name), SLICE_ARG(sampler.defect));
    return !sampler.failed;
}
