#include "tui/prompt/adding.h"

#include "tui/debugger.h"
#include "tui/step_exchanges.h"

static void stop(Explorer *explorer) {
    arena_free(&explorer->prompt.adding.arena);
    explorer->prompt.adding = (Adding){0};
    explorer->mode = MODE_BROWSE;
}

// The reason is scrubbed already.
static void refuse(Explorer *explorer, Slice why) {
    scene_notify(&explorer->scene, ROLE_ERRORED, "Not added: %.*s", SLICE_ARG(why));
    stop(explorer);
}

// Why no assertion can be made from the open exchange, or NULL.
static const char *objection(const Explorer *explorer) {
    const Scene *scene = &explorer->scene;
    Focus focus = scene_focus(scene);
    const TaskRun *run = &scene->record->runs[focus.task];
    StepMode mode = step_exchanges_mode(run, focus.step);
    if (!explorer->options->control->add_assertion)
        return "this is a log, so there is no plan to add to";
    if (!focus.transcript || !focus.result || scene->tasks.selected.is_heading)
        return "select a step that has sent its request and ended";
    if (run->has_stale_requests)
        return "the plan has changed this task since it ran; r runs it again";
    if (scene_awaits_secret(scene, focus.task))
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

void adding_start(Explorer *explorer) {
    Adding *adding = &explorer->prompt.adding;
    const char *why_not = objection(explorer);
    Buffer source = {0};
    if (!why_not && !write_source(explorer, &source))
        why_not = "put the cursor on a value of an exchange, or type an expression after :";
    adding->source = buffer_finish(&source, &adding->arena);
    adding->stage = ADDING_ASKS;
    explorer->mode = MODE_ADD;
    if (why_not)
        refuse(explorer, slice_of(why_not));
}

static void prepare_order(Adding *adding, const Scene *scene, Slice assertion) {
    Arena *arena = &adding->arena;
    Focus focus = scene_focus(scene);
    const Graph *graph = scene->record->graph;
    const GraphFile *file = &graph->files[graph->tasks[focus.task].file];
    Slice row = graph_own_name(graph, focus.task);
    adding->task = arena_copy(arena, slice_split(&row, '['));
    adding->is_row = row.data != NULL;
    adding->transcript = focus.index;
    adding->file = arena_copy(arena, file->path);
    adding->order =
        (AssertionOrder){.location = arena_copy(arena, file->location),
                         .digest = file->digest,
                         .wish = {adding->task, focus.step, arena_copy(arena, assertion)}};
}

static void refuse_unscrubbed(Explorer *explorer, Slice why) {
    Buffer scrubbed = {0};
    scrubber_write_text(scene_scrubber(&explorer->scene), &scrubbed, why);
    refuse(explorer, buffer_slice(&scrubbed));
    buffer_free(&scrubbed);
}

void adding_consider(Explorer *explorer, const Finding *finding) {
    Adding *adding = &explorer->prompt.adding;
    const char *why_not = objection(explorer);
    if (why_not) {
        refuse(explorer, slice_of(why_not));
    } else if (finding->proposal.text.len == 0) {
        refuse_unscrubbed(explorer, finding->proposal.refusal);
    } else if (finding_proposes_secret(finding, explorer->scene.record->scrubber)) {
        refuse(explorer, SLICE("it would put a secret into the plan"));
    } else {
        prepare_order(adding, &explorer->scene, finding->proposal.text);
        adding->holds = finding->proposal.holds;
        adding->stage = ADDING_TRIES;
    }
}

void adding_answer(Explorer *explorer, Key key) {
    Adding *adding = &explorer->prompt.adding;
    if (key != INPUT_ENTER)
        stop(explorer);
    else if (adding->stage == ADDING_SHOWS)
        adding->stage = ADDING_WRITES;
}

// Under --watch the save itself loads the plan, and checks the recorded exchanges again.
static void finish(Explorer *explorer) {
    const Adding *adding = &explorer->prompt.adding;
    bool watches = explorer->options->control->take_save != NULL;
    scene_notify(&explorer->scene, ROLE_PASSED, "Added to %.*s:%u%s", SLICE_ARG(adding->file),
                 adding->edit.line, watches ? "" : "; r runs the task with it");
    explorer->scene.bookmark.is_wanted = true;
    explorer->scene.bookmark.transcript = adding->transcript;
    if (!watches)
        explorer->order = (Order){.is_pending = true, .command = COMMAND_RERUN_TASK};
    debugger_send(explorer);
    explorer->prompt.is_shown = false;
    stop(explorer);
}

bool adding_run(Explorer *explorer) {
    Adding *adding = &explorer->prompt.adding;
    RunControl *control = explorer->options->control;
    if (adding->stage != ADDING_TRIES && adding->stage != ADDING_WRITES)
        return false;
    adding->order.writes = adding->stage == ADDING_WRITES;
    Error error = {0};
    if (!control->add_assertion(control, &adding->order, &adding->arena, &adding->edit, &error))
        refuse(explorer, error.message);
    else if (adding->order.writes)
        finish(explorer);
    else
        adding->stage = ADDING_SHOWS;
    return true;
}
