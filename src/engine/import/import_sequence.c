#include "import/import_sequence.h"

ImportTask *import_sequence_add(ImportPlan *plan, const ImportStep *step) {
    ImportTask *task = ARENA_NEW(&plan->arena, ImportTask);
    *import_plan_add_step(plan, task) = *step;
    IMPORT_PUSH(plan, &plan->tasks, task);
    return task;
}

static bool only_reads(const ImportStep *step) {
    return slice_is(step->method, "GET") || slice_is(step->method, "HEAD") ||
           slice_is(step->method, "OPTIONS");
}

void import_sequence_finish(ImportPlan *plan) {
    ImportTask **tasks = plan->tasks.items;
    size_t first_read = 0; // since the last write, which stands just before it
    for (size_t i = 0; i < plan->tasks.count && !tasks[i]->name.len; i++) {
        const ImportStep *step = tasks[i]->steps.items[0];
        tasks[i]->name = import_plan_name_request(plan, step);
        for (size_t read = first_read; !only_reads(step) && read < i; read++)
            IMPORT_PUSH(plan, &tasks[i]->needs, tasks[read]->name);
        if (first_read && !tasks[i]->needs.count)
            IMPORT_PUSH(plan, &tasks[i]->needs, tasks[first_read - 1]->name);
        if (!only_reads(step))
            first_read = i + 1;
    }
}
