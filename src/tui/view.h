// A screen is a table of operations. All of them run with the record locked, so none may block.
#pragma once

#include "tui/scene.h"

typedef struct View View;

typedef struct {
    // Draws all of `area`: the screen but its bottom line.
    void (*draw)(View *view, Rect area);
    // Returns whether it took the action. One that it leaves has its general meaning.
    bool (*act)(View *view, Action action);
    // Returns the action that a click stands for, if any.
    Action (*mouse)(View *view, Input input);
    // Goes to a match of the scene's search, and returns whether there is one. NULL in a list,
    // which is filtered instead.
    bool (*search)(View *view, SearchDirection direction);
    // Appends what ACTION_COPY_VALUE, _PATH or _BODY copies, always scrubbed, and returns whether
    // there is any. Only the exchange screen is asked for a body; elsewhere it is the focus's.
    bool (*copy)(View *view, Action what, Buffer *out);
    // The plan's line that the cursor is about, or 0 for the task's. May be NULL.
    uint32_t (*line)(View *view);
    void (*free)(View *view);
    const Action *hints; // for the bottom line, the most useful first, up to ACTION_NONE
} ViewType;

// The first member of each screen's own state.
struct View {
    const ViewType *type;
    Scene *scene;
};

View *graph_view_new(Scene *scene);
View *exchange_view_new(Scene *scene);
// Whether it last drew a body as still being read, and so wants another frame at once.
bool exchange_view_is_busy(const View *view);
View *timeline_view_new(Scene *scene);
View *requests_view_new(Scene *scene);
View *compare_view_new(Scene *scene);
View *welcome_view_new(Scene *scene);
