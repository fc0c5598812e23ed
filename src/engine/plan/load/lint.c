#include "plan/load/lint.h"

#include "plan/load/step_list.h"

// Each prefix of a chain is a list, and each warning repeats its assertion, so both are bounded.
enum { LONGEST_LIST = 1000, MOST_WARNINGS = 5 };

static void add_counted_lists(Table *counted, Assertions assertions) {
    for (size_t i = 0; i < assertions.count; i++) {
        const ExprFacts *facts = expr_facts(assertions.items[i].expr);
        for (size_t j = 0; j < facts->counted_count; j++) {
            if (facts->lists_counted[j].len <= LONGEST_LIST &&
                !table_find(counted, facts->lists_counted[j]))
                table_add(counted, facts->lists_counted[j]);
        }
    }
}

// That no message came at all is a proper way for none of them to be bad.
static bool expects_silence(const ExprFacts *facts, Slice list) {
    return slice_is(list, "messages") &&
           slice_starts_with(slice_trim(facts->source), SLICE("messages none"));
}

static void lint_quantifiers(const Site *step, const char *key, Assertions assertions,
                             const Table *counted) {
    for (size_t i = 0; i < assertions.count; i++) {
        const ExprFacts *facts = expr_facts(assertions.items[i].expr);
        for (size_t j = 0, warned = 0; j < facts->assumed_count && warned < MOST_WARNINGS; j++) {
            Slice list = facts->lists_assumed[j];
            if (list.len > LONGEST_LIST || table_find(counted, list) ||
                expects_silence(facts, list))
                continue;
            warned++;
            Site site = site_named(step, slice_of(key), assertions.items[i].line);
            site_warn(&site,
                      "\"%.*s\" holds on an empty %.*s; add %.*s count N or a len() assertion on "
                      "it in the same step",
                      SLICE_ARG(slice_trim(facts->source)), SLICE_ARG(list), SLICE_ARG(list));
        }
    }
}

// The first {{ … }} that reads a value of the plan, less its braces; empty where there is none.
// Other braces are likely to be text that the server is meant to send.
static Slice quoted_template(Slice source) {
    static const char *const starts[] = {"env.", "run.",      "results.", "tasks.", "repeat.",
                                         "row.", "previous.", "params.",  "flow."};
    for (Slice rest = source; slice_contains(rest, SLICE("{{"));) {
        rest = slice_skip(rest, slice_find(rest, SLICE("{{")) + 2);
        Slice inside = slice_trim(rest);
        for (size_t i = 0; i < COUNT_OF(starts); i++) {
            if (!slice_starts_with(inside, slice_of(starts[i])))
                continue;
            if (!slice_contains(inside, SLICE("}}")))
                return (Slice){0};
            return slice_trim(slice_take(inside, slice_find(inside, SLICE("}}"))));
        }
    }
    return (Slice){0};
}

void lint_expression(const Site *site, const Expr *expr) {
    Slice bare = expr_facts(expr)->bare_operand;
    if (bare.len)
        site_warn(site,
                  "`%.*s` is never true or false, as it must be after `and` or `or`; for one of "
                  "several values, write status in [200, 201]",
                  SLICE_ARG(bare));
    Slice inside = quoted_template(expr_facts(expr)->source);
    if (inside.len)
        site_error(
            site,
            "a string in an expression is not a template, so {{ %.*s }} would stay as it is; "
            "write %.*s outside the quotes, and join text to it with +",
            SLICE_ARG(inside), SLICE_ARG(inside));
}

void lint_step(const Site *site, const Task *task, const Step *step) {
    const Frame *frame = site->source->load->frame;
    if (step->asserts.count + step->details->until.count == 0 && !step->details->snapshot &&
        step->kind->passes_on && step->kind->passes_on(step))
        site_warn(site, "step %u of %s%.*s has no assert, so it passes on %s", step->number,
                  frame->outer ? "an undo in " : "",
                  SLICE_ARG(frame->flow ? frame->flow->name : task->name),
                  step->kind->passes_on(step));
    Table counted = {0};
    // A step with `for` sends at least once.
    if (step->details->load)
        table_add(&counted, SLICE("responses"));
    // Only a receive with `for` or `end` may pass on no messages, and one with `count` has so many.
    if (!step->kind->passes_on)
        table_add(&counted, SLICE("messages"));
    add_counted_lists(&counted, step->details->until);
    add_counted_lists(&counted, step->asserts);
    lint_quantifiers(site, "waitFor", step->details->until, &counted);
    lint_quantifiers(site, "assert", step->asserts, &counted);
    table_free(&counted);
}
