#include "plan/load/flow.h"

#include "plan/load/fingerprint.h"

static Flow *find_in(const Source *file, Slice name) {
    const TableSlot *slot = table_find(&file->flows, name);
    return slot ? slot->pointer : NULL;
}

static Includes includes_of(const Source *file) {
    return file->load->files.items[file->index].includes;
}

static Flow *find_from(const Source *file, Slice name) {
    Flow *flow = find_in(file, name);
    for (uint32_t i = 0; !flow && i < includes_of(file).count; i++)
        flow = find_in(file->load->plans.items[includes_of(file).items[i]], name);
    return flow;
}

static const YamlPair *find_key(const Site *step, size_t key) {
    return yaml_node_find_pair(step->node, slice_of(format_step.keys[key].name));
}

static Flow *named_by(const Site *step) {
    const YamlPair *call = find_key(step, STEP_CALL);
    return call && call->value.kind == NODE_SCALAR
               ? find_from(site_file(step), yaml_node_text(&call->value))
               : NULL;
}

const Flow *flow_called_by(const Site *step) {
    const Flow *flow = named_by(step);
    return flow && !flow->is_broken ? flow : NULL;
}

static void offer_flows(const Site *site, const Source *file, Suggestion *suggestion) {
    for (size_t i = 0; i < file->flow_count && site_may_suggest(site, 1); i++)
        suggestion_offer(suggestion, file->own_flows[i].name);
}

const Flow *flow_find(const Entry *call) {
    const Site *site = &call->site;
    const Source *file = site_file(site);
    const Flow *flow = find_from(file, call->text);
    if (flow && !flow->is_broken)
        return flow;
    if (flow || site_is_broken(site, "flows")) {
        site_silent_error(site);
        return NULL;
    }
    Suggestion suggestion = {.typed = call->text};
    offer_flows(site, file, &suggestion);
    for (uint32_t i = 0; i < includes_of(file).count; i++)
        offer_flows(site, file->load->plans.items[includes_of(file).items[i]], &suggestion);
    site_error(site, "unknown flow \"%.*s\"%s", SLICE_ARG(call->text),
               suggestion.best.len ? site_suggest(site, &suggestion)
                                   : "; write it under flows, or include the file that has it");
    return NULL;
}

void flow_check_names(const Site *include, const Source *included, Table *seen) {
    for (size_t i = 0; i < included->flow_count; i++) {
        const Flow *flow = &included->own_flows[i];
        TableSlot *slot = table_find_or_add(seen, flow->name);
        const Flow *first = slot->constant;
        if (first)
            site_error(include,
                       "two included files have a flow \"%.*s\": %.*s:%u and %.*s:%u; rename one",
                       SLICE_ARG(flow->name), SLICE_ARG(first->site.source->path), first->site.line,
                       SLICE_ARG(included->path), flow->site.line);
        else
            slot->constant = flow;
    }
}

static FlowParameter read_parameter(const Site *written, Slice name) {
    Site site = *written;
    const YamlPair *secret =
        yaml_node_find_pair(site.node, slice_of(format_parameter.keys[PARAMETER_SECRET].name));
    if (secret) {
        section_read(written, &format_parameter, &(Entries){0});
        site = site_of_pair(written, secret);
    }
    if (yaml_node_type(site.node) == VALUE_NIL)
        site.node = NULL;
    return (FlowParameter){arena_copy(site.source->load->arena, name), site_keep(&site),
                           secret != NULL};
}

static void read_parameters(const Site *map, Flow *flow) {
    FlowParameter *parameters = ARENA_ARRAY(&map->source->arena, FlowParameter, map->node->len);
    for (size_t i = 0; i < map->node->len; i++) {
        Site site = site_of_pair(map, &map->node->pairs[i]);
        Slice name = {0};
        if (site_key(map, &map->node->pairs[i], &name))
            parameters[flow->parameter_count++] = read_parameter(&site, name);
    }
    flow->parameters = parameters;
}

