#include "plan/edge.h"

#include "plan/ordering.h"

bool edge_is_in(const Load *load, UseRange uses) {
    for (size_t i = uses.start; i < uses.end; i++) {
        if (load->variables.uses.items[i].variable->kind == VARIABLE_RESULT)
            return true;
    }
    return false;
}

static void add_links(Load *load, uint32_t task, UseRange uses, bool is_own) {
    if (uses.end > uses.start)
        VECTOR_PUSH(&load->task_reads, (TaskReads){task, uses, is_own});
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
    uint32_t giver = GRAPH_NO_TASK;
    plan_find_jar_giver(load->plan, &draft->task, &giver);
    Link *links = draft->links.items;
    size_t count = draft->links.count;
    if (count)
        qsort(links, count, sizeof *links, compare_links);
    Edge *edges = ARENA_ARRAY(arena, Edge, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && links[end].task == links[start].task)
            end++;
        Slice results = list_results(links + start, end - start, arena);
        EdgeKind kind = results.len || links[start].task == giver ? EDGE_SUPPORT : EDGE_ORDER;
        edges[draft->task.need_count++] = (Edge){links[start].task, kind, results};
    }
    draft->task.needs = edges;
}

static void report_cycle(const Site *tasks, const Loop *loop, const Slice *names) {
    Source *source = tasks->source;
    const TaskDraft *first = &source->load->tasks.items[source->first_task + loop->nodes.items[0]];
    uint32_t second = source->first_task + loop->nodes.items[1 % loop->nodes.count];
    const Link *link = first->links.items;
    while (link->task != second)
        link++;
    Site site = site_named(tasks, first->task.name, link->line);
    site_error(&site, "tasks wait for each other in a cycle: %s",
               ordering_describe(loop, names, &source->arena));
}

// An included task cannot lead back here, so it is in no cycle.
static Nodes needs_in_file(Source *source, const Task *task) {
    Nodes nodes = {ARENA_ARRAY(&source->arena, uint32_t, task->need_count), 0};
    for (uint32_t i = 0; i < task->need_count; i++) {
        if (task->needs[i].task >= source->first_task)
            nodes.items[nodes.count++] = task->needs[i].task - source->first_task;
    }
    return nodes;
}

void edge_finish(const Site *tasks) {
    Source *source = tasks->source;
    Load *load = source->load;
    size_t count = load->tasks.count - source->first_task;
    Nodes *targets = ARENA_ARRAY(&source->arena, Nodes, count);
    Slice *names = ARENA_ARRAY(&source->arena, Slice, count);
    for (size_t i = 0; i < count; i++) {
        TaskDraft *draft = &load->tasks.items[source->first_task + i];
        join_links(load, draft);
        names[i] = draft->task.name;
        targets[i] = needs_in_file(source, &draft->task);
    }
    for (const Loop *loop = ordering_find(targets, count, &source->arena).loops; loop;
         loop = loop->next)
        report_cycle(tasks, loop, names);
    for (size_t i = source->first_task; i < load->tasks.count; i++)
        VECTOR_FREE(&load->tasks.items[i].links);
}
