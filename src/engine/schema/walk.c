#include "schema/walk.h"

#include "base/text.h"
#include "schema/discriminator.h"
#include "schema/rules.h"
#include "value/json.h"

// The keywords that apply other schemas to the same value: references, logic and conditions.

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
    if (value.kind == VALUE_OBJECT && !rules_tag_fits(&schema->object, value))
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

static bool walk_reject_type(Walk *walk, const Subject *subject, const char *keyword,
                             TypeSet types);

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

static bool check_alternatives(Walk *walk, const Combination *combination, const Subject *subject) {
    return (!combination->any.count || check_any(walk, combination->any, subject)) &&
           (!combination->one.count || check_one(walk, combination->one, subject));
}

static bool has_chosen(const Walk *walk, const Discriminator *discriminator, Value object) {
    for (const HeirScope *it = walk->heirs; it && it->object == object.members; it = it->outer)
        for (size_t i = 0; i < discriminator->count; i++)
            if (discriminator->branches[i].schema == it->heir &&
                discriminator->branches[i].inherits)
                return true;
    return false;
}

static bool reject_tag(Walk *walk, const Discriminator *discriminator, const Subject *subject) {
    Value tag = value_field(subject->value, discriminator->property, NULL);
    if (tag.kind == VALUE_ABSENT)
        return walk_reject_lack(walk, subject, "discriminator", discriminator->property);
    Value *names = ARENA_ARRAY(walk->arena, Value, discriminator->count);
    for (size_t i = 0; i < discriminator->count; i++)
        names[i] = value_string(discriminator->branches[i].name);
    Path step = {.parent = subject->path, .key = discriminator->property};
    return walk_reject(walk, &(Subject){.value = tag, .path = &step}, "discriminator",
                       "must be one of %s",
                       walk_quote(walk, value_list(names, discriminator->count)));
}

static __attribute__((noinline)) bool check_branch(Walk *walk, const Schema *schema,
                                                   const Subject *subject) {
    const Combination *combination = &schema->combination;
    const Discriminator *discriminator = combination->discriminator;
    if (has_chosen(walk, discriminator, subject->value))
        return true;
    const Branch *branch = discriminator_choose(discriminator, subject->value);
    if (branch)
        return (branch->schema == schema || walk_check(walk, branch->schema, subject)) &&
               (!combination->one.count || !combination->any.count ||
                check_any(walk, combination->any, subject));
    return discriminator->names_all && !discriminator_is_listed(discriminator, subject->value)
               ? reject_tag(walk, discriminator, subject)
               : check_alternatives(walk, combination, subject);
}

// The branch to check in place of the schema, since it includes that. Else NULL.
static const Schema *chosen_heir(const Walk *walk, const Schema *schema, Value value) {
    const Discriminator *discriminator = schema->combination.discriminator;
    if (!discriminator || value.kind != VALUE_OBJECT || has_chosen(walk, discriminator, value))
        return NULL;
    const Branch *branch = discriminator_choose(discriminator, value);
    return branch && branch->inherits ? branch->schema : NULL;
}

static bool combination_check(Walk *walk, const Schema *schema, const Subject *subject) {
    const Combination *combination = &schema->combination;
    if (schema->is_nullable && subject->value.kind == VALUE_NIL)
        return true;
    return (!combination->reference || walk_check(walk, combination->reference, subject)) &&
           (!combination->dynamic.target ||
            walk_check(walk, dynamic_target(walk, &combination->dynamic), subject)) &&
           check_all(walk, combination->all, subject) &&
           (combination->discriminator && subject->value.kind == VALUE_OBJECT
                ? check_branch(walk, schema, subject)
                : check_alternatives(walk, combination, subject)) &&
           (!combination->negated || check_negation(walk, combination->negated, subject)) &&
           (!combination->condition || check_condition(walk, combination, subject));
}

enum {
    MAX_DEPTH = 5 * JSON_MAX_DEPTH,
    // A walk has FREE_STEPS, and then for each value a few for each schema that could apply to it.
    FREE_STEPS = 2000000,
    STEPS_PER_SCHEMA = 4,
    MAX_STEPS_PER_VALUE = 4000,
    BYTES_PER_STEP = 16,
    MAX_QUOTED = 80,
};

