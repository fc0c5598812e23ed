#include "plan/check_plan.h"

#include "plan/compile.h"
#include "plan/section.h"
#include "plan/yaml_trap.h"

typedef VECTOR(Assertion) AssertionList;

static const Expr *read_expression(const Site *site, const Context *context, Step *step) {
    const Expr *expr = compile_expression(site, context);
    if (!expr || !usage_check_fields(site, step, expr))
        return NULL;
    step->response_fields |= expr_facts(expr)->response_fields;
    step->named_fields |= expr_facts(expr)->named_fields;
    return expr;
}

static void read_assertion(const Site *site, const Context *context, Step *step,
                           AssertionList *list) {
    const Expr *expr = read_expression(site, context, step);
    if (!expr)
        return;
    step->asserted_fields |= expr_facts(expr)->named_fields;
    if (expr_facts(expr)->never_boolean)
        site_error(site,
                   "an assertion must yield true or false, and `%.*s` never does; compare it, as "
                   "in status == 200",
                   SLICE_ARG(slice_trim(expr_facts(expr)->source)));
    else
        VECTOR_PUSH(list, (Assertion){expr, site->line});
}

static void flatten(const Site *site, const Context *context, Step *step, AssertionList *list) {
    if (site->node->kind != NODE_LIST || site->node->flags & NODE_TAGGED) {
        read_assertion(site, context, step, list);
        return;
    }
    YamlSplit split = {0};
    bool is_rest = false; // of an expression whose first piece was reported
    for (size_t i = 0; i < site->node->len; i++) {
        Site item = site_of_item(site, i);
        if (!is_rest)
            flatten(&item, context, step, list);
        is_rest = site->node->flags & NODE_FLOW && yaml_trap_continues(&split, item.node);
    }
}

Assertions check_plan_read_assertions(const Site *site, const Context *context, Step *step) {
    AssertionList list = {0};
    flatten(site, context, step, &list);
    Assertions assertions = {ARENA_COPY_ARRAY(site->source->load->arena, list.items, list.count),
                             list.count};
    VECTOR_FREE(&list);
    return assertions;
}

static void read_capture(const Site *site, const Context *context, Step *step, Capture *capture) {
    const YamlNode *node = site->node;
    capture->line = site->line;
    if (node->kind != NODE_MAP || (node->len && node->pairs[0].key.kind != NODE_SCALAR)) {
        capture->expr = read_expression(site, context, step);
        return;
    }
    const YamlPair *secret =
        yaml_node_find_pair(node, slice_of(format_result.keys[RESULT_SECRET].name));
    if (!secret) {
        site_error(site, "a result is an expression, or { secret: expression }; put an expression "
                         "that holds \": \" or starts with { in quotes");
        return;
    }
    // The pieces of a split expression would pass for unknown keys.
    if (!yaml_trap_continues(&(YamlSplit){0}, &secret->value))
        section_read(site, &format_result, &(Entries){0});
    Site expression = site_of_pair(site, secret);
    capture->expr = read_expression(&expression, context, step);
    capture->secrecy = SECRECY_DECLARED;
}

static void define_result(Load *load, uint32_t task, Capture *capture, UseRange reads) {
    Variable *result = variables_get(&load->variables, VARIABLE_RESULT, task, capture->name);
    if (!result->definitions) {
        result->next = load->tasks.items[task].results;
        load->tasks.items[task].results = result;
    }
    variables_define(&load->variables, result, reads, capture);
}

void check_plan_read_results(const Site *map, const Context *context, Step *step) {
    Load *load = map->source->load;
    Capture *captures = ARENA_ARRAY(load->arena, Capture, map->node->len);
    UseRange *reads = ARENA_ARRAY(&map->source->arena, UseRange, map->node->len);
    YamlSplit split = {0};
    bool is_rest = false;
    for (const YamlPair *pair = map->node->pairs; pair < map->node->pairs + map->node->len;
         pair++) {
        Slice name = {0};
        if (is_rest) {
            yaml_trap_continues(&split, &pair->key);
        } else if (site_key(map, pair, &name)) {
            size_t uses = load->variables.uses.count;
            Site site = site_of_pair(map, pair);
            captures[step->capture_count].name = arena_copy(load->arena, name);
            read_capture(&site, context, step, &captures[step->capture_count]);
            reads[step->capture_count++] = variables_uses_since(&load->variables, uses);
        }
        is_rest = map->node->flags & NODE_FLOW && yaml_trap_continues(&split, &pair->value);
    }
    for (size_t i = 0; i < step->capture_count; i++)
        define_result(load, context->task, &captures[i], reads[i]);
    step->captures = captures;
}
