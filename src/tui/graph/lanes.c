#include "tui/graph/lanes.h"

#define NO_ROW UINT32_MAX

enum { NO_LANE = -1 };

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

static LaneRow join_needs(const Layout *layout, uint32_t row, uint8_t open) {
    const GraphTask *task = task_at(layout, row);
    LaneRow drawn = {.above = open, .node = task->need_count ? NODE_WHOLE : NODE_ROOT};
    if (layout->nodes[row].lacks_edge)
        drawn.node = NODE_PARTIAL;
    for (uint32_t i = 0; i < task->need_count; i++) {
        const ForestNode *source = edge_source(layout, row, task->needs[i]);
        if (source && source->lane == NO_LANE) {
            drawn.node = NODE_PARTIAL;
        } else if (source) {
            drawn.joined |= (uint8_t)(1U << source->lane);
            drawn.ending |= (uint8_t)(source->last_out == row ? 1U << source->lane : 0);
        }
    }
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
            open |= (uint8_t)(1U << drawn->column);
        }
    }
}

void lanes_follow(Lanes *lanes, const TaskList *list, int cap) {
    if (lanes->rows_version == list->rows_version && lanes->cap == cap)
        return;
    lanes_free(lanes);
    *lanes = (Lanes){MEMORY_ARRAY(LaneRow, list->rows.count), 0, cap, list->rows_version};
    uint32_t task_count = list->record->graph->task_count;
    Layout layout = {list, MEMORY_ARRAY(uint32_t, task_count),
                     MEMORY_ARRAY(ForestNode, list->rows.count), (uint32_t)list->rows.count};
    for (uint32_t task = 0; task < task_count; task++)
        layout.row_of[task] = NO_ROW;
    find_parents(&layout);
    number_forest(&layout);
    count_edges(&layout);
    place_nodes(lanes, &layout);
    free(layout.row_of);
    free(layout.nodes);
}

void lanes_free(Lanes *lanes) {
    free(lanes->rows);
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

void lanes_draw(const Lanes *lanes, Pen *pen, size_t row, Role node) {
    static const char *const nodes[][2] = {
        [NODE_ROOT] = {"○", "o"}, [NODE_WHOLE] = {"●", "*"}, [NODE_PARTIAL] = {"◌", ":"}};
    LaneRow drawn = lanes->rows[row];
    unsigned ends = drawn.node == NODE_NONE ? 0 : drawn.joined | 1U << drawn.column;
    for (int column = 0; column < lanes->columns; column++) {
        unsigned bit = 1U << column;
        bool left = ends & (bit - 1), right = ends >> (column + 1);
        if (column > 0)
            pen_repeat(pen, ROLE_BORDER, left && ends >> column ? cell_symbol("─", "-") : " ", 1);
        if (drawn.node != NODE_NONE && column == drawn.column)
            pen_repeat(pen, node, cell_symbol(nodes[drawn.node][0], nodes[drawn.node][1]), 1);
        else
            pen_repeat(pen, ROLE_BORDER, lane_symbol(drawn, bit, left, right), 1);
    }
}
