// Answers the prompt's latest question on a thread of its own, so that a slow expression holds up
// neither the screen nor the record. A new question abandons the one before it.
#pragma once

#include "loop/wakeup.h"
#include "tui/prompt/finding.h"

typedef struct Inquiry Inquiry;

Inquiry *inquiry_new(void);
void inquiry_free(Inquiry *inquiry);

// With the record locked. It does nothing if the question and the scene's focus are as before.
void inquiry_ask(Inquiry *inquiry, const Scene *scene, Question question);
// Abandons the question, and lets go of its exchanges.
void inquiry_rest(Inquiry *inquiry);

// NULL until the latest question is answered. It lasts until the next one.
const Finding *inquiry_finding(Inquiry *inquiry);
// It rings when there may be a new finding.
Wakeup inquiry_wakeup(const Inquiry *inquiry);
// Waits for the finding, but no longer than this.
void inquiry_wait(Inquiry *inquiry, Nanos patience);
