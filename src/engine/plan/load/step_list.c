#include "plan/load/step_list.h"

#include "plan/env/env_value.h"
#include "plan/load/step_plan.h"
#include "plan/load/token_copy.h"

static Slice write_title(const Step *step, Buffer *target) {
    buffer_append(target, step->details->call->flow);
    return SLICE("call");
}

// It sends nothing, so the engine asks no more of it.
static const StepKind call_kind = {.key = &(const FormatKey){.name = "call"},
                                   .write_title = write_title};

Variable *step_list_find_result(Load *load, const Frame *frame, Slice name) {
    for (; frame; frame = frame->outer) {
        Variable *result =
            frame->id ? variables_find(&load->variables, VARIABLE_LOCAL, frame->id, name)
                      : variables_find(&load->variables, VARIABLE_RESULT, frame->task, name);
        if (result && result->definitions)
            return result;
    }
    return NULL;
}

Step *step_list_find_opener(const Load *load, const Step *step, Slice name) {
    Step *steps = load->frame->steps;
    for (size_t i = (size_t)(step - steps); i-- > 0;)
        if (steps[i].details->opens.len && slice_equal(steps[i].details->opens, name))
            return &steps[i];
    return NULL;
}

static void note_results(const Site *site, const Frame *frame, const Step *step) {
    for (size_t i = 0; i < step->capture_count; i++) {
        const Capture *capture = &step->captures[i];
        const Variable *result = step_list_find_result(site->source->load, frame, capture->name);
        const Site place = site_named(site, SLICE("results"), capture->line);
        token_copy_note(&place, frame->task, capture, NULL, result->definitions->reads);
    }
}

static void read_into(const Site *list, Frame *frame) {
    Load *load = list->source->load;
    Frame *around = load->frame;
    load->frame = frame;
    frame->length = list->node->len;
    const bool has_condition = frame->has_condition;
    for (uint32_t i = 0; i < list->node->len; i++) {
        const Site site = site_of_item(list, i);
        const Flow *flow = flow_called_by(&site);
        const uint32_t place = frame->next + (flow ? (uint32_t)flow->step_count : 0);
        frame->steps[place] = (Step){.line = site.line,
                                     .file = site_file(&site)->index,
                                     .number = i + 1,
                                     .caller = frame->caller};
        step_plan_read(&site, frame->task, &frame->steps[place]);
        note_results(&site, frame, &frame->steps[place]);
        frame->has_condition = has_condition;
        frame->next = place + 1;
    }
    load->frame = around;
}

// A stream that a flow opens is reported at the flow's call.
static void refuse_unread_streams(const Site *list, const Step *steps, size_t count) {
    for (const Step *step = steps; step < steps + count; step++) {
        if (!step->details->opens.len || !step->kind->must_be_read || step->is_read)
            continue;
        const Step *written = step;
        while (written->caller)
            written = &steps[written->caller - 1];
        const Site site = site_of_item(list, written->number - 1);
        site_error(&site,
                   "no later step reads the stream \"%.*s\", so the task would pass even if the "
                   "server refused the call; add a receive, or grpcEnd: %.*s",
                   SLICE_ARG(step->details->opens), SLICE_ARG(step->details->opens));
    }
}

// Steps must not move once they are read, so all get their place first. Returns their count, or 0.
static uint32_t read_new_list(const Site *list, Frame *frame) {
    Load *load = list->source->load;
    size_t count = list->node->len;
    for (size_t i = 0; i < list->node->len; i++) {
        const Site site = site_of_item(list, i);
        const Flow *flow = flow_called_by(&site);
        count += flow ? flow->step_count : 0;
        // Within a flow, they were counted with its call.
        if (flow && !frame->flow &&
            (load->expanded_steps += flow->all_step_count) > FLOW_MAX_STEPS) {
            site_mark_broken(&site, "results");
            return site_error(&site, "with this call, flows expand to more steps than the limit of "
                                     "1,000,000; to call a flow many times, use each");
        }
    }
    static const StepDetails none; // a fault may leave the steps of a flow unread
    frame->steps = ARENA_ARRAY(load->arena, Step, count);
    for (size_t i = 0; i < count; i++)
        frame->steps[i].details = &none;
    const size_t faults = load->fault_count;
    read_into(list, frame);
    // The step that was to read a stream may be the one that failed to load.
    if (load->fault_count == faults)
        refuse_unread_streams(list, frame->steps, count);
    return (uint32_t)count;
}

