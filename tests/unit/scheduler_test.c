#include "testing.h"

#include "run/schedule/scheduler.h"

enum { MAX_TASKS = 40, HOLDS = 4 };

typedef struct {
    Plan plan;
    Task tasks[MAX_TASKS];
    TaskDetails details[MAX_TASKS];
    Edge edges[MAX_TASKS][MAX_TASKS];
    uint32_t holds[MAX_TASKS][HOLDS];
    State states[MAX_TASKS];
    size_t ready_at[MAX_TASKS]; // the round in which its needs had passed, from 1
    size_t running, jobs;
} World;

// Edges run either way in plan order: a task needs only those of a lower level.
static void make_random_graph(World *world, uint64_t *seed, bool with_holds) {
    uint32_t count = 1 + random_below(seed, MAX_TASKS);
    *world = (World){.plan = {.tasks = world->tasks, .task_count = count, .hold_count = HOLDS},
                     .jobs = 1 + random_below(seed, 6)};
    uint32_t levels[MAX_TASKS];
    for (uint32_t i = 0; i < count; i++)
        levels[i] = random_below(seed, 8);
    for (uint32_t i = 0; i < count; i++) {
        Task *task = &world->tasks[i];
        world->details[i].holds = world->holds[i];
        *task = (Task){.needs = world->edges[i], .details = &world->details[i]};
        for (uint32_t other = 0; other < count; other++)
            if (levels[other] < levels[i] && random_below(seed, 10) == 0)
                world->edges[i][task->need_count++].task = other;
        uint32_t first = random_below(seed, HOLDS);
        for (uint32_t hold = 0; with_holds && hold < HOLDS; hold++)
            if (random_below(seed, 4) == 0)
                world->holds[i][world->details[i].hold_count++] = (first + hold) % HOLDS;
    }
}

static bool share_a_hold(const Task *a, const Task *b) {
    for (uint32_t i = 0; i < a->details->hold_count; i++)
        for (uint32_t k = 0; k < b->details->hold_count; k++)
            if (a->details->holds[i] == b->details->holds[k])
                return true;
    return false;
}

static bool is_ready(const World *world, uint32_t task) {
    for (uint32_t i = 0; i < world->tasks[task].need_count; i++)
        if (world->states[world->tasks[task].needs[i].task] != STATE_PASSED)
            return false;
    return world->states[task] == STATE_WAITING;
}

static bool needs(const Task *task, uint32_t need) {
    for (uint32_t i = 0; i < task->need_count; i++)
        if (task->needs[i].task == need)
            return true;
    return false;
}

static uint32_t chain_length(const World *world, uint32_t task) {
    uint32_t longest = 0;
    for (uint32_t other = 0; other < world->plan.task_count; other++) {
        uint32_t length = needs(&world->tasks[other], task) ? 1 + chain_length(world, other) : 0;
        longest = length > longest ? length : longest;
    }
    return longest;
}

static void check_start(const World *world, uint32_t task) {
    assert_true(is_ready(world, task));
    assert_true(world->running < world->jobs);
    for (uint32_t other = 0; other < world->plan.task_count; other++) {
        if (other == task)
            continue;
        if (share_a_hold(&world->tasks[task], &world->tasks[other])) {
            assert_int_not_equal(world->states[other], STATE_RUNNING);
            assert_false(is_ready(world, other) && world->ready_at[other] < world->ready_at[task]);
        } else if (is_ready(world, other) && world->tasks[other].details->hold_count == 0) {
            assert_true(chain_length(world, task) >= chain_length(world, other) + (other < task));
        }
    }
}

static void take_decisions(World *world, Scheduler *scheduler) {
    Decision decision;
    while (scheduler_next(scheduler, &decision)) {
        assert_int_equal(world->states[decision.task], STATE_WAITING);
        if (decision.change.state == STATE_RUNNING) {
            check_start(world, decision.task);
            world->running++;
        } else if (decision.change.cause == CAUSE_NEEDS) {
            State cause = world->states[decision.change.subject];
            assert_true(needs(&world->tasks[decision.task], decision.change.subject));
            assert_true(cause == STATE_FAILED || cause == STATE_SKIPPED);
        }
        world->states[decision.task] = decision.change.state;
    }
}

