#include "expr/facts.h"

#include "base/vector.h"
#include "expr/function.h"

typedef struct {
    ExprFacts facts;
    Arena *arena;
    VECTOR(Reference) references;
    VECTOR(Slice) assumed, counted;
    VECTOR(const Node *) early_tests, code_tests;
} Survey;

typedef enum { SHAPE_OTHER, SHAPE_RESPONSE, SHAPE_RESPONSES } Shape;

static bool is_call_with(const Node *node, FunctionTrait trait) {
    return node->op == OP_CALL && node->function->traits & trait;
}

static void name_field(Survey *survey, Name name) {
    survey->facts.response_fields |= NAME_BIT(name) & NAMES_OF_RESPONSE;
    survey->facts.named_fields |= NAME_BIT(name) & NAMES_OF_RESPONSE;
}

static Shape survey_name(Survey *survey, const Node *node) {
    survey->facts.names |= NAME_BIT(node->name);
    name_field(survey, node->name);
    if (node->name == NAME_RESPONSE || node->name == NAME_RESPONSES) {
        // An explanation shows responses by their code.
        survey->facts.response_fields |= names_with(FIELD_IS_CODE);
        return node->name == NAME_RESPONSE ? SHAPE_RESPONSE : SHAPE_RESPONSES;
    }
    if (node->name > NAME_RESPONSES) {
        Reference reference = {.name = node->name};
        for (const Node *step = node->next;
             step && step->op == OP_FIELD && reference.key_count < COUNT_OF(reference.keys);
             step = step->next)
            reference.keys[reference.key_count++] = step->key;
        VECTOR_PUSH(&survey->references, reference);
    }
    return SHAPE_OTHER;
}

// Responses that go anywhere not known to be harmless may have every field read.
static Shape survey_step(Survey *survey, const Node *node, Shape subject) {
    if (subject == SHAPE_RESPONSE && node->op == OP_FIELD) {
        name_field(survey, node->name);
        const Node *phase = node->next;
        if (name_has(node->name, FIELD_IS_DURATION) &&
            !(phase && phase->op == OP_FIELD && slice_is(phase->key, "total")))
            survey->facts.reads_phases = true;
        return SHAPE_OTHER;
    }
    if (subject != SHAPE_OTHER && node->op == OP_CONTAINS &&
        node_is_literal(node->operands[0], VALUE_OBJECT))
        for (NameSet codes = names_with(FIELD_IS_CODE); codes; codes &= codes - 1)
            if (value_at(node->operands[0]->literal, name_text(names_first(codes))).kind !=
                VALUE_ABSENT)
                name_field(survey, names_first(codes));
    if (subject == SHAPE_RESPONSES && node->op == OP_INDEX)
        return SHAPE_RESPONSE;
    if (subject == SHAPE_RESPONSES && (node->op == OP_SLICE || node->op == OP_WHERE))
        return SHAPE_RESPONSES;
    bool only_walks =
        node_is_loop(node) || node->op == OP_COUNT || is_call_with(node, FUNCTION_COUNTS);
    if (subject == SHAPE_RESPONSE || (subject == SHAPE_RESPONSES && !only_walks))
        survey->facts.response_fields |= NAMES_OF_RESPONSE;
    if (is_call_with(node, FUNCTION_READS_HEADERS)) {
        survey->facts.names |= names_with(FIELD_IS_HEADERS);
        survey->facts.response_fields |= names_with(FIELD_IS_HEADERS);
    }
    return SHAPE_OTHER;
}

static Slice bound_text(const Node *bound) {
    return bound ? bound->text : SLICE("");
}

static void survey_position(Survey *survey, const Node *responses) {
    const Node *step = responses->next;
    while (step && (step->op == OP_WHERE || step->op == OP_MAP))
        step = step->next;
    Slice *position = &survey->facts.position_in_responses;
    if (!step || position->len)
        return;
    if (step->op == OP_INDEX)
        *position = arena_format(survey->arena, "index %.*s", SLICE_ARG(step->operands[0]->text));
    if (step->op == OP_SLICE)
        *position =
            arena_format(survey->arena, "slice %.*s:%.*s", SLICE_ARG(bound_text(step->operands[0])),
                         SLICE_ARG(bound_text(step->operands[1])));
}

static void survey_reads(Survey *survey, const Node *last, Shape element);

static void survey_early_test(Survey *survey, const Node *early_test) {
    NameSet outside = survey->facts.response_fields;
    survey_reads(survey, early_test->operands[0], SHAPE_RESPONSE);
    survey->facts.early_fields |= survey->facts.response_fields;
    survey->facts.response_fields = outside;
    VECTOR_PUSH(&survey->early_tests, early_test);
}

