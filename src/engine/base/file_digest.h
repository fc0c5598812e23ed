// A hash of the files that a piece of work reads on this thread.
#pragma once

#include "base/file.h"

typedef struct {
    FileObserver observer, *outer;
    uint64_t *hash;
} FileDigest;

// Until file_digest_stop, each file's bytes are mixed into `hash`. Any other observer still hears.
void file_digest_start(FileDigest *digest, uint64_t *hash);
void file_digest_stop(const FileDigest *digest);
