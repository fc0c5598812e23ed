// The words that stand for each enum in a log. A word that has been released never changes.
#pragma once

enum { LOG_FORMAT = 1 };

// The word for a value, or NULL past the last.
typedef const char *LogNames(unsigned value);

LogNames log_names_state, log_names_wait, log_names_cause, log_names_check, log_names_outcome,
    log_names_mode, log_names_role, log_names_failure, log_names_activity;
