// What every screen shows and shares: the record, the selection, and how text is to be shown.
#pragma once

#include "report/printer.h"
#include "tui/requests/request_list.h"

// The reader's place in a response, kept while an assertion that they added is loaded.
typedef struct {
    bool is_wanted, has_path;
    size_t transcript;
    const Path *path;
    Arena arena;
} Bookmark;

// What the user has chosen on the graph's screen, which outlasts a rerun.
typedef struct {
    bool is_zoomed, shows_boxes;
    uint32_t centre_id; // of the task that the boxes are about
} GraphChoices;

typedef struct Scene {
    const Record *record;
    Nanos now; // since the run began; it stops when the run ends
    TaskList tasks;
    GraphChoices graph;
    CriticalPath critical_path;
    RequestList requests;
    bool reveals;       // secrets, on screen
    VECTOR(bool) marks; // by a task's id: the next `r` runs it
    Slice search;
    Buffer notice; // on the bottom line until the next key
    Role notice_role;

    uint32_t chosen_task; // whose exchange `chosen_exchange` the user went to
    size_t chosen_exchange;
    Bookmark bookmark; // until the next key
    Buffer printed;
    Printer printer;
} Scene;

// The selected task's open exchange. A step that ended with nothing sent counts as a last one, and
// so do the request that a breakpoint has stopped and one that is in flight.
typedef struct {
    uint32_t task, step;
    size_t index, count;      // `count` is 0 for a task with nothing to open
    Transcript *transcript;   // NULL where nothing was sent
    const StepResult *result; // of its step, once that has ended
    bool is_judged;           // the verdicts of `result` are about this exchange
    bool is_unsent;           // the exchange is that request
    bool is_live;             // it is in flight, and `transcript` is as far as it has come
    const StepResult *poll;   // the latest verdicts of its step, while that polls; else NULL
} Focus;

void scene_init(Scene *scene, const Record *record);
void scene_free(Scene *scene);
// The record has another graph.
void scene_follow_graph(Scene *scene);
void scene_drop_bookmark(Scene *scene);
// Before each frame: a few milliseconds of the filter's work, and of the list of requests if that
// is shown. Returns whether more is left.
bool scene_refresh(Scene *scene, bool with_requests);
// Finishes the filter's work, for a command that acts on all that it shows.
void scene_settle(Scene *scene);

static inline bool scene_is_marked(const Scene *scene, uint32_t task) {
    uint32_t id = scene->record->runs[task].id;
    return id < scene->marks.count && scene->marks.items[id];
}

// Until the user goes to another, it is the exchange that the task's last verdicts are about.
Focus scene_focus(const Scene *scene);
// As it would be if the user went to that one.
Focus scene_focus_at(const Scene *scene, size_t index);
void scene_choose_exchange(Scene *scene, size_t index);
// The result of one step of a task, or NULL while it has none.
const StepResult *scene_step_result(const TaskRun *run, uint32_t step);

// The exchange that best shows how the step ended: of a repeat that failed, the response at fault.
// Until then its latest, and SIZE_MAX if it has none.
size_t scene_shown_exchange(const TaskRun *run, uint32_t step);
// The exchange that is `responses[element]` in a repeat, or SIZE_MAX.
size_t scene_exchange_of_element(const TaskRun *run, uint32_t step, size_t element);

// Whether it has more to show than one request and its response.
bool scene_lists_parts(const Transcript *transcript);

// A pen that marks the search.
Pen scene_pen(const Scene *scene, Rect rect, int row);
// Draws text from a plan or a server, scrubbed.
void scene_draw_text(Scene *scene, Pen *pen, Role role, Slice text);
// "login  step 1, exchange 2/3"
void scene_draw_focus(Scene *scene, Pen *pen);
// NULL while secrets are revealed.
Scrubber *scene_scrubber(const Scene *scene);
// Changes whenever text that went through that scrubber may be out of date.
uint64_t scene_scrubber_version(const Scene *scene);
// As record_awaits_secrets, unless secrets are shown.
bool scene_withholds(const Scene *scene, uint32_t task);
// The same for one exchange. A request holds no such secret until something has come back.
bool scene_withholds_focus(const Scene *scene, const Focus *focus);
// For the wording under report/: a printer with nothing printed yet, and then what it printed.
Printer *scene_printer(Scene *scene);
Slice scene_printed(const Scene *scene);

__attribute__((format(printf, 3, 4))) void scene_notify(Scene *scene, Role role, const char *format,
                                                        ...);

// The index of the first that is of this step or a later one; or else their count.
size_t scene_step_start(const TaskRun *run, uint32_t step);
// How the step sends, as far as the record knows yet.
StepMode scene_step_mode(const TaskRun *run, uint32_t step);
