// From a key or a click to what it does.

#include "tui/debugger.h"
#include "tui/export.h"
#include "tui/filter/filter_bar.h"
#include "tui/scratch/scratch.h"

static void go_back(Explorer *explorer) {
    Scene *scene = &explorer->scene;
    if (explorer_shows_list(explorer) && scene->tasks.query.text.len)
        task_list_set_query(&scene->tasks, SLICE(""));
    else if (explorer->screen == SCREEN_COMPARE)
        explorer->screen = SCREEN_EXCHANGE;
    else if (explorer->screen != SCREEN_GRAPH)
        explorer->screen =
            explorer->screen == SCREEN_EXCHANGE ? explorer->screen_behind : SCREEN_GRAPH;
    else if (scene->search.len == 0)
        task_list_filter(&scene->tasks, STATES_ALL);
    scene->search = (Slice){0};
}

static void find_match(Explorer *explorer, SearchDirection direction) {
    Scene *scene = &explorer->scene;
    View *view = explorer_view(explorer);
    BodyPane *result = prompt_active_tree(explorer);
    if (!result && explorer_shows_list(explorer)) {
        view->type->act(view, direction == SEARCH_BACK ? ACTION_UP : ACTION_DOWN);
        return;
    }
    // What a list was filtered by is what its reader looks for here.
    if (explorer->search.text.len == 0 && direction != SEARCH_HERE)
        line_editor_set(&explorer->search, query_mark(&scene->tasks.query));
    scene->search = buffer_slice(&explorer->search.text);
    bool is_found =
        scene->search.len == 0 || (result ? body_pane_search(result, direction, false) ||
                                                body_pane_search(result, direction, true)
                                          : view->type->search(view, direction));
    if (!is_found)
        scene_notify(scene, ROLE_ERRORED, "No match");
}

static void find_failure(Scene *scene, SearchDirection direction) {
    if (task_list_find_failure(&scene->tasks, direction))
        scene_choose_exchange(scene, SIZE_MAX);
    else
        scene_notify(scene, ROLE_PASSED,
                     scene->record->ended ? "No task failed" : "No task has failed so far");
}

static void step_exchange(Explorer *explorer, bool forward) {
    Scene *scene = &explorer->scene;
    Focus focus = scene_focus(scene);
    if (explorer->screen != SCREEN_COMPARE)
        explorer_show(explorer, SCREEN_EXCHANGE);
    if (forward ? focus.index + 1 < focus.count : focus.index > 0)
        scene_choose_exchange(scene, forward ? focus.index + 1 : focus.index - 1);
    else if (focus.count)
        scene_notify(scene, ROLE_MUTED, "This is the task's %s exchange",
                     forward ? "last" : "first");
}

static uint32_t count_tasks(const Record *record, StateSet states) {
    uint32_t count = 0;
    for (State state = 0; state < STATE_COUNT; state++)
        count += states & STATE_BIT(state) ? record->totals.tasks[state] : 0;
    return count;
}

// Goes round the filters that would show something.
static void next_filter(Scene *scene) {
    static const StateSet filters[] = {
        STATES_AT_FAULT,
        STATE_BIT(STATE_RUNNING),
        STATE_BIT(STATE_WAITING),
        STATE_BIT(STATE_PASSED),
        STATE_BIT(STATE_SKIPPED),
        STATE_BIT(STATE_CANCELLED),
        STATES_ALL,
    };
    size_t at = 0;
    while (filters[at] != scene->tasks.filter)
        at++;
    do
        at = (at + 1) % COUNT_OF(filters);
    while (count_tasks(scene->record, filters[at]) == 0);
    task_list_filter(&scene->tasks, filters[at]);
}