void step_list_read(const Site *list, uint32_t task) {
    Frame frame = {.task = task, .numbers = SLICE("")};
    TaskDraft *draft = &list->source->load->tasks.items[task];
    draft->task.step_count = read_new_list(list, &frame);
    draft->task.steps = frame.steps;
}

static Slice numbers_to(const Frame *frame, const Step *step, const char *end, Arena *arena) {
    Buffer text = {0};
    buffer_append(&text, frame->numbers);
    buffer_append_unsigned(&text, step->number);
    buffer_append_text(&text, end);
    return buffer_finish(&text, arena);
}

void step_list_read_undo(const Site *list, Step *step) {
    Load *load = list->source->load;
    const Frame *outer = load->frame;
    if (outer->is_in_undo) {
        site_error(list, "this step is itself part of an undo, and nothing undoes that; write "
                         "what must follow as further steps of that undo");
        return;
    }
    Frame frame = {.task = outer->task,
                   .id = ++load->frame_count,
                   .outer = outer,
                   .flow = outer->flow,
                   .call_id = outer->call_id,
                   .numbers = SLICE(""),
                   .is_in_undo = true,
                   .has_condition = outer->has_condition};
    const size_t first_use = load->variables.uses.count;
    Undo *undo = ARENA_NEW(load->arena, Undo);
    undo->step_count = read_new_list(list, &frame);
    undo->steps = frame.steps;
    // The NUL keeps it apart from the names of results.
    undo->key = numbers_to(outer, step, "", load->arena);
    undo->key.len++;
    undo->reads = variables_list_reads(
        &load->variables, variables_uses_since(&load->variables, first_use), (UseRange){0},
        NAME_BIT(NAME_RESULTS) | NAME_BIT(NAME_PARAMS), &load->interner);
    plan_step_draft(step)->undo = undo;
    load->has_undo = true;
}

// A flow's text is read as part of the plan that calls it, with that plan's env and defaults.
static Site seen_from(const Site *site, Source *caller) {
    Site seen = *site;
    seen.written_in = site->source;
    seen.source = caller;
    return seen;
}

// The site's templates are read in the load's frame.
static void read_argument(const Site *site, const Frame *called, Argument *argument) {
    Load *load = site->source->load;
    const size_t first_use = load->variables.uses.count;
    EnvValue parts = {.context = {.stage = STAGE_OVER, .task = called->task}};
    env_value_read(site, SLICE(""), &argument->value.value, &parts);
    RowHole *holes = ARENA_ARRAY(load->arena, RowHole, parts.holes.count);
    for (size_t i = 0; i < parts.holes.count; i++)
        holes[i] = (RowHole){parts.holes.items[i].slot, parts.holes.items[i].template};
    argument->value.holes = holes;
    argument->value.hole_count = (uint32_t)parts.holes.count;
    VECTOR_FREE(&parts.holes);
    Variables *variables = &load->variables;
    variables_define(variables,
                     variables_get(variables, VARIABLE_PARAMETER, called->id, argument->as.name),
                     variables_uses_since(variables, first_use), &argument->as);
    token_copy_note(site, called->task, &argument->as, &argument->value,
                    variables_uses_since(variables, first_use));
}

