#include "plan/loader.h"

#include "base/file.h"
#include "base/suggestion.h"
#include "plan/plan_file.h"
#include "plan/secrecy.h"

static Slice without_extension(Slice path) {
    Slice name = file_name(path);
    const char *dot = name.len ? memrchr(name.data, '.', name.len) : NULL;
    return dot && dot > name.data ? slice_take(path, (size_t)(dot - path.data)) : path;
}

static bool claim(Table *taken, Slice key) {
    return !table_find(taken, key) && table_add(taken, key);
}

static bool claim_file(Table *taken, const char *path) {
    char *real_path = realpath(path, NULL);
    Slice key = arena_copy(&taken->arena, slice_of(real_path ? real_path : path));
    free(real_path);
    return claim(taken, key);
}

// A plan whose name is taken goes by its path.
static void claim_name(Table *taken, PlanFile *file, Arena *arena) {
    if (claim(taken, file->name))
        return;
    file->name = without_extension(file->path);
    for (unsigned copy = 2; !claim(taken, file->name); copy++)
        file->name = arena_format(arena, "%.*s-%u", SLICE_ARG(without_extension(file->path)), copy);
}

static void read_files(Load *load) {
    const LoadOptions *options = load->options;
    Plan *plan = load->plan;
    PlanFile *files = ARENA_ARRAY(load->arena, PlanFile, options->path_count);
    plan->files = files;
    Table paths = {0}, names = {0};
    for (size_t i = 0; i < options->path_count; i++) {
        Slice location = file_join(load->arena, options->folder, slice_of(options->paths[i]));
        if (!claim_file(&paths, location.data))
            continue;
        uint32_t index = plan->file_count++;
        files[index].path = arena_copy(load->arena, slice_of(options->paths[i]));
        files[index].location = location;
        files[index].name = file_name(without_extension(files[index].path));
        plan_file_read(load, index, &files[index]);
        claim_name(&names, &files[index], load->arena);
    }
    table_free(&paths);
    table_free(&names);
}

static void report_unused_override(Load *load, Slice name) {
    const Plan *plan = load->plan;
    Arena *arena = &load->problems->arena;
    Suggestion suggestion = {.typed = name};
    for (const PlanFile *file = plan->files; file < plan->files + plan->file_count; file++) {
        for (size_t i = 0; i < file->env.len; i++) {
            if (!slice_equal(file->env.members[i].key, name))
                suggestion_offer(&suggestion, file->env.members[i].key);
        }
    }
    if (load->uses_unsure && suggestion.best.len == 0)
        return;
    problems_add(load->problems,
                 (Problem){.file = arena_copy(arena, plan->files[0].path),
                           .path = arena_format(arena, "--env %.*s", SLICE_ARG(name)),
                           .message = arena_format(arena, "no plan declares or reads this name%s",
                                                   suggestion_words(&suggestion, arena))});
}

static void check_overrides(Load *load) {
    const Fields overrides = load->options->overrides;
    Table reported = {0};
    for (size_t i = 0; i < overrides.count && load->plan->file_count; i++) {
        if (!load->overrides_used[i] && claim(&reported, overrides.items[i].name))
            report_unused_override(load, overrides.items[i].name);
    }
    table_free(&reported);
}

static void fill_plan(const Load *load) {
    Plan *plan = load->plan;
    Task *tasks = ARENA_ARRAY(load->arena, Task, load->tasks.count);
    for (size_t i = 0; i < load->tasks.count; i++) {
        tasks[i] = load->tasks.items[i].task;
        tasks[i].ordinal = (uint32_t)i;
    }
    plan->tasks = tasks;
    plan->task_count = (uint32_t)load->tasks.count;
    plan->holds = ARENA_COPY_ARRAY(load->arena, load->holds.items, load->holds.count);
    plan->hold_count = (uint32_t)load->holds.count;
    plan->secrets =
        (Fields){ARENA_COPY_ARRAY(load->arena, load->secrets.items, load->secrets.count),
                 load->secrets.count};
}

static void release(Load *load) {
    expr_compiler_free(load->compiler);
    VECTOR_FREE(&load->tasks);
    VECTOR_FREE(&load->holds);
    VECTOR_FREE(&load->secrets);
    VECTOR_FREE(&load->credential_uses);
    table_free(&load->hold_indexes);
    table_free(&load->secrets_seen);
    table_free(&load->uploads);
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
                 .compiler = expr_compiler_new(&plan->arena)};
    load.overrides_used = ARENA_ARRAY(&load.scratch, bool, options->overrides.count);
    inputs_start(&load.inputs);
    read_files(&load);
    plan->inputs = inputs_stop(&load.inputs, load.arena);
    problems->inputs = inputs_copy(plan->inputs, &problems->arena);
    check_overrides(&load);
    secrecy_infer(&load);
    secrecy_scrub_problems(&load);
    fill_plan(&load);
    if (problems->error_count == 0)
        selection_apply(&options->selection, plan, problems);
    problems_sort(problems);
    release(&load);
    if (problems->error_count == 0)
        return plan;
    plan_free(plan);
    return NULL;
}
