#include "tui/exchange/exchange_list.h"

#include "tui/exchange/summary.h"

#include <limits.h>

enum {
    MIN_ROOM = 8,
    STEP_WIDTH = 9,
    STATUS_WIDTH = 26,
    TIME_WIDTH = 8,
    BAR_WIDTH = 20,
    WIDE = 110, // from here on a row has room for a reason phrase and a bar
};

void exchange_list_free(ExchangeList *list) {
    VECTOR_FREE(&list->statuses);
}

static const TaskRun *selected_run(const Scene *scene) {
    return &scene->record->runs[scene->tasks.selected.task];
}

void exchange_list_follow(ExchangeList *list, const Scene *scene, const Focus *focus, bool is_new) {
    if (is_new) {
        *list = (ExchangeList){.open = SIZE_MAX, .statuses = list->statuses};
        list->statuses.count = 0;
    }
    const TaskRun *run = selected_run(scene);
    while (list->statuses.count < run->details->transcripts.count) {
        const Transcript *transcript =
            run->details->transcripts.items[list->statuses.count].transcript;
        VECTOR_PUSH(&list->statuses,
                    (ListedStatus){transcript->outcome.came ? transcript->outcome.code : INT_MAX,
                                   summary_outcome_role(transcript)});
        if (transcript->timing.phases[PHASE_TOTAL] > list->slowest)
            list->slowest = transcript->timing.phases[PHASE_TOTAL];
    }
    if (list->open != focus->index)
        list->scroll.cursor = list->open = focus->index;
}

int exchange_list_height(const Focus *focus, int room, bool has_focus) {
    if (focus->count < 2 || (room < MIN_ROOM && !has_focus))
        return 0;
    size_t most = (size_t)(has_focus ? room / 2 : room / 6);
    return 1 + (int)(focus->count < most ? focus->count : most);
}

static const char *symbol_of(Role role) {
    return role == ROLE_PASSED   ? cell_symbol("·", ".")
           : role == ROLE_ACCENT ? cell_symbol("→", ">")
                                 : cell_symbol("✗", "x");
}

// The first exchange that a cell of the map stands for.
static size_t first_of_cell(const ExchangeList *list, int cell) {
    return list->statuses.count * (size_t)cell / (size_t)list->map.width;
}

static size_t worst_of_cell(const ExchangeList *list, int cell) {
    size_t worst = first_of_cell(list, cell);
    for (size_t i = worst, end = first_of_cell(list, cell + 1); i < end; i++)
        if (list->statuses.items[i].code > list->statuses.items[worst].code)
            worst = i;
    return worst;
}

static void draw_map(ExchangeList *list, Pen pen) {
    size_t room = (size_t)pen_room(&pen), count = list->statuses.count;
    list->map = (Rect){pen.x, pen.y, (int)(count < room ? count : room), 1};
    for (int cell = 0; cell < list->map.width; cell++) {
        Role role = list->statuses.items[worst_of_cell(list, cell)].role;
        bool is_open =
            list->open >= first_of_cell(list, cell) && list->open < first_of_cell(list, cell + 1);
        pen.row = is_open ? ROLE_SELECTED : ROLE_TEXT;
        pen_words(&pen, role, symbol_of(role));
    }
}

static void draw_outcome(const ExchangeList *list, Scene *scene, const Transcript *transcript,
                         Pen *pen) {
    bool is_wide = list->area.width >= WIDE;
    Pen bar = pen_last_column(pen, is_wide ? BAR_WIDTH : 0);
    PhaseParts parts = {0};
    phase_parts_add(&parts, transcript);
    pen_skip(&bar, 1);
    phase_bar_draw(&bar, &parts, list->slowest, pen_room(&bar));
    Pen time = pen_last_column(pen, TIME_WIDTH);
    if (transcript->timing.phases[PHASE_TOTAL] != PHASE_NOT_APPLICABLE) {
        clock_write_measured(scene_printer(scene)->out, transcript->timing.phases[PHASE_TOTAL]);
        pen_text_right(&time, ROLE_MUTED, scene_printed(scene));
    }

    Pen status = pen_last_column(pen, is_wide ? STATUS_WIDTH : 3);
    summary_draw_outcome(scene, &status, transcript, is_wide);
    pen_last_column(pen, 2);
}

static Slice write_role(Scene *scene, size_t index) {
    const TaskRun *run = selected_run(scene);
    summary_write_role(scene_printer(scene)->out, run, run->details->transcripts.items[index]);
    return scene_printed(scene);
}

