
#include "tui/debugger.h"
#include "tui/export.h"
#include "tui/filter/filter_bar.h"
#include "tui/help.h"
#include "tui/scratch/scratch.h"

// While the run goes on. A key is answered at once.
#define FRAME_INTERVAL (50 * MILLISECOND)
// While a scratch request is in flight, which rings no wakeup.
#define SCRATCH_INTERVAL (15 * MILLISECOND)

typedef struct {
    int cursor_x, cursor_y;
    bool has_ended;
    bool is_halted; // nothing moves but the clock
    bool has_work;  // the filter's or the screen's, for the next frame
} Frame;

static void open_views(Explorer *explorer) {
    explorer->graphs_shown = explorer->scene.record->graph_count;
    bool has_tasks = explorer->scene.record->graph->task_count > 0;
    // The other screens and the prompt are about the selected task.
    if (!has_tasks)
        explorer->screen = explorer->screen_behind = SCREEN_GRAPH;
    if (!has_tasks && (prompt_close(explorer) || explorer->mode == MODE_ADD))
        prompt_stop_adding(explorer);
    explorer->views[SCREEN_GRAPH] =
        has_tasks ? graph_view_new(&explorer->scene) : welcome_view_new(&explorer->scene);
    explorer->views[SCREEN_EXCHANGE] = exchange_view_new(&explorer->scene);
    explorer->views[SCREEN_TIMELINE] = timeline_view_new(&explorer->scene);
    explorer->views[SCREEN_REQUESTS] = requests_view_new(&explorer->scene);
    explorer->views[SCREEN_COMPARE] = compare_view_new(&explorer->scene);
}

static void close_views(Explorer *explorer) {
    for (ScreenName screen = 0; screen < SCREEN_COUNT; screen++)
        explorer->views[screen]->type->free(explorer->views[screen]);
}

static void lock_scene(Explorer *explorer) {
    Scene *scene = &explorer->scene;
    const Record *record = feed_lock(explorer->options->feed);
    scene->now = record->ended ? record->elapsed : clock_now() - record->began;
    if (explorer->graphs_shown != record->graph_count) {
        close_views(explorer);
        scene_follow_graph(scene);
        open_views(explorer);
    }
    debugger_follow_stops(explorer);
}

static void unlock_scene(Explorer *explorer) {
    task_list_remember(&explorer->scene.tasks);
    feed_unlock(explorer->options->feed);
}

static Frame compose(Explorer *explorer) {
    lock_scene(explorer);
    const Record *record = explorer->scene.record;
    bool has_work = scene_refresh(&explorer->scene, explorer->screen == SCREEN_REQUESTS);
    prompt_follow(explorer);
    scratch_follow(explorer);
    bool shows_scratch = scratch_is_open(explorer) && explorer->mode != MODE_HELP;
    Rect area = terminal_begin_frame();
    Rect bottom = rect_take_bottom(&area, 1);
    View *view = explorer_view(explorer);
    int filter_x = -1;
    if (explorer->mode == MODE_HELP) {
        bool is_ruled_out[ACTION_NONE];
        for (Action action = 0; action < ACTION_NONE; action++)
            is_ruled_out[action] = debugger_rules_out(explorer, action) != NULL;
        help_draw(area, is_ruled_out, &explorer->help_top);
    } else if (!shows_scratch) {
        env_picker_draw_line(explorer, &area);
        env_picker_draw(explorer, &area);
        filter_x = filter_bar_draw(explorer, &area);
        prompt_panel_draw(explorer, &area);
        footer_draw_halt(&explorer->scene, &area);
        load_panel_draw(&explorer->load_panel, record->graph->task_count > 0, &area);
        view->type->draw(view, area);
        has_work |= explorer->screen == SCREEN_EXCHANGE && exchange_view_is_busy(view);
    }
    Frame frame = {
        shows_scratch ? -1 : footer_draw_bottom_line(explorer, bottom), bottom.y, record->ended,
        record->is_paused || record->stopped == record->totals.tasks[STATE_RUNNING], has_work};
    if (filter_x >= 0) {
        frame.cursor_x = filter_x;
        frame.cursor_y--;
    }
    if (shows_scratch)
        frame.has_work |= scratch_draw(explorer, area, bottom, &frame.cursor_x, &frame.cursor_y);
    unlock_scene(explorer);
    return frame;
}

