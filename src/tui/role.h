// What a colour means. Code names roles, and a theme maps them to colours.
#pragma once

#include "record/step_result.h"

typedef enum {
    ROLE_TEXT,
    ROLE_MUTED,
    ROLE_HEADING,
    ROLE_ACCENT,
    ROLE_BORDER,
    ROLE_BAR,
    ROLE_SELECTED,
    ROLE_RELATED,
    ROLE_MATCH,
    ROLE_SECRET,
    ROLE_WAITING, // the states, in the order of State
    ROLE_RUNNING,
    ROLE_PASSED,
    ROLE_FAILED,
    ROLE_ERRORED,
    ROLE_SKIPPED,
    ROLE_CANCELLED,
    ROLE_DNS, // the phases, in the order of Phase; the last is the rest of the total
    ROLE_CONNECT,
    ROLE_TLS,
    ROLE_TTFB,
    ROLE_TRANSFER,
    ROLE_CRITICAL,
    ROLE_KEY,
    ROLE_STRING,
    ROLE_NUMBER,
    ROLE_LITERAL,
    ROLE_COUNT,
} Role;

// As a theme file writes it.
const char *role_name(Role role);

static inline Role role_of_state(State state) {
    return (Role)(ROLE_WAITING + state);
}

static inline Role role_of_phase(Phase phase) {
    return (Role)(ROLE_DNS + phase);
}

// For a JSON scalar.
Role role_of_scalar(ValueKind kind);

// For a status code, where 0 is no response.
Role role_of_status(int status);
