#include "plan/env/env.h"

#include "plan/env/env_value.h"
#include "plan/load/edge.h"
#include "plan/load/secrecy.h"
#include "value/value.h"

typedef struct EnvName {
    Variable *variable;
    Site site;         // with no node where only an override defines it
    uint32_t position; // among its file's own names
    Value value;
    EnvValue parts;
    bool is_sound; // reading it found no fault
    bool is_rendered;
} EnvName;

typedef struct Env {
    Scope scope;
    Lazy object;
    Value run;
    Value finished; // takes the place of `object` once the file is read
    Source *source;
    Site site;
    Table by_name;
    VECTOR(EnvName *) own, inherited; // of the second kind, only those that it reads
    Table inheritable;                // all the names of its includes, once that pays
    size_t search_budget;             // includes that may be searched until then
    size_t rendered;                  // how many of its own names have been read and rendered
    bool is_reading;
    EnvName *const *declared; // for the files that include this one
    size_t declared_count;
} Env;

static EnvName *find(const Env *env, Slice name) {
    const TableSlot *slot = table_find(&env->by_name, name);
    return slot ? slot->pointer : NULL;
}

static Value find_value(const Lazy *object, Slice key, Arena *arena __attribute__((unused))) {
    const EnvName *name = find(CONTAINER_OF(object, const Env, object), key);
    return name ? name->value : (Value){0};
}

static size_t count_names(const Env *env) {
    return env->own.count + env->inherited.count;
}

static EnvName *name_at(const Env *env, size_t i) {
    return i < env->own.count ? env->own.items[i] : env->inherited.items[i - env->own.count];
}

static Value list_keys(const Lazy *object, Arena *arena) {
    const Env *env = CONTAINER_OF(object, const Env, object);
    Value *keys = ARENA_ARRAY(arena, Value, count_names(env));
    for (size_t i = 0; i < count_names(env); i++)
        keys[i] = value_string(name_at(env, i)->variable->name);
    return value_list(keys, count_names(env));
}

static Value look_up(const Scope *scope, Name name, Arena *arena __attribute__((unused))) {
    const Env *env = (const Env *)scope;
    if (name == NAME_ENV)
        return env->finished.kind == VALUE_OBJECT ? env->finished : value_lazy(&env->object);
    return name == NAME_RUN ? env->run : (Value){0};
}

static bool is_secret(const Scope *scope, Slice text) {
    return secrecy_knows(((const Env *)scope)->source->load->plan, text);
}

static EnvName *declare(const Site *site, Slice key) {
    Source *source = site->source;
    Load *load = source->load;
    Env *env = source->env;
    key = arena_copy(load->arena, key);
    EnvName *name = ARENA_NEW(&source->arena, EnvName);
    *name = (EnvName){.variable = variables_get(&load->variables, VARIABLE_ENV, source->index, key),
                      .site = site_keep(site),
                      .position = (uint32_t)env->own.count};
    table_add(&env->by_name, key)->pointer = name;
    VECTOR_PUSH(&env->own, name);
    return name;
}

static Includes includes_of(const Env *env) {
    return env->source->load->files.items[env->source->index].includes;
}

static const Env *included_env(const Env *env, uint32_t position) {
    return env->source->load->plans.items[includes_of(env).items[position]]->env;
}

static void index_inheritable(Env *env) {
    for (uint32_t i = 0; i < includes_of(env).count; i++) {
        const Env *included = included_env(env, i);
        for (size_t j = 0; j < included->declared_count; j++) {
            EnvName *name = included->declared[j];
            table_find_or_add(&env->inheritable, name->variable->name)->pointer = name;
        }
    }
}

// A later include wins over an earlier one, and so any file over those that it includes. Many files
// may include one with many names, so they are indexed only once searching has cost as much.
static EnvName *find_in_includes(Env *env, Slice key) {
    Includes includes = includes_of(env);
    if (includes.count > env->search_budget) {
        if (env->inheritable.count == 0)
            index_inheritable(env);
        const TableSlot *slot = table_find(&env->inheritable, key);
        return slot ? slot->pointer : NULL;
    }
    env->search_budget -= includes.count;
    for (uint32_t i = includes.count; i-- > 0;) {
        Value declared = env->source->load->files.items[includes.items[i]].declared_env;
        const Member *member = object_find(declared, key);
        if (member)
            return included_env(env, i)->declared[member - declared.members];
    }
    return NULL;
}

static EnvName *find_or_inherit(Env *env, Slice key) {
    EnvName *name = find(env, key);
    if (name)
        return name;
    name = find_in_includes(env, key);
    if (name) {
        table_add(&env->by_name, name->variable->name)->pointer = name;
        VECTOR_PUSH(&env->inherited, name);
    }
    return name;
}

