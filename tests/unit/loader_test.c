#include "testing.h"

#include "base/file.h"
#include "kinds/http/load/request_plan.h"
#include "plan/format/format.h"
#include "plan/load/loader.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PING "{ http: { url: 'http://h/' }, assert: [status == 200] }"

static Plan *try_load(Slice text, Problems *problems) {
    int descriptor = memfd_create("plan", 0);
    assert_true(file_write_all(descriptor, text));
    char path[64];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    const LoadOptions options = {.paths = (const char *[]){path},
                                 .path_count = 1,
                                 .run_id = SLICE("run"),
                                 .default_timeout = 30 * SECOND};
    Plan *plan = loader_load(&options, problems);
    close(descriptor);
    return plan;
}

static Plan *load(const char *text) {
    Problems problems = {0};
    Plan *plan = try_load(slice_of(text), &problems);
    Buffer report = {0};
    problems_write(&report, &problems);
    assert_slice_equal(buffer_slice(&report), "");
    problems_free(&problems);
    return plan;
}

static void assert_header_names(const Task *task, const char *expected) {
    Buffer names = {0};
    FieldPlans headers = ((const RequestPlan *)task->steps[0].spec)->headers;
    for (size_t i = 0; i < headers.count; i++)
        buffer_format(&names, "%s%.*s", i ? " " : "", SLICE_ARG(headers.items[i].name));
    assert_slice_equal(buffer_slice(&names), expected);
    buffer_free(&names);
}

TEST(needs_and_reads_of_one_task_make_one_edge) {
    Plan *plan = load("tasks:\n"
                      "- name: a\n"
                      "  needs: [b, b]\n"
                      "  steps:\n"
                      "  - http: { url: 'http://h/{{ tasks.b.results.token }}' }\n"
                      "    assert: [body == tasks.b.results.id, body != tasks.b.results.token]\n"
                      "- name: b\n"
                      "  steps: [{ <<: " PING ", results: { token: body, id: status } }]\n");
    assert_int_equal(plan->tasks[0].need_count, 1);
    assert_int_equal(plan->tasks[0].needs[0].task, 1);
    assert_slice_equal(plan->tasks[0].needs[0].results, "id, token");
    assert_int_equal(plan->tasks[1].need_count, 0);
    plan_free(plan);
}

TEST(a_default_skips_the_task_it_reads_and_its_ancestors) {
    Plan *plan =
        load("defaults:\n"
             "  headers: { A: plain, B: '{{ tasks.login.results.t }}' }\n"
             "tasks:\n"
             "- { name: seed, steps: [" PING "] }\n"
             "- { name: login, needs: seed, steps: [{ <<: " PING ", results: { t: body } }] }\n"
             "- { name: user, steps: [" PING "] }\n"
             "- name: anonymous\n"
             "  steps: [{ <<: " PING ", http: { url: 'http://h/', headers: { b: null } } }]\n");
    assert_header_names(&plan->tasks[0], "A");
    assert_header_names(&plan->tasks[1], "A");
    assert_header_names(&plan->tasks[2], "A B");
    assert_header_names(&plan->tasks[3], "b A");
    assert_int_equal(plan->tasks[2].need_count, 1);
    assert_int_equal(plan->tasks[3].need_count, 0);
    plan_free(plan);
}

TEST(two_defaults_that_read_two_tasks_make_no_cycle) {
    Plan *plan = load("defaults:\n"
                      "  headers: { A: '{{ tasks.a.results.t }}', B: '{{ tasks.b.results.t }}' }\n"
                      "tasks:\n"
                      "- { name: a, steps: &steps [{ <<: " PING ", results: { t: body } }] }\n"
                      "- { name: b, steps: *steps }\n"
                      "- { name: c, steps: *steps }\n");
    assert_header_names(&plan->tasks[0], "");
    assert_header_names(&plan->tasks[1], "A");
    assert_header_names(&plan->tasks[2], "A B");
    plan_free(plan);
}

