#include "plan/step_plan.h"

#include "plan/check_plan.h"
#include "plan/defaults.h"
#include "plan/lint.h"
#include "plan/repeat_plan.h"
#include "plan/request_plan.h"
#include "plan/section.h"

#define DEFAULT_RETRY_DELAY (100 * MILLISECOND)
#define DEFAULT_POLL_INTERVAL (250 * MILLISECOND)

static Retry read_retry(const Site *site, const Task *task) {
    Entries entries;
    section_read(site, &format_retry, &entries);
    if (task->hold_count)
        site_error(site, "retry is refused in a task that holds a resource: a retry adds requests "
                         "not explicitly listed in the plan while a shared resource is claimed");
    int64_t causes = section_number_or(&entries.at[RETRY_ON], 0);
    return (Retry){.attempts = (uint32_t)section_number_or(&entries.at[RETRY_ATTEMPTS], 1),
                   .on_connect = causes & 1 << RETRY_ON_CONNECT,
                   .on_5xx = causes & 1 << RETRY_ON_5XX,
                   .delay = section_number_or(&entries.at[RETRY_DELAY], DEFAULT_RETRY_DELAY)};
}

static void read_request(const Entry *http, const Context *context, Step *step) {
    if (!http->valid)
        return;
    Site site = http->site;
    site.line = step->line;
    site.keeps_line = true;
    request_plan_read(&site, context, &step->request);
}

static void read_wait(const Site *site, const Context *request, Step *step) {
    Entries entries;
    section_read(site, &format_wait, &entries);
    step->interval = section_number_or(&entries.at[WAIT_INTERVAL], DEFAULT_POLL_INTERVAL);
    read_request(&entries.at[WAIT_HTTP], request, step);
    const Entry *until = &entries.at[WAIT_UNTIL];
    if (!until->valid)
        return;
    size_t faults = site->source->load->fault_count;
    const Context context = {.stage = STAGE_RESPONSE, .task = request->task, .mode = step->mode};
    step->until = check_plan_read_assertions(&until->site, &context, step);
    if (step->until.count == 0 && site->source->load->fault_count == faults)
        site_error(&until->site, "is empty; say what to wait for, such as status == 200");
}

static void read_sending(const Entries *entries, const Task *task, Context *request, Step *step) {
    const Entry *retry = &entries->at[STEP_RETRY], *repeat = &entries->at[STEP_REPEAT];
    if (!entries->at[STEP_WAIT_FOR].written) {
        if (retry->valid)
            step->retry = read_retry(&retry->site, task);
        if (repeat->valid)
            repeat_plan_read(&repeat->site, request, step);
        return;
    }
    request->mode = step->mode = STEP_POLL;
    if (retry->valid)
        site_error(&retry->site,
                   "a waitFor step takes no retry: it already sends until its timeout");
    if (repeat->valid) {
        site_error(&repeat->site,
                   "a waitFor step takes no repeat: it already sends until its timeout");
        site_lose(&repeat->site, "repeat");
    }
}

static void read_todos(const Site *list, Step *step) {
    Load *load = list->source->load;
    Todo *todos = ARENA_ARRAY(load->arena, Todo, site_count(list));
    for (size_t i = 0; i < site_count(list); i++) {
        Site item = site_at(list, i);
        Slice text = {0};
        if (!site_text(&item, "text that says what is left to do", &text))
            continue;
        todos[step->todo_count++] = (Todo){arena_copy(load->arena, text), item.line};
        Slice first_line = slice_split(&text, '\n');
        if (load->options->skip_secrets)
            site_todo(&item, "this step fails until this is done and removed: %.*s",
                      SLICE_ARG(first_line));
    }
    step->todos = todos;
}

static void read_entries(const Site *site, const Entries *entries, uint32_t task, Step *step) {
    Load *load = site->source->load;
    const Entry *http = &entries->at[STEP_HTTP], *wait = &entries->at[STEP_WAIT_FOR];
    if (http->written && wait->written)
        site_error(site, "a step has one of http and waitFor, and this one has both; the request "
                         "to poll goes inside waitFor");
    if (!http->written && !wait->written && !entries->has_stray)
        site_error(site, "a step needs http or waitFor");
    if (entries->at[STEP_NAME].valid)
        step->name = arena_copy(load->arena, entries->at[STEP_NAME].text);
    step->timeout = section_number_or(&entries->at[STEP_TIMEOUT], defaults_timeout(site->source));
    step->skips_contract = !section_number_or(&entries->at[STEP_OPENAPI], true);
    Context request = {.stage = STAGE_REQUEST, .task = task};
    read_sending(entries, &load->tasks.items[task].task, &request, step);
    read_request(http, &request, step);
    if (wait->valid)
        read_wait(&wait->site, &request, step);
    const Context context = {.stage = STAGE_RESPONSE, .task = task, .mode = step->mode};
    if (entries->at[STEP_ASSERT].valid)
        step->asserts = check_plan_read_assertions(&entries->at[STEP_ASSERT].site, &context, step);
    if (entries->at[STEP_RESULTS].valid)
        check_plan_read_results(&entries->at[STEP_RESULTS].site, &context, step);
    if (entries->at[STEP_TODO].valid)
        read_todos(&entries->at[STEP_TODO].site, step);
}

void step_plan_read(const Site *site, uint32_t task, size_t index) {
    Load *load = site->source->load;
    const TaskDraft *draft = &load->tasks.items[task];
    Step *step = &draft->steps[index];
    *step = (Step){.line = site->line,
                   .count = 1,
                   .retry.attempts = 1,
                   .kind = step_kinds[0],
                   .spec = &step->request};
    size_t faults = load->fault_count;
    Entries entries;
    if (section_read(site, &format_step, &entries))
        read_entries(site, &entries, task, step);
    else
        site_lose(site, "results");
    // Without all of its assertions, a step would draw warnings that it has not earned.
    if (load->fault_count == faults && !site_lost(site, "assert"))
        lint_step(site, &draft->task, step);
}
