#include "schema/schema.h"

#include "base/file.h"
#include "schema/compiler.h"
#include "schema/reference.h"
#include "schema/walk.h"

enum { MAX_SEARCHED = 256 };

struct SchemaLibrary {
    Resources *resources;
    Table loads; // of Load, by path and fragment
};

typedef struct {
    const Schema *schema;
    Error error;
} Load;

SchemaLibrary *schema_library_new(Arena *arena) {
    SchemaLibrary *library = ARENA_NEW(arena, SchemaLibrary);
    library->resources = resources_new(arena);
    table_free_with(&library->loads, arena);
    return library;
}

static const Load *load_anew(Resources *resources, Slice directory, Slice reference) {
    Load *load = ARENA_NEW(resources->arena, Load);
    Slice path = reference.len ? slice_split(&reference, '#') : reference;
    if (!path.len || slice_contains(path, SLICE("://"))) {
        error_set(&load->error, resources->arena, "a schema is named by the path of a local file");
        return load;
    }
    path = file_join(resources->arena, directory, path);
    Schema *schema = reference_open(resources, path, reference, &load->error);
    if (schema && compiler_run(resources, schema, &load->error) &&
        compiler_check_target(schema, resources->arena, &load->error))
        load->schema = schema;
    return load;
}

const Schema *schema_load(SchemaLibrary *library, Slice directory, Slice reference, Error *error) {
    Arena *arena = library->resources->arena;
    Arena mark = *arena;
    Slice key = file_join(arena, directory, reference);
    TableSlot *slot = table_find(&library->loads, key);
    if (slot) {
        arena_rewind(arena, mark);
    } else {
        slot = table_add(&library->loads, key);
        slot->constant = load_anew(library->resources, directory, reference);
    }
    const Load *load = slot->constant;
    if (!load->schema)
        *error = load->error;
    return load->schema;
}

// `budget` bounds the search, since references may lead in circles.
static bool describes(const Schema *schema, TypeSet types, unsigned *budget) {
    if (!schema || !(schema->types & types) || *budget == 0)
        return false;
    --*budget;
    if (schema->types != TYPE_SET_ALL || schema->ruled & types ||
        (types & ~(TYPE_SET_LIST | TYPE_SET_OBJECT) && (schema->constant || schema->choices)))
        return true;
    const Combination *parts = &schema->combination;
    const SchemaList lists[] = {parts->all, parts->any, parts->one};
    for (const SchemaList *list = lists; list < lists + COUNT_OF(lists); list++)
        for (size_t i = 0; i < list->count; i++)
            if (describes(list->items[i], types, budget))
                return true;
    return describes(parts->reference, types, budget) ||
           describes(parts->dynamic.target, types, budget);
}

bool schema_describes(const Schema *schema, ValueKind kind) {
    unsigned budget = MAX_SEARCHED;
    TypeSet types = type_set_of(value_of_kind(kind));
    return describes(schema, kind == VALUE_NUMBER ? types | TYPE_SET_INTEGER : types, &budget);
}

// A second walk explains a verdict that the first has reached, so asking why cannot change it.
static void explain(const Schema *schema, Value instance, Arena *arena, Violations *violations) {
    Violation limit;
    walk_run(schema, instance, arena, violations, NULL, &limit);
    if (violations->total)
        return;
    limit.message =
        arena_format(arena, "does not match, and the search for why %s", limit.message.data);
    violations->items[0] = limit;
    violations->count = violations->total = 1;
}

SchemaResult schema_validate(const Schema *schema, Value instance, Arena *arena,
                             Violations *violations) {
    Violation limit;
    SchemaResult result = walk_run(schema, instance, arena, NULL, NULL, &limit);
    if (!violations)
        return result;
    violations->count = violations->total = 0;
    if (result == SCHEMA_INVALID) {
        explain(schema, instance, arena, violations);
    } else if (result == SCHEMA_GAVE_UP) {
        violations->items[0] = limit;
        violations->count = violations->total = 1;
    }
    return result;
}

SchemaResult schema_validate_except(const Schema *schema, Value instance, Excuse *excuse,
                                    Arena *arena, Violations *violations) {
    SchemaResult result = schema_validate(schema, instance, arena, violations);
    if (result != SCHEMA_INVALID || !excuse)
        return result;
    Violation limit;
    violations->count = violations->total = 0;
    result = walk_run(schema, instance, arena, violations, excuse, &limit);
    if (result == SCHEMA_GAVE_UP) {
        violations->items[0] = limit;
        violations->count = violations->total = 1;
    }
    return result;
}