static void survey_reads(Survey *survey, const Node *last, Shape element) {
    Shape shape = SHAPE_OTHER;
    size_t required = survey->references.count;
    for (const Node *node = last->head; node != last->next; node = node->next) {
        if (node->op == OP_CALL && strcmp(node->function->name, "default") == 0)
            while (required < survey->references.count)
                survey->references.items[required++].is_optional = true;
        Shape inner = shape == SHAPE_RESPONSES ? SHAPE_RESPONSE : SHAPE_OTHER;
        for (uint32_t i = 0; i < node->operand_count; i++) {
            if (!node->operands[i])
                continue;
            if (node_is_early_test(node))
                survey_early_test(survey, node);
            else
                survey_reads(survey, node->operands[i], node_is_loop(node) ? inner : element);
        }
        if (node->op == OP_NAME && node->name == NAME_RESPONSES)
            survey_position(survey, node);
        if (node->op == OP_NAME)
            shape = survey_name(survey, node);
        else
            shape = node->op == OP_IT ? element : survey_step(survey, node, shape);
    }
    if (shape != SHAPE_OTHER)
        survey->facts.response_fields |= NAMES_OF_RESPONSE;
}

static void find_code_tests(Survey *survey, const Node *last) {
    for (; last->op == OP_AND; last = last->subject)
        find_code_tests(survey, last->operands[0]);
    Survey part = {.arena = survey->arena};
    survey_reads(&part, last, SHAPE_OTHER);
    if (part.facts.named_fields & names_with(FIELD_IS_CODE))
        VECTOR_PUSH(&survey->code_tests, last);
    VECTOR_FREE(&part.early_tests);
    VECTOR_FREE(&part.references);
}

// The list on which the length of this one depends, and nothing else does.
static const Node *underlying_list(const Node *list) {
    while (list->op == OP_MAP || (list->op == OP_SLICE && !list->operands[1]))
        list = list->subject;
    return list;
}

static void assume(Survey *survey, const Node *subject) {
    const Node *list = underlying_list(subject);
    // A slice with an end is absent, not empty, where the list is too short.
    if (list->op != OP_LITERAL && list->op != OP_LIST && list->op != OP_SLICE)
        VECTOR_PUSH(&survey->assumed, list->text);
}

// Where a list has elements, so have those that it was taken from.
static void count(Survey *survey, const Node *subject, bool has_elements) {
    const Node *list = underlying_list(subject);
    VECTOR_PUSH(&survey->counted, list->text);
    while (has_elements && (list->op == OP_WHERE || list->op == OP_SLICE)) {
        list = underlying_list(list->subject);
        VECTOR_PUSH(&survey->counted, list->text);
    }
}

// What a test of a list's length makes of an empty one.
typedef enum { EMPTY_UNDECIDED, EMPTY_PASSES, EMPTY_FAILS } EmptyCase;

// `length` is the side of the count or the comparison that gives the length.
static EmptyCase judge_empty(const Node *test, const Node *length, bool affirmed) {
    if (!test || (test->op != OP_COUNT && test->op != OP_COMPARE))
        return EMPTY_UNDECIDED;
    bool is_left = length != test->operands[0];
    const Node *bound = is_left ? test->operands[0] : test->subject;
    Relation below = is_left ? RELATION_LESS : RELATION_GREATER;
    if (!node_is_literal(bound, VALUE_NUMBER))
        return affirmed && test->relation == (RELATION_UNEQUAL ^ below) ? EMPTY_FAILS
                                                                        : EMPTY_UNDECIDED;
    int sign = number_compare(value_text(bound->literal), SLICE("0"));
    Relation order = sign > 0 ? below : sign < 0 ? RELATION_UNEQUAL ^ below : RELATION_EQUAL;
    return ((test->relation & order) != 0) == affirmed ? EMPTY_PASSES : EMPTY_FAILS;
}

// That a `where` leaves nothing says nothing if it was given nothing.
static void survey_length(Survey *survey, const Node *subject, EmptyCase outcome) {
    const Node *list = underlying_list(subject);
    if (outcome == EMPTY_PASSES && list->op == OP_WHERE)
        assume(survey, list->subject);
    count(survey, subject, outcome == EMPTY_FAILS);
}

// Whether the expression needs the two sides of a comparison to be equal.
static bool needs_equal(const Node *test, bool affirmed) {
    return test && test->op == OP_COMPARE &&
           test->relation == (affirmed ? RELATION_EQUAL : RELATION_UNEQUAL);
}

