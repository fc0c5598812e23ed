// A small process that runs commands for vero, one at a time. It adopts whatever a command leaves
// behind, even a daemon, and kills it all as soon as vero is gone, however vero ended.
#pragma once

#include "base/clock.h"

#include <sys/types.h>

// Between SIGTERM and SIGKILL.
#define KEEPER_GRACE (2 * SECOND)

// The system's own limit on a command's words is usually the same.
enum { KEEPER_MAX_WORDS_SIZE = 2 << 20, KEEPER_STREAMS = 3 };

typedef struct {
    // Each ends with a NUL: the absolute folder, the arguments, and then each NAME=VALUE to add.
    Slice words;
    uint32_t argument_count;
    bool is_background; // so its start is reported
} Launch;

typedef enum {
    KEEPER_LOST, // the keeper itself has ended
    KEEPER_NO_FOLDER,
    KEEPER_NO_START,
    KEEPER_STARTED,
    KEEPER_ENDED, // the command, and all that it started
} KeeperNews;

typedef struct {
    KeeperNews news;
    int code;     // an errno, or the status that wait() gave
    int left_any; // whether processes outlived the command, and had to be stopped
} KeeperReport;

typedef struct {
    pid_t id;
    int socket; // readable when it has a report
} Keeper;

// These two return false with errno set.
bool keeper_open(Keeper *keeper);
// The streams are the command's stdin, stdout and stderr. They stay the caller's to close.
bool keeper_run(Keeper keeper, const Launch *launch, const int streams[KEEPER_STREAMS]);
// Does nothing to one that is idle.
void keeper_stop(Keeper keeper);
KeeperReport keeper_read(Keeper keeper);
// Kills what it runs, and waits for it to end.
void keeper_close(Keeper keeper);
