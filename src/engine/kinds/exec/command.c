#include "kinds/exec/command.h"

#include "base/file.h"
#include "kinds/exec/exec_kind.h"
#include "plan/format/section.h"
#include "plan/load/compile.h"
#include "value/json.h"

enum { EXEC_RUN, EXEC_STDIN, EXEC_ENV, EXEC_DIR, EXEC_BACKGROUND };

static const FormatKey exec_keys[] = {
    [EXEC_RUN] = {KEY("run", SHAPE_TEMPLATES,
                      "A list: the program, and then each argument. No shell reads it."),
                  .required = true, .elsewhere = "command cmd args argv script"},
    [EXEC_STDIN] = {KEY("stdin", SHAPE_TEMPLATE, "Text for the command to read."),
                    .elsewhere = "input"},
    [EXEC_ENV] = {KEY("env", SHAPE_FIELDS, "Variables to add to vero's own environment."),
                  .elsewhere = "environment"},
    [EXEC_DIR] = {KEY("dir", SHAPE_TEMPLATE, "The folder to run in. By default, the plan's."),
                  .elsewhere = "cwd workdir"},
    [EXEC_BACKGROUND] = {KEY("background", SHAPE_BOOLEAN,
                             "Starts a server, and keeps it until the run ends."),
                         .elsewhere = "detach daemon"},
};
SECTION(exec, .title = "exec");

typedef struct {
    Slice name;
    const Template *value;
} VariablePlan;

typedef struct {
    const Template **arguments;
    VariablePlan *variables;
    uint32_t argument_count, variable_count;
    const Template *input, *folder; // or NULL
    Slice base;                     // the absolute folder of the file that has the step
    bool is_background;
} CommandPlan;

#define NUL_FAULT "holds a NUL, which no command can be given; pass such data in stdin"

static bool has_nul(Slice text) {
    return text.len && memchr(text.data, '\0', text.len);
}

static const Template *read_word(const Site *site, const Context *context) {
    if (site->node->kind != NODE_SCALAR || !has_nul(yaml_node_text(site->node)))
        return compile_template(site, context);
    site_error(site, NUL_FAULT);
    return NULL;
}

static void read_arguments(const Site *list, const Context *context, CommandPlan *plan) {
    if (list->node->kind != NODE_LIST || list->node->len == 0) {
        site_error(list, "must be a list of the program and its arguments, as in [ls, -l], because "
                         "no shell splits it; for a shell, write [sh, -c, \"ls -l | wc\"]");
        return;
    }
    plan->arguments = ARENA_ARRAY(list->source->load->arena, const Template *, list->node->len);
    for (size_t i = 0; i < list->node->len; i++) {
        const Site item = site_of_item(list, i);
        plan->arguments[plan->argument_count++] = read_word(&item, context);
    }
}

static void read_variables(const Site *map, const Context *context, CommandPlan *plan) {
    Arena *arena = map->source->load->arena;
    plan->variables = ARENA_ARRAY(arena, VariablePlan, map->node->len);
    for (size_t i = 0; i < map->node->len; i++) {
        Slice name = {0};
        if (!site_key(map, &map->node->pairs[i], &name))
            continue;
        const Site site = site_of_pair(map, &map->node->pairs[i]);
        if (name.len == 0 || has_nul(name) || slice_contains(name, SLICE("=")))
            site_error(&site,
                       "a variable's name cannot be empty, or hold = or NUL; write NAME: value");
        plan->variables[plan->variable_count++] =
            (VariablePlan){arena_copy(arena, name), read_word(&site, context)};
    }
}

