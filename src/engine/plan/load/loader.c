#include "plan/load/loader.h"

#include "plan/env/env_value.h"
#include "plan/env/override.h"
#include "plan/load/plan_contract.h"
#include "plan/load/plan_file.h"
#include "plan/load/secrecy.h"
#include "plan/load/snapshots.h"
#include "plan/load/token_copy.h"
#include "plan/select/clean_up.h"
#include "plan/select/subset.h"

static uint32_t count_rows(const Task *task) {
    return task->details->rows ? task->details->rows->count : 0;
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
    Edge *needs = ARENA_ARRAY(arena, Edge, written.details->rows->count);
    Buffer scratch = {0};
    for (uint32_t row = 0; row < written.details->rows->count; row++) {
        Task *task = &join[1 + row];
        *task = written;
        task->name = name_row(&written, row, &scratch, arena);
        task->is_join = false;
        task->row = row;
        task->ordinal = needs[row].task = place + 1 + row;
    }
    buffer_free(&scratch);
    TaskDetails *details = ARENA_NEW(arena, TaskDetails);
    *details = (TaskDetails){.tags = written.details->tags,
                             .tag_count = written.details->tag_count,
                             .rows = written.details->rows};
    *join = (Task){.name = written.name,
                   .file = written.file,
                   .line = written.line,
                   .needs = needs,
                   .steps = written.steps,
                   .need_count = written.details->rows->count,
                   .details = details,
                   .ordinal = place,
                   .is_join = true};
}

// Gives the plan its tasks, and renumbers the names in its files.
static void expand_tasks(const Load *load) {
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
        if (task->details->rows)
            expand(task, places[i], load->arena);
    }
    plan->tasks = tasks;
    free(places);
}

static void read_files(Load *load) {
    inputs_start(&load->inputs);
    override_read_all(load);
    for (size_t i = 0; i < load->options->path_count; i++)
        plan_file_add_operand(load, slice_of(load->options->paths[i]));
}

static void fill_plan(const Load *load) {
    Plan *plan = load->plan;
    plan->files = ARENA_COPY_ARRAY(load->arena, load->files.items, load->files.count);
    expand_tasks(load);
    plan->holds = ARENA_COPY_ARRAY(load->arena, load->holds.items, load->holds.count);
    plan->hold_count = (uint32_t)load->holds.count;
    plan->secrets =
        (Fields){ARENA_COPY_ARRAY(load->arena, load->secrets.items, load->secrets.count),
                 load->secrets.count};
}

// Only a sound plan can be narrowed, and so show which secrets a part of it needs.
static void select_tasks(Load *load) {
    const Selection *selection = &load->options->selection;
    bool narrows = !selection_takes_all(selection);
    bool is_applied = (narrows || load->has_undo) && load->problems->error_count == 0 &&
                      selection_apply(selection, load->plan, load->problems);
    if (!narrows || is_applied)
        secret_ref_report_missing(load, narrows);
}

// A run looks a task up by its name only for its results or its jar.
static void forget_unused_names(Plan *plan) {
    for (uint32_t file = 0; file < plan->file_count; file++)
        table_free(&plan->files[file].names);
    for (uint32_t index = 0; index < plan->task_count; index++) {
        const Task *task = &plan->tasks[index];
        bool is_read = task->is_join || task->cookies;
        for (uint32_t i = 0; i < task->step_count; i++)
            is_read |= task->steps[i].capture_count > 0;
        if (is_read && !plan_is_row(task) && !task->details->undo)
            table_add(&plan->files[task->file].names, task->name)->index = index;
    }
}

static void release_sources(Load *load) {
    for (size_t i = 0; i < load->plans.count; i++)
        source_free(load->plans.items[i]);
    for (size_t i = 0; i < load->env_files.count; i++)
        source_free(load->env_files.items[i]);
    VECTOR_FREE(&load->plans);
    VECTOR_FREE(&load->env_files);
}

static void release(Load *load) {
    release_sources(load);
    VECTOR_FREE(&load->files);
    VECTOR_FREE(&load->overrides);
    table_free(&load->plans_by_path);
    table_free(&load->plan_names);
    table_free(&load->contracts);
    table_free(&load->overrides_by_name);
    VECTOR_FREE(&load->task_reads);
    VECTOR_FREE(&load->missing_secrets);
    expr_compiler_free(load->compiler);
    VECTOR_FREE(&load->tasks);
    VECTOR_FREE(&load->holds);
    VECTOR_FREE(&load->secrets);
    VECTOR_FREE(&load->env_templates);
    VECTOR_FREE(&load->credential_uses);
    table_free(&load->hold_indexes);
    table_free(&load->secrets_seen);
    table_free(&load->attachments);
    variables_free(&load->variables);
    arena_free(&load->scratch);
}

Plan *loader_load(const LoadOptions *options, Problems *problems) {
    Arena arena = {0};
    Plan *plan = ARENA_NEW(&arena, Plan);
    plan->arena = arena;
    plan->run_id = arena_copy(&plan->arena, options->run_id);
    plan->run_id_is_given = options->run_id_is_given;
    plan->shard = (Shard){1, 1};
    Load load = {.options = options,
                 .problems = problems,
                 .plan = plan,
                 .arena = &plan->arena,
                 .interner.arena = &plan->arena,
                 .compiler = expr_compiler_new(&plan->arena)};
    read_files(&load);
    plan_contract_find_users(&load);
    override_check(&load);
    secrecy_infer(&load);
    token_copy_refuse_all(&load);
    clean_up_classify_edges(&load);
    if (options->browses)
        secret_ref_defer_missing(&load);
    // The plan's tasks can take the files' memory, unless a place in one is still to be reported.
    if (load.missing_secrets.count == 0)
        release_sources(&load);
    fill_plan(&load);
    snapshots_name_files(&load);
    select_tasks(&load);
    snapshots_read_files(&load);
    plan->inputs = inputs_stop(&load.inputs, load.arena);
    problems->inputs = inputs_copy(plan->inputs, &problems->arena);
    secrecy_scrub_problems(&load);
    problems_sort(problems);
    release(&load);
    // Whoever tries an edit looks for its task by name.
    if (problems->error_count == 0 && !options->substitute.text.data)
        forget_unused_names(plan);
    if (problems->error_count == 0)
        return plan;
    plan_free(plan);
    return NULL;
}
