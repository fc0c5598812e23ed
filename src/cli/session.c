#include "cli/session.h"

#include "base/file.h"
#include "base/system.h"
#include "cli/console.h"
#include "cli/env_files.h"
#include "cli/output_file.h"
#include "cli/snapshot_writer.h"
#include "log/log_reader.h"
#include "plan/load/folder.h"
#include "plan/select/selection.h"
#include "plan/select/shard.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

typedef VECTOR(PastTask) PastTaskList;

static void add_not_passed(const Record *record, PastTaskList *list, Arena *arena) {
    const Graph *graph = record->graph;
    for (uint32_t task = 0; task < graph->task_count; task++) {
        const GraphFile *file = &graph->files[graph->tasks[task].file];
        if (record->runs[task].now.state != STATE_PASSED && !graph->tasks[task].is_join)
            VECTOR_PUSH(list, (PastTask){.plan = arena_copy(arena, file->name),
                                         .location = arena_copy(arena, file->location),
                                         .name = arena_copy(arena, graph_own_name(graph, task))});
    }
}

// Splitting one shard's failures again would leave most of them to no one.
static bool may_shard(const Options *options, const char *path, Shard logged) {
    if (!options->shard || logged.count <= options->failed_logs.count)
        return true;
    console_complain("%s is the log of shard %u/%u alone; leave out --shard, or pass --failed for "
                     "each shard's log",
                     path, logged.index, logged.count);
    return false;
}

static bool read_log(const Options *options, const char *path, PastTaskList *list, Arena *arena) {
    Error error = {0};
    Record *record = log_reader_load(path, arena, &error);
    if (!record) {
        console_complain_of(&error);
        return false;
    }
    add_not_passed(record, list, arena);
    bool is_usable = may_shard(options, path, record->graph->shard);
    record_free(record);
    return is_usable;
}

bool session_read_failed(Options *options, Arena *arena) {
    PastTaskList list = {0};
    bool is_read = true;
    for (size_t i = 0; is_read && i < options->failed_logs.count; i++)
        is_read = read_log(options, options->failed_logs.items[i], &list, arena);
    const PastTasks failed = {ARENA_COPY_ARRAY(arena, list.items, list.count), list.count};
    if (options->failed_logs.count)
        options->failed = ARENA_COPY_ARRAY(arena, &failed, 1);
    VECTOR_FREE(&list);
    return is_read;
}

typedef enum { LOAD_TO_RUN, LOAD_TO_RERUN, LOAD_TO_CHECK } LoadPurpose;

static RunIdentity new_identity(const char *given_id) {
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    RunIdentity identity = {.given_id = given_id, .origin.now = clock_wall()};
    uint32_t random[sizeof identity.drawn_id];
    random_fill(random, sizeof random);
    random_fill(identity.origin.seed, sizeof identity.origin.seed);
    for (size_t i = 0; i < COUNT_OF(random); i++)
        identity.drawn_id[i] = alphabet[random[i] % (sizeof alphabet - 1)];
    return identity;
}

static bool split_overrides(const Arguments *env, Arena *arena, Fields *overrides,
                            Problems *problems) {
    Field *fields = ARENA_ARRAY(arena, Field, env->count);
    for (size_t i = 0; i < env->count; i++) {
        fields[i].value = slice_of(env->items[i]);
        fields[i].name = slice_split(&fields[i].value, '=');
        // The argument is not quoted back: it may be a secret that lost its name.
        if (!fields[i].value.data || fields[i].name.len == 0)
            return problems_refuse(problems, "--env takes NAME=VALUE");
    }
    *overrides = (Fields){fields, env->count};
    return true;
}

static bool parse_shard(const char *text, Shard *shard, Problems *problems) {
    if (!text)
        return true;
    Slice rest = slice_of(text), first = slice_split(&rest, '/');
    uint64_t index = 0, count = 0;
    if (!slice_to_unsigned(rest, SHARD_MAX_COUNT, &count) ||
        !slice_to_unsigned(first, count, &index) || index == 0)
        return problems_refuse(problems,
                               "--shard takes I/N, with I from 1 to N and N up to %d, not \"%s\"",
                               SHARD_MAX_COUNT, text);
    *shard = (Shard){(uint32_t)index, (uint32_t)count};
    return true;
}

