#include "schema/list_rules.h"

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

bool list_rules_check(Walk *walk, const ListRules *rules, const Subject *subject) {
    static const SizeWords words = {"minItems", "maxItems", "item"};
    return walk_check_size(walk, subject, subject->value.len, rules->size, &words) &&
           check_items(walk, rules, subject) &&
           (!rules->contains || check_contains(walk, rules, subject)) &&
           (!rules->unique || check_unique(walk, subject));
}

bool list_rules_check_unevaluated(Walk *walk, const ListRules *rules, const Subject *subject) {
    for (size_t i = 0; i < subject->value.len; i++)
        if (!subject->evaluated[i] && !check_item(walk, rules->unevaluated, subject, i))
            return false;
    return true;
}
