#include "run/step/login.h"

#include "run/run_context.h"

// A server may round an expiry down to a whole second, and a request takes time to reach it.
#define LEAST_MARGIN (2 * SECOND)
enum { MARGIN_SHARE = 10 };

typedef struct {
    Login *login;
    uint32_t task; // in the plan of the task that holds it
    bool lends_cookies;
} Lease;

struct Leases {
    Arena arena; // holds the credentials
    VECTOR(Lease) all;
    const Credentials *credentials;
    Login *own; // where the task is a login
    bool is_renewal;
    Nanos own_due;
};

static void release(Login *login) {
    if (!login || --login->references > 0)
        return;
    if (login->lent) {
        release(login->lent);
        free(login);
        return;
    }
    while (login->attempts) {
        Edition *edition = CONTAINER_OF(login->attempts, Edition, renewed);
        login->attempts = edition->renewed.older;
        results_free(&edition->renewed.results);
        cookie_jar_free(edition->jar);
        free(edition);
    }
    for (uint32_t i = 0; i < login->generation->plan->tasks[login->task].step_count; i++)
        results_free(&login->kept[i]);
    free(login->kept);
    results_free(&login->before.results);
    cookie_jar_free(login->first_jar);
    generation_release(login->generation);
    free(login);
}

void logins_free(Logins *logins) {
    if (logins->lender)
        workers_lock(logins->lender->workers);
    for (size_t i = 0; i < logins->all.count; i++)
        release(logins->all.items[i]);
    if (logins->lender)
        workers_unlock(logins->lender->workers);
    VECTOR_FREE(&logins->all);
}

Logins logins_borrow(RunContext *lender) {
    Logins logins = {.editions = lender->logins.editions, .lender = lender};
    for (size_t i = 0; i < lender->logins.all.count; i++) {
        Login *lent = lender->logins.all.items[i], *login = MEMORY_NEW(Login);
        *login = *lent;
        login->references = 1;
        login->renewal = NULL;
        login->lent = lent;
        lent->references++;
        VECTOR_PUSH(&logins.all, login);
    }
    return logins;
}

// An undo is a copy of its task.
static bool is_login(const Task *task) {
    return task->expires && !task->always;
}

// NULL where the task has not run.
static Login **find(const Logins *logins, const Plan *plan, const Task *task) {
    for (size_t i = 0; i < logins->all.count; i++) {
        const Plan *own_plan = logins->all.items[i]->generation->plan;
        const Task *known = &own_plan->tasks[logins->all.items[i]->task];
        if (slice_equal(known->name, task->name) &&
            slice_equal(own_plan->files[known->file].path, plan->files[task->file].path))
            return &logins->all.items[i];
    }
    return NULL;
}

void logins_expire(const Logins *logins, const Plan *plan, uint32_t task) {
    Login **found = is_login(&plan->tasks[task]) ? find(logins, plan, &plan->tasks[task]) : NULL;
    if (found)
        (*found)->due = clock_now();
}

static Leases *leases_of(TaskContext *task) {
    if (!task->leases) {
        task->leases = MEMORY_NEW(Leases);
        task->leases->own_due = NANOS_NEVER;
    }
    return task->leases;
}

static void take_lease(TaskContext *task, uint32_t from, bool lends_cookies) {
    const Plan *plan = task->generation->plan;
    Login **found =
        is_login(&plan->tasks[from]) ? find(&task->run->logins, plan, &plan->tasks[from]) : NULL;
    if (!found)
        return;
    Leases *leases = leases_of(task);
    for (size_t i = 0; i < leases->all.count; i++)
        if (leases->all.items[i].task == from)
            return;
    (*found)->references++;
    VECTOR_PUSH(&leases->all, (Lease){*found, from, lends_cookies});
}

static void take_leases(TaskContext *task) {
    const Plan *plan = task->generation->plan;
    const Task *planned = task_context_task(task);
    for (uint32_t giver = task->index;
         task->jar && plan_find_jar_source(plan, &plan->tasks[giver], &giver);)
        take_lease(task, giver, true);
    if (planned->details->undo)
        take_lease(task, planned->needs[0].task, false);
    // An undo reads through the edges of the task that it undoes.
    planned = planned->details->undo ? &plan->tasks[planned->needs[0].task] : planned;
    for (const Edge *need = planned->needs; need < planned->needs + planned->need_count; need++)
        if (need->results.len)
            take_lease(task, need->task, false);
}