static uint32_t pick_running(const World *world, uint64_t *seed) {
    uint32_t running[COUNT_OF(world->states)], count = 0;
    for (uint32_t task = 0; task < world->plan.task_count; task++)
        if (world->states[task] == STATE_RUNNING)
            running[count++] = task;
    assert_true(count > 0);
    return count ? running[random_below(seed, count)] : 0;
}

static void play(World *world, uint64_t *seed, bool fail_fast) {
    Scheduler *scheduler = scheduler_new(&world->plan, world->jobs, NULL);
    bool stopped = false;
    for (size_t round = 1;; round++) {
        for (uint32_t task = 0; task < world->plan.task_count; task++)
            if (is_ready(world, task) && world->ready_at[task] == 0)
                world->ready_at[task] = round;
        size_t before = world->running;
        take_decisions(world, scheduler);
        assert_true(!stopped || world->running == before);
        for (uint32_t task = 0; task < world->plan.task_count; task++)
            if (is_ready(world, task) && world->tasks[task].details->hold_count == 0)
                assert_int_equal(world->running, world->jobs);
        if (scheduler_is_idle(scheduler))
            break;
        assert_true(world->running > 0);
        uint32_t task = pick_running(world, seed);
        world->states[task] = random_below(seed, 12) ? STATE_PASSED : STATE_FAILED;
        world->running--;
        scheduler_finish(scheduler, task, (TaskChange){.state = world->states[task]});
        if (fail_fast && world->states[task] == STATE_FAILED) {
            scheduler_stop(scheduler, CAUSE_FAIL_FAST, task);
            stopped = true;
        }
    }
    for (uint32_t task = 0; task < world->plan.task_count; task++)
        assert_true(state_is_final(world->states[task]));
    scheduler_free(scheduler);
}

static void play_many(uint64_t seed, bool with_holds, bool fail_fast) {
    static World world;
    for (int i = 0; i < 300; i++) {
        make_random_graph(&world, &seed, with_holds);
        play(&world, &seed, fail_fast);
    }
}

TEST(the_longest_chain_starts_first_and_no_slot_idles) {
    play_many(1, false, false);
}

TEST(holds_exclude_and_nobody_is_overtaken_or_stuck) {
    play_many(2, true, false);
}

TEST(nothing_starts_after_a_stop) {
    play_many(3, true, true);
}

static bool upstream_has_ended(const World *world, uint32_t task) {
    for (uint32_t i = 0; i < world->tasks[task].need_count; i++) {
        uint32_t need = world->tasks[task].needs[i].task;
        if (!state_is_final(world->states[need]) || !upstream_has_ended(world, need))
            return false;
    }
    return true;
}

static void check_safe_start(const World *world, uint32_t task) {
    assert_true(world->tasks[task].always || is_ready(world, task));
    assert_true(world->running < world->jobs);
    for (uint32_t other = 0; other < world->plan.task_count; other++)
        if (world->states[other] == STATE_RUNNING)
            assert_false(share_a_hold(&world->tasks[task], &world->tasks[other]));
}

static void take_decisions_with_rulings(World *world, Scheduler *scheduler) {
    for (Decision decision; scheduler_next(scheduler, &decision);) {
        assert_int_equal(world->states[decision.task], STATE_WAITING);
        assert_true(!world->tasks[decision.task].always || decision.change.state != STATE_SKIPPED);
        if (decision.needs_condition) {
            assert_true(upstream_has_ended(world, decision.task));
            scheduler_admit(scheduler, decision.task);
        } else if (decision.change.state == STATE_RUNNING) {
            check_safe_start(world, decision.task);
            world->running++;
        }
        world->states[decision.task] = decision.change.state;
    }
}