static void read_name(Load *load, EnvName *name) {
    size_t faults = load->fault_count, uses = load->variables.uses.count;
    if (name->site.node)
        env_value_read(&name->site, name->variable->name, &name->value, &name->parts);
    const Override *override = override_take(load, name->variable->name);
    if (override) {
        load->variables.uses.count = uses;
        env_value_override(&name->site, override, &name->value, &name->parts);
    }
    variables_define(&load->variables, name->variable, variables_uses_since(&load->variables, uses),
                     NULL);
    if (name->parts.has_secret_ref)
        name->variable->marks |= MARK_SECRET_REF;
    name->is_sound = load->fault_count == faults;
}

static bool fill(const Env *env, const EnvName *name, const Hole *hole, Draws *draws) {
    Load *load = env->source->load;
    if (!hole->template)
        return false;
    Error error = {0};
    if (!secrecy_render(load, name->variable->name, hole->template, &env->scope, draws, hole->slot,
                        &error))
        return site_error(&hole->site, "%.*s", SLICE_ARG(error.message));
    if (name->parts.replaces_secret)
        secrecy_add_value(load, name->variable->name, *hole->slot, 1);
    return hole->slot->len <= FILE_MAX_SIZE ||
           site_error(&hole->site, "the value is over the limit of %d MiB", FILE_MAX_SIZE >> 20);
}

static const EnvName *name_used(const Env *env, size_t use) {
    return find(env, env->source->load->variables.uses.items[use].variable->name);
}

static Draws draws_of(const Env *env, const EnvName *name) {
    const RunOrigin *origin = &env->source->load->options->origin;
    Buffer seed = {0};
    buffer_append(&seed, (Slice){origin->seed, sizeof origin->seed});
    buffer_format(&seed, "%.*s %.*s", SLICE_ARG(name->variable->name),
                  SLICE_ARG(env->source->path));
    return (Draws){.seed = buffer_finish(&seed, &env->source->arena)};
}

static void render_name(const Env *env, EnvName *name) {
    UseRange reads = name->variable->definitions->reads;
    bool ready = name->is_sound;
    for (size_t i = reads.start; i < reads.end; i++)
        ready &= name_used(env, i)->is_rendered;
    name->is_rendered = ready;
    Draws draws = name->parts.holes.count ? draws_of(env, name) : (Draws){0};
    for (size_t i = 0; ready && i < name->parts.holes.count; i++)
        name->is_rendered &= fill(env, name, &name->parts.holes.items[i], &draws);
}

// Counted from the first new name.
static Nodes new_reads(const Env *env, const EnvName *name) {
    UseRange reads = name->variable->definitions->reads;
    Nodes nodes = {ARENA_ARRAY(&env->source->arena, uint32_t, reads.end - reads.start), 0};
    for (size_t i = reads.start; i < reads.end; i++) {
        const EnvName *read = name_used(env, i);
        if (read->site.source == env->source && read->position >= env->rendered)
            nodes.items[nodes.count++] = read->position - (uint32_t)env->rendered;
    }
    return nodes;
}

static void render_new_names(const Env *env) {
    Arena *arena = &env->source->arena;
    EnvName **names = env->own.items + env->rendered;
    size_t count = env->own.count - env->rendered;
    Nodes *reads = ARENA_ARRAY(arena, Nodes, count);
    Slice *keys = ARENA_ARRAY(arena, Slice, count);
    for (size_t i = 0; i < count; i++) {
        reads[i] = new_reads(env, names[i]);
        keys[i] = names[i]->variable->name;
    }
    Ordering ordering = ordering_find(reads, count, arena);
    for (const Cycle *cycle = ordering.cycles; cycle; cycle = cycle->next)
        site_error(&names[cycle->nodes.items[0]]->site, "env names read each other in a cycle: %s",
                   ordering_describe(cycle, keys, arena));
    for (size_t i = 0; i < count; i++)
        render_name(env, names[ordering.order[i]]);
}

// Reading a name may declare more, which overrides define.
static void read_new_names(Env *env) {
    if (env->is_reading || env->rendered == env->own.count)
        return;
    env->is_reading = true;
    for (size_t i = env->rendered; i < env->own.count; i++)
        read_name(env->source->load, env->own.items[i]);
    render_new_names(env);
    env->rendered = env->own.count;
    env->is_reading = false;
}

