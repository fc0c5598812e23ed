#include "tui/graph/lanes.h"

#define NO_ROW UINT32_MAX

// A lane is far where its task is more than a screen above.
enum { NO_LANE = -1, FAR_ROWS = 48, MAX_FAR_LANES = 2, MAX_LANES = 8 };

// Each row hangs from the nearest row that it needs. That makes a forest, and numbering it depth
// first tells in one comparison whether an edge is implied by a path through it.
typedef struct {
    uint32_t parent;
    uint32_t first, size, next; // its number, those that its subtree takes, and the next free one
    uint32_t edges_in, edges_out, last_out;
    int lane;
    bool lacks_edge;
} ForestNode;

typedef struct {
    const TaskList *list;
    uint32_t *row_of;  // for each task
    ForestNode *nodes; // for each row
    uint32_t count;
    uint32_t opened_at[MAX_LANES];
    uint32_t lost; // rows whose edges cannot be followed
} Layout;

static const GraphTask *task_at(const Layout *layout, uint32_t row) {
    static const GraphTask heading = {0};
    TaskRow shown = layout->list->rows.items[row];
    return shown.is_heading ? &heading
                            : outline_edges(&layout->list->record->graph->tasks[shown.task]);
}

static void find_parents(Layout *layout) {
    for (uint32_t row = 0; row < layout->count; row++) {
        const GraphTask *task = task_at(layout, row);
        ForestNode *node = &layout->nodes[row];
        *node = (ForestNode){.parent = NO_ROW, .size = 1, .lane = NO_LANE};
        for (uint32_t i = 0; i < task->need_count; i++) {
            uint32_t need = layout->row_of[task->needs[i].task];
            if (need == NO_ROW)
                node->lacks_edge = true;
            else if (node->parent == NO_ROW || need > node->parent)
                node->parent = need;
        }
        if (!layout->list->rows.items[row].is_heading)
            layout->row_of[layout->list->rows.items[row].task] = row;
    }
}

static void number_forest(Layout *layout) {
    ForestNode *nodes = layout->nodes;
    for (uint32_t row = layout->count; row-- > 0;)
        if (nodes[row].parent != NO_ROW)
            nodes[nodes[row].parent].size += nodes[row].size;
    uint32_t next_root = 0;
    for (ForestNode *node = nodes; node < nodes + layout->count; node++) {
        uint32_t *next = node->parent == NO_ROW ? &next_root : &nodes[node->parent].next;
        node->first = *next;
        node->next = node->first + 1;
        *next += node->size;
    }
}

// The other end of a row's edge, or NULL where the edge is implied or has no row above.
static ForestNode *edge_source(const Layout *layout, uint32_t row, GraphEdge edge) {
    uint32_t need = layout->row_of[edge.task];
    if (need >= row)
        return NULL;
    ForestNode *source = &layout->nodes[need];
    uint32_t parent = layout->nodes[layout->nodes[row].parent].first;
    return parent > source->first && parent < source->first + source->size ? NULL : source;
}

static void count_edges(Layout *layout) {
    for (uint32_t row = 0; row < layout->count; row++) {
        const GraphTask *task = task_at(layout, row);
        for (uint32_t i = 0; i < task->need_count; i++) {
            ForestNode *source = edge_source(layout, row, task->needs[i]);
            if (source) {
                source->edges_out++;
                source->last_out = row;
                layout->nodes[row].edges_in++;
            }
        }
    }
}

// A node sits in a lane only where that can mean one thing: the one edge out of the node above is
// the one edge into this.
static bool continues_chain(const Layout *layout, uint32_t row) {
    const ForestNode *node = &layout->nodes[row];
    return node->edges_in == 1 && !node->lacks_edge && layout->nodes[node->parent].edges_out == 1;
}