static bool gave_up(const Walk *walk) {
    return walk->limit->keyword != NULL;
}

static bool give_up(Walk *walk, const Path *path, const char *keyword, Slice message) {
    if (!gave_up(walk))
        *walk->limit = (Violation){path_copy(path, walk->arena), keyword, message, {0}};
    walk->steps_left = -1;
    return false;
}

static int64_t weight_of(Value value) {
    int64_t weight = 1;
    if (value.kind == VALUE_LIST)
        for (size_t i = 0; i < value.len; i++)
            weight += weight_of(value.items[i]);
    else if (value.kind == VALUE_OBJECT)
        for (size_t i = 0; i < value.len; i++)
            weight += weight_of(value.members[i].value) +
                      (int64_t)(value.members[i].key.len / BYTES_PER_STEP);
    else
        weight += value.len / BYTES_PER_STEP;
    return weight;
}

void walk_spend_on(Walk *walk, Value value) {
    walk->steps_left -= weight_of(value);
}

// The instance is weighed only here, so that an ordinary walk does not pay for it.
static __attribute__((noinline)) bool may_go_on(Walk *walk) {
    if (gave_up(walk))
        return false;
    if (walk->depth >= MAX_DEPTH)
        return give_up(walk, NULL, "$ref",
                       SLICE("gave up: the schema's references never end, or nest too deeply"));
    if (!walk->extended) {
        size_t steps = walk->root->reach * STEPS_PER_SCHEMA;
        walk->steps_left += weight_of(walk->instance) *
                            (int64_t)(steps < MAX_STEPS_PER_VALUE ? steps : MAX_STEPS_PER_VALUE);
        walk->extended = true;
    }
    return walk->steps_left >= 0 ||
           give_up(walk, NULL, "$ref",
                   SLICE("gave up: the schema's references check the same values too many times"));
}

static bool is_excused(const Walk *walk, const Path *path, const char *keyword) {
    Excuse *excuse = walk->goal == WALK_ALL_VIOLATIONS ? walk->excuse : NULL;
    const Path lacking = {.parent = path, .key = walk->lacking};
    return excuse && excuse->covers(excuse, lacking.key.data ? &lacking : path, keyword);
}

bool walk_reject_lack(Walk *walk, const Subject *object, const char *keyword, Slice key) {
    walk->lacking = key;
    bool go_on =
        walk_reject(walk, object, keyword, "lacks the key %s", walk_quote(walk, value_string(key)));
    walk->lacking = (Slice){0};
    return go_on;
}

bool walk_reject(Walk *walk, const Subject *subject, const char *keyword, const char *format, ...) {
    if (walk->goal < WALK_FIRST_VIOLATION || gave_up(walk))
        return false;
    if (is_excused(walk, subject->path, keyword))
        return true;
    if (walk_wants_words(walk)) {
        Value value = subject->value;
        va_list arguments;
        va_start(arguments, format);
        walk->violations->items[walk->violations->count++] = (Violation){
            .path = path_copy(subject->path, walk->arena),
            .keyword = keyword,
            .message = arena_vformat(walk->arena, format, arguments),
            .found = value.kind == VALUE_LIST || value.kind == VALUE_OBJECT ? (Value){0} : value,
        };
        va_end(arguments);
    }
    walk->violations->total++;
    return walk->goal == WALK_ALL_VIOLATIONS;
}

bool walk_reject_size(Walk *walk, const Subject *subject, size_t size, Range range,
                      const SizeWords *words) {
    bool small = size < range.min;
    size_t bound = small ? range.min : range.max;
    return walk_reject(walk, subject, small ? words->min_keyword : words->max_keyword,
                       "must have at %s %zu %s%s, not %zu", small ? "least" : "most", bound,
                       words->unit, bound == 1 ? "" : "s", size);
}

const char *walk_quote(Walk *walk, Value value) {
    if (!walk_wants_words(walk))
        return "";
    Buffer json = {0};
    json_write(&json, value);
    if (json.len > MAX_QUOTED) {
        json.len = text_cut(buffer_slice(&json), MAX_QUOTED).len;
        buffer_append_text(&json, "…");
    }
    return buffer_finish(&json, walk->arena).data;
}

