// Screen 2: one exchange of the selected task, with the verdicts on it.
#include "tui/body/body_pane.h"
#include "tui/exchange/detail_pane.h"
#include "tui/exchange/exchange_list.h"
#include "tui/exchange/summary.h"
#include "tui/view.h"

// In the order of Tab.
typedef enum { PANE_DETAILS, PANE_RESPONSE, PANE_REQUEST, PANE_EXCHANGES, PANE_COUNT } PaneName;

// All that the details are made from.
typedef struct {
    uint32_t task, step;
    Nanos started_at;       // tells one run of the task from another
    Transcript *transcript; // retained
    const StepResult *poll; // with `polls`, only to tell that there is a newer one
    size_t polls;
    bool has_result, withholds;
    uint64_t scrubber_version;
} Shown;

typedef struct {
    View view;
    Shown shown;
    PaneName active;
    bool is_zoomed; // the active pane has all the room
    DetailPane details;
    BodyPane *response, *request; // where parts are listed, the first shows the chosen one
    const Part *part;             // that `response` shows
    ExchangeList transcripts;
    Rect areas[PANE_COUNT]; // when they were last drawn
} Panes;

enum { MIN_SIDE_BY_SIDE = 60, USUAL_DETAILS_WIDTH = 72, GUTTER = 2 };

static void leave_bookmark(const Panes *panes) {
    Bookmark *bookmark = &panes->view.scene->bookmark;
    const Path *path = NULL;
    if (!bookmark->is_wanted || panes->active != PANE_RESPONSE ||
        !body_pane_cursor(panes->response, &path))
        return;
    bookmark->has_path = true;
    bookmark->path = path_copy(path, &bookmark->arena);
}

static void free_view(View *view) {
    Panes *panes = (Panes *)view;
    leave_bookmark(panes);
    transcript_release(panes->shown.transcript);
    detail_pane_free(&panes->details);
    body_pane_free(panes->response);
    body_pane_free(panes->request);
    exchange_list_free(&panes->transcripts);
    free(panes);
}

static bool panes_has(const Panes *panes, const Focus *focus, PaneName pane) {
    bool has_bodies = focus->transcript && !panes->shown.withholds;
    switch (pane) {
    case PANE_RESPONSE:
        return has_bodies && focus->transcript->part_count &&
               (!focus->is_unsent || scene_lists_parts(focus->transcript));
    case PANE_REQUEST:
        return has_bodies && !scene_lists_parts(focus->transcript) &&
               transcript_request(focus->transcript)->body.size > 0;
    case PANE_EXCHANGES:
        return focus->count > 1;
    default:
        return focus->count > 0;
    }
}

// The request's while that is active, and else the response's.
static BodyPane *panes_body(const Panes *panes) {
    return panes->active == PANE_REQUEST ? panes->request : panes->response;
}

// The exchange that the selected detail is about.
static size_t panes_exchange_of_detail(const Panes *panes, const Focus *focus) {
    const TaskRun *run = &panes->view.scene->record->runs[focus->task];
    const Detail *detail = detail_pane_selected(&panes->details);
    const ExplanationLine *reading = details_reading(detail, focus);
    size_t index = SIZE_MAX;
    if (reading && reading->response >= 0 &&
        (focus->result->status_count || focus->result->figures))
        index = scene_exchange_of_element(run, focus->step, (size_t)reading->response);
    else if (detail->kind == DETAIL_ELSEWHERE)
        index = scene_shown_exchange(run, focus->step);
    return index == SIZE_MAX ? focus->index : index;
}

// Puts the body's cursor on what the selected detail read, and returns whether that is there.
static bool panes_point_at_reading(Panes *panes, const Focus *focus) {
    const ExplanationLine *reading = details_reading(detail_pane_selected(&panes->details), focus);
    if (!reading || !reading->in_body || !panes_has(panes, focus, PANE_RESPONSE) ||
        panes_exchange_of_detail(panes, focus) != focus->index)
        return false;
    body_pane_go_to(panes->response, reading->path);
    return true;
}

// What they show next, they show as on opening.
static void panes_start_afresh(Panes *panes) {
    panes->shown.task = UINT32_MAX;
}