static void survey_list_comparison(Survey *survey, const Node *list, const Node *other,
                                   bool equal) {
    if (node_is_literal(other, VALUE_LIST) || other->op == OP_LIST) {
        bool is_empty = other->op == OP_LITERAL && other->literal.len == 0;
        survey_length(survey, list, is_empty && equal ? EMPTY_PASSES : EMPTY_UNDECIDED);
    }
}

static void survey_index(Survey *survey, const Node *index, bool affirmed) {
    const Node *test = index->next;
    bool needs_nil =
        (needs_equal(test, affirmed) && node_is_literal(test->operands[0], VALUE_NIL)) ||
        (test && affirmed && test->op == OP_IS && test->type.kind == VALUE_NIL);
    survey_length(survey, index->subject, needs_nil ? EMPTY_PASSES : EMPTY_UNDECIDED);
}

// Only the form of a `where` or a `map` shows that what is searched is a list, and not a text.
static void survey_search(Survey *survey, const Node *whole, bool affirmed) {
    if (affirmed)
        count(survey, whole, true);
    else if (whole->op == OP_WHERE || whole->op == OP_MAP)
        assume(survey, whole);
}

// `not x`, `x == false` and `x != true`.
static bool negates(const Node *node) {
    if (node->op != OP_COMPARE)
        return node->op == OP_NOT;
    const Node *truth = node->subject->op == OP_LITERAL ? node->subject : node->operands[0];
    return node_is_literal(truth, VALUE_BOOLEAN) && needs_equal(node, !truth->literal.boolean);
}

// `affirmed` is whether the expression needs this part to hold, rather than to fail. `parent` has
// it as an operand, or is NULL.
static void survey_lists(Survey *survey, const Node *last, const Node *parent, bool affirmed) {
    for (const Node *node = last; node->subject; node = node->subject) {
        if (negates(node)) {
            affirmed = !affirmed;
        } else if (node->op == OP_ALL || node->op == OP_NONE || node->op == OP_ANY) {
            if (affirmed == (node->op == OP_ANY))
                count(survey, node->subject, true);
            else
                assume(survey, node->subject);
        } else if (node->op == OP_COUNT) {
            survey_length(survey, node->subject, judge_empty(node, node->subject, affirmed));
        } else if (is_call_with(node, FUNCTION_COUNTS)) {
            survey_length(survey, node->subject,
                          judge_empty(node->next ? node->next : parent, node, affirmed));
        } else if (node->op == OP_INDEX) {
            survey_index(survey, node, affirmed);
        } else if (node->op == OP_COMPARE) {
            bool equal = needs_equal(node, affirmed);
            survey_list_comparison(survey, node->subject, node->operands[0], equal);
            survey_list_comparison(survey, node->operands[0], node->subject, equal);
        } else if (node->op == OP_CONTAINS || node->op == OP_IN) {
            survey_search(survey, node->op == OP_IN ? node->operands[0] : node->subject, affirmed);
        }
        if (node->operand_count && node->operands[0] && !node_is_loop(node))
            survey_lists(survey, node->operands[0], node, affirmed);
    }
}

static bool is_never_boolean(const Node *root) {
    switch (root->op) {
    case OP_LITERAL:
        return root->literal.kind != VALUE_BOOLEAN;
    case OP_NAME:
        return !name_has(root->name, FIELD_MAY_BE_BOOLEAN);
    case OP_CALL:
        return !(root->function->traits & FUNCTION_MAY_BE_BOOLEAN);
    case OP_LIST:
    case OP_OBJECT:
    case OP_SLICE:
    case OP_WHERE:
    case OP_MAP:
    case OP_NEGATE:
    case OP_ARITHMETIC:
        return true;
    default:
        return false;
    }
}

static Slice find_bare_operand(const Node *last) {
    for (const Node *node = last; node; node = node->subject) {
        if ((node->op == OP_AND || node->op == OP_OR) && is_never_boolean(node->operands[0]))
            return node->operands[0]->text;
    }
    return (Slice){0};
}