static Words words_of(const Arguments *arguments) {
    return (Words){arguments->items, arguments->count};
}

// Prints nothing. NULL after an error. The caller frees the problems, which start zeroed.
static Plan *try_load(const Options *options, Words env_files, const RunIdentity *identity,
                      LoadPurpose purpose, PlanText text, Problems *problems) {
    Arena arena = {0};
    LoadOptions load = {
        .paths = options->operands.items,
        .path_count = options->operands.count,
        .folder = options->folder,
        .env_files = env_files,
        .selection = {.globs = words_of(&options->only),
                      .tags = words_of(&options->tags),
                      .skipped_tags = words_of(&options->skipped_tags),
                      .failed = options->failed},
        .browses = options->browses,
        .run_id = identity->given_id ? slice_of(identity->given_id)
                                     : (Slice){identity->drawn_id, sizeof identity->drawn_id},
        .run_id_is_given = identity->given_id != NULL,
        .origin = identity->origin,
        .substitute = {text.location, text.bytes},
        .variables = text.variables,
        .default_timeout = options->timeout,
        .openapi = options->openapi,
        .updates_snapshots = options->update_snapshots,
        .may_defer_contracts = purpose != LOAD_TO_CHECK && !options->watch,
        .takes_fingerprints = purpose == LOAD_TO_RERUN,
        .allows_exec = options->allow_exec || purpose == LOAD_TO_CHECK,
        .strict = options->strict,
        .skip_secrets = purpose == LOAD_TO_CHECK,
    };
    Plan *plan = split_overrides(&options->env, &arena, &load.overrides, problems) &&
                         parse_shard(options->shard, &load.selection.shard, problems)
                     ? loader_load(&load, problems)
                     : NULL;
    arena_free(&arena);
    if (plan)
        plan->updates_snapshots = options->update_snapshots;
    if (purpose != LOAD_TO_CHECK)
        memory_trim();
    return plan;
}

void session_print_problems(const Problems *problems) {
    Buffer text = {0};
    problems_write(&text, problems);
    console_print_error(buffer_slice(&text));
    buffer_free(&text);
}

Plan *session_load_to_check(const Options *options) {
    Problems problems = {0};
    const RunIdentity identity = new_identity(options->run_id);
    Plan *plan = try_load(options, words_of(&options->env_files), &identity, LOAD_TO_CHECK,
                          (PlanText){0}, &problems);
    session_print_problems(&problems);
    problems_free(&problems);
    return plan;
}

// As try_load, and with the files and the variables that the explorer has added.
static Plan *load_with_additions(const Session *session, Options options, Words env_files,
                                 const RunIdentity *identity, LoadPurpose purpose, PlanText text,
                                 Problems *problems) {
    Arena arena = {0};
    const Arguments given = options.operands;
    options.operands = (Arguments){0};
    for (size_t i = 0; i < given.count; i++)
        VECTOR_PUSH(&options.operands, given.items[i]);
    for (size_t i = 0; i < session->added_plans.count; i++)
        if (access(session->added_plans.items[i], F_OK) == 0)
            VECTOR_PUSH(&options.operands, session->added_plans.items[i]);
    if (text.location.len && (text.task.len || !text.bytes.data))
        VECTOR_PUSH(&options.operands, arena_copy(&arena, text.location).data);
    size_t kept = session->variables.count;
    Field *variables = ARENA_ARRAY(&arena, Field, kept + text.variables.count);
    for (size_t i = 0; i < kept + text.variables.count; i++)
        variables[i] = i < kept ? session->variables.items[i] : text.variables.items[i - kept];
    text.variables = (Fields){variables, kept + text.variables.count};
    Plan *plan = try_load(&options, env_files, identity, purpose, text, problems);
    VECTOR_FREE(&options.operands);
    arena_free(&arena);
    return plan;
}

