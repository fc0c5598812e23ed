#include "tui/graph/boxes.h"

#include "tui/graph/task_status.h"
#include "tui/graph/wires.h"

enum {
    BOX_HEIGHT = 3,
    BOX_FRAME = 6, // the borders, the cursor, the state and two spaces
    MIN_TEXT = 8,
    MAX_TEXT = 48,
    MAX_SHOWN = WIRES_MAX_PORTS - 2,
};

static const GraphTask *edges_of(const Boxes *boxes, uint32_t task) {
    return outline_edges(&boxes->scene->record->graph->tasks[task]);
}

static uint32_t cursor_of(const Boxes *boxes) {
    const TaskList *list = &boxes->scene->tasks;
    return list->outline.head[list->selected.task];
}

uint32_t boxes_centre(const Boxes *boxes) {
    return boxes->layers.relatives.task;
}

static Slice name_of(const Boxes *boxes, uint32_t task) {
    const GraphTask *described = &boxes->scene->record->graph->tasks[task];
    Printer *printer = scene_printer(boxes->scene);
    task_status_print_name(printer, boxes->scene, boxes_centre(boxes), task);
    if (described->is_join)
        buffer_format(printer->out, " %s%u", cell_symbol("×", "x"), described->need_count);
    return scene_printed(boxes->scene);
}

// "+login: token", for the needs in the layers before `end`, which have no line to the box.
static Slice note_of(const Boxes *boxes, uint32_t task, int end) {
    const GraphTask *edges = edges_of(boxes, task);
    Printer *printer = scene_printer(boxes->scene);
    uint32_t count = 0;
    GraphEdge first = {0};
    for (uint32_t i = 0; i < edges->need_count; i++) {
        int layer = layers_find(&boxes->layers, edges->needs[i].task);
        if (layer >= 0 && layer < end && count++ == 0)
            first = edges->needs[i];
    }
    if (count == 0)
        return (Slice){0};
    printer_words(printer, "+");
    task_status_print_name(printer, boxes->scene, task, first.task);
    if (count > 1) {
        buffer_format(printer->out, " +%u", count - 1);
    } else if (first.results.len) {
        printer_words(printer, ": ");
        printer_text(printer, first.results);
    }
    return scene_printed(boxes->scene);
}

static bool lists_name(Slice list, Slice name) {
    while (list.len)
        if (slice_equal(slice_trim(slice_split(&list, ',')), name))
            return true;
    return false;
}

static void add_results(Slice *label, Slice results, Arena *arena) {
    while (results.len && label->len <= MAX_TEXT) {
        Slice name = slice_trim(slice_split(&results, ','));
        if (label->len == 0)
            *label = name;
        else if (!lists_name(*label, name))
            *label = arena_format(arena, "%.*s, %.*s", SLICE_ARG(*label), SLICE_ARG(name));
    }
}

// A label stands at the outer end of its edge, where the lines of a fan are apart.
static void measure_box(Boxes *boxes, int at, uint32_t task) {
    Layers *layers = &boxes->layers;
    const GraphTask *edges = edges_of(boxes, task);
    for (uint32_t i = 0; at > 0 && i < edges->need_count; i++) {
        GraphEdge edge = edges->needs[i];
        if (layers_find(layers, edge.task) != at - 1)
            continue;
        bool is_downstream = at > layers->centre;
        Slice *label = &boxes->labels[is_downstream ? task : edge.task];
        add_results(label, edge.results, &layers->arena);
        LayerWidths *widths = &boxes->widths[is_downstream ? at : at - 1];
        widths->label = larger(widths->label, cell_width(*label, MAX_TEXT));
    }
    int name = cell_width(name_of(boxes, task), MAX_TEXT);
    int note = cell_width(note_of(boxes, task, at - 1), MAX_TEXT) - (BOX_FRAME - 2);
    boxes->widths[at].box = larger(boxes->widths[at].box, larger(name, note));
}

static void build(Boxes *boxes, uint32_t centre) {
    Layers *layers = &boxes->layers;
    layers_build(layers, &boxes->scene->tasks, centre);
    boxes->labels = ARENA_ARRAY(&layers->arena, Slice, boxes->scene->record->graph->task_count);
    boxes->widths = ARENA_ARRAY(&layers->arena, LayerWidths, (size_t)layers->count);
    boxes->tallest = 0;
    for (int at = 0; at < layers->count; at++) {
        const Layer *layer = &layers->items[at];
        boxes->tallest = layer->count > boxes->tallest ? layer->count : boxes->tallest;
        for (uint32_t i = 0; i < layer->count; i++)
            measure_box(boxes, at, layer->tasks[i]);
    }
}

