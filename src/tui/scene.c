#include "tui/scene.h"

enum { NO_TASK = -1 };

void scene_init(Scene *scene, const Record *record) {
    *scene = (Scene){.record = record, .chosen_task = (uint32_t)NO_TASK};
    task_list_init(&scene->tasks, record);
}

void scene_free(Scene *scene) {
    task_list_free(&scene->tasks);
    VECTOR_FREE(&scene->marks);
    printer_free(&scene->printer);
    buffer_free(&scene->printed);
    buffer_free(&scene->notice);
    scene_drop_bookmark(scene);
}

void scene_drop_bookmark(Scene *scene) {
    arena_free(&scene->bookmark.arena);
    scene->bookmark = (Bookmark){0};
}

void scene_follow_graph(Scene *scene) {
    scene->chosen_task = (uint32_t)NO_TASK;
    task_list_follow_graph(&scene->tasks);
    if (scene->bookmark.is_wanted)
        scene_choose_exchange(scene, scene->bookmark.transcript);
}

const StepResult *scene_step_result(const TaskRun *run, uint32_t step) {
    // A record that is explored keeps the result of every step.
    return step < run->steps.count ? run->steps.items[step] : NULL;
}

bool scene_is_judged(const TaskRun *run, KeptTranscript kept) {
    const StepResult *result = scene_step_result(run, kept.step);
    return result && kept.transcript->role == ROLE_FINAL &&
           kept.transcript->call == result->shown_call;
}

static size_t default_index(const TaskRun *run, size_t count) {
    if (count > run->transcripts.count || !state_is_final(run->now.state))
        return count - 1;
    for (size_t i = count; i-- > 0;)
        if (scene_is_judged(run, run->transcripts.items[i]))
            return i;
    return count - 1;
}

Focus scene_focus(const Scene *scene) {
    Focus focus = {.task = scene->tasks.selected.task};
    const TaskRun *run = &scene->record->runs[focus.task];
    const StepResult *last = run->steps.count ? run->steps.items[run->steps.count - 1] : NULL;
    focus.count = run->transcripts.count +
                  (run->stop.transcript || (last && last->shown_call == STEP_NO_CALL));
    if (focus.count == 0)
        return focus;
    bool was_chosen = scene->chosen_task == focus.task && scene->chosen_exchange < focus.count;
    focus.index = was_chosen ? scene->chosen_exchange : default_index(run, focus.count);
    if (focus.index < run->transcripts.count) {
        KeptTranscript kept = run->transcripts.items[focus.index];
        focus.step = kept.step;
        focus.transcript = kept.transcript;
        focus.result = scene_step_result(run, kept.step);
        focus.is_judged = scene_is_judged(run, kept);
    } else if (run->stop.transcript) {
        focus.step = run->stop.step;
        focus.transcript = run->stop.transcript;
        focus.is_unsent = true;
    } else if (last) {
        focus.step = last->step;
        focus.result = last;
        focus.is_judged = true;
    }
    return focus;
}

void scene_choose_exchange(Scene *scene, size_t index) {
    scene->chosen_task = scene->tasks.selected.task;
    scene->chosen_exchange = index;
}

bool scene_lists_parts(const Transcript *transcript) {
    for (size_t i = 0; i < transcript->part_count; i++)
        if (transcript->parts[i].label.len || transcript->parts[i].direction != i)
            return true;
    return false;
}

Pen scene_pen(const Scene *scene, Rect rect, int row) {
    Pen pen = pen_at(rect, row);
    pen.search = scene->search;
    return pen;
}

void scene_draw_text(Scene *scene, Pen *pen, Role role, Slice text) {
    printer_text(scene_printer(scene), text);
    pen_text(pen, role, scene_printed(scene));
}

void scene_draw_focus(Scene *scene, Pen *pen) {
    Focus focus = scene_focus(scene);
    scene_draw_text(scene, pen, ROLE_HEADING, scene->record->graph->tasks[focus.task].name);
    if (focus.count)
        pen_format(pen, ROLE_MUTED, "  step %u, exchange %zu/%zu", focus.step + 1, focus.index + 1,
                   focus.count);
}

Scrubber *scene_scrubber(const Scene *scene) {
    return scene->reveals ? NULL : scene->record->scrubber;
}

uint64_t scene_scrubber_version(const Scene *scene) {
    return scene->reveals ? 0 : scene->record->secrets + 1;
}

bool scene_awaits_secret(const Scene *scene, uint32_t task) {
    return record_awaits_secrets(scene->record, task);
}

Printer *scene_printer(Scene *scene) {
    buffer_clear(&scene->printed);
    scene->printer.out = &scene->printed;
    scene->printer.scrubber = scene_scrubber(scene);
    return &scene->printer;
}

Slice scene_printed(const Scene *scene) {
    return buffer_slice(&scene->printed);
}

void scene_notify(Scene *scene, Role role, const char *format, ...) {
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_clear(&scene->notice);
    buffer_append(&scene->notice, arena_vformat(&arena, format, arguments));
    va_end(arguments);
    arena_free(&arena);
    scene->notice_role = role;
}

bool scene_withholds(const Scene *scene, uint32_t task) {
    return !scene->reveals && scene_awaits_secret(scene, task);
}

size_t scene_step_start(const TaskRun *run, uint32_t step) {
    size_t first = 0;
    for (size_t count = run->transcripts.count; count > 0; count /= 2)
        if (run->transcripts.items[first + count / 2].step < step)
            first += count-- / 2 + 1;
    return first;
}

StepMode scene_step_mode(const TaskRun *run, uint32_t step) {
    const StepResult *result = scene_step_result(run, step);
    return result ? result->mode : run->progress.step == step ? run->progress.mode : STEP_SINGLE;
}