// A rerun goes on from the last refresh token, for the first is spent. After an edit, such as of
// the server or of that token, it starts afresh.
static void inherit_results(Login *login, const Task *planned, const Login *earlier) {
    const Task *was = &earlier->generation->plan->tasks[earlier->task];
    if (!planned->rotates || !planned->fingerprint || !was->fingerprint ||
        planned->fingerprint->requests != was->fingerprint->requests)
        return;
    Results *into = &login->before.results;
    const Results *sources[] = {&earlier->before.results,
                                earlier->attempts ? &earlier->attempts->results
                                                  : &earlier->generation->results[earlier->task]};
    for (size_t source = COUNT_OF(sources); source-- > 0;) {
        for (size_t i = sources[source]->members.count; i-- > 0;) {
            const Member member = sources[source]->members.items[i];
            if (results_find(into, member.key).kind == VALUE_ABSENT)
                results_add(into, arena_copy(&into->arena, member.key), member.value);
        }
    }
}

static Login *begin_login(const TaskContext *task, Login **earlier) {
    Login *login = MEMORY_NEW(Login);
    const Task *planned = task_context_task(task);
    *login = (Login){.references = 1,
                     .generation = generation_retain(task->generation),
                     .task = task->index,
                     .renewed = login_steps_find(planned),
                     .kept = MEMORY_ARRAY(Results, planned->step_count),
                     .first_jar = task->jar ? cookie_jar_copy(task->jar) : NULL,
                     .due = NANOS_NEVER};
    if (earlier) {
        inherit_results(login, planned, *earlier);
        release(*earlier);
        *earlier = login;
    } else {
        VECTOR_PUSH(&task->run->logins.all, login);
    }
    return login;
}

void login_begin_task(TaskContext *task) {
    const Task *planned = task_context_task(task);
    Logins *logins = &task->run->logins;
    if (logins->all.count)
        take_leases(task);
    if (!is_login(planned))
        return;
    Leases *leases = leases_of(task);
    leases->is_renewal = task->renews != NULL;
    leases->own = task->renews ? task->renews
                               : begin_login(task, find(logins, task->generation->plan, planned));
    leases->own->references++;
}

void login_end_task(TaskContext *task, State state) {
    Leases *leases = task->leases;
    if (!leases)
        return;
    if (leases->own && (state == STATE_PASSED || !leases->is_renewal)) {
        leases->own->due = leases->own_due;
        leases->own->renewed_at = clock_now();
    }
    if (task->saved && leases->credentials && leases->credentials->newest)
        task->saved->read_renewed = true;
    for (size_t i = 0; i < leases->all.count; i++)
        release(leases->all.items[i].login);
    release(leases->own);
    VECTOR_FREE(&leases->all);
    arena_free(&leases->arena);
    free(leases);
    task->leases = NULL;
}

static void add_attempt(Logins *logins, Login *login, Edition *edition, bool has_passed) {
    Results *results = &edition->renewed.results;
    const Results *last =
        login->attempts ? &login->attempts->results : &login->generation->results[login->task];
    for (size_t i = 0; i < last->members.count; i++) {
        const Slice name = last->members.items[i].key;
        if (results_find(results, name).kind == VALUE_ABSENT)
            results_add(results, name, results_find(last, name));
    }
    edition->renewed.older = login->attempts;
    login->attempts = &edition->renewed;
    if (has_passed) {
        edition->number = ++logins->editions;
        login->edition = edition;
    }
}

void login_add_attempt(Logins *logins, Login *login, Edition *edition, bool has_passed) {
    if (!login->lent) {
        add_attempt(logins, login, edition, has_passed);
        return;
    }
    workers_lock(logins->lender->workers);
    add_attempt(&logins->lender->logins, login->lent, edition, has_passed);
    if (has_passed)
        login->lent->due = login->due;
    login->attempts = login->lent->attempts;
    login->edition = login->lent->edition;
    workers_unlock(logins->lender->workers);
}

static void copy_results(Results *to, const Results *from, size_t first) {
    for (size_t i = first; i < from->members.count; i++)
        results_add(to, from->members.items[i].key, from->members.items[i].value);
}

