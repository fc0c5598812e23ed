#include "schema/compiler.h"

#include "schema/keyword.h"
#include "schema/slip.h"
#include "schema/write_only.h"

const Schema *compiler_enqueue(Compiler *compiler, Schema *schema) {
    if (schema->reach)
        return schema;
    bool refuses = schema->source.kind == VALUE_BOOLEAN && !schema->source.boolean;
    Range any = {0, SIZE_MAX};
    *schema = (Schema){
        .types = refuses ? 0 : TYPE_SET_ALL,
        .unchecked = TYPE_SET_ALL & ~TYPE_SET_INTEGER,
        .string = {.length = any},
        .list = {.size = any, .matches = {1, SIZE_MAX}},
        .object = {.size = any},
        .refusal = refuses ? compiler->keyword : NULL,
        .source = schema->source,
        .resource = schema->resource,
        .reach = 1,
    };
    VECTOR_PUSH(&compiler->queue, schema);
    return schema;
}

bool compiler_fail(Compiler *compiler, const Value *part, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *compiler->error = (Error){.message = arena_vformat(compiler->arena, format, arguments)};
    va_end(arguments);
    resource_place_error(compiler->schema->resource, part, compiler->error);
    return false;
}

// The `$schema` at fault is at the root of the resource, which a pointer may have led past.
static bool refuse_dialect(Compiler *compiler) {
    Value root = compiler->schema->resource->root;
    compiler->keyword = dialect_of_openapi(root) ? "jsonSchemaDialect" : "$schema";
    for (size_t i = 0; i < root.len; i++)
        if (slice_is(root.members[i].key, compiler->keyword))
            return keyword_check_dialect(compiler, &root.members[i].value);
    return compiler_fail(compiler, NULL, "the \"$schema\" of this file is not supported");
}

static bool compile(Compiler *compiler, Schema *schema) {
    compiler->schema = schema;
    const Resource *resource = schema->resource;
    if (!resource->dialect)
        return refuse_dialect(compiler);
    bool only_refers = resource_hides_siblings(resource->dialect, schema->source);
    for (size_t i = 0; schema->source.kind == VALUE_OBJECT && i < schema->source.len; i++) {
        const Member *member = &schema->source.members[i];
        const Keyword *keyword = keyword_find(member->key, resource->dialect);
        if (!keyword && !slip_check_key(compiler, member))
            return false;
        if (!keyword || (only_refers && !slice_is(member->key, "$ref")))
            continue;
        compiler->keyword = keyword->name;
        if (!keyword->read(compiler, &member->value, (char *)schema + keyword->field))
            return false;
        schema->unchecked &= (TypeSet)~keyword->checks;
        if (keyword->checks != TYPE_SET_ALL)
            schema->ruled |= keyword->checks;
    }
    compiler->resources->has_write_only |= schema->write_only;
    for (const DynamicAnchor *anchor = resource->dynamic_anchors; anchor; anchor = anchor->next)
        compiler_enqueue(compiler, anchor->schema);
    return true;
}

// How many values a schema lists as the only ones it takes; SIZE_MAX where it lists none.
static size_t choice_count(const Schema *schema) {
    if (schema->constant)
        return 1;
    return schema->choices ? schema->choices->count : SIZE_MAX;
}

static void prepare_properties(ObjectRules *rules) {
    Properties *properties = &rules->properties;
    for (size_t i = 0; i < rules->required.len; i++) {
        uint32_t index = value_set_find(&properties->keys, rules->required.items[i]);
        if (index != VALUE_SET_NONE)
            properties->items[index].required = true;
    }
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < properties->count; i++) {
        size_t count = choice_count(properties->items[i].schema);
        if (count < fewest) {
            fewest = count;
            rules->tag = &properties->items[i];
        }
    }
}

// Works out what validation would otherwise ask at every value.
static void prepare(Schema *schema, size_t reach) {
    const Combination *it = &schema->combination;
    schema->combines = it->reference || it->dynamic.target || it->negated || it->condition ||
                       it->all.count || it->any.count || it->one.count;
    schema->tracks =
        schema->list.unevaluated || schema->object.unevaluated || schema->resource->dynamic_anchors;
    schema->unchecked &= schema->types;
    schema->reach = reach;
    schema->is_prepared = true;
    prepare_properties(&schema->object);
}

bool compiler_run(Resources *resources, Schema *root, Error *error) {
    Compiler compiler = {
        .resources = resources, .arena = resources->arena, .error = error, .keyword = "false"};
    compiler_enqueue(&compiler, root);
    bool compiled = true;
    for (size_t i = 0; compiled && i < compiler.queue.count; i++)
        compiled = compile(&compiler, compiler.queue.items[i]);
    for (size_t i = 0; compiled && resources->has_write_only && i < compiler.queue.count; i++)
        write_only_apply(compiler.queue.items[i], resources->arena);
    for (size_t i = 0; i < compiler.queue.count; i++) {
        if (compiled)
            prepare(compiler.queue.items[i], resources->count);
        else
            compiler.queue.items[i]->reach = 0;
    }
    VECTOR_FREE(&compiler.queue);
    return compiled;
}
