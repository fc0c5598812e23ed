// What `z` shows: a task's upstream and downstream as columns of boxes, which the arrows walk. The
// selection is the cursor, and only the boxes around it are laid out.
#pragma once

#include "tui/graph/layers.h"
#include "tui/scene.h"

typedef struct {
    Rect area;
    uint32_t task;
} DrawnBox;

// What a layer would take if nothing were cut.
typedef struct {
    int box, label;
} LayerWidths;

// Zeroed but for `scene`, it is ready.
typedef struct {
    Scene *scene;
    Layers layers;
    // For each task, the results on its edges towards the centre.
    Slice *labels;
    LayerWidths *widths;
    uint32_t tallest;       // the most tasks that a layer has
    VECTOR(DrawnBox) drawn; // in the last frame
    int page;               // the boxes that a column has room for
} Boxes;

// Centres them on that task or, if the selection is no relative of it, on the selection.
void boxes_follow(Boxes *boxes, uint32_t centre);
uint32_t boxes_centre(const Boxes *boxes);
// With which no box of any layer is hidden.
int boxes_height(const Boxes *boxes);
void boxes_draw(Boxes *boxes, Rect area, bool has_focus);
void boxes_free(Boxes *boxes);

// Walks, and returns whether the action is one that does.
bool boxes_act(Boxes *boxes, Action action);
// Returns whether a click asks to open the task.
bool boxes_mouse(Boxes *boxes, Input input);