bool walk_match(Walk *walk, const SchemaPattern *pattern, Slice text, const Path *path) {
    if (gave_up(walk))
        return false;
    walk->steps_left -= 1 + (int64_t)(text.len / BYTES_PER_STEP);
    PatternResult result = pattern_match(pattern->compiled, text, NULL);
    if (result == PATTERN_GAVE_UP)
        give_up(walk, path, "pattern",
                arena_format(walk->arena, "gave up: the pattern %.*s takes too long",
                             SLICE_ARG(pattern->source)));
    return result == PATTERN_MATCH;
}

static bool walk_reject_type(Walk *walk, const Subject *subject, const char *keyword,
                             TypeSet types) {
    bool worded = walk_wants_words(walk);
    return walk_reject(walk, subject, keyword, "must be %s, not %s",
                       worded ? type_set_words(types, walk->arena) : "",
                       worded ? type_set_words_of(subject->value, walk->arena) : "");
}

static inline bool check_choices(Walk *walk, const ValueSet *choices, const char *keyword,
                                 const Subject *subject) {
    if (choices->slots)
        walk_spend_on(walk, subject->value);
    if (value_set_find(choices, subject->value) != VALUE_SET_NONE)
        return true;
    if (choices->count == 1)
        return walk_reject(walk, subject, keyword, "must be %s",
                           walk_quote(walk, choices->items[0]));
    return walk_reject(walk, subject, keyword, "must be one of %s",
                       walk_quote(walk, value_list(choices->items, choices->count)));
}

static inline bool check_own_rules(Walk *walk, const Schema *schema, const Subject *subject) {
    if (!(schema->ruled & type_set_of(subject->value)))
        return true;
    switch (subject->value.kind) {
    case VALUE_NUMBER:
        walk->steps_left -= subject->value.len / BYTES_PER_STEP;
        return rules_check_number(walk, schema, subject);
    case VALUE_STRING:
        walk->steps_left -= subject->value.len / BYTES_PER_STEP;
        return rules_check_string(walk, schema, subject);
    case VALUE_LIST:
        return rules_check_list(walk, &schema->list, subject);
    case VALUE_OBJECT:
        return rules_check_object(walk, &schema->object, subject);
    default:
        return true;
    }
}

static inline bool check_keywords(Walk *walk, const Schema *schema, const Subject *subject) {
    return (!schema->constant || check_choices(walk, schema->constant, "const", subject)) &&
           (!schema->choices || check_choices(walk, schema->choices, "enum", subject)) &&
           check_own_rules(walk, schema, subject) &&
           (!schema->combines || combination_check(walk, schema, subject));
}

// The subject with nothing evaluated yet. The caller rewinds the scratch arena.
static Subject afresh(Walk *walk, const Subject *subject) {
    walk->steps_left -= subject->value.len / BYTES_PER_STEP;
    return (Subject){subject->value, subject->path,
                     ARENA_ARRAY(&walk->scratch, bool, subject->value.len)};
}

static bool check_with_unevaluated(Walk *walk, const Schema *schema, const Subject *subject) {
    Arena mark = walk->scratch;
    Subject own = afresh(walk, subject);
    bool go_on = check_keywords(walk, schema, &own) &&
                 (own.value.kind == VALUE_LIST
                      ? rules_check_unevaluated_items(walk, &schema->list, &own)
                      : rules_check_unevaluated_properties(walk, &schema->object, &own));
    arena_rewind(&walk->scratch, mark);
    walk_mark_evaluated(subject, subject->value.len);
    return go_on;
}

static bool is_in_scope(const DynamicScope *scope, const Resource *resource) {
    while (scope && scope->resource != resource)
        scope = scope->outer;
    return scope != NULL;
}

