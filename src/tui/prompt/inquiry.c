#include "tui/prompt/inquiry.h"

#include "base/system.h"

// What a subject was made from.
typedef struct {
    uint32_t graph, task, step;
    const Transcript *transcript; // which the subject retains
    const StepResult *result;
    size_t finished; // tasks
} Origin;

struct Inquiry {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t asked;
    Wakeup answered;
    atomic_bool is_abandoned;

    // Under the lock. Only the asking thread changes the question.
    Buffer source;
    Question question;
    bool is_new, is_closing;
    bool replaces_subject;
    Subject *next_subject; // NULL for a rest
    Finding *finding;

    bool is_active; // these two are the asking thread's
    Origin origin;
};

static void answer(Inquiry *inquiry, Subject **subject) {
    Arena arena = {0};
    Question question = inquiry->question;
    question.source = arena_copy(&arena, buffer_slice(&inquiry->source));
    Subject *old = inquiry->replaces_subject ? *subject : NULL;
    if (inquiry->replaces_subject)
        *subject = inquiry->next_subject;
    inquiry->next_subject = NULL;
    inquiry->is_new = inquiry->replaces_subject = false;
    inquiry->is_abandoned = false;
    pthread_mutex_unlock(&inquiry->lock);

    subject_free(old);
    Finding *finding = *subject ? finding_make(*subject, question) : NULL;
    arena_free(&arena);

    pthread_mutex_lock(&inquiry->lock);
    if (inquiry->is_new) {
        finding_free(finding);
    } else if (finding) {
        inquiry->finding = finding;
        wakeup_signal(inquiry->answered);
    }
}

static void *work(void *argument) {
    Inquiry *inquiry = argument;
    Subject *subject = NULL;
    pthread_mutex_lock(&inquiry->lock);
    while (!inquiry->is_closing) {
        if (inquiry->is_new)
            answer(inquiry, &subject);
        else
            pthread_cond_wait(&inquiry->asked, &inquiry->lock);
    }
    pthread_mutex_unlock(&inquiry->lock);
    subject_free(subject);
    return NULL;
}

Inquiry *inquiry_new(void) {
    Inquiry *inquiry = MEMORY_NEW(Inquiry);
    pthread_mutex_init(&inquiry->lock, NULL);
    pthread_cond_init(&inquiry->asked, NULL);
    inquiry->answered = wakeup_open();
    inquiry->thread = thread_start(work, inquiry);
    return inquiry;
}

void inquiry_free(Inquiry *inquiry) {
    pthread_mutex_lock(&inquiry->lock);
    inquiry->is_closing = true;
    inquiry->is_abandoned = true;
    pthread_cond_signal(&inquiry->asked);
    pthread_mutex_unlock(&inquiry->lock);
    pthread_join(inquiry->thread, NULL);
    subject_free(inquiry->next_subject);
    finding_free(inquiry->finding);
    buffer_free(&inquiry->source);
    wakeup_close(inquiry->answered);
    pthread_cond_destroy(&inquiry->asked);
    pthread_mutex_destroy(&inquiry->lock);
    free(inquiry);
}

static void post(Inquiry *inquiry, Question question, bool replaces_subject, Subject *subject) {
    pthread_mutex_lock(&inquiry->lock);
    buffer_clear(&inquiry->source);
    buffer_append(&inquiry->source, question.source);
    inquiry->question = question;
    if (replaces_subject) {
        subject_free(inquiry->next_subject);
        inquiry->next_subject = subject;
        inquiry->replaces_subject = true;
    }
    finding_free(inquiry->finding);
    inquiry->finding = NULL;
    inquiry->is_new = true;
    inquiry->is_abandoned = true;
    pthread_cond_signal(&inquiry->asked);
    pthread_mutex_unlock(&inquiry->lock);
}

static bool is_same_focus(Origin a, Origin b) {
    return a.graph == b.graph && a.task == b.task && a.step == b.step &&
           a.transcript == b.transcript && a.result == b.result;
}

void inquiry_ask(Inquiry *inquiry, const Scene *scene, Question question) {
    const Record *record = scene->record;
    Focus focus = scene_focus(scene);
    Origin origin = {record->graph_count, focus.task,   focus.step,
                     focus.transcript,    focus.result, record->finished.count};
    bool is_same = slice_equal(question.source, buffer_slice(&inquiry->source)) &&
                   question.cursor == inquiry->question.cursor &&
                   question.proposes == inquiry->question.proposes;
    // In a busy run, starting anew for each task that ends would never let a slow answer finish.
    bool misses_results = origin.finished != inquiry->origin.finished &&
                          slice_contains(question.source, slice_of(name_text(NAME_TASKS))) &&
                          (!is_same || record->ended);
    bool is_outdated =
        !inquiry->is_active || misses_results || !is_same_focus(origin, inquiry->origin);
    if (is_same && !is_outdated)
        return;
    Subject *subject = is_outdated ? subject_new(scene) : NULL;
    if (subject) {
        subject->is_abandoned = &inquiry->is_abandoned;
        inquiry->origin = origin;
    }
    inquiry->is_active = true;
    post(inquiry, question, is_outdated, subject);
}

void inquiry_rest(Inquiry *inquiry) {
    if (inquiry->is_active)
        post(inquiry, (Question){.source = SLICE("")}, true, NULL);
    inquiry->is_active = false;
    wakeup_clear(inquiry->answered);
}

const Finding *inquiry_finding(Inquiry *inquiry) {
    pthread_mutex_lock(&inquiry->lock);
    const Finding *finding = inquiry->finding;
    pthread_mutex_unlock(&inquiry->lock);
    return finding;
}

Wakeup inquiry_wakeup(const Inquiry *inquiry) {
    return inquiry->answered;
}

void inquiry_wait(Inquiry *inquiry, Nanos patience) {
    wakeup_clear(inquiry->answered);
    if (inquiry->is_active && !inquiry_finding(inquiry))
        wakeup_wait(inquiry->answered, (int)(patience / MILLISECOND));
}
