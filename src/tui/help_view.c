#include "tui/help_view.h"

enum { KEYS_WIDTH = 9, COLUMN_WIDTH = 39 };

void help_view_write_keys(Buffer *out, Action action, bool all) {
    const ActionEntry *entry = action_entry(action);
    if (entry->prefix)
        input_write_name(out, entry->prefix);
    for (int i = 0; i < (all ? ACTION_MAX_KEYS : 1) && entry->keys[i]; i++) {
        buffer_append_text(out, i || entry->prefix ? " " : "");
        input_write_name(out, entry->keys[i]);
    }
}

// A group's heading and actions, and the empty row above them.
static int group_height(Action first) {
    Action next = first + 1;
    while (next < ACTION_NONE && !action_entry(next)->group)
        next++;
    return (int)(next - first) + 2;
}

static void draw_action(Rect column, int row, Action action) {
    Buffer keys = {0};
    help_view_write_keys(&keys, action, true);
    Pen pen = pen_at(column, row);
    pen_skip(&pen, 2);
    Pen keys_pen = pen_column(&pen, KEYS_WIDTH);
    pen_text(&keys_pen, ROLE_ACCENT, buffer_slice(&keys));
    pen_words(&pen, ROLE_TEXT, action_entry(action)->help);
    buffer_free(&keys);
}

// Lays the groups out in columns of at most `height` rows, and returns how many columns that takes.
static int lay_out(Rect area, int height, int top) {
    int columns = 1, row = 0;
    Rect column = rect_take_left(&area, COLUMN_WIDTH);
    for (Action action = 0; action < ACTION_NONE; action++) {
        const char *group = action_entry(action)->group;
        if (group && row > 0 && row + group_height(action) > height) {
            column = rect_take_left(&area, COLUMN_WIDTH);
            columns++;
            row = 0;
        }
        if (group) {
            row += row > 0;
            Pen pen = pen_at(column, row++ - top);
            pen_skip(&pen, 1);
            pen_words(&pen, ROLE_HEADING, group);
        }
        draw_action(column, row++ - top, action);
    }
    return columns;
}

void help_view_draw(Rect area, int *top) {
    Pen title = pen_at(rect_take_top(&area, 1), 0);
    pen_fill(&title, ROLE_BAR);
    pen_words(&title, ROLE_HEADING, " Keys");
    int fitting = area.width >= 2 * COLUMN_WIDTH ? area.width / COLUMN_WIDTH : 1, height = 1;
    while (lay_out((Rect){0}, height, 0) > fitting)
        height++;
    int hidden = height > area.height ? height - area.height : 0;
    *top = *top < 0 ? 0 : *top > hidden ? hidden : *top;
    if (*top < hidden)
        pen_text_right(&title, ROLE_ACCENT, SLICE(" j more "));
    pen_words(&title, ROLE_MUTED, "   The mouse scrolls and selects; a second click opens.");
    lay_out(area, height, *top);
}
