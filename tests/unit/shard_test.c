#include "testing.h"

#include "plan/select/shard.h"

enum { MAX_TASKS = 40, MAX_PARTS = 6, HOLDS = 4, ROUNDS = 500 };

typedef struct {
    Plan plan;
    Task tasks[MAX_TASKS];
    TaskDetails details[MAX_TASKS];
    Step steps[MAX_TASKS];
    StepDetails step_details[MAX_TASKS];
    Edge edges[MAX_TASKS][MAX_TASKS];
    uint32_t holds[MAX_TASKS][HOLDS];
    uint32_t part_count;
    uint32_t parts[MAX_TASKS]; // a bit for each part in which the task runs
} World;

// One chance in so many of each edge and each hold; 0 for none.
typedef struct {
    uint32_t edge, hold;
} Odds;

static bool happens(uint64_t *seed, uint32_t odds) {
    return odds && random_below(seed, odds) == 0;
}

// Edges run either way in plan order: a task needs only those of a lower level.
static void make_random_graph(World *world, uint64_t *seed, Odds odds) {
    uint32_t count = 1 + random_below(seed, MAX_TASKS);
    *world = (World){.plan = {.tasks = world->tasks, .task_count = count, .hold_count = HOLDS},
                     .part_count = 1 + random_below(seed, MAX_PARTS)};
    uint32_t levels[MAX_TASKS];
    for (uint32_t i = 0; i < count; i++)
        levels[i] = random_below(seed, 5);
    for (uint32_t i = 0; i < count; i++) {
        Task *task = &world->tasks[i];
        world->step_details[i].count = 1 + random_below(seed, 9);
        world->steps[i].details = &world->step_details[i];
        world->details[i].holds = world->holds[i];
        *task = (Task){.needs = world->edges[i],
                       .details = &world->details[i],
                       .steps = &world->steps[i],
                       .step_count = 1};
        for (uint32_t other = 0; other < count; other++)
            if (levels[other] < levels[i] && happens(seed, odds.edge))
                world->edges[i][task->need_count++].task = other;
        for (uint32_t hold = 0; hold < HOLDS; hold++)
            if (happens(seed, odds.hold))
                world->holds[i][world->details[i].hold_count++] = hold;
    }
}

static void split(World *world) {
    for (uint32_t part = 0; part < world->part_count; part++) {
        bool *members = shard_members(&world->plan, (Shard){part + 1, world->part_count});
        for (uint32_t task = 0; task < world->plan.task_count; task++)
            world->parts[task] |= (uint32_t)members[task] << part;
        free(members);
    }
}

static void check_random_graphs(Odds odds, void (*check)(const World *world)) {
    static World world;
    uint64_t seed = 5;
    for (int round = 0; round < ROUNDS; round++) {
        make_random_graph(&world, &seed, odds);
        split(&world);
        check(&world);
    }
}

static void check_needs(const World *world) {
    uint32_t needed_in[MAX_TASKS] = {0};
    for (uint32_t task = 0; task < world->plan.task_count; task++)
        for (uint32_t i = 0; i < world->tasks[task].need_count; i++)
            needed_in[world->edges[task][i].task] |= world->parts[task];
    for (uint32_t task = 0; task < world->plan.task_count; task++) {
        if (needed_in[task])
            assert_int_equal(world->parts[task], needed_in[task]);
        else
            assert_int_equal(__builtin_popcount(world->parts[task]), 1);
    }
}

TEST(a_task_runs_wherever_it_is_needed_or_else_once) {
    check_random_graphs((Odds){.edge = 12, .hold = 30}, check_needs);
}

static void check_holds(const World *world) {
    uint32_t held_in[HOLDS] = {0};
    for (uint32_t task = 0; task < world->plan.task_count; task++)
        for (uint32_t i = 0; i < world->tasks[task].details->hold_count; i++)
            held_in[world->holds[task][i]] |= world->parts[task];
    for (uint32_t hold = 0; hold < HOLDS; hold++)
        assert_in_range(__builtin_popcount(held_in[hold]), 0, 1);
}

TEST(a_resource_is_held_in_one_part_only) {
    check_random_graphs((Odds){.edge = 12, .hold = 20}, check_holds);
}

static void check_balance(const World *world) {
    uint32_t least = UINT32_MAX, most = 0, heaviest_task = 0;
    for (uint32_t part = 0; part < world->part_count; part++) {
        uint32_t requests = 0;
        for (uint32_t task = 0; task < world->plan.task_count; task++) {
            uint32_t count = world->steps[task].details->count;
            requests += world->parts[task] >> part & 1 ? count : 0;
            heaviest_task = count > heaviest_task ? count : heaviest_task;
        }
        least = requests < least ? requests : least;
        most = requests > most ? requests : most;
    }
    assert_in_range(most - least, 0, heaviest_task);
}

TEST(parts_of_independent_tasks_differ_by_at_most_one_task) {
    check_random_graphs((Odds){0}, check_balance);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_runs_wherever_it_is_needed_or_else_once),
        cmocka_unit_test(a_resource_is_held_in_one_part_only),
        cmocka_unit_test(parts_of_independent_tasks_differ_by_at_most_one_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
