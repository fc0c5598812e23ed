#include "tui/prompt/eval_thread.h"

#include "base/system.h"

// What a scope was made from.
typedef struct {
    uint32_t graph, task, step;
    const Transcript *transcript; // which the scope retains
    const StepResult *result;
    size_t finished; // tasks
} Origin;

struct EvalThread {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t asked;
    Wakeup answered;
    atomic_bool is_abandoned;

    // Under the lock. Only the asking thread changes the question.
    Buffer source;
    Question question;
    bool is_new, is_closing;
    bool replaces_scope;
    PromptScope *next_scope; // NULL for a rest
    PromptResult *result;

    bool is_active; // these two are the asking thread's
    Origin origin;
};

static void answer(EvalThread *evaluator, PromptScope **scope) {
    Arena arena = {0};
    Question question = evaluator->question;
    question.source = arena_copy(&arena, buffer_slice(&evaluator->source));
    PromptScope *old = evaluator->replaces_scope ? *scope : NULL;
    if (evaluator->replaces_scope)
        *scope = evaluator->next_scope;
    evaluator->next_scope = NULL;
    evaluator->is_new = evaluator->replaces_scope = false;
    evaluator->is_abandoned = false;
    pthread_mutex_unlock(&evaluator->lock);

    prompt_scope_free(old);
    PromptResult *result = *scope ? prompt_result_make(*scope, question) : NULL;
    arena_free(&arena);

    pthread_mutex_lock(&evaluator->lock);
    if (evaluator->is_new) {
        prompt_result_free(result);
    } else if (result) {
        evaluator->result = result;
        wakeup_signal(evaluator->answered);
    }
}

static void *work(void *argument) {
    EvalThread *evaluator = argument;
    PromptScope *scope = NULL;
    pthread_mutex_lock(&evaluator->lock);
    while (!evaluator->is_closing) {
        if (evaluator->is_new)
            answer(evaluator, &scope);
        else
            pthread_cond_wait(&evaluator->asked, &evaluator->lock);
    }
    pthread_mutex_unlock(&evaluator->lock);
    prompt_scope_free(scope);
    return NULL;
}

EvalThread *eval_thread_new(void) {
    EvalThread *evaluator = MEMORY_NEW(EvalThread);
    pthread_mutex_init(&evaluator->lock, NULL);
    pthread_cond_init(&evaluator->asked, NULL);
    evaluator->answered = wakeup_open();
    evaluator->thread = thread_start(work, evaluator);
    return evaluator;
}

void eval_thread_free(EvalThread *evaluator) {
    pthread_mutex_lock(&evaluator->lock);
    evaluator->is_closing = true;
    evaluator->is_abandoned = true;
    pthread_cond_signal(&evaluator->asked);
    pthread_mutex_unlock(&evaluator->lock);
    pthread_join(evaluator->thread, NULL);
    prompt_scope_free(evaluator->next_scope);
    prompt_result_free(evaluator->result);
    buffer_free(&evaluator->source);
    wakeup_close(evaluator->answered);
    pthread_cond_destroy(&evaluator->asked);
    pthread_mutex_destroy(&evaluator->lock);
    free(evaluator);
}

static void post(EvalThread *evaluator, Question question, bool replaces_scope,
                 PromptScope *scope) {
    pthread_mutex_lock(&evaluator->lock);
    buffer_clear(&evaluator->source);
    buffer_append(&evaluator->source, question.source);
    evaluator->question = question;
    if (replaces_scope) {
        prompt_scope_free(evaluator->next_scope);
        evaluator->next_scope = scope;
        evaluator->replaces_scope = true;
    }
    prompt_result_free(evaluator->result);
    evaluator->result = NULL;
    evaluator->is_new = true;
    evaluator->is_abandoned = true;
    pthread_cond_signal(&evaluator->asked);
    pthread_mutex_unlock(&evaluator->lock);
}

static bool is_same_focus(Origin a, Origin b) {
    return a.graph == b.graph && a.task == b.task && a.step == b.step &&
           a.transcript == b.transcript && a.result == b.result;
}

void eval_thread_ask(EvalThread *evaluator, const Scene *scene, const Scene *run_scene,
                     Question question) {
    const Record *record = scene->record;
    Focus focus = scene_focus(scene);
    Origin origin = {record->graph_count, focus.task,   focus.step,
                     focus.transcript,    focus.result, record->finished.count};
    bool is_same = slice_equal(question.source, buffer_slice(&evaluator->source)) &&
                   question.cursor == evaluator->question.cursor &&
                   question.proposes == evaluator->question.proposes;
    // In a busy run, starting anew for each task that ends would never let a slow answer finish.
    bool misses_results = origin.finished != evaluator->origin.finished &&
                          slice_contains(question.source, slice_of(name_text(NAME_TASKS))) &&
                          (!is_same || record->ended);
    bool is_outdated =
        !evaluator->is_active || misses_results || !is_same_focus(origin, evaluator->origin);
    if (is_same && !is_outdated)
        return;
    PromptScope *scope = is_outdated ? prompt_scope_new(scene) : NULL;
    if (scope && run_scene)
        prompt_scope_take_tasks(scope, run_scene);
    if (scope) {
        scope->is_abandoned = &evaluator->is_abandoned;
        evaluator->origin = origin;
    }
    evaluator->is_active = true;
    post(evaluator, question, is_outdated, scope);
}

void eval_thread_cancel(EvalThread *evaluator) {
    if (evaluator->is_active)
        post(evaluator, (Question){.source = SLICE("")}, true, NULL);
    evaluator->is_active = false;
    wakeup_clear(evaluator->answered);
}

const PromptResult *eval_thread_result(EvalThread *evaluator) {
    pthread_mutex_lock(&evaluator->lock);
    const PromptResult *result = evaluator->result;
    pthread_mutex_unlock(&evaluator->lock);
    return result;
}

Wakeup eval_thread_wakeup(const EvalThread *evaluator) {
    return evaluator->answered;
}

void eval_thread_wait(EvalThread *evaluator, Nanos patience) {
    wakeup_clear(evaluator->answered);
    if (evaluator->is_active && !eval_thread_result(evaluator))
        wakeup_wait(evaluator->answered, (int)(patience / MILLISECOND));
}
