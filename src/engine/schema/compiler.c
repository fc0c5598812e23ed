#include "schema/compiler.h"

#include "schema/keyword.h"
#include "schema/reference.h"

// Mistakes that JSON Schema lets pass, because it ignores each key that it does not know.

static bool only_annotates(Slice key) {
    return slice_starts_with(key, SLICE("x-")) ||
           slice_is_among(key, "$comment $vocabulary title description default example examples "
                               "xml deprecated readOnly externalDocs discriminator "
                               "contentEncoding contentMediaType contentSchema");
}

// Fails on a key of the schema in hand that is one letter from a keyword, or that is a rule only in
// a later dialect.
static bool check_for_typo(Compiler *compiler, const Member *member) {
    // An API's description is often another team's, and must load as it is.
    if (compiler->schema->resource->dialect & DIALECTS_OPENAPI || only_annotates(member->key))
        return true;
    const Keyword *later = keyword_find(member->key, DIALECT_2020_12);
    if (later && (later->checks || slice_is_among(member->key, "minContains maxContains")))
        return compiler_fail(
            compiler, &member->value,
            "this schema's draft has no \"%.*s\", so it would check nothing; set "
            "\"$schema\" to https://json-schema.org/draft/2020-12/schema, or remove it",
            SLICE_ARG(member->key));
    if (keyword_find(member->key, (Dialect)DIALECTS_ALL))
        return true;
    Suggestion near = keyword_nearest(member->key, compiler->schema->resource->dialect);
    return near.best.len == 0 || near.distance > 1 ||
           compiler_fail(compiler, &member->value,
                         "\"%.*s\" is no keyword, and would check nothing%s If it is your own, "
                         "start it with x-",
                         SLICE_ARG(member->key), suggestion_words(&near, compiler->arena));
}

// `id` is a keyword of draft-04, and a key of most sample bodies.
static bool is_rule(Slice key) {
    return keyword_find(key, (Dialect)DIALECTS_ALL) && !only_annotates(key) &&
           !slice_is_among(key, "id definitions") &&
           (key.data[0] != '$' || slice_is_among(key, "$ref $dynamicRef"));
}

bool compiler_check_target(const Schema *schema, Arena *arena, Error *error) {
    const Member *stray = NULL;
    for (size_t i = 0; schema->source.kind == VALUE_OBJECT && i < schema->source.len; i++) {
        const Member *member = &schema->source.members[i];
        if (is_rule(member->key))
            return true;
        bool is_heading = slice_is_among(member->key, "$schema $id");
        if (!stray && !is_heading && !only_annotates(member->key))
            stray = member;
    }
    if (!stray)
        return true;
    error_set(error, arena,
              "any value would match this: it has \"%.*s\", and no rule such as "
              "\"type\"; name a "
              "schema in it after a #, as in \"api.yaml#/components/schemas/User\"",
              SLICE_ARG(stray->key));
    resource_place_error(schema->resource, &stray->value, error);
    return false;
}

// OpenAPI's `writeOnly`, as it applies to a response: such a property is neither required nor
// allowed.

// References may form a loop.
enum { MAX_VISITS = 64 };

// With a key, whether that property of the schema is write-only. Else whether the schema is.
static bool is_write_only(const Schema *schema, const Value *key, unsigned *visits) {
    if (++*visits > MAX_VISITS)
        return false;
    const Properties *properties = &schema->object.properties;
    uint32_t index = key ? value_set_find(&properties->keys, *key) : VALUE_SET_NONE;
    if (index != VALUE_SET_NONE && is_write_only(properties->items[index].schema, NULL, visits))
        return true;
    if (!key && schema->write_only)
        return true;
    const Combination *combination = &schema->combination;
    for (size_t i = 0; i < combination->all.count; i++)
        if (is_write_only(combination->all.items[i], key, visits))
            return true;
    return combination->reference && is_write_only(combination->reference, key, visits);
}

