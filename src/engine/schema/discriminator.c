#include "schema/discriminator.h"

#include "schema/reference.h"

// References may form a loop.
enum { MAX_VISITS = 64 };

typedef struct {
    Compiler *compiler;
    VECTOR(Branch) branches;
    Value named; // the document's schemas, by name
} Gathering;

static Slice reference_of(Value source) {
    return value_text_or_empty(value_at(source, "$ref"));
}

// NULL for one that is broken.
static Schema *follow(const Compiler *compiler, Resource *from, Slice reference) {
    return reference.len ? reference_follow(compiler->resources, from, reference, &(Error){0})
                         : NULL;
}

static bool inherits(const Compiler *compiler, Resource *resource, Value source, unsigned *visits) {
    Value parts = value_at(source, "allOf");
    for (size_t i = 0; parts.kind == VALUE_LIST && i < parts.len && ++*visits < MAX_VISITS; i++) {
        const Schema *part = follow(compiler, resource, reference_of(parts.items[i]));
        if (part == compiler->schema ||
            (part && inherits(compiler, part->resource, part->source, visits)))
            return true;
    }
    return false;
}

static bool add_branch(Gathering *gathering, Slice name, Schema *schema) {
    if (!schema)
        return false;
    Compiler *compiler = gathering->compiler;
    compiler_enqueue(compiler, schema);
    bool is_heir = schema != compiler->schema && !schema->is_prepared &&
                   inherits(compiler, schema->resource, schema->source, &(unsigned){0});
    if (is_heir)
        schema->is_heir = true;
    VECTOR_PUSH(&gathering->branches, (Branch){name, schema, is_heir});
    return true;
}

// A target is the name of one of the document's schemas, or else a reference.
static bool add_mapping(Gathering *gathering, Value mapping) {
    const Compiler *compiler = gathering->compiler;
    Resource *resource = compiler->schema->resource;
    bool is_sound = true;
    for (size_t i = 0; mapping.kind == VALUE_OBJECT && i < mapping.len; i++) {
        Slice target = value_text_or_empty(mapping.members[i].value);
        Schema *named = resource_schema(compiler->resources, resource,
                                        value_field(gathering->named, target, NULL));
        is_sound &= add_branch(gathering, mapping.members[i].key,
                               named ? named : follow(compiler, resource, target));
    }
    return is_sound;
}

static bool add_alternatives(Gathering *gathering, Value alternatives) {
    const Compiler *compiler = gathering->compiler;
    bool names_all = true;
    for (size_t i = 0; i < alternatives.len; i++) {
        const Slice reference = reference_of(alternatives.items[i]),
                    name = slice_after_last(reference, '/');
        names_all &=
            slice_contains(reference, SLICE("#/")) &&
            add_branch(gathering, name, follow(compiler, compiler->schema->resource, reference));
    }
    return names_all;
}

static void add_heirs(Gathering *gathering) {
    const Compiler *compiler = gathering->compiler;
    Resource *resource = compiler->schema->resource;
    for (size_t i = 0; gathering->named.kind == VALUE_OBJECT && i < gathering->named.len; i++) {
        Member member = gathering->named.members[i];
        Value alias = value_at(member.value, "x-ms-discriminator-value");
        if (inherits(compiler, resource, member.value, &(unsigned){0}))
            add_branch(gathering, value_has_text(alias) ? value_text(alias) : member.key,
                       resource_schema(compiler->resources, resource, member.value));
    }
}

bool discriminator_read(Compiler *compiler, const Value *value, void *field) {
    // Swagger 2.0 has only the name.
    Value property = value->kind == VALUE_STRING ? *value : value_at(*value, "propertyName");
    if (property.kind != VALUE_STRING)
        return true;
    const Value root = compiler->schema->resource->root, source = compiler->schema->source;
    Gathering gathering = {compiler, .named = value_at(value_at(root, "components"), "schemas")};
    if (gathering.named.kind == VALUE_ABSENT)
        gathering.named = value_at(root, "definitions");
    Value one = value_at(source, "oneOf"), any = value_at(source, "anyOf");
    Value alternatives = one.kind == VALUE_LIST ? one : any;
    bool names_all = add_mapping(&gathering, value_at(*value, "mapping"));
    if (alternatives.kind == VALUE_LIST)
        names_all &= add_alternatives(&gathering, alternatives);
    else
        add_heirs(&gathering);
    Discriminator *discriminator = ARENA_NEW(compiler->arena, Discriminator);
    *discriminator = (Discriminator){
        value_text(property),
        ARENA_COPY_ARRAY(compiler->arena, gathering.branches.items, gathering.branches.count),
        gathering.branches.count, names_all && alternatives.kind == VALUE_LIST};
    *(const Discriminator **)field = discriminator;
    VECTOR_FREE(&gathering.branches);
    return true;
}

const Branch *discriminator_choose(const Discriminator *discriminator, Value object) {
    Value tag = value_field(object, discriminator->property, NULL);
    if (tag.kind == VALUE_BOOLEAN)
        tag = value_string(slice_of(tag.boolean ? "true" : "false"));
    for (size_t i = 0; value_has_text(tag) && i < discriminator->count; i++)
        if (slice_equal(discriminator->branches[i].name, value_text(tag)))
            return &discriminator->branches[i];
    return NULL;
}

// With a key, whether that property of the schema lists the value. Else whether the schema does.
static bool lists(const Schema *schema, const Slice *key, Value tag, unsigned *visits) {
    if (!schema || ++*visits > MAX_VISITS)
        return false;
    const Properties *properties = &schema->object.properties;
    uint32_t index = key ? value_set_find(&properties->keys, value_string(*key)) : VALUE_SET_NONE;
    if (index != VALUE_SET_NONE && lists(properties->items[index].schema, NULL, tag, visits))
        return true;
    const ValueSet *values = schema->constant ? schema->constant : schema->choices;
    if (!key && values)
        return value_set_find(values, tag) != VALUE_SET_NONE;
    const Combination *parts = &schema->combination;
    const SchemaList groups[] = {parts->all, parts->any, parts->one};
    for (const SchemaList *group = groups; group < groups + COUNT_OF(groups); group++)
        for (size_t i = 0; i < group->count; i++)
            if (lists(group->items[i], key, tag, visits))
                return true;
    return lists(parts->reference, key, tag, visits);
}

bool discriminator_is_listed(const Discriminator *discriminator, Value object) {
    Value tag = value_field(object, discriminator->property, NULL);
    for (size_t i = 0; tag.kind != VALUE_ABSENT && i < discriminator->count; i++)
        if (lists(discriminator->branches[i].schema, &discriminator->property, tag, &(unsigned){0}))
            return true;
    return false;
}