static LaneRow join_needs(Layout *layout, uint32_t row, uint8_t open) {
    const GraphTask *task = task_at(layout, row);
    LaneRow drawn = {.above = open, .node = task->need_count ? NODE_WHOLE : NODE_ROOT};
    if (layout->nodes[row].lacks_edge)
        drawn.node = NODE_PARTIAL;
    bool is_lost = false;
    for (uint32_t i = 0; i < task->need_count; i++) {
        const ForestNode *source = edge_source(layout, row, task->needs[i]);
        if (source && source->lane == NO_LANE) {
            is_lost = true;
            drawn.node = NODE_PARTIAL;
        } else if (source) {
            drawn.joined |= (uint8_t)(1U << source->lane);
            drawn.ending |= (uint8_t)(source->last_out == row ? 1U << source->lane : 0);
        }
    }
    int far = 0;
    for (int lane = 0; lane < MAX_LANES; lane++)
        far += open >> lane & 1 && row - layout->opened_at[lane] > FAR_ROWS;
    layout->lost += is_lost || far > MAX_FAR_LANES;
    return drawn;
}

static void place_nodes(Lanes *lanes, Layout *layout) {
    uint8_t open = 0;
    lanes->columns = 1;
    for (uint32_t row = 0; row < layout->count; row++) {
        ForestNode *node = &layout->nodes[row];
        LaneRow *drawn = &lanes->rows[row];
        *drawn = join_needs(layout, row, open);
        TaskRow shown = layout->list->rows.items[row];
        if (shown.is_heading || layout->list->outline.head[shown.task] != shown.task) {
            drawn->node = NODE_NONE;
            continue;
        }
        bool is_in_lane = drawn->joined && continues_chain(layout, row);
        drawn->column = (uint8_t)__builtin_ctz(is_in_lane ? drawn->joined : ~(unsigned)open);
        lanes->columns = drawn->column < lanes->columns ? lanes->columns : drawn->column + 1;
        open &= (uint8_t)~drawn->ending;
        // One column stays free for the nodes below, unless the next one sits in this lane.
        if (node->edges_out && (__builtin_popcount(open) < lanes->cap ||
                                (node->last_out == row + 1 && continues_chain(layout, row + 1)))) {
            node->lane = drawn->column;
            drawn->has_lane = true;
            layout->opened_at[drawn->column] = row;
            open |= (uint8_t)(1U << drawn->column);
        }
    }
}

static void lay_out(Lanes *lanes, const TaskList *list, int cap) {
    lanes_free(lanes);
    uint32_t task_count = list->record->graph->task_count;
    *lanes = (Lanes){.cap = cap, .rows_version = list->rows_version, .selected = NO_ROW};
    lanes->rows = MEMORY_ARRAY(LaneRow, list->rows.count);
    lanes->row_of = MEMORY_ARRAY(uint32_t, task_count);
    Layout layout = {.list = list,
                     .row_of = lanes->row_of,
                     .nodes = MEMORY_ARRAY(ForestNode, list->rows.count),
                     .count = (uint32_t)list->rows.count};
    for (uint32_t task = 0; task < task_count; task++)
        layout.row_of[task] = NO_ROW;
    find_parents(&layout);
    number_forest(&layout);
    count_edges(&layout);
    place_nodes(lanes, &layout);
    lanes->has_given_way = layout.lost > layout.count / 4;
    lanes->columns = lanes->has_given_way ? 2 : lanes->columns;
    free(layout.nodes);
}

static void add_neighbour(Lanes *lanes, uint32_t task) {
    uint32_t row = lanes->row_of[task];
    if (row == NO_ROW)
        return;
    lanes->rows[row].is_neighbour = true;
    lanes->top = row < lanes->top ? row : lanes->top;
    lanes->bottom = row > lanes->bottom ? row : lanes->bottom;
}

