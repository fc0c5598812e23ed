#include "testing.h"

#include "plan/load/edge.h"

enum { MAX_NODES = 12, ROUNDS = 2000 };

typedef struct {
    Nodes targets[MAX_NODES];
    bool points[MAX_NODES][MAX_NODES];
    uint32_t count;
} RandomGraph;

static RandomGraph random_graph(uint64_t *seed, Arena *arena) {
    RandomGraph graph = {.count = 1 + random_below(seed, MAX_NODES)};
    for (uint32_t from = 0; from < graph.count; from++) {
        Nodes *targets = &graph.targets[from];
        targets->count = random_below(seed, 3) * random_below(seed, 2);
        targets->items = ARENA_ARRAY(arena, uint32_t, targets->count);
        for (size_t i = 0; i < targets->count; i++) {
            targets->items[i] = random_below(seed, graph.count);
            graph.points[from][targets->items[i]] = true;
        }
    }
    return graph;
}

static void assert_loops_are_real_and_apart(const RandomGraph *graph, const Cycle *cycle) {
    bool seen[MAX_NODES] = {0};
    for (; cycle; cycle = cycle->next) {
        for (size_t i = 0; i < cycle->nodes.count; i++) {
            uint32_t node = cycle->nodes.items[i];
            assert_true(graph->points[node][cycle->nodes.items[(i + 1) % cycle->nodes.count]]);
            assert_false(seen[node]);
            seen[node] = true;
        }
    }
}

static void assert_targets_come_first(const RandomGraph *graph, const uint32_t *order) {
    bool placed[MAX_NODES] = {0};
    for (size_t i = 0; i < graph->count; i++) {
        const Nodes *targets = &graph->targets[order[i]];
        for (size_t j = 0; j < targets->count; j++)
            assert_true(placed[targets->items[j]]);
        assert_false(placed[order[i]]);
        placed[order[i]] = true;
    }
}

TEST(a_random_graph_gets_a_true_order_or_true_loops) {
    uint64_t seed = 7;
    size_t with_loops = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Arena arena = {0};
        RandomGraph graph = random_graph(&seed, &arena);
        Ordering ordering = ordering_find(graph.targets, graph.count, &arena);
        if (ordering.cycles)
            assert_loops_are_real_and_apart(&graph, ordering.cycles);
        else
            assert_targets_come_first(&graph, ordering.order);
        with_loops += ordering.cycles != NULL;
        arena_free(&arena);
    }
    assert_in_range(with_loops, ROUNDS / 5, ROUNDS * 4 / 5);
}

TEST(a_long_loop_is_found_and_printed_without_its_middle) {
    enum { COUNT = 200000 };
    Arena arena = {0};
    Nodes *targets = ARENA_ARRAY(&arena, Nodes, COUNT);
    uint32_t *next = ARENA_ARRAY(&arena, uint32_t, COUNT);
    Slice *names = ARENA_ARRAY(&arena, Slice, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        next[i] = (i + 1) % COUNT;
        targets[i] = (Nodes){&next[i], 1};
        names[i] = i ? SLICE("b") : SLICE("a");
    }
    const Cycle *cycle = ordering_find(targets, COUNT, &arena).cycles;
    assert_string_equal(ordering_describe(cycle, names, &arena),
                        "a -> b -> b -> b -> b -> b -> b -> b -> b -> b -> b -> b -> b -> b -> "
                        "b -> b -> b -> b -> b -> b -> (199980 more) -> a");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_random_graph_gets_a_true_order_or_true_loops),
        cmocka_unit_test(a_long_loop_is_found_and_printed_without_its_middle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