static Plan *load_text(RunControl *control, const PlanText *text, Problems *problems) {
    const Session *session = (Session *)control;
    Arena arena = {0};
    const char *task = arena_copy(&arena, text->task).data;
    Options options = *session->options;
    options.only = (Arguments){&task, .count = text->task.len > 0};
    options.tags = options.skipped_tags = (Arguments){0};
    options.failed = NULL;
    options.shard = NULL;
    options.strict = false;
    options.browses |= !text->task.len; // which tells each file's base URL
    Plan *plan = load_with_additions(session, options, session->env_files, &session->identity,
                                     text->task.len ? LOAD_TO_RUN : LOAD_TO_CHECK, *text, problems);
    arena_free(&arena);
    return plan;
}

// A file that does not exist counts as empty.
static bool is_unchanged(Slice location, OutputFile *file, uint64_t digest, Arena *arena,
                         Error *error) {
    Buffer bytes = {0};
    bool is_read =
        output_file_find(arena_copy(arena, location).data, file, arena, error) &&
        (file->kind <= OUTPUT_OLD_FILE ||
         error_set(error, arena, "the plan is not in a regular file")) &&
        (file->kind == OUTPUT_NEW_FILE || file_read(location, FILE_MAX_SIZE, &bytes, arena, error));
    uint64_t now = slice_hash(buffer_slice(&bytes), 0);
    buffer_free(&bytes);
    return is_read &&
           (now == digest ||
            error_set(error, arena, "the file has changed since it was loaded; r loads it again"));
}

static bool still_loads(const Session *session, const PlanText *text, Arena *arena, Error *error) {
    Problems problems = {0};
    Plan *plan = load_with_additions(session, *session->options, session->env_files,
                                     &session->identity, LOAD_TO_RUN, *text, &problems);
    bool loads = plan != NULL;
    for (size_t i = problems.list.count; !loads && i-- > 0;)
        if (!problems.list.items[i].is_warning)
            error_set(error, arena, "the plan would not load: %.*s",
                      SLICE_ARG(problems.list.items[i].message));
    plan_free(plan);
    problems_free(&problems);
    return loads;
}

// It checks the file last, because an editor may save it during the load.
static bool save_text(RunControl *control, const PlanText *text, uint64_t digest, bool writes,
                      Arena *arena, Error *error) {
    Session *session = (Session *)control;
    OutputFile file;
    if (!still_loads(session, text, arena, error) ||
        !is_unchanged(text->location, &file, digest, arena, error))
        return false;
    if (writes && !output_file_replace(&file, text->bytes))
        return error_set(error, arena, "cannot write the file: %s", strerror(errno));
    if (writes && text->task.len)
        VECTOR_PUSH(&session->added_plans, arena_copy(&session->arena, text->location).data);
    Fields variables = fields_copy(text->variables, &session->arena);
    for (size_t i = 0; writes && i < variables.count; i++)
        VECTOR_PUSH(&session->variables, variables.items[i]);
    return true;
}

static Engine *start_beside(RunControl *control, Plan *plan, uint32_t task, LackingTask *lacking,
                            Arena *arena, Error *error) {
    return engine_start_beside(((Session *)control)->engine, plan, task, lacking, arena, error);
}

// In the first folder that the command line names.
static Slice place_first_plan(const Options *options, Arena *arena) {
    for (size_t i = 0; i < options->operands.count; i++) {
        Slice operand = slice_of(options->operands.items[i]);
        if (folder_exists(arena_copy(arena, operand)) && !slice_is(operand, "."))
            return file_join(arena, operand, SLICE("plan.yaml"));
    }
    return SLICE("plan.yaml");
}

static Plan *load(Session *session, Words env_files, RunIdentity identity, Problems *problems) {
    struct timespec began = watch_now();
    Plan *plan = load_with_additions(session, *session->options, env_files, &identity,
                                     session->stays_open ? LOAD_TO_RERUN : LOAD_TO_RUN,
                                     (PlanText){0}, problems);
    if (session->watch && (plan || env_files.items == session->env_files.items))
        watch_set(session->watch, problems->inputs, began);
    if (plan && plan->task_count == 0 && session->engine && !session->options->browses) {
        problems_refuse(problems, "no task is left in this shard");
        plan_free(plan);
        return NULL;
    }
    if (plan)
        session->identity = identity;
    return plan;
}

static void interrupt(RunControl *control) {
    engine_interrupt(((Session *)control)->engine, SIGINT);
}