void command_load(const Entry *entry, const Context *context, Step *step) {
    const Site *site = &entry->site;
    Load *load = site->source->load;
    CommandPlan *plan = ARENA_NEW(load->arena, CommandPlan);
    step->spec = plan;
    plan_step_draft(step)->writes = true;
    if (!load->options->allows_exec)
        site_error(site, "this step runs a command on your machine; if you trust the plan, pass "
                         "--allow-exec");
    Entries entries;
    section_read(site, &format_exec, &entries);
    if (entries.at[EXEC_RUN].valid)
        read_arguments(&entries.at[EXEC_RUN].site, context, plan);
    if (entries.at[EXEC_ENV].valid)
        read_variables(&entries.at[EXEC_ENV].site, context, plan);
    if (entries.at[EXEC_STDIN].valid)
        plan->input = compile_template(&entries.at[EXEC_STDIN].site, context);
    if (entries.at[EXEC_DIR].valid)
        plan->folder = read_word(&entries.at[EXEC_DIR].site, context);
    const Slice folder = site_file(site)->directory;
    plan->base = file_real_path(load->arena, folder.len ? folder : SLICE("."));
    plan->is_background = section_number_or(&entries.at[EXEC_BACKGROUND], false);
    if (plan->is_background && (step->mode != STEP_SINGLE || step->details->retry.attempts > 1))
        site_error(site, "a background command starts once, so it takes no repeat, retry or "
                         "waitFor; wait for the server in the next step");
    else if (step->details->retry.code_count)
        site_error(site, "a command has no status to retry on; write on: [5xx], which stands for "
                         "any exit code but 0");
}

static bool is_background(const Step *step) {
    const CommandPlan *plan = step->spec;
    return step->kind == &exec_kind && plan && plan->is_background;
}

// These faults show only once the whole task has been read.
void command_end_file(Source *source) {
    for (size_t i = source->first_task; i < source->load->tasks.count; i++) {
        const Task *task = &source->load->tasks.items[i].task;
        for (uint32_t k = 0; k < task->step_count; k++) {
            const Step *step = &task->steps[k];
            if (!is_background(step))
                continue;
            const Site site = {.source = source, .line = step->caller ? task->line : step->line};
            if (task->expires)
                site_error(&site, "a task with validFor runs again, and would start its background "
                                  "command twice; start that in a task of its own");
            else if (step->details->response_fields & exec_kind.answers->names)
                site_error(&site, "a background command has not ended, so it has no exitCode or "
                                  "output to read; check the server in the next step");
        }
    }
}

Slice command_write_title(const Step *step, Buffer *target) {
    const CommandPlan *plan = step->spec;
    for (uint32_t i = 0; i < plan->argument_count; i++) {
        buffer_append_text(target, i ? " " : "");
        template_write(target, plan->arguments[i]);
    }
    return SLICE("exec");
}

// What a call is rendered into.
typedef struct {
    const Evaluation *evaluation;
    Transcript *transcript;
    Buffer words, title, variables;
    Error *error;
} Rendering;

static bool render_text(Rendering *to, const Template *template, const char *what, Slice *text) {
    return template_text(template, to->evaluation, text, to->error) ||
           error_set(to->error, &to->transcript->arena, "cannot render %s: %.*s", what,
                     SLICE_ARG(to->error->message));
}

static bool render_word(Rendering *to, const Template *template, const char *what, Slice *text) {
    return render_text(to, template, what, text) &&
           (!has_nul(*text) || error_set(to->error, &to->transcript->arena, "%s " NUL_FAULT, what));
}

static void add_word(Rendering *to, Slice word) {
    buffer_append(&to->words, word);
    buffer_append_byte(&to->words, '\0');
}

static bool render_folder(Rendering *to, const CommandPlan *plan) {
    Slice folder = SLICE(".");
    if (plan->folder && !render_word(to, plan->folder, "dir", &folder))
        return false;
    if (folder.len == 0)
        return error_set(to->error, &to->transcript->arena,
                         "dir is empty; name a folder, or . for the plan's");
    if (plan->folder)
        transcript_add_note(to->transcript, SLICE("dir"), folder);
    add_word(to, plan->folder ? file_join(to->evaluation->arena, plan->base, folder) : plan->base);
    return true;
}

// In JSON's quotes where it needs any, because the scrubber can read through those.
static void write_argument(Buffer *title, Slice argument) {
    bool is_plain = argument.len > 0;
    for (size_t i = 0; is_plain && i < argument.len; i++)
        is_plain =
            (unsigned char)argument.data[i] > ' ' && !ascii_is_one_of(argument.data[i], "\"\\");
    buffer_append_text(title, title->len ? " " : "");
    if (is_plain)
        buffer_append(title, argument);
    else
        json_write(title, value_string(argument));
}

