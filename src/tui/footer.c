#include "tui/debugger.h"
#include "tui/filter/filter_bar.h"

void load_panel_close(LoadPanel *panel) {
    buffer_free(&panel->text);
    buffer_free(&panel->file);
    *panel = (LoadPanel){0};
}

// A problem names its file as the user did, and the inputs say where that was found.
static Slice locate(Inputs inputs, Slice file) {
    for (size_t i = 0; file.len && i < inputs.count; i++)
        if (slice_equal(inputs.items[i], file))
            return file;
    for (size_t i = 0; file.len && i < inputs.count; i++)
        if (slice_ends_with(inputs.items[i], file))
            return inputs.items[i];
    return SLICE("");
}

void load_panel_show(LoadPanel *panel, const Problems *problems) {
    load_panel_close(panel);
    problems_write(&panel->text, problems);
    panel->has_errors = problems->error_count > 0;
    for (size_t i = problems->list.count; i-- > 0;) {
        const Problem *problem = &problems->list.items[i];
        if (problem->is_warning)
            continue;
        buffer_clear(&panel->file);
        buffer_append(&panel->file, locate(problems->inputs, problem->file));
        panel->line = problem->line;
    }
}

// Returns how many rows the text takes, up to one more than the area has.
static int draw_lines(Slice text, Rect area, bool for_real) {
    int row = 0;
    for (Slice rest = slice_trim(text); rest.data && row <= area.height;) {
        Slice line = slice_split(&rest, '\n');
        for (int indent = 1; line.len && row <= area.height; indent = 3) {
            Slice part = cell_wrap_words(&line, area.width - indent - 1);
            Pen pen = pen_at(for_real ? area : (Rect){0}, row++);
            pen_skip(&pen, indent);
            pen_text(&pen, ROLE_TEXT, part);
        }
    }
    return row;
}

void load_panel_draw(const LoadPanel *panel, bool has_tasks, Rect *area) {
    if (!load_panel_is_open(panel))
        return;
    Rect most = {.width = area->width, .height = area->height / 2};
    int rows = draw_lines(buffer_slice(&panel->text), most, false);
    Rect own = rect_take_bottom(area, 1 + (rows < most.height ? rows : most.height));
    Pen title = pen_at(rect_take_top(&own, 1), 0);
    pen_fill(&title, ROLE_BAR);
    pen_text_right(&title, ROLE_MUTED,
                   panel->file.len ? SLICE("e edit  esc close ") : SLICE("esc close "));
    pen_words(&title, panel->has_errors ? ROLE_FAILED : ROLE_ERRORED,
              !panel->has_errors ? " The plan loaded, with warnings."
              : has_tasks        ? " The plan did not load. Above is the last good run."
                                 : " The plan did not load.");
    draw_lines(buffer_slice(&panel->text), own, true);
}

// Draws it only if it fits whole.
static void draw_hint(Pen *pen, Slice keys, const char *hint) {
    if (cell_width(keys, pen_room(pen)) + (int)strlen(hint) + 3 > pen_room(pen))
        return;
    pen_skip(pen, 2);
    pen_text(pen, ROLE_ACCENT, keys);
    pen_format(pen, ROLE_MUTED, " %s", hint);
}

// An action's key and hint, if they fit whole.
static void draw_action_hint(Pen *pen, Action action) {
    Buffer keys = {0};
    action_write_keys(&keys, action, false);
    draw_hint(pen, buffer_slice(&keys), action_entry(action)->hint);
    buffer_free(&keys);
}

static void draw_second_keys(Pen *pen, Key prefix) {
    pen_words(pen, ROLE_HEADING, "copy");
    for (Action action = 0; action < ACTION_NONE; action++) {
        const ActionEntry *entry = action_entry(action);
        char key = (char)entry->keys[0];
        if (entry->prefix == prefix)
            draw_hint(pen, (Slice){&key, 1}, entry->hint);
    }
}

static void draw_tabs(Explorer *explorer, Pen *pen) {
    // In a narrow window the whole names would leave no room for the keys.
    static const char *const short_names[TAB_COUNT] = {"graph", "exch", "time", "reqs"};
    enum { ROOM_FOR_NAMES = 80 };
    bool is_narrow = pen_room(pen) < ROOM_FOR_NAMES;
    for (ScreenName screen = 0; screen < SCREEN_COMPARE; screen++) {
        const ActionEntry *entry = action_entry(ACTION_GRAPH + screen);
        bool is_open = screen == explorer->screen;
        pen_format(pen, ROLE_ACCENT, "%c", entry->keys[0]);
        pen_format(pen, is_open ? ROLE_HEADING : ROLE_MUTED, " %s",
                   is_narrow ? short_names[screen] : entry->hint);
        pen_skip(pen, screen + 1 < SCREEN_COMPARE ? 2 : 1);
        explorer->tab_ends[screen] = pen->x;
    }
}

// What is true of the whole screen, and must not go unseen.
static void draw_warnings(const Scene *scene, Pen *pen) {
    if (scene->reveals)
        pen_text_right(pen, ROLE_ERRORED, SLICE("  secrets shown"));
    if (scene->record->budget.dropped)
        pen_text_right(pen, ROLE_ERRORED, SLICE("  old bodies dropped"));
}

