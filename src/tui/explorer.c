#include "tui/explorer.h"

#include "tui/bottom_line.h"
#include "tui/dispatch.h"
#include "tui/help_view.h"
#include "tui/palette.h"
#include "tui/takeaway.h"
#include "tui/terminal.h"

// While the run goes on. A key is answered at once.
#define FRAME_INTERVAL (50 * MILLISECOND)

typedef struct {
    int cursor_x, cursor_y;
    bool has_ended;
} Frame;

static void lock_scene(Explorer *explorer) {
    Scene *scene = &explorer->scene;
    const Record *record = feed_lock(explorer->options->feed);
    scene->now = record->ended ? record->elapsed : clock_now() - record->began;
    task_list_refresh(&scene->tasks);
}

static Frame compose(Explorer *explorer) {
    lock_scene(explorer);
    Rect area = terminal_begin_frame();
    Rect bottom = rect_take_bottom(&area, 1);
    View *view = explorer_view(explorer);
    if (explorer->mode == MODE_HELP)
        help_view_draw(area, &explorer->help_top);
    else
        view->type->draw(view, area);
    Frame frame = {bottom_line_draw(explorer, bottom), bottom.y, explorer->scene.record->ended};
    feed_unlock(explorer->options->feed);
    return frame;
}

// A screen lays itself out as it draws, so each key finds the one before it drawn, if only in
// memory. Returns whether there was a key.
static bool take_input(Explorer *explorer) {
    Input input;
    if (!input_read(&input))
        return false;
    lock_scene(explorer);
    dispatch_input(explorer, input);
    feed_unlock(explorer->options->feed);
    takeaway_run(explorer);
    return true;
}

static void loop(Explorer *explorer) {
    const ExplorerOptions *options = explorer->options;
    for (;;) {
        explorer->is_quitting |= bell_clear(options->quit);
        Frame frame = compose(explorer);
        if (explorer->is_quitting && frame.has_ended)
            return;
        if (take_input(explorer))
            continue;
        terminal_end_frame(frame.cursor_x, frame.cursor_y);
        if (terminal_wait(&options->quit, 1, frame.has_ended ? NANOS_NEVER : FRAME_INTERVAL) ==
            TERMINAL_GONE) {
            options->control->interrupt(options->control);
            return;
        }
    }
}

static void open_scene(Explorer *explorer) {
    Feed *feed = explorer->options->feed;
    const Record *record = feed_lock(feed);
    while (!record->graph) {
        feed_unlock(feed);
        bell_wait(feed_bell(feed), BELL_FOREVER);
        feed_lock(feed);
    }
    scene_init(&explorer->scene, record);
    explorer->scene.reveals = explorer->options->reveals_secrets;
    explorer->views[SCREEN_GRAPH] = graph_view_new(&explorer->scene);
    explorer->views[SCREEN_EXCHANGE] = exchange_view_new(&explorer->scene);
    explorer->views[SCREEN_TIMELINE] = timeline_view_new(&explorer->scene);
    feed_unlock(feed);
}

void explorer_run(const ExplorerOptions *options) {
    Explorer explorer = {.options = options};
    if (options->theme)
        explorer.theme_name = options->theme->name;
    palette_use(options->theme);
    open_scene(&explorer);
    loop(&explorer);
    for (ScreenName screen = 0; screen < SCREEN_COUNT; screen++)
        explorer.views[screen]->type->free(explorer.views[screen]);
    scene_free(&explorer.scene);
    line_editor_free(&explorer.search);
    arena_free(&explorer.theme_arena);
}
