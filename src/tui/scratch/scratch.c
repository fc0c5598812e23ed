// The keys of the scratch request.
#include "base/text.h"
#include "plan/select/undo_task.h"
#include "tui/compare/compare_view.h"
#include "tui/scratch/scratch_state.h"

#include <signal.h>

Draft scratch_draft(const Scratch *scratch) {
    Draft draft = {.is_verbatim = scratch->is_verbatim};
    for (DraftPart part = 0; part < DRAFT_PART_COUNT; part++)
        draft.parts[part] = buffer_slice(&scratch->parts[part].text);
    return draft;
}

void scratch_set_draft(Scratch *scratch, const Draft *draft) {
    scratch->is_verbatim = draft->is_verbatim;
    for (DraftPart part = 0; part < DRAFT_PART_COUNT; part++)
        line_editor_set(&scratch->parts[part], draft->parts[part]);
}

void scratch_say(Scratch *scratch, Role role, const char *format, ...) {
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    Slice message = arena_vformat(&arena, format, arguments);
    va_end(arguments);
    buffer_clear(&scratch->message);
    buffer_append(&scratch->message, message);
    scratch->message_role = role;
    arena_free(&arena);
}

static void close_viewer(Explorer *viewer) {
    viewer->views[SCREEN_EXCHANGE]->type->free(viewer->views[SCREEN_EXCHANGE]);
    viewer->views[SCREEN_COMPARE]->type->free(viewer->views[SCREEN_COMPARE]);
    prompt_free(&viewer->prompt);
    line_editor_free(&viewer->search);
    scene_free(&viewer->scene);
}

void scratch_show(Explorer *explorer, SentRequest *sent) {
    Scratch *scratch = explorer->scratch;
    Explorer *viewer = &scratch->viewer;
    if (scratch->shown)
        close_viewer(viewer);
    scratch->shown = sent;
    if (!sent)
        return;
    *viewer = (Explorer){.options = explorer->options,
                         .screen = SCREEN_EXCHANGE,
                         .prompt.run_scene = &explorer->scene};
    scene_init(&viewer->scene, sent->record);
    scene_refresh(&viewer->scene, false);
    task_list_select(&viewer->scene.tasks, history_task(sent));
    viewer->views[SCREEN_EXCHANGE] = exchange_view_new(&viewer->scene);
    viewer->views[SCREEN_COMPARE] = compare_view_new(&viewer->scene);
    compare_view_pin(viewer->views[SCREEN_COMPARE], sent->baseline, sent->baseline_name);
}

// A step that calls a flow sends nothing itself, so the flow's last request stands for it.
static Focus focus_on_request(Scene *scene) {
    Focus focus = scene_focus(scene);
    if (focus.index > 0 && !focus.transcript &&
        scene->record->graph->tasks[focus.task].steps[focus.step].details->flow.len)
        scene_choose_exchange(scene, focus.index - 1);
    return scene_focus(scene);
}

static void note_selection(Scratch *scratch, Scene *scene, bool copies) {
    const Graph *graph = scene->record->graph;
    Arena *arena = &scratch->arena;
    Focus focus = focus_on_request(scene);
    const GraphTask *task = &graph->tasks[focus.task];
    scratch->origin.location = arena_copy(arena, graph->files[task->file].location);
    if (scene->tasks.selected.is_heading)
        return;
    const GraphTask *written = graph_as_written(task);
    const GraphStep *step = focus.step < written->step_count ? &written->steps[focus.step] : NULL;
    Slice row = graph_own_name(graph, focus.task), whole = row;
    Slice name = slice_split(&row, '[');
    name = slice_take(name, slice_find(name, SLICE(UNDO_TASK_INFIX)));
    bool is_in_flow = step && step->details->caller;
    CopiedStep *copied = &scratch->copied;
    *copied = (CopiedStep){arena_copy(arena, name),
                           step && step->details->number ? step->details->number - 1 : focus.step,
                           .state = scene->record->runs[focus.task].now.state};
    if (step && (is_in_flow || slice_contains(whole, SLICE(UNDO_TASK_INFIX)))) {
        copied->location = graph_step_location(&graph->files[task->file], step, arena);
        copied->line = step->line;
    }
    if (copies && focus.transcript && !focus.is_unsent && !focus.is_live &&
        !record_awaits_secrets(scene->record, focus.task))
        copied->transcript = transcript_retain(focus.transcript);
    scratch->origin.task = row.data || task->is_join ? SLICE("") : copied->task;
    if (row.data || (is_in_flow && copies)) {
        PromptScope *scope = prompt_scope_new(scene);
        scratch->origin.row = value_copy(scope->fixed[NAME_ROW], arena);
        scratch->origin.results = value_copy(scope->fixed[NAME_RESULTS], arena);
        prompt_scope_free(scope);
    }
    scratch->work = WORK_COPY;
    scratch->is_blank = !copies;
}