void env_read(const Site *root, const Site *map) {
    static const LazyType object_type = {.field = find_value, .keys = list_keys};
    Source *source = root->source;
    Load *load = source->load;
    Env *env = source->env = ARENA_NEW(&source->arena, Env);
    const Member run_id = {SLICE("id"), value_string(load->plan->run_id)};
    *env = (Env){.scope = {.lookup = look_up, .is_secret = is_secret},
                 .object = {&object_type},
                 .run = value_object(load->arena, &run_id, 1),
                 .source = source,
                 .site = site_named(root, SLICE("env"), 0)};
    for (size_t i = 0; map && i < map->node->len; i++) {
        Slice name = {0};
        Site site = site_of_pair(map, &map->node->pairs[i]);
        if (site_key(map, &map->node->pairs[i], &name))
            declare(&site, name);
    }
    env->declared = ARENA_COPY_ARRAY(&source->arena, env->own.items, env->own.count);
    env->declared_count = env->own.count;
    for (uint32_t i = 0; i < includes_of(env).count; i++)
        env->search_budget += included_env(env, i)->declared_count;
    read_new_names(env);
}

static void report_unknown(const Site *site, Slice name) {
    const Env *env = site->source->env;
    const Load *load = site->source->load;
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < env->own.count && site_may_suggest(site, 1); i++)
        suggestion_offer(&suggestion, env->own.items[i]->variable->name);
    for (uint32_t i = includes_of(env).count; i-- > 0 && site_may_suggest(site, 1);) {
        const Env *included = included_env(env, i);
        for (size_t j = 0; j < included->declared_count && site_may_suggest(site, 1); j++)
            suggestion_offer(&suggestion, included->declared[j]->variable->name);
    }
    for (size_t i = 0; i < load->overrides.count && site_may_suggest(site, 1); i++)
        suggestion_offer(&suggestion, load->overrides.items[i]->name);
    if (site_is_broken(site, "env") || load->overrides_incomplete)
        site_silent_error(site);
    else if (suggestion.best.len)
        site_error(site, "unknown env name \"%.*s\"%s", SLICE_ARG(name),
                   site_suggest(site, &suggestion));
    else
        site_error(site,
                   "unknown env name \"%.*s\"; declare it under env, or pass --env %.*s=VALUE",
                   SLICE_ARG(name), SLICE_ARG(name));
}

Variable *env_find(const Site *site, Slice key) {
    Env *env = site->source->env;
    const EnvName *name = find_or_inherit(env, key);
    if (!name && override_take(site->source->load, key)) {
        Site place = site_named(&env->site, arena_copy(&site->source->arena, key), 0);
        name = declare(&place, key);
        read_new_names(env);
    }
    if (!name)
        report_unknown(site, key);
    return name ? name->variable : NULL;
}

const Scope *env_scope(const Source *source) {
    return &source->env->scope;
}

bool env_knows(const Source *source, const Expr *expr, NameSet given) {
    Env *env = source->env;
    const ExprFacts *facts = expr_facts(expr);
    if (facts->names & ~(NAME_BIT(NAME_ENV) | NAME_BIT(NAME_RUN) | given))
        return false;
    for (size_t i = 0; i < facts->reference_count; i++) {
        const Reference *reference = &facts->references[i];
        if (reference->name == NAME_ENV && !find_or_inherit(env, reference->keys[0])->is_rendered)
            return false;
    }
    return true;
}

bool env_knows_template(const Source *source, const Template *template) {
    for (size_t i = 0; i < template->part_count; i++) {
        if (template->parts[i].expr && !env_knows(source, template->parts[i].expr, 0))
            return false;
    }
    return true;
}

static void note_missing_secrets(Source *source, const EnvName *name) {
    for (size_t i = 0; i < name->parts.holes.count; i++) {
        const Hole *hole = &name->parts.holes.items[i];
        if (hole->fault)
            VECTOR_PUSH(&source->load->missing_secrets,
                        (MissingSecret){ARENA_COPY_ARRAY(&source->arena, &hole->site, 1),
                                        name->variable, hole->fault});
    }
}

void env_finish(Source *source, PlanFile *file) {
    Env *env = source->env;
    size_t count = count_names(env);
    Member *members = ARENA_ARRAY(&source->arena, Member, count);
    for (size_t i = 0; i < count; i++) {
        EnvName *name = name_at(env, i);
        members[i] = (Member){name->variable->name, name->value};
        note_missing_secrets(source, name);
        VECTOR_FREE(&name->parts.holes);
    }
    VECTOR_FREE(&env->own);
    VECTOR_FREE(&env->inherited);
    table_free(&env->by_name);
    table_free(&env->inheritable);
    Arena *arena = source->load->arena;
    file->env = env->finished = value_object(arena, members, count);
    file->declared_env = env->declared_count == count
                             ? file->env
                             : value_object(arena, members, env->declared_count);
}