static Shown shown_of(const Scene *scene, const Focus *focus) {
    return (Shown){.task = focus->task,
                   .step = focus->step,
                   .started_at = scene->record->runs[focus->task].started_at,
                   .transcript = focus->transcript,
                   .has_result = focus->result != NULL,
                   .withholds = scene_withholds_focus(scene, focus),
                   .poll = focus->poll,
                   .polls = focus->poll ? focus->count : 0,
                   .scrubber_version = scene_scrubber_version(scene)};
}

static bool return_to_bookmark(Panes *panes, const Focus *focus) {
    const Bookmark *bookmark = &panes->view.scene->bookmark;
    if (!bookmark->has_path || !panes_has(panes, focus, PANE_RESPONSE))
        return false;
    panes->active = PANE_RESPONSE;
    body_pane_go_to(panes->response, bookmark->path);
    return true;
}

// Of listed parts it shows the one that the cursor was last on, and at first what came first.
static void show_bodies(Panes *panes, Transcript *transcript, bool is_same) {
    const Detail *detail = detail_pane_selected(&panes->details);
    bool is_listed = transcript && scene_lists_parts(transcript);
    if (is_listed && (detail->kind == DETAIL_PART || detail->kind == DETAIL_FIELD))
        panes->part = &transcript->parts[detail->line];
    else if (!is_same)
        panes->part = transcript ? transcript_response(transcript) : NULL;
    body_pane_show(panes->response, transcript, panes->part);
    body_pane_show(panes->request, transcript, transcript ? transcript_request(transcript) : NULL);
}

// Before any other use: makes them show the scene's focus, which is returned.
static Focus panes_refresh(Panes *panes) {
    Focus focus = scene_focus(panes->view.scene);
    Shown before = panes->shown, now = shown_of(panes->view.scene, &focus);
    bool same_run = now.task == before.task && now.started_at == before.started_at;
    bool same_step = same_run && now.step == before.step && now.has_result == before.has_result;
    bool same_content =
        same_step && now.transcript == before.transcript && now.withholds == before.withholds;
    panes->shown = now;
    if (now.transcript)
        transcript_retain(now.transcript);
    transcript_release(before.transcript);

    exchange_list_follow(&panes->transcripts, panes->view.scene, &focus, !same_run);
    if (!same_run || !panes_has(panes, &focus, panes->active))
        panes->active = PANE_DETAILS;

    bool same_poll = now.poll == before.poll && now.polls == before.polls;
    if (focus.count &&
        (!same_content || !same_poll || now.scrubber_version != before.scrubber_version))
        detail_pane_show(&panes->details, &focus, scene_scrubber(panes->view.scene), now.withholds,
                         same_step);
    show_bodies(panes, now.withholds ? NULL : now.transcript, same_content);
    if (focus.count && !same_content && !return_to_bookmark(panes, &focus))
        panes_point_at_reading(panes, &focus);
    return focus;
}

static void draw_bodies(Panes *panes, const Focus *focus, Rect area) {
    if (panes->shown.withholds) {
        summary_draw_withheld(area);
        return;
    }
    if (!panes_has(panes, focus, PANE_RESPONSE) ||
        (panes->is_zoomed && panes->active == PANE_REQUEST)) {
        body_pane_draw(panes->request, panes->areas[PANE_REQUEST] = area,
                       panes->active == PANE_REQUEST);
        return;
    }
    if (panes_has(panes, focus, PANE_REQUEST) && !panes->is_zoomed) {
        bool is_active = panes->active == PANE_REQUEST;
        int response = body_pane_height(panes->response, area.width, area.height) + 1;
        int share = area.height * (is_active ? 2 : 1) / 3;
        int most = area.height - response > share ? area.height - response : share;
        Rect request = rect_take_top(&area, body_pane_height(panes->request, area.width, most));
        rect_take_top(&area, 1);
        body_pane_draw(panes->request, panes->areas[PANE_REQUEST] = request, is_active);
    }
    body_pane_draw(panes->response, panes->areas[PANE_RESPONSE] = area,
                   panes->active == PANE_RESPONSE);
}

