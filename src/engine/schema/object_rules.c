#include "schema/object_rules.h"

static bool has_key(Value object, Slice key) {
    return value_field(object, key, NULL).kind != VALUE_ABSENT;
}

static inline bool check_member(Walk *walk, const Schema *schema, const Subject *object,
                                const Member *member) {
    return walk_check_part(walk, schema, member->value,
                           &(Path){.parent = object->path, .key = member->key});
}

static __attribute__((noinline)) bool reject_key(Walk *walk, const ObjectRules *rules,
                                                 const char *keyword, const Subject *object,
                                                 Slice key) {
    Suggestion suggestion = {.typed = key};
    for (size_t i = 0; walk_wants_words(walk) && i < rules->properties.count; i++)
        if (!has_key(object->value, rules->properties.items[i].key))
            suggestion_offer(&suggestion, rules->properties.items[i].key);
    Path step = {.parent = object->path, .key = key};
    return walk_reject(walk, &(Subject){.path = &step}, keyword, "is not an allowed key%s",
                       suggestion_words(&suggestion, walk->arena));
}

static __attribute__((noinline)) bool reject_write_only(Walk *walk, const Subject *object,
                                                        Slice key) {
    Path step = {.parent = object->path, .key = key};
    return walk_reject(walk, &(Subject){.path = &step}, "writeOnly", "must not be in a response");
}

// Checks a member that no property of the schema names.
static bool check_other(Walk *walk, const ObjectRules *rules, const Schema *schema,
                        const Subject *object, const Member *member) {
    return schema->refusal ? reject_key(walk, rules, schema->refusal, object, member->key)
                           : check_member(walk, schema, object, member);
}

static const Property *find_property(const Properties *properties, Value object, Slice key) {
    uint32_t index = value_set_find(&properties->keys, value_string(key));
    if (index != VALUE_SET_NONE)
        return &properties->items[index];
    for (size_t i = 0; (object.flags & VALUE_CASELESS) && i < properties->count; i++)
        if (slice_equal_caseless(properties->items[i].key, key))
            return &properties->items[i];
    return NULL;
}

static __attribute__((noinline)) bool check_patterns(Walk *walk, const PatternProperty *first,
                                                     const Subject *object, const Member *member,
                                                     bool *matched) {
    for (const PatternProperty *it = first; it; it = it->next) {
        if (!walk_match(walk, &it->pattern, member->key, object->path))
            continue;
        *matched = true;
        if (!check_member(walk, it->schema, object, member))
            return false;
    }
    return true;
}

// Also counts the required properties that it meets.
static bool check_members(Walk *walk, const ObjectRules *rules, const Subject *subject,
                          size_t *required) {
    const Properties *properties = &rules->properties;
    if (!properties->count && !rules->patterns && !rules->additional)
        return true;
    walk->steps_left -= subject->value.len;
    size_t next = 0; // keys tend to come in the schema's order
    for (size_t i = 0; i < subject->value.len; i++) {
        const Member *member = &subject->value.members[i];
        const Property *property =
            next < properties->count &&
                    value_set_same_text(properties->items[next].key, member->key)
                ? &properties->items[next]
                : find_property(properties, subject->value, member->key);
        bool named = property != NULL;
        if (property) {
            next = (size_t)(property - properties->items) + 1;
            *required += property->required;
            if (property->write_only ? !reject_write_only(walk, subject, member->key)
                                     : !check_member(walk, property->schema, subject, member))
                return false;
        }
        if (rules->patterns && !check_patterns(walk, rules->patterns, subject, member, &named))
            return false;
        if (!named && rules->additional &&
            !check_other(walk, rules, rules->additional, subject, member))
            return false;
        if (subject->evaluated && (named || rules->additional))
            subject->evaluated[i] = true;
    }
    return true;
}

static bool check_required(Walk *walk, Value keys, const Subject *subject) {
    for (size_t i = 0; i < keys.len; i++)
        if (!has_key(subject->value, value_text(keys.items[i])) &&
            !walk_reject(walk, subject, "required", "lacks the key %s",
                         walk_quote(walk, keys.items[i])))
            return false;
    return true;
}

static bool check_dependent(Walk *walk, const Dependent *dependent, const Subject *subject) {
    if (dependent->schema)
        return walk_check(walk, dependent->schema, subject);
    for (size_t i = 0; i < dependent->required.len; i++) {
        Value key = dependent->required.items[i];
        if (!has_key(subject->value, value_text(key)) &&
            !walk_reject(walk, subject, dependent->keyword, "lacks the key %s, which goes with %s",
                         walk_quote(walk, key), walk_quote(walk, value_string(dependent->key))))
            return false;
    }
    return true;
}

static bool check_dependents(Walk *walk, const Dependent *first, const Subject *subject) {
    for (const Dependent *it = first; it; it = it->next)
        if (has_key(subject->value, it->key) && !check_dependent(walk, it, subject))
            return false;
    return true;
}

static __attribute__((noinline)) bool check_names(Walk *walk, const Schema *schema,
                                                  const Subject *subject) {
    for (size_t i = 0; i < subject->value.len; i++) {
        Path step = {.parent = subject->path, .key = subject->value.members[i].key};
        Value name = value_string(step.key);
        if (walk_try(walk, schema, &(Subject){.value = name, .path = &step}))
            continue;
        Slice reason =
            walk_wants_words(walk) ? walk_first_reason(walk, schema, name, &step) : SLICE("");
        if (!walk_reject(walk, &(Subject){.path = &step}, "propertyNames", "has a name that %.*s",
                         SLICE_ARG(reason)))
            return false;
    }
    return true;
}

bool object_rules_tag_fits(const ObjectRules *rules, Value object) {
    if (!rules->tag)
        return true;
    const Schema *schema = rules->tag->schema;
    Value tag = value_field(object, rules->tag->key, NULL);
    return tag.kind == VALUE_ABSENT || tag.kind == VALUE_LAZY ||
           value_set_find(schema->constant ? schema->constant : schema->choices, tag) !=
               VALUE_SET_NONE;
}

bool object_rules_check(Walk *walk, const ObjectRules *rules, const Subject *subject) {
    static const SizeWords words = {"minProperties", "maxProperties", "key"};
    // Without this, each alternative of a tree's node would walk the whole subtree to fail.
    if (walk->goal == WALK_TRIAL && !object_rules_tag_fits(rules, subject->value))
        return false;
    // Where a match is likely, counting the required keys on the way saves looking them up.
    bool counts = walk->goal == WALK_VERDICT && !(subject->value.flags & VALUE_CASELESS);
    size_t required = 0;
    return walk_check_size(walk, subject, subject->value.len, rules->size, &words) &&
           (counts || check_required(walk, rules->required, subject)) &&
           check_members(walk, rules, subject, &required) &&
           (!counts || required == rules->required.len ||
            check_required(walk, rules->required, subject)) &&
           check_dependents(walk, rules->dependents, subject) &&
           (!rules->names || check_names(walk, rules->names, subject));
}

bool object_rules_check_unevaluated(Walk *walk, const ObjectRules *rules, const Subject *subject) {
    walk->steps_left -= subject->value.len;
    for (size_t i = 0; i < subject->value.len; i++)
        if (!subject->evaluated[i] &&
            !check_other(walk, rules, rules->unevaluated, subject, &subject->value.members[i]))
            return false;
    return true;
}
