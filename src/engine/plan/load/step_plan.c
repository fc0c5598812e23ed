#include "plan/load/step_plan.h"

#include "plan/format/section.h"
#include "plan/format/yaml_trap.h"
#include "plan/load/compile.h"
#include "plan/load/fingerprint.h"
#include "plan/load/lint.h"
#include "plan/load/snapshots.h"
#include "plan/load/step_list.h"
#include "plan/load/step_source.h"
#include "plan/problem.h"

typedef VECTOR(Assertion) AssertionList;

// A kind that must open has a body only where it was refused.
static bool leaves_body_open(const Step *step) {
    return step->details->opens.len && step->kind->can_open && !step->kind->must_open;
}

static const Expr *read_expression(const Site *site, const Context *context, Step *step) {
    const Expr *expr = compile_expression(site, context);
    if (!expr || !compile_check_fields(site, step, expr))
        return NULL;
    if (leaves_body_open(step) && expr_facts(expr)->named_fields & names_with(FIELD_IS_CONTENT)) {
        site_error(site,
                   "a step with open ends before its body comes; read that in a later step, with "
                   "receive: { from: %.*s }",
                   SLICE_ARG(step->details->opens));
        return NULL;
    }
    plan_step_draft(step)->response_fields |= expr_facts(expr)->response_fields;
    plan_step_draft(step)->named_fields |= expr_facts(expr)->named_fields;
    return expr;
}

static void read_assertion(const Site *site, const Context *context, Step *step,
                           AssertionList *list) {
    const Expr *expr = read_expression(site, context, step);
    if (!expr)
        return;
    plan_step_draft(step)->asserted_fields |= expr_facts(expr)->named_fields;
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

static Assertions read_assertions(const Site *site, const Context *context, Step *step) {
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
    Frame *frame = load->frame;
    Variable **known = frame->id ? &frame->results : &load->tasks.items[task].results;
    Variable *result =
        frame->id ? variables_get(&load->variables, VARIABLE_LOCAL, frame->id, capture->name)
                  : variables_get(&load->variables, VARIABLE_RESULT, task, capture->name);
    if (!result->definitions) {
        result->next = *known;
        *known = result;
    }
    variables_define(&load->variables, result, reads, capture);
}

// Defines the results, for the steps that follow and for other tasks.
static void read_results(const Site *map, const Context *context, Step *step) {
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
            captures[step->capture_count].name = interner_copy(&load->interner, name);
            read_capture(&site, context, step, &captures[step->capture_count]);
            reads[step->capture_count++] = variables_uses_since(&load->variables, uses);
        }
        is_rest = map->node->flags & NODE_FLOW && yaml_trap_continues(&split, &pair->value);
    }
    for (size_t i = 0; i < step->capture_count; i++)
        define_result(load, context->task, &captures[i], reads[i]);
    step->captures = captures;
}

static void check_repeat_keys(const Site *site, const Entries *entries) {
    const Entry *condition = &entries->at[REPEAT_WHILE], *max = &entries->at[REPEAT_MAX];
    const Entry *length = &entries->at[REPEAT_FOR], *rate = &entries->at[REPEAT_RATE],
                *concurrency = &entries->at[REPEAT_CONCURRENCY];
    int kinds = entries->at[REPEAT_COUNT].written + entries->at[REPEAT_OVER].written +
                condition->written + length->written;
    if (kinds > 1)
        site_error(site, "repeat takes only one of count, over, while and for");
    else if (!length->written && (rate->written || concurrency->written) &&
             !entries->has_unknown_key)
        site_error(site, "%s goes only with for, how long to send, as in for: 30s",
                   rate->written ? "rate" : "concurrency");
    else if (rate->written && concurrency->written)
        site_error(site, "for takes rate or concurrency, not both; under rate, --jobs limits the "
                         "requests in flight");
    else if (length->written && !rate->written && !concurrency->written &&
             !entries->has_unknown_key)
        site_error(site,
                   "for needs a rate, as in rate: 200/s, or a concurrency, as in concurrency: 8");
    else if (length->written && entries->at[REPEAT_MODE].valid)
        site_error(&entries->at[REPEAT_MODE].site,
                   "does not go with for; to send one request at a time, write concurrency: 1");
    else if (kinds == 0 && !entries->has_unknown_key)
        site_error(site, "repeat needs one of count, over, while and for");
    else if (condition->written && !max->written && !entries->has_unknown_key)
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
    plan_step_draft(step)->over = (Assertion){compile_expression(site, &context), site->line};
    request->item_reads = variables_uses_since(variables, uses);
}

