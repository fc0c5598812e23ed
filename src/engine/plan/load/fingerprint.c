#include "plan/load/fingerprint.h"

#include "plan/env/env.h"
#include "plan/format/format.h"
#include "plan/load/snapshots.h"
#include "secrets/secret_name.h"
#include "value/json.h"

static uint64_t mix(uint64_t hash, uint64_t number) {
    return slice_hash((Slice){(const char *)&number, sizeof number}, hash);
}

static uint64_t mix_value(uint64_t hash, Value value) {
    Buffer text = {0};
    json_write(&text, value);
    hash = slice_hash(buffer_slice(&text), hash);
    buffer_free(&text);
    return hash;
}

// `holder` is the key that the node stands under, or NULL outside the format's own keys. Keys that
// affect less than `least` are left out.
static uint64_t hash_node(const YamlNode *node, const FormatKey *holder, Affects least) {
    uint64_t hash = mix(0, yaml_node_type(node));
    if (node->kind == NODE_SCALAR)
        return slice_hash(yaml_node_text(node), hash);
    for (size_t i = 0; node->kind == NODE_LIST && i < node->len; i++)
        hash = mix(hash, hash_node(&node->items[i], holder, least));
    bool is_section = holder && holder->section && holder->shape != SHAPE_SECTION_MAP;
    const FormatKey member = {.section = holder && !is_section ? holder->section : NULL};
    for (size_t i = 0; node->kind == NODE_MAP && i < node->len; i++) {
        const YamlPair *pair = &node->pairs[i];
        Slice name = pair->key.kind == NODE_SCALAR ? yaml_node_text(&pair->key) : SLICE("");
        const FormatKey *key = is_section ? format_find_key(holder->section, name) : &member;
        if (key && key->affects > least)
            continue;
        uint64_t entry = slice_hash(name, hash_node(&pair->value, key, least));
        hash = is_section ? hash + entry : mix(hash, entry);
    }
    return hash;
}

void fingerprint_note(const Source *source, Slice name, Slice content) {
    if (source->load->options->takes_fingerprints)
        source->load->reads_digest += slice_hash(content, slice_hash(name, 0));
}

void fingerprint_note_env(const Source *source, Slice name) {
    Load *load = source->load;
    if (!load->options->takes_fingerprints || load->fault_count)
        return;
    const Scope *scope = env_scope(source);
    Value env = scope->lookup(scope, NAME_ENV, &load->scratch);
    load->reads_digest += mix_value(slice_hash(name, 0), value_field(env, name, &load->scratch));
}

uint64_t fingerprint_take(const Site *site) {
    Load *load = site->source->load;
    uint64_t hash = load->reads_digest;
    load->reads_digest = 0;
    if (!site->node || !load->options->takes_fingerprints)
        return hash;
    return mix(hash, hash_node(site->node, NULL, AFFECTS_CALLS));
}

uint64_t fingerprint_of_flow(const Site *site) {
    return site->source->load->options->takes_fingerprints
               ? hash_node(site->node, &(FormatKey){.section = &format_flow}, AFFECTS_CHECKS)
               : 0;
}

void fingerprint_finish(const Site *site, Fingerprint *fingerprint) {
    const FormatKey *tasks = &format_plan.keys[PLAN_TASKS];
    fingerprint->requests += fingerprint_take(&(Site){.source = site->source}) +
                             hash_node(site->node, tasks, AFFECTS_CALLS);
    fingerprint->checks += hash_node(site->node, tasks, AFFECTS_CHECKS);
}

static uint64_t mix_row(uint64_t hash, const RowSet *set, uint32_t row) {
    if (!set->table)
        return mix(hash, set->rows[row].fingerprint);
    for (uint32_t i = 0; i < set->table->column_count; i++)
        hash =
            slice_hash(csv_table_cell(set->table, row, i), slice_hash(set->table->names[i], hash));
    return hash;
}

// A result with a secret's name is hidden already, so its first use as a credential changes
// nothing.
static Secrecy secrecy_of(const Capture *capture) {
    return capture->secrecy == SECRECY_NONE && secret_name_is(capture->name) ? SECRECY_INFERRED
                                                                             : capture->secrecy;
}

Fingerprint fingerprint_task(const Plan *plan, uint32_t index, uint64_t seed) {
    const Task *task = &plan->tasks[index];
    if (task->is_join)
        return (Fingerprint){mix(seed, task->need_count), seed};
    Fingerprint whole = {mix(seed, task->fingerprint->requests),
                         mix(seed, task->fingerprint->checks)};
    if (task->details->rows)
        whole.requests = mix_row(whole.requests, task->details->rows, task->row);
    const PlanContract *contract = plan->files[task->file].contract;
    // The command line and other tasks have a say in these.
    for (const Step *step = task->steps; step < task->steps + task->step_count; step++) {
        whole.requests =
            mix(mix(whole.requests, (uint64_t)step->details->timeout), step->details->max_body);
        for (size_t i = 0; i < step->capture_count; i++)
            whole.requests = mix(whole.requests, secrecy_of(&step->captures[i]));
        if (step->details->snapshot)
            whole.checks = slice_hash(
                task->details->snapshots[step - task->steps].bytes,
                slice_hash(task->details->snapshots[step - task->steps].location, whole.checks));
        if (contract && !step->details->skips_contract)
            whole.checks = mix(whole.checks, contract->digest + contract->number);
    }
    return whole;
}
