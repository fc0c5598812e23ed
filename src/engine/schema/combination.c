#include "schema/combination.h"

#include "schema/object_rules.h"

enum { MAX_REASONS = 5, MAX_OUTLINED = 32 };

// The outermost resource in scope that has the anchor wins.
static const Schema *dynamic_target(const Walk *walk, const DynamicReference *reference) {
    const Schema *target = reference->target;
    for (const DynamicScope *it = walk->scope; it && reference->anchor.len; it = it->outer) {
        const Schema *anchored = resource_dynamic_anchor(it->resource, reference->anchor);
        if (anchored)
            target = anchored;
    }
    return target;
}

// What an alternative asks at a glance, through its references and its `allOf`.
typedef struct {
    TypeSet types;
    bool tag_fits;
    size_t visited;
} Outline;

static void add_to_outline(Outline *outline, const Schema *schema, Value value) {
    if (outline->visited++ >= MAX_OUTLINED)
        return;
    outline->types &= schema->types;
    if (value.kind == VALUE_OBJECT && !object_rules_tag_fits(&schema->object, value))
        outline->tag_fits = false;
    if (schema->combination.reference)
        add_to_outline(outline, schema->combination.reference, value);
    for (size_t i = 0; i < schema->combination.all.count; i++)
        add_to_outline(outline, schema->combination.all.items[i], value);
}

static Outline outline_of(const Schema *schema, Value value) {
    Outline outline = {.types = TYPE_SET_ALL, .tag_fits = true};
    add_to_outline(&outline, schema, value);
    return outline;
}

static const char *list_reasons(Walk *walk, SchemaList alternatives, const Subject *subject) {
    if (walk->goal != WALK_ALL_VIOLATIONS || !walk_wants_words(walk))
        return "";
    Buffer text = {0};
    for (size_t i = 0; i < alternatives.count && i < MAX_REASONS; i++) {
        Slice reason =
            walk_first_reason(walk, alternatives.items[i], subject->value, subject->path);
        buffer_format(&text, "%s (%zu) %.*s", i ? ";" : ":", i + 1, SLICE_ARG(reason));
    }
    if (alternatives.count > MAX_REASONS)
        buffer_format(&text, "; and %zu more", alternatives.count - MAX_REASONS);
    return buffer_finish(&text, walk->arena).data;
}

// Where type and tag leave one alternative, it is the one that was meant, and its violations say
// more than a list of them all.
static __attribute__((noinline)) bool reject_all(Walk *walk, const char *keyword,
                                                 SchemaList alternatives, const Subject *subject) {
    if (walk->goal < WALK_FIRST_VIOLATION)
        return false;
    // Whatever the alternatives name is not also reported as unevaluated.
    walk_mark_evaluated(subject, subject->value.len);
    const Schema *meant = NULL;
    size_t typed = 0, tagged = 0;
    TypeSet types = 0;
    for (size_t i = 0; i < alternatives.count; i++) {
        Outline outline = outline_of(alternatives.items[i], subject->value);
        types |= outline.types;
        if (!type_set_admits(outline.types, subject->value))
            continue;
        if (!typed++ || outline.tag_fits)
            meant = alternatives.items[i];
        tagged += outline.tag_fits;
    }
    if (typed == 1 || tagged == 1)
        return walk_check(walk, meant, subject);
    if (!typed && types)
        return walk_reject_type(walk, subject, keyword, types);
    return walk_reject(walk, subject, keyword, "matches none of the %zu alternatives%s",
                       alternatives.count, list_reasons(walk, alternatives, subject));
}

static bool check_any(Walk *walk, SchemaList alternatives, const Subject *subject) {
    bool matched = false;
    for (size_t i = 0; i < alternatives.count && (!matched || subject->evaluated); i++)
        matched |= walk_try(walk, alternatives.items[i], subject);
    return matched || reject_all(walk, "anyOf", alternatives, subject);
}

static bool check_one(Walk *walk, SchemaList alternatives, const Subject *subject) {
    size_t matched = 0; // from 1
    for (size_t i = 0; i < alternatives.count; i++) {
        if (!walk_try(walk, alternatives.items[i], subject))
            continue;
        if (matched)
            return walk_reject(walk, subject, "oneOf",
                               "must match only one alternative, but matches (%zu) and (%zu)",
                               matched, i + 1);
        matched = i + 1;
    }
    return matched || reject_all(walk, "oneOf", alternatives, subject);
}

static bool check_all(Walk *walk, SchemaList schemas, const Subject *subject) {
    for (size_t i = 0; i < schemas.count; i++)
        if (!walk_check(walk, schemas.items[i], subject))
            return false;
    return true;
}

static __attribute__((noinline)) bool check_negation(Walk *walk, const Schema *negated,
                                                     const Subject *subject) {
    return !walk_try(walk, negated, &(Subject){.value = subject->value, .path = subject->path}) ||
           walk_reject(walk, subject, "not", "must not match %s",
                       walk_quote(walk, negated->source));
}

static bool check_condition(Walk *walk, const Combination *combination, const Subject *subject) {
    const Schema *branch = walk_try(walk, combination->condition, subject) ? combination->then
                                                                           : combination->otherwise;
    return !branch || walk_check(walk, branch, subject);
}

bool combination_check(Walk *walk, const Combination *combination, const Subject *subject) {
    return (!combination->reference || walk_check(walk, combination->reference, subject)) &&
           (!combination->dynamic.target ||
            walk_check(walk, dynamic_target(walk, &combination->dynamic), subject)) &&
           check_all(walk, combination->all, subject) &&
           (!combination->any.count || check_any(walk, combination->any, subject)) &&
           (!combination->one.count || check_one(walk, combination->one, subject)) &&
           (!combination->negated || check_negation(walk, combination->negated, subject)) &&
           (!combination->condition || check_condition(walk, combination, subject));
}