// Each side has half, and what the other does not need. The bodies also give way where that puts
// the reason for a failure on one row.
static int share_width(Panes *panes, const Focus *focus, int width) {
    int bodies = panes->shown.withholds ? width : BODY_PANE_MIN_WIDTH;
    if (panes_has(panes, focus, PANE_RESPONSE))
        bodies = body_pane_width(panes->response);
    if (panes_has(panes, focus, PANE_REQUEST))
        bodies = larger(bodies, body_pane_width(panes->request));
    int spare = width - bodies, usual = smaller(width / 2, USUAL_DETAILS_WIDTH);
    int reason = panes->details.reason_width;
    if (reason <= width - BODY_PANE_MIN_WIDTH)
        spare = larger(spare, reason);
    int wanted = larger(panes->details.whole_width, smaller(usual, spare));
    return smaller(larger(wanted, MIN_SIDE_BY_SIDE / 2), larger(width / 2, spare));
}

// The bodies give up their share of the width where it would cut the selected assertion that
// failed.
static int details_width(Panes *panes, const Focus *focus, Rect area) {
    bool body_is_active = panes->active == PANE_RESPONSE || panes->active == PANE_REQUEST;
    bool has_no_body =
        !panes_has(panes, focus, PANE_RESPONSE) && !panes_has(panes, focus, PANE_REQUEST) &&
        !(panes->shown.withholds && focus->transcript && focus->transcript->part_count);
    if (has_no_body || panes->is_zoomed || area.width < MIN_SIDE_BY_SIDE)
        return body_is_active ? 0 : area.width;
    Rect share = area;
    share.width = share_width(panes, focus, area.width - GUTTER);
    bool is_enough =
        panes->active != PANE_DETAILS || detail_pane_start_fits(&panes->details, share);
    return is_enough ? share.width : area.width;
}

static void draw_exchanges(Panes *panes, const Focus *focus, Rect *area) {
    bool is_active = panes->active == PANE_EXCHANGES;
    int height = exchange_list_height(focus, area->height, is_active);
    if (panes->is_zoomed)
        height = is_active ? area->height : 0;
    if (height == 0)
        return;
    Rect rest = *area;
    rest.height -= height + 1;
    if (!is_active && !detail_pane_start_fits(&panes->details, rest))
        height = 1;
    panes->areas[PANE_EXCHANGES] = rect_take_top(area, height);
    exchange_list_draw(&panes->transcripts, panes->view.scene, panes->areas[PANE_EXCHANGES],
                       is_active, panes->shown.withholds);
    pen_rule_across(rect_take_top(area, 1));
}

static void panes_draw(Panes *panes, const Focus *focus, Rect area) {
    memset(panes->areas, 0, sizeof panes->areas);
    if (details_width(panes, focus, area) == 0 ||
        (panes->is_zoomed && panes->active == PANE_EXCHANGES))
        detail_pane_draw_failure(&panes->details, panes->view.scene, &area);
    draw_exchanges(panes, focus, &area);
    Rect details = rect_take_left(&area, details_width(panes, focus, area));
    detail_pane_draw(&panes->details, panes->view.scene, panes->areas[PANE_DETAILS] = details,
                     panes->active == PANE_DETAILS);
    pen_rule_down(rect_take_left(&area, details.width ? GUTTER : 0));
    if (area.width > 0)
        draw_bodies(panes, focus, area);
}

static void draw_rule(const Panes *panes, Rect row) {
    pen_rule_across(row);
    Pen pen = pen_at(row, 0);
    if (panes->is_zoomed)
        pen_text_right(&pen, ROLE_ACCENT, SLICE(" zoomed: Z shows all panes "));
}

// In a lower window, the rule and then the timing give way to the panes.
enum { MIN_HEIGHT_FOR_RULE = 16, MIN_HEIGHT_FOR_TIMING = 8 };

static void draw(View *view, Rect area) {
    Panes *panes = (Panes *)view;
    Focus focus = panes_refresh(panes);
    summary_draw_heading(view->scene, &focus,
                         rect_take_top(&area, focus.transcript ? HEADING_HEIGHT : 1),
                         panes->shown.withholds);
    if (area.height >= MIN_HEIGHT_FOR_RULE)
        draw_rule(panes, rect_take_top(&area, 1));
    summary_draw_live(view->scene, &focus, &area);
    if (focus.transcript && !focus.is_unsent && !focus.is_live && !panes->is_zoomed &&
        area.height >= MIN_HEIGHT_FOR_TIMING)
        summary_draw_timing(view->scene, focus.transcript, &area);
    if (focus.count)
        panes_draw(panes, &focus, area);
    else
        summary_draw_no_exchange(view->scene, focus.task, area);
}

