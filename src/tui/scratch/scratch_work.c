// What the scratch request does with the record unlocked: it reads plans, sends and writes.
#include "tui/debugger.h"
#include "tui/export.h"
#include "tui/scratch/scratch_state.h"

#include <errno.h>
#include <unistd.h>

static const YamlNode *find_task(const YamlNode *root, Slice name) {
    const YamlNode *tasks = yaml_node_find(root, SLICE("tasks"));
    for (uint32_t i = 0; tasks && tasks->kind == NODE_LIST && i < tasks->len; i++) {
        const YamlNode *own = yaml_node_find(&tasks->items[i], SLICE("name"));
        if (own && own->kind == NODE_SCALAR && slice_equal(yaml_node_text(own), name))
            return &tasks->items[i];
    }
    return NULL;
}

// The jar as the task left it. But a first step that did not pass starts as it did then, so that
// its copy does not depend on a task that fails.
static void take_cookies(Scratch *scratch, Value cookies) {
    const CopiedStep *copied = &scratch->copied;
    DraftOrigin *origin = &scratch->origin;
    Slice from = value_text_or_empty(value_at(cookies, "from"));
    origin->has_cookies = from.len || (cookies.kind == VALUE_BOOLEAN && cookies.boolean);
    bool has_own_jar = origin->has_cookies && origin->task.len &&
                       (copied->state == STATE_PASSED || copied->step > 0);
    origin->cookies_from = has_own_jar ? origin->task : from;
}

static void take_task(Scratch *scratch, const YamlNode *task, Arena *arena) {
    const YamlNode *cookies = yaml_node_find(task, SLICE("cookies")),
                   *needs = yaml_node_find(task, SLICE("needs")),
                   *steps = yaml_node_find(task, SLICE("steps"));
    if (cookies)
        take_cookies(scratch, value_copy(draft_value(cookies, false, arena), &scratch->arena));
    if (scratch->is_blank || !steps || steps->kind != NODE_LIST)
        return;
    if (needs) {
        Value *names = ARENA_NEW(&scratch->arena, Value);
        *names = value_copy(draft_value(needs, true, arena), &scratch->arena);
        scratch->origin.needs = names->kind == VALUE_LIST ? *names : value_list(names, 1);
    }
    Draft draft;
    for (uint32_t step = scratch->copied.step; !scratch->copied.line && step < steps->len; step++) {
        if (draft_of_step(&steps->items[step], arena, &draft)) {
            scratch_set_draft(scratch, &draft);
            return;
        }
    }
}

static bool find_by_line(const YamlNode *node, uint32_t line, Arena *arena, Draft *draft) {
    if (node->kind == NODE_MAP && node->line == line && draft_of_step(node, arena, draft))
        return true;
    for (uint32_t i = 0; node->kind != NODE_SCALAR && i < node->len; i++)
        if (find_by_line(node->kind == NODE_LIST ? &node->items[i] : &node->pairs[i].value, line,
                         arena, draft))
            return true;
    return false;
}

static bool read_plan(Slice location, Arena *arena, YamlDocument *document, Error *error) {
    Buffer bytes = {0};
    *document = (YamlDocument){0};
    bool is_read = file_read(location, FILE_MAX_SIZE, &bytes, arena, error);
    Slice text = buffer_finish(&bytes, arena);
    is_read = is_read && yaml_node_parse(text, arena, document, error);
    VECTOR_FREE(&document->faults);
    return is_read;
}

static void copy_step(Scratch *scratch, Arena *arena) {
    const CopiedStep *copied = &scratch->copied;
    YamlDocument document;
    Error error = {.message = SLICE("the task is no longer there")};
    const YamlNode *task = read_plan(scratch->origin.location, arena, &document, &error)
                               ? find_task(&document.root, copied->task)
                               : NULL;
    if (!task) {
        scratch_say(scratch, ROLE_ERRORED, "Nothing was copied from %.*s: %.*s",
                    SLICE_ARG(scratch->origin.location), SLICE_ARG(error.message));
        return;
    }
    take_task(scratch, task, arena);
    Draft draft;
    if (copied->line && !scratch->is_blank &&
        read_plan(copied->location, arena, &document, &error) &&
        find_by_line(&document.root, copied->line, arena, &draft))
        scratch_set_draft(scratch, &draft);
}

static void take_curl(Scratch *scratch, Arena *arena) {
    Draft draft;
    Slice remark = {0};
    Error error = {0};
    if (!draft_of_curl(buffer_slice(&scratch->pasted), scratch->origin.location, arena, &draft,
                       &remark, &error)) {
        scratch_say(scratch, ROLE_ERRORED, "Not read: %.*s", SLICE_ARG(error.message));
    } else {
        scratch_set_draft(scratch, &draft);
        scratch->place = AT_LINE;
        if (remark.len)
            scratch_say(scratch, ROLE_ERRORED, "Left to do: %.*s", SLICE_ARG(remark));
    }
    buffer_clear(&scratch->pasted);
}

