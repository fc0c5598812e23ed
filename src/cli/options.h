// What the command line asks for.
#pragma once

#include "base/clock.h"
#include "base/vector.h"

typedef VECTOR(const char *) Arguments;

// In the order of --color's choices.
typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } ColorChoice;

typedef struct {
    Arguments operands;
    Slice folder; // of the plans that the operands name; empty for the working directory
    Arguments env, resolve;
    Arguments breakpoints;
    Arguments env_files, only, tags, skipped_tags, failed_logs;
    const struct PastTasks *failed; // what those logs hold, once failed_read has read them
    const char *shard, *openapi;
    size_t graph; // a DiagramLanguage
    const char *run_id, *theme, *ca_cert, *client_cert, *client_key;
    const char *events, *junit, *har, *json;
    size_t events_body_cap; // SIZE_MAX unless it is given
    size_t jobs, workers;   // 0 workers unless it is given
    size_t color;           // a ColorChoice
    Nanos timeout;
    bool watch;
    bool help, plain, fail_fast, strict, verbose, quiet, show_secrets, insecure_skip_verify;
} Options;

Options options_default(void);
void options_free(Options *options);
