#include "tui/bottom_line.h"

#include "tui/help_view.h"

// Draws it only if it fits whole.
static void draw_hint(Pen *pen, Slice keys, const char *hint) {
    if (cell_width(keys, pen_room(pen)) + (int)strlen(hint) + 3 > pen_room(pen))
        return;
    pen_skip(pen, 2);
    pen_text(pen, ROLE_ACCENT, keys);
    pen_format(pen, ROLE_MUTED, " %s", hint);
}

void bottom_line_draw_hint(Pen *pen, Action action) {
    Buffer keys = {0};
    help_view_write_keys(&keys, action, false);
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
    for (ScreenName screen = 0; screen < SCREEN_COMPARE; screen++) {
        const ActionEntry *entry = action_entry(ACTION_GRAPH + screen);
        bool is_open = screen == explorer->screen;
        pen_format(pen, ROLE_ACCENT, "%c", entry->keys[0]);
        pen_format(pen, is_open ? ROLE_HEADING : ROLE_MUTED, " %s", entry->hint);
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
    bottom_line_draw_hint(&help, ACTION_HELP);
    draw_warnings(&explorer->scene, pen);
    if (explorer->options->control->take_save)
        pen_text_right(pen, ROLE_RUNNING, SLICE("  watching"));
    draw_tabs(explorer, pen);
    for (const Action *hint = explorer_view(explorer)->type->hints; *hint != ACTION_NONE; hint++)
        if (*hint != ACTION_RERUN_TASK || explorer->options->control->send)
            bottom_line_draw_hint(pen, *hint);
}

int bottom_line_draw(Explorer *explorer, Rect line) {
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
    } else if (explorer->mode == MODE_ADD) {
        pen_words(&pen, ROLE_HEADING, "Write it into the plan?");
        draw_hint(&pen, SLICE("enter"), "yes");
        draw_hint(&pen, SLICE("esc"), "no");
    } else if (explorer->mode == MODE_HELP) {
        pen.x -= pen.x > 0;
        bottom_line_draw_hint(&pen, ACTION_BACK);
    } else if (explorer->prefix) {
        draw_second_keys(&pen, explorer->prefix);
    } else if (scene->notice.len) {
        pen_text(&pen, scene->notice_role, buffer_slice(&scene->notice));
    } else {
        draw_keys(explorer, &pen);
    }
    return -1;
}
