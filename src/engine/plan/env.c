#include "plan/env.h"

#include "base/file.h"
#include "plan/env_value.h"
#include "plan/ordering.h"

typedef struct {
    Variable *variable;
    Site site;
    EnvValue value;
    const Field *override; // the last one
    bool is_sound;         // reading it found no fault
    bool is_rendered;
} EnvName;

typedef struct Env {
    Scope scope;
    Value object, run;
    VECTOR(EnvName) names; // as the object's members
} Env;

static Value look_up(const Scope *scope, Name name, Arena *arena __attribute__((unused))) {
    const Env *env = (const Env *)scope;
    return name == NAME_ENV ? env->object : name == NAME_RUN ? env->run : (Value){0};
}

static EnvName *declare(const Site *site, Slice name) {
    Source *source = site->source;
    Load *load = source->load;
    Variable *variable =
        variables_get(&load->variables, VARIABLE_ENV, source->index, arena_copy(load->arena, name));
    variable->position = (uint32_t)source->env->names.count;
    VECTOR_PUSH(&source->env->names, (EnvName){.variable = variable, .site = site_keep(site)});
    return &source->env->names.items[variable->position];
}

static void mark_overrides_used(Load *load, const EnvName *name) {
    const Fields overrides = load->options->overrides;
    if (!name->override || load->overrides_used[name->override - overrides.items])
        return;
    for (size_t i = 0; i < overrides.count; i++)
        load->overrides_used[i] |= slice_equal(overrides.items[i].name, name->variable->name);
}

static void declare_overrides(const Site *root) {
    Source *source = root->source;
    Load *load = source->load;
    const Site parent = site_named(root, SLICE("env"), 0);
    for (size_t i = 0; i < load->options->overrides.count; i++) {
        const Field *override = &load->options->overrides.items[i];
        const Variable *known =
            variables_find(&load->variables, VARIABLE_ENV, source->index, override->name);
        Site site = site_named(&parent, override->name, 0);
        EnvName *name =
            known ? &source->env->names.items[known->position] : declare(&site, override->name);
        name->override = override;
        if (name->site.node)
            mark_overrides_used(load, name);
    }
}

static void read_name(Load *load, EnvName *name, Value *slot) {
    size_t faults = load->fault_count, uses = load->variables.uses.count;
    if (name->site.node)
        env_value_read(&name->site, name->variable->name, slot, &name->value);
    if (name->override) {
        load->variables.uses.count = uses;
        env_value_override(&name->site, *name->override, slot, &name->value);
    }
    variables_define(&load->variables, name->variable, variables_uses_since(&load->variables, uses),
                     NULL);
    name->is_sound = load->fault_count == faults;
}

static bool fill(const Env *env, const Hole *hole) {
    if (!hole->template)
        return false;
    Evaluation evaluation = {.scope = &env->scope, .arena = hole->site.source->load->arena};
    Error error = {0};
    if (!template_value(hole->template, &evaluation, hole->slot, &error))
        return site_error(&hole->site, "%.*s", SLICE_ARG(error.message));
    return hole->slot->len <= FILE_MAX_SIZE ||
           site_error(&hole->site, "the value is over the limit of %d MiB", FILE_MAX_SIZE >> 20);
}

static void render_name(const Env *env, EnvName *name, Nodes reads) {
    bool ready = name->is_sound;
    for (size_t i = 0; i < reads.count; i++)
        ready &= env->names.items[reads.items[i]].is_rendered;
    name->is_rendered = ready;
    for (size_t i = 0; ready && i < name->value.holes.count; i++)
        name->is_rendered &= fill(env, &name->value.holes.items[i]);
}

static Nodes names_read_by(Source *source, const EnvName *name) {
    UseRange reads = name->variable->definitions->reads;
    Nodes nodes = {ARENA_ARRAY(&source->arena, uint32_t, reads.end - reads.start), 0};
    for (size_t i = reads.start; i < reads.end; i++)
        nodes.items[nodes.count++] = source->load->variables.uses.items[i].variable->position;
    return nodes;
}