static void drop_required(ObjectRules *rules, const Schema *whole, Arena *arena) {
    Value required = rules->required;
    if (!required.len)
        return;
    Value *kept = ARENA_ARRAY(arena, Value, required.len);
    size_t count = 0;
    for (size_t i = 0; i < required.len; i++)
        if (!is_write_only(whole, &required.items[i], &(unsigned){0}))
            kept[count++] = required.items[i];
    rules->required = value_list(kept, count);
}

// Marks the schema's write-only properties, and drops them from its `required` and from that of
// each schema written out in its `allOf`. All that it leads to must have been read.
static void write_only_apply(Schema *schema, Arena *arena) {
    Properties *properties = &schema->object.properties;
    for (size_t i = 0; i < properties->count; i++)
        properties->items[i].write_only =
            is_write_only(properties->items[i].schema, NULL, &(unsigned){0});
    drop_required(&schema->object, schema, arena);
    for (size_t i = 0; i < schema->combination.all.count; i++) {
        Schema *part = (Schema *)schema->combination.all.items[i];
        if (!part->is_prepared)
            drop_required(&part->object, schema, arena);
    }
}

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
        .fault = schema->fault,
        .reached_from = compiler->schema,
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

// A document that is split over files may have a lone `$ref` for the value of any keyword, such as
// `properties` or `enum`. Where a schema or any value may stand, it is that.
static bool stands_for_value(const Keyword *keyword, Value value, Dialect dialect) {
    return dialect & DIALECTS_OPENAPI && value.kind == VALUE_OBJECT && value.len == 1 &&
           value_at(value, "$ref").kind == VALUE_STRING && keyword->holds != HOLDS_SCHEMA &&
           keyword->holds != HOLDS_SCHEMA_OR_LIST && strcmp(keyword->name, "const") != 0;
}

static bool read_keyword(Compiler *compiler, const Keyword *keyword, const Value *value) {
    Schema *schema = compiler->schema;
    Resource *resource = schema->resource;
    const Value *written = value;
    compiler->keyword = keyword->name;
    for (unsigned i = 0; i < MAX_VISITS && stands_for_value(keyword, *value, resource->dialect);
         i++) {
        Value target = reference_follow_value(compiler->resources, &resource,
                                              value_text(value->members->value), compiler->error);
        if (target.kind == VALUE_ABSENT)
            return !compiler->error->line &&
                   compiler_fail(compiler, written, "broken \"$ref\": %.*s",
                                 SLICE_ARG(compiler->error->message));
        resource_declare_held(compiler->resources, resource, keyword->name, target);
        value = arena_duplicate(compiler->arena, &target, sizeof target);
    }
    return keyword->read(compiler, value, (char *)schema + keyword->field);
}

static bool compile(Compiler *compiler, Schema *schema) {
    compiler->schema = schema;
    if (schema->fault) {
        *compiler->error = *schema->fault;
        return false;
    }
    const Resource *resource = schema->resource;
    if (!resource->dialect)
        return refuse_dialect(compiler);
    bool only_refers = resource_hides_siblings(resource->dialect, schema->source);
    for (size_t i = 0; schema->source.kind == VALUE_OBJECT && i < schema->source.len; i++) {
        const Member *member = &schema->source.members[i];
        const Keyword *keyword = keyword_find(member->key, resource->dialect);
        if (!keyword && !check_for_typo(compiler, member))
            return false;
        if (!keyword || (only_refers && !slice_is_among(member->key, "$ref nullable x-nullable")))
            continue;
        if (!read_keyword(compiler, keyword, &member->value))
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
                       it->all.count || it->any.count || it->one.count || it->discriminator;
    schema->tracks = schema->list.unevaluated || schema->object.unevaluated ||
                     schema->resource->dynamic_anchors || it->discriminator || schema->is_heir;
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
    // Many responses may lead to one fault, and each would search for it anew.
    const Error *fault = compiled ? NULL : arena_duplicate(resources->arena, error, sizeof *error);
    for (Schema *it = compiler.schema; fault && it; it = it->reached_from)
        it->fault = fault;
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
