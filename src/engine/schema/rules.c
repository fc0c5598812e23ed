#include "schema/rules.h"

#include "value/number.h"

#include <unistr.h>

// The keywords that check a number or a string.

enum { MAX_SAFE_DIGITS = 18, MAX_CHARACTER_BYTES = 4 };

// A number, with its whole part read once for all of its bounds.
typedef struct {
    Slice text;
    int64_t whole;
    bool has_whole; // false for a long number, or one with an exponent
    bool has_fraction;
} Measure;

static Measure measure(Slice text) {
    Measure number = {.text = text};
    bool negative = text.data[0] == '-';
    if (text.len > MAX_SAFE_DIGITS)
        return number;
    for (size_t i = negative; i < text.len; i++) {
        char c = text.data[i];
        if (c > '9')
            return number;
        number.has_fraction |= c == '.';
        if (!number.has_fraction)
            number.whole = number.whole * 10 + (c - '0');
    }
    number.whole = negative ? -number.whole : number.whole;
    number.has_whole = true;
    return number;
}

static inline int compare(const Measure *number, const Bound *bound) {
    if (number->has_whole && bound->is_integer &&
        (number->whole != bound->integer || !number->has_fraction))
        return (number->whole > bound->integer) - (number->whole < bound->integer);
    return number_compare(number->text, bound->text);
}

static bool is_multiple(const Measure *number, const Bound *divisor) {
    if (number->has_whole && !number->has_fraction && divisor->is_integer)
        return number->whole % divisor->integer == 0;
    return number_is_multiple(number->text, divisor->text);
}

static bool reject_bound(Walk *walk, const Subject *subject, const char *keyword,
                         const char *relation, const Bound *bound) {
    return walk_reject(walk, subject, keyword, "must be %s %.*s", relation, SLICE_ARG(bound->text));
}

static inline bool check_format(Walk *walk, const Format *format, const Subject *subject) {
    return !format || format->kind != subject->value.kind ||
           format->accepts(value_text(subject->value)) ||
           walk_reject(walk, subject, "format", "must be %s", format->words);
}

bool rules_check_number(Walk *walk, const Schema *schema, const Subject *subject) {
    const Bound *min = &schema->number.minimum, *above = &schema->number.exclusive_minimum;
    const Bound *max = &schema->number.maximum, *below = &schema->number.exclusive_maximum;
    const Bound *divisor = &schema->number.multiple_of;
    Measure number = measure(value_text(subject->value));
    return (!min->text.data || compare(&number, min) >= 0 ||
            reject_bound(walk, subject, "minimum", "at least", min)) &&
           (!above->text.data || compare(&number, above) > 0 ||
            reject_bound(walk, subject, "exclusiveMinimum", "above", above)) &&
           (!max->text.data || compare(&number, max) <= 0 ||
            reject_bound(walk, subject, "maximum", "at most", max)) &&
           (!below->text.data || compare(&number, below) < 0 ||
            reject_bound(walk, subject, "exclusiveMaximum", "below", below)) &&
           (!divisor->text.data || is_multiple(&number, divisor) ||
            reject_bound(walk, subject, "multipleOf", "a multiple of", divisor)) &&
           check_format(walk, schema->format, subject);
}

static bool check_length(Walk *walk, Range length, const Subject *subject) {
    static const SizeWords words = {"minLength", "maxLength", "character"};
    Slice text = value_text(subject->value);
    size_t fewest = (text.len + MAX_CHARACTER_BYTES - 1) / MAX_CHARACTER_BYTES;
    if (fewest >= length.min && text.len <= length.max)
        return true;
    size_t count = u8_mbsnlen((const uint8_t *)text.data, text.len);
    return walk_check_size(walk, subject, count, length, &words);
}

bool rules_check_string(Walk *walk, const Schema *schema, const Subject *subject) {
    const SchemaPattern *pattern = &schema->string.pattern;
    return check_length(walk, schema->string.length, subject) &&
           (!pattern->compiled ||
            walk_match(walk, pattern, value_text(subject->value), subject->path) ||
            walk_reject(walk, subject, "pattern", "must match %.*s", SLICE_ARG(pattern->source))) &&
           check_format(walk, schema->format, subject);
}