// The history keeps the origins, so their arena lasts as long as it does.
void scratch_open(Explorer *explorer, Action action) {
    Scene *scene = &explorer->scene;
    if (!explorer->scratch) {
        explorer->scratch = MEMORY_NEW(Scratch);
        explorer->scratch->history.scrubber = scrubber_new_child(scene->record->scrubber);
        for (DraftPart part = 0; part < DRAFT_PART_COUNT; part++)
            explorer->scratch->parts[part].is_large = true;
    }
    Scratch *scratch = explorer->scratch;
    scratch_show(explorer, NULL);
    transcript_release(scratch->copied.transcript);
    scratch->copied = (CopiedStep){0};
    scratch->origin = (DraftOrigin){.location = explorer->options->control->first_plan};
    scratch->is_open = true;
    scratch->place = AT_LINE;
    buffer_clear(&scratch->message);
    scratch_set_draft(scratch, &(Draft){0});
    if (scene->record->graph->task_count)
        note_selection(scratch, scene, action == ACTION_SCRATCH);
}

bool scratch_is_open(const Explorer *explorer) {
    return explorer->scratch && explorer->scratch->is_open;
}

// What follows an open {{ before the cursor. It has no `data` outside a template.
static Slice open_template(const LineEditor *editor) {
    Slice before = slice_take(buffer_slice(&editor->text), editor->cursor), open = {0};
    for (size_t at; (at = slice_find(before, SLICE("{{"))) != SLICE_NOT_FOUND;)
        open = before = slice_skip(before, at + 2);
    return open.data && !slice_contains(open, SLICE("}}")) ? open : (Slice){0};
}

// Lists the candidates, and with `takes` types what they share. False outside a template.
static bool complete(Explorer *explorer, bool takes) {
    Scratch *scratch = explorer->scratch;
    const Scene *scene = &explorer->scene;
    LineEditor *editor = &scratch->parts[scratch->place];
    Slice typed = open_template(editor);
    buffer_clear(&scratch->candidates);
    if (!typed.data || !scene->record->graph->task_count)
        return typed.data != NULL;
    Arena arena = {0};
    PromptScope *scope = prompt_scope_of_request(scene);
    Completion completion = completion_find(scope, typed, &arena);
    for (size_t i = 0; !takes && i < completion.count && i < COMPLETION_MOST_LISTED; i++)
        buffer_format(&scratch->candidates, "  %.*s", SLICE_ARG(slice_trim(completion.words[i])));
    if (takes && completion.replacement.len)
        line_editor_replace_to_cursor(editor, editor->cursor - typed.len + completion.start,
                                      completion.replacement);
    prompt_scope_free(scope);
    arena_free(&arena);
    return true;
}

static size_t place_in_history(const Scratch *scratch) {
    size_t at = 0;
    while (at < scratch->history.list.count && scratch->history.list.items[at] != scratch->shown)
        at++;
    return at;
}

static void recall(Explorer *explorer, bool earlier) {
    Scratch *scratch = explorer->scratch;
    size_t count = scratch->history.list.count, at = place_in_history(scratch);
    if (earlier ? at == 0 : at == count || (at + 1 == count && !scratch->unsent.parts[0].data)) {
        scratch_say(scratch, ROLE_MUTED, "There is no %s scratch request",
                    earlier ? "earlier" : "later");
        return;
    }
    Draft typed = scratch_draft(scratch);
    if (!scratch->shown || !draft_equal(&typed, &scratch->shown->draft)) {
        scratch->unsent = draft_copy(&typed, &scratch->arena);
        scratch->unsent_origin = scratch->origin;
    }
    at += earlier ? SIZE_MAX : 1;
    SentRequest *sent = at < count ? scratch->history.list.items[at] : NULL;
    scratch_set_draft(scratch, sent ? &sent->draft : &scratch->unsent);
    scratch->origin = sent ? sent->origin : scratch->unsent_origin;
    scratch->place = sent ? scratch->place : AT_LINE;
    scratch_show(explorer, sent);
}