ExprFacts facts_gather(const Node *root, Slice source, Arena *arena) {
    Survey survey = {.facts = {.source = source, .never_boolean = is_never_boolean(root)},
                     .arena = arena};
    survey_reads(&survey, root, SHAPE_OTHER);
    survey_lists(&survey, root, NULL, true);
    if (survey.facts.named_fields & names_with(FIELD_IS_CODE))
        find_code_tests(&survey, root);
    ExprFacts facts = survey.facts;
    facts.code_test_count = survey.code_tests.count;
    facts.code_tests = ARENA_COPY_ARRAY(arena, survey.code_tests.items, facts.code_test_count);
    VECTOR_FREE(&survey.code_tests);
    facts.bare_operand = find_bare_operand(root);
    facts.early_fields &= ~facts.response_fields;
    facts.response_fields |= facts.early_fields;
    facts.early_test_count = survey.early_tests.count;
    facts.early_tests = ARENA_COPY_ARRAY(arena, survey.early_tests.items, facts.early_test_count);
    facts.reference_count = survey.references.count;
    facts.references = ARENA_COPY_ARRAY(arena, survey.references.items, facts.reference_count);
    facts.assumed_count = survey.assumed.count;
    facts.lists_assumed = ARENA_COPY_ARRAY(arena, survey.assumed.items, facts.assumed_count);
    facts.counted_count = survey.counted.count;
    facts.lists_counted = ARENA_COPY_ARRAY(arena, survey.counted.items, facts.counted_count);
    VECTOR_FREE(&survey.early_tests);
    VECTOR_FREE(&survey.references);
    VECTOR_FREE(&survey.assumed);
    VECTOR_FREE(&survey.counted);
    return facts;
}

typedef struct {
    ExprOutline outline;
    VECTOR(Read) reads;
} Outliner;

static bool is_fixed_access(const Node *node) {
    return node &&
           (node->op == OP_FIELD || (node->op == OP_INDEX && node->operands[0]->op == OP_LITERAL));
}

static const Node *end_of_path(const Node *node) {
    while (is_fixed_access(node->next))
        node = node->next;
    return node;
}

static void note_read(Outliner *outliner, const Node *node, bool in_loop) {
    Read read = {.name = NAME_COUNT, .in_loop = in_loop};
    if (node->op == OP_NAME) {
        read.source = end_of_path(node)->text;
        read.name = node->name;
        read.at = node->text.data + slice_find(node->text, slice_of(name_text(node->name)));
    } else if (node->op == OP_CALL && node->function->traits & FUNCTION_READS_HEADERS) {
        read.name = names_first(names_with(FIELD_IS_HEADERS));
        read.source = slice_of(name_text(read.name));
    } else if (node->op == OP_LITERAL && slice_contains(node->text, SLICE("file"))) {
        read.source = node->text;
    }
    if (read.source.len)
        VECTOR_PUSH(&outliner->reads, read);
}

static bool tells_only_shape(const Function *function) {
    return function->traits & FUNCTION_COUNTS || strcmp(function->name, "keys") == 0;
}

static bool loses_keys(const Node *node) {
    return (node->op == OP_CALL && !tells_only_shape(node->function)) ||
           (node->op == OP_MAP && node->operands[0]->op != OP_FIELD);
}

static bool is_spelt(const Node *node) {
    return node_is_literal(node, VALUE_STRING) && node->literal.len > 0;
}

static bool is_reshaped(const Node *node) {
    return node->reshaped || node->op == OP_SLICE;
}

static bool spells_reshaped(const Node *node) {
    return node->op == OP_COMPARE && ((is_reshaped(node->subject) && is_spelt(node->operands[0])) ||
                                      (is_reshaped(node->operands[0]) && is_spelt(node->subject)));
}

static void outline_chain(Outliner *outliner, const Node *last, bool in_loop) {
    for (const Node *node = last->head; node; node = node->next) {
        note_read(outliner, node, in_loop);
        outliner->outline.loses_keys |= loses_keys(node);
        outliner->outline.spells_reshaped |= spells_reshaped(node);
        for (uint32_t i = 0; i < node->operand_count; i++)
            if (node->operands[i])
                outline_chain(outliner, node->operands[i], in_loop || node_is_loop(node));
    }
}

ExprOutline facts_outline(const Expr *expr, Arena *arena) {
    const Node *root = expr->root;
    Outliner outliner = {0};
    outline_chain(&outliner, root, false);
    ExprOutline outline = outliner.outline;
    outline.is_path = root->head->op == OP_NAME && end_of_path(root->head) == root;
    outline.is_operand = root->op <= OP_SLICE || (root->op >= OP_CALL && root->op <= OP_ARITHMETIC);
    outline.read_count = outliner.reads.count;
    outline.reads = ARENA_COPY_ARRAY(arena, outliner.reads.items, outline.read_count);
    VECTOR_FREE(&outliner.reads);
    return outline;
}
