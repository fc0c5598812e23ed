// What expressions read of the messages that a `receive` took.
#pragma once

#include "record/answer.h"

// `messages` is all the transcript's parts, and the other fields are those of its first.
extern AnswerType message_answers;
