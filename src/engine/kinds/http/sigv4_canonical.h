// The canonical request of AWS Signature Version 4.
#pragma once

#include "record/transcript.h"

// Both are NUL-terminated.
typedef struct {
    Slice text;
    Slice header_names; // those that are signed, as "host;x-amz-date"
} Sigv4Canonical;

// S3 signs a path encoded once, and other services a normalised one encoded twice.
Sigv4Canonical sigv4_canonical(const Transcript *transcript, Slice payload_hash, bool for_s3,
                               Arena *arena);