void boxes_follow(Boxes *boxes, uint32_t centre) {
    Layers *layers = &boxes->layers;
    uint32_t cursor = cursor_of(boxes);
    if (layers->count == 0 || boxes_centre(boxes) != centre)
        build(boxes, centre);
    if (layers_find(layers, cursor) < 0)
        build(boxes, cursor);
    layers->items[layers_find(layers, cursor)].focus = layers->place[cursor];
}

int boxes_height(const Boxes *boxes) {
    return 1 + BOX_HEIGHT * (boxes->tallest < MAX_SHOWN ? (int)boxes->tallest : MAX_SHOWN);
}

void boxes_free(Boxes *boxes) {
    layers_free(&boxes->layers);
    VECTOR_FREE(&boxes->drawn);
}

// The layers that are on the screen, and how much of a name they show.
typedef struct {
    int first, last, text;
} Window;

static int box_width(const Boxes *boxes, Window window, int at) {
    return BOX_FRAME + smaller(boxes->widths[at].box, window.text);
}

// These three are of the gap before a layer.
static int label_width(const Boxes *boxes, Window window, int at) {
    int outer = at > boxes->layers.centre ? at : at - 1;
    return smaller(boxes->widths[outer].label, window.text * 2 / 3);
}

static int trunk_count(const Boxes *boxes, int at) {
    const Layer *layer = &boxes->layers.items[at];
    return layer[-1].count > 1 ? smaller((int)layer->count, WIRES_MAX_TRUNKS) : 1;
}

static int gap_width(const Boxes *boxes, Window window, int at) {
    return wires_width(label_width(boxes, window, at), trunk_count(boxes, at));
}

static int window_width(const Boxes *boxes, Window window) {
    int width = box_width(boxes, window, window.first);
    for (int at = window.first + 1; at <= window.last; at++)
        width += gap_width(boxes, window, at) + box_width(boxes, window, at);
    return width;
}

// Names are cut only as far as it takes to show the layers on both sides of the cursor.
static Window choose_window(const Boxes *boxes, int cursor, int width) {
    int last = boxes->layers.count - 1;
    Window window = {larger(cursor - 1, 0), smaller(cursor + 1, last), MAX_TEXT};
    while (window.text > MIN_TEXT && window_width(boxes, window) > width)
        window.text--;
    window.first = window.last = cursor;
    for (int side = 0, misses = 0; misses < 2; side = !side) {
        Window wider = {window.first - !side, window.last + side, window.text};
        bool fits = wider.first >= 0 && wider.last <= last && window_width(boxes, wider) <= width;
        window = fits ? wider : window;
        misses = fits ? 0 : misses + 1;
    }
    return window;
}

// A layer on the screen. The tasks that do not fit are counted on a line above and a line below,
// which have ports like the boxes between them.
typedef struct {
    int at;
    const Layer *layer;
    Rect area;
    uint32_t first, end; // the places of those that fit
    int top;             // the row of the first
} Column;

static Column place_column(const Boxes *boxes, int at, Rect area) {
    const Layer *layer = &boxes->layers.items[at];
    uint32_t room = (uint32_t)smaller(area.height / BOX_HEIGHT, MAX_SHOWN);
    uint32_t shown = layer->count <= room ? layer->count : (uint32_t)boxes->page;
    uint32_t first = layer->focus > shown / 2 ? layer->focus - shown / 2 : 0;
    first = first + shown > layer->count ? layer->count - shown : first;
    return (Column){at,    layer,         area,
                    first, first + shown, (area.height - BOX_HEIGHT * (int)shown) / 2};
}

static int port_of(const Column *column, uint32_t place) {
    if (place < column->first)
        return 0;
    return (int)((place < column->end ? place : column->end) - column->first) + (column->first > 0);
}

static WireSide side_of(const Boxes *boxes, const Column *column, int labels, Arena *arena) {
    WireSide side = {.label_width = labels};
    if (column->first > 0)
        side.ports[side.count++].row = column->top - 1;
    int row = column->top;
    for (uint32_t place = column->first; place < column->end; place++, row += BOX_HEIGHT) {
        uint32_t task = column->layer->tasks[place];
        side.lit |= (Ports)(task == cursor_of(boxes)) << side.count;
        printer_text(scene_printer(boxes->scene), boxes->labels[task]);
        side.ports[side.count++] =
            (Port){.row = row + 1, .label = arena_copy(arena, scene_printed(boxes->scene))};
    }
    if (column->end < column->layer->count)
        side.ports[side.count++].row = row;
    return side;
}