static void go_to(Scratch *scratch, ScratchPlace place) {
    scratch->place = place == AT_RESPONSE && !scratch->shown ? AT_LINE : place;
    if (scratch->place == AT_LINE)
        line_editor_key(&scratch->parts[DRAFT_LINE], INPUT_END);
}

static void move_by_line(Explorer *explorer, bool is_up) {
    Scratch *scratch = explorer->scratch;
    if (scratch->place == AT_LINE)
        recall(explorer, is_up);
    else if (!line_editor_move_line(&scratch->parts[scratch->place], is_up) &&
             (is_up || scratch->place == AT_HEADERS))
        go_to(scratch, is_up ? scratch->place - 1 : AT_BODY);
}

static void type(Explorer *explorer, Key key) {
    Scratch *scratch = explorer->scratch;
    LineEditor *editor = &scratch->parts[scratch->place];
    if (key == INPUT_ENTER) {
        bool is_curl = draft_is_curl(buffer_slice(&scratch->parts[DRAFT_LINE].text));
        if (is_curl)
            buffer_append(&scratch->pasted, buffer_slice(&scratch->parts[DRAFT_LINE].text));
        scratch->work = is_curl ? WORK_CURL : WORK_SEND;
    } else if (key == INPUT_ESCAPE) {
        scratch->is_open = scratch->shown != NULL;
        go_to(scratch, AT_RESPONSE);
    } else if (key == INPUT_TAB) {
        if (!complete(explorer, true))
            go_to(scratch, scratch->place + 1);
    } else if (key == INPUT_UP || key == INPUT_DOWN) {
        move_by_line(explorer, key == INPUT_UP);
    } else if (key == INPUT_CONTROL('o')) {
        scratch->work = WORK_EDIT;
    } else if (key == INPUT_CONTROL('n') && scratch->place == AT_LINE) {
        go_to(scratch, AT_HEADERS);
    } else if (key == INPUT_CONTROL('n')) {
        line_editor_replace_to_cursor(editor, editor->cursor, SLICE("\n"));
    } else {
        line_editor_key(editor, key);
    }
    if (scratch->place < AT_RESPONSE && !scratch->work)
        complete(explorer, false);
}

static void type_file_name(Scratch *scratch, Key key) {
    if (key == INPUT_ENTER)
        scratch->work = WORK_WRITE;
    else if (key == INPUT_ESCAPE)
        scratch->place = AT_RESPONSE;
    else
        line_editor_key(&scratch->file_name, key);
}

static void take_paste(Scratch *scratch) {
    Slice text = buffer_slice(&scratch->pasted);
    if (scratch->place != AT_FILE_NAME && scratch->place != AT_BODY && draft_is_curl(text)) {
        scratch->work = WORK_CURL;
        return;
    }
    if (scratch->place == AT_RESPONSE)
        go_to(scratch, AT_LINE);
    LineEditor *editor =
        scratch->place == AT_FILE_NAME ? &scratch->file_name : &scratch->parts[scratch->place];
    bool is_one_line = scratch->place == AT_LINE || scratch->place == AT_FILE_NAME;
    text = is_one_line ? slice_trim(text) : text;
    if (is_one_line && slice_contains(text, SLICE("\n")))
        scratch_say(scratch, ROLE_ERRORED, "Not pasted: this takes one line, or a curl command");
    else if (!line_editor_replace_to_cursor(editor, editor->cursor, text))
        scratch_say(scratch, ROLE_ERRORED,
                    "Not pasted: it is too long; use " DRAFT_OPTION "bodyFile");
    buffer_clear(&scratch->pasted);
}

static void start_writing(Scratch *scratch) {
    const Transcript *answer = history_answer(scratch->shown);
    Draft typed = scratch_draft(scratch);
    if (!draft_equal(&typed, &scratch->shown->draft))
        scratch_say(scratch, ROLE_ERRORED,
                    "Not written: it has changed since it was sent; r sends it");
    else if (scratch->shown->engine || !answer || !answer->outcome.came)
        scratch_say(scratch, ROLE_ERRORED, "Not written: it has got no status to assert");
    else
        scratch->work = WORK_PREVIEW;
}

