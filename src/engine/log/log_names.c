#include "log/log_names.h"

#include "record/event.h"

// Each table is a switch, so that the compiler asks for the word of a new value.
#define WORD(value, word)                                                                          \
    case value:                                                                                    \
        return word

const char *log_names_state(unsigned value) {
    return value < STATE_COUNT ? state_name(value) : NULL;
}

const char *log_names_mode(unsigned value) {
    return value <= STEP_POLL ? step_mode_name(value) : NULL;
}

const char *log_names_role(unsigned value) {
    return value <= ROLE_REDIRECT ? transcript_role_name(value) : NULL;
}

const char *log_names_wait(unsigned value) {
    switch ((WaitKind)value) {
        WORD(WAIT_TASKS, "tasks");
        WORD(WAIT_HOLD, "hold");
        WORD(WAIT_SLOT, "slot");
        WORD(WAIT_COUNT, NULL);
    }
    return NULL;
}

const char *log_names_cause(unsigned value) {
    switch ((Cause)value) {
        WORD(CAUSE_NONE, "none");
        WORD(CAUSE_NEEDS, "needs");
        WORD(CAUSE_FAIL_FAST, "fail_fast");
        WORD(CAUSE_INTERRUPTED, "interrupted");
        WORD(CAUSE_WHEN, "when");
        WORD(CAUSE_NO_RESULT, "no_result");
        WORD(CAUSE_NO_UPSTREAM, "no_upstream");
        WORD(CAUSE_NOT_MADE, "not_made");
        WORD(CAUSE_SKIP_TAG, "skip_tag");
        WORD(CAUSE_USER, "user");
        WORD(CAUSE_RESTART, "restart");
        WORD(CAUSE_NOT_RUN, "not_run");
        WORD(CAUSE_RECHECKED, "rechecked");
        WORD(CAUSE_UNFINISHED, "unfinished");
    }
    return NULL;
}

const char *log_names_check(unsigned value) {
    switch ((CheckKind)value) {
        WORD(CHECK_ASSERT, "assert");
        WORD(CHECK_UNTIL, "until");
        WORD(CHECK_CONTRACT, "openapi");
        WORD(CHECK_TODO, "todo");
        WORD(CHECK_IMPLIED, "implied");
    }
    return NULL;
}

const char *log_names_outcome(unsigned value) {
    switch ((Outcome)value) {
        WORD(OUTCOME_HELD, "passed");
        WORD(OUTCOME_FAILED, "failed");
        WORD(OUTCOME_NOT_APPLICABLE, "not_applicable");
        WORD(OUTCOME_ERRORED, "errored");
    }
    return NULL;
}

const char *log_names_failure(unsigned value) {
    switch ((FailureKind)value) {
        WORD(FAILURE_NONE, "none");
        WORD(FAILURE_CONNECT, "connect");
        WORD(FAILURE_DEADLINE, "deadline");
        WORD(FAILURE_CANCELLED, "cancelled");
        WORD(FAILURE_TRANSFER, "transfer");
        WORD(FAILURE_DECODE, "decode");
    }
    return NULL;
}

const char *log_names_activity(unsigned value) {
    switch ((Activity)value) {
        WORD(ACTIVITY_RESOLVING, "resolving");
        WORD(ACTIVITY_CONNECTING, "connecting");
        WORD(ACTIVITY_HANDSHAKING, "handshaking");
        WORD(ACTIVITY_WRITING, "writing");
        WORD(ACTIVITY_WAITING, "waiting");
        WORD(ACTIVITY_READING, "reading");
    }
    return NULL;
}
