#include "plan/plan.h"

#include <utlist.h>

static const TableSlot *find_name(const Plan *plan, uint32_t file, Slice name) {
    const TableSlot *slot = table_find(&plan->files[file].names, name);
    Includes includes = plan->files[file].includes;
    for (uint32_t i = 0; !slot && i < includes.count; i++)
        slot = table_find(&plan->files[includes.items[i]].names, name);
    return slot;
}

bool plan_find_task(const Plan *plan, uint32_t file, Slice name, uint32_t *task) {
    const TableSlot *slot = find_name(plan, file, name);
    if (!slot || slot->index == GRAPH_NO_TASK)
        return false;
    *task = (uint32_t)slot->index;
    return true;
}

bool plan_find_jar_source(const Plan *plan, const Task *task, uint32_t *jar_source) {
    if (task->details->undo) {
        *jar_source = task->needs[0].task;
        return task->cookies;
    }
    return task->details->cookies_from.len &&
           plan_find_task(plan, task->file, task->details->cookies_from, jar_source);
}

bool plan_step_captures(const Step *step, Slice name) {
    for (size_t i = 0; i < step->capture_count; i++)
        if (slice_equal(step->captures[i].name, name))
            return true;
    return false;
}

TaskDetails *plan_task_unshare(Task *task, Arena *arena) {
    TaskDetails *copy = ARENA_COPY_ARRAY(arena, task->details, 1);
    task->details = copy;
    return copy;
}

Slice plan_full_name(const Plan *plan, const Task *task, Arena *arena) {
    return arena_format(arena, "%.*s/%.*s", SLICE_ARG(plan->files[task->file].name),
                        SLICE_ARG(task->name));
}

void plan_free(Plan *plan) {
    if (!plan)
        return;
    for (uint32_t i = 0; i < plan->file_count; i++)
        table_free(&plan->files[i].names);
    table_free(&plan->secret_texts);
    Arena arena = plan->arena;
    arena_free(&arena);
}

bool call_render(const StepKind *kind, const Call *call, const Scope *scope, Transcript *into,
                 Error *error) {
    _Alignas(ARENA_ALIGNMENT) char storage[4096];
    Arena scratch = arena_over(storage, sizeof storage);
    SecretList computed = {0};
    const Evaluation evaluation = {.scope = scope,
                                   .arena = &scratch,
                                   .secrets = &computed,
                                   .now = call->now ? call->now : clock_wall(),
                                   .draws = call->draws};
    const bool is_rendered = kind->render(call, &evaluation, into, error);
    if (!is_rendered)
        error->message = arena_copy(&into->arena, error->message);
    transcript_secrets_keep_computed(into, &computed);
    secret_list_free(&computed);
    arena_free(&scratch);
    return is_rendered;
}

void call_keep(const Call *call, TaskResource *resource) {
    LL_PREPEND(*call->resources, resource);
}

TaskResource *call_find(const Call *call, const void *type, Slice name) {
    TaskResource *resource = *call->resources;
    while (resource && (resource->type != type || !slice_equal(resource->name, name)))
        resource = resource->next;
    return resource;
}

void call_drop(const Call *call, TaskResource *resource) {
    LL_DELETE(*call->resources, resource);
    resource->close(resource);
}