bool exchange_view_is_busy(const View *view) {
    const Panes *panes = (const Panes *)view;
    return (panes->areas[PANE_RESPONSE].width && body_pane_is_busy(panes->response)) ||
           (panes->areas[PANE_REQUEST].width && body_pane_is_busy(panes->request));
}

// The screen follows a running task's latest exchange only until the user starts to read one.
static void stay_here(Panes *panes, const Focus *focus) {
    scene_choose_exchange(panes->view.scene, focus->index);
}

static PaneName pane_beside(const Panes *panes, const Focus *focus, PaneName pane, bool back) {
    do
        pane = (pane + (back ? PANE_COUNT - 1 : 1)) % PANE_COUNT;
    while (!panes_has(panes, focus, pane));
    return pane;
}

static void open_detail(Panes *panes, const Focus *focus) {
    size_t transcript = panes_exchange_of_detail(panes, focus);
    if (transcript != focus->index)
        scene_choose_exchange(panes->view.scene, transcript);
    else if (panes_point_at_reading(panes, focus) ||
             (detail_pane_selected(&panes->details)->kind == DETAIL_PART &&
              panes_has(panes, focus, PANE_RESPONSE)))
        panes->active = PANE_RESPONSE;
}

static bool act_on_details(Panes *panes, const Focus *focus, Action action) {
    if (action == ACTION_OPEN)
        open_detail(panes, focus);
    else if (detail_pane_act(&panes->details, action))
        panes_point_at_reading(panes, focus);
    else
        return false;
    return true;
}

static bool act_on_exchanges(Panes *panes, Action action) {
    if (action == ACTION_OPEN)
        panes->active = PANE_DETAILS;
    return exchange_list_act(&panes->transcripts, panes->view.scene, action);
}

static bool act(View *view, Action action) {
    Panes *panes = (Panes *)view;
    Focus focus = panes_refresh(panes);
    if (focus.count == 0)
        return false;
    if (action <= ACTION_OPEN || action == ACTION_NEXT_PANE || action == ACTION_ZOOM_PANE)
        stay_here(panes, &focus);
    if (action == ACTION_NEXT_PANE) {
        panes->active = pane_beside(panes, &focus, panes->active, false);
        return true;
    }
    if (action == ACTION_ZOOM_PANE || (action == ACTION_BACK && panes->is_zoomed)) {
        panes->is_zoomed = !panes->is_zoomed;
        return true;
    }
    if (action == ACTION_FOLD_ALL || action == ACTION_UNFOLD_ALL)
        return body_pane_act(panes_body(panes), action);
    if (action == ACTION_BACK || action == ACTION_NEXT_FAILURE || action == ACTION_PREVIOUS_FAILURE)
        panes_start_afresh(panes);
    if (panes->active == PANE_DETAILS)
        return act_on_details(panes, &focus, action);
    if (panes->active == PANE_EXCHANGES)
        return act_on_exchanges(panes, action);
    return body_pane_act(panes_body(panes), action);
}

static Action mouse(View *view, Input input) {
    Panes *panes = (Panes *)view;
    Focus focus = panes_refresh(panes);
    PaneName pane = 0;
    while (pane < PANE_COUNT && !rect_holds(panes->areas[pane], input.x, input.y))
        pane++;
    if (pane == PANE_COUNT || !panes_has(panes, &focus, pane))
        return ACTION_NONE;
    stay_here(panes, &focus);
    bool was_active = panes->active == pane;
    if (input.key == INPUT_CLICK && pane != PANE_EXCHANGES)
        panes->active = pane;
    if (pane == PANE_EXCHANGES) {
        exchange_list_mouse(&panes->transcripts, view->scene, input);
    } else if (pane != PANE_DETAILS) {
        body_pane_mouse(pane == PANE_REQUEST ? panes->request : panes->response, input);
    } else if (detail_pane_mouse(&panes->details, input.key, input.y - panes->areas[pane].y) &&
               was_active) {
        return ACTION_OPEN;
    } else if (input.key == INPUT_CLICK) {
        panes_point_at_reading(panes, &focus);
    }
    return ACTION_NONE;
}