static void read_while(const Site *site, const Context *request, Step *step) {
    const Context context = {.stage = STAGE_WHILE, .task = request->task, .mode = STEP_SERIAL};
    const Expr *expr = compile_condition(site, &context);
    plan_step_draft(step)->condition = (Assertion){expr, site->line};
    if (expr && compile_check_fields(site, step, expr))
        plan_step_draft(step)->named_fields |= expr_facts(expr)->named_fields;
    if (expr && expr_facts(expr)->names & NAME_BIT(NAME_RESPONSES))
        plan_step_draft(step)->response_fields |= expr_facts(expr)->response_fields;
    if (step->mode == STEP_PARALLEL)
        site_error(site, "each request waits for the response before it, so the mode cannot be "
                         "parallel");
}

static void read_load(const Site *site, const Entries *entries, const Task *task, Context *request,
                      Step *step) {
    LoadPlan *load = ARENA_NEW(site->source->load->arena, LoadPlan);
    *load = (LoadPlan){
        entries->at[REPEAT_FOR].number, (uint32_t)section_number_or(&entries->at[REPEAT_RATE], 0),
        (uint32_t)section_number_or(&entries->at[REPEAT_CONCURRENCY], 0), site->line};
    plan_step_draft(step)->load = load;
    request->mode = step->mode = STEP_PARALLEL;
    if (load->concurrency > 1 && task->details->hold_count)
        site_error(&entries->at[REPEAT_CONCURRENCY].site,
                   "a task with holds sends one request at a time; remove its holds, and order it "
                   "with needs");
    if (load->per_minute && load->length > PLAN_MAX_LOAD * MINUTE / load->per_minute)
        site_error(site,
                   "that is over the limit of 10,000,000 requests; shorten for, or lower rate");
    else if (load->per_minute)
        plan_step_draft(step)->count =
            (uint32_t)((load->length * load->per_minute + MINUTE - 1) / MINUTE);
}

// Sets the step's mode, and adds to the context of its request what the repeat gives that.
static void read_repeat(const Site *site, const Task *task, Context *request, Step *step) {
    Entries entries;
    section_read(site, &format_repeat, &entries);
    const Frame *frame = site->source->load->frame;
    if (step->number != frame->length && frame->id)
        site_error(site, "only the last step of a flow or an undo may repeat; move this one to a "
                         "flow of its own, and call that here");
    else if (step->number != frame->length)
        site_error(site, "only a task's last step may repeat; move the steps after it to a task "
                         "that needs this one");
    check_repeat_keys(site, &entries);
    const Entry *over = &entries.at[REPEAT_OVER], *condition = &entries.at[REPEAT_WHILE];
    plan_step_draft(step)->count =
        (uint32_t)section_number_or(&entries.at[condition->valid ? REPEAT_MAX : REPEAT_COUNT], 1);
    int64_t mode = section_number_or(&entries.at[REPEAT_MODE], REPEAT_MODE_SERIAL);
    request->mode = step->mode = mode == REPEAT_MODE_PARALLEL ? STEP_PARALLEL : STEP_SERIAL;
    if (entries.at[REPEAT_FOR].valid)
        read_load(site, &entries, task, request, step);
    request->has_item = over->written;
    request->has_previous = condition->written;
    if (over->valid)
        read_over(&over->site, request, step);
    if (condition->valid)
        read_while(&condition->site, request, step);
}

#define DEFAULT_RETRY_DELAY (100 * MILLISECOND)
#define DEFAULT_POLL_INTERVAL (250 * MILLISECOND)