static void render(Source *source) {
    Env *env = source->env;
    Nodes *reads = ARENA_ARRAY(&source->arena, Nodes, env->names.count);
    Slice *names = ARENA_ARRAY(&source->arena, Slice, env->names.count);
    for (size_t i = 0; i < env->names.count; i++) {
        reads[i] = names_read_by(source, &env->names.items[i]);
        names[i] = env->names.items[i].variable->name;
    }
    Ordering ordering = ordering_find(reads, env->names.count, &source->arena);
    for (const Loop *loop = ordering.loops; loop; loop = loop->next)
        site_error(&env->names.items[loop->nodes.items[0]].site,
                   "env names read each other in a cycle: %s",
                   ordering_describe(loop, names, &source->arena));
    for (size_t i = 0; i < env->names.count; i++)
        render_name(env, &env->names.items[ordering.order[i]], reads[ordering.order[i]]);
}

Value env_read(const Site *root, const Site *map) {
    Source *source = root->source;
    Load *load = source->load;
    Env *env = source->env = ARENA_NEW(&source->arena, Env);
    env->scope.lookup = look_up;
    env->run =
        value_object(load->arena, &(Member){SLICE("id"), value_string(load->plan->run_id)}, 1);
    for (size_t i = 0; map && i < map->node->len; i++) {
        Slice name = {0};
        Site site = site_of_pair(map, &map->node->pairs[i]);
        if (site_key(map, &map->node->pairs[i], &name))
            declare(&site, name);
    }
    declare_overrides(root);
    Member *members = ARENA_ARRAY(&source->arena, Member, env->names.count);
    for (size_t i = 0; i < env->names.count; i++)
        members[i].key = env->names.items[i].variable->name;
    env->object = value_object(load->arena, members, env->names.count);
    for (size_t i = 0; i < env->names.count; i++)
        read_name(load, &env->names.items[i], (Value *)&env->object.members[i].value);
    render(source);
    return env->object;
}

Variable *env_find(const Site *site, Slice name) {
    const Source *source = site->source;
    const Env *env = source->env;
    Variable *variable =
        variables_find(&source->load->variables, VARIABLE_ENV, source->index, name);
    if (variable) {
        mark_overrides_used(source->load, &env->names.items[variable->position]);
        return variable;
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < env->names.count && site_may_suggest(site, 1); i++)
        suggestion_offer(&suggestion, env->names.items[i].variable->name);
    if (site_lost(site, "env"))
        site_excuse(site);
    else if (suggestion.best.len)
        site_error(site, "unknown env name \"%.*s\"%s", SLICE_ARG(name),
                   site_suggest(site, &suggestion));
    else
        site_error(site,
                   "unknown env name \"%.*s\"; declare it under env, or pass --env %.*s=VALUE",
                   SLICE_ARG(name), SLICE_ARG(name));
    return NULL;
}

static bool is_known_now(Source *source, const Expr *expr) {
    const ExprFacts *facts = expr_facts(expr);
    if (facts->names & ~(NAME_BIT(NAME_ENV) | NAME_BIT(NAME_RUN)))
        return false;
    for (size_t i = 0; i < facts->reference_count; i++) {
        const Reference *reference = &facts->references[i];
        if (reference->name != NAME_ENV)
            continue;
        const Variable *variable = variables_find(&source->load->variables, VARIABLE_ENV,
                                                  source->index, reference->keys[0]);
        if (!source->env->names.items[variable->position].is_rendered)
            return false;
    }
    return true;
}

bool env_render_url(Source *source, const Template *template, Arena *arena, Slice *url) {
    for (size_t i = 0; i < template->part_count; i++) {
        if (template->parts[i].expr && !is_known_now(source, template->parts[i].expr))
            return false;
    }
    return template_url(template, &(Evaluation){.scope = &source->env->scope, .arena = arena}, url,
                        &(Error){0});
}

void env_finish(Source *source) {
    Env *env = source->env;
    for (size_t i = 0; i < env->names.count; i++) {
        EnvName *name = &env->names.items[i];
        for (size_t j = 0; j < name->value.holes.count; j++) {
            const Hole *hole = &name->value.holes.items[j];
            if (hole->unset.data && name->variable->marks & MARK_READ)
                site_error(&hole->site,
                           "the environment variable %.*s is unset or empty; export it, or pass "
                           "--env %.*s=VALUE",
                           SLICE_ARG(hole->unset), SLICE_ARG(name->variable->name));
        }
        VECTOR_FREE(&name->value.holes);
    }
    VECTOR_FREE(&env->names);
}