// The keywords that check a list.

static inline bool check_item(Walk *walk, const Schema *schema, const Subject *list, size_t index) {
    walk->steps_left--;
    return walk_check_part(walk, schema, list->value.items[index],
                           &(Path){.parent = list->path, .index = index});
}

static bool check_items(Walk *walk, const ListRules *rules, const Subject *subject) {
    size_t count = subject->value.len;
    size_t prefixed = rules->prefix.count < count ? rules->prefix.count : count;
    walk_mark_evaluated(subject, rules->items ? count : prefixed);
    for (size_t i = 0; i < prefixed; i++)
        if (!check_item(walk, rules->prefix.items[i], subject, i))
            return false;
    for (size_t i = prefixed; rules->items && i < count; i++)
        if (!check_item(walk, rules->items, subject, i))
            return false;
    return true;
}

static __attribute__((noinline)) bool check_contains(Walk *walk, const ListRules *rules,
                                                     const Subject *subject) {
    static const SizeWords words = {"minContains", "maxContains", "matching item"};
    bool counts_all = subject->evaluated || rules->matches.max != SIZE_MAX;
    size_t matches = 0;
    for (size_t i = 0; i < subject->value.len && (counts_all || matches < rules->matches.min);
         i++) {
        Path step = {.parent = subject->path, .index = i};
        Subject item = {.value = subject->value.items[i], .path = &step};
        if (!walk_try(walk, rules->contains, &item))
            continue;
        matches++;
        if (subject->evaluated)
            subject->evaluated[i] = true;
    }
    if (!matches && rules->matches.min == 1)
        return walk_reject(walk, subject, "contains", "has no item that matches %s",
                           walk_quote(walk, rules->contains->source));
    return walk_check_size(walk, subject, matches, rules->matches, &words);
}

static __attribute__((noinline)) bool check_unique(Walk *walk, const Subject *subject) {
    walk_spend_on(walk, subject->value);
    Arena mark = walk->scratch;
    ValueSet set = value_set_of(subject->value, &walk->scratch);
    arena_rewind(&walk->scratch, mark);
    return !set.repeat ||
           walk_reject(walk, subject, "uniqueItems", "has the same item at [%u] and [%u]",
                       set.original, set.repeat);
}

bool rules_check_list(Walk *walk, const ListRules *rules, const Subject *subject) {
    static const SizeWords words = {"minItems", "maxItems", "item"};
    return walk_check_size(walk, subject, subject->value.len, rules->size, &words) &&
           check_items(walk, rules, subject) &&
           (!rules->contains || check_contains(walk, rules, subject)) &&
           (!rules->unique || check_unique(walk, subject));
}

bool rules_check_unevaluated_items(Walk *walk, const ListRules *rules, const Subject *subject) {
    for (size_t i = 0; i < subject->value.len; i++)
        if (!subject->evaluated[i] && !check_item(walk, rules->unevaluated, subject, i))
            return false;
    return true;
}

// The keywords that check an object.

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
            !walk_reject_lack(walk, subject, "required", value_text(keys.items[i])))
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

bool rules_tag_fits(const ObjectRules *rules, Value object) {
    if (!rules->tag)
        return true;
    const Schema *schema = rules->tag->schema;
    Value tag = value_field(object, rules->tag->key, NULL);
    return tag.kind == VALUE_ABSENT || tag.kind == VALUE_LAZY ||
           value_set_find(schema->constant ? schema->constant : schema->choices, tag) !=
               VALUE_SET_NONE;
}

bool rules_check_object(Walk *walk, const ObjectRules *rules, const Subject *subject) {
    static const SizeWords words = {"minProperties", "maxProperties", "key"};
    // Without this, each alternative of a tree's node would walk the whole subtree to fail.
    if (walk->goal == WALK_TRIAL && !rules_tag_fits(rules, subject->value))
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

bool rules_check_unevaluated_properties(Walk *walk, const ObjectRules *rules,
                                        const Subject *subject) {
    walk->steps_left -= subject->value.len;
    for (size_t i = 0; i < subject->value.len; i++)
        if (!subject->evaluated[i] &&
            !check_other(walk, rules, rules->unevaluated, subject, &subject->value.members[i]))
            return false;
    return true;
}