static void read_retried_codes(const Site *list, Retry *retry) {
    enum { UNAUTHORIZED = 401 };
    uint16_t *codes = ARENA_ARRAY(list->source->load->arena, uint16_t, site_count(list));
    for (size_t i = 0; i < site_count(list); i++) {
        Site item = site_at(list, i);
        uint16_t code = section_status(&item);
        if (code == UNAUTHORIZED)
            site_error(&item, "a request is never sent again because of a 401; to renew a token in "
                              "time, give its login validFor");
        else if (code)
            codes[retry->code_count++] = code;
    }
    retry->codes = codes;
}

static Retry read_retry(const Site *site, const Task *task) {
    Entries entries;
    section_read(site, &format_retry, &entries);
    if (task->details->hold_count)
        site_error(site, "retry is refused in a task that holds a resource: a retry adds requests "
                         "not explicitly listed in the plan while a shared resource is claimed");
    int64_t causes = section_number_or(&entries.at[RETRY_ON], 0);
    Retry retry = {.attempts = (uint32_t)section_number_or(&entries.at[RETRY_ATTEMPTS], 1),
                   .on_connect = causes & 1 << RETRY_ON_CONNECT,
                   .on_5xx = causes & 1 << RETRY_ON_5XX,
                   .delay = section_number_or(&entries.at[RETRY_DELAY], DEFAULT_RETRY_DELAY)};
    if (entries.at[RETRY_ON].valid)
        read_retried_codes(&entries.at[RETRY_ON].site, &retry);
    return retry;
}

static const StepKind *kind_with_key(const FormatKey *key) {
    const StepKind *const *kind = step_kinds;
    while ((*kind)->key->name != key->name)
        kind++;
    return *kind;
}

// The keys of kinds are those of the section from `first` on. In a step, waitFor may stand for
// them.
static void choose_kind(const Site *site, const Section *section, size_t first,
                        const Entries *entries, Step *step) {
    bool is_step = section == &format_step, polls = is_step && entries->at[STEP_WAIT_FOR].written;
    size_t count = polls;
    for (size_t i = first; i < section->key_count; i++)
        if (entries->at[i].written && count++ == (size_t)polls)
            step->kind = kind_with_key(&section->keys[i]);
    if (count == 1 || (count == 0 && (entries->has_unknown_key || section->keys[first].required)))
        return;
    Phrase keys = {0};
    for (size_t i = first; i < section->key_count; i++)
        if (count == 0 || entries->at[i].written)
            phrase_add(&keys, slice_of(section->keys[i].name));
    if (count ? polls : is_step)
        phrase_add(&keys, slice_of(section->keys[STEP_WAIT_FOR].name));
    if (count == 0 && is_step)
        phrase_add(&keys, slice_of(section->keys[STEP_CALL].name));
    const char *words = phrase_words(&keys, count ? "and" : "or", &site->source->arena);
    if (count == 0)
        site_error(site, "%s needs %s", section->title, words);
    else
        site_error(site, "%s has one of %s, and this one has %s; %s", section->title, words,
                   count == 2 ? "both" : "all",
                   polls && step->kind->polling ? "the request to poll goes inside waitFor"
                                                : "give each a step of its own");
}

static void load_kind(const Section *section, size_t first, Entries *entries,
                      const Context *context, Step *step) {
    for (size_t i = first; i < section->key_count; i++) {
        Entry *entry = &entries->at[i];
        if (!entry->valid)
            continue;
        entry->site.line = step->line;
        entry->site.keeps_line = true;
        kind_with_key(&section->keys[i])->load(entry, context, step);
    }
}

// It accepts no status and no cut body by naming them, as an assertion does.
static void read_fail_if(const Site *site, const Context *context, Step *step) {
    size_t faults = site->source->load->fault_count;
    StepDetails *details = plan_step_draft(step);
    const NameSet named = details->named_fields, asserted = details->asserted_fields;
    details->fail_if = read_assertions(site, context, step);
    details->named_fields = named;
    details->asserted_fields = asserted;
    if (step->details->fail_if.count == 0 && site->source->load->fault_count == faults)
        site_error(site, "is empty; say when to give up, such as status == 404");
}

