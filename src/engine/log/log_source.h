// The lines of a log, from a file or a pipe, in as much memory as the longest takes.
#pragma once

#include "base/buffer.h"

#include <iconv.h>

typedef struct {
    int descriptor;
    Buffer bytes;
    iconv_t converter; // NULL unless the log is in UTF-16
    Buffer unconverted;
    size_t next;     // where the next line starts in `bytes`
    uint32_t number; // of the line last given, from 1
    bool at_end;     // no line break followed that line
    int failure;     // an errno; EFBIG for a line past the buffer's ceiling
} LogSource;

// Sets `failure` where it cannot.
LogSource log_source_open(const char *path);
void log_source_close(LogSource *source);

// The first bytes, without waiting for a whole line. Call it first: it finds the encoding.
Slice log_source_peek(LogSource *source);
// The line lasts until the next call. False at the end, or on a failure.
bool log_source_next(LogSource *source, Slice *line);
