#include "expr/operators.h"

#include "expr/function.h"
#include "expr/typo.h"
#include "value/diff.h"

typedef struct {
    Arena *arena;
    Difference *differences;
    size_t max, total;
    Slice meant;
} Walk;

static bool goes_on(const Walk *walk) {
    return walk->max > 0 || walk->total == 0;
}

static void visit(Walk *walk, Value whole, Value part, const Path *path) {
    part = value_force(part, walk->arena);
    if (part.kind == VALUE_OBJECT && (whole.kind == VALUE_OBJECT || whole.kind == VALUE_LAZY)) {
        for (uint32_t i = 0; i < part.len && goes_on(walk); i++) {
            const Member *member = &part.members[i];
            Value field = value_field(whole, member->key, walk->arena);
            if (field.kind == VALUE_ABSENT && walk->total == 0)
                walk->meant = typo_find_key(whole, member->key, walk->arena);
            visit(walk, field, member->value, &(Path){.parent = path, .key = member->key});
        }
    } else if (part.kind == VALUE_LIST && whole.kind == VALUE_LIST && whole.len == part.len) {
        for (uint32_t i = 0; i < part.len && goes_on(walk); i++)
            visit(walk, whole.items[i], part.items[i], &(Path){.parent = path, .index = i});
    } else if (!value_equal(whole, part)) {
        if (walk->total < walk->max)
            walk->differences[walk->total] =
                (Difference){path_copy(path, walk->arena), whole, part};
        walk->total++;
    }
}

// As diff_values, with the whole on the left. With `max` 0 it stops counting at the first. Where
// the first is a key that the whole lacks, `meant` gets any of which it is a likely typo.
static size_t subset_differences(Value whole, Value part, Arena *arena, Difference *differences,
                                 size_t max, Slice *meant) {
    Walk walk = {.arena = arena, .differences = differences, .max = max};
    visit(&walk, whole, part, NULL);
    *meant = walk.meant;
    return walk.total;
}

// One side of a comparison.
typedef struct {
    const Node *node;
    Cursor at;
} Side;

// Shorter lists are searched faster than they are hashed.
enum { SHORTEST_HASHED_LIST = 8 };

static KindSet kinds_like(Value value) {
    KindSet kind = KIND(value.kind);
    return kind & KINDS_TEXT ? KINDS_TEXT : kind & KINDS_OBJECT ? KINDS_OBJECT : kind;
}

static bool are_alike(Value a, Value b) {
    return kinds_like(a) & KIND(b.kind);
}

static bool is_nil_or_missing(Value value) {
    return value.kind == VALUE_NIL || absence_is(value, ABSENT_MISSING);
}

int comparison_order(Value a, Value b) {
    if (a.kind == VALUE_NUMBER)
        return number_compare(value_text(a), value_text(b));
    if (a.kind == VALUE_DURATION)
        return (a.duration > b.duration) - (a.duration < b.duration);
    if (a.kind == VALUE_TIME)
        return instant_compare(value_instant(a), value_instant(b));
    return slice_compare(value_text(a), value_text(b));
}

Value comparison_relate(Relation relation, int order) {
    return value_boolean(relation & (order < 0   ? RELATION_LESS
                                     : order > 0 ? RELATION_GREATER
                                                 : RELATION_EQUAL));
}

Value comparison_clash(Evaluator *evaluator, const Node *node, const Cursor *cursor,
                       const char *wanted) {
    access_note_not_json(evaluator, cursor);
    return absence_report(evaluator->trace, cursor->place, ABSENT_CLASH, "%.*s is %s, not %s",
                          SLICE_ARG(node->text), absence_kind_words(cursor->value), wanted);
}