static void read_wait(const Site *site, const Context *request, Step *step) {
    Entries entries;
    section_read(site, &format_wait, &entries);
    choose_kind(site, &format_wait, WAIT_KINDS, &entries, step);
    plan_step_draft(step)->interval =
        section_number_or(&entries.at[WAIT_INTERVAL], DEFAULT_POLL_INTERVAL);
    load_kind(&format_wait, WAIT_KINDS, &entries, request, step);
    const Entry *until = &entries.at[WAIT_UNTIL];
    if (!until->valid)
        return;
    size_t faults = site->source->load->fault_count;
    const Context context = {.stage = STAGE_RESPONSE, .task = request->task, .mode = step->mode};
    plan_step_draft(step)->until = read_assertions(&until->site, &context, step);
    if (step->details->until.count == 0 && site->source->load->fault_count == faults)
        site_error(&until->site, "is empty; say what to wait for, such as status == 200");
    if (entries.at[WAIT_FAIL_IF].valid)
        read_fail_if(&entries.at[WAIT_FAIL_IF].site, &context, step);
}

static void read_sending(const Entries *entries, const Task *task, Context *request, Step *step) {
    const Entry *retry = &entries->at[STEP_RETRY], *repeat = &entries->at[STEP_REPEAT];
    if (!entries->at[STEP_WAIT_FOR].written) {
        if (retry->valid && !step->kind->repeat)
            site_error(&retry->site, "this %s step takes no retry: %s; remove this key",
                       step->kind->key->name,
                       step->kind->has_body || step->kind->takes_slot
                           ? "only a request can be sent again"
                           : "it sends nothing");
        else if (retry->valid)
            plan_step_draft(step)->retry = read_retry(&retry->site, task);
        if (repeat->valid)
            read_repeat(&repeat->site, task, request, step);
        return;
    }
    request->mode = step->mode = STEP_POLL;
    if (retry->valid)
        site_error(&retry->site,
                   "a waitFor step takes no retry: it already sends until its timeout");
    if (repeat->valid) {
        site_error(&repeat->site,
                   "a waitFor step takes no repeat: it already sends until its timeout");
        site_mark_broken(&repeat->site, "repeat");
    }
}

static void read_todos(const Site *list, Step *step) {
    Load *load = list->source->load;
    Todo *todos = ARENA_ARRAY(load->arena, Todo, site_count(list));
    for (size_t i = 0; i < site_count(list); i++) {
        Site item = site_at(list, i);
        Slice text = {0};
        if (!site_text(&item, "text that says what is left to do", &text))
            continue;
        todos[plan_step_draft(step)->todo_count++] =
            (Todo){arena_copy(load->arena, text), item.line};
        Slice first_line = slice_split(&text, '\n');
        if (load->options->skip_secrets)
            site_todo(&item, "this step fails until this is done and removed: %.*s",
                      SLICE_ARG(first_line));
    }
    plan_step_draft(step)->todos = todos;
}

// What only assertions read is no reason to send again.
static void read_asserts(const Site *site, const Context *context, Step *step) {
    Load *load = site->source->load;
    Fingerprint *fingerprint = load->tasks.items[context->task].task.fingerprint;
    const Site no_yaml = {.source = site->source};
    if (fingerprint)
        fingerprint->requests += fingerprint_take(&no_yaml);
    step->asserts = read_assertions(site, context, step);
    if (fingerprint)
        fingerprint->checks += fingerprint_take(&no_yaml);
}

static void read_max_body(const Entry *entry, const Source *source, Step *step) {
    size_t fallback = source->max_body ? source->max_body : TRANSCRIPT_MAX_BODY;
    plan_step_draft(step)->max_body = (size_t)section_number_or(entry, (int64_t)fallback);
    if (entry->valid && !step->kind->takes_slot && !step->kind->has_body)
        site_error(&entry->site, "this %s step has no body; remove this key",
                   step->kind->key->name);
}