TEST(a_result_is_secret_if_it_reaches_a_credential_through_other_results) {
    Plan *plan = load(
        "tasks:\n"
        "- name: use\n"
        "  steps:\n"
        "  - <<: " PING "\n"
        "    http: { url: 'http://h/', headers: { cookie: '{{ tasks.copy.results.c }}' } }\n"
        "- name: copy\n"
        "  steps: [{ <<: " PING ", results: { c: tasks.login.results.raw } }]\n"
        "- name: login\n"
        "  steps: [{ <<: " PING ", results: { raw: body, id: body, k: { secret: body } } }]\n");
    const Capture *login = plan->tasks[2].steps[0].captures;
    assert_int_equal(plan->tasks[1].steps[0].captures[0].secrecy, SECRECY_INFERRED);
    assert_int_equal(login[0].secrecy, SECRECY_INFERRED);
    assert_int_equal(login[1].secrecy, SECRECY_NONE);
    assert_int_equal(login[2].secrecy, SECRECY_DECLARED);
    plan_free(plan);
}

TEST(the_plan_knows_literal_credentials_and_those_of_env) {
    Plan *plan = load("env:\n"
                      "  header: 'Key {{ env.admin.key }}'\n"
                      "  admin: { key: long-enough, user: not-a-secret }\n"
                      "  short: abc\n"
                      "tasks:\n"
                      "- name: a\n"
                      "  steps:\n"
                      "  - <<: " PING "\n"
                      "    http:\n"
                      "      url: http://h/\n"
                      "      headers:\n"
                      "        Authorization: Bearer literal-token\n"
                      "        X-Api-Key: ['{{ env.header }}', '{{ env.short }}']\n");
    Buffer secrets = {0};
    for (const Field *it = plan->secrets.items; it < plan->secrets.items + plan->secrets.count;
         it++)
        buffer_format(&secrets, "%.*s=%.*s;", SLICE_ARG(it->name), SLICE_ARG(it->value));
    assert_slice_equal(buffer_slice(&secrets),
                       "=literal-token;header=Key long-enough;admin=long-enough;");
    buffer_free(&secrets);
    plan_free(plan);
}

TEST(a_timeout_is_the_steps_then_the_defaults_then_the_options) {
    Plan *plan = load("defaults: { timeout: 2s }\n"
                      "tasks: [{ name: a, steps: [{ <<: " PING ", timeout: 1.5s }, " PING "] }]\n");
    assert_int_equal(plan->tasks[0].steps[0].details->timeout, 1500 * MILLISECOND);
    assert_int_equal(plan->tasks[0].steps[1].details->timeout, 2 * SECOND);
    plan_free(plan);
    plan = load("tasks: [{ name: a, steps: [" PING "] }]\n");
    assert_int_equal(plan->tasks[0].steps[0].details->timeout, 30 * SECOND);
    plan_free(plan);
}

TEST(response_fields_cover_until_assertions_and_results) {
    Plan *plan = load("tasks:\n"
                      "- name: a\n"
                      "  steps:\n"
                      "  - waitFor: { http: { url: 'http://h/' }, until: status == 200 }\n"
                      "    assert: [reused]\n"
                      "    results: { t: { secret: body.token } }\n");
    const Step *step = plan->tasks[0].steps;
    NameSet wanted = NAME_BIT(name_find(SLICE("status"))) | NAME_BIT(name_find(SLICE("reused"))) |
                     NAME_BIT(name_find(SLICE("body")));
    assert_int_equal(step->details->response_fields & wanted, wanted);
    assert_int_equal(step->details->response_fields & NAME_BIT(name_find(SLICE("text"))), 0);
    assert_int_equal(step->details->interval, 250 * MILLISECOND);
    plan_free(plan);
}