static Value clash_of_sides(Evaluator *evaluator, const Side *left, const Side *right) {
    Value a = left->at.value, b = right->at.value;
    KindSet kinds = KIND(a.kind) | KIND(b.kind);
    const char *cure = "";
    if (kinds == KINDS_QUANTITY)
        cure = "; a duration has a unit, as in 250ms";
    else if (kinds == (KIND(VALUE_STRING) | KIND(VALUE_NUMBER)))
        cure = "; convert one with number() or string()";
    else if (kinds == (KIND(VALUE_TIME) | KIND(VALUE_STRING)))
        cure = "; read the string with time()";
    else if (kinds == (KIND(VALUE_TIME) | KIND(VALUE_NUMBER)))
        cure = "; unix() gives a time in seconds";
    access_note_not_json(evaluator, &left->at);
    return absence_report(evaluator->trace, left->at.place, ABSENT_CLASH,
                          "cannot compare %s with %s%s", absence_kind_words(a),
                          absence_kind_words(b), cure);
}

static Value gap_of_sides(Evaluator *evaluator, const Side *left, const Side *right) {
    return absence_worse(absence_from(evaluator->trace, left->node, left->at.value),
                         absence_from(evaluator->trace, right->node, right->at.value));
}

// The paths start from whichever side is not a literal.
static void trace_differences(Trace *trace, const Side *left, const Side *right,
                              const Difference *differences, size_t total) {
    const Side *named = left->node->op == OP_LITERAL ? right : left;
    size_t shown = total < TRACE_MAX_NAMED ? total : TRACE_MAX_NAMED;
    for (const Difference *it = differences; it < differences + shown; it++) {
        trace_path(trace, named->node, it->path);
        trace_words(trace, " differs: ");
        trace_value(trace, it->left, place_below(left->at.place, it->path, trace->scratch));
        trace_words(trace, " vs ");
        trace_value(trace, it->right, place_below(right->at.place, it->path, trace->scratch));
        bool exists = !is_absent(named == left ? it->left : it->right);
        const Path *nearest = exists || !it->path ? it->path : it->path->parent;
        trace_end_line(trace, place_below(named->at.place, nearest, trace->scratch));
    }
    trace_count_rest(trace, total - shown, "difference", "differences");
}

// A nil that is data may itself be the fault, so only one that the plan spells stands for absence.
static Value absent_beside_nil(Evaluator *evaluator, const Side *absent) {
    if (evaluator->trace) {
        trace_words(evaluator->trace,
                    "absent equals only a nil that is written out; for an optional key, write "
                    "default(%.*s, nil)",
                    SLICE_ARG(absent->node->text));
        trace_end_line(evaluator->trace, NULL);
    }
    return absence_from(evaluator->trace, absent->node, absent->at.value);
}

static Value test_equality(Evaluator *evaluator, Relation relation, const Side *left,
                           const Side *right) {
    Value a = left->at.value, b = right->at.value;
    if (a.kind == VALUE_NIL || b.kind == VALUE_NIL) {
        const Side *other = a.kind == VALUE_NIL ? right : left;
        const Side *nil = other == left ? right : left;
        if (absence_is(other->at.value, ABSENT_MISSING) && nil->node->op != OP_LITERAL)
            return absent_beside_nil(evaluator, other);
        if (is_nil_or_missing(other->at.value) || !absence_follows_from(other->at.value))
            return comparison_relate(relation, !is_nil_or_missing(other->at.value));
        return absence_from(evaluator->trace, other->node, other->at.value);
    }
    if (absence_follows_from(a) || absence_follows_from(b))
        return gap_of_sides(evaluator, left, right);
    if (!are_alike(a, b))
        return clash_of_sides(evaluator, left, right);
    bool equal = value_equal(a, b);
    if (evaluator->trace && !equal && relation == RELATION_EQUAL &&
        KIND(a.kind) & (KIND(VALUE_LIST) | KINDS_OBJECT)) {
        Difference differences[TRACE_MAX_NAMED];
        size_t total = diff_values(a, b, evaluator->arena, differences, COUNT_OF(differences));
        trace_differences(evaluator->trace, left, right, differences, total);
    }
    return comparison_relate(relation, !equal);
}

