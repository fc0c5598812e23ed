// What stands in for the graph while there is no task.
#include "tui/view.h"

static void draw_key(Rect area, int row, const char *key, const char *words) {
    Pen pen = pen_at(area, row);
    pen_format(&pen, ROLE_ACCENT, "%s  ", key);
    pen_words(&pen, ROLE_TEXT, words);
}

static void draw(View *view, Rect area) {
    (void)view;
    Pen title = pen_at(rect_take_top(&area, 1), 0);
    pen_fill(&title, ROLE_BAR);
    pen_words(&title, ROLE_ACCENT, " vero");
    pen_words(&title, ROLE_HEADING, "  No tasks yet");
    rect_take_left(&area, 2);
    draw_key(area, 1, "o", "opens a request. Type a URL, and Enter sends it.");
    draw_key(area, 2, "w", "then writes it into a plan as your first task.");
    Pen pen = pen_at(area, 4);
    pen_words(&pen, ROLE_MUTED, "A plan shows up here as soon as it is saved.");
}

static bool act(View *view, Action action) {
    (void)view;
    (void)action;
    return false;
}

static Action mouse(View *view, Input input) {
    (void)view;
    (void)input;
    return ACTION_NONE;
}

static void free_view(View *view) {
    free(view);
}

View *welcome_view_new(Scene *scene) {
    static const Action hints[] = {ACTION_QUIT, ACTION_NONE};
    static const ViewType type = {
        .draw = draw, .act = act, .mouse = mouse, .free = free_view, .hints = hints};
    View *view = MEMORY_NEW(View);
    *view = (View){&type, scene};
    return view;
}
