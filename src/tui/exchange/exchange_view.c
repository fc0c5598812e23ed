// Screen 2: one exchange of the selected task, with the verdicts on it.
#include "tui/exchange/detail_copy.h"
#include "tui/exchange/heading.h"
#include "tui/exchange/panes.h"
#include "tui/exchange/placeholder.h"
#include "tui/exchange/timing_line.h"
#include "tui/view.h"

// In a lower window, the rule and then the timing give way to the panes.
enum { MIN_HEIGHT_FOR_RULE = 16, MIN_HEIGHT_FOR_TIMING = 8 };

typedef struct {
    View view;
    Panes panes;
} ExchangeView;

static Panes *panes_of(View *view) {
    return &((ExchangeView *)view)->panes;
}

static void draw(View *view, Rect area) {
    Panes *panes = panes_of(view);
    Focus focus = panes_refresh(panes);
    heading_draw(view->scene, &focus, rect_take_top(&area, focus.transcript ? HEADING_HEIGHT : 1),
                 panes->shown.withholds);
    if (area.height >= MIN_HEIGHT_FOR_RULE)
        pen_rule_across(rect_take_top(&area, 1));
    if (focus.transcript && !focus.is_unsent && area.height >= MIN_HEIGHT_FOR_TIMING)
        timing_line_draw(view->scene, focus.transcript, &area);
    if (focus.count)
        panes_draw(panes, &focus, area);
    else
        placeholder_draw_task(view->scene, focus.task, area);
}

// The screen follows a running task's latest exchange only until the user starts to read one.
static void stay_here(Panes *panes, const Focus *focus) {
    scene_choose_exchange(panes->scene, focus->index);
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
        scene_choose_exchange(panes->scene, transcript);
    else if (panes_point_at_reading(panes, focus))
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
    return exchange_list_act(&panes->transcripts, panes->scene, action);
}

static bool act(View *view, Action action) {
    Panes *panes = panes_of(view);
    Focus focus = panes_refresh(panes);
    if (focus.count == 0)
        return false;
    if (action <= ACTION_OPEN || action == ACTION_NEXT_PANE)
        stay_here(panes, &focus);
    if (action == ACTION_NEXT_PANE) {
        panes->active = pane_beside(panes, &focus, panes->active, false);
        return true;
    }
    if (action == ACTION_BACK || action == ACTION_NEXT_FAILURE || action == ACTION_PREVIOUS_FAILURE)
        panes_start_afresh(panes);
    if (panes->active == PANE_DETAILS)
        return act_on_details(panes, &focus, action);
    if (panes->active == PANE_EXCHANGES)
        return act_on_exchanges(panes, action);
    return body_pane_act(panes_body(panes), action);
}

static Action mouse(View *view, Input input) {
    Panes *panes = panes_of(view);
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
        return detail_pane_search(&panes->details, panes->scene->search, direction, from_edge);
    case PANE_EXCHANGES:
        return exchange_list_search(&panes->transcripts, panes->scene, direction, from_edge,
                                    panes->shown.withholds);
    default:
        return body_pane_search(pane == PANE_REQUEST ? panes->request : panes->response, direction,
                                from_edge);
    }
}

// From the cursor on, through the other panes, and round to the start of the first.
static bool search(View *view, SearchDirection direction) {
    Panes *panes = panes_of(view);
    Focus focus = panes_refresh(panes);
    if (focus.count == 0)
        return false;
    stay_here(panes, &focus);
    PaneName pane = panes->active;
    bool found = search_pane(panes, pane, direction, false);
    for (bool is_round = false; !found && !is_round; is_round = pane == panes->active) {
        pane = pane_beside(panes, &focus, pane, direction == SEARCH_BACK);
        found = search_pane(panes, pane, direction, true);
    }
    panes->active = pane;
    if (found && pane == PANE_DETAILS)
        panes_point_at_reading(panes, &focus);
    return found;
}

static bool copy_from_details(Panes *panes, const Focus *focus, Action what, Buffer *out) {
    Scrubber *scrubber = panes->scene->record->scrubber;
    const Detail *detail = detail_pane_selected(&panes->details);
    if (what == ACTION_COPY_PATH)
        return detail_copy_path(detail, focus, scrubber, out);
    // A line holds only the start of a long value, and the body all of it.
    const ExplanationLine *reading = details_reading(detail, focus);
    if (reading && detail_copy_is_cut(reading) && panes_point_at_reading(panes, focus))
        return body_pane_copy(panes->response, what, out);
    return detail_copy_value(detail, focus, scrubber, out);
}

static bool copy(View *view, Action what, Buffer *out) {
    Panes *panes = panes_of(view);
    Focus focus = panes_refresh(panes);
    if (focus.count == 0)
        return false;
    if (what != ACTION_COPY_BODY && panes->active == PANE_DETAILS)
        return copy_from_details(panes, &focus, what, out);
    if (what == ACTION_COPY_BODY || panes->active != PANE_EXCHANGES)
        return focus.transcript && body_pane_copy(panes_body(panes), what, out);
    if (what == ACTION_COPY_VALUE && focus.transcript)
        scrubber_write_url(view->scene->record->scrubber, out, focus.transcript->target);
    return out->len > 0;
}

static uint32_t line(View *view) {
    Panes *panes = panes_of(view);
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

static void free_view(View *view) {
    panes_free(panes_of(view));
    free(view);
}

View *exchange_view_new(Scene *scene) {
    static const Action hints[] = {
        ACTION_NEXT_PANE, ACTION_BACK,          ACTION_EDIT,         ACTION_RERUN_TASK,
        ACTION_EVALUATE,  ACTION_ASSERT,        ACTION_COMPARE,      ACTION_SEARCH,
        ACTION_OPEN,      ACTION_NEXT_EXCHANGE, ACTION_NEXT_FAILURE, ACTION_COPY_CURL,
        ACTION_PAGER,     ACTION_NONE,
    };
    static const ViewType type = {draw, act, mouse, search, copy, line, free_view, hints};
    ExchangeView *self = MEMORY_NEW(ExchangeView);
    self->view = (View){&type, scene};
    panes_init(&self->panes, scene);
    return &self->view;
}
