#include "tui/exchange/panes.h"

#include "tui/exchange/placeholder.h"

enum { MIN_SIDE_BY_SIDE = 60, MAX_DETAILS_WIDTH = 72, GUTTER = 2 };

void panes_init(Panes *panes, Scene *scene) {
    *panes = (Panes){.scene = scene,
                     .shown = {.task = UINT32_MAX},
                     .response = body_pane_new(scene, SIDE_RESPONSE),
                     .request = body_pane_new(scene, SIDE_REQUEST)};
}

static void leave_bookmark(const Panes *panes) {
    Bookmark *bookmark = &panes->scene->bookmark;
    const Path *path = NULL;
    if (!bookmark->is_wanted || panes->active != PANE_RESPONSE ||
        !body_pane_cursor(panes->response, &path))
        return;
    bookmark->has_path = true;
    bookmark->path = path_copy(path, &bookmark->arena);
}

void panes_free(Panes *panes) {
    leave_bookmark(panes);
    transcript_release(panes->shown.transcript);
    detail_pane_free(&panes->details);
    body_pane_free(panes->response);
    body_pane_free(panes->request);
    exchange_list_free(&panes->transcripts);
}

bool panes_has(const Panes *panes, const Focus *focus, PaneName pane) {
    bool has_bodies = focus->transcript && !panes->shown.withholds;
    switch (pane) {
    case PANE_RESPONSE:
        return has_bodies && !focus->is_unsent;
    case PANE_REQUEST:
        return has_bodies && transcript_request(focus->transcript)->body.size > 0;
    case PANE_EXCHANGES:
        return focus->count > 1;
    default:
        return focus->count > 0;
    }
}

BodyPane *panes_body(const Panes *panes) {
    return panes->active == PANE_REQUEST ? panes->request : panes->response;
}

// `responses` holds the last exchange of each call, in the order in which they ended.
static size_t exchange_of_element(const TaskRun *run, const Focus *focus, int32_t element) {
    for (size_t i = 0; i < run->transcripts.count; i++) {
        KeptTranscript kept = run->transcripts.items[i];
        if (kept.step == focus->step && kept.transcript->role == ROLE_FINAL && element-- == 0)
            return i;
    }
    return focus->index;
}

size_t panes_exchange_of_detail(const Panes *panes, const Focus *focus) {
    const TaskRun *run = &panes->scene->record->runs[focus->task];
    const Detail *detail = detail_pane_selected(&panes->details);
    const ExplanationLine *reading = details_reading(detail, focus);
    if (reading && reading->response >= 0 && focus->result->status_count)
        return exchange_of_element(run, focus, reading->response);
    for (size_t i = 0; detail->kind == DETAIL_ELSEWHERE && i < run->transcripts.count; i++)
        if (run->transcripts.items[i].step == focus->step &&
            scene_is_judged(run, run->transcripts.items[i]))
            return i;
    return focus->index;
}

bool panes_point_at_reading(Panes *panes, const Focus *focus) {
    const ExplanationLine *reading = details_reading(detail_pane_selected(&panes->details), focus);
    if (!reading || !reading->in_body || !panes_has(panes, focus, PANE_RESPONSE) ||
        panes_exchange_of_detail(panes, focus) != focus->index)
        return false;
    body_pane_go_to(panes->response, reading->path);
    return true;
}

void panes_start_afresh(Panes *panes) {
    panes->shown.task = UINT32_MAX;
}

static Shown shown_of(const Scene *scene, const Focus *focus) {
    return (Shown){.task = focus->task,
                   .step = focus->step,
                   .started_at = scene->record->runs[focus->task].started_at,
                   .transcript = focus->transcript,
                   .has_result = focus->result != NULL,
                   .withholds = !scene->reveals && !focus->is_unsent &&
                                scene_awaits_secret(scene, focus->task),
                   .scrubber_version = scene_scrubber_version(scene)};
}