static void next_theme(Explorer *explorer) {
    if (!explorer->options->theme) {
        scene_notify(&explorer->scene, ROLE_TEXT, "Colour is off");
        return;
    }
    const ThemeFolders *folders = &explorer->options->theme_folders;
    Arena arena = {0};
    explorer->theme_name = theme_next_name(folders, explorer->theme_name, &arena);
    Theme theme;
    Error error;
    if (theme_load(folders, explorer->theme_name, &arena, &theme, &error)) {
        theme_use(&theme);
        scene_notify(&explorer->scene, ROLE_TEXT, "Theme: %.*s", SLICE_ARG(theme.name));
    } else {
        scene_notify(&explorer->scene, ROLE_ERRORED, "%.*s:%u: %.*s", SLICE_ARG(error.file),
                     error.line, SLICE_ARG(error.message));
    }
    arena_free(&explorer->theme_arena);
    explorer->theme_arena = arena;
}

static void toggle_comparison(Explorer *explorer) {
    Scene *scene = &explorer->scene;
    if (explorer->screen == SCREEN_COMPARE)
        explorer_show(explorer, SCREEN_EXCHANGE);
    else if (scene->record->runs[scene->tasks.selected.task].details->previous)
        explorer_show(explorer, SCREEN_COMPARE);
    else
        scene_notify(scene, ROLE_MUTED, "This task has no earlier run to compare with%s",
                     explorer->options->control->send ? "; r runs it again" : "");
}

// Any other key is about the selected task, which must then stay selected.
static bool lets_list_follow(Action action) {
    return action == ACTION_GRAPH || action == ACTION_TIMELINE || action == ACTION_REQUESTS ||
           action == ACTION_RERUN_ALL || action == ACTION_RERUN_FAILED || action == ACTION_PAUSE ||
           action >= ACTION_REVEAL;
}

static void act(Explorer *explorer, Action action) {
    Scene *scene = &explorer->scene;
    View *view = explorer_view(explorer);
    scene->tasks.follows &= lets_list_follow(action);
    if (action >= ACTION_RERUN_TASK && action < ACTION_BREAKPOINT)
        scene_settle(scene);
    if (action == ACTION_BACK && load_panel_is_open(&explorer->load_panel)) {
        load_panel_close(&explorer->load_panel);
        return;
    }
    if (action == ACTION_BACK && prompt_close(explorer))
        return;
    if (prompt_act(explorer, action))
        return;
    // The list of requests selects its task first, for the debugger to act on.
    if (explorer->screen == SCREEN_REQUESTS && view->type->act(view, action))
        return;
    if (action == ACTION_NONE || debugger_prepare(explorer, action) ||
        view->type->act(view, action))
        return;
    switch (action) {
    case ACTION_OPEN:
        explorer_show(explorer, SCREEN_EXCHANGE);
        break;
    case ACTION_BACK:
        go_back(explorer);
        break;
    case ACTION_GRAPH:
    case ACTION_EXCHANGE:
    case ACTION_TIMELINE:
    case ACTION_REQUESTS:
        explorer_show(explorer, (ScreenName)(action - ACTION_GRAPH));
        break;
    case ACTION_NEXT_FAILURE:
    case ACTION_PREVIOUS_FAILURE:
        find_failure(scene, action == ACTION_NEXT_FAILURE ? SEARCH_ON : SEARCH_BACK);
        break;
    case ACTION_NEXT_EXCHANGE:
    case ACTION_PREVIOUS_EXCHANGE:
        step_exchange(explorer, action == ACTION_NEXT_EXCHANGE);
        break;
    case ACTION_SEARCH:
        explorer->mode = MODE_SEARCH;
        line_editor_set(&explorer->search, SLICE(""));
        scene->search = (Slice){0};
        if (explorer_shows_list(explorer) && !prompt_active_tree(explorer))
            filter_bar_open(explorer);
        break;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        find_match(explorer, action == ACTION_NEXT_MATCH ? SEARCH_ON : SEARCH_BACK);
        break;
    case ACTION_FILTER:
        next_filter(scene);
        break;
    case ACTION_COPY_VALUE:
    case ACTION_COPY_PATH:
    case ACTION_COPY_BODY:
    case ACTION_COPY_CURL:
    case ACTION_EDIT:
    case ACTION_PAGER:
        export_prepare(explorer, action);
        break;
    case ACTION_EVALUATE:
        prompt_open(explorer);
        break;
    case ACTION_ASSERT:
    case ACTION_CAPTURE:
        prompt_start_assertion(explorer, action == ACTION_CAPTURE);
        break;
    case ACTION_SCRATCH:
    case ACTION_BLANK_SCRATCH:
        scratch_open(explorer, action);
        break;
    case ACTION_WRITE:
        scene_notify(scene, ROLE_MUTED, "w writes a scratch request; o opens one");
        break;
    case ACTION_COMPARE:
        toggle_comparison(explorer);
        break;
    case ACTION_REVEAL:
        scene->reveals = !scene->reveals;
        break;
    case ACTION_THEME:
        next_theme(explorer);
        break;
    case ACTION_HELP:
        explorer->mode = MODE_HELP;
        break;
    case ACTION_QUIT:
        explorer->is_quitting = scene->record->ended;
        explorer->mode = MODE_CONFIRM_QUIT;
        break;
    default:
        break;
    }
}