static Value test_order(Evaluator *evaluator, Relation relation, const Side *left,
                        const Side *right) {
    Value a = left->at.value, b = right->at.value;
    if (!are_alike(a, b))
        return clash_of_sides(evaluator, left, right);
    if (!(KIND(a.kind) & (KINDS_QUANTITY | KINDS_TEXT | KIND(VALUE_TIME))))
        return comparison_clash(evaluator, left->node, &left->at,
                                "a number, a duration, a time or a string");
    return comparison_relate(relation, comparison_order(a, b));
}

static Value test_count(Evaluator *evaluator, Relation relation, const Side *list,
                        const Side *wanted) {
    if (list->at.value.kind != VALUE_LIST)
        return comparison_clash(evaluator, list->node, &list->at, "a list");
    if (wanted->at.value.kind != VALUE_NUMBER)
        return comparison_clash(evaluator, wanted->node, &wanted->at, "a number");
    uint32_t count = list->at.value.len;
    // The line that shows `responses` has counted them.
    if (evaluator->trace &&
        !(count && list->node->op == OP_NAME && list->node->name == NAME_RESPONSES)) {
        trace_words(evaluator->trace, "%.*s has %u element%s", SLICE_ARG(list->node->text), count,
                    count == 1 ? "" : "s");
        trace_end_line(evaluator->trace, list->at.place);
    }
    return comparison_relate(
        relation, comparison_order(value_integer(evaluator->arena, count), wanted->at.value));
}

// NULL unless the list is long and will be searched again.
static const ValueSet *index_of(Evaluator *evaluator, const Side *list) {
    Value items = list->at.value;
    if (items.len < SHORTEST_HASHED_LIST)
        return NULL;
    if (list->node->grows && accumulators_of(evaluator))
        return accumulator_set(accumulators_of(evaluator), list->node, items);
    Memo *memo = evaluator_memo(evaluator, list->node);
    if (memo && !memo->set) {
        ValueSet set = value_set_of(items, &memo->arena);
        memo->set = ARENA_COPY_ARRAY(&memo->arena, &set, 1);
    }
    return memo ? memo->set : NULL;
}

// Where the value is not found, `kinds` gets those of the list's elements.
static bool search(Evaluator *evaluator, const Side *list, Value wanted, KindSet *kinds) {
    Value items = list->at.value;
    const ValueSet *set = index_of(evaluator, list);
    if (set) {
        *kinds = set->kinds;
        return value_set_find(set, wanted) != VALUE_SET_NONE;
    }
    for (uint32_t i = 0; i < items.len; i++) {
        if (value_equal(items.items[i], wanted))
            return true;
        *kinds |= KIND(items.items[i].kind);
    }
    return false;
}

// Of a list that holds a nil.
static bool spells_nil(const Node *list) {
    for (uint32_t i = 0; list->op == OP_LIST && i < list->operand_count; i++) {
        if (node_is_literal(list->operands[i], VALUE_NIL))
            return true;
    }
    return list->op == OP_LITERAL;
}

// As `list any (it == element)`, except that nothing absent is known to be outside an empty list.
static Value test_membership(Evaluator *evaluator, const Side *list, const Side *element) {
    Value wanted = element->at.value;
    if (is_nil_or_missing(wanted))
        wanted = value_of_kind(VALUE_NIL);
    else if (absence_follows_from(wanted))
        return absence_from(evaluator->trace, element->node, wanted);
    KindSet kinds = 0;
    if (search(evaluator, list, wanted, &kinds))
        return is_absent(element->at.value) && !spells_nil(list->node)
                   ? absent_beside_nil(evaluator, element)
                   : value_boolean(true);
    if (is_absent(element->at.value))
        return absence_from(evaluator->trace, element->node, element->at.value);
    KindSet others = kinds & ~(kinds_like(wanted) | KIND(VALUE_NIL));
    if (!others || wanted.kind == VALUE_NIL)
        return value_boolean(false);
    Value other = value_of_kind((ValueKind)__builtin_ctz(others));
    return absence_report(evaluator->trace, list->at.place,
                          other.kind == VALUE_NOT_APPLICABLE ? ABSENT_NOT_APPLICABLE : ABSENT_CLASH,
                          "cannot compare %s with an element that is %s",
                          absence_kind_words(wanted), absence_kind_words(other));
}

