#include "run/step/renewal.h"

#include "run/step/active_task.h"

#include <utlist.h>

// Two short-lived logins could each make the other due for ever.
enum { MAX_WAITS_PER_LOGIN = 3 };

typedef struct Renewal {
    TaskOwner owner;
    Login *login;
    ActiveTask *task;
    ActiveStep *host; // which asked first
    Edition *edition;
    RenewalWaiter *waiters;    // from the last
    VECTOR(Transcript *) sent; // kept back until all the secrets in them are known
    StepResult *fault;         // of the step that ended it, or NULL
} Renewal;

static const Task *task_of(const Login *login) {
    return &login->generation->plan->tasks[login->task];
}

// As the graph shows it.
static Slice name_of(const Login *login, Arena *arena) {
    const Plan *plan = login->generation->plan;
    uint32_t files = 0;
    for (uint32_t i = 0; i < plan->file_count; i++)
        files += plan->files[i].has_tasks;
    return files > 1 ? plan_full_name(plan, task_of(login), arena) : task_of(login)->name;
}

void renewal_route_transcript(const TaskContext *task, uint32_t step, Transcript *transcript) {
    if (!task->renews)
        publisher_transcript_again(&task->run->publisher, task->latest_index, step, transcript);
    else if (task->run->publisher.keep.transcripts)
        VECTOR_PUSH(&task->renews->renewal->sent, transcript_retain(transcript));
}

void renewal_route_step(const TaskContext *task, StepResult *result) {
    if (!task->renews) {
        publisher_step(&task->run->publisher, task->latest_index, result);
        return;
    }
    Renewal *renewal = task->renews->renewal;
    for (size_t i = 0; i < result->renewed_count; i++)
        renewals_add(&renewal->host->renewals, result->renewed[i]);
    if (result->state == STATE_FAILED || result->state == STATE_ERRORED)
        renewal->fault = result;
    else
        step_result_free(result);
}

// Where a secret result was not found, any string of a body may be it.
static void publish_sent(Renewal *renewal, Slice name) {
    const bool with_bodies = !renewal->fault || !renewal->fault->lost_secret;
    for (size_t i = 0; i < renewal->sent.count; i++) {
        Transcript *copy = transcript_compact(renewal->sent.items[i], with_bodies);
        if (copy->role != ROLE_RENEWAL)
            transcript_add_note(copy, NOTE_RENEWS, name);
        copy->role = ROLE_RENEWAL;
        renewal_route_transcript(renewal->host->task, renewal->host->index, copy);
        transcript_release(copy);
        transcript_release(renewal->sent.items[i]);
    }
    VECTOR_FREE(&renewal->sent);
}

// It quotes no value, which only a verdict knows how to hide.
static Slice describe_fault(const Renewal *renewal, Slice name, Arena *arena) {
    const StepResult *fault = renewal->fault;
    const Step *step = &task_of(renewal->login)->steps[fault->step];
    uint32_t line = fault->error_line ? fault->error_line : step->line;
    Slice cause = fault->error;
    const Verdict *verdict = step_result_first_failure(fault);
    if (verdict && !cause.len) {
        line = verdict->line;
        cause = arena_format(arena, "`%.*s` %s", SLICE_ARG(slice_trim(verdict->source)),
                             verdict->kind == CHECK_FAIL_IF ? "held" : "did not hold");
    }
    return arena_format(arena, "the renewal of %.*s failed at %.*s:%u: %.*s", SLICE_ARG(name),
                        SLICE_ARG(renewal->login->generation->plan->files[step->file].path), line,
                        SLICE_ARG(cause));
}

static void fail(ActiveStep *step, const StepResult *cause, Slice words) {
    if (step->fault)
        return;
    active_step_fault(step, words);
    step_result_show(step->fault, cause->shown, cause->shown_count);
    step->fault->lost_secret = cause->lost_secret;
    step->fault->lost_in_headers = cause->lost_in_headers;
}

