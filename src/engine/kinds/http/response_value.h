// An HTTP response as expressions see it.
#pragma once

#include "record/answer.h"

extern AnswerType http_answers;
