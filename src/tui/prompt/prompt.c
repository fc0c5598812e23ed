#include "expr/lexer.h"
#include "plan/select/undo_task.h"
#include "tui/debugger.h"

#include <sys/stat.h>

void prompt_stop_adding(Explorer *explorer) {
    line_editor_free(&explorer->prompt.adding.name);
    arena_free(&explorer->prompt.adding.arena);
    explorer->prompt.adding = (NewAssertion){0};
    explorer->mode = MODE_BROWSE;
}

// The reason is scrubbed already.
static void refuse(Explorer *explorer, Slice why) {
    scene_notify(&explorer->scene, ROLE_ERRORED, "Not added: %.*s", SLICE_ARG(why));
    prompt_stop_adding(explorer);
}

// A new result counts as a change of the task, but leaves its steps where they were.
static bool may_capture_again(const Explorer *explorer) {
    const Scene *scene = &explorer->scene;
    const Graph *graph = scene->record->graph;
    return explorer->prompt.adding.captures &&
           graph->files[graph->tasks[scene->tasks.selected.task].file].digest ==
               explorer->prompt.captured_digest;
}

// Why no assertion can be made from the open exchange, or NULL.
static const char *refusal(const Explorer *explorer) {
    const Scene *scene = &explorer->scene;
    Focus focus = scene_focus(scene);
    const TaskRun *run = &scene->record->runs[focus.task];
    StepMode mode = scene_step_mode(run, focus.step);
    if (!focus.transcript || !focus.result || scene->tasks.selected.is_heading)
        return "select a step that has sent its request and ended";
    if (run->has_stale_requests && !may_capture_again(explorer))
        return "the plan has changed this task since it ran; r runs it again";
    if (record_awaits_secrets(scene->record, focus.task))
        return "until the task ends, it may hold a secret that is not known yet";
    if (step_mode_repeats(mode) ? focus.transcript->role != ROLE_FINAL : !focus.is_judged)
        return "assertions see only the final response; } goes on to it";
    return NULL;
}

static bool write_source(Explorer *explorer, Buffer *out) {
    View *view = explorer_view(explorer);
    if (explorer->prompt.is_shown)
        buffer_append(out, buffer_slice(&explorer->prompt.editor.text));
    else if (explorer->screen == SCREEN_EXCHANGE || explorer->screen == SCREEN_COMPARE)
        view->type->copy(view, ACTION_COPY_PATH, out);
    return out->len > 0;
}

void prompt_start_assertion(Explorer *explorer, bool captures) {
    NewAssertion *adding = &explorer->prompt.adding;
    adding->captures = captures;
    const char *why_not = refusal(explorer);
    Buffer source = {0};
    if (!why_not && !write_source(explorer, &source))
        why_not = "put the cursor on a value of an exchange, or type an expression after :";
    adding->source = buffer_finish(&source, &adding->arena);
    adding->stage = ADDING_ASKS;
    explorer->mode = MODE_ADD;
    if (why_not)
        refuse(explorer, slice_of(why_not));
}

static void prepare_request(NewAssertion *adding, const Scene *scene, Slice assertion) {
    Arena *arena = &adding->arena;
    Focus focus = scene_focus(scene);
    const Graph *graph = scene->record->graph;
    const GraphFile *file = &graph->files[graph->tasks[focus.task].file];
    Slice row = graph_own_name(graph, focus.task);
    adding->task = arena_copy(arena, slice_split(&row, '['));
    adding->is_row = row.data != NULL;
    adding->exchange = focus.index;
    const uint32_t number = graph->tasks[focus.task].steps[focus.step].details->number;
    adding->file = arena_copy(arena, file->path);
    adding->location = arena_copy(arena, file->location);
    adding->digest = file->digest;
    adding->change = (StepEdit){adding->task, number ? number - 1 : focus.step,
                                .expression = arena_copy(arena, assertion)};
}

// Whether the assertion is one comparison, with the expression as one of its sides.
static bool compares(Slice assertion, Slice expression) {
    Slice unread = assertion;
    for (Token token; (token = lexer_next(&unread)).kind > TOKEN_FAULT;)
        if (slice_is_among(token.text, "and or && ||"))
            return false;
    if (slice_starts_with(assertion, expression)) {
        Slice rest = slice_trim(slice_skip(assertion, expression.len));
        return ascii_is_one_of(slice_at(rest, 0), "=!<>") || slice_starts_with(rest, SLICE("in "));
    }
    Slice rest = slice_trim(slice_take(assertion, assertion.len - expression.len));
    return slice_ends_with(assertion, expression) &&
           ascii_is_one_of(slice_at(rest, rest.len - 1), "=<>");
}

