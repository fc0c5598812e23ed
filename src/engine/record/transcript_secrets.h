// The secrets that stand in a transcript: in its URL, its headers and its bodies.
#pragma once

#include "record/transcript.h"
#include "secrets/secret_list.h"

// Those of every transcript are looked for, whatever is shown: all but those in a large body. A
// login's bodies are small.
void transcript_secrets_of_request(const Transcript *transcript, SecretList *list);
void transcript_secrets_of_response(const Transcript *transcript, SecretList *list);

// The rest, which cost too much to look for unless the transcript may be shown.
void transcript_secrets_of_large_bodies(const Transcript *transcript, SecretList *list);

// Copies those that the request's templates yielded, which no place may mark.
void transcript_secrets_keep_computed(Transcript *transcript, const SecretList *list);
