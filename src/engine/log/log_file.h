// Writes a log's bytes on a thread of its own, so that a slow disk or pipe blocks nobody else,
// and takes secrets that were learnt late out of them again.
#pragma once

#include "secrets/scrubber.h"

enum { LOG_FILE_MAX_BACKLOG = 16 << 20 };

// The first member of whatever can hold new requests back. It is applied, from any thread, while
// more than LOG_FILE_MAX_BACKLOG bytes are unwritten.
typedef struct LogBrake {
    void (*apply)(struct LogBrake *brake, bool is_on);
} LogBrake;

typedef struct LogFile LogFile;

// Takes over the descriptor.
LogFile *log_file_start(int descriptor, LogBrake *brake);
// Never waits for the descriptor. After a failure it drops the bytes.
void log_file_append(LogFile *file, Slice bytes);

// Whether the descriptor is of a regular file that is still empty, takes nothing but the log, and
// can be replaced.
bool log_file_can_rescrub(int descriptor);
// Waits until all is written. If the first `line_count` lines hold a known secret, it puts a file
// without that in the log's place. Where that fails, it empties the log.
void log_file_rescrub(LogFile *file, uint64_t line_count, Scrubber *scrubber);

// Waits until all is written. Returns the errno of the first failure, or 0.
int log_file_finish(LogFile *file);