static bool return_to_bookmark(Panes *panes, const Focus *focus) {
    const Bookmark *bookmark = &panes->scene->bookmark;
    if (!bookmark->has_path || !panes_has(panes, focus, PANE_RESPONSE))
        return false;
    panes->active = PANE_RESPONSE;
    body_pane_go_to(panes->response, bookmark->path);
    return true;
}

Focus panes_refresh(Panes *panes) {
    Focus focus = scene_focus(panes->scene);
    Shown before = panes->shown, now = shown_of(panes->scene, &focus);
    bool same_run = now.task == before.task && now.started_at == before.started_at;
    bool same_step = same_run && now.step == before.step && now.has_result == before.has_result;
    bool same_content =
        same_step && now.transcript == before.transcript && now.withholds == before.withholds;
    panes->shown = now;
    if (now.transcript)
        transcript_retain(now.transcript);
    transcript_release(before.transcript);

    exchange_list_follow(&panes->transcripts, panes->scene, &focus, !same_run);
    if (!same_run || !panes_has(panes, &focus, panes->active))
        panes->active = PANE_DETAILS;
    body_pane_show(panes->response, now.withholds ? NULL : now.transcript);
    body_pane_show(panes->request, now.withholds ? NULL : now.transcript);
    if (focus.count && (!same_content || now.scrubber_version != before.scrubber_version))
        detail_pane_show(&panes->details, &focus, scene_scrubber(panes->scene), now.withholds,
                         same_step);
    if (focus.count && !same_content && !return_to_bookmark(panes, &focus))
        panes_point_at_reading(panes, &focus);
    return focus;
}

static void draw_bodies(Panes *panes, const Focus *focus, Rect area) {
    if (panes->shown.withholds) {
        placeholder_draw_withheld(area);
        return;
    }
    if (focus->is_unsent) {
        body_pane_draw(panes->request, panes->areas[PANE_REQUEST] = area,
                       panes->active == PANE_REQUEST);
        return;
    }
    if (panes_has(panes, focus, PANE_REQUEST)) {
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

// The bodies give up their share of the width where it would cut the selected assertion that
// failed.
static int details_width(const Panes *panes, const Focus *focus, Rect area) {
    bool body_is_active = panes->active == PANE_RESPONSE || panes->active == PANE_REQUEST;
    bool has_no_body =
        !focus->transcript || (focus->is_unsent && !panes_has(panes, focus, PANE_REQUEST));
    if (has_no_body || area.width < MIN_SIDE_BY_SIDE)
        return body_is_active ? 0 : area.width;
    Rect half = area;
    half.width = (area.width - GUTTER) / 2;
    if (half.width > MAX_DETAILS_WIDTH)
        half.width = MAX_DETAILS_WIDTH;
    bool is_enough = panes->active != PANE_DETAILS || detail_pane_start_fits(&panes->details, half);
    return is_enough ? half.width : area.width;
}

static void draw_exchanges(Panes *panes, const Focus *focus, Rect *area) {
    bool is_active = panes->active == PANE_EXCHANGES;
    int height = exchange_list_height(focus, area->height, is_active);
    if (height == 0)
        return;
    Rect rest = *area;
    rest.height -= height + 1;
    if (!is_active && !detail_pane_start_fits(&panes->details, rest))
        height = 1;
    panes->areas[PANE_EXCHANGES] = rect_take_top(area, height);
    exchange_list_draw(&panes->transcripts, panes->scene, panes->areas[PANE_EXCHANGES], is_active,
                       panes->shown.withholds);
    pen_rule_across(rect_take_top(area, 1));
}

void panes_draw(Panes *panes, const Focus *focus, Rect area) {
    memset(panes->areas, 0, sizeof panes->areas);
    draw_exchanges(panes, focus, &area);
    Rect details = rect_take_left(&area, details_width(panes, focus, area));
    detail_pane_draw(&panes->details, panes->scene, panes->areas[PANE_DETAILS] = details,
                     panes->active == PANE_DETAILS);
    pen_rule_down(rect_take_left(&area, details.width ? GUTTER : 0));
    if (area.width > 0)
        draw_bodies(panes, focus, area);
}
