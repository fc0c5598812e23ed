#include "plan/load/edge.h"

#include "base/buffer.h"

enum { MAX_NAMES_SHOWN = 20 };

typedef struct {
    uint32_t depth; // from 1 while it is on the trail
    uint32_t targets_seen;
    bool done;
} Visit;

typedef struct {
    const Nodes *targets;
    Arena *arena;
    Visit *visits;
    Nodes trail, order;
    size_t cycle_depth; // the trail is in no known cycle below this depth
    const Cycle *cycles;
} Walk;

static void enter(Walk *walk, uint32_t node) {
    walk->trail.items[walk->trail.count++] = node;
    walk->visits[node].depth = (uint32_t)walk->trail.count;
}

static void leave(Walk *walk, uint32_t node) {
    walk->visits[node].done = true;
    walk->order.items[walk->order.count++] = node;
    if (walk->cycle_depth > --walk->trail.count)
        walk->cycle_depth = walk->trail.count;
}

static void close_cycle(Walk *walk, size_t depth) {
    if (depth <= walk->cycle_depth)
        return;
    size_t count = walk->trail.count - depth + 1;
    Cycle *cycle = ARENA_NEW(walk->arena, Cycle);
    cycle->nodes =
        (Nodes){ARENA_COPY_ARRAY(walk->arena, walk->trail.items + depth - 1, count), count};
    cycle->next = walk->cycles;
    walk->cycles = cycle;
    walk->cycle_depth = walk->trail.count;
}

static void walk_from(Walk *walk, uint32_t start) {
    for (enter(walk, start); walk->trail.count;) {
        uint32_t node = walk->trail.items[walk->trail.count - 1];
        Visit *visit = &walk->visits[node];
        if (visit->targets_seen == walk->targets[node].count) {
            leave(walk, node);
            continue;
        }
        uint32_t target = walk->targets[node].items[visit->targets_seen++];
        if (walk->visits[target].depth == 0)
            enter(walk, target);
        else if (!walk->visits[target].done)
            close_cycle(walk, walk->visits[target].depth);
    }
}

Ordering ordering_find(const Nodes *targets, size_t count, Arena *arena) {
    Walk walk = {.targets = targets,
                 .arena = arena,
                 .visits = ARENA_ARRAY(arena, Visit, count),
                 .trail.items = ARENA_ARRAY(arena, uint32_t, count),
                 .order.items = ARENA_ARRAY(arena, uint32_t, count)};
    for (uint32_t node = 0; node < count; node++) {
        if (!walk.visits[node].done)
            walk_from(&walk, node);
    }
    return (Ordering){walk.order.items, walk.cycles};
}

const char *ordering_describe(const Cycle *cycle, const Slice *names, Arena *arena) {
    Buffer words = {0};
    for (size_t i = 0; i < cycle->nodes.count && i < MAX_NAMES_SHOWN; i++)
        buffer_format(&words, "%.*s -> ", SLICE_ARG(names[cycle->nodes.items[i]]));
    if (cycle->nodes.count > MAX_NAMES_SHOWN)
        buffer_format(&words, "(%zu more) -> ", cycle->nodes.count - MAX_NAMES_SHOWN);
    buffer_append(&words, names[cycle->nodes.items[0]]);
    return buffer_finish(&words, arena).data;
}

const uint32_t *ordering_of_tasks(const Plan *plan, Arena *arena) {
    Nodes *needs = ARENA_ARRAY(arena, Nodes, plan->task_count);
    for (uint32_t index = 0; index < plan->task_count; index++) {
        const Task *task = &plan->tasks[index];
        needs[index] = (Nodes){ARENA_ARRAY(arena, uint32_t, task->need_count), task->need_count};
        for (uint32_t i = 0; i < task->need_count; i++)
            needs[index].items[i] = task->needs[i].task;
    }
    return ordering_find(needs, plan->task_count, arena).order;
}

bool edge_is_in(const Load *load, UseRange uses) {
    for (size_t i = uses.start; i < uses.end; i++) {
        if (load->variables.uses.items[i].variable->kind == VARIABLE_RESULT)
            return true;
    }
    return false;
}

static void add_links(Load *load, uint32_t task, UseRange uses, bool is_own) {
    if (uses.end > uses.start)
        VECTOR_PUSH(&load->task_reads, (TaskReads){task, is_own, uses});
    for (size_t i = uses.start; i < uses.end; i++) {
        const Use *use = &load->variables.uses.items[i];
        const Variable *read = use->variable;
        if (read->kind == VARIABLE_RESULT && read->owner != task)
            VECTOR_PUSH(&load->tasks.items[task].links, (Link){read->owner, use->line, read->name});
    }
}

void edge_add_reads(Load *load, uint32_t task, UseRange uses) {
    add_links(load, task, uses, true);
}

void edge_add_support(Load *load, uint32_t task, UseRange uses) {
    add_links(load, task, uses, false);
}