static Ports draw_gap(const Boxes *boxes, Rect area, const Column *from, const Column *to,
                      int labels) {
    const Layers *layers = &boxes->layers;
    Arena arena = {0};
    bool is_downstream = to->at > layers->centre;
    WireSide left = side_of(boxes, from, is_downstream ? 0 : labels, &arena);
    WireSide right = side_of(boxes, to, is_downstream ? labels : 0, &arena);
    for (uint32_t place = 0; place < to->layer->count; place++) {
        const GraphTask *edges = edges_of(boxes, to->layer->tasks[place]);
        for (uint32_t i = 0; i < edges->need_count; i++)
            if (layers_find(layers, edges->needs[i].task) == from->at)
                right.ports[port_of(to, place)].needs |=
                    (Ports)1 << port_of(from, layers->place[edges->needs[i].task]);
    }
    Ports blocked = wires_draw(area, &left, &right, trunk_count(boxes, to->at));
    arena_free(&arena);
    return blocked;
}

typedef enum { TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT, ACROSS, DOWN } BorderPart;

static const char *border_of(bool is_centre, BorderPart part) {
    static const char *const light[] = {"╭", "╮", "╰", "╯", "─", "│"};
    static const char *const heavy[] = {"┏", "┓", "┗", "┛", "━", "┃"};
    static const char *const ascii[] = {",", ".", "`", "'", "-", "|"};
    return is_centre ? cell_symbol(heavy[part], part == ACROSS ? "=" : "#")
                     : cell_symbol(light[part], ascii[part]);
}

// Draws the ends of one of a box's rows, and returns a pen for what is between them.
static Pen draw_sides(Pen pen, Role role, bool is_centre, BorderPart left, BorderPart right) {
    pen_repeat(&pen, role, border_of(is_centre, left), 1);
    Pen end = pen_last_column(&pen, 1);
    pen_repeat(&end, role, border_of(is_centre, right), 1);
    return pen;
}

static void draw_box(Boxes *boxes, DrawnBox box, int unwired_end, bool has_focus) {
    Scene *scene = boxes->scene;
    State state = task_list_state(&scene->tasks, box.task);
    Role role = role_of_state(state);
    bool is_centre = box.task == boxes_centre(boxes), has_cursor = box.task == cursor_of(boxes);
    Pen top = draw_sides(pen_at(box.area, 0), role, is_centre, TOP_LEFT, TOP_RIGHT);
    pen_repeat(&top, role, border_of(is_centre, ACROSS), pen_room(&top));
    Pen middle = draw_sides(scene_pen(scene, box.area, 1), role, is_centre, DOWN, DOWN);
    if (has_cursor)
        pen_fill(&middle, has_focus ? ROLE_SELECTED : ROLE_RELATED);
    pen_words(&middle, ROLE_ACCENT, has_cursor ? ">" : " ");
    pen_state(&middle, state);
    pen_skip(&middle, 1);
    pen_last_column(&middle, 1);
    pen_name(&middle, ROLE_TEXT, name_of(boxes, box.task));
    Pen bottom = draw_sides(pen_at(box.area, 2), role, is_centre, BOTTOM_LEFT, BOTTOM_RIGHT);
    pen_text(&bottom, has_cursor ? ROLE_ACCENT : ROLE_MUTED, note_of(boxes, box.task, unwired_end));
    pen_repeat(&bottom, role, border_of(is_centre, ACROSS), pen_room(&bottom));
    VECTOR_PUSH(&boxes->drawn, box);
}

// It takes the colour of a failure that it hides.
static void draw_more(const Boxes *boxes, const Column *column, bool is_above) {
    uint32_t first = is_above ? 0 : column->end;
    uint32_t end = is_above ? column->first : column->layer->count, faults = 0;
    for (uint32_t place = first; place < end; place++)
        faults += !!(STATES_AT_FAULT &
                     STATE_BIT(task_list_state(&boxes->scene->tasks, column->layer->tasks[place])));
    if (first == end)
        return;
    Pen pen =
        pen_at(column->area,
               column->top + (is_above ? -1 : BOX_HEIGHT * (int)(column->end - column->first)));
    pen_format(&pen, ROLE_MUTED, " %s%u ", is_above ? cell_symbol("↑", "^") : cell_symbol("↓", "v"),
               end - first);
    if (faults) {
        pen_state(&pen, STATE_FAILED);
        pen_format(&pen, ROLE_FAILED, "%u", faults);
    } else if (pen_room(&pen) >= (int)strlen("more")) {
        pen_words(&pen, ROLE_MUTED, "more");
    }
}