static void declare(const Site *site, Slice name, Flow *flow) {
    Source *source = site->source;
    const size_t faults = source->load->fault_count;
    *flow = (Flow){arena_copy(source->load->arena, name), .site = site_keep(site),
                   .fingerprint = fingerprint_of_flow(site)};
    const Flow *first = find_from(source, name);
    if (first)
        site_error(site, "there is already a flow \"%.*s\", in the included %.*s:%u; rename one",
                   SLICE_ARG(name), SLICE_ARG(first->site.source->path), first->site.line);
    table_find_or_add(&source->flows, flow->name)->pointer = flow;
    Entries entries;
    section_read(site, &format_flow, &entries);
    if (entries.at[FLOW_PARAMS].valid)
        read_parameters(&entries.at[FLOW_PARAMS].site, flow);
    if (entries.at[FLOW_STEPS].valid)
        flow->steps = site_keep(&entries.at[FLOW_STEPS].site);
    flow->is_broken = source->load->fault_count > faults;
}

static void report_flow_cycle(const Site *step, const Flow *last, const Flow *first) {
    Arena *arena = &step->source->arena;
    Slice loop = first->name;
    for (const Flow *it = last; it && it != first->measured_for; it = it->measured_for)
        loop = arena_format(arena, "%.*s -> %.*s", SLICE_ARG(it->name), SLICE_ARG(loop));
    site_error(step, "flows call each other in a cycle: %.*s", SLICE_ARG(loop));
}

static void measure(Flow *flow, const Flow *caller, uint32_t callers);

// NULL, with the calling flow broken, where the step's call cannot be expanded.
static const Flow *measure_call(const Site *step, Flow *flow, uint32_t callers) {
    Flow *called = named_by(step);
    if (called->is_open) {
        report_flow_cycle(step, flow, called);
    } else {
        if (callers + 1 < FLOW_MAX_DEPTH)
            measure(called, flow, callers + 1);
        if (!called->is_broken && called->depth && called->depth < FLOW_MAX_DEPTH)
            return called;
        if (!called->is_broken)
            site_error(step, "calls nest deeper than the limit of %d", FLOW_MAX_DEPTH);
    }
    flow->is_broken = true;
    return NULL;
}

// This also finds the faults that need no caller, so that a flow which nothing calls shows them.
static size_t measure_steps(const Site *list, Flow *flow, uint32_t callers) {
    size_t count = list->node->len;
    flow->all_step_count += count;
    for (size_t i = 0; i < list->node->len; i++) {
        const Site step = site_of_item(list, i);
        Entries entries;
        section_read(&step, &format_step, &entries);
        const Flow *called = NULL;
        if (named_by(&step))
            called = measure_call(&step, flow, callers);
        else if (entries.at[STEP_CALL].valid)
            flow_find(&entries.at[STEP_CALL]);
        if (called) {
            count += called->step_count;
            flow->all_step_count += called->all_step_count;
            flow->depth = called->depth < flow->depth ? flow->depth : called->depth + 1;
        }
        if (entries.at[STEP_UNDO].valid)
            measure_steps(&entries.at[STEP_UNDO].site, flow, callers);
    }
    return count;
}

static void measure(Flow *flow, const Flow *caller, uint32_t callers) {
    if (flow->depth || flow->is_broken)
        return;
    flow->measured_for = caller;
    flow->depth = 1;
    flow->is_open = true;
    flow->step_count = measure_steps(&flow->steps, flow, callers);
    flow->is_open = false;
    if (!flow->is_broken && flow->all_step_count > FLOW_MAX_STEPS)
        flow->is_broken = !site_error(
            &flow->site, "with the flows that it calls, it has more steps than the limit of "
                         "1,000,000; to send a request many times, use repeat or each");
}

void flow_declare_all(const Site *map) {
    Source *source = map->source;
    const size_t broken_in_file = source->broken_keys.count;
    source->own_flows = ARENA_ARRAY(&source->arena, Flow, map->node->len);
    for (size_t i = 0; i < map->node->len; i++) {
        Site site = site_of_pair(map, &map->node->pairs[i]);
        Slice name = {0};
        if (site_key(map, &map->node->pairs[i], &name))
            declare(&site, name, &source->own_flows[source->flow_count++]);
    }
    for (size_t i = 0; i < source->flow_count; i++)
        measure(&source->own_flows[i], NULL, 0);
    source->broken_keys.count = broken_in_file;
}