const bool *edge_find_ancestors(Source *source, UseRange uses) {
    const Load *load = source->load;
    if (!edge_is_in(load, uses))
        return NULL;
    bool *found = ARENA_ARRAY(&source->arena, bool, load->tasks.count - source->first_task);
    VECTOR(uint32_t) pending = {0};
    for (size_t i = uses.start; i < uses.end; i++) {
        const Variable *read = load->variables.uses.items[i].variable;
        if (read->kind == VARIABLE_RESULT)
            VECTOR_PUSH(&pending, read->owner);
    }
    while (pending.count) {
        uint32_t task = pending.items[--pending.count];
        if (task < source->first_task || found[task - source->first_task])
            continue;
        found[task - source->first_task] = true;
        const TaskDraft *draft = &load->tasks.items[task];
        for (size_t i = 0; i < draft->links.count; i++)
            VECTOR_PUSH(&pending, draft->links.items[i].task);
    }
    VECTOR_FREE(&pending);
    return found;
}

static int compare_links(const void *left, const void *right) {
    const Link *a = left, *b = right;
    if (a->task != b->task)
        return a->task < b->task ? -1 : 1;
    int order = slice_compare(a->result, b->result);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

// The links are sorted, and all to one task.
static Slice list_results(const Link *links, size_t count, Arena *arena) {
    if (slice_equal(links[0].result, links[count - 1].result))
        return links[0].result;
    Buffer names = {0};
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && slice_equal(links[i - 1].result, links[i].result))
            continue;
        if (names.len)
            buffer_append_text(&names, ", ");
        buffer_append(&names, links[i].result);
    }
    return buffer_finish(&names, arena);
}

static void join_links(const Load *load, TaskDraft *draft) {
    Arena *arena = load->arena;
    uint32_t jar_source = GRAPH_NO_TASK;
    plan_find_jar_source(load->plan, &draft->task, &jar_source);
    Link *links = draft->links.items;
    size_t count = draft->links.count;
    if (count)
        qsort(links, count, sizeof *links, compare_links);
    Edge *edges = ARENA_ARRAY(arena, Edge, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && links[end].task == links[start].task)
            end++;
        Slice results = list_results(links + start, end - start, arena);
        EdgeKind kind = results.len || links[start].task == jar_source ? EDGE_SUPPORT : EDGE_ORDER;
        edges[draft->task.need_count++] = (Edge){links[start].task, kind, results};
    }
    draft->task.needs = edges;
}

static void report_cycle(const Site *tasks, const Cycle *cycle, const Slice *names) {
    Source *source = tasks->source;
    const TaskDraft *first = &source->load->tasks.items[source->first_task + cycle->nodes.items[0]];
    uint32_t second = source->first_task + cycle->nodes.items[1 % cycle->nodes.count];
    const Link *link = first->links.items;
    while (link->task != second)
        link++;
    Site site = site_named(tasks, first->task.name, link->line);
    site_error(&site, "tasks wait for each other in a cycle: %s",
               ordering_describe(cycle, names, &source->arena));
}

// An included task cannot lead back here, so it is in no cycle.
static Nodes needs_in_file(const Source *source, const Task *task, Arena *arena) {
    Nodes nodes = {ARENA_ARRAY(arena, uint32_t, task->need_count), 0};
    for (uint32_t i = 0; i < task->need_count; i++) {
        if (task->needs[i].task >= source->first_task)
            nodes.items[nodes.count++] = task->needs[i].task - source->first_task;
    }
    return nodes;
}

static void report_cycles(const Site *tasks) {
    const Source *source = tasks->source;
    Arena arena = {0};
    Nodes *targets = ARENA_ARRAY(&arena, Nodes, source->task_count);
    Slice *names = ARENA_ARRAY(&arena, Slice, source->task_count);
    for (size_t i = 0; i < source->task_count; i++) {
        const Task *task = &source->load->tasks.items[source->first_task + i].task;
        names[i] = task->name;
        targets[i] = needs_in_file(source, task, &arena);
    }
    for (const Cycle *cycle = ordering_find(targets, source->task_count, &arena).cycles; cycle;
         cycle = cycle->next)
        report_cycle(tasks, cycle, names);
    arena_free(&arena);
}

void edge_finish(const Site *tasks) {
    const Source *source = tasks->source;
    Load *load = source->load;
    bool may_have_cycle = false; // which takes an edge that does not point back
    for (size_t i = source->first_task; i < load->tasks.count; i++) {
        const Task *task = &load->tasks.items[i].task;
        join_links(load, &load->tasks.items[i]);
        may_have_cycle |= task->need_count && task->needs[task->need_count - 1].task >= i;
    }
    if (may_have_cycle)
        report_cycles(tasks);
    for (size_t i = source->first_task; i < load->tasks.count; i++)
        VECTOR_FREE(&load->tasks.items[i].links);
}