// NULL where the step may have `validFor`.
static const char *why_never_renewed(const Task *task, const Step *step, bool has_results) {
    if (task->is_join)
        return "a task with each is not renewed; write a task for each login";
    if (task->always)
        return "a clean-up task is not renewed; log in with a task of its own";
    if (step_mode_repeats(step->mode))
        return "a step that repeats has no one response to expire; log in with a step of its own";
    if (!has_results && !task->cookies)
        return "nothing here can expire; capture the token under results, or give the task "
               "cookies: true";
    return NULL;
}

static void read_valid_for(const Site *site, const Context *context, bool has_results, Step *step) {
    Task *task = &site->source->load->tasks.items[context->task].task;
    const char *refusal = why_never_renewed(task, step, has_results);
    Slice text = site->node->kind == NODE_SCALAR ? yaml_node_text(site->node) : SLICE("");
    Nanos literal = 0;
    task->expires = true;
    if (refusal)
        site_error(site, "%s", refusal);
    else if (yaml_node_type(site->node) == VALUE_NUMBER)
        site_error(site, "a duration needs a unit: write %.*ss or %.*sm", SLICE_ARG(text),
                   SLICE_ARG(text));
    else if (clock_parse_duration(text, &literal) && literal == 0)
        site_error(site, "must be more than zero");
    else
        plan_step_draft(step)->valid_for =
            (Assertion){read_expression(site, context, step), site->line};
}

static void read_open(const Site *site, const Entries *entries, Step *step) {
    const Entry *open = &entries->at[STEP_OPEN];
    const char *kind = step->kind->key->name;
    if (!open->written && step->kind->must_open)
        site_error(site, "this %s step needs open: NAME, by which later steps use it", kind);
    if (!open->valid)
        return;
    const Step *earlier = step_list_find_opener(site->source->load, step, open->text);
    plan_step_draft(step)->opens = interner_copy(&site->source->load->interner, open->text);
    if (!open->text.len)
        site_error(&open->site, "is empty; give the channel a name, such as events");
    else if (step->mode != STEP_SINGLE)
        site_error(&open->site,
                   "a step with %s cannot open a channel; open it in a step of its own",
                   step->mode == STEP_POLL ? "waitFor" : "repeat");
    else if (!step->kind->can_open)
        site_error(&open->site, "this %s step leaves nothing open; remove this key", kind);
    // A flow that is called again opens its channel anew.
    else if (earlier && (earlier->caller == step->caller || earlier->file != step->file ||
                         earlier->line != step->line))
        site_error(&open->site,
                   "the step at line %u has opened \"%.*s\" already; choose another name",
                   earlier->line, SLICE_ARG(open->text));
}

static void read_request(const Site *site, Entries *entries, uint32_t task, Step *step) {
    Load *load = site->source->load;
    const Entry *wait = &entries->at[STEP_WAIT_FOR];
    choose_kind(site, &format_step, STEP_KINDS, entries, step);
    if (entries->at[STEP_WITH].valid && !entries->has_unknown_key)
        site_error(&entries->at[STEP_WITH].site,
                   "goes only with call, and gives values to that flow's parameters");
    plan_step_draft(step)->timeout =
        site->source->timeout ? site->source->timeout : load->options->default_timeout;
    read_max_body(&entries->at[STEP_MAX_BODY], site->source, step);
    plan_step_draft(step)->skips_contract = !section_number_or(&entries->at[STEP_OPENAPI], true);
    Context request = {.stage = STAGE_REQUEST, .task = task};
    read_sending(entries, &load->tasks.items[task].task, &request, step);
    read_open(site, entries, step);
    load_kind(&format_step, STEP_KINDS, entries, &request, step);
    if (wait->valid)
        read_wait(&wait->site, &request, step);
    plan_step_draft(step)->timeout =
        section_number_or(&entries->at[STEP_TIMEOUT], step->details->timeout);
}

