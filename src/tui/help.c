#include "tui/help.h"

#include "tui/timeline/track.h"

enum { KEYS_WIDTH = 9, COLUMN_WIDTH = 39 };

typedef struct {
    const char *unicode, *ascii;
    Role role;
    const char *meaning;
} Glyph;

static const Glyph graph_glyphs[] = {
    {"○", "o", ROLE_PASSED, "A task that needs no other"},
    {"├─●", "+-*", ROLE_PASSED, "Needs the task up the line"},
    {"╰─●", "`-*", ROLE_PASSED, "The last task that needs it"},
    {"┴ ┼ ┤ ╯", "' +", ROLE_BORDER, "Needs this line's task too"},
    {"─│─", "-|-", ROLE_BORDER, "Lines that only cross"},
    {"┿ ┷", "v", ROLE_PASSED, "Next, and last, in a chain"},
    {"◌", ":", ROLE_PASSED, "Has needs that are not drawn"},
    {"◉", "@", ROLE_PASSED, "Only this task has its lines"},
    {"╭─●", ",-*", ROLE_PASSED, "One that this task needs"},
    {"▸ ▾", "+ -", ROLE_ACCENT, "A group, folded or open"},
    {"─id─▶", "-id->", ROLE_BORDER, "The results an edge carries"},
    {"┏━┓", "#=#", ROLE_BORDER, "The task that z centred on"},
    {"↑9 ↓9", "^9 v9", ROLE_MUTED, "More boxes above or below"},
    {"╰+a╯", "`+a'", ROLE_BORDER, "The box needs task a too"},
    {"◆", "*", ROLE_CRITICAL, "On the critical path"},
};

static const Glyph other_glyphs[] = {
    {"█░", "#.", ROLE_BORDER, "Tasks ended, and to come"},
    {"▫", "_", ROLE_MUTED, "A task that has not run"},
    {"▫*", "_*", ROLE_ACCENT, "Marked for the next r"},
    {"×3", "x3", ROLE_MUTED, "So many exchanges or rows"},
    {"→", ">", ROLE_ACCENT, "A result, or a redirect"},
    {"↵", ">", ROLE_ACCENT, "Enter goes there"},
    {"▴ ▾", "^ v", ROLE_ACCENT, "The order of a column"},
    {"…", "~", ROLE_MUTED, "Text that is cut short"},
};

typedef enum { TOPIC_KEYS, TOPIC_STATES, TOPIC_GRAPH, TOPIC_SPANS, TOPIC_OTHER } Topic;

// A heading, and the entries of its topic from `first` up to `end`.
typedef struct {
    const char *heading;
    Topic topic;
    int first, end;
    const bool *is_left_out; // for each entry, or NULL
} Group;

typedef VECTOR(Group) Groups;

static Groups list_groups(const bool *is_left_out) {
    Groups groups = {0};
    for (int action = 0; action < ACTION_NONE; action++) {
        const char *heading = action_entry((Action)action)->group;
        if (heading || groups.count == 0)
            VECTOR_PUSH(&groups, (Group){heading, TOPIC_KEYS, action, action, is_left_out});
        groups.items[groups.count - 1].end++;
    }
    VECTOR_PUSH(&groups, (Group){"States", TOPIC_STATES, 0, STATE_COUNT, NULL});
    VECTOR_PUSH(&groups, (Group){"Graph", TOPIC_GRAPH, 0, COUNT_OF(graph_glyphs), NULL});
    VECTOR_PUSH(&groups, (Group){"Bars", TOPIC_SPANS, 0, SPAN_COUNT, NULL});
    VECTOR_PUSH(&groups, (Group){"Other glyphs", TOPIC_OTHER, 0, COUNT_OF(other_glyphs), NULL});
    return groups;
}

static void draw_entry(Pen pen, Topic topic, int entry) {
    static const char *const states[STATE_COUNT] = {
        [STATE_WAITING] = "Waiting",
        [STATE_RUNNING] = "Running",
        [STATE_PASSED] = "Passed",
        [STATE_FAILED] = "Failed: a check was false",
        [STATE_ERRORED] = "Errored: no verdict reached",
        [STATE_SKIPPED] = "Skipped",
        [STATE_CANCELLED] = "Cancelled",
    };
    pen_skip(&pen, 2);
    Pen sign = pen_column(&pen, KEYS_WIDTH);
    Buffer keys = {0};
    switch (topic) {
    case TOPIC_KEYS:
        action_write_keys(&keys, (Action)entry, true);
        pen_text(&sign, ROLE_ACCENT, buffer_slice(&keys));
        pen_words(&pen, ROLE_TEXT, action_entry((Action)entry)->help);
        break;
    case TOPIC_STATES:
        pen_state(&sign, (State)entry);
        pen_words(&pen, ROLE_TEXT, states[entry]);
        break;
    case TOPIC_GRAPH:
    case TOPIC_OTHER: {
        const Glyph *glyph = &(topic == TOPIC_GRAPH ? graph_glyphs : other_glyphs)[entry];
        pen_words(&sign, glyph->role, cell_symbol(glyph->unicode, glyph->ascii));
        pen_words(&pen, ROLE_TEXT, glyph->meaning);
        break;
    }
    case TOPIC_SPANS:
        track_draw_span(&sign, (SpanKind)entry, 3);
        pen_words(&pen, ROLE_TEXT, track_span_help((SpanKind)entry));
        break;
    }
    buffer_free(&keys);
}

// Lays the groups out in columns of at most `height` rows, and returns how many columns that takes.
static int lay_out(const Groups *groups, Rect area, int height, int top) {
    int columns = 1, row = 0;
    Rect column = rect_take_left(&area, COLUMN_WIDTH);
    for (const Group *group = groups->items; group < groups->items + groups->count; group++) {
        if (row > 0 && row + 2 + group->end - group->first > height) {
            column = rect_take_left(&area, COLUMN_WIDTH);
            columns++;
            row = 0;
        }
        row += row > 0;
        Pen heading = pen_at(column, row++ - top);
        pen_skip(&heading, 1);
        pen_words(&heading, ROLE_HEADING, group->heading);
        for (int entry = group->first; entry < group->end; entry++) {
            if (group->is_left_out && group->is_left_out[entry])
                continue;
            if (row >= top && row - top < column.height)
                draw_entry(pen_at(column, row - top), group->topic, entry);
            row++;
        }
    }
    return columns;
}

void help_draw(Rect area, const bool is_left_out[ACTION_NONE], int *top) {
    Pen title = pen_at(rect_take_top(&area, 1), 0);
    pen_fill(&title, ROLE_BAR);
    pen_words(&title, ROLE_HEADING, " Keys and glyphs");
    Groups groups = list_groups(is_left_out);
    int fitting = area.width >= 2 * COLUMN_WIDTH ? area.width / COLUMN_WIDTH : 1, height = 1;
    for (size_t i = 0; i < groups.count; i++)
        if (groups.items[i].end - groups.items[i].first >= height)
            height = groups.items[i].end - groups.items[i].first + 1;
    while (lay_out(&groups, (Rect){0}, height, 0) > fitting)
        height++;
    int hidden = larger(height - area.height, 0);
    *top = larger(smaller(*top, hidden), 0);
    if (*top < hidden)
        pen_text_right(&title, ROLE_ACCENT, SLICE(" j more "));
    pen_words(&title, ROLE_MUTED, "   The mouse selects; a second click opens.");
    lay_out(&groups, area, height, *top);
    VECTOR_FREE(&groups);
}
