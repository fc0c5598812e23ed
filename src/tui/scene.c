#include "tui/scene.h"

#include "record/listed_status.h"
#include "report/step_text.h"

// A key costs two frames at most, each of which has its drawing to do too.
#define WORK_PER_FRAME (2 * MILLISECOND)
// A quick request gets no place of its own after others of its step, or the screen would flicker.
#define LIVE_DELAY (500 * MILLISECOND)

void scene_init(Scene *scene, const Record *record) {
    *scene = (Scene){.record = record, .chosen_task = GRAPH_NO_TASK};
    task_list_init(&scene->tasks, record);
}

void scene_free(Scene *scene) {
    request_list_free(&scene->requests);
    task_list_free(&scene->tasks);
    VECTOR_FREE(&scene->marks);
    critical_path_free(&scene->critical_path);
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
    scene->chosen_task = GRAPH_NO_TASK;
    request_list_free(&scene->requests);
    task_list_follow_graph(&scene->tasks);
    if (scene->bookmark.is_wanted)
        scene_choose_exchange(scene, scene->bookmark.transcript);
}

bool scene_refresh(Scene *scene, bool with_requests) {
    Nanos budget = with_requests ? WORK_PER_FRAME / 2 : WORK_PER_FRAME;
    // A run's path is taken as it ends, before a rerun replaces any of its tasks.
    if (scene->record->ended || scene->tasks.path)
        critical_path_follow(scene);
    task_list_refresh(&scene->tasks, scene_scrubber(scene), budget);
    if (with_requests)
        request_list_refresh(&scene->requests, &scene->tasks, scene_scrubber(scene), budget);
    return scene->tasks.scan.is_busy || (with_requests && scene->requests.scan.is_busy);
}

void scene_settle(Scene *scene) {
    if (query_is_on(&scene->tasks.query))
        task_list_refresh(&scene->tasks, scene_scrubber(scene), NANOS_NEVER);
}

const StepResult *scene_step_result(const TaskRun *run, uint32_t step) {
    // A record that is explored keeps the result of every step.
    return step < run->details->steps.count ? run->details->steps.items[step] : NULL;
}

// Whether the verdicts of its step are about this exchange.
static bool is_judged(const TaskRun *run, KeptTranscript kept) {
    const StepResult *result = scene_step_result(run, kept.step);
    return result && kept.transcript->role == ROLE_FINAL &&
           kept.transcript->call == result->shown_call;
}

// `responses` holds the last exchange of each call, in the order in which they ended.
size_t scene_exchange_of_element(const TaskRun *run, uint32_t step, size_t element) {
    size_t first = scene_step_start(run, step), end = scene_step_start(run, step + 1);
    const StepResult *result = scene_step_result(run, step);
    if (result && figures_are_of_load(result->figures)) {
        size_t place = 0;
        while (place < result->figures->kept_count && result->figures->kept[place] != element)
            place++;
        element = place;
    }
    if (result && result->status_count == end - first && element < end - first)
        return first + element;
    for (size_t i = first; i < end; i++)
        if (run->details->transcripts.items[i].transcript->role == ROLE_FINAL && element-- == 0)
            return i;
    return SIZE_MAX;
}

// The response that the first failure names. A count names none, and the likely cause is then the
// first with the status of an error.
static size_t element_at_fault(const StepResult *result) {
    const Verdict *failure = step_result_first_failure(result);
    if (!failure || result->error.len || failure->kind == CHECK_CONTRACT)
        return SIZE_MAX;
    for (size_t i = 0; i < failure->explanation.line_count; i++)
        if (failure->explanation.lines[i].response >= 0)
            return (size_t)failure->explanation.lines[i].response;
    for (size_t i = 0; i < result->status_count; i++)
        if (listed_status_code(result->statuses[i]) >= 400 || result->statuses[i] == LISTED_ERROR)
            return i;
    return SIZE_MAX;
}

size_t scene_shown_exchange(const TaskRun *run, uint32_t step) {
    const StepResult *result = scene_step_result(run, step);
    size_t element =
        result && step_mode_repeats(result->mode) ? element_at_fault(result) : SIZE_MAX;
    size_t at_fault = element == SIZE_MAX ? element : scene_exchange_of_element(run, step, element);
    if (at_fault != SIZE_MAX)
        return at_fault;
    size_t first = scene_step_start(run, step), end = scene_step_start(run, step + 1);
    for (size_t i = end; result && i-- > first;)
        if (is_judged(run, run->details->transcripts.items[i]))
            return i;
    return first < end ? end - 1 : SIZE_MAX;
}

