// What the command line asks for, and the table of flags by which it is read.
#pragma once

#include "base/clock.h"
#include "base/error.h"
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
    const struct PastTasks *failed; // what those logs hold, once session_read_failed has read them
    const char *shard, *openapi;
    size_t graph; // a DiagramLanguage
    const char *run_id, *theme, *ca_cert, *client_cert, *client_key;
    const char *proxy, *unix_socket;
    size_t http_version; // an HttpVersion
    const char *events, *html, *junit, *tap, *har, *json;
    size_t events_body_cap; // SIZE_MAX unless it is given
    size_t jobs, workers;   // 0 workers unless it is given
    size_t color;           // a ColorChoice
    Nanos timeout;
    bool watch, allow_exec, update_snapshots;
    bool browses; // `vero explore`
    bool help, plain, fail_fast, strict, verbose, quiet, show_secrets, insecure_skip_verify;
} Options;

Options options_default(void);
void options_free(Options *options);

// A command takes whole groups.
typedef enum {
    FLAGS_EVERY_COMMAND = 1 << 0,
    FLAGS_LOAD = 1 << 1,
    FLAGS_RUN = 1 << 2,
    FLAGS_TEXT = 1 << 3,
    FLAGS_REPORTS = 1 << 4,
    FLAGS_CHECK = 1 << 5,
    FLAGS_EXPLORER = 1 << 6,
} FlagGroup;

typedef unsigned FlagGroups;

// Each names the type of the member of Options that it sets.
typedef enum {
    FLAG_SWITCH,   // bool
    FLAG_TEXT,     // const char *
    FLAG_LIST,     // Arguments; may be given many times
    FLAG_NUMBER,   // size_t, from `min` to `max`
    FLAG_CHOICE,   // size_t: the place of the word among those of `value`, which | separates
    FLAG_DURATION, // Nanos
} FlagKind;

typedef struct {
    const char *name;  // without its dashes
    const char *value; // as help shows it; NULL for a switch
    const char *help;
    FlagGroup group;
    FlagKind kind;
    size_t offset; // in Options
    size_t min, max;
    char letter; // of the short form, or 0
} Flag;

extern const Flag flags[];
extern const size_t flag_count;

static inline bool flag_is_in(const Flag *flag, FlagGroups groups) {
    return (flag->group & (groups | FLAGS_EVERY_COMMAND)) != 0;
}

// Reads the arguments after the command's name, up to a NULL. Flags and operands may mix, and all
// that follows `--` is an operand.
bool options_parse(char *const *arguments, FlagGroups groups, Options *options, Arena *arena,
                   Error *error);
