// An HTTP response as expressions see it.
#pragma once

#include "record/answer.h"

extern AnswerType http_answers;
// The same for a request that asks for another protocol, and so wants a 101.
extern AnswerType upgrade_answers;