static void report_unknown_parameter(const Site *site, const Flow *flow, Slice name) {
    Suggestion suggestion = {.typed = name};
    Phrase known = {0};
    for (size_t i = 0; i < flow->parameter_count; i++) {
        if (slice_equal(flow->parameters[i].name, name))
            return;
        phrase_add(&known, flow->parameters[i].name);
    }
    for (size_t i = 0; i < flow->parameter_count; i++)
        suggestion_offer(&suggestion, flow->parameters[i].name);
    const char *hint = site_suggest(site, &suggestion);
    site_error(site, "flow %.*s has no parameter \"%.*s\"%s%s", SLICE_ARG(flow->name),
               SLICE_ARG(name), *hint ? hint : "; it has ",
               *hint         ? ""
               : known.count ? phrase_words(&known, "and", &site->source->arena)
                             : "none");
}

// Returns whether each name is a parameter.
static bool check_given(const Site *with, const Flow *flow) {
    const size_t faults = with->source->load->fault_count;
    for (size_t i = 0; i < with->node->len; i++) {
        const Site site = site_of_pair(with, &with->node->pairs[i]);
        Slice name = {0};
        if (site_key(with, &with->node->pairs[i], &name))
            report_unknown_parameter(&site, flow, name);
    }
    return with->source->load->fault_count == faults;
}

static Argument *read_arguments(const Entries *entries, Frame *called) {
    const Entry *call = &entries->at[STEP_CALL], *with = &entries->at[STEP_WITH];
    const Flow *flow = called->flow;
    Load *load = call->site.source->load;
    Frame *caller = load->frame;
    const bool is_sound = !entries->has_unknown_key &&
                          (with->valid ? check_given(&with->site, flow) : !with->written);
    Argument *arguments = ARENA_ARRAY(load->arena, Argument, flow->parameter_count);
    for (size_t i = 0; i < flow->parameter_count; i++) {
        const FlowParameter *parameter = &flow->parameters[i];
        const YamlPair *given =
            with->valid ? yaml_node_find_pair(with->site.node, parameter->name) : NULL;
        const Site site = given ? site_of_pair(&with->site, given)
                                : seen_from(&parameter->fallback, call->site.source);
        arguments[i].as =
            (Capture){.name = parameter->name,
                      .line = site.line,
                      .secrecy = parameter->is_secret ? SECRECY_DECLARED : SECRECY_NONE};
        arguments[i].is_default = !given;
        load->frame = given ? caller : called;
        if (site.node)
            read_argument(&site, called, &arguments[i]);
        else
            variables_get(&load->variables, VARIABLE_PARAMETER, called->id, parameter->name);
        load->frame = caller;
        if (!site.node && is_sound)
            site_error(
                &call->site, "flow %.*s needs the parameter \"%.*s\"; give it as with: { %.*s: … }",
                SLICE_ARG(flow->name), SLICE_ARG(parameter->name), SLICE_ARG(parameter->name));
    }
    return arguments;
}

void step_list_read_call(const Entries *entries, Step *step, Frame *called) {
    const Entry *entry = &entries->at[STEP_CALL];
    step->kind = &call_kind;
    const Flow *flow = entry->valid ? flow_find(entry) : NULL;
    if (!flow)
        return;
    Source *source = entry->site.source;
    Load *load = source->load;
    const Frame *caller = load->frame;
    const uint32_t id = ++load->frame_count;
    *called = (Frame){.task = caller->task,
                      .id = id,
                      .flow = flow,
                      .call_id = id,
                      .steps = caller->steps,
                      .next = caller->next,
                      .caller = (uint32_t)(step - caller->steps) + 1,
                      .numbers = numbers_to(caller, step, ".", &source->arena),
                      .is_in_undo = caller->is_in_undo,
                      .has_condition = caller->has_condition};
    FlowCall *call = ARENA_NEW(load->arena, FlowCall);
    *call = (FlowCall){flow->name, read_arguments(entries, called), flow->parameter_count};
    plan_step_draft(step)->call = call;
    Fingerprint *fingerprint = load->tasks.items[caller->task].task.fingerprint;
    if (fingerprint)
        fingerprint->requests += flow->fingerprint;
    const Site steps = seen_from(&flow->steps, source);
    called->uses.start = load->variables.uses.count;
    read_into(&steps, called);
    called->uses.end = load->variables.uses.count;
}