// As a rerun does: some tasks that have ended wait again, and the rest stand as they are.
static Scheduler *rebuild(World *world, Scheduler *old, uint64_t *seed) {
    TaskChange states[MAX_TASKS];
    for (uint32_t task = 0; task < world->plan.task_count; task++) {
        if (state_is_final(world->states[task]) && random_below(seed, 4) == 0)
            world->states[task] = STATE_WAITING;
        states[task] = (TaskChange){.state = world->states[task]};
    }
    scheduler_free(old);
    return scheduler_new(&world->plan, world->jobs, states);
}

static void play_with_upsets(World *world, uint64_t *seed) {
    Scheduler *scheduler = scheduler_new(&world->plan, world->jobs, NULL);
    for (int upsets = 6; world->plan.task_count > 0;) {
        take_decisions_with_rulings(world, scheduler);
        if (scheduler_is_idle(scheduler))
            break;
        uint32_t upset = upsets > 0 ? random_below(seed, 12) : 3;
        upsets -= upset < 3;
        uint32_t task =
            upset == 2 ? random_below(seed, world->plan.task_count) : pick_running(world, seed);
        if (upset == 0) {
            scheduler = rebuild(world, scheduler, seed);
        } else if (upset == 1) {
            scheduler_stop(scheduler, CAUSE_INTERRUPTED, 0);
        } else if (!state_is_final(world->states[task])) {
            world->running -= world->states[task] == STATE_RUNNING;
            world->states[task] = upset == 2   ? STATE_CANCELLED
                                  : upset == 4 ? STATE_FAILED
                                               : STATE_PASSED;
            scheduler_finish(scheduler, task, (TaskChange){.state = world->states[task]});
        }
    }
    for (uint32_t task = 0; task < world->plan.task_count; task++)
        assert_true(state_is_final(world->states[task]));
    scheduler_free(scheduler);
}

TEST(clean_up_comes_last_and_limits_bind_through_reruns_stops_and_cancels) {
    static World world;
    uint64_t seed = 4;
    for (int i = 0; i < 1000; i++) {
        make_random_graph(&world, &seed, true);
        for (uint32_t task = 0; task < world.plan.task_count; task++)
            world.tasks[task].always = random_below(&seed, 6) == 0;
        play_with_upsets(&world, &seed);
    }
}

TEST(a_failure_skips_a_chain_of_any_length) {
    enum { LENGTH = 200000 };
    Arena arena = {0};
    Task *tasks = ARENA_ARRAY(&arena, Task, LENGTH);
    Edge *edges = ARENA_ARRAY(&arena, Edge, LENGTH);
    tasks[0].details = ARENA_NEW(&arena, TaskDetails);
    for (uint32_t i = 1; i < LENGTH; i++) {
        edges[i].task = i - 1;
        tasks[i] = (Task){.needs = &edges[i], .need_count = 1, .details = tasks[0].details};
    }
    const Plan plan = {.tasks = tasks, .task_count = LENGTH};
    Scheduler *scheduler = scheduler_new(&plan, 16, NULL);
    Decision decision;
    assert_true(scheduler_next(scheduler, &decision));
    scheduler_finish(scheduler, decision.task, (TaskChange){.state = STATE_ERRORED});
    uint32_t skipped = 0;
    while (scheduler_next(scheduler, &decision))
        skipped += decision.change.state == STATE_SKIPPED;
    assert_int_equal(skipped, LENGTH - 1);
    assert_true(scheduler_is_idle(scheduler));
    scheduler_free(scheduler);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_chain_starts_first_and_no_slot_idles),
        cmocka_unit_test(holds_exclude_and_nobody_is_overtaken_or_stuck),
        cmocka_unit_test(nothing_starts_after_a_stop),
        cmocka_unit_test(clean_up_comes_last_and_limits_bind_through_reruns_stops_and_cancels),
        cmocka_unit_test(a_failure_skips_a_chain_of_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