static Action action_of_mouse(Explorer *explorer, Input input) {
    View *view = explorer_view(explorer);
    if (prompt_mouse(explorer, input))
        return ACTION_NONE;
    if (input.y != explorer->bottom_row)
        return view->type->mouse(view, input);
    for (int screen = 0; input.key == INPUT_CLICK && screen < TAB_COUNT; screen++)
        if (input.x < explorer->tab_ends[screen])
            return (Action)(ACTION_GRAPH + screen);
    return ACTION_NONE;
}

static void browse(Explorer *explorer, Input input) {
    Key prefix = explorer->prefix;
    explorer->prefix = !prefix && action_is_prefix(input.key) ? input.key : 0;
    act(explorer,
        input_is_mouse(input) ? action_of_mouse(explorer, input) : action_for(prefix, input.key));
}

static void type_search(Explorer *explorer, Key key) {
    if (key == INPUT_ESCAPE)
        line_editor_set(&explorer->search, SLICE(""));
    if (key == INPUT_ESCAPE || key == INPUT_ENTER)
        explorer->mode = MODE_BROWSE;
    else
        line_editor_key(&explorer->search, key);
    find_match(explorer, SEARCH_HERE);
}

static void read_help(Explorer *explorer, Key key) {
    enum { PAGE = 10 };
    Action action = action_for(0, key);
    if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN || key == INPUT_WHEEL_DOWN)
        explorer->help_top += action == ACTION_PAGE_DOWN ? PAGE : 1;
    else if (action == ACTION_UP || action == ACTION_PAGE_UP || key == INPUT_WHEEL_UP)
        explorer->help_top -= action == ACTION_PAGE_UP ? PAGE : 1;
    else
        explorer->mode = MODE_BROWSE;
}

static void answer_quit(Explorer *explorer, Key key) {
    explorer->mode = MODE_BROWSE;
    explorer->is_quitting = key == 'y' || key == 'Y' || key == 'q';
    if (explorer->is_quitting && !explorer->scene.record->ended)
        explorer->options->control->interrupt(explorer->options->control);
}

void dispatch_input(Explorer *explorer, Input input) {
    if (input.key == INPUT_OTHER || explorer->is_quitting)
        return;
    buffer_clear(&explorer->scene.notice);
    scene_drop_bookmark(&explorer->scene);
    if (input.is_pasted && explorer->mode != MODE_SEARCH && explorer->mode != MODE_FILTER &&
        explorer->mode != MODE_PROMPT) {
        scene_notify(&explorer->scene, ROLE_MUTED, "To paste text, press : or / first");
        return;
    }
    switch (explorer->mode) {
    case MODE_BROWSE:
        browse(explorer, input);
        break;
    case MODE_SEARCH:
        type_search(explorer, input.key);
        break;
    case MODE_FILTER:
        filter_bar_type(explorer, input.key);
        break;
    case MODE_PROMPT:
        prompt_type(explorer, input.key);
        break;
    case MODE_ADD:
        prompt_confirm_assertion(explorer, input.key);
        break;
    case MODE_ENV:
        env_picker_key(explorer, input.key);
        break;
    case MODE_HELP:
        read_help(explorer, input.key);
        break;
    case MODE_CONFIRM_QUIT:
        answer_quit(explorer, input.key);
        break;
    }
}
