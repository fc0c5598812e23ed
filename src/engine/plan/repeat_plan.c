#include "plan/repeat_plan.h"

#include "plan/compile.h"
#include "plan/section.h"

static void check_keys(const Site *site, const Entries *entries) {
    const Entry *condition = &entries->at[REPEAT_WHILE], *max = &entries->at[REPEAT_MAX];
    int kinds =
        entries->at[REPEAT_COUNT].written + entries->at[REPEAT_OVER].written + condition->written;
    if (kinds > 1)
        site_error(site, "repeat takes only one of count, over and while");
    else if (kinds == 0 && !entries->has_stray)
        site_error(site, "repeat needs one of count, over and while");
    else if (condition->written && !max->written && !entries->has_stray)
        site_error(site, "while needs max, the most requests to send, as in max: 100");
    else if (max->valid && !condition->written && kinds)
        site_error(&max->site, "goes only with while");
}

static void read_over(const Site *site, Context *request, Step *step) {
    if (site->node->kind == NODE_LIST) {
        site_error(site, "must be an expression, but is a YAML list; put it in quotes, as in "
                         "'[\"a\", \"b\"]', or give the list a name in env");
        return;
    }
    const Variables *variables = &site->source->load->variables;
    size_t uses = variables->uses.count;
    const Context context = {.stage = STAGE_OVER, .task = request->task};
    step->over = (Assertion){compile_expression(site, &context), site->line};
    request->item_reads = variables_uses_since(variables, uses);
}

static void read_while(const Site *site, const Context *request, Step *step) {
    const Context context = {.stage = STAGE_WHILE, .task = request->task, .mode = STEP_SERIAL};
    const Expr *expr = compile_condition(site, &context);
    step->condition = (Assertion){expr, site->line};
    if (expr && usage_check_fields(site, step, expr))
        step->named_fields |= expr_facts(expr)->named_fields;
    if (expr && expr_facts(expr)->names & NAME_BIT(NAME_RESPONSES))
        step->response_fields |= expr_facts(expr)->response_fields;
    if (step->mode == STEP_PARALLEL)
        site_error(site, "each request waits for the response before it, so the mode cannot be "
                         "parallel");
}

void repeat_plan_read(const Site *site, Context *request, Step *step) {
    const Task *task = &site->source->load->tasks.items[request->task].task;
    Entries entries;
    section_read(site, &format_repeat, &entries);
    if (step != &task->steps[task->step_count - 1])
        site_error(site, "only a task's last step may repeat; move the steps after it to a task "
                         "that needs this one");
    check_keys(site, &entries);
    const Entry *over = &entries.at[REPEAT_OVER], *condition = &entries.at[REPEAT_WHILE];
    step->count =
        (uint32_t)section_number_or(&entries.at[condition->valid ? REPEAT_MAX : REPEAT_COUNT], 1);
    int64_t mode = section_number_or(&entries.at[REPEAT_MODE], REPEAT_MODE_SERIAL);
    request->mode = step->mode = mode == REPEAT_MODE_PARALLEL ? STEP_PARALLEL : STEP_SERIAL;
    request->has_item = over->written;
    request->has_previous = condition->written;
    if (over->valid)
        read_over(&over->site, request, step);
    if (condition->valid)
        read_while(&condition->site, request, step);
}