static void refuse_beside_call(const Entries *entries) {
    const uint32_t allowed = 1U << STEP_CALL | 1U << STEP_WITH | 1U << STEP_NAME | 1U << STEP_WHEN |
                             1U << STEP_ASSERT | 1U << STEP_RESULTS | 1U << STEP_UNDO |
                             1U << STEP_TODO;
    for (size_t i = 0; i < format_step.key_count; i++)
        if (entries->at[i].valid && !(allowed & 1U << i))
            site_error(&entries->at[i].site,
                       "a step that calls a flow sends nothing itself; move %s to %s",
                       format_step.keys[i].name,
                       i >= STEP_KINDS || i == STEP_WAIT_FOR ? "a step of its own"
                                                             : "a step of the flow");
}

static void read_step_condition(const Site *site, uint32_t task, Step *step) {
    Load *load = site->source->load;
    const Context context = {.stage = STAGE_OVER, .task = task};
    plan_step_draft(step)->when = (Assertion){compile_condition(site, &context), site->line};
    load->plan->skips_steps = load->frame->has_condition = true;
}

static void read_checks(const Entries *entries, uint32_t task, Step *step) {
    const Context context = {.stage = entries->at[STEP_CALL].written ? STAGE_OVER : STAGE_RESPONSE,
                             .task = task,
                             .mode = step->mode};
    if (entries->at[STEP_ASSERT].valid)
        read_asserts(&entries->at[STEP_ASSERT].site, &context, step);
    if (entries->at[STEP_VALID_FOR].valid && !entries->at[STEP_CALL].written)
        read_valid_for(&entries->at[STEP_VALID_FOR].site, &context,
                       entries->at[STEP_RESULTS].written, step);
    if (entries->at[STEP_RESULTS].valid)
        read_results(&entries->at[STEP_RESULTS].site, &context, step);
    const bool has_snapshot = section_number_or(&entries->at[STEP_SNAPSHOT], false);
    if (has_snapshot && step->details->opens.len)
        site_error(&entries->at[STEP_SNAPSHOT].site,
                   "a step with open ends before its body comes; move snapshot to a receive step");
    else if (has_snapshot)
        snapshots_read_rule(&entries->at[STEP_SNAPSHOT].site, step);
    if (entries->at[STEP_TODO].valid)
        read_todos(&entries->at[STEP_TODO].site, step);
}

static void read_entries(const Site *site, Entries *entries, uint32_t task, Step *step) {
    Load *load = site->source->load;
    if (entries->at[STEP_NAME].valid)
        step->name = interner_copy(&load->interner, entries->at[STEP_NAME].text);
    if (entries->at[STEP_WHEN].valid)
        read_step_condition(&entries->at[STEP_WHEN].site, task, step);
    const size_t first_use = load->variables.uses.count;
    Frame called = {0};
    if (entries->at[STEP_CALL].written) {
        refuse_beside_call(entries);
        step_list_read_call(entries, step, &called);
        load->frame->returned = &called;
    } else {
        read_request(site, entries, task, step);
    }
    read_checks(entries, task, step);
    load->frame->returned = NULL;
    step->reads = variables_list_reads(
        &load->variables, variables_uses_since(&load->variables, first_use), called.uses,
        NAME_BIT(NAME_TASKS) | NAME_BIT(NAME_RESULTS) | NAME_BIT(NAME_FLOW) | NAME_BIT(NAME_ROW),
        &load->interner);
    if (entries->at[STEP_UNDO].valid)
        step_list_read_undo(&entries->at[STEP_UNDO].site, step);
}

void step_plan_read(const Site *site, uint32_t task, Step *step) {
    Load *load = site->source->load;
    const TaskDraft *draft = &load->tasks.items[task];
    StepDetails details;
    memset(&details, 0, sizeof details); // with its padding
    details.count = details.retry.attempts = 1;
    step->details = &details;
    step->kind = step_kinds[0];
    size_t faults = load->fault_count;
    Entries entries;
    if (section_read(site, &format_step, &entries))
        read_entries(site, &entries, task, step);
    else
        site_mark_broken(site, "results");
    if (load->options->browses && load->fault_count == faults)
        details.text = step_source_copy(site->source->document.source, site->node, load->arena);
    // Without all of its assertions, a step would draw warnings that it has not earned.
    if (load->fault_count == faults && !site_is_broken(site, "assert"))
        lint_step(site, &draft->task, step);
    step->details = INTERN(&load->interner, &details);
}