// mkstemps gives it to the user alone, for it may hold a credential.
static bool edit_in_file(Explorer *explorer, Buffer *text, Arena *arena, Error *error) {
    const char *folder = getenv("TMPDIR");
    Slice path = arena_format(arena, "%s/vero-XXXXXX.http", folder && *folder ? folder : "/tmp");
    int descriptor = mkstemps((char *)path.data, (int)strlen(".http"));
    if (descriptor < 0)
        return error_set(error, arena, "cannot write %s: %s", path.data, strerror(errno));
    bool is_done = file_write_all(descriptor, buffer_slice(text)) ||
                   error_set(error, arena, "cannot write %s: %s", path.data, strerror(errno));
    close(descriptor);
    buffer_clear(text);
    int status = is_done ? export_open_editor(path, 1) : 0;
    is_done = is_done &&
              (status == 0 || error_set(error, arena, "$EDITOR ended with status %d", status)) &&
              file_read(path, LINE_EDITOR_LARGEST, text, arena, error);
    unlink(path.data);
    explorer->scratch->place = AT_LINE;
    return is_done;
}

static void edit(Explorer *explorer, Arena *arena) {
    Scratch *scratch = explorer->scratch;
    Draft draft = scratch_draft(scratch);
    Buffer text = {0};
    Error error = {0};
    draft_write(&text, &draft);
    if (edit_in_file(explorer, &text, arena, &error)) {
        draft_read(buffer_slice(&text), &draft);
        scratch_set_draft(scratch, &draft);
    } else {
        scratch_say(scratch, ROLE_ERRORED, "Not changed: %.*s", SLICE_ARG(error.message));
    }
    buffer_free(&text);
}

static NewTaskRequest request_for(const Explorer *explorer, const Draft *draft) {
    const Scratch *scratch = explorer->scratch;
    return (NewTaskRequest){draft,
                            &scratch->origin,
                            scratch->origin.location,
                            .control = explorer->options->control,
                            .feed = explorer->options->feed,
                            .scrubber = scratch->history.scrubber};
}

// That is a run of the task like any other, so the user is asked first.
static void offer_to_run(Explorer *explorer, const LackingTask *lacking) {
    Scratch *scratch = explorer->scratch;
    bool is_accepted = slice_equal(buffer_slice(&scratch->lacking), lacking->identity);
    buffer_clear(&scratch->lacking);
    if (!is_accepted) {
        buffer_append(&scratch->lacking, lacking->identity);
        scratch_say(scratch, ROLE_ERRORED,
                    "Not sent: it reads from %.*s, which has not given that yet. %s again runs "
                    "that task first.",
                    SLICE_ARG(lacking->name), scratch->place == AT_RESPONSE ? "r" : "Enter");
        return;
    }
    scratch->awaited_from = feed_lock(explorer->options->feed)->graph_count;
    feed_unlock(explorer->options->feed);
    explorer->pending_command = (PendingCommand){
        .is_pending = true, .command = COMMAND_RERUN_TASK, .task = lacking->identity};
    debugger_send(explorer);
    scratch_say(scratch, ROLE_RUNNING, "Running %.*s first…", SLICE_ARG(lacking->name));
}

static void keep_sent(Explorer *explorer, Engine *engine, Slice task) {
    Scratch *scratch = explorer->scratch;
    Arena *arena = &scratch->arena;
    Transcript *before =
        scratch->shown ? history_answer(scratch->shown) : scratch->copied.transcript;
    Slice name = scratch->shown ? arena_format(arena, "scratch %u", scratch->shown->number)
                                : scratch->copied.task;
    before = before ? transcript_retain(before) : NULL;
    feed_lock(explorer->options->feed);
    scratch_show(explorer, NULL);
    SentRequest *sent = history_add(&scratch->history, engine);
    Draft typed = scratch_draft(scratch);
    sent->draft = draft_copy(&typed, arena);
    sent->origin = scratch->origin;
    sent->task = arena_copy(arena, task);
    sent->baseline = before;
    sent->baseline_name = name;
    scratch_show(explorer, sent);
    feed_unlock(explorer->options->feed);
    scratch->unsent = (Draft){0};
    scratch->place = AT_RESPONSE;
    buffer_clear(&scratch->message);
    buffer_clear(&scratch->lacking);
}