TEST(the_format_lists_every_section_that_a_key_holds) {
    for (const Section *const *section = format_sections; *section; section++) {
        for (size_t i = 0; i < (*section)->key_count; i++) {
            const FormatKey *key = &(*section)->keys[i];
            const Section *const *listed = format_sections;
            while (*listed && *listed != key->section)
                listed++;
            assert_ptr_equal(*listed, key->section);
            assert_ptr_equal(format_find_key(*section, slice_of(key->name)), key);
        }
    }
}

static const char sound_plan[] =
    "env: { host: h, base: 'http://{{ env.host }}', key: { secretRef: PATH }, n: [1, 2] }\n"
    "defaults: { baseUrl: '{{ env.base }}', headers: { Cookie: '{{ tasks.a.results.t }}' } }\n"
    "tasks:\n"
    "- name: a\n"
    "  holds: [x]\n"
    "  steps:\n"
    "  - http: &post { method: POST, url: /a, json: { k: '{{ env.key }}', l: [1, null] } }\n"
    "    assert: [status == 200, body.l all (it > 0)]\n"
    "    results: { t: { secret: body.t }, u: body.u }\n"
    "  - waitFor: { http: *post, until: [body == results.u], interval: 1s }\n"
    "- name: b\n"
    "  needs: [a]\n"
    "  steps:\n"
    "  - http: { method: PUT, url: '/{{ repeat.index }}', multipart: { fields: { a: b } } }\n"
    "    retry: { on: [5xx], attempts: 2 }\n"
    "    repeat: { count: 2, mode: parallel }\n"
    "    assert:\n"
    "    - responses count 2\n";

TEST(a_damaged_plan_loads_whole_or_is_refused_with_an_error) {
    static const char noise[] = " \n:-,{}[]'\"!#&*ax0.";
    uint64_t seed = 11;
    size_t refused = 0;
    for (int round = 0; round < 3000; round++) {
        char text[sizeof sound_plan];
        memcpy(text, sound_plan, sizeof text);
        for (uint32_t edits = 1 + random_below(&seed, 2); edits > 0; edits--)
            text[random_below(&seed, sizeof text - 1)] =
                noise[random_below(&seed, sizeof noise - 1)];
        Problems problems = {0};
        Plan *plan = try_load(slice_of(text), &problems);
        assert_int_equal(plan == NULL, problems.error_count > 0);
        for (size_t i = 0; plan && i < plan->task_count; i++) {
            for (size_t j = 0; j < plan->tasks[i].step_count; j++)
                assert_non_null(((const RequestPlan *)plan->tasks[i].steps[j].spec)->url);
        }
        refused += plan == NULL;
        plan_free(plan);
        problems_free(&problems);
    }
    assert_in_range(refused, 2000, 2990);
}

TEST(a_task_without_needs_or_steps_has_empty_arrays_of_them) {
    Plan *plan =
        load("tasks: [{ name: a, steps: [" PING "] },"
             "{ name: b, each: [{ id: 1 }], steps: [{ http: { url: 'http://h/{{ row.id }}' },"
             "assert: [status == 200] }] }]");
    assert_int_equal(plan->task_count, 3);
    for (uint32_t i = 0; i < plan->task_count; i++)
        assert_true(plan->tasks[i].needs && plan->tasks[i].steps);
    plan_free(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(needs_and_reads_of_one_task_make_one_edge),
        cmocka_unit_test(a_default_skips_the_task_it_reads_and_its_ancestors),
        cmocka_unit_test(two_defaults_that_read_two_tasks_make_no_cycle),
        cmocka_unit_test(a_result_is_secret_if_it_reaches_a_credential_through_other_results),
        cmocka_unit_test(the_plan_knows_literal_credentials_and_those_of_env),
        cmocka_unit_test(a_timeout_is_the_steps_then_the_defaults_then_the_options),
        cmocka_unit_test(response_fields_cover_until_assertions_and_results),
        cmocka_unit_test(the_format_lists_every_section_that_a_key_holds),
        cmocka_unit_test(a_task_without_needs_or_steps_has_empty_arrays_of_them),
        cmocka_unit_test(a_damaged_plan_loads_whole_or_is_refused_with_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
