// Answers the prompt's latest question on a thread of its own, so that a slow expression holds up
// neither the screen nor the record. A new question abandons the one before it.
#pragma once

#include "tui/prompt/prompt_result.h"

typedef struct EvalThread EvalThread;

EvalThread *eval_thread_new(void);
void eval_thread_free(EvalThread *evaluator);

// With the record locked. It does nothing if the question and the scene's focus are as before.
// `tasks` is that of `run_scene`, unless that is NULL.
void eval_thread_ask(EvalThread *evaluator, const Scene *scene, const Scene *run_scene,
                     Question question);
// Abandons the question, and lets go of its exchanges.
void eval_thread_cancel(EvalThread *evaluator);

// NULL until the latest question is answered. It lasts until the next one.
const PromptResult *eval_thread_result(EvalThread *evaluator);
// It rings when there may be a new result.
Wakeup eval_thread_wakeup(const EvalThread *evaluator);
// Waits for the result, but no longer than this.
void eval_thread_wait(EvalThread *evaluator, Nanos patience);