// A screen lays itself out as it draws, so each key finds the one before it drawn, if only in
// memory. Returns whether there was a key.
static bool take_input(Explorer *explorer) {
    Input input;
    if (!input_read(&input))
        return false;
    lock_scene(explorer);
    if (!scratch_take_input(explorer, input))
        dispatch_input(explorer, input);
    prompt_follow(explorer);
    unlock_scene(explorer);
    export_run(explorer);
    debugger_send(explorer);
    env_picker_settle(explorer);
    scratch_work(explorer);
    return true;
}

// A busy run is drawn by the clock, and a quiet one when its record changes.
static TerminalEvent wait_for_event(const Explorer *explorer, Frame frame) {
    const ExplorerOptions *options = explorer->options;
    Wakeup wakeups[WAKEUP_MAX_AT_ONCE] = {options->quit};
    size_t count = 1;
    if (explorer->prompt.evaluator)
        wakeups[count++] = eval_thread_wakeup(explorer->prompt.evaluator);
    if (debugger_awaits_saves(explorer))
        wakeups[count++] = options->control->saved;
    if (frame.has_ended || frame.is_halted)
        wakeups[count++] = feed_wakeup(options->feed);
    return terminal_wait(wakeups, count,
                         frame.has_work              ? MILLISECOND
                         : scratch_is_busy(explorer) ? SCRATCH_INTERVAL
                         : frame.has_ended           ? NANOS_NEVER
                         : frame.is_halted           ? SECOND
                                                     : FRAME_INTERVAL);
}

static void loop(Explorer *explorer) {
    const ExplorerOptions *options = explorer->options;
    for (;;) {
        explorer->is_quitting |= wakeup_clear(options->quit);
        debugger_take_save(explorer);
        prompt_settle(&explorer->prompt);
        Frame frame = compose(explorer);
        if (explorer->is_quitting && frame.has_ended)
            return;
        if (prompt_write_assertion(explorer) || scratch_work(explorer) || take_input(explorer))
            continue;
        terminal_end_frame(frame.cursor_x, frame.cursor_y);
        if (wait_for_event(explorer, frame) == TERMINAL_GONE) {
            options->control->interrupt(options->control);
            return;
        }
    }
}

static void open_scene(Explorer *explorer) {
    Feed *feed = explorer->options->feed;
    const Record *record = feed_lock(feed);
    while (!record->graph || (explorer->options->control->browses && !record->ended)) {
        feed_unlock(feed);
        wakeup_wait(feed_wakeup(feed), WAKEUP_FOREVER);
        feed_lock(feed);
    }
    scene_init(&explorer->scene, record);
    explorer->scene.reveals = explorer->options->reveals_secrets;
    open_views(explorer);
    unlock_scene(explorer);
}

void explorer_run(const ExplorerOptions *options) {
    Explorer explorer = {.options = options};
    if (options->theme)
        explorer.theme_name = options->theme->name;
    theme_use(options->theme);
    open_scene(&explorer);
    if (options->first_problems)
        load_panel_show(&explorer.load_panel, options->first_problems);
    loop(&explorer);
    scratch_free(&explorer);
    close_views(&explorer);
    load_panel_close(&explorer.load_panel);
    env_picker_free(&explorer.env_picker);
    scene_free(&explorer.scene);
    line_editor_free(&explorer.search);
    prompt_free(&explorer.prompt);
    arena_free(&explorer.theme_arena);
}