static size_t default_index(const TaskRun *run, size_t count) {
    const size_t sent = run->details->transcripts.count;
    // A last step that sent nothing, such as a call, is of interest only where it did not pass.
    const bool ends_unsent = count > sent && (sent == 0 || run->now.state != STATE_PASSED);
    if (ends_unsent || !state_is_final(run->now.state))
        return count - 1;
    return scene_shown_exchange(run, run->details->transcripts.items[sent - 1].step);
}

// The call in flight that counts as its last exchange, or NULL.
static Transcript *live_request(const Scene *scene, const TaskRun *run) {
    Transcript *snapshot = run->details->progress.snapshot;
    if (!snapshot || run->details->stop.transcript ||
        run->details->progress.step < run->details->steps.count)
        return NULL;
    bool is_first =
        scene_step_start(run, run->details->progress.step) == run->details->transcripts.count;
    return is_first || scene->now - snapshot->timing.started >= LIVE_DELAY ? snapshot : NULL;
}

Focus scene_focus(const Scene *scene) {
    const bool was_chosen = scene->chosen_task == scene->tasks.selected.task;
    return scene_focus_at(scene, was_chosen ? scene->chosen_exchange : SIZE_MAX);
}

Focus scene_focus_at(const Scene *scene, size_t index) {
    Focus focus = {.task = scene->tasks.selected.task};
    const TaskRun *run = &scene->record->runs[focus.task];
    const StepResult *last = task_run_last_step(run);
    Transcript *live = live_request(scene, run);
    focus.count = run->details->transcripts.count + (run->details->stop.transcript || live ||
                                                     (last && last->shown_call == STEP_NO_CALL));
    if (focus.count == 0)
        return focus;
    focus.index = index < focus.count ? index : default_index(run, focus.count);
    if (focus.index < run->details->transcripts.count) {
        KeptTranscript kept = run->details->transcripts.items[focus.index];
        focus.step = kept.step;
        focus.transcript = kept.transcript;
        focus.result = scene_step_result(run, kept.step);
        focus.is_judged = is_judged(run, kept);
    } else if (run->details->stop.transcript) {
        focus.step = run->details->stop.step;
        focus.transcript = run->details->stop.transcript;
        focus.is_unsent = true;
    } else if (live) {
        focus.step = run->details->progress.step;
        focus.transcript = live;
        focus.is_live = true;
    } else if (last) {
        focus.step = last->step;
        focus.result = last;
        focus.is_judged = true;
    }
    focus.poll = task_run_polling(run, focus.step);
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
    pen.search = scene->search.len ? scene->search : query_mark(&scene->tasks.query);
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
        pen_format(pen, ROLE_MUTED, "  step %s, exchange %zu/%zu",
                   graph_step_number(&scene->record->graph->tasks[focus.task], focus.step).text,
                   focus.index + 1, focus.count);
}

Scrubber *scene_scrubber(const Scene *scene) {
    return scene->reveals ? NULL : scene->record->scrubber;
}

uint64_t scene_scrubber_version(const Scene *scene) {
    return scene->reveals ? 0 : scene->record->secrets + 1;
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
    return !scene->reveals && record_awaits_secrets(scene->record, task);
}

bool scene_withholds_focus(const Scene *scene, const Focus *focus) {
    bool is_unanswered = focus->is_live && focus->index == 0 && !focus->transcript->outcome.came &&
                         transcript_response(focus->transcript)->body.size == 0;
    return !focus->is_unsent && !is_unanswered && scene_withholds(scene, focus->task);
}

size_t scene_step_start(const TaskRun *run, uint32_t step) {
    size_t first = 0;
    for (size_t count = run->details->transcripts.count; count > 0; count /= 2)
        if (run->details->transcripts.items[first + count / 2].step < step)
            first += count-- / 2 + 1;
    return first;
}

StepMode scene_step_mode(const TaskRun *run, uint32_t step) {
    const StepResult *result = scene_step_result(run, step);
    return result                                ? result->mode
           : run->details->progress.step == step ? run->details->progress.mode
                                                 : STEP_SINGLE;
}