static void send_request(Explorer *explorer, Arena *arena) {
    Scratch *scratch = explorer->scratch;
    RunControl *control = explorer->options->control;
    Draft draft = scratch_draft(scratch);
    NewTaskRequest request = request_for(explorer, &draft);
    NewTask task = {0};
    LackingTask lacking = {0};
    Error error = {0};
    Engine *engine =
        new_task_make(&request, arena, &task, &error)
            ? control->start_beside(control, task.plan, task.index, &lacking, arena, &error)
            : NULL;
    if (engine)
        keep_sent(explorer, engine, task.plan_text.task);
    else if (lacking.identity.len)
        offer_to_run(explorer, &lacking);
    else
        scratch_say(scratch, ROLE_ERRORED, "Not sent: %.*s", SLICE_ARG(error.message));
}

static bool make_task(Explorer *explorer, Slice location, Arena *arena, NewTask *task,
                      Error *error) {
    const SentRequest *sent = explorer->scratch->shown;
    NewTaskRequest request = request_for(explorer, &sent->draft);
    request.location = location;
    request.status = history_answer(sent)->outcome.code;
    if (!file_is_yaml(location) && !file_has_extension(location, ".json"))
        return error_set(error, arena, "a plan's name ends in .yaml, .yml or .json");
    if (!new_task_make(&request, arena, task, error))
        return false;
    plan_free(task->plan);
    return true;
}

static Slice variable_names(const NewTask *task, Arena *arena) {
    Phrase names = {0};
    for (size_t i = 0; i < task->plan_text.variables.count; i++)
        phrase_add(&names, task->plan_text.variables.items[i].name);
    return names.count ? slice_of(phrase_words(&names, "and", arena)) : SLICE("");
}

static void preview(Explorer *explorer, Arena *arena) {
    Scratch *scratch = explorer->scratch;
    Slice location = scratch->origin.location;
    NewTask task = {0};
    Error error = {0};
    if (!make_task(explorer, location, arena, &task, &error)) {
        scratch_say(scratch, ROLE_ERRORED, "Not written: %.*s", SLICE_ARG(error.message));
        return;
    }
    buffer_clear(&scratch->preview);
    buffer_append(&scratch->preview, task.yaml);
    line_editor_set(&scratch->file_name,
                    slice_skip(location, slice_starts_with(location, SLICE("./")) ? 2 : 0));
    scratch->place = AT_FILE_NAME;
    Slice names = variable_names(&task, arena);
    if (names.len)
        scratch_say(scratch, ROLE_ACCENT,
                    "No secret is written. This session keeps what you typed. For later runs, set "
                    "%.*s in the environment or in an --env-file.",
                    SLICE_ARG(names));
}

static void write_task(Explorer *explorer, Arena *arena) {
    Scratch *scratch = explorer->scratch;
    RunControl *control = explorer->options->control;
    Slice location = slice_trim(buffer_slice(&scratch->file_name.text));
    NewTask task = {0};
    Error error = {0};
    if (!make_task(explorer, location, arena, &task, &error) ||
        !control->save_text(control, &task.plan_text, task.digest, true, arena, &error)) {
        scratch_say(scratch, ROLE_ERRORED, "Not written: %.*s", SLICE_ARG(error.message));
        return;
    }
    Slice names = variable_names(&task, arena);
    scene_notify(&explorer->scene, ROLE_PASSED, "Wrote %.*s to %.*s; r runs it%s%.*s",
                 SLICE_ARG(task.plan_text.task), SLICE_ARG(location),
                 names.len ? "; later runs need $" : "", SLICE_ARG(names));
    buffer_clear(&scratch->written);
    buffer_append(&scratch->written, task.plan_text.task);
    scratch->is_open = false;
    explorer->screen = SCREEN_GRAPH;
    prompt_reload(explorer);
}

bool scratch_work(Explorer *explorer) {
    Scratch *scratch = explorer->scratch;
    if (!scratch)
        return false;
    if (scratch->shown) {
        export_run(&scratch->viewer);
        prompt_settle(&scratch->viewer.prompt);
    }
    ScratchWork work = scratch->work;
    scratch->work = WORK_NONE;
    Arena arena = {0};
    switch (work) {
    case WORK_NONE:
        break;
    case WORK_COPY:
        copy_step(scratch, &arena);
        break;
    case WORK_CURL:
        take_curl(scratch, &arena);
        break;
    case WORK_SEND:
        send_request(explorer, &arena);
        break;
    case WORK_EDIT:
        edit(explorer, &arena);
        break;
    case WORK_PREVIEW:
        preview(explorer, &arena);
        break;
    case WORK_WRITE:
        write_task(explorer, &arena);
        break;
    }
    arena_free(&arena);
    return work != WORK_NONE;
}