static bool send_command(RunControl *control, CommandKind kind, Slice task, Problems *problems) {
    Session *session = (Session *)control;
    RunCommand command = {.kind = kind};
    if (command_reruns(kind)) {
        bool is_new_run = kind == COMMAND_RERUN_ALL && session->has_sent;
        command.plan = load(session, session->env_files,
                            is_new_run ? new_identity(NULL) : session->identity, problems);
        if (!command.plan)
            return false;
        session->has_sent |= kind < COMMAND_RERUN_CHANGED;
    }
    buffer_append(&command.task, task);
    engine_send(session->engine, command);
    return true;
}

static void name_env(Session *session) {
    session->control.env_name = env_files_name(session->env_files, &session->env_arena);
}

static EnvChoices list_envs(RunControl *control, Arena *arena) {
    const Options *options = ((Session *)control)->options;
    return env_files_find(words_of(&options->operands), words_of(&options->env_files), arena);
}

static bool switch_env(RunControl *control, Words files, Problems *problems) {
    Session *session = (Session *)control;
    Arena arena = {0};
    const char **paths = ARENA_ARRAY(&arena, const char *, files.count + 1);
    for (size_t i = 0; i < files.count; i++)
        paths[i] = arena_copy(&arena, slice_of(files.items[i])).data;
    files.items = paths;
    Plan *plan = load(session, files, new_identity(session->options->run_id), problems);
    arena_free(plan ? &session->env_arena : &arena);
    if (!plan)
        return false;
    session->env_arena = arena;
    session->env_files = files;
    session->has_sent = false;
    name_env(session);
    engine_send(session->engine, (RunCommand){.kind = COMMAND_FORGET, .plan = plan});
    return true;
}

static bool take_save(RunControl *control) {
    return watch_take_change(((Session *)control)->watch);
}

// Under a plain `vero run` only a breakpoint looks for saves, and that is no reason to refuse it.
static bool start_watching(Session *session) {
    const Options *options = session->options;
    session->watch = watch_new();
    if (session->watch) {
        session->control.take_save = take_save;
        session->control.saved = watch_wakeup(session->watch);
    } else if (options->watch || options->browses) {
        console_complain("%s cannot watch files: %s", options->watch ? "--watch" : "explore",
                         strerror(errno));
        return false;
    }
    return true;
}

static bool blames_command_line(const Problems *problems) {
    for (size_t i = 0; i < problems->list.count; i++)
        if (!problems->list.items[i].is_warning && problems->list.items[i].file.len == 0)
            return true;
    return false;
}

static Plan *load_nothing(const Session *session) {
    Problems none = {0};
    const Options options = options_default();
    Plan *plan =
        try_load(&options, (Words){0}, &session->identity, LOAD_TO_RERUN, (PlanText){0}, &none);
    plan->inputs = inputs_copy(session->problems.inputs, &plan->arena);
    problems_free(&none);
    return plan;
}

Plan *session_open(Session *session, const Options *options, bool explores) {
    *session = (Session){.control = {.interrupt = interrupt,
                                     .send = send_command,
                                     .save_snapshot = snapshot_writer_save,
                                     .load_text = load_text,
                                     .save_text = save_text,
                                     .start_beside = start_beside,
                                     .watches = options->watch,
                                     .browses = options->browses,
                                     .list_envs = list_envs,
                                     .switch_env = switch_env},
                         .options = options,
                         .stays_open = explores || options->watch,
                         .has_sent = !options->browses,
                         .env_files = words_of(&options->env_files),
                         .identity = new_identity(options->run_id)};
    name_env(session);
    session->control.first_plan = place_first_plan(options, &session->arena);
    if (session->stays_open && !start_watching(session))
        return NULL;
    Plan *plan = load(session, session->env_files, session->identity, &session->problems);
    if (options->browses && !blames_command_line(&session->problems))
        return plan ? plan : load_nothing(session);
    session_print_problems(&session->problems);
    problems_free(&session->problems);
    session->problems = (Problems){0};
    return plan;
}

void session_close(Session *session) {
    watch_free(session->watch);
    arena_free(&session->env_arena);
    VECTOR_FREE(&session->added_plans);
    VECTOR_FREE(&session->variables);
    arena_free(&session->arena);
    problems_free(&session->problems);
}