static __attribute__((noinline)) bool check_tracked(Walk *walk, const Schema *schema,
                                                    const Subject *subject) {
    const HeirScope own = {walk->heirs, schema, subject->value.members};
    if (schema->is_heir && subject->value.kind == VALUE_OBJECT)
        walk->heirs = &own;
    const Schema *heir = chosen_heir(walk, schema, subject->value);
    DynamicScope scope = {walk->scope, schema->resource};
    if (schema->resource->dynamic_anchors && !is_in_scope(scope.outer, scope.resource))
        walk->scope = &scope;
    bool asks = (subject->value.kind == VALUE_LIST && schema->list.unevaluated) ||
                (subject->value.kind == VALUE_OBJECT && schema->object.unevaluated);
    bool go_on = heir   ? walk_check(walk, heir, subject)
                 : asks ? check_with_unevaluated(walk, schema, subject)
                        : check_keywords(walk, schema, subject);
    walk->scope = scope.outer;
    walk->heirs = own.outer;
    return go_on;
}

static __attribute__((noinline)) bool check_lazy(Walk *walk, const Schema *schema,
                                                 const Subject *subject) {
    Subject forced = {.value = value_force(subject->value, walk->arena), .path = subject->path};
    return walk_check(walk, schema, &forced);
}

bool walk_check(Walk *walk, const Schema *schema, const Subject *subject) {
    if ((--walk->steps_left < 0 || walk->depth >= MAX_DEPTH) && !may_go_on(walk))
        return false;
    if (subject->value.kind == VALUE_LAZY)
        return check_lazy(walk, schema, subject);
    if (!(schema->types & type_set_of(subject->value)) &&
        !type_set_admits(schema->types, subject->value))
        return schema->refusal ? walk_reject(walk, subject, schema->refusal, "is not allowed")
                               : walk_reject_type(walk, subject, "type", schema->types);
    walk->depth++;
    bool go_on = schema->tracks ? check_tracked(walk, schema, subject)
                                : check_keywords(walk, schema, subject);
    walk->depth--;
    return go_on;
}

static bool try_and_merge(Walk *walk, const Schema *schema, const Subject *subject) {
    Arena mark = walk->scratch;
    Subject trial = afresh(walk, subject);
    bool matches = walk_check(walk, schema, &trial);
    for (size_t i = 0; matches && i < subject->value.len; i++)
        subject->evaluated[i] |= trial.evaluated[i];
    arena_rewind(&walk->scratch, mark);
    return matches;
}

bool walk_try(Walk *walk, const Schema *schema, const Subject *subject) {
    WalkGoal goal = walk->goal;
    walk->goal = WALK_TRIAL;
    bool matches = subject->evaluated ? try_and_merge(walk, schema, subject)
                                      : walk_check(walk, schema, subject);
    walk->goal = goal;
    return matches;
}

static Slice word_reason(const Violation *violation, const Path *from, Arena *arena) {
    Buffer text = {0};
    path_write(&text, from);
    size_t shared = text.len;
    buffer_clear(&text);
    path_write(&text, violation->path);
    if (text.len > shared)
        buffer_append_byte(&text, ' ');
    buffer_append(&text, violation->message);
    return slice_skip(buffer_finish(&text, arena), shared);
}

Slice walk_first_reason(Walk *walk, const Schema *schema, Value value, const Path *path) {
    WalkGoal goal = walk->goal;
    Violations *outer = walk->violations, *first = ARENA_NEW(walk->arena, Violations);
    walk->goal = WALK_FIRST_VIOLATION;
    walk->violations = first;
    walk_check(walk, schema, &(Subject){.value = value, .path = path});
    walk->goal = goal;
    walk->violations = outer;
    return first->count ? word_reason(&first->items[0], path, walk->arena) : SLICE("");
}

SchemaResult walk_run(const Schema *schema, Value instance, Arena *arena, Violations *violations,
                      Excuse *excuse, Violation *limit) {
    uint64_t storage[256];
    *limit = (Violation){0};
    Walk walk = {
        .goal = violations ? WALK_ALL_VIOLATIONS : WALK_VERDICT,
        .violations = violations,
        .excuse = excuse,
        .arena = arena,
        .scratch = arena_over(storage, sizeof storage),
        .root = schema,
        .instance = value_force(instance, arena),
        .steps_left = FREE_STEPS,
        .limit = limit,
    };
    bool finished = walk_check(&walk, schema, &(Subject){.value = walk.instance});
    arena_free(&walk.scratch);
    if (gave_up(&walk))
        return SCHEMA_GAVE_UP;
    return finished && !(violations && violations->total) ? SCHEMA_VALID : SCHEMA_INVALID;
}
