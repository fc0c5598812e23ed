// The panes of the exchange screen: what they show, and where they lie.
#pragma once

#include "tui/body_pane.h"
#include "tui/exchange/detail_pane.h"
#include "tui/exchange/exchange_list.h"

// In the order of Tab.
typedef enum { PANE_DETAILS, PANE_RESPONSE, PANE_REQUEST, PANE_EXCHANGES, PANE_COUNT } PaneName;

// All that the details are made from.
typedef struct {
    uint32_t task, step;
    Nanos started_at;       // tells one run of the task from another
    Transcript *transcript; // retained
    bool has_result, withholds;
    uint64_t scrubber_version;
} Shown;

typedef struct {
    Scene *scene;
    Shown shown;
    PaneName active;
    DetailPane details;
    BodyPane *response, *request;
    ExchangeList transcripts;
    Rect areas[PANE_COUNT]; // when they were last drawn
} Panes;

void panes_init(Panes *panes, Scene *scene);
void panes_free(Panes *panes);

// Before any other use: makes them show the scene's focus, which is returned.
Focus panes_refresh(Panes *panes);
// What they show next, they show as on opening.
void panes_start_afresh(Panes *panes);
bool panes_has(const Panes *panes, const Focus *focus, PaneName pane);
// The request's while that is active, and else the response's.
BodyPane *panes_body(const Panes *panes);

// The exchange that the selected detail is about.
size_t panes_exchange_of_detail(const Panes *panes, const Focus *focus);
// Puts the body's cursor on what the selected detail read, and returns whether that is there.
bool panes_point_at_reading(Panes *panes, const Focus *focus);

void panes_draw(Panes *panes, const Focus *focus, Rect area);
