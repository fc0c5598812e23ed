// Which env `vero explore` sends to, and the list in which `E` picks another.
#pragma once

#include "tui/run_control.h"
#include "tui/scene.h"

// A zeroed one is closed.
typedef struct {
    EnvChoices choices;
    Scroll scroll;
    bool is_asked_for, is_accepted; // until the record is unlocked
    Arena arena;
} EnvPicker;

struct Explorer;

// Each takes its rows off the area: the line off the top, and the list, if open, off the bottom.
void env_picker_draw_line(struct Explorer *explorer, Rect *area);
void env_picker_draw(struct Explorer *explorer, Rect *area);

void env_picker_key(struct Explorer *explorer, Key key);
// With the record unlocked: opens the list or makes the switch, if a key has asked for that.
void env_picker_settle(struct Explorer *explorer);
void env_picker_free(EnvPicker *picker);