Value comparison_unless_empty(Evaluator *evaluator, const Node *node, const Cursor *part) {
    // The parser makes a literal of file() too.
    if (value_force(part->value, evaluator->arena).len ||
        (node->op == OP_LITERAL && !slice_contains(node->text, SLICE("file"))))
        return part->value;
    return absence_report(evaluator->trace, part->place, ABSENT_MISTAKE,
                          "%.*s is empty, so it would match anything; give it a value, or test "
                          "len(%.*s) == 0 first",
                          SLICE_ARG(node->text), SLICE_ARG(node->text));
}

static Value test_subset(Evaluator *evaluator, const Side *whole, const Side *part) {
    if (!are_alike(whole->at.value, part->at.value))
        return comparison_clash(evaluator, part->node, &part->at,
                                "an object; has(x, \"key\") looks for a key");
    Value sought = comparison_unless_empty(evaluator, part->node, &part->at);
    if (is_absent(sought))
        return sought;
    Slice meant;
    Difference differences[TRACE_MAX_NAMED];
    size_t total = subset_differences(whole->at.value, sought, evaluator->arena, differences,
                                      evaluator->trace ? COUNT_OF(differences) : 0, &meant);
    if (evaluator->trace)
        trace_differences(evaluator->trace, whole, part, differences, total);
    if (!meant.len)
        return value_boolean(total == 0);
    return absence_report(evaluator->trace, whole->at.place, ABSENT_MISTAKE,
                          "%.*s lacks a key of the subset%s If not, test for it with has() first",
                          SLICE_ARG(whole->node->text), typo_question(meant, evaluator->arena));
}

static Value test_text(Evaluator *evaluator, bool (*test)(Slice, Slice), const Side *text,
                       const Side *part) {
    const Side *other = KIND(text->at.value.kind) & KINDS_TEXT ? part : text;
    if (!(KIND(other->at.value.kind) & KINDS_TEXT))
        return comparison_clash(evaluator, other->node, &other->at, "a string");
    Value sought = comparison_unless_empty(evaluator, part->node, &part->at);
    return is_absent(sought) ? sought
                             : value_boolean(test(value_text(text->at.value), value_text(sought)));
}

static Value test_containment(Evaluator *evaluator, const Side *whole, const Side *part) {
    Value value = whole->at.value;
    if (value.kind == VALUE_LIST)
        return test_membership(evaluator, whole, part);
    if (absence_follows_from(value) || absence_follows_from(part->at.value))
        return gap_of_sides(evaluator, whole, part);
    if (KIND(value.kind) & KINDS_OBJECT)
        return test_subset(evaluator, whole, part);
    if (!(KIND(value.kind) & KINDS_TEXT))
        return comparison_clash(evaluator, whole->node, &whole->at,
                                "a string, a list or an object");
    return test_text(evaluator, slice_contains, whole, part);
}

Value comparison_step(Evaluator *evaluator, const Node *node, const Cursor *cursor) {
    Side left = {node->subject, *cursor};
    Side right = {node->operands[0], evaluator_follow(evaluator, node->operands[0])};
    if (node->op == OP_COMPARE &&
        (node->relation == RELATION_EQUAL || node->relation == RELATION_UNEQUAL))
        return test_equality(evaluator, node->relation, &left, &right);
    if (node->op == OP_IN)
        return test_containment(evaluator, &right, &left);
    if (node->op == OP_CONTAINS)
        return test_containment(evaluator, &left, &right);
    if (absence_follows_from(left.at.value) || absence_follows_from(right.at.value))
        return gap_of_sides(evaluator, &left, &right);
    if (node->op == OP_COMPARE)
        return test_order(evaluator, node->relation, &left, &right);
    if (node->op == OP_COUNT)
        return test_count(evaluator, node->relation, &left, &right);
    return test_text(evaluator, node->op == OP_STARTS_WITH ? slice_starts_with : slice_ends_with,
                     &left, &right);
}
