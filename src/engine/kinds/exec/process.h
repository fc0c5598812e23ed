// A command while it runs: its keeper, and what it has printed. It belongs to the worker that
// started it, but a function that does not say "on its worker" may be called from any thread.
#pragma once

#include "kinds/exec/keeper.h"
#include "loop/loop.h"
#include "record/transcript.h"

#define OUTPUT_STDOUT SLICE("stdout")
#define OUTPUT_STDERR SLICE("stderr")
#define OUTPUT_BOTH SLICE("output")

// How much of a background command's output is kept, counted from its end.
enum { PROCESS_TAIL_SIZE = 64 << 10 };

typedef struct Process Process;

// The processes and the idle keepers of one worker.
typedef struct {
    Loop *loop;
    VECTOR(Keeper) idle;
    Process *running;
} ProcessPool;

// Stops what still runs, and waits until that has ended.
void process_pool_drain(ProcessPool *pool);

typedef struct ProcessOwner {
    // Called once: when the command has ended, or when one in the background has started.
    void (*heard)(struct ProcessOwner *owner, KeeperReport report);
} ProcessOwner;

// On its worker. The caller gets one reference. NULL with errno set.
Process *process_start(ProcessPool *pool, const Launch *launch, Slice input, size_t max_output,
                       ProcessOwner *owner);
Process *process_retain(Process *process);
// Accepts NULL.
void process_release(Process *process);

// Asks it and all that it started to end, and kills them after KEEPER_GRACE.
void process_stop(Process *process);
// Whether a background command has been stopped, and may still hold its ports and files.
bool process_any_is_leaving(void);

// On its worker, for one in the foreground: adds stdout and stderr, so far or for good.
void process_add_output(Process *process, Transcript *into);

// The rest is for one in the background.

// Grows whenever it prints.
size_t process_printed(Process *process);
bool process_has_ended(Process *process);
// Adds the whole lines among the last `max` bytes that it printed, and how it has ended if it has.
void process_add_tail(Process *process, size_t max, Transcript *into);
// How it has ended: "exited with code 3", "was killed by SIGSEGV". Empty while it runs.
Slice process_end_words(Process *process, Arena *arena);