// The failed assertion about the same value, or nothing.
static Slice find_failed(const Scene *scene, Slice expression) {
    const StepResult *result = scene_focus(scene).result;
    for (size_t i = 0; i < result->verdict_count; i++) {
        const Verdict *verdict = &result->verdicts[i];
        if (verdict->kind == CHECK_ASSERT &&
            state_of_outcome(verdict->explanation.outcome) == STATE_FAILED &&
            compares(slice_trim(verdict->source), expression))
            return verdict->source;
    }
    return SLICE("");
}

// The last key of a path, in camel case: headers["x-request-id"] gives xRequestId.
static void suggest_name(LineEditor *name, Slice path) {
    Buffer word = {0};
    bool starts_key = false, starts_word = false;
    for (size_t i = 0; i < path.len; i++) {
        char c = path.data[i];
        starts_key |= !ascii_is_alnum(c) && !ascii_is_one_of(c, "_- ");
        if (starts_key && ascii_is_letter(c))
            buffer_clear(&word);
        starts_key &= !ascii_is_letter(c);
        if (!starts_key && (ascii_is_alnum(c) || c == '_'))
            buffer_append_byte(&word, (char)(starts_word && ascii_is_letter(c) ? c & ~' ' : c));
        starts_word = c == '-' || c == ' ';
    }
    line_editor_set(name, buffer_slice(&word));
    buffer_free(&word);
}

static void refuse_unscrubbed(Explorer *explorer, Slice why) {
    Buffer scrubbed = {0};
    scrubber_write_text(scene_scrubber(&explorer->scene), &scrubbed, why);
    refuse(explorer, buffer_slice(&scrubbed));
    buffer_free(&scrubbed);
}

static bool is_step_of_its_task(const Scene *scene) {
    const Focus focus = scene_focus(scene);
    const Graph *graph = scene->record->graph;
    return !graph->tasks[focus.task].steps[focus.step].details->caller &&
           !slice_contains(graph_own_name(graph, focus.task), SLICE(UNDO_TASK_INFIX));
}

static void take_capture(Explorer *explorer, const PromptResult *result) {
    NewAssertion *adding = &explorer->prompt.adding;
    if (result->kind == VALUE_ABSENT) {
        refuse_unscrubbed(explorer, result->fault.message.len ? result->fault.message
                                                              : SLICE("it has no value"));
    } else if (scrubber_find_known(explorer->scene.record->scrubber, adding->source)->count ||
               slice_contains(adding->source, SLICE("«secret"))) {
        refuse(explorer, SLICE("it would put a secret into the plan"));
    } else {
        prepare_request(adding, &explorer->scene, slice_trim(adding->source));
        suggest_name(&adding->name, adding->source);
        adding->stage = ADDING_SHOWS;
    }
}

static void take_proposal(Explorer *explorer, const PromptResult *result) {
    NewAssertion *adding = &explorer->prompt.adding;
    const char *why_not = refusal(explorer);
    if (why_not) {
        refuse(explorer, slice_of(why_not));
    } else if (!is_step_of_its_task(&explorer->scene)) {
        refuse(explorer, SLICE("this step is in a flow or an undo; e opens it in your editor"));
    } else if (adding->captures) {
        take_capture(explorer, result);
    } else if (result->proposal.text.len == 0) {
        refuse_unscrubbed(explorer, result->proposal.refusal);
    } else if (prompt_result_proposes_secret(result, explorer->scene.record->scrubber)) {
        refuse(explorer, SLICE("it would put a secret into the plan"));
    } else {
        prepare_request(adding, &explorer->scene, result->proposal.text);
        adding->holds = result->proposal.holds;
        adding->change.replaced =
            arena_copy(&adding->arena, find_failed(&explorer->scene, slice_trim(adding->source)));
        adding->edit.shown = adding->change.expression;
        adding->stage = explorer->prompt.run_scene ? ADDING_SHOWS : ADDING_TRIES;
    }
}

void prompt_confirm_assertion(Explorer *explorer, Key key) {
    NewAssertion *adding = &explorer->prompt.adding;
    bool is_naming = adding->captures && adding->stage == ADDING_SHOWS && key != INPUT_ESCAPE;
    adding->change.result = arena_copy(&adding->arena, buffer_slice(&adding->name.text));
    if (key != INPUT_ENTER && is_naming)
        line_editor_key(&adding->name, key);
    else if (key != INPUT_ENTER)
        prompt_stop_adding(explorer);
    else if (adding->stage == ADDING_SHOWS && (!adding->captures || adding->change.result.len))
        adding->stage = ADDING_WRITES;
}

