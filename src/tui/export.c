#include "tui/export.h"

#include "base/file.h"
#include "base/text.h"
#include "report/curl_command.h"
#include "report/step_text.h"
#include "report/transcript_text.h"
#include "tui/body/json_text.h"

static bool write_response_body(const Scene *scene, Action what, Buffer *out) {
    const Transcript *transcript = scene_focus(scene).transcript;
    if (!transcript)
        return false;
    TypedBody body = transcript_text_body(transcript, transcript_response(transcript), NULL);
    if (what == ACTION_PAGER)
        json_text_write_indented(scene->record->scrubber, out, body);
    else
        scrubber_write_body(scene->record->scrubber, out, body, SIZE_MAX);
    return out->len > 0;
}

static bool write_copy(const Explorer *explorer, Action what, Buffer *out, Buffer *unset) {
    View *view = explorer_view(explorer);
    const Scene *scene = &explorer->scene;
    if (what == ACTION_COPY_CURL) {
        const Transcript *transcript = scene_focus(scene).transcript;
        return transcript &&
               report_curl_command_write(out, transcript, scene->record->scrubber, unset);
    }
    BodyPane *result = prompt_active_tree(explorer);
    if (result && (what == ACTION_COPY_VALUE || what == ACTION_COPY_PATH))
        return body_pane_copy(result, what, out);
    if ((what != ACTION_COPY_BODY && what != ACTION_PAGER) || explorer->screen == SCREEN_EXCHANGE)
        return view->type->copy(view, what, out);
    return write_response_body(scene, what, out);
}

// A pager may pass control characters on to the terminal.
static void keep_only_text(Buffer *body) {
    Buffer text = {0};
    for (Slice rest = buffer_slice(body); rest.data;) {
        Slice line = slice_split(&rest, '\n');
        line.len -= rest.data && slice_ends_with(line, SLICE("\r"));
        while (line.data) {
            text_write_visible(&text, slice_split(&line, '\t'));
            buffer_append_text(&text, line.data ? "\t" : "");
        }
        buffer_append_text(&text, rest.data ? "\n" : "");
    }
    buffer_free(body);
    *body = text;
}

static void prepare_edit(Explorer *explorer) {
    const Scene *scene = &explorer->scene;
    Arena arena = {0};
    Slice path = buffer_slice(&explorer->load_panel.file);
    uint32_t line = explorer->load_panel.line ? explorer->load_panel.line : 1;
    if (path.len == 0) {
        const GraphTask *task = &scene->record->graph->tasks[scene->tasks.selected.task];
        View *view = explorer_view(explorer);
        const GraphFile *file = &scene->record->graph->files[task->file];
        const Focus focus = scene_focus(scene);
        line = view->type->line ? view->type->line(view) : 0;
        bool is_in_step = line && explorer->screen != SCREEN_GRAPH;
        if (!line && focus.result && focus.result->state != STATE_PASSED) {
            line = step_result_line(focus.result, task->steps[focus.result->step].line);
            is_in_step = !focus.result->is_when;
        }
        path = is_in_step ? graph_step_location(file, &task->steps[focus.step], &arena)
                          : file->location;
        line = line ? line : task->line;
    }
    explorer->pending_export.kind = EXPORT_EDIT;
    explorer->pending_export.line = line;
    // An editor would take such a name for an option.
    if (slice_starts_with(path, SLICE("-")) || slice_starts_with(path, SLICE("+")))
        buffer_append_text(&explorer->pending_export.text, "./");
    buffer_append(&explorer->pending_export.text, path);
    arena_free(&arena);
}

void export_prepare(Explorer *explorer, Action action) {
    Export *pending = &explorer->pending_export;
    buffer_clear(&pending->text);
    if (action == ACTION_EDIT) {
        prepare_edit(explorer);
        return;
    }
    if (record_awaits_secrets(explorer->scene.record, explorer->scene.tasks.selected.task)) {
        scene_notify(&explorer->scene, ROLE_ERRORED,
                     "Not until the task ends: it may hold a secret that is not known yet");
        return;
    }
    Action what = action == ACTION_PAGER ? ACTION_COPY_BODY : action;
    const char *noun = what == ACTION_COPY_CURL ? "request as curl" : action_entry(what)->hint;
    Buffer unset = {0};
    if (!write_copy(explorer, action, &pending->text, &unset)) {
        scene_notify(&explorer->scene, ROLE_ERRORED, "There is no %s here",
                     what == ACTION_COPY_CURL ? "whole request" : noun);
    } else if (action == ACTION_PAGER) {
        pending->kind = EXPORT_PAGE;
    } else {
        pending->kind = EXPORT_COPY;
        bool hides = slice_contains(buffer_slice(&pending->text), SLICE("«secret"));
        scene_notify(&explorer->scene, ROLE_PASSED, "Copied the %s%s (%zu bytes)%s%.*s", noun,
                     hides ? ", with its secrets hidden" : "", pending->text.len,
                     unset.len ? "; first set " : "", SLICE_ARG(buffer_slice(&unset)));
    }
    buffer_free(&unset);
}

static void report_status(Scene *scene, const char *variable, int status) {
    if (status != 0)
        scene_notify(scene, ROLE_ERRORED, "$%s ended with status %d", variable, status);
}

int export_open_editor(Slice path, uint32_t line) {
    Arena arena = {0};
    int status = terminal_run("eval \"${EDITOR:-${VISUAL:-vi}}\" '\"$@\"'",
                              arena_format(&arena, "+%u", line).data, arena_copy(&arena, path).data,
                              (Slice){0});
    arena_free(&arena);
    return status;
}

void export_run(Explorer *explorer) {
    Export *pending = &explorer->pending_export;
    if (pending->kind == EXPORT_COPY) {
        terminal_copy(buffer_slice(&pending->text));
    } else if (pending->kind == EXPORT_EDIT) {
        report_status(&explorer->scene, "EDITOR",
                      export_open_editor(buffer_slice(&pending->text), pending->line));
    } else if (pending->kind == EXPORT_PAGE) {
        keep_only_text(&pending->text);
        report_status(
            &explorer->scene, "PAGER",
            terminal_run("eval \"${PAGER:-less}\"", NULL, NULL, buffer_slice(&pending->text)));
    }
    buffer_free(&pending->text);
    pending->kind = EXPORT_NONE;
}