static void draw_column(Boxes *boxes, const Column *column, Ports blocked, bool has_focus) {
    Rect rest = column->area;
    rect_take_top(&rest, column->top);
    for (uint32_t place = column->first; place < column->end; place++)
        draw_box(boxes, (DrawnBox){rect_take_top(&rest, BOX_HEIGHT), column->layer->tasks[place]},
                 column->at - !(blocked >> port_of(column, place) & 1), has_focus);
    draw_more(boxes, column, true);
    draw_more(boxes, column, false);
}

static void draw_title(const Boxes *boxes, Pen pen, Window window) {
    const Layers *layers = &boxes->layers;
    Scene *scene = boxes->scene;
    if (window.first > 0 || window.last + 1 < layers->count) {
        buffer_format(scene_printer(scene)->out, "  %slayers %d-%d of %d%s",
                      window.first > 0 ? cell_symbol("← ", "<- ") : "", window.first + 1,
                      window.last + 1, layers->count,
                      window.last + 1 < layers->count ? cell_symbol(" →", " ->") : "");
        pen_text_right(&pen, ROLE_ACCENT, scene_printed(scene));
    }
    pen_text(&pen, ROLE_HEADING, name_of(boxes, boxes_centre(boxes)));
    pen_format(&pen, ROLE_MUTED, "  %u upstream, %u downstream", layers->upstream,
               layers->downstream);
    const char *keys = cursor_of(boxes) == boxes_centre(boxes) ? "   z list" : "   z centre here";
    if (pen_room(&pen) >= (int)strlen(keys))
        pen_words(&pen, ROLE_MUTED, keys);
}

void boxes_draw(Boxes *boxes, Rect area, bool has_focus) {
    Layers *layers = &boxes->layers;
    rect_take_left(&area, 1);
    rect_take_right(&area, 1);
    int cursor = layers_find(layers, cursor_of(boxes));
    Window window = choose_window(boxes, cursor, area.width);
    draw_title(boxes, pen_at(rect_take_top(&area, 1), 0), window);
    boxes->drawn.count = 0;
    boxes->page = smaller((area.height - 2) / BOX_HEIGHT, MAX_SHOWN);
    if (boxes->page < 1 && (int)boxes->tallest * BOX_HEIGHT > area.height)
        return;
    for (int at = cursor; at > window.first; at--)
        layers_align(layers, at, at - 1);
    for (int at = cursor; at < window.last; at++)
        layers_align(layers, at, at + 1);
    rect_take_left(&area, (area.width - window_width(boxes, window)) / 2);
    Column before = {0};
    for (int at = window.first; at <= window.last; at++) {
        Rect gap = rect_take_left(&area, before.layer ? gap_width(boxes, window, at) : 0);
        Column column =
            place_column(boxes, at, rect_take_left(&area, box_width(boxes, window, at)));
        Ports blocked = before.layer
                            ? draw_gap(boxes, gap, &before, &column, label_width(boxes, window, at))
                            : 0;
        draw_column(boxes, &column, blocked, has_focus);
        before = column;
    }
}

bool boxes_act(Boxes *boxes, Action action) {
    Layers *layers = &boxes->layers;
    int at = layers_find(layers, cursor_of(boxes));
    if (at < 0)
        return false;
    Layer *layer = &layers->items[at];
    Scroll scroll = {.cursor = layer->focus, .height = boxes->page + 1};
    if (action == ACTION_LEFT || action == ACTION_RIGHT) {
        int next = at + (action == ACTION_LEFT ? -1 : 1);
        if (next < 0 || next == layers->count)
            return true;
        layers_align(layers, at, next);
        layer = &layers->items[next];
    } else if (layer->count == 1 && (action == ACTION_FIRST || action == ACTION_LAST)) {
        layer = &layers->items[action == ACTION_FIRST ? 0 : layers->count - 1];
    } else if (scroll_act(&scroll, action, layer->count)) {
        layer->focus = (uint32_t)scroll.cursor;
    } else {
        return false;
    }
    task_list_select(&boxes->scene->tasks, layer->tasks[layer->focus]);
    return true;
}

bool boxes_mouse(Boxes *boxes, Input input) {
    if (input.key != INPUT_CLICK) {
        boxes_act(boxes, input.key == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
        return false;
    }
    for (const DrawnBox *box = boxes->drawn.items; box < boxes->drawn.items + boxes->drawn.count;
         box++) {
        if (!rect_holds(box->area, input.x, input.y))
            continue;
        bool opens = box->task == cursor_of(boxes);
        task_list_select(&boxes->scene->tasks, box->task);
        return opens;
    }
    return false;
}