static void follow_selection(Lanes *lanes, const TaskList *list) {
    uint32_t task = list->outline.head[list->selected.task];
    uint32_t row = list->selected.is_heading ? NO_ROW : lanes->row_of[task];
    if (lanes->selected == row)
        return;
    for (size_t at = lanes->top; lanes->selected != NO_ROW && at <= lanes->bottom; at++)
        lanes->rows[at].is_neighbour = false;
    lanes->selected = lanes->top = lanes->bottom = row;
    if (row == NO_ROW)
        return;
    const GraphTask *edges = outline_edges(&list->record->graph->tasks[task]);
    for (uint32_t i = 0; i < edges->need_count; i++)
        add_neighbour(lanes, edges->needs[i].task);
    const uint32_t *first = list->outline.first_dependant;
    for (uint32_t i = first[task]; i < first[task + 1]; i++)
        add_neighbour(lanes, list->outline.dependants[i]);
}

void lanes_follow(Lanes *lanes, const TaskList *list, int cap) {
    if (lanes->rows_version != list->rows_version || lanes->cap != cap)
        lay_out(lanes, list, cap);
    if (lanes->has_given_way)
        follow_selection(lanes, list);
}

void lanes_free(Lanes *lanes) {
    free(lanes->rows);
    free(lanes->row_of);
}

// `left` and `right` say whether the row's own line leaves the cell on that side.
static const char *lane_symbol(LaneRow row, unsigned bit, bool left, bool right) {
    if (!(row.above & bit))
        return left && right ? cell_symbol("─", "-") : " ";
    if (!(row.joined & bit))
        return cell_symbol("│", "|");
    if (row.ending & bit)
        return !left ? cell_symbol("╰", "`") : cell_symbol(right ? "┴" : "╯", "'");
    return cell_symbol(!left ? "├" : right ? "┼" : "┤", "+");
}

// A node that sits in a lane has arms, which join it to the rows of its chain.
static const char *node_symbol(LaneRow row) {
    if (row.joined >> row.column & 1)
        return cell_symbol(row.has_lane ? "┿" : "┷", "v");
    if (row.node == NODE_PARTIAL)
        return cell_symbol("◌", ":");
    return row.node == NODE_ROOT ? cell_symbol("○", "o") : cell_symbol("●", "*");
}

static void draw_single_lane(const Lanes *lanes, Pen *pen, size_t row, Role node) {
    LaneRow drawn = lanes->rows[row];
    if (row == lanes->selected) {
        pen_repeat(pen, node, cell_symbol("◉", "@"), 1);
        pen_skip(pen, 2);
        return;
    }
    if (drawn.is_neighbour)
        pen_words(pen, ROLE_ACCENT,
                  row == lanes->top      ? cell_symbol("╭─", ",-")
                  : row == lanes->bottom ? cell_symbol("╰─", "`-")
                                         : cell_symbol("├─", "+-"));
    else
        pen_words(pen, ROLE_ACCENT,
                  row > lanes->top && row < lanes->bottom ? cell_symbol("│ ", "| ") : "  ");
    pen_repeat(pen, node, drawn.is_neighbour ? cell_symbol("●", "*") : " ", 1);
}

void lanes_draw(const Lanes *lanes, Pen *pen, size_t row, Role node) {
    if (lanes->has_given_way) {
        draw_single_lane(lanes, pen, row, node);
        return;
    }
    LaneRow drawn = lanes->rows[row];
    unsigned ends = drawn.node == NODE_NONE ? 0 : drawn.joined | 1U << drawn.column;
    for (int column = 0; column < lanes->columns; column++) {
        unsigned bit = 1U << column;
        bool left = ends & (bit - 1), right = ends >> (column + 1);
        if (column > 0)
            pen_repeat(pen, ROLE_BORDER, left && ends >> column ? cell_symbol("─", "-") : " ", 1);
        if (drawn.node != NODE_NONE && column == drawn.column)
            pen_repeat(pen, node, node_symbol(drawn), 1);
        else
            pen_repeat(pen, ROLE_BORDER, lane_symbol(drawn, bit, left, right), 1);
    }
}