static void draw_keys(Explorer *explorer, Pen *pen) {
    Pen help = pen_last_column(pen, (int)sizeof "  ? help" - 1);
    draw_action_hint(&help, ACTION_HELP);
    draw_warnings(&explorer->scene, pen);
    if (explorer->options->control->watches)
        pen_text_right(pen, ROLE_RUNNING, SLICE("  watching"));
    bool has_tasks = explorer->scene.record->graph->task_count > 0;
    if (has_tasks)
        draw_tabs(explorer, pen);
    bool picks =
        has_tasks && explorer->options->control->browses && explorer->screen == SCREEN_GRAPH;
    if (picks) {
        draw_hint(pen, SLICE("r"), "run");
        draw_hint(pen, SLICE("R"), "all");
        draw_action_hint(pen, ACTION_MARK);
    }
    for (const Action *hint = explorer_view(explorer)->type->hints; *hint != ACTION_NONE; hint++)
        if (!debugger_rules_out(explorer, *hint) && !(picks && *hint == ACTION_RERUN_TASK))
            draw_action_hint(pen, *hint);
}

int footer_draw_bottom_line(Explorer *explorer, Rect line) {
    const Scene *scene = &explorer->scene;
    explorer->bottom_row = line.y;
    Pen pen = pen_at(line, 0);
    pen_fill(&pen, ROLE_BAR);
    pen_skip(&pen, 1);
    pen_last_column(&pen, 1);
    if (explorer->mode == MODE_SEARCH) {
        pen_text_right(&pen, scene->notice_role, buffer_slice(&scene->notice));
        pen_words(&pen, ROLE_ACCENT, "/");
        return line_editor_draw(&explorer->search, &pen);
    }
    if (explorer->mode == MODE_PROMPT && !explorer->is_quitting) {
        draw_warnings(scene, &pen);
        pen_words(&pen, ROLE_ACCENT, ":");
        return line_editor_draw(&explorer->prompt.editor, &pen);
    }
    if (explorer->is_quitting) {
        pen_words(&pen, ROLE_ERRORED, "Stopping the run…");
    } else if (explorer->mode == MODE_CONFIRM_QUIT) {
        pen_words(&pen, ROLE_ERRORED,
                  scene->record->ended ? "The run has ended. Quit?"
                                       : "Tasks are still running. Cancel them and quit?");
        draw_hint(&pen, SLICE("y"), "yes");
        draw_hint(&pen, SLICE("n"), "no");
    } else if (explorer->mode == MODE_ADD && explorer->prompt.adding.captures) {
        pen_text_right(&pen, ROLE_MUTED, SLICE("  enter add  esc cancel"));
        pen_words(&pen, ROLE_HEADING, "Capture it as ");
        return line_editor_draw(&explorer->prompt.adding.name, &pen);
    } else if (explorer->mode == MODE_ADD) {
        pen_words(&pen, ROLE_HEADING,
                  explorer->prompt.run_scene ? "Add it to the request?"
                                             : "Write it into the plan?");
        draw_hint(&pen, SLICE("enter"), "yes");
        draw_hint(&pen, SLICE("esc"), "no");
    } else if (explorer->mode == MODE_ENV) {
        pen_words(&pen, ROLE_HEADING, "Which env?");
        draw_hint(&pen, SLICE("enter"), "switch");
        draw_hint(&pen, SLICE("esc"), "stay");
    } else if (explorer->mode == MODE_FILTER) {
        filter_bar_draw_terms(&scene->tasks.query, &pen);
    } else if (explorer->mode == MODE_HELP) {
        pen.x -= pen.x > 0;
        draw_action_hint(&pen, ACTION_BACK);
    } else if (explorer->prefix) {
        draw_second_keys(&pen, explorer->prefix);
    } else if (scene->notice.len) {
        pen_text(&pen, scene->notice_role, buffer_slice(&scene->notice));
    } else {
        draw_keys(explorer, &pen);
    }
    return -1;
}

void footer_draw_halt(Scene *scene, Rect *area) {
    const Record *record = scene->record;
    if (!record->is_paused && !record->stopped && !record->held_back)
        return;
    Pen pen = pen_at(rect_take_bottom(area, 1), 0);
    pen_fill(&pen, ROLE_RELATED);
    pen_skip(&pen, 1);
    if (record->stopped) {
        printer_count(scene_printer(scene), record->stopped, "task is", "tasks are");
        pen_format(&pen, ROLE_ERRORED, "%.*s stopped at a breakpoint",
                   SLICE_ARG(scene_printed(scene)));
        draw_action_hint(&pen, ACTION_STEP);
        draw_action_hint(&pen, ACTION_CONTINUE);
        draw_action_hint(&pen, ACTION_CANCEL);
    } else if (record->is_paused) {
        pen_words(&pen, ROLE_ERRORED, "Paused: no request is sent");
        draw_action_hint(&pen, ACTION_PAUSE);
    } else {
        printer_count(scene_printer(scene), record->held_back, "clean-up task is",
                      "clean-up tasks are");
        pen_format(&pen, ROLE_ERRORED, "%.*s held back", SLICE_ARG(scene_printed(scene)));
        pen_words(&pen, ROLE_TEXT, " for reruns, until c, R or quit");
    }
}