// From the last, since each goes back to the head of the queue for slots.
static void resume_all(Renewal *renewal, Slice name, Arena *arena) {
    const Slice words = renewal->fault ? describe_fault(renewal, name, arena) : SLICE("");
    while (renewal->waiters) {
        RenewalWaiter *waiter = renewal->waiters;
        DL_DELETE(renewal->waiters, waiter);
        waiter->renewal = NULL;
        if (renewal->fault)
            fail(waiter->step, renewal->fault, words);
        waiter->resume(waiter);
    }
}

static void end_renewal(TaskOwner *owner, const TaskContext *task, TaskChange end) {
    Renewal *renewal = (Renewal *)owner;
    Login *login = renewal->login;
    ActiveStep *host = renewal->host;
    Arena arena = {0};
    const Slice name = name_of(login, &arena);
    login->renewal = NULL;
    renewal->task = NULL;
    renewal->edition->jar = task->jar;
    login_add_attempt(&task->run->logins, login, renewal->edition, end.state == STATE_PASSED);
    if (end.state == STATE_PASSED)
        renewals_add(&host->renewals, (Renewed){name, 1});
    // Its `when` has skipped every step, so there is nothing to renew.
    if (end.state == STATE_SKIPPED)
        login->due = NANOS_NEVER;
    host->requests += end.requests;
    publish_sent(renewal, name);
    resume_all(renewal, name, &arena);
    step_result_free(renewal->fault);
    arena_free(&arena);
    free(renewal);
    host->hosted--;
    active_step_settle(host);
}

static void start_renewal(Login *login, ActiveStep *host) {
    Renewal *renewal = login->renewal = MEMORY_NEW(Renewal);
    *renewal = (Renewal){{end_renewal}, login, .host = host, .edition = MEMORY_NEW(Edition)};
    host->hosted++;
    renewal->task = active_task_start(
        &renewal->owner,
        (TaskContext){.run = host->run,
                      .generation = login->generation,
                      .index = login->task,
                      .jar = login->first_jar ? cookie_jar_copy(login->first_jar) : NULL,
                      .renews = login,
                      .renewed = &renewal->edition->renewed.results});
}

// Only rendering tells what a request reads, through its defaults, its row and its flow.
static Login *find_due(const RenewalWaiter *waiter, uint32_t call) {
    const ActiveStep *step = waiter->step;
    Leases *leases = step->task->leases;
    const Nanos since = waiter->waits ? waiter->since : NANOS_NEVER;
    const bool sends = step->planned->kind->takes_slot || step->planned->kind->has_body;
    if (!sends || !leases_find_due(leases, NULL, since))
        return NULL;
    const Credentials *credentials = leases_credentials(leases);
    if (waiter->waits >= MAX_WAITS_PER_LOGIN * credentials->count)
        return NULL;
    StepScope scope = active_step_scope(step, call, credentials);
    scope.logins_read = MEMORY_ARRAY(bool, credentials->count);
    Transcript *trial = transcript_new("");
    call_render(step->planned->kind,
                &(Call){.spec = step->planned->spec,
                        .opens = step->planned->details->opens,
                        .secrets = &step->run->publisher.finder},
                &scope.scope, trial, &(Error){0});
    transcript_release(trial);
    Login *login = leases_find_due(leases, scope.logins_read, since);
    free(scope.logins_read);
    return login;
}

bool renewal_await(RenewalWaiter *waiter, uint32_t call) {
    Login *login = find_due(waiter, call);
    if (!login) {
        waiter->waits = 0;
        return false;
    }
    if (waiter->waits++ == 0)
        waiter->since = clock_now();
    if (!login->renewal)
        start_renewal(login, waiter->step);
    waiter->renewal = login->renewal;
    DL_PREPEND(login->renewal->waiters, waiter);
    return true;
}

// One that spends a refresh token goes on, or the clean-ups could not log in.
void renewal_leave(RenewalWaiter *waiter) {
    Renewal *renewal = waiter->renewal;
    if (!renewal)
        return;
    DL_DELETE(renewal->waiters, waiter);
    waiter->renewal = NULL;
    if (!renewal->waiters && renewal->task && !task_of(renewal->login)->rotates)
        active_task_cancel(renewal->task, CAUSE_INTERRUPTED);
}
