// The exchanges of the selected task, a row each, under a map of their statuses.
#pragma once

#include "tui/scene.h"

typedef struct {
    int code; // the higher, the more it needs to be seen: INT_MAX where none came
    Role role;
} ListedStatus;

// A zeroed one is empty.
typedef struct {
    Scroll scroll;
    size_t open;                   // the exchange that the cursor last followed
    VECTOR(ListedStatus) statuses; // of each, side by side for the map
    Nanos slowest;
    int role_width; // the widest that a row has needed
    Rect area, map; // when it was last drawn
} ExchangeList;

void exchange_list_free(ExchangeList *list);
// Catches up with the task. `is_new` where that is another task, or another run of it.
void exchange_list_follow(ExchangeList *list, const Scene *scene, const Focus *focus, bool is_new);

// The rows that it takes of `room`. None for a task with one exchange.
int exchange_list_height(const Focus *focus, int room, bool has_focus);
void exchange_list_draw(ExchangeList *list, Scene *scene, Rect area, bool has_focus,
                        bool withholds);

// Each opens the exchange that it moves to. Left and right go to the nearest with another status.
bool exchange_list_act(ExchangeList *list, Scene *scene, Action action);
void exchange_list_mouse(ExchangeList *list, Scene *scene, Input input);
// As body_pane_search, in methods, URLs and status codes. It opens nothing.
bool exchange_list_search(ExchangeList *list, Scene *scene, SearchDirection direction,
                          bool from_edge, bool withholds);