static void draw_row(const ExchangeList *list, Scene *scene, Pen pen, size_t index,
                     bool withholds) {
    const TaskRun *run = selected_run(scene);
    const GraphTask *task = &scene->record->graph->tasks[scene->tasks.selected.task];
    int digits = 1;
    for (size_t rest = run->details->transcripts.count; rest >= 10; rest /= 10)
        digits++;
    pen_last_column(&pen, 1);
    pen_words(&pen, ROLE_ACCENT, index == list->open ? "  >" : "   ");
    if (index == run->details->transcripts.count) {
        const Focus last = scene_focus_at(scene, index);
        pen_format(&pen, last.is_live ? ROLE_RUNNING : ROLE_MUTED, "%*s  step %s   %s", digits, "",
                   graph_step_number(task, last.step).text,
                   last.is_live     ? "in flight"
                   : last.is_unsent ? "not sent yet"
                                    : "nothing was sent");
        return;
    }
    KeptTranscript kept = run->details->transcripts.items[index];
    pen_format(&pen, ROLE_MUTED, "%*zu  ", digits, index + 1);
    draw_outcome(list, scene, kept.transcript, &pen);
    Pen step =
        pen_column(&pen, STEP_WIDTH + (task->steps[task->step_count - 1].details->number ? 4 : 0));
    pen_format(&step, ROLE_MUTED, "step %s", graph_step_number(task, kept.step).text);
    Pen part = pen_column(&pen, list->role_width ? list->role_width + 2 : 0);
    pen_text(&part, ROLE_ACCENT, write_role(scene, index));
    pen_text(&pen, ROLE_TEXT, kept.transcript->verb);
    pen_skip(&pen, 1);
    pen_text(&pen, ROLE_TEXT,
             summary_without_origin(summary_target(scene, kept.transcript, withholds)));
}

void exchange_list_draw(ExchangeList *list, Scene *scene, Rect area, bool has_focus,
                        bool withholds) {
    list->area = area;
    Pen title = pen_at(rect_take_top(&area, 1), 0);
    pen_words(&title, ROLE_HEADING, " Exchanges  ");
    pen_last_column(&title, 1);
    draw_map(list, title);
    size_t count = scene_focus(scene).count;
    scroll_fit(&list->scroll, count, area.height);
    size_t top = list->scroll.top, end = top + (size_t)area.height;
    for (size_t index = top; index < end && index < list->statuses.count; index++)
        if ((int)write_role(scene, index).len > list->role_width)
            list->role_width = (int)scene_printed(scene).len;
    for (size_t index = top; index < end && index < count; index++) {
        Pen pen = scene_pen(scene, area, (int)(index - top));
        if (has_focus && index == list->scroll.cursor)
            pen_fill(&pen, ROLE_SELECTED);
        draw_row(list, scene, pen, index, withholds);
    }
}

static void find_other_status(ExchangeList *list, Scene *scene, bool forward) {
    const ListedStatus *statuses = list->statuses.items;
    size_t count = list->statuses.count, from = list->scroll.cursor, at = from;
    while (at < count && statuses[at].code == statuses[from].code)
        at += forward ? 1 : SIZE_MAX;
    if (at < count)
        list->scroll.cursor = at;
    else
        scene_notify(scene, ROLE_MUTED, "No %s exchange has another status",
                     forward ? "later" : "earlier");
}

bool exchange_list_act(ExchangeList *list, Scene *scene, Action action) {
    if (action == ACTION_LEFT || action == ACTION_RIGHT)
        find_other_status(list, scene, action == ACTION_RIGHT);
    else if (action != ACTION_OPEN && !scroll_act(&list->scroll, action, scene_focus(scene).count))
        return false;
    scene_choose_exchange(scene, list->scroll.cursor);
    return true;
}

void exchange_list_mouse(ExchangeList *list, Scene *scene, Input input) {
    if (input.key == INPUT_CLICK && rect_holds(list->map, input.x, input.y))
        list->scroll.cursor = worst_of_cell(list, input.x - list->map.x);
    else
        scroll_mouse(&list->scroll, input.key, input.y - list->area.y - 1,
                     scene_focus(scene).count);
    scene_choose_exchange(scene, list->scroll.cursor);
}

static bool matches(Scene *scene, const Transcript *transcript, bool withholds) {
    char digits[SUMMARY_CODE_SIZE];
    // Scrubbing costs far more than looking, so only a URL that matches as it is gets scrubbed.
    return search_matches(transcript->outcome.came ? summary_code(transcript, digits)
                                                   : SLICE("---"),
                          scene->search) ||
           search_matches(transcript->verb, scene->search) ||
           (search_matches(summary_without_origin(transcript->target), scene->search) &&
            search_matches(summary_target(scene, transcript, withholds), scene->search));
}

bool exchange_list_search(ExchangeList *list, Scene *scene, SearchDirection direction,
                          bool from_edge, bool withholds) {
    const TaskRun *run = selected_run(scene);
    size_t edge = direction == SEARCH_BACK ? run->details->transcripts.count - 1 : 0;
    for (size_t at = from_edge ? edge : list->scroll.cursor + (size_t)direction;
         at < run->details->transcripts.count; at += direction == SEARCH_BACK ? SIZE_MAX : 1) {
        if (matches(scene, run->details->transcripts.items[at].transcript, withholds)) {
            list->scroll.cursor = at;
            return true;
        }
    }
    return false;
}
