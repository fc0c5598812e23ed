#include "plan/expansion.h"

#include "plan/subset.h"

static uint32_t count_rows(const Task *task) {
    return task->rows ? task->rows->count : 0;
}

static Slice name_row(const Task *written, uint32_t row, Buffer *scratch, Arena *arena) {
    buffer_clear(scratch);
    buffer_append(scratch, written->name);
    buffer_append_byte(scratch, '[');
    buffer_append_unsigned(scratch, row + 1);
    buffer_append_byte(scratch, ']');
    return arena_copy(arena, buffer_slice(scratch));
}

// The rows share all that was compiled, and the edges.
static void expand(Task *join, uint32_t place, Arena *arena) {
    const Task written = *join;
    Edge *needs = ARENA_ARRAY(arena, Edge, written.rows->count);
    Buffer scratch = {0};
    for (uint32_t row = 0; row < written.rows->count; row++) {
        Task *task = &join[1 + row];
        *task = written;
        task->name = name_row(&written, row, &scratch, arena);
        task->is_join = false;
        task->row = row;
        task->ordinal = needs[row].task = place + 1 + row;
    }
    buffer_free(&scratch);
    *join = (Task){.name = written.name,
                   .file = written.file,
                   .line = written.line,
                   .needs = needs,
                   .steps = written.steps,
                   .need_count = written.rows->count,
                   .tags = written.tags,
                   .tag_count = written.tag_count,
                   .ordinal = place,
                   .rows = written.rows,
                   .is_join = true};
}

void expansion_fill_plan(const Load *load) {
    Plan *plan = load->plan;
    uint32_t *places = MEMORY_ARRAY(uint32_t, load->tasks.count);
    for (size_t i = 0; i < load->tasks.count; i++) {
        places[i] = plan->task_count;
        plan->task_count += 1 + count_rows(&load->tasks.items[i].task);
    }
    Task *tasks = ARENA_ARRAY(load->arena, Task, plan->task_count);
    for (size_t i = 0; i < load->tasks.count; i++) {
        Task *task = &tasks[places[i]];
        *task = load->tasks.items[i].task;
        task->ordinal = places[i];
        if (plan->task_count > load->tasks.count)
            subset_renumber(plan, task, places[i], places);
        if (task->rows)
            expand(task, places[i], load->arena);
    }
    plan->tasks = tasks;
    free(places);
}