// It takes the news of its own save, which would load the plans once more.
void prompt_reload(Explorer *explorer) {
    RunControl *control = explorer->options->control;
    CommandKind command = control->watches ? COMMAND_RERUN_CHANGED : COMMAND_RELOAD;
    if (control->take_save)
        control->take_save(control);
    explorer->pending_command = (PendingCommand){.is_pending = true, .command = command};
    debugger_send(explorer);
}

static void finish(Explorer *explorer) {
    const NewAssertion *adding = &explorer->prompt.adding;
    scene_notify(&explorer->scene, ROLE_PASSED, "%s %.*s:%u%s",
                 adding->change.replaced.len ? "Replaced at" : "Added to", SLICE_ARG(adding->file),
                 adding->edit.line,
                 explorer->options->control->watches ? "" : "; r runs the task with it");
    explorer->scene.bookmark.is_wanted = true;
    explorer->scene.bookmark.transcript = adding->exchange;
    explorer->prompt.captured_digest = adding->captures ? slice_hash(adding->edit.bytes, 0) : 0;
    prompt_reload(explorer);
    explorer->prompt.is_shown = false;
    prompt_stop_adding(explorer);
}

static bool edit_plan(RunControl *control, NewAssertion *adding, Error *error) {
    Arena *arena = &adding->arena;
    Buffer bytes = {0};
    struct stat status;
    // Reading a pipe again would wait for ever.
    if (stat(adding->location.data, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, arena, "the plan is not in a regular file");
    bool is_done =
        file_read(adding->location, FILE_MAX_SIZE, &bytes, arena, error) &&
        (slice_hash(buffer_slice(&bytes), 0) == adding->digest ||
         error_set(error, arena, "the file has changed since it was loaded; r loads it again")) &&
        edit_step(buffer_slice(&bytes), &adding->change, arena, &adding->edit, error) &&
        control->save_text(control, &(PlanText){adding->location, .bytes = adding->edit.bytes},
                           adding->digest, adding->stage == ADDING_WRITES, arena, error);
    buffer_free(&bytes);
    return is_done;
}

bool prompt_write_assertion(Explorer *explorer) {
    NewAssertion *adding = &explorer->prompt.adding;
    if (adding->stage != ADDING_TRIES && adding->stage != ADDING_WRITES)
        return false;
    Error error = {0};
    if (!edit_plan(explorer->options->control, adding, &error))
        refuse(explorer, error.message);
    else if (adding->stage == ADDING_WRITES)
        finish(explorer);
    else
        adding->stage = ADDING_SHOWS;
    return true;
}

#define PATIENCE_IN_A_FRAME (6 * MILLISECOND)
// What is typed after Tab builds on what it adds.
#define PATIENCE_FOR_TAB (500 * MILLISECOND)

enum { PAGE = 4 };

void prompt_open(Explorer *explorer) {
    Prompt *prompt = &explorer->prompt;
    if (!prompt->is_shown)
        line_editor_set(&prompt->editor, SLICE(""));
    prompt->is_shown = true;
    prompt->leaves_keys = prompt->is_zoomed = false;
    prompt->recalled = prompt->history.count;
    explorer->mode = MODE_PROMPT;
}

bool prompt_close(Explorer *explorer) {
    bool was_shown = explorer->prompt.is_shown;
    explorer->prompt.is_shown = false;
    return was_shown;
}

static BodyPane *shown_tree(const Explorer *explorer) {
    const Prompt *prompt = &explorer->prompt;
    const PromptResult *result =
        prompt->is_shown && prompt->evaluator ? eval_thread_result(prompt->evaluator) : NULL;
    return prompt_result_shown_tree(result, &explorer->scene);
}

BodyPane *prompt_active_tree(const Explorer *explorer) {
    return explorer->prompt.leaves_keys ? NULL : shown_tree(explorer);
}

bool prompt_act(Explorer *explorer, Action action) {
    Prompt *prompt = &explorer->prompt;
    BodyPane *tree = prompt_active_tree(explorer);
    if (!tree)
        return false;
    if (action == ACTION_ZOOM_PANE) {
        prompt->is_zoomed = !prompt->is_zoomed;
    } else if (action == ACTION_NEXT_PANE) {
        prompt->leaves_keys = true;
    } else {
        return body_pane_act(tree, action);
    }
    return true;
}

bool prompt_mouse(Explorer *explorer, Input input) {
    Prompt *prompt = &explorer->prompt;
    BodyPane *tree = shown_tree(explorer);
    bool is_within = tree && rect_holds(prompt->tree_area, input.x, input.y);
    if (input.key == INPUT_CLICK)
        prompt->leaves_keys = !is_within;
    if (is_within)
        body_pane_mouse(tree, input);
    return is_within;
}

static void keep(Prompt *prompt) {
    Slice text = slice_trim(buffer_slice(&prompt->editor.text));
    size_t count = prompt->history.count;
    prompt->is_shown = text.len > 0;
    if (text.len && (count == 0 || !slice_equal(text, prompt->history.items[count - 1])))
        VECTOR_PUSH(&prompt->history, arena_copy(&prompt->arena, text));
}

static void recall(Prompt *prompt, bool earlier) {
    size_t count = prompt->history.count;
    if (prompt->recalled == (earlier ? 0 : count))
        return;
    if (prompt->recalled == count) {
        buffer_clear(&prompt->draft);
        buffer_append(&prompt->draft, buffer_slice(&prompt->editor.text));
    }
    Slice before = buffer_slice(&prompt->editor.text);
    size_t at = prompt->recalled += earlier ? SIZE_MAX : 1;
    Slice text = at < count ? prompt->history.items[at] : buffer_slice(&prompt->draft);
    if (earlier && slice_equal(text, before))
        recall(prompt, earlier);
    else
        line_editor_set(&prompt->editor, text);
}

void prompt_type(Explorer *explorer, Key key) {
    Prompt *prompt = &explorer->prompt;
    prompt->completes = key == INPUT_TAB;
    if (key == INPUT_ENTER || key == INPUT_ESCAPE)
        explorer->mode = MODE_BROWSE;
    if (key == INPUT_ENTER)
        keep(prompt);
    else if (key == INPUT_ESCAPE)
        prompt_close(explorer);
    else if (key == INPUT_UP || key == INPUT_DOWN)
        recall(prompt, key == INPUT_UP);
    else
        line_editor_key(&prompt->editor, key);
    BodyPane *tree = shown_tree(explorer);
    if (tree && (key == INPUT_PAGE_DOWN || key == INPUT_WHEEL_DOWN))
        body_pane_act(tree, ACTION_PAGE_DOWN);
    else if (tree && (key == INPUT_PAGE_UP || key == INPUT_WHEEL_UP))
        body_pane_act(tree, ACTION_PAGE_UP);
    else if (key == INPUT_PAGE_DOWN || key == INPUT_WHEEL_DOWN)
        prompt->top += PAGE;
    else if (key == INPUT_PAGE_UP || key == INPUT_WHEEL_UP)
        prompt->top -= PAGE;
    else if (key != INPUT_ENTER)
        prompt->top = 0;
}

static void ask(Explorer *explorer, Question question) {
    Prompt *prompt = &explorer->prompt;
    if (!prompt->evaluator)
        prompt->evaluator = eval_thread_new();
    question.scene = &explorer->scene;
    eval_thread_ask(prompt->evaluator, &explorer->scene, prompt->run_scene, question);
}

static void ask_as_typed(Explorer *explorer) {
    const LineEditor *editor = &explorer->prompt.editor;
    ask(explorer, (Question){.source = buffer_slice(&editor->text), .cursor = editor->cursor});
}

static void complete(Explorer *explorer, const Completion *completion) {
    Prompt *prompt = &explorer->prompt;
    prompt->completes = false;
    if (completion->replacement.len == 0 ||
        scene_withholds(&explorer->scene, explorer->scene.tasks.selected.task))
        return;
    line_editor_replace_to_cursor(&prompt->editor, completion->start, completion->replacement);
    ask_as_typed(explorer);
}

void prompt_follow(Explorer *explorer) {
    Prompt *prompt = &explorer->prompt;
    if (prompt->adding.stage == ADDING_ASKS) {
        ask(explorer,
            (Question){.source = prompt->adding.source, .proposes = !prompt->adding.captures});
        const PromptResult *result = eval_thread_result(prompt->evaluator);
        if (result)
            take_proposal(explorer, result);
    }
    if (prompt->adding.stage != ADDING_NOTHING)
        return;
    if (prompt->is_shown)
        ask_as_typed(explorer);
    else if (prompt->evaluator)
        eval_thread_cancel(prompt->evaluator);
    const PromptResult *result = prompt->completes ? eval_thread_result(prompt->evaluator) : NULL;
    if (result)
        complete(explorer, &result->completion);
}

void prompt_settle(Prompt *prompt) {
    if (prompt->evaluator)
        eval_thread_wait(prompt->evaluator,
                         prompt->completes ? PATIENCE_FOR_TAB : PATIENCE_IN_A_FRAME);
}

void prompt_free(Prompt *prompt) {
    if (prompt->evaluator)
        eval_thread_free(prompt->evaluator);
    line_editor_free(&prompt->editor);
    VECTOR_FREE(&prompt->history);
    buffer_free(&prompt->draft);
    line_editor_free(&prompt->adding.name);
    arena_free(&prompt->adding.arena);
    arena_free(&prompt->arena);
}