// As in `--password VALUE`, `--token=VALUE`, `Authorization: VALUE` and a URL.
static void find_secrets(SecretList *secrets, Slice previous, Slice argument) {
    if (slice_starts_with(previous, SLICE("--")) && !slice_contains(previous, SLICE("=")) &&
        !slice_starts_with(argument, SLICE("-")))
        secret_list_add_header(secrets, (Field){previous, argument});
    for (const char *separator = "=:"; *separator; separator++) {
        Slice value = argument;
        const Slice name = slice_split(&value, *separator);
        if (value.data)
            secret_list_add_header(secrets, (Field){name, slice_trim(value)});
    }
    secret_list_add_body(secrets, (TypedBody){.bytes = argument});
}

static bool render_arguments(Rendering *to, const CommandPlan *plan) {
    Slice previous = {0}, argument = {0};
    for (uint32_t i = 0; i < plan->argument_count; i++, previous = argument) {
        const char *what = arena_format(to->evaluation->arena, "run[%u]", i).data;
        if (!render_word(to, plan->arguments[i], what, &argument))
            return false;
        add_word(to, argument);
        write_argument(&to->title, argument);
        find_secrets(to->evaluation->secrets, previous, argument);
    }
    return true;
}

static bool render_variables(Rendering *to, const CommandPlan *plan) {
    for (uint32_t i = 0; i < plan->variable_count; i++) {
        Field variable = {.name = plan->variables[i].name};
        const char *what = arena_format(to->evaluation->arena, "env.%s", variable.name.data).data;
        if (!render_word(to, plan->variables[i].value, what, &variable.value))
            return false;
        buffer_format(&to->words, "%s=", variable.name.data);
        add_word(to, variable.value);
        buffer_format(&to->variables, "%s=%.*s\n", variable.name.data, SLICE_ARG(variable.value));
        secret_list_add_header(to->evaluation->secrets, variable);
    }
    return true;
}

static Slice add_sent(Transcript *transcript, Slice label, Slice bytes) {
    if (bytes.len == 0)
        return SLICE("");
    Part *part = transcript_add_part(transcript, DIRECTION_SENT);
    part->label = label;
    part->has_body = true;
    part->body = body_copy(bytes, &transcript->arena);
    return part->body.bytes;
}

bool command_render(const Call *call, const Evaluation *evaluation, Transcript *into,
                    Error *error) {
    const CommandPlan *plan = call->spec;
    Rendering to = {.evaluation = evaluation,
                    .transcript = into,
                    .words.ceiling = KEEPER_MAX_WORDS_SIZE,
                    .error = error};
    Slice input = {0};
    const bool is_rendered =
        render_folder(&to, plan) && render_arguments(&to, plan) && render_variables(&to, plan) &&
        (!plan->input || render_text(&to, plan->input, "stdin", &input)) &&
        (!to.words.overflowed ||
         error_set(error, &into->arena, "run and env are over 2 MiB; pass large data in stdin"));
    into->verb = SLICE("exec");
    into->target = buffer_finish(&to.title, &into->arena);
    add_sent(into, SLICE("env"), buffer_slice(&to.variables));
    const Command command = {
        {buffer_finish(&to.words, &into->arena), plan->argument_count, plan->is_background},
        .input = add_sent(into, SLICE("stdin"), input)};
    into->kind_data = ARENA_COPY_ARRAY(&into->arena, &command, 1);
    buffer_free(&to.variables);
    return is_rendered;
}

// The earlier attempt lasts as long as the call, and so as long as its Command is read.
void command_repeat(const Call *call, Transcript *into) {
    const Transcript *from = call->transcript;
    Command *command = into->kind_data =
        arena_duplicate(&into->arena, from->kind_data, sizeof(Command));
    command->process = NULL;
    into->verb = from->verb;
    into->target = arena_copy(&into->arena, from->target);
    transcript_add_note(into, SLICE("dir"), fields_find(from->notes, SLICE("dir")));
    for (size_t i = 0; i < from->part_count && from->parts[i].direction == DIRECTION_SENT; i++)
        add_sent(into, from->parts[i].label, from->parts[i].body.bytes);
}
