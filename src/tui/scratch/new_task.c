#include "tui/scratch/new_task.h"

#include "import/core/import_secrets.h"
#include "import/core/plan_writer.h"
#include "kinds/http/url.h"

#include <unistd.h>

// Each try frees one name of `env`, or more.
enum { MOST_TRIES = 32 };

typedef struct {
    const NewTaskRequest *request;
    Arena *arena;
    Slice location; // as the loader knows it
    Slice bytes;    // of the file; empty if it is new
    Slice origin;   // of the request, which a new file gets as its base URL; else empty
    bool keeps_whole_url;
    Plan *before;        // the plans as they are, or NULL
    VECTOR(Slice) taken; // names of `env` that turned out to hold something else
    Error *error;
} Making;

static const PlanFile *find_file(const Plan *plan, Slice location, Arena *arena) {
    Slice real = file_real_path(arena, location);
    for (uint32_t i = 0; plan && i < plan->file_count; i++)
        if (slice_equal(plan->files[i].location, location) ||
            (real.len && slice_equal(file_real_path(arena, plan->files[i].location), real)))
            return &plan->files[i];
    return NULL;
}

static Value env_value(const Plan *plan, Slice location, Slice name, Arena *arena) {
    const PlanFile *file = find_file(plan, location, arena);
    Value value = file ? value_field(file->env, name, arena) : (Value){0};
    for (uint32_t i = file ? file->includes.count : 0; value.kind == VALUE_ABSENT && i-- > 0;)
        value = value_field(plan->files[file->includes.items[i]].declared_env, name, arena);
    return value;
}

static void assert_status(ImportPlan *plan, ImportStep *step, int status) {
    Slice line = arena_format(&plan->arena, "status == %d", status);
    ImportChecks others = step->assertions;
    step->assertions = (ImportChecks){0};
    import_plan_assert(plan, step, line);
    for (size_t i = 0; i < others.count; i++)
        if (!slice_equal(others.items[i].expression, line))
            import_plan_assert(plan, step, others.items[i].expression);
}

// A whole URL would stay on its host when an env file moves the plan's other requests.
static void put_under_base_url(Making *making, ImportStep *step) {
    const PlanFile *file = find_file(making->before, making->location, making->arena);
    Slice base = !making->bytes.len ? target_origin(step->url, making->arena)
                 : file             ? file->base_url
                                    : SLICE("");
    base.len -= slice_ends_with(base, SLICE("/"));
    if (!base.len || !slice_starts_with(step->url, base))
        return;
    making->origin = making->bytes.len ? SLICE("") : base;
    if (!making->keeps_whole_url && slice_at(step->url, base.len) == '/')
        step->url = slice_skip(step->url, base.len);
}

static bool write_task(Making *making, ImportPlan *plan, NewTask *new) {
    const NewTaskRequest *request = making->request;
    for (size_t i = 0; i < making->taken.count; i++)
        table_find_or_add(&plan->env_names, making->taken.items[i]);
    for (uint32_t i = 0; making->before && i < making->before->task_count; i++)
        table_find_or_add(&plan->task_names, making->before->tasks[i].name);
    feed_lock(request->feed);
    ImportTask *task =
        draft_step_read(plan, request->draft, request->origin, request->scrubber, making->error);
    if (task)
        import_secrets_hide(plan, request->scrubber);
    feed_unlock(request->feed);
    if (!task)
        return error_set(making->error, making->arena, "%.*s", SLICE_ARG(making->error->message));
    ImportStep *step = task->steps.items[0];
    if (step->notes.count)
        return error_set(making->error, making->arena,
                         "an " DRAFT_ASSERT "line holds a secret; compare with env instead");
    if (request->status)
        assert_status(plan, step, request->status);
    import_sequence_finish(plan);
    put_under_base_url(making, step);
    Buffer yaml = {0};
    plan_writer_write_task(&yaml, plan, task);
    new->yaml = buffer_finish(&yaml, making->arena);
    new->plan_text = (PlanText){making->location, .task = arena_copy(making->arena, task->name)};
    return true;
}

static Slice text_to_add_to(const Making *making) {
    if (!making->origin.len)
        return making->bytes.len ? making->bytes : SLICE("tasks:\n");
    return arena_format(making->arena,
                        "env:\n  baseUrl: %.*s\n"
                        "defaults:\n  baseUrl: \"{{ env.baseUrl }}\"\n"
                        "tasks:\n",
                        SLICE_ARG(making->origin));
}

