#include "plan/load/defaults.h"

#include "plan/env/env.h"
#include "plan/load/edge.h"
#include "plan/load/fingerprint.h"

void defaults_read(const Site *root, const Site *map) {
    Source *source = root->source;
    Entries entries = {0};
    if (map)
        section_read(map, &format_defaults, &entries);
    source->timeout = source->own_timeout = section_number_or(&entries.at[DEFAULTS_TIMEOUT], 0);
    Includes includes = source->load->files.items[source->index].includes;
    for (uint32_t i = includes.count; i-- > 0 && !source->timeout;)
        source->timeout = source->load->plans.items[includes.items[i]]->own_timeout;
    source->max_body = source->own_max_body =
        (size_t)section_number_or(&entries.at[DEFAULTS_MAX_BODY], 0);
    for (uint32_t i = includes.count; i-- > 0 && !source->max_body;)
        source->max_body = source->load->plans.items[includes.items[i]]->own_max_body;
    const Entry *own = &entries.at[DEFAULTS_KINDS];
    for (size_t i = 0; step_kinds[i]; own += step_kinds[i++]->default_count)
        if (step_kinds[i]->begin_file)
            source->defaults[i] = step_kinds[i]->begin_file(root, own);
}

void defaults_finish(Source *source) {
    for (const StepKind *const *kind = step_kinds; *kind; kind++)
        if ((*kind)->end_file)
            (*kind)->end_file(source);
}

void *defaults_of(const Source *source, const StepKind *kind) {
    size_t i = 0;
    while (step_kinds[i] != kind)
        i++;
    return source->defaults[i];
}

Default defaults_close(const Site *site, size_t first_use) {
    return (Default){variables_uses_since(&site->source->load->variables, first_use),
                     slice_hash(site->path.key, fingerprint_take(site))};
}

UseRange defaults_inherit_uses(const Site *root, Uses *uses, UseRange range) {
    size_t start = uses->count;
    for (size_t i = range.start; i < range.end; i++) {
        Use use = uses->items[i];
        if (use.variable->kind == VARIABLE_ENV)
            use.variable = env_find(root, use.variable->name);
        if (use.variable)
            VECTOR_PUSH(uses, use);
    }
    return (UseRange){start, uses->count};
}

void defaults_serve(Source *source, uint32_t task, Default served) {
    Load *load = source->load;
    edge_add_support(load, task, served.reads);
    Fingerprint *fingerprint = load->tasks.items[task].task.fingerprint;
    if (!fingerprint)
        return;
    for (size_t i = served.reads.start; i < served.reads.end; i++)
        if (load->variables.uses.items[i].variable->kind == VARIABLE_ENV)
            fingerprint_note_env(source, load->variables.uses.items[i].variable->name);
    fingerprint->requests += served.fingerprint + fingerprint_take(&(Site){.source = source});
}