static void toggle_comparison(Scratch *scratch) {
    Explorer *viewer = &scratch->viewer;
    if (!scratch->shown->baseline)
        scratch_say(scratch, ROLE_MUTED, "There is nothing to compare with yet; r sends it again");
    else
        viewer->screen = viewer->screen == SCREEN_COMPARE ? SCREEN_EXCHANGE : SCREEN_COMPARE;
}

static void go_back(Scratch *scratch) {
    Explorer *viewer = &scratch->viewer;
    if (prompt_close(viewer))
        return;
    if (viewer->scene.search.len)
        viewer->scene.search = (Slice){0};
    else if (viewer->screen == SCREEN_COMPARE)
        viewer->screen = SCREEN_EXCHANGE;
    else
        scratch->is_open = false;
}

// Returns whether the key is the scratch request's, and not the explorer's.
static bool browse(Explorer *explorer, Input input) {
    Scratch *scratch = explorer->scratch;
    Explorer *viewer = &scratch->viewer;
    View *view = explorer_view(viewer);
    Action action =
        input_is_mouse(input) ? view->type->mouse(view, input) : action_for(0, input.key);
    switch (action) {
    case ACTION_SCRATCH:
        go_to(scratch, AT_LINE);
        return true;
    case ACTION_RERUN_TASK:
    case ACTION_EDIT:
        scratch->work = action == ACTION_EDIT ? WORK_EDIT : WORK_SEND;
        return true;
    case ACTION_WRITE:
        start_writing(scratch);
        return true;
    case ACTION_COMPARE:
        toggle_comparison(scratch);
        return true;
    case ACTION_NEXT_FAILURE:
    case ACTION_PREVIOUS_FAILURE:
        recall(explorer, action == ACTION_PREVIOUS_FAILURE);
        return true;
    case ACTION_CANCEL:
        if (scratch->shown->engine)
            engine_interrupt(scratch->shown->engine, SIGINT);
        return true;
    case ACTION_BACK:
        go_back(scratch);
        return true;
    case ACTION_GRAPH:
    case ACTION_EXCHANGE:
    case ACTION_TIMELINE:
    case ACTION_REQUESTS:
        scratch->is_open = false;
        return false;
    case ACTION_BLANK_SCRATCH:
    case ACTION_REVEAL:
    case ACTION_THEME:
    case ACTION_HELP:
    case ACTION_QUIT:
        return false;
    case ACTION_SEARCH:
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
    case ACTION_NEXT_EXCHANGE:
    case ACTION_PREVIOUS_EXCHANGE:
    case ACTION_PAGER:
    case ACTION_EVALUATE:
    case ACTION_ASSERT:
    case ACTION_CAPTURE:
        dispatch_input(viewer, input);
        return true;
    default:
        if (action_is_prefix(input.key))
            dispatch_input(viewer, input);
        else if (action != ACTION_NONE && !prompt_act(viewer, action))
            view->type->act(view, action);
        return true;
    }
}

static bool viewer_has_keys(const Scratch *scratch) {
    return scratch->place == AT_RESPONSE &&
           (scratch->viewer.mode != MODE_BROWSE || scratch->viewer.prefix);
}

// A paste ends with a mark, which is an input too.
static Input read_paste(Scratch *scratch, Input input) {
    for (bool has_more = true; has_more && input.is_pasted; has_more = input_read(&input))
        if (input.key < INPUT_UP)
            text_write_character(&scratch->pasted, input.ends_line ? '\n' : input.key);
    return input;
}

bool scratch_take_input(Explorer *explorer, Input input) {
    Scratch *scratch = explorer->scratch;
    if (!scratch_is_open(explorer) || explorer->mode != MODE_BROWSE || explorer->is_quitting)
        return false;
    if (viewer_has_keys(scratch)) {
        dispatch_input(&scratch->viewer, input);
        return true;
    }
    if (input.is_pasted)
        input = read_paste(scratch, input);
    if (input.is_pasted || (input.key == INPUT_OTHER && !scratch->pasted.len))
        return true;
    buffer_clear(&scratch->message);
    buffer_clear(&scratch->viewer.scene.notice);
    scratch->awaited_from = 0;
    if (input.key != INPUT_ENTER && action_for(0, input.key) != ACTION_RERUN_TASK)
        buffer_clear(&scratch->lacking);
    if (scratch->pasted.len)
        take_paste(scratch);
    else if (scratch->place == AT_FILE_NAME)
        type_file_name(scratch, input.key);
    else if (scratch->place == AT_RESPONSE)
        return browse(explorer, input);
    else if (!input_is_mouse(input))
        type(explorer, input.key);
    return true;
}