static bool search_pane(Panes *panes, PaneName pane, SearchDirection direction, bool from_edge) {
    switch (pane) {
    case PANE_DETAILS:
        return detail_pane_search(&panes->details, panes->view.scene->search, direction, from_edge);
    case PANE_EXCHANGES:
        return exchange_list_search(&panes->transcripts, panes->view.scene, direction, from_edge,
                                    panes->shown.withholds);
    default:
        return body_pane_search(pane == PANE_REQUEST ? panes->request : panes->response, direction,
                                from_edge);
    }
}

// From the cursor on, through the other panes, and round to the start of the first. A zoomed pane
// keeps the search to itself.
static bool search(View *view, SearchDirection direction) {
    Panes *panes = (Panes *)view;
    Focus focus = panes_refresh(panes);
    if (focus.count == 0)
        return false;
    stay_here(panes, &focus);
    PaneName pane = panes->active;
    bool found = search_pane(panes, pane, direction, false);
    for (bool is_round = false; !found && !is_round; is_round = pane == panes->active) {
        pane = panes->is_zoomed ? pane : pane_beside(panes, &focus, pane, direction == SEARCH_BACK);
        found = search_pane(panes, pane, direction, true);
    }
    panes->active = pane;
    if (found && pane == PANE_DETAILS)
        panes_point_at_reading(panes, &focus);
    return found;
}

static bool copy_from_details(Panes *panes, const Focus *focus, Action what, Buffer *out) {
    Scrubber *scrubber = panes->view.scene->record->scrubber;
    const Detail *detail = detail_pane_selected(&panes->details);
    if (what == ACTION_COPY_PATH)
        return details_copy_path(detail, focus, scrubber, out);
    // A line holds only the start of a long value, and the body all of it.
    const ExplanationLine *reading = details_reading(detail, focus);
    if (reading && details_reading_is_cut(reading) && panes_point_at_reading(panes, focus))
        return body_pane_copy(panes->response, what, out);
    return details_copy_value(detail, focus, scrubber, out);
}

static bool copy(View *view, Action what, Buffer *out) {
    Panes *panes = (Panes *)view;
    Focus focus = panes_refresh(panes);
    if (focus.count == 0)
        return false;
    bool is_body = what == ACTION_COPY_BODY || what == ACTION_PAGER;
    if (!is_body && panes->active == PANE_DETAILS)
        return copy_from_details(panes, &focus, what, out);
    if (is_body || panes->active != PANE_EXCHANGES)
        return focus.transcript && body_pane_copy(panes_body(panes), what, out);
    if (what == ACTION_COPY_VALUE && focus.transcript)
        scrubber_write_url(view->scene->record->scrubber, out, focus.transcript->target);
    return out->len > 0;
}

static uint32_t line(View *view) {
    Panes *panes = (Panes *)view;
    Focus focus = panes_refresh(panes);
    if (focus.count == 0)
        return 0;
    const Detail *detail = detail_pane_selected(&panes->details);
    if (detail->kind == DETAIL_VERDICT || detail->kind == DETAIL_READING)
        return focus.result->verdicts[detail->item].line;
    if (detail->kind == DETAIL_ERROR && focus.result && focus.result->error_line)
        return focus.result->error_line;
    return view->scene->record->graph->tasks[focus.task].steps[focus.step].line;
}

View *exchange_view_new(Scene *scene) {
    static const Action hints[] = {
        ACTION_NEXT_PANE,    ACTION_BACK,      ACTION_EDIT,   ACTION_RERUN_TASK,
        ACTION_SCRATCH,      ACTION_EVALUATE,  ACTION_ASSERT, ACTION_COMPARE,
        ACTION_SEARCH,       ACTION_ZOOM_PANE, ACTION_OPEN,   ACTION_NEXT_EXCHANGE,
        ACTION_NEXT_FAILURE, ACTION_COPY_CURL, ACTION_PAGER,  ACTION_NONE,
    };
    static const ViewType type = {draw, act, mouse, search, copy, line, free_view, hints};
    Panes *self = MEMORY_NEW(Panes);
    *self = (Panes){{&type, scene},
                    .shown = {.task = UINT32_MAX},
                    .response = body_pane_new(scene),
                    .request = body_pane_new(scene)};
    return &self->view;
}