static bool runs_once(const TaskContext *task, uint32_t index) {
    return task->leases && task->leases->own &&
           login_steps_runs_once(task_context_task(task), task->leases->own->renewed, index);
}

void login_keep_step(TaskContext *task, uint32_t index, size_t results_before) {
    if (task->renews || !runs_once(task, index))
        return;
    Login *login = task->leases->own;
    copy_results(&login->kept[index], task_context_results(task), results_before);
    if (task->jar && index < login->renewed.first) {
        cookie_jar_free(login->first_jar);
        login->first_jar = cookie_jar_copy(task->jar);
    }
}

bool login_replay_step(TaskContext *task, uint32_t index) {
    if (!task->renews || !runs_once(task, index))
        return false;
    copy_results(task_context_results(task), &task->renews->kept[index], 0);
    return true;
}

void login_settle_params(TaskContext *task, uint32_t index, uint32_t first, Results *params) {
    Login *login = task->leases ? task->leases->own : NULL;
    if (!login || first >= login->renewed.first || runs_once(task, index))
        return;
    if (task->renews)
        copy_results(params, &login->kept[index], 0);
    else
        copy_results(&login->kept[index], params, 0);
}

static int compare_editions(const void *left, const void *right) {
    const Edition *a = *(const Edition *const *)left, *b = *(const Edition *const *)right;
    return (a->number > b->number) - (a->number < b->number);
}

static const Credentials *gather(Leases *leases, uint64_t newest) {
    size_t count = 0, jar_count = 0;
    LoginResults *results = ARENA_ARRAY(&leases->arena, LoginResults, leases->all.count + 1);
    const Edition **jars = ARENA_ARRAY(&leases->arena, const Edition *, leases->all.count + 1);
    for (; count < leases->all.count; count++) {
        const Lease *lease = &leases->all.items[count];
        const Edition *edition = lease->login->edition;
        results[count] = (LoginResults){lease->task, edition ? &edition->renewed : NULL};
        if (lease->lends_cookies && edition && edition->jar)
            jars[jar_count++] = edition;
    }
    // Also an attempt that failed may have spent a refresh token, and captured the next.
    if (leases->is_renewal)
        results[count++] = (LoginResults){leases->own->task, leases->own->attempts};
    else if (leases->own && leases->own->before.results.members.count)
        results[count++] = (LoginResults){leases->own->task, &leases->own->before};
    qsort((void *)jars, jar_count, sizeof *jars, compare_editions);
    const Credentials credentials = {results, count, jars, jar_count, newest};
    return ARENA_COPY_ARRAY(&leases->arena, &credentials, 1);
}

const Credentials *leases_credentials(Leases *leases) {
    uint64_t newest = 0;
    for (size_t i = 0; i < leases->all.count; i++) {
        const Edition *edition = leases->all.items[i].login->edition;
        newest = edition && edition->number > newest ? edition->number : newest;
    }
    if (!leases->credentials || leases->credentials->newest != newest)
        leases->credentials = gather(leases, newest);
    return leases->credentials;
}

Login *leases_find_due(const Leases *leases, const bool *is_read, Nanos since) {
    const Nanos now = clock_now();
    for (size_t i = 0; i < leases->all.count; i++) {
        Login *login = leases->all.items[i].login;
        bool is_used = !is_read || is_read[i] || leases->all.items[i].lends_cookies;
        bool is_futile = login->renewed_at >= since && login->renewed_at >= login->due;
        if (is_used && now >= login->due && !is_futile)
            return login;
    }
    return NULL;
}

void leases_note_validity(Leases *leases, Nanos sent_at, Nanos valid_for) {
    Nanos margin =
        valid_for / MARGIN_SHARE > LEAST_MARGIN ? valid_for / MARGIN_SHARE : LEAST_MARGIN;
    Nanos due = clock_after(sent_at, margin < valid_for / 2 ? valid_for - margin : valid_for / 2);
    leases->own_due = due < leases->own_due ? due : leases->own_due;
}

void credentials_enter_scope(const Credentials *credentials, StepScope *scope) {
    scope->logins = credentials->results;
    scope->login_count = credentials->count;
}

void credentials_enter_jar(const Credentials *credentials, CookieJar *jar) {
    for (size_t i = 0; jar && i < credentials->jar_count; i++)
        cookie_jar_refresh(jar, credentials->jars[i]->jar, credentials->jars[i]->number);
}