// `a` and `A` add a line to the request, as it stands and as it was sent.
static void take_check(Scratch *scratch, const StepEdit *check) {
    Arena *arena = &scratch->arena;
    Slice line = check->result.len
                     ? arena_format(arena, DRAFT_RESULT "%.*s = %.*s", SLICE_ARG(check->result),
                                    SLICE_ARG(check->expression))
                     : arena_format(arena, DRAFT_ASSERT "%.*s", SLICE_ARG(check->expression));
    Slice replaced = arena_format(arena, DRAFT_ASSERT "%.*s", SLICE_ARG(check->replaced));
    Draft typed = scratch_draft(scratch);
    bool is_as_sent = draft_equal(&typed, &scratch->shown->draft);
    Buffer lines = {0};
    for (Slice rest = typed.parts[DRAFT_HEADERS]; rest.len;) {
        Slice old = slice_split(&rest, '\n');
        if (!slice_equal(old, line) && !slice_equal(old, replaced))
            buffer_format(&lines, "%.*s\n", SLICE_ARG(old));
    }
    buffer_append(&lines, line);
    Slice headers = buffer_finish(&lines, arena);
    line_editor_set(&scratch->parts[DRAFT_HEADERS], headers);
    if (is_as_sent)
        scratch->shown->draft.parts[DRAFT_HEADERS] = headers;
    scratch_say(scratch, ROLE_PASSED, "Added %.*s; w writes it with the request", SLICE_ARG(line));
}

static void select_written(Scratch *scratch, Scene *scene) {
    const Graph *graph = scene->record->graph;
    for (uint32_t task = 0; scratch->written.len && task < graph->task_count; task++) {
        if (slice_equal(graph_own_name(graph, task), buffer_slice(&scratch->written))) {
            task_list_select(&scene->tasks, task);
            buffer_clear(&scratch->written);
        }
    }
}

void scratch_follow(Explorer *explorer) {
    Scratch *scratch = explorer->scratch;
    if (!scratch)
        return;
    const Record *record = explorer->scene.record;
    scratch->is_busy = history_follow(&scratch->history);
    select_written(scratch, &explorer->scene);
    if (scratch->awaited_from && record->graph_count > scratch->awaited_from && record->ended) {
        scratch->awaited_from = 0;
        scratch->work = WORK_SEND;
    }
    if (!scratch->shown)
        return;
    Explorer *viewer = &scratch->viewer;
    const Record *own = scratch->shown->record;
    viewer->scene.now = own->ended ? own->elapsed : clock_now() - own->began;
    viewer->scene.reveals = explorer->scene.reveals;
    prompt_follow(viewer);
    if (viewer->prompt.adding.stage == ADDING_WRITES) {
        take_check(scratch, &viewer->prompt.adding.change);
        prompt_stop_adding(viewer);
        prompt_close(viewer);
    }
    scratch->is_busy |= viewer->prompt.adding.stage == ADDING_ASKS ||
                        (viewer->prompt.is_shown && !eval_thread_result(viewer->prompt.evaluator));
}

bool scratch_is_busy(const Explorer *explorer) {
    return explorer->scratch && explorer->scratch->is_busy;
}

void scratch_free(Explorer *explorer) {
    Scratch *scratch = explorer->scratch;
    if (!scratch)
        return;
    scratch_show(explorer, NULL);
    history_free(&scratch->history);
    transcript_release(scratch->copied.transcript);
    for (DraftPart part = 0; part < DRAFT_PART_COUNT; part++)
        line_editor_free(&scratch->parts[part]);
    line_editor_free(&scratch->file_name);
    Buffer *buffers[] = {&scratch->pasted,  &scratch->candidates, &scratch->message,
                         &scratch->lacking, &scratch->preview,    &scratch->written};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    arena_free(&scratch->arena);
    free(scratch);
}
