#include "plan/select/clean_up.h"

#include "base/vector.h"
#include "plan/load/edge.h"
#include "plan/select/subset.h"

typedef VECTOR(Edge) EdgeList;

bool clean_up_is_data(const Task *owner, Slice result) {
    owner += owner->is_join && owner->step_count == 0; // its rows have the steps
    for (const Step *step = owner->steps; step < owner->steps + owner->step_count; step++)
        for (size_t i = 0; !step->caller && i < step->capture_count; i++)
            if (step->captures[i].secrecy != SECRECY_NONE &&
                slice_equal(step->captures[i].name, result))
                return false;
    return true;
}

static int compare_edge(const void *task, const void *edge) {
    uint32_t a = *(const uint32_t *)task, b = ((const Edge *)edge)->task;
    return (a > b) - (a < b);
}

void clean_up_classify_edges(Load *load) {
    for (size_t i = 0; i < load->task_reads.count; i++) {
        const TaskReads *reads = &load->task_reads.items[i];
        const Task *task = &load->tasks.items[reads->task].task;
        for (size_t at = reads->uses.start; reads->is_own && at < reads->uses.end; at++) {
            const Variable *read = load->variables.uses.items[at].variable;
            Edge *edge = read->kind == VARIABLE_RESULT && task->need_count
                             ? bsearch(&read->owner, task->needs, task->need_count, sizeof *edge,
                                       compare_edge)
                             : NULL;
            if (edge && edge->kind != EDGE_DATA &&
                clean_up_is_data(&load->tasks.items[read->owner].task, read->name))
                edge->kind = EDGE_DATA;
        }
    }
}

bool clean_up_is_one(const Plan *plan, const Task *task) {
    return task->is_join ? plan->tasks[task->needs[0].task].always : task->always;
}

bool clean_up_writes(const Task *task) {
    for (uint32_t i = 0; !task->always && i < task->step_count; i++)
        if (task->steps[i].details->writes)
            return true;
    return false;
}

static bool has_edge(const Task *task, EdgeKind kind) {
    for (uint32_t i = 0; i < task->need_count; i++)
        if (task->needs[i].kind == kind)
            return true;
    return false;
}

bool clean_up_follows(const Task *task, const Edge *need) {
    return need->kind != EDGE_SUPPORT ||
           (!has_edge(task, EDGE_DATA) && !has_edge(task, EDGE_ORDER));
}

typedef struct {
    const Plan *plan;
    bool *chosen;
    bool *has_maker;    // for each task: it, or the nearest that writes upstream, is chosen
    bool *file_is_used; // for each file: one of its tasks is chosen
} CleanUpSearch;

static bool comes_along(const CleanUpSearch *search, const Task *task) {
    bool reads_chosen = false, has_maker = false, has_needs = true;
    for (const Edge *need = task->needs; need < task->needs + task->need_count; need++) {
        bool is_chosen = search->chosen[need->task];
        reads_chosen |= need->kind == EDGE_DATA && is_chosen;
        has_maker |= need->kind == EDGE_ORDER && search->has_maker[need->task];
        has_needs &= is_chosen || !clean_up_follows(task, need);
    }
    if (task->is_join)
        return memchr(search->chosen + task->needs[0].task, true, task->need_count) != NULL;
    if (has_edge(task, EDGE_DATA))
        return reads_chosen;
    if (has_edge(task, EDGE_ORDER))
        return has_maker || has_needs;
    return has_needs && search->file_is_used[task->file];
}

static bool has_maker(const CleanUpSearch *search, uint32_t index) {
    const Task *task = &search->plan->tasks[index];
    if (clean_up_writes(task))
        return search->chosen[index];
    for (const Edge *need = task->needs; need < task->needs + task->need_count; need++)
        if (need->kind != EDGE_SUPPORT && search->has_maker[need->task])
            return true;
    return false;
}

// Returns whether it added a login, after which another clean-up may come along.
static bool add_clean_ups(const CleanUpSearch *search, const uint32_t *order) {
    const Plan *plan = search->plan;
    bool *chosen = search->chosen, *logins = MEMORY_ARRAY(bool, plan->task_count);
    for (const uint32_t *index = order; index < order + plan->task_count; index++) {
        const Task *task = &plan->tasks[*index];
        search->has_maker[*index] = has_maker(search, *index);
        if (chosen[*index] || task->is_left_out || !clean_up_is_one(plan, task) ||
            !comes_along(search, task))
            continue;
        chosen[*index] = true;
        for (const Edge *need = task->needs; need < task->needs + task->need_count; need++)
            logins[need->task] |= need->kind == EDGE_SUPPORT && !chosen[need->task];
    }
    bool has_logins = memchr(logins, true, plan->task_count) != NULL;
    subset_add_needs(plan, logins);
    for (uint32_t task = 0; task < plan->task_count; task++)
        chosen[task] |= logins[task];
    free(logins);
    return has_logins;
}

// `visitors` has, for each task, the last one whose search came by it.
static void add_unvisited(EdgeList *edges, const Task *from, const Task *visitor,
                          const Task **visitors) {
    for (const Edge *need = from->needs; need < from->needs + from->need_count; need++) {
        EdgeKind kind = need->kind == EDGE_SUPPORT ? EDGE_SUPPORT : EDGE_ORDER;
        if (visitors[need->task] != visitor)
            VECTOR_PUSH(edges, from == visitor ? *need : (Edge){need->task, kind, SLICE("")});
        visitors[need->task] = visitor;
    }
}

static void bypass_unchosen(Plan *plan, Task *task, const bool *chosen, const Task **visitors) {
    EdgeList edges = {0};
    add_unvisited(&edges, task, task, visitors);
    uint32_t kept = 0;
    for (size_t i = 0; i < edges.count; i++) {
        Edge edge = edges.items[i];
        if (chosen[edge.task])
            edges.items[kept++] = edge;
        else
            add_unvisited(&edges, &plan->tasks[edge.task], task, visitors);
    }
    task->needs = ARENA_COPY_ARRAY(&plan->arena, edges.items, kept);
    task->need_count = kept;
    VECTOR_FREE(&edges);
}

void clean_up_choose(const Plan *plan, bool *chosen) {
    Arena arena = {0};
    const uint32_t *order = ordering_of_tasks(plan, &arena);
    CleanUpSearch search = {plan, .has_maker = ARENA_ARRAY(&arena, bool, plan->task_count),
                            .file_is_used = ARENA_ARRAY(&arena, bool, plan->file_count)};
    search.chosen = chosen;
    for (uint32_t task = 0; task < plan->task_count; task++)
        search.file_is_used[plan->tasks[task].file] |= chosen[task];
    while (add_clean_ups(&search, order))
        continue;
    arena_free(&arena);
}

void clean_up_bring_along(Plan *plan, bool *chosen) {
    clean_up_choose(plan, chosen);
    Arena arena = {0};
    Task *tasks = ARENA_COPY_ARRAY(&plan->arena, plan->tasks, plan->task_count);
    const Task **visitors = ARENA_ARRAY(&arena, const Task *, plan->task_count);
    const Task *last = NULL;
    for (Task *task = tasks; task < tasks + plan->task_count; task++) {
        if (!chosen[task - tasks] || !task->always)
            continue;
        if (last && task->details->rows && task->details->rows == last->details->rows) {
            task->needs = last->needs;
            task->need_count = last->need_count;
        } else {
            bypass_unchosen(plan, task, chosen, visitors);
        }
        last = task;
    }
    plan->tasks = tasks;
    arena_free(&arena);
}