// A name that the plan has already is left as it is, in case it holds the same secret.
static bool edit_text(const Making *making, const ImportPlan *plan, NewTask *new) {
    Arena *arena = making->arena;
    PlanEdit edit = {.bytes = text_to_add_to(making)};
    Field *variables = ARENA_ARRAY(arena, Field, plan->env.count);
    size_t count = 0;
    for (size_t i = 0; i < plan->env.count; i++) {
        const ImportVariable *variable = plan->env.items[i];
        if (env_value(making->before, making->location, variable->name, arena).kind != VALUE_ABSENT)
            continue;
        if (!edit_add_secret(edit.bytes, variable->name, variable->secret_ref, arena, &edit,
                             making->error))
            return false;
        if (variable->secret.len)
            variables[count++] = (Field){arena_copy(arena, variable->secret_ref),
                                         arena_copy(arena, variable->secret)};
    }
    new->plan_text.variables = (Fields){variables, count};
    bool is_added = edit_add_task(edit.bytes, new->yaml, arena, &edit, making->error);
    new->plan_text.bytes = edit.bytes;
    return is_added;
}

static bool load(const Making *making, NewTask *new) {
    RunControl *control = making->request->control;
    Problems problems = {0};
    new->plan = control->load_text(control, &new->plan_text, &problems);
    for (size_t i = problems.list.count; !new->plan &&i-- > 0;) {
        const Problem *problem = &problems.list.items[i];
        if (problem->is_warning)
            continue;
        if (slice_contains(problem->path, new->plan_text.task) || !problem->file.len)
            error_set(making->error, making->arena, "%.*s", SLICE_ARG(problem->message));
        else
            error_set(making->error, making->arena, "%.*s: %.*s", SLICE_ARG(problem->file),
                      SLICE_ARG(problem->message));
    }
    problems_free(&problems);
    if (!new->plan)
        return false;
    const PlanFile *file = find_file(new->plan, new->plan_text.location, making->arena);
    return (file && plan_find_task(new->plan, (uint32_t)(file - new->plan->files),
                                   new->plan_text.task, &new->index)) ||
           error_set(making->error, making->arena, "the file is not among the plans");
}

// The plan, an env file or the environment may give a name another value than the one typed.
static bool has_right_secrets(Making *making, const ImportPlan *plan, const NewTask *new) {
    size_t taken = making->taken.count;
    for (size_t i = 0; i < plan->env.count; i++) {
        const ImportVariable *variable = plan->env.items[i];
        const char *exported = getenv(arena_copy(making->arena, variable->secret_ref).data);
        Slice wanted = variable->secret.len || !exported ? variable->secret : slice_of(exported);
        Value loaded = env_value(new->plan, new->plan_text.location, variable->name, making->arena);
        if (wanted.len && !slice_equal(value_text_or_empty(loaded), wanted))
            VECTOR_PUSH(&making->taken, arena_copy(making->arena, variable->name));
    }
    return making->taken.count == taken;
}

// An override of `baseUrl` would send the request to another host than the one typed.
static bool has_right_origin(Making *making, const NewTask *new) {
    Value loaded = env_value(new->plan, new->plan_text.location, SLICE("baseUrl"), making->arena);
    if (!making->origin.len || making->keeps_whole_url ||
        slice_equal(value_text_or_empty(loaded), making->origin))
        return true;
    making->keeps_whole_url = true;
    return false;
}

static bool make(Making *making, NewTask *new) {
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        ImportPlan plan = {0};
        bool is_loaded =
            write_task(making, &plan, new) && edit_text(making, &plan, new) && load(making, new);
        bool is_right =
            is_loaded && has_right_origin(making, new) && has_right_secrets(making, &plan, new);
        import_plan_free(&plan);
        if (is_right)
            return true;
        plan_free(new->plan);
        new->plan = NULL;
        if (!is_loaded)
            return false;
    }
    return error_set(making->error, making->arena,
                     "no name is free for its secret; put that in env, and read it from there");
}

bool new_task_make(const NewTaskRequest *request, Arena *arena, NewTask *task, Error *error) {
    Buffer bytes = {0};
    bool is_read = access(arena_copy(arena, request->location).data, F_OK) != 0 ||
                   file_read(request->location, FILE_MAX_SIZE, &bytes, arena, error);
    Making making = {request, arena, request->location, buffer_finish(&bytes, arena),
                     .error = error};
    if (!is_read)
        return error_set(error, arena, "cannot read %.*s: %.*s", SLICE_ARG(request->location),
                         SLICE_ARG(error->message));
    *task = (NewTask){.digest = slice_hash(making.bytes, 0)};
    PlanText unchanged = {.location = making.bytes.len ? request->location : SLICE("")};
    Problems problems = {0};
    making.before = request->control->load_text(request->control, &unchanged, &problems);
    problems_free(&problems);
    const PlanFile *file = find_file(making.before, request->location, arena);
    making.location = arena_copy(arena, file ? file->location : request->location);
    bool is_made = make(&making, task);
    plan_free(making.before);
    VECTOR_FREE(&making.taken);
    return is_made;
}
