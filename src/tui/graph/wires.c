#include "tui/graph/wires.h"

enum { ARM_LEFT = 1, ARM_RIGHT = 2, ARM_UP = 4, ARM_DOWN = 8, ARMS = 15, LIT = 16, NO_TRUNK = -1 };

typedef struct {
    int leaves_to, arrives_from; // the last trunk that its left port joins, and its right port's
    int lit_to;
    bool is_lit_arrival;
    uint8_t trunks[WIRES_MAX_TRUNKS]; // the arms that each has on this row, and LIT
} WireRow;

typedef struct {
    const WireSide *left, *right;
    WireRow *rows;
    int trunks;
} Board;

// Every port of `to` needs every port of `from`.
typedef struct {
    Ports from, to;
    int top, bottom;
} Net;

static bool has_port(Ports ports, int port) {
    return ports >> port & 1;
}

static void span_ports(Net *net, const WireSide *side, Ports ports) {
    int top = side->ports[__builtin_ctzll(ports)].row;
    int bottom = side->ports[WIRES_MAX_PORTS - 1 - __builtin_clzll(ports)].row;
    net->top = top < net->top ? top : net->top;
    net->bottom = bottom > net->bottom ? bottom : net->bottom;
}

static Net net_of(const Board *board, Ports from) {
    Net net = {.from = from, .top = INT32_MAX};
    for (int port = 0; port < board->right->count; port++)
        net.to |= (Ports)(board->right->ports[port].needs == from) << port;
    span_ports(&net, board->left, net.from);
    span_ports(&net, board->right, net.to);
    return net;
}

// A line that leaves a row must end before another net's line arrives on it.
static bool fits(const Board *board, Net net, int trunk) {
    for (int row = net.top; row <= net.bottom; row++)
        if (board->rows[row].trunks[trunk])
            return false;
    for (int port = 0; port < board->left->count; port++)
        if (has_port(net.from, port) &&
            board->rows[board->left->ports[port].row].arrives_from <= trunk)
            return false;
    for (int port = 0; port < board->right->count; port++)
        if (has_port(net.to, port) && board->rows[board->right->ports[port].row].leaves_to >= trunk)
            return false;
    return true;
}

static void lay(Board *board, Net net, int trunk) {
    Net lit = {net.to & board->right->lit ? net.from : net.from & board->left->lit,
               net.from & board->left->lit ? net.to : net.to & board->right->lit, INT32_MAX, 0};
    if (lit.from) {
        span_ports(&lit, board->left, lit.from);
        span_ports(&lit, board->right, lit.to);
    }
    for (int row = net.top; row <= net.bottom; row++)
        board->rows[row].trunks[trunk] = (row > net.top ? ARM_UP : 0) |
                                         (row < net.bottom ? ARM_DOWN : 0) |
                                         (row >= lit.top && row <= lit.bottom ? LIT : 0);
    for (int port = 0; port < board->left->count; port++) {
        WireRow *row = &board->rows[board->left->ports[port].row];
        if (!has_port(net.from, port))
            continue;
        row->trunks[trunk] |= ARM_LEFT;
        row->leaves_to = trunk > row->leaves_to ? trunk : row->leaves_to;
        row->lit_to = has_port(lit.from, port) && trunk > row->lit_to ? trunk : row->lit_to;
    }
    for (int port = 0; port < board->right->count; port++) {
        WireRow *row = &board->rows[board->right->ports[port].row];
        if (!has_port(net.to, port))
            continue;
        row->trunks[trunk] |= ARM_RIGHT;
        row->arrives_from = trunk;
        row->is_lit_arrival = has_port(lit.to, port);
    }
}

