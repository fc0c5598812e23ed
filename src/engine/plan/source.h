// A file that a load reads: a plan, or an env file.
#pragma once

#include "base/buffer.h"
#include "plan/load.h"

// `path` is as shown, and `location` as seen from the working directory. Reads nothing yet.
Source *source_new(Load *load, Slice path, Slice location);
void source_free(Source *source);

// The error gives the cause without the path.
bool source_read(Source *source, Error *error);
// Gives the source its text and its tree. Reports bad syntax, and returns false.
bool source_parse(Source *source);
// Those that left a usable tree.
void source_report_faults(Source *source);

// A file that steps use as it is, such as one to send. It lives as long as the plan.
typedef struct {
    Slice location, sha256;
    Blob *bytes;
} Attachment;

// Reads each file once, as seen from the site's. Zeroed where it cannot, which is reported.
Attachment source_attach(const Site *site, Slice path, size_t max_size);