// The nets with the most sources go first, since they have the fewest places to go.
static Ports lay_all(Board *board) {
    Ports done = 0, blocked = 0;
    for (int sources = board->left->count; sources > 0; sources--) {
        for (int port = 0; port < board->right->count; port++) {
            Ports needs = board->right->ports[port].needs;
            if (has_port(done, port) || __builtin_popcountll(needs) != sources)
                continue;
            Net net = net_of(board, needs);
            int trunk = 0;
            while (trunk < board->trunks && !fits(board, net, trunk))
                trunk++;
            if (trunk < board->trunks)
                lay(board, net, trunk);
            else
                blocked |= net.to;
            done |= net.to;
        }
    }
    return blocked;
}

static Role role_of_wire(bool is_lit) {
    return is_lit ? ROLE_ACCENT : ROLE_BORDER;
}

static void draw_arms(Pen *pen, unsigned arms, bool is_lit) {
    static const char *const symbols[ARMS + 1][2] = {
        {" ", " "}, {"─", "-"}, {"─", "-"}, {"─", "-"}, {"│", "|"}, {"╯", "'"},
        {"╰", "`"}, {"┴", "+"}, {"│", "|"}, {"╮", "."}, {"╭", ","}, {"┬", "+"},
        {"│", "|"}, {"┤", "+"}, {"├", "+"}, {"┼", "+"}};
    pen_repeat(pen, role_of_wire(is_lit), cell_symbol(symbols[arms][0], symbols[arms][1]), 1);
}

static void draw_trunks(Pen *pen, const WireRow *row, int trunks) {
    for (int trunk = 0; trunk < trunks; trunk++) {
        bool arrives = trunk >= row->arrives_from, goes_on = arrives || trunk < row->leaves_to;
        bool is_lit = arrives ? row->is_lit_arrival : trunk < row->lit_to;
        unsigned arms = row->trunks[trunk] & ARMS;
        if (arms & ARM_LEFT && goes_on)
            arms |= ARM_RIGHT;
        if (arms)
            draw_arms(pen, arms, row->trunks[trunk] & LIT);
        else
            draw_arms(pen, goes_on ? ARM_RIGHT : 0, is_lit);
        if (trunk + 1 < trunks)
            draw_arms(pen, goes_on ? ARM_RIGHT : 0, is_lit);
    }
}

static int end_width(int label_width) {
    return label_width ? label_width + 2 : 1;
}

static void draw_end(Pen pen, const WireSide *side, int row, bool is_lit) {
    draw_arms(&pen, ARM_RIGHT, is_lit);
    for (int port = 0; port < side->count; port++) {
        Pen label = pen;
        label.end -= label.end > label.x;
        if (side->ports[port].row != row || side->label_width == 0)
            continue;
        pen_text(&label, is_lit ? ROLE_ACCENT : ROLE_TEXT, side->ports[port].label);
        pen.x = label.x;
    }
    pen_repeat(&pen, role_of_wire(is_lit), cell_symbol("─", "-"), pen_room(&pen));
}

int wires_width(int label_width, int trunks) {
    return end_width(label_width) + 2 * trunks - 1 + end_width(0) + 1;
}

Ports wires_draw(Rect area, const WireSide *left, const WireSide *right, int trunks) {
    Board board = {left, right, MEMORY_ARRAY(WireRow, (size_t)area.height), trunks};
    for (int y = 0; y < area.height; y++)
        board.rows[y] =
            (WireRow){.leaves_to = NO_TRUNK, .arrives_from = trunks, .lit_to = NO_TRUNK};
    Ports blocked = lay_all(&board);
    for (int y = 0; y < area.height; y++) {
        const WireRow *row = &board.rows[y];
        Pen pen = pen_at(area, y);
        Pen leaving = pen_column(&pen, end_width(left->label_width));
        if (row->leaves_to != NO_TRUNK)
            draw_end(leaving, left, y, row->lit_to != NO_TRUNK);
        draw_trunks(&pen, row, trunks);
        if (row->arrives_from == trunks)
            continue;
        draw_end(pen_column(&pen, end_width(right->label_width)), right, y, row->is_lit_arrival);
        pen_repeat(&pen, role_of_wire(row->is_lit_arrival), cell_symbol("▶", ">"), 1);
    }
    free(board.rows);
    return blocked;
}
